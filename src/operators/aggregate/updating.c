/* GROUP BY with no window, in streaming mode. It folds a step's rows into their groups, and emits
 * each group's net change: +I, -U and +U, -D, or nothing.
 *
 * A group that has outlived the TTL is forgotten without a word, as in Flink: when a row comes for
 * it, or else by a sweep of its heap every half TTL. */
#include "data/codec.h"
#include "operators/aggregate/combiner.h"
#include "state/vector.h"

/* Follows the state in each entry. */
typedef struct published {
    vector results; /* as last emitted, in the codec's form */
    int64_t touched_ms : 56;
    uint64_t is_emitted : 1;
    uint64_t is_touched : 1; /* in this step */
} published;

typedef struct updating {
    combiner combiner;
    int64_t ttl_ms; /* 0 for ever */
} updating;

static ref published_of(const aggregator *g, ref entry)
{
    return entry + (ref)(g->state_bytes / WORD_BYTES);
}

static weir_status emit_change(op *self, worker *w, const heap *h, ref entry, str results,
                               uint8_t kind, weir_error *err)
{
    const aggregate_node *node = &self->node->aggregate;
    outbox_rows out;
    TRY(outbox_add(self, w, 1, &out, err));
    key *k = ARENA_ARRAY(out.arena, key, 1);
    table_keys(h, &entry, 1, out.arena, k);
    keys_to_columns(out.arena, k, 1, out.columns, node->key_count);
    codec_decode_row(out.arena, arena_str(out.arena, results).data, out.columns + node->key_count,
                     node->call_count, 0);
    out.positions[0] = (position){0, key_hash(*k)};
    out.kinds[0] = kind;
    return WEIR_OK;
}

static void release_group(const aggregator *g, heap *h, ref entry)
{
    aggregator_release(g, h, &entry, 1);
    vector_clear(h, published_of(g, entry));
}

static void remember(const aggregator *g, heap *h, ref entry, str results)
{
    vector_resize(h, published_of(g, entry), 0);
    vector_append(h, published_of(g, entry), results);
}

static weir_status publish(op *self, worker *w, heap *h, ref entry, str results, weir_error *err)
{
    const aggregator *g = &((combiner *)self)->aggregator;
    ref last = published_of(g, entry);
    published *status = HEAP_WRITE(h, published, last);
    bool was_emitted = status->is_emitted;
    status->is_emitted = true;
    status->is_touched = false;
    str before = vector_bytes(h, last);

    /* Below zero if the rows that are taken back belonged to a group that has expired. */
    if (aggregator_row_count(h, entry) <= 0) {
        if (was_emitted) TRY(emit_change(self, w, h, entry, before, ROW_DELETE, err));
        release_group(g, h, entry);
        table_remove(h, slices_only(h, h->header.root), entry);
        return WEIR_OK;
    }
    if (was_emitted && str_equal(before, results)) return WEIR_OK;
    if (was_emitted) TRY(emit_change(self, w, h, entry, before, ROW_UPDATE_BEFORE, err));
    TRY(emit_change(self, w, h, entry, results, was_emitted ? ROW_UPDATE_AFTER : ROW_INSERT, err));
    remember(g, h, entry, results);
    return WEIR_OK;
}

static weir_status results_of(const aggregator *g, const heap *h, const ref *entries,
                              uint32_t count, arena *a, column **out, weir_error *err)
{
    column *results = *out = ARENA_ARRAY(a, column, g->count);
    for (int i = 0; i < g->count; i++) {
        results[i] = column_new_nullable(a, g->accumulators[i].call->type, count);
        TRY(aggregator_result(g, i, h, entries, entries, count, &results[i], a, err));
    }
    return WEIR_OK;
}

