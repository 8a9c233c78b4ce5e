/* Keyed streams. Each is its input under another key, so it adds nothing to a plan. */
#include "api/stream/graph.h"

static plan_node *lower_input(lowering *l, const weir_stream *s)
{
    return lower_stream(l, s->inputs[0]);
}

static weir_stream *with_key(weir_stream *input, stream_key chosen)
{
    if (!type_has_order(chosen.layout->row))
        job_refuse(input->job, "a map cannot be part of a key");
    weir_stream *s = stream_new(input->job, input->layout, lower_input, &input, 1);
    s->is_view = true;
    s->key = chosen;
    s->key.number = s->number;
    return s;
}

weir_stream *weir_key_by(weir_stream *input, const char *fields)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, fields);
    arena *a = &input->job->arena;
    const layout *whole = input->layout;
    field_path *paths = NULL;
    int count = 0;
    bool is_whole = str_equal(str_trim(str_of(fields)), STR("*"));
    for (int i = 0; is_whole && i < whole->member_count; i++)
        ARENA_PUSH(a, paths, count, stream_column(input, i));
    while (!is_whole && *fields)
        ARENA_PUSH(a, paths, count, stream_follow_path(input, take_listed(&fields)));
    if (is_whole && whole->kind == WEIR_KIND_ROW)
        return with_key(input, (stream_key){whole, .fields = paths});
    member *members = ARENA_ARRAY(a, member, count);
    for (int i = 0; i < count; i++) members[i] = paths[i].member;
    return with_key(input,
                    (stream_key){layout_of_members(a, "key", members, count), .fields = paths});
}

weir_stream *weir_key_by_function(weir_stream *input, const weir_type *key, weir_map_fn *key_of,
                                  void *context)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, key_of);
    const layout *l = layout_of(input->job, key);
    if (l->kind != WEIR_KIND_ROW) l = layout_of_members(&input->job->arena, "key", l->members, 1);
    return with_key(input, (stream_key){l, .compute = key_of, .context = context});
}

weir_stream *keyed_or_whole(weir_stream *input)
{
    weir_stream *keyed = input->key.layout ? input : weir_key_by(input, "");
    if (!keyed) memory_unwind(&input->job->error);
    return keyed;
}
