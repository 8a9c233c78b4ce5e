/* A block is a header and frozen records. */
#include "operators/stream/relational/pile.h"

#define LARGE_BLOCK_BYTES ((size_t)64 << 10)

typedef struct block {
    ref next;
    uint32_t count, frozen_bytes;
} block;

#define BLOCK_WORDS 2

const pile_form *pile_forms_new(arena *a, const plan_node *node)
{
    const int width = node->callback->key->member_count;
    pile_form *forms = ARENA_ARRAY(a, pile_form, node->input_count);
    for (int input = 0; input < node->input_count; input++) {
        const callback_input *from = &node->callback->inputs[input];
        member *fields = ARENA_ARRAY(a, member, width);
        for (int i = 0; i < width; i++) {
            const expr *part = from->keys[i];
            if (part->kind != EXPR_COLUMN || part->column >= from->layout->member_count)
                return NULL;
            fields[i] = from->layout->members[part->column];
        }
        forms[input] = (pile_form){from->layout, *from->layout};
        forms[input].key_fields.members = fields;
        forms[input].key_fields.member_count = width;
    }
    return forms;
}

/* Returns how many of them it has taken. */
static uint32_t append_block(heap *h, ref p, const layout *l, const char *records, size_t most)
{
    uint32_t count = 0;
    size_t bytes = 0;
    while (count < MIN(most, BATCH_MAX_ROWS) && bytes < LARGE_BLOCK_BYTES)
        bytes += record_frozen_size(l, records + count++ * l->size);
    if (bytes >= GIB) memory_exhausted();
    bytes = records_frozen_size(l, records, count);

    ref added = heap_alloc_lasting(h, (size_t)BLOCK_WORDS * WORD_BYTES + bytes);
    *HEAP_WRITE(h, block, added) = (block){0, count, (uint32_t)bytes};
    records_freeze(l, records, count, heap_write(h, added + BLOCK_WORDS, bytes));
    pile *ends = HEAP_WRITE(h, pile, p);
    *(ends->first ? &HEAP_WRITE(h, block, ends->last)->next : &ends->first) = added;
    ends->last = added;
    ends->bytes += bytes;
    ends->count += count;
    return count;
}

void pile_append(heap *h, ref p, const pile_form *form, const char *records, size_t count)
{
    const layout *l = form->records;
    for (size_t done = 0; done < count;)
        done += append_block(h, p, l, records + done * l->size, count - done);
}

piled pile_take(heap *h, ref p, const pile_form *form, arena *a)
{
    ref first = HEAP_READ(h, pile, p)->first;
    if (!first) return (piled){0};
    const block head = *HEAP_READ(h, block, first);
    char *records =
        arena_copy(a, heap_read(h, first + BLOCK_WORDS, head.frozen_bytes), head.frozen_bytes);
    records_thaw_in_place(form->records, records, head.count);
    pile *ends = HEAP_WRITE(h, pile, p);
    ends->first = head.next;
    ends->bytes -= head.frozen_bytes;
    ends->count -= head.count;
    return (piled){records, head.count};
}

void piled_keys(piled taken, const pile_form *form, arena *a, key *keys)
{
    const int width = form->key_fields.member_count;
    column *columns = ARENA_ARRAY(a, column, width);
    checked_records_to_columns(&form->key_fields, taken.records, taken.count, a, columns,
                               &(const char **){NULL});
    keys_from_columns(a, columns, width, selection_all(taken.count), keys);
}

/* ---- Grouping: a counting sort by the number that each key is given ---- */

typedef struct numbered {
    piled block;
    uint32_t *numbers;
    struct numbered *next;
} numbered;

typedef struct grouping {
    heap *index; /* its root is a table from each key to its number, plus 1 */
    piled_group *groups;
    size_t count;
} grouping;

static numbered *number_records(grouping *g, heap *h, ref p, int input, const pile_form *form,
                                arena *a)
{
    numbered *first = NULL, **link = &first;
    key keys[BATCH_MAX_ROWS];
    for (piled taken; (taken = pile_take(h, p, form, a)).count; link = &(*link)->next) {
        uint32_t *numbers = ARENA_ARRAY(a, uint32_t, taken.count);
        *link = arena_copy(a, &(numbered){taken, numbers, NULL}, sizeof(numbered));
        piled_keys(taken, form, a, keys);
        table_upsert(g->index, heap_root(g->index, sizeof(table)), sizeof(uint32_t), keys,
                     taken.count, numbers);
        for (uint32_t i = 0; i < taken.count; i++) {
            uint32_t *known = (uint32_t *)(void *)table_payload(g->index, numbers[i]);
            if (!*known) {
                ARENA_PUSH(a, g->groups, g->count, (piled_group){.key = keys[i]});
                *known = (uint32_t)g->count;
            }
            g->groups[numbers[i] = *known - 1].counts[input]++;
        }
    }
    return first;
}

size_t piles_group(heap *h, const ref *piles, const pile_form *forms, int count, heap *index,
                   arena *a, piled_group **groups)
{
    grouping g = {.index = index};
    heap_clear(index);
    for (int input = 0; input < count; input++) {
        const layout *l = forms[input].records;
        char *next = arena_alloc(a, HEAP_READ(h, pile, piles[input])->count * l->size);
        const numbered *all = number_records(&g, h, piles[input], input, &forms[input], a);
        for (size_t i = 0; i < g.count; i++) {
            piled_group *own = &g.groups[i];
            own->records[input] = next;
            next += own->counts[input] * l->size;
            own->counts[input] = 0;
        }
        for (; all; all = all->next) {
            for (uint32_t i = 0; i < all->block.count; i++) {
                piled_group *own = &g.groups[all->numbers[i]];
                record_copy(l, own->records[input] + own->counts[input]++ * l->size,
                            all->block.records + i * l->size);
            }
        }
    }
    *groups = g.groups;
    return g.count;
}
