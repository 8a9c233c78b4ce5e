#include "operators/stream/edges/timestamps.h"

#include "expr/event_time.h"
#include "operators/stream/edges/batches.h"

typedef void visit_fn(stream_call *c, const void *record, uint32_t row, void *context);

/* Keeps the rows whose callback has not failed. */
ALWAYS_INLINE weir_status visit_records(stream_call *c, batch *rows, visit_fn *visit, void *context,
                                        weir_error *err)
{
    void *records = call_take_records(c->op, 0, c->worker, rows, &rows->selected);
    c->from = rows;
    c->from_input = c->node->inputs;
    c->is_mute = true;
    const selection given = rows->selected;
    size_t size = c->from_input->layout->size;
    uint32_t *kept = ARENA_ARRAY(c->base.arena, uint32_t, given.count), count = 0;
    for (uint32_t i = 0; i < given.count; i++) {
        call_focus(c, kept[count] = given.rows[i]);
        visit(c, (const char *)records + i * size, given.rows[i], context);
        if (LIKELY(!c->base.failure))
            count++;
        else
            TRY(call_settle(c, err));
    }
    c->from = NULL;
    rows->selected = (selection){kept, count};
    return WEIR_OK;
}

/* ---- Timestamps ---- */

static void extract(stream_call *c, const void *record, uint32_t row, void *times)
{
    ((int64_t *)times)[row] = ((const weir_time *)c->node->spec)->timestamp_of(&c->base, record);
}

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    stream_call *c = call_begin(((calling_op *)self)->calls, w);
    column times = column_new(&w->scratch, type_simple(TYPE_BIGINT), rows->size);
    batch taken = *rows;
    TRY(visit_records(c, &taken, extract, times.ints, err));
    batch out =
        batch_with_column(&w->scratch, &taken, callback_time_column(c->node->inputs), times);
    return op_push(self->next, w, &out, err);
}

op *extractor_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"timestamps", .push = push};
    return calling_op_new(env, node, &METHODS);
}

/* ---- Watermarks ---- */

typedef struct generating {
    generator_state *generator;
    int64_t *met;
} generating;

static void raise_to(generator_state *g, int64_t proposed)
{
    g->watermark = MAX(g->watermark, MIN(proposed, HIGHEST_WATERMARK));
}

static void propose(stream_call *c, const void *record, uint32_t row, void *context)
{
    const generating *into = context;
    generator_state *g = into->generator;
    into->met[row] = g->watermark;
    int64_t proposed =
        ((const weir_time *)c->node->spec)->on_record(&c->base, g->state, record, c->cause.time);
    if (!c->base.failure) raise_to(g, proposed);
}

weir_status generate_for_rows(stream_call *c, batch *rows, generator_state *g, int64_t *met,
                              weir_error *err)
{
    const weir_time *rules = c->node->spec;
    if (rules->on_record) return visit_records(c, rows, propose, &(generating){g, met}, err);
    const int64_t *times = rows->columns[callback_time_column(c->node->inputs)].ints;
    int64_t watermark = g->watermark, bound_ms = rules->out_of_orderness_ms;
    bool follows_rows = !rules->on_period;
    FOR_EACH_ROW (row, rows->selected) {
        met[row] = watermark;
        if (follows_rows) watermark = MAX(watermark, watermark_behind(times[row], bound_ms));
    }
    g->watermark = watermark;
    return WEIR_OK;
}

weir_status generate_for_period(stream_call *c, generator_state *g, weir_error *err)
{
    c->is_mute = true;
    c->cause = (cause){.watermark = g->watermark, .time = WEIR_NO_TIME};
    raise_to(g, ((const weir_time *)c->node->spec)->on_period(&c->base, g->state));
    return call_settle(c, err);
}
