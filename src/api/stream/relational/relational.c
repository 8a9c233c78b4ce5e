#include "api/stream/relational/relational.h"

weir_stream *stream_make_relational(weir_stream *s)
{
    for (int i = 0; i < s->input_count; i++) {
        if (!s->inputs[i]->is_bounded)
            job_refuse(
                s->job,
                "it waits for the end of its input, but the stream from %s is unbounded; use "
                "a window",
                s->inputs[i]->made_by);
    }
    s->has_time = false;
    return s;
}

void lower_require_batch(const lowering *l)
{
    if (l->plan->streaming)
        job_refuse(l->job, "it needs batch mode, but the job is %s",
                   l->plan->settings.runtime_mode == MODE_STREAMING
                       ? "set to streaming"
                       : "streaming, as another of its sources is unbounded");
}

void require_same_type(weir_job *job, const member *to, const member *from)
{
    if (!type_equal(to->layout->type, from->layout->type))
        job_refuse(job, "the field '%s' is %s, but '%s' of the input is %s", to->name,
                   type_name(&job->arena, to->layout->type), from->name,
                   type_name(&job->arena, from->layout->type));
}
