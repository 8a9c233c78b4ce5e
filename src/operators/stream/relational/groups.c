/* Each input's records go through a sorter, from which the callback takes them one by one:
 *
 *   [header] [the key's hash] [key] [a long key's bytes] [order] [position] [frozen record]
 *            |<----------------- group ---------------->|
 *
 * If no order is asked for, and the key is of fields, they are piled instead, and sorted only where
 * a pile is too large to be grouped in memory.
 */
#include "operators/stream/relational/groups.h"

#include "operators/rank/sender.h"
#include "operators/stream/keyed_record.h"
#include "operators/stream/relational/pile.h"
#include "state/shelter.h"
#include "state/sorter.h"

/* Grouping has two copies of the records, and about this much for each if all keys differ. */
#define GROUPING_BYTES_PER_RECORD 200

typedef struct root {
    vector sorters[2];
    pile piles[2];
} root;

/* One worker's visit to one group. */
typedef struct taking {
    const op *op;
    worker *worker;
    heap *heap;
    size_t taken_bytes, unrelieved_bytes;
    shelter overflow; /* for the records of a group that is too large for the scratch arena */
    heap index;       /* for grouping piles */
    char own_cache_line[CACHE_LINE_BYTES];
} taking;

struct weir_records {
    taking *from;
    const layout *layout;
    ref sorter;
    bool has_more;
    char *array; /* in place of those two */
    size_t array_count;
};

typedef struct groups {
    op op;
    const groups_spec *spec;
    const pile_form *forms; /* NULL unless it piles */
    sender *senders;
    taking *takings;
    stream_call *calls;
} groups;

static ref sorter_of(const heap *h, int input)
{
    return h->header.root + (ref)((size_t)input * sizeof(vector) / WORD_BYTES);
}

static ref pile_of(const heap *h, int input)
{
    return FIELD_REF(h->header.root, root, piles) +
           (ref)((size_t)input * sizeof(pile) / WORD_BYTES);
}

/* ---- Keeping records ---- */

static void write_group(buffer *out, const key *k)
{
    str long_part = key_is_long(*k) ? key_bytes(k) : STR("");
    key placeless = key_is_long(*k) ? key_located_at(*k, long_part.size) : *k;
    write_word(out, key_hash(*k));
    memcpy(buffer_extend(out, sizeof placeless), &placeless, sizeof placeless);
    if (long_part.size) buffer_append_str(out, long_part);
}

static key read_group(const packed_row *row, arena *a)
{
    key k;
    memcpy(&k, row->body + LEAD_BYTES, sizeof k);
    if (!key_is_long(k)) return k;
    return key_of_bytes(a, (str){row->body + LEAD_BYTES + sizeof k, key_location(k)});
}

/* Returns the end of the group. */
static uint32_t begin_row(sender *own, const key *k)
{
    own->bytes.size = 0;
    buffer_extend(&own->bytes, sizeof(packed_row));
    write_group(&own->bytes, k);
    return body_size(&own->bytes);
}

static packed_row *finish_row(sender *own, uint32_t group_end, position at, const layout *l,
                              const void *record, arena *a)
{
    write_position(own, at, false);
    size_t frozen_at = round_up(own->bytes.size, _Alignof(max_align_t));
    size_t size = round_up(frozen_at + record_frozen_size(l, record), WORD_BYTES);
    if (size >= GIB) memory_exhausted();
    packed_row *row = memcpy(arena_alloc_zeroed(a, size), own->bytes.data, own->bytes.size);
    *row =
        (packed_row){(uint32_t)size, group_end, .values_at = (uint32_t)(frozen_at - sizeof *row)};
    record_freeze(l, record, (char *)row + frozen_at);
    return row;
}

