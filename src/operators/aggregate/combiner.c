/* A record is   [key] [span, if there is a window] [contribution]
 *
 * A worker's table is judged whenever it is emptied. If it kept most rows apart, the next rows go
 * straight to the exchange, for twice as long each time, and then it is tried again. A table that
 * seems to have room for all the keys of a bounded input is given time to show it. */
#include "operators/aggregate/combiner.h"

#include "operators/aggregate/partial.h"
#include "operators/aggregate/word_states.h"

#define MAX_TABLE_BYTES (48 * MIB)
#define MAX_WHOLE_INPUT_TABLE_BYTES (96 * MIB)
/* The table is also judged at this size, before it has outgrown the cache. */
#define TRIAL_ROWS 32768
/* Above this size, it is emptied as soon as time has moved on from most of it. */
#define CACHED_TABLE_BYTES MIB
#define FIRST_PAUSE_ROWS (16 * TRIAL_ROWS)
#define LONGEST_PAUSE_ROWS (512 * TRIAL_ROWS)

typedef struct combiner_table {
    heap heap;
    word_states by_word;            /* takes what it can of a whole input */
    int64_t row_count, entry_count; /* since it was last emptied */
    int64_t pause_rows;             /* how long the last pause was */
    int64_t paused_for_rows;        /* and what is left of it */
    char own_cache_line[CACHE_LINE_BYTES];
} combiner_table;

static size_t contribution_offset(const combiner *c)
{
    return sizeof(key) + c->span_bytes;
}

/* Its tables are flushed only at the end, so a key has long to come again. */
static bool takes_whole_input(const combiner *c)
{
    return !c->op.streaming && !c->span_bytes;
}

size_t combiner_lay_out(combiner *c, const op_env *env)
{
    const window_spec *window = &c->op.node->aggregate.window;
    aggregator_init(&c->aggregator, env->arena, c->op.node);
    c->span_bytes = window->kind == WINDOW_NONE ? 0 : sizeof(span);
    c->op.follows_clock = window->is_processing_time;

    size_t share = env->arena->budget->limit_bytes / 32 / (size_t)env->worker_count;
    size_t most = takes_whole_input(c) ? MAX_WHOLE_INPUT_TABLE_BYTES : MAX_TABLE_BYTES;
    c->max_table_bytes = share ? MIN(share, most) : most;
    c->tables = ARENA_NEW(env->arena, combiner_table, env->worker_count);
    for (combiner_table *own = c->tables; own < c->tables + env->worker_count; own++) {
        heap_init_in(&own->heap, env->arena);
        word_states_init_in(&own->by_word, c->aggregator.state_bytes, env->arena);
    }
    return contribution_offset(c) + c->aggregator.contribution_bytes;
}

void combiner_init(combiner *c, const op_env *env)
{
    op_make_keyed(&c->op, env, combiner_lay_out(c, env), false);
}

static void post_slice(combiner *c, worker *w, const heap *h, ref from)
{
    span s = HEAP_READ(h, slice, from)->span;
    ref entries[BATCH_MAX_ROWS];
    key keys[BATCH_MAX_ROWS];
    char *records[BATCH_MAX_ROWS];
    table_cursor cursor = table_begin(h, from);
    for (uint32_t count; (count = table_next(h, &cursor, entries, BATCH_MAX_ROWS));) {
        arena_mark mark = arena_save(&w->scratch);
        table_keys(h, entries, count, &w->scratch, keys);
        exchange_post(c->op.exchange, w, keys, count, records);
        for (uint32_t i = 0; c->span_bytes && i < count; i++)
            memcpy(records[i] + sizeof(key), &s, sizeof s);
        aggregator_send(&c->aggregator, w, h, entries, count, records, contribution_offset(c),
                        exchange_arena(c->op.exchange, w));
        arena_rewind(&w->scratch, mark);
    }
}