static weir_status publish_chunk(op *self, worker *w, heap *h, const ref *entries, uint32_t count,
                                 weir_error *err)
{
    const aggregator *g = &((combiner *)self)->aggregator;
    arena *scratch = &w->scratch;
    arena_mark mark = arena_save(scratch);
    column *results;
    TRY(results_of(g, h, entries, count, scratch, &results, err));
    for (uint32_t i = 0; i < count; i++)
        TRY(publish(self, w, h, entries[i], codec_encode_row(scratch, results, g->count, i), err));
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

static bool has_expired(const updating *self, const published *status, int64_t now_ms)
{
    return self->ttl_ms && status->is_emitted && now_ms - status->touched_ms >= self->ttl_ms;
}

static void schedule_sweep(const updating *self, heap *h, int64_t now_ms)
{
    bool has_groups = table_count(h, slices_only(h, h->header.root));
    h->header.due = self->ttl_ms && has_groups ? now_ms + self->ttl_ms / 2 : INT64_MAX;
}

static weir_status receive(op *base, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    const updating *self = (const updating *)base;
    const aggregator *g = &self->combiner.aggregator;
    const size_t payload_bytes = g->state_bytes + sizeof(published);
    const int64_t now_ms = w->ev->now_ms;
    ref all = heap_root(h, sizeof(slices)), entries[AGGREGATE_CHUNK];
    ref *touched = ARENA_ARRAY(&w->scratch, ref, count);
    size_t touched_count = 0;
    for (size_t at = 0; at < count; at += AGGREGATE_CHUNK) {
        uint32_t size = (uint32_t)MIN(count - at, AGGREGATE_CHUNK);
        combiner_locate(&self->combiner, h, all, payload_bytes, records + at, size, entries);
        for (uint32_t i = 0; i < size; i++) {
            published *status = (void *)table_payload(h, published_of(g, entries[i]));
            if (status->is_touched) continue;
            if (has_expired(self, status, now_ms)) {
                release_group(g, h, entries[i]);
                memset(table_payload(h, entries[i]), 0, payload_bytes);
            }
            status->is_touched = true;
            status->touched_ms = now_ms;
            touched[touched_count++] = entries[i];
        }
        combiner_absorb(&self->combiner, w, h, records + at, size, entries);
    }
    for (size_t at = 0; at < touched_count; at += AGGREGATE_CHUNK) {
        uint32_t size = (uint32_t)MIN(touched_count - at, AGGREGATE_CHUNK);
        TRY(publish_chunk(base, w, h, touched + at, size, err));
    }
    if (h->header.due == INT64_MAX) schedule_sweep(self, h, now_ms);
    return WEIR_OK;
}

static weir_status sweep(op *base, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    (void)err;
    if (watermark == END_OF_TIME) return WEIR_OK;
    const updating *self = (const updating *)base;
    const aggregator *g = &self->combiner.aggregator;
    ref groups = slices_only(h, h->header.root), entries[AGGREGATE_CHUNK];
    table_cursor cursor = table_begin(h, groups);
    for (uint32_t count; (count = table_next(h, &cursor, entries, AGGREGATE_CHUNK));) {
        for (const ref *entry = entries; entry < entries + count; entry++) {
            if (!has_expired(self, HEAP_READ(h, published, published_of(g, *entry)), w->ev->now_ms))
                continue;
            release_group(g, h, *entry);
            table_remove(h, groups, *entry);
        }
    }
    schedule_sweep(self, h, w->ev->now_ms);
    return WEIR_OK;
}

/* The rows that will be taken back must have the new columns, so they are worked out afresh. */
static weir_status reshape(op *self, worker *w, heap *h, const reshaping *how, weir_error *err)
{
    const aggregator *g = &((combiner *)self)->aggregator;
    arena *scratch = &w->scratch;
    byte_move *moves = ARENA_ARRAY(scratch, byte_move, how->move_count + 1);
    memcpy(moves, how->moves, sizeof *moves * (size_t)how->move_count);
    moves[how->move_count] = (byte_move){how->old_bytes, how->new_bytes, sizeof(published)};
    reshaping whole = {moves, how->move_count + 1, how->old_bytes + sizeof(published),
                       how->new_bytes + sizeof(published)};
    slices_reshape(h, h->header.root, &whole, scratch);

    table_cursor cursor = table_begin(h, slices_only(h, h->header.root));
    for (ref entry; table_next(h, &cursor, &entry, 1);) {
        arena_mark mark = arena_save(scratch);
        column *results;
        TRY(results_of(g, h, &entry, 1, scratch, &results, err));
        remember(g, h, entry, codec_encode_row(scratch, results, g->count, 0));
        arena_rewind(scratch, mark);
    }
    return WEIR_OK;
}

op *updating_aggregate_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {
        "GROUP BY", combiner_push, combiner_flush, combiner_holds_much, receive, sweep, reshape};
    updating *self = op_alloc(env, node, &METHODS, sizeof *self);
    combiner_init(&self->combiner, env);
    self->combiner.op.follows_clock = true;
    self->ttl_ms = MIN(env->plan->settings.state_ttl_ms, LATEST_MS);
    return &self->combiner.op;
}
