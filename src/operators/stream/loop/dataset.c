/* A block is [frozen records] [timestamps] [positions], the last two only where they are kept. Each
 * worker writes to key groups of its own, in turn, so that they can be evicted one by one. */
#include "operators/stream/loop/dataset.h"

#include <stdlib.h>

#include "data/packing.h"
#include "weir/iterate.h"

/* A turn stays below this, which is whole huge pages. */
#define TURN_BYTES ((size_t)4 << 20)

typedef struct dataset_writer {
    buffer blocks;
    int group;
    size_t turn_bytes; /* written to it since it took over */
    char own_cache_line[CACHE_LINE_BYTES];
} dataset_writer;

void dataset_release(dataset *d)
{
    if (!d->contents) return;
    memory *budget = d->contents->arena.budget;
    arena_deinit(&d->contents->arena);
    memory_free(budget, d->contents, sizeof *d->contents);
    d->contents = NULL;
}

void dataset_begin(dataset *d, memory *budget, const settings *chosen, int worker_count)
{
    dataset_release(d);
    dataset_contents *c = d->contents = memory_alloc_zeroed(budget, sizeof *c);
    arena *a = &c->arena;
    a->budget = budget;
    c->store = store_new(a, *chosen->spill_folder ? spill_file_new(a, chosen->spill_folder) : NULL);
    c->worker_count = worker_count;
    c->writers = ARENA_NEW(a, dataset_writer, worker_count);
    for (int i = 0; i < worker_count; i++) {
        buffer_init_in(&c->writers[i].blocks, a);
        c->writers[i].group = i;
    }
}

static size_t times_bytes(const dataset *d, uint32_t count)
{
    return d->has_time ? count * sizeof(int64_t) : 0;
}

static size_t positions_bytes(const dataset *d, uint32_t count)
{
    return d->is_variable ? count * sizeof(position) : 0;
}

weir_status dataset_append(dataset *d, worker *w, const void *records, const int64_t *times,
                           const position *positions, uint32_t count, weir_error *err)
{
    dataset_contents *c = d->contents;
    dataset_writer *own = &c->writers[w->index];
    size_t frozen_bytes = round_up(records_frozen_size(d->layout, records, count), WORD_BYTES);
    size_t size = frozen_bytes + times_bytes(d, count) + positions_bytes(d, count);
    if (size > PACKED_MAX_BYTES) memory_exhausted();

    bool has_next_turn = own->turn_bytes && own->turn_bytes + size >= TURN_BYTES;
    if (has_next_turn) {
        own->turn_bytes = 0;
        own->group += c->worker_count;
        if (own->group >= KEY_GROUP_COUNT) own->group = w->index;
    }
    own->turn_bytes += size;

    heap *h;
    TRY(store_pin(c->store, own->group, &h, err));
    /* It has filled one, so it will likely fill this. A spare region may then serve at once. */
    if (has_next_turn && w->max_pending_bytes >= TURN_BYTES) heap_reserve(h, TURN_BYTES);
    ref at = heap_alloc_lasting(h, size);
    char *bytes = heap_write(h, at, size);
    records_freeze(d->layout, records, count, bytes);
    bytes += frozen_bytes;
    if (d->has_time) bytes = mempcpy(bytes, times, times_bytes(d, count));
    if (d->is_variable) memcpy(bytes, positions, positions_bytes(d, count));
    size_t number = BUFFER_COUNT(&own->blocks, dataset_block);
    *BUFFER_PUSH(&own->blocks, dataset_block) =
        (dataset_block){{*positions, number}, own->group, at, count, (uint32_t)size};
    return store_unpin(c->store, own->group, err);
}

bool dataset_is_in_memory(const dataset *d, const dataset_block *block)
{
    return store_peek(d->contents->store, block->group);
}