static void pack(groups *self, worker *w, const batch *rows, uint32_t row, const void *record,
                 rank_record *to)
{
    const sort_keys order = self->spec->orders[to->time];
    sender *own = &self->senders[w->index];
    uint32_t group_end = begin_row(own, &to->key);
    for (int i = 0; i < order.count; i++) write_key(&own->bytes, rows, row, order.items[i]);
    to->row = finish_row(own, group_end, batch_position(rows, row),
                         self->op.node->callback->inputs[to->time].layout, record,
                         exchange_arena(self->op.exchange, w));
    w->pending_bytes += to->row->size;
}

/* A record's `time` is the number of its input. */
static weir_status push_input(op *base, int input, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    const callback_input *from = &base->node->callback->inputs[input];
    selection selected = rows->selected;
    void *records = call_take_records(base, input, w, rows, &selected);
    const key *keys = input_keys(base, input, w, rows, selected);
    char *posted[BATCH_MAX_ROWS];
    exchange_post(base->exchange, w, keys, selected.count, posted);
    for (uint32_t i = 0; i < selected.count; i++) {
        rank_record *to = (rank_record *)(void *)posted[i];
        to->time = input;
        pack((groups *)base, w, rows, selected.rows[i], (char *)records + i * from->layout->size,
             to);
    }
    return WEIR_OK;
}

static weir_status receive(op *base, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    (void)err;
    heap_root(h, sizeof(root));
    count = ranking_take_run(base, w, records, count);
    sort_item *items = ARENA_ARRAY(&w->scratch, sort_item, count);
    for (int input = 0; input < base->node->input_count; input++) {
        size_t own_count = 0;
        for (size_t i = 0; i < count; i++) {
            const rank_record *record = (const void *)records[i];
            if (record->time == input) items[own_count++].row = record->row;
        }
        sorter_add(h, sorter_of(h, input), items, own_count, &w->scratch);
    }
    h->header.due = END_OF_TIME;
    return WEIR_OK;
}

/* ---- Piling them ---- */

static weir_status pile_up(op *base, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    (void)err;
    heap_root(h, sizeof(root));
    for (int input = 0; input < base->node->input_count; input++) {
        const pile_form *form = &((groups *)base)->forms[input];
        const layout *l = form->records;
        char *own = arena_alloc(&w->scratch, count * l->size);
        size_t own_count = 0;
        for (size_t i = 0; i < count; i++) {
            const keyed_record *r = (const void *)records[i];
            if (keyed_record_input((const keyed_op *)base, r) == input)
                record_copy(l, own + own_count++ * l->size, r->bytes);
        }
        pile_append(h, pile_of(h, input), form, own, own_count);
    }
    h->header.due = END_OF_TIME;
    return WEIR_OK;
}

static weir_status sort_pile(const groups *self, worker *w, heap *h, int input, weir_error *err)
{
    const pile_form *form = &self->forms[input];
    const layout *l = form->records;
    sender *own = &self->senders[w->index];
    key keys[BATCH_MAX_ROWS];
    arena *a = &w->scratch;
    for (int64_t number = 0; HEAP_READ(h, pile, pile_of(h, input))->first;) {
        arena_mark mark = arena_save(a);
        sort_item *items = NULL;
        size_t count = 0, bytes = 0;
        for (piled taken; bytes < w->max_pending_bytes &&
                          (taken = pile_take(h, pile_of(h, input), form, a)).count;) {
            piled_keys(taken, form, a, keys);
            for (uint32_t i = 0; i < taken.count; i++) {
                uint32_t group_end = begin_row(own, &keys[i]);
                const packed_row *row = finish_row(own, group_end, (position){number++, 0}, l,
                                                   taken.records + i * l->size, a);
                ARENA_PUSH(a, items, count, (sort_item){.row = row});
                bytes += row->size;
            }
        }
        sorter_add(h, sorter_of(h, input), items, count, a);
        arena_rewind(a, mark);
        TRY(store_relieve(self->op.store, h, err));
    }
    return WEIR_OK;
}

/* ---- Giving them to the program ---- */

