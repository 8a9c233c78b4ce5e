/* The sink of weir_collect. */
#include "operators/stream/edges/delivery.h"
#include "weir/io.h"

typedef struct collection {
    record_sink_plan base;
    weir_results *results;
    buffer *records, *timestamps;
    arena *contents;
} collection;

typedef struct collector {
    record_sink base;
    const collection *into;
} collector;

static weir_status keep_records(sink *base, str bytes, weir_error *err)
{
    (void)err;
    const collector *s = (const collector *)base;
    const collection *into = s->into;
    const layout *l = s->base.layout;
    weir_results *results = into->results;
    while (bytes.size) {
        delivered next = record_sink_take(&s->base, &bytes);
        record_detach(l, next.record, into->contents);
        buffer_append(into->records, next.record, l->size);
        results->records = into->records->data;
        *BUFFER_PUSH(into->timestamps, int64_t) = next.time;
        results->timestamps_ms = BUFFER_ITEMS(into->timestamps, int64_t);
        results->count++;
    }
    return WEIR_OK;
}

static weir_status open_sink(const table_sink *planned, const sink_env *env, sink **out,
                             weir_error *err)
{
    (void)err;
    static const sink_methods METHODS = {record_sink_encode, .write = keep_records};
    const collection *into = (const collection *)planned;
    *out = arena_copy(env->arena, &(collector){{{&METHODS}, into->base.layout}, into},
                      sizeof(collector));
    return WEIR_OK;
}

const table_sink *collect_plan(arena *a, const table_def *table, const layout *l,
                               weir_results *results)
{
    collection planned = {
        {{table, SINK_APPEND, "collect", .open = open_sink, .opens_once = true}, l},
        results,
        buffer_new_in(a),
        buffer_new_in(a),
        arena_adopt(a, ARENA_NEW(a, arena, 1))};
    return arena_copy(a, &planned, sizeof planned);
}