weir_status dataset_read(const dataset *d, const dataset_block *block, arena *a, thawed_block *out,
                         weir_error *err)
{
    store *s = d->contents->store;
    heap *h = store_peek(s, block->group);
    bool needs_pin = !h;
    if (needs_pin) TRY(store_pin(s, block->group, &h, err));
    char *bytes = arena_copy(a, heap_read(h, block->at, block->size), block->size);
    records_thaw_in_place(d->layout, bytes, block->count);
    const char *positions = bytes + block->size - positions_bytes(d, block->count);
    *out = (thawed_block){bytes,
                          (const int64_t *)(const void *)(positions - times_bytes(d, block->count)),
                          (const position *)(const void *)positions};
    return needs_pin ? store_unpin(s, block->group, err) : WEIR_OK;
}

/* ---- Sealing ---- */

/* For blocks and placed_records, which begin with one. */
static int compare_placings(const void *left, const void *right)
{
    const placing *a = left, *b = right;
    int order = position_compare(a->position, b->position);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

typedef struct placed_record {
    placing placing;
    const char *record;
} placed_record;

static weir_status make_array(dataset *d, weir_error *err)
{
    dataset_contents *c = d->contents;
    size_t size = d->layout->size, count = 0;
    placed_record *all = ARENA_ARRAY(&c->arena, placed_record, c->record_count);
    for (const dataset_block *b = c->blocks; b < c->blocks + c->block_count; b++) {
        thawed_block thawed;
        TRY(dataset_read(d, b, &c->arena, &thawed, err));
        for (uint32_t i = 0; i < b->count; i++, count++)
            all[count] = (placed_record){{thawed.positions[i], count},
                                         (const char *)thawed.records + i * size};
    }
    qsort(all, count, sizeof *all, compare_placings);
    char *records = arena_alloc(&c->arena, count * size);
    for (size_t i = 0; i < count; i++) memcpy(records + i * size, all[i].record, size);
    c->records = records;
    return WEIR_OK;
}

weir_status dataset_seal(dataset *d, weir_error *err)
{
    dataset_contents *c = d->contents;
    buffer *all = &c->writers->blocks;
    for (int i = 1; i < c->worker_count; i++)
        buffer_append_str(all, buffer_str(&c->writers[i].blocks));
    c->blocks = BUFFER_ITEMS(all, dataset_block);
    c->block_count = BUFFER_COUNT(all, dataset_block);
    if (c->block_count) qsort(c->blocks, c->block_count, sizeof *c->blocks, compare_placings);
    for (size_t i = 0; i < c->block_count; i++) c->record_count += c->blocks[i].count;
    return d->is_variable ? make_array(d, err) : WEIR_OK;
}

/* ---- The operator ---- */

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    const callback_node *node = self->node->callback;
    dataset *d = (dataset *)node->spec;
    selection selected = rows->selected;
    void *records = call_take_records(self, 0, w, rows, &selected);
    if (!selected.count) return WEIR_OK;
    int64_t times[BATCH_MAX_ROWS];
    position positions[BATCH_MAX_ROWS];
    for (uint32_t i = 0; i < (d->has_time || d->is_variable ? selected.count : 1); i++) {
        times[i] = input_time(node->inputs, rows, selected.rows[i]);
        positions[i] = batch_position(rows, selected.rows[i]);
    }
    return dataset_append(d, w, records, times, positions, selected.count, err);
}

op *dataset_writer_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"what a loop or a variable keeps", .push = push};
    return op_alloc(env, node, &METHODS, sizeof(op));
}

const void *weir_variable(weir_call *call, const weir_tag *tag, size_t *count)
{
    size_t unwanted;
    if (!count) count = &unwanted;
    *count = 0;
    stream_call *c = stream_call_of(call, __func__);
    for (int i = 0; c && i < c->node->variable_count; i++) {
        const callback_variable *known = &c->node->variables[i];
        if (known->tag != tag) continue;
        *count = known->dataset->contents->record_count;
        return known->dataset->contents->records;
    }
    if (c)
        call_refuse(c, "weir_variable: '%s' was not given to weir_with_variable for this operator",
                    tag ? tag->name : "NULL");
    return NULL;
}

int weir_current_round(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    return c && c->node->round ? *c->node->round : 0;
}