static void post_word_states(combiner *c, worker *w, const word_states *from)
{
    key keys[BATCH_MAX_ROWS];
    const char *states[BATCH_MAX_ROWS];
    char *records[BATCH_MAX_ROWS];
    size_t cursor = 0;
    for (uint32_t count; (count = word_states_next(from, &cursor, keys, states, BATCH_MAX_ROWS));) {
        exchange_post(c->op.exchange, w, keys, count, records);
        for (uint32_t i = 0; i < count; i++)
            memcpy(records[i] + contribution_offset(c), states[i], c->aggregator.state_bytes);
    }
}

static bool has_shrunk_little(const combiner_table *own)
{
    return own->entry_count * 10 > own->row_count * 7;
}

/* By the birthday problem, n rows of k equally likely keys have about n * n / 2k repeats. */
static bool may_hold_all_keys(const combiner *c, const combiner_table *own)
{
    double rows = (double)own->row_count, repeats = rows - (double)own->entry_count;
    double entry_bytes = (double)(2 * (sizeof(key) + c->aggregator.state_bytes));
    return takes_whole_input(c) &&
           rows * rows * entry_bytes < 2 * repeats * (double)c->max_table_bytes;
}

static void empty_table(combiner *c, worker *w, combiner_table *own, bool is_last)
{
    heap *h = &own->heap;
    exchange_expect(c->op.exchange, w, (size_t)own->entry_count);
    while (h->header.root && slices_next_window(h, h->header.root) != INT64_MAX)
        post_slice(c, w, h, slices_take_next(h, h->header.root));
    heap_clear(h);
    post_word_states(c, w, &own->by_word);
    (is_last ? word_states_release : word_states_clear)(&own->by_word);

    if (!has_shrunk_little(own)) {
        own->pause_rows = 0;
    } else if (own->row_count >= BATCH_MAX_ROWS) {
        own->pause_rows = MIN(MAX(2 * own->pause_rows, FIRST_PAUSE_ROWS), LONGEST_PAUSE_ROWS);
        own->paused_for_rows = own->pause_rows;
    }
    own->row_count = own->entry_count = 0;
}

void combiner_flush(op *self, worker *w)
{
    combiner *c = (combiner *)self;
    combiner_table *own = &c->tables[w->index];
    if (own->row_count) empty_table(c, w, own, !self->streaming);
    if (self->streaming) return;
    heap_release(&own->heap);
    word_states_release(&own->by_word);
}

bool combiner_holds_much(const op *self)
{
    const combiner *c = (const combiner *)self;
    int64_t entry_count = 0;
    for (int i = 1; i < self->exchange->worker_count; i++) entry_count += c->tables[i].entry_count;
    return entry_count > BATCH_MAX_ROWS;
}

static bool is_mostly_past(const combiner_table *own, span latest)
{
    const heap *h = &own->heap;
    return heap_size(h) > CACHED_TABLE_BYTES &&
           table_count(h, slices_find(h, h->header.root, latest)) * (int64_t)8 < own->entry_count;
}

/* Returns how many states it has made. */
static size_t add_to_table(const combiner *c, worker *w, const aggregate_input *input,
                           selection rows, const span *spans)
{
    const aggregator *g = &c->aggregator;
    combiner_table *own = &c->tables[w->index];
    if (takes_whole_input(c) && g->is_flat &&
        word_states_take(&own->by_word, input->keys, c->op.node->aggregate.key_count, rows)) {
        char *states[BATCH_MAX_ROWS];
        size_t added = word_states_find(&own->by_word, input->keys->ints, rows, states);
        aggregator_contribute(g, w, input, rows, states, 0, NULL);
        return added;
    }
    heap *h = &own->heap;
    ref entries[BATCH_MAX_ROWS];
    size_t added = slices_upsert(h, heap_root(h, sizeof(slices)), g->state_bytes, spans,
                                 aggregator_keys(g, w, input, rows), rows.count, entries);
    aggregator_combine(g, w, input, rows, h, entries);
    return added;
}

