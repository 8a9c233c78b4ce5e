/* Group-reduce and co-group. */
#include "api/stream/relational/relational.h"

static plan_node *lower_groups(lowering *l, const weir_stream *s)
{
    lower_require_batch(l);
    return lower_callback(l, s);
}

/* The order is part of what is saved. */
static const char *describe(arena *a, weir_stream *const *inputs, int count,
                            const groups_spec *spec)
{
    buffer *out = buffer_new_in(a);
    for (int i = 0; i < count; i++) {
        buffer_printf(out, "records: %s", layout_signature(a, inputs[i]->layout));
        const sort_keys order = spec->orders[i];
        for (const sort_key *by = order.items; by - order.items < order.count; by++)
            buffer_printf(out, "%s %s%s", by == order.items ? " by" : ",",
                          inputs[i]->layout->members[by->column].name,
                          by->descending ? " DESC" : "");
        buffer_append_char(out, '\n');
    }
    return arena_cstring(a, buffer_str(out));
}

static weir_stream *grouped(weir_stream *const *inputs, int count, const weir_type *gives,
                            groups_spec spec, void *context)
{
    weir_job *job = inputs[0]->job;
    callback_node draft = {.properties = describe(&job->arena, inputs, count, &spec),
                           .make = groups_new,
                           .spec = arena_copy(&job->arena, &spec, sizeof spec),
                           .keeps_state = true,
                           .key = inputs[0]->key.layout,
                           .context = context};
    weir_stream *s =
        stream_new_callback(job, layout_or_same(gives, inputs[0]), draft, inputs, count);
    s->lower = lower_groups;
    return stream_make_relational(s);
}

weir_stream *weir_group_reduce(weir_stream *input, const char *order, const weir_type *gives,
                               weir_group_fn *reduce, void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, reduce);
    groups_spec spec = {{stream_parse_order(input, order)}, .on_group = reduce};
    weir_stream *keyed = keyed_or_whole(input);
    return grouped(&keyed, 1, gives, spec, context);
}

weir_stream *weir_co_group(weir_stream *left, weir_stream *right, const char *left_order,
                           const char *right_order, const weir_type *gives,
                           weir_co_group_fn *reduce, void *context)
{
    weir_job *job = job_of_either(left, right);
    BUILDING(job, NULL);
    REQUIRE(job, left);
    REQUIRE(job, right);
    REQUIRE(job, reduce);
    stream_require_key(left, "each input");
    groups_spec spec = {
        {stream_parse_order(left, left_order), stream_parse_order(right, right_order)},
        .on_groups = reduce};
    return grouped((weir_stream *[]){left, right}, 2, gives, spec, context);
}
