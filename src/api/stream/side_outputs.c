/* Side outputs, and the tags that late records go to. */
#include "api/stream/tasks.h"

void stream_add_late_tag(weir_stream *s, const weir_tag *tag, const weir_stream *input)
{
    if (!tag) return;
    weir_job *job = s->job;
    REQUIRE(job, tag->name);
    REQUIRE(job, tag->type);
    if (!layout_equal(layout_of(job, tag->type), input->layout))
        job_refuse(job, "late records are %s, which is not the type of the tag '%s'",
                   type_name(&job->arena, input->layout->type), tag->name);
    ARENA_PUSH(&job->arena, s->late_tags, s->late_tag_count, tag);
}

static void require_one_type(weir_job *job, const weir_tag *tag, const weir_tag *other)
{
    if (strcmp(tag->name, other->name) == 0 &&
        !layout_equal(layout_of(job, tag->type), layout_of(job, other->type)))
        job_refuse(job, "two tags that are named '%s' have different types", tag->name);
}

static plan_node *lower_side(lowering *l, const weir_stream *s)
{
    int output = *(const int *)s->spec;
    plan_node *kept = lower_if_kept(l, s->inputs[0], output);
    return kept ? kept : lower_afresh(l, s->inputs[0], output);
}

weir_stream *weir_side_output(weir_stream *main, const weir_tag *tag)
{
    BUILDING(job_of(main), NULL);
    weir_job *job = main->job;
    REQUIRE(job, tag);
    REQUIRE(job, tag->name);
    callback_node *own = main->callback;
    if (!own || own->cannot_emit) job_refuse(job, "%s has no side outputs", main->made_by);
    if (main->is_built_in)
        job_refuse(job,
                   "%s emits nothing to '%s'; for late records, give windows the tag as `late`",
                   main->made_by, tag->name);
    for (int i = 0; i < main->late_tag_count; i++) require_one_type(job, tag, main->late_tags[i]);
    const layout *l = layout_of(job, tag->type);
    int index = 1;
    while (index < own->output_count && strcmp(own->outputs[index].tag->name, tag->name) != 0)
        index++;
    if (index == own->output_count)
        ARENA_PUSH(&job->arena, own->outputs, own->output_count,
                   (callback_output){tag, .layout = l});
    require_one_type(job, tag, own->outputs[index].tag);
    weir_stream *s = stream_new(job, l, lower_side, &main, 1);
    s->spec = arena_copy(&job->arena, &index, sizeof index);
    return s;
}