static void combine(combiner *c, worker *w, const aggregate_input *input, selection rows,
                    const span *spans)
{
    combiner_table *own = &c->tables[w->index];
    own->entry_count += (int64_t)add_to_table(c, w, input, rows, spans);
    own->row_count += rows.count;
    if (heap_size(&own->heap) + word_states_bytes(&own->by_word) > c->max_table_bytes ||
        (spans && is_mostly_past(own, spans[rows.count - 1])) ||
        (own->row_count >= TRIAL_ROWS && has_shrunk_little(own) && !may_hold_all_keys(c, own)))
        empty_table(c, w, own, false);
}

static void post_rows(combiner *c, worker *w, const aggregate_input *input, selection rows,
                      const span *spans)
{
    char *records[BATCH_MAX_ROWS];
    exchange_post(c->op.exchange, w, aggregator_keys(&c->aggregator, w, input, rows), rows.count,
                  records);
    for (uint32_t i = 0; spans && i < rows.count; i++)
        memcpy(records[i] + sizeof(key), &spans[i], sizeof(span));
    aggregator_contribute(&c->aggregator, w, input, rows, records, contribution_offset(c),
                          exchange_arena(c->op.exchange, w));
}

weir_status combiner_push(op *self, worker *w, const batch *rows, weir_error *err)
{
    combiner *c = (combiner *)self;
    if (self->node->aggregate.unsplit_row) return partial_merge(c, w, rows, err);
    aggregate_input input = aggregator_evaluate(&c->aggregator, w, rows);
    selection selected = rows->selected;
    span *spans;
    TRY(window_assign(self, &self->node->aggregate.window, true, w, rows, &selected, &spans, err));
    if (!selected.count) return WEIR_OK;

    combiner_table *own = &c->tables[w->index];
    if (c->aggregator.combines && own->paused_for_rows <= 0) {
        combine(c, w, &input, selected, spans);
    } else {
        own->paused_for_rows -= selected.count;
        post_rows(c, w, &input, selected, spans);
    }
    return WEIR_OK;
}

const char *const *combiner_order(const combiner *c, worker *w, const char *const *records,
                                  size_t count)
{
    if (!c->aggregator.needs_inserts_first) return records;
    const char **ordered = ARENA_ARRAY(&w->scratch, const char *, count);
    size_t front = 0, back = count;
    for (size_t i = 0; i < count; i++) {
        int64_t row_count = *(const int64_t *)(const void *)(records[i] + contribution_offset(c));
        ordered[row_count > 0 ? front++ : --back] = records[i];
    }
    return ordered;
}

void combiner_locate(const combiner *c, heap *h, ref all, size_t payload_bytes,
                     const char *const *records, uint32_t count, ref *entries)
{
    if (!count) return;
    key keys[AGGREGATE_CHUNK];
    span spans[AGGREGATE_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&keys[i], records[i], sizeof(key));
        if (c->span_bytes) memcpy(&spans[i], records[i] + sizeof(key), sizeof(span));
    }
    slices_upsert(h, all, payload_bytes, c->span_bytes ? spans : NULL, keys, count, entries);
    /* The look-up has fetched only the start of each. */
    for (size_t at = CACHE_LINE_BYTES; at < payload_bytes; at += CACHE_LINE_BYTES)
        for (uint32_t i = 0; i < count; i++) heap_prefetch(h, entries[i] + (ref)(at / WORD_BYTES));
}

void combiner_absorb(const combiner *c, worker *w, heap *h, const char *const *records,
                     uint32_t count, const ref *entries)
{
    if (!count) return;
    const char *contributions[AGGREGATE_CHUNK];
    for (uint32_t i = 0; i < count; i++) contributions[i] = records[i] + contribution_offset(c);
    aggregator_absorb(&c->aggregator, w, h, entries, contributions, count);
}
