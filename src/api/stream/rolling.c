/* Builds running totals. In batch mode, those that SQL can say are left to its aggregate. */
#include "weir/rolling.h"

#include "api/stream/reduction.h"
#include "operators/stream/rolling.h"

static plan_node *aggregate_in_sql(lowering *l, const weir_stream *input, const reduction *r)
{
    arena *a = l->arena;
    aggregate_call call = reduction_in_sql(l, input, r);
    const expr **keys;
    plan_node *rows = lower_keyed_stream(l, input, &keys);
    const type *total = type_row(a, &(field){r->field.name, call.type}, 1);
    plan_node *node = plan_node_new(a, NODE_AGGREGATE, rows,
                                    row_joined(a, input->key.layout->row, total), NO_PLACE);
    node->aggregate = (aggregate_node){keys, input->key.layout->member_count,
                                       arena_copy(a, &call, sizeof call), .call_count = 1};
    return node;
}

static plan_node *lower_rolling(lowering *l, const weir_stream *s)
{
    const rolling_spec *spec = s->callback->spec;
    if (l->plan->streaming || !spec->is_key_and_field) return lower_callback(l, s);
    const weir_stream *input = s->inputs[0];
    int reduced = reduction_column_beside_key(input, &spec->reduction);
    plan_node *totals = aggregate_in_sql(l, input, &spec->reduction);

    const int width = s->layout->member_count;
    const expr **columns = node_references(l->arena, totals, 0);
    const expr **values = ARENA_ARRAY(l->arena, const expr *, width + 1);
    for (int i = 0; i < width; i++)
        values[i] =
            columns[i == reduced ? totals->aggregate.key_count : key_place_of(&input->key, i)];
    values[width] = /* the timestamp, if there is one */
        expr_literal(l->arena, type_simple(TYPE_BIGINT), (value){.as_int = WEIR_END_OF_TIME});
    return lower_projection(l, s, totals, values);
}

static weir_stream *roll(weir_stream *keyed, reduction r, void *context)
{
    stream_require_key(keyed, "a running total");
    rolling_spec *spec = ARENA_NEW(&keyed->job->arena, rolling_spec, 1);
    *spec = (rolling_spec){r, reduction_column_beside_key(keyed, &r) != NO_COLUMN};
    callback_node draft = {.properties = r.properties,
                           .make = rolling_new,
                           .spec = spec,
                           .keeps_state = true,
                           .key = keyed->key.layout,
                           .context = context};
    weir_stream *totals = stream_new_callback(keyed->job, keyed->layout, draft, &keyed, 1);
    totals->lower = lower_rolling;
    totals->is_built_in = r.kind != REDUCE_BY_FUNCTION;
    return totals;
}

#define DEFINE_ROLLING(name, kind)                                        \
    weir_stream *name(weir_stream *keyed, const char *field)              \
    {                                                                     \
        BUILDING(job_of(keyed), NULL);                                    \
        return roll(keyed, reduction_by_field(keyed, kind, field), NULL); \
    }
DEFINE_ROLLING(weir_sum, REDUCE_SUM)
DEFINE_ROLLING(weir_min, REDUCE_MIN)
DEFINE_ROLLING(weir_max, REDUCE_MAX)
DEFINE_ROLLING(weir_min_by, REDUCE_MIN_BY)
DEFINE_ROLLING(weir_max_by, REDUCE_MAX_BY)

weir_stream *weir_reduce(weir_stream *keyed, weir_reduce_fn *reduce, void *context)
{
    BUILDING(job_of(keyed), NULL);
    return roll(keyed, reduction_by_function(keyed, reduce), context);
}