static packed_row *take(weir_records *records)
{
    taking *t = records->from;
    packed_row *row = sorter_take_for_good(t->heap, records->sorter, &t->worker->scratch);
    records->has_more = !row->ends_group;
    t->taken_bytes += row->size;
    t->unrelieved_bytes += row->size;
    if (UNLIKELY(t->unrelieved_bytes > t->worker->max_pending_bytes)) {
        t->unrelieved_bytes = 0;
        weir_error err;
        if (store_relieve(t->op->store, t->heap, &err) != WEIR_OK) memory_unwind(&err);
    }
    return row;
}

const void *weir_records_next(weir_records *records)
{
    if (records && records->array_count) {
        records->array_count--;
        return (records->array += records->layout->size) - records->layout->size;
    }
    if (!records || !records->has_more) return NULL;
    taking *t = records->from;
    arena *scratch = &t->worker->scratch;
    arena_mark mark = arena_save(scratch);
    packed_row *row = take(records);
    char *frozen = row->body + row->values_at;
    if (UNLIKELY(t->taken_bytes > t->worker->max_pending_bytes && t->heap->is_paged)) {
        frozen = shelter_copy(&t->overflow, frozen, packed_body(row).size - row->values_at);
        arena_rewind(scratch, mark);
    }
    record_thaw_in_place(records->layout, frozen);
    return frozen;
}

void *weir_records_take_all(weir_records *records, size_t *count)
{
    if ((*count = records->array_count)) {
        records->array_count = 0;
        return records->array;
    }
    const layout *l = records->layout;
    arena *scratch = &records->from->worker->scratch;
    char *all = arena_alloc(scratch, 0);
    size_t room = 0;
    for (const void *record; (record = weir_records_next(records)); ++*count) {
        if (*count == room) {
            room = 4 * room + 8;
            all = memcpy(arena_alloc(scratch, room * l->size), all, *count * l->size);
        }
        record_copy(l, all + *count * l->size, record);
    }
    return all;
}

static void skip_rest(weir_records *records)
{
    arena *scratch = &records->from->worker->scratch;
    for (arena_mark mark = arena_save(scratch); records->has_more; arena_rewind(scratch, mark))
        take(records);
}

static str group_of(const packed_row *row)
{
    return (str){row->body, row->group_end};
}

/* Marks the inputs that have records of the next key, and gives one of those; or NULL. */
static const packed_row *find_next_group(const heap *h, weir_records inputs[2])
{
    const packed_row *left = sorter_peek(h, inputs[0].sorter),
                     *right = sorter_peek(h, inputs[1].sorter);
    int order = left && right ? str_compare(group_of(left), group_of(right)) : left ? -1 : 1;
    inputs[0].has_more = order <= 0;
    inputs[1].has_more = right && order >= 0;
    return order <= 0 ? left : right;
}

static weir_status reduce(const groups *self, stream_call *c, key k, weir_records inputs[2],
                          weir_error *err)
{
    taking *t = inputs->from;
    t->taken_bytes = 0;
    c->cause = (cause){{END_OF_TIME, key_hash(k)}, START_OF_TIME, WEIR_NO_TIME};
    c->record = c->group_key = key_record(&k, c->node->key, c->base.arena);
    if (self->spec->on_group)
        self->spec->on_group(&c->base, inputs);
    else
        self->spec->on_groups(&c->base, &inputs[0], &inputs[1]);
    TRY(call_settle(c, err));
    skip_rest(&inputs[0]);
    skip_rest(&inputs[1]);
    if (UNLIKELY(t->overflow.file_bytes)) shelter_clear(&t->overflow);
    return WEIR_OK;
}

/* What one worker may use for grouping. */
static size_t grouping_share(const op *base, const worker *w)
{
    return MIN(w->scratch.budget->limit_bytes / 8 / (size_t)base->exchange->worker_count, GIB);
}

static void pile_again(const groups *self, heap *h, const piled_group *first,
                       const piled_group *end)
{
    for (int i = 0; i < self->op.node->input_count; i++) {
        size_t count = 0;
        for (const piled_group *own = first; own < end; own++) count += own->counts[i];
        pile_append(h, pile_of(h, i), &self->forms[i], first->records[i], count);
    }
}

