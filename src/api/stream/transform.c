/* Streams that are made of others with no state: maps, filters and unions. */
#include "api/stream/graph.h"
#include "operators/stream/stateless.h"

static weir_stream *transform(weir_stream *input, const weir_type *gives, stateless_spec spec,
                              void *context)
{
    weir_job *job = input->job;
    callback_node draft = {.make = stateless_new,
                           .spec = arena_copy(&job->arena, &spec, sizeof spec),
                           .context = context};
    return stream_new_callback(job, layout_or_same(gives, input), draft, &input, 1);
}

weir_stream *weir_map(weir_stream *input, const weir_type *gives, weir_map_fn *map, void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, map);
    return transform(input, gives, (stateless_spec){.map = map}, context);
}

weir_stream *weir_map_batch(weir_stream *input, const weir_type *gives, weir_map_batch_fn *map,
                            void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, map);
    return transform(input, gives, (stateless_spec){.map_batch = map}, context);
}

weir_stream *weir_flat_map(weir_stream *input, const weir_type *gives, weir_record_fn *emit_any,
                           void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, emit_any);
    return transform(input, gives, (stateless_spec){.on_record = {emit_any}}, context);
}

weir_stream *weir_filter(weir_stream *input, weir_filter_fn *keeps, void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, keeps);
    weir_stream *s = transform(input, NULL, (stateless_spec){.keeps = keeps}, context);
    s->key = input->key;
    s->callback->cannot_emit = true;
    return s;
}

/* ---- Unions ---- */

static plan_node *lower_union(lowering *l, const weir_stream *s)
{
    const type *row = stream_row(l->arena, s->layout, s->has_time);
    plan_node *node = plan_node_new(l->arena, NODE_UNION, NULL, row, NO_PLACE);
    for (int i = 0; i < s->input_count; i++) {
        plan_node *narrowed = lower_projection(l, s, lower_stream(l, s->inputs[i]), NULL);
        ARENA_PUSH(l->arena, node->inputs, node->input_count, narrowed);
    }
    return node;
}

weir_stream *weir_union(weir_stream *first, weir_stream *second)
{
    weir_job *job = job_of_either(first, second);
    BUILDING(job, NULL);
    weir_stream *s = stream_new(job, NULL, lower_union, (weir_stream *[]){first, second}, 2);
    if (!layout_equal(first->layout, second->layout))
        job_refuse(job, "one stream is of %s and the other of %s", first->layout->described->name,
                   second->layout->described->name);
    s->layout = first->layout;
    return s;
}
