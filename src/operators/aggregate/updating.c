/* GROUP BY with no window, in streaming mode. It folds a step's rows into their groups, and emits
 * each group's net change: +I, -U and +U, -D, or nothing. */
#include "data/codec.h"
#include "operators/aggregate/combiner.h"
#include "state/vector.h"

/* Follows the state in each entry. */
typedef struct published {
    vector results; /* as last emitted, in the codec's form */
    bool is_emitted;
    bool is_touched; /* in this step */
} published;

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

static weir_status publish(op *self, worker *w, heap *h, ref entry, str results, weir_error *err)
{
    const aggregator *g = &((combiner *)self)->aggregator;
    ref last = published_of(g, entry);
    published *status = HEAP_WRITE(h, published, last);
    bool was_emitted = status->is_emitted;
    status->is_emitted = true;
    status->is_touched = false;
    str before = vector_bytes(h, last);

    if (aggregator_row_count(h, entry) == 0) {
        if (was_emitted) TRY(emit_change(self, w, h, entry, before, ROW_DELETE, err));
        aggregator_release(g, h, &entry, 1);
        vector_clear(h, last);
        table_remove(h, slices_only(h, h->header.root), entry);
        return WEIR_OK;
    }
    if (was_emitted && str_equal(before, results)) return WEIR_OK;
    if (was_emitted) TRY(emit_change(self, w, h, entry, before, ROW_UPDATE_BEFORE, err));
    TRY(emit_change(self, w, h, entry, results, was_emitted ? ROW_UPDATE_AFTER : ROW_INSERT, err));
    vector_resize(h, last, 0);
    vector_append(h, last, results);
    return WEIR_OK;
}

static weir_status publish_chunk(op *self, worker *w, heap *h, const ref *entries, uint32_t count,
                                 weir_error *err)
{
    const aggregator *g = &((combiner *)self)->aggregator;
    arena *scratch = &w->scratch;
    arena_mark mark = arena_save(scratch);
    column *results = ARENA_ARRAY(scratch, column, g->count);
    for (int i = 0; i < g->count; i++) {
        results[i] = column_new_nullable(scratch, g->accumulators[i].call->type, count);
        TRY(aggregator_result(g, i, h, entries, entries, count, &results[i], scratch, err));
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(publish(self, w, h, entries[i], codec_encode_row(scratch, results, g->count, i), err));
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    const combiner *c = (const combiner *)self;
    ref all = heap_root(h, sizeof(slices)), entries[AGGREGATE_CHUNK];
    ref *touched = ARENA_ARRAY(&w->scratch, ref, count);
    size_t touched_count = 0;
    for (size_t at = 0; at < count; at += AGGREGATE_CHUNK) {
        uint32_t size = (uint32_t)MIN(count - at, AGGREGATE_CHUNK);
        combiner_absorb(c, w, h, all, c->aggregator.state_bytes + sizeof(published), records + at,
                        size, entries);
        for (uint32_t i = 0; i < size; i++) {
            published *status = HEAP_WRITE(h, published, published_of(&c->aggregator, entries[i]));
            if (!status->is_touched) touched[touched_count++] = entries[i];
            status->is_touched = true;
        }
    }
    for (size_t at = 0; at < touched_count; at += AGGREGATE_CHUNK) {
        uint32_t size = (uint32_t)MIN(touched_count - at, AGGREGATE_CHUNK);
        TRY(publish_chunk(self, w, h, touched + at, size, err));
    }
    return WEIR_OK;
}

op *updating_aggregate_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"GROUP BY", combiner_push, combiner_flush, combiner_holds_much,
                                       .receive = receive};
    combiner *self = op_alloc(env, node, &METHODS, sizeof *self);
    combiner_init(self, env);
    return &self->op;
}