static weir_status reduce_piles(const groups *self, stream_call *c, weir_records inputs[2],
                                weir_error *err)
{
    taking *t = inputs->from;
    arena *scratch = &t->worker->scratch;
    piled_group *all;
    size_t count = piles_group(t->heap, (ref[]){pile_of(t->heap, 0), pile_of(t->heap, 1)},
                               self->forms, self->op.node->input_count, &t->index, scratch, &all);
    arena_mark mark = arena_save(scratch);
    for (const piled_group *own = all; own < all + count; own++) {
        /* What is left must be grouped again, so it yields only for output that is worth that. */
        if ((t->worker->has_yielded = own > all && worker_pending_bytes(t->worker) >
                                                       grouping_share(&self->op, t->worker) / 2)) {
            pile_again(self, t->heap, own, all + count);
            break;
        }
        for (int i = 0; i < 2; i++) {
            inputs[i].array = own->records[i];
            inputs[i].array_count = own->counts[i];
        }
        TRY(reduce(self, c, own->key, inputs, err));
        arena_rewind(scratch, mark);
    }
    return call_flush(c, err);
}

static bool is_small_pile(const op *base, const worker *w, const heap *h)
{
    const pile *both = HEAP_READ(h, root, h->header.root)->piles;
    size_t bytes = 2 * (both[0].bytes + both[1].bytes) +
                   GROUPING_BYTES_PER_RECORD * (both[0].count + both[1].count);
    return bytes && bytes < grouping_share(base, w);
}

static weir_status fire(op *base, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    (void)watermark;
    const groups *self = (const groups *)base;
    const int input_count = base->node->input_count;
    stream_call *c = call_begin(self->calls, w);
    c->record_layout = c->node->key;
    taking *t = &self->takings[w->index];
    t->worker = w;
    t->heap = h;
    weir_records inputs[2];
    for (int i = 0; i < 2; i++)
        inputs[i] =
            (weir_records){t, c->node->inputs[i % input_count].layout, .sorter = sorter_of(h, i)};
    if (is_small_pile(base, w, h)) return reduce_piles(self, c, inputs, err);
    for (int i = 0; i < input_count; i++) {
        if (self->forms) TRY(sort_pile(self, w, h, i, err));
        TRY(sorter_narrow(base->store, h, inputs[i].sorter,
                          input_count * base->exchange->worker_count, &w->scratch, err));
    }
    for (const packed_row *first; (first = find_next_group(h, inputs));) {
        if ((w->has_yielded = worker_is_full(w))) break;
        arena_mark mark = arena_save(&w->scratch);
        TRY(reduce(self, c, read_group(first, &w->scratch), inputs, err));
        arena_rewind(&w->scratch, mark);
    }
    return call_flush(c, err);
}

op *groups_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the grouping", push_first_input, .receive = receive,
                                       .fire = fire, .push_input = push_input};
    static const op_methods PILING = {"the grouping", push_first_input, .receive = pile_up,
                                      .fire = fire, .push_input = push_by_key};
    const groups_spec *spec = node->callback->spec;
    bool has_order = spec->orders[0].count || spec->orders[1].count;
    const pile_form *forms = has_order ? NULL : pile_forms_new(env->arena, node);
    const bool piles = forms;
    groups *self = op_alloc(env, node, piles ? &PILING : &METHODS, sizeof *self);
    op_make_keyed(&self->op, env, piles ? keyed_record_bytes(node) : sizeof(rank_record), piles);
    self->op.spools = self->op.awaits_whole_rounds = piles;
    self->spec = spec;
    self->forms = forms;
    self->senders = senders_new(env);
    self->calls = stream_calls_new(env, &self->op);
    self->takings = ARENA_NEW(env->arena, taking, env->worker_count);
    for (taking *t = self->takings; t < self->takings + env->worker_count; t++) {
        t->op = &self->op;
        heap_init_in(&t->index, env->arena);
        shelter_init_in(&t->overflow, env->arena, env->plan->settings.spill_folder);
    }
    return &self->op;
}
