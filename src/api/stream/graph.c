/* Makes streams, and keeps a job's first error. */
#include "api/stream/graph.h"

#include <stdarg.h>
#include <stdio.h>

/* ---- Errors ---- */

bool building_begin(building *b, weir_job *job, const char *call)
{
    b->job = job && job->error.code == WEIR_OK ? job : NULL;
    if (!b->job) return false;
    b->outer_call = job->calling;
    if (!job->calling) job->calling = call;
    guard_enter(&b->guard, &job->error);
    return true;
}

void building_end(building *b)
{
    if (!b->job) return;
    guard_leave(&b->guard);
    b->job->calling = b->outer_call;
}

void job_refuse(weir_job *job, const char *format, ...)
{
    weir_error cause = {.code = WEIR_INVALID};
    int used = snprintf(cause.message, sizeof cause.message, "%s: ", job->calling);
    va_list args;
    va_start(args, format);
    vsnprintf(cause.message + used, sizeof cause.message - (size_t)used, format, args);
    va_end(args);
    memory_unwind(&cause);
}

void job_check_found(weir_job *job)
{
    diagnostics found = job->found;
    job->found = (diagnostics){.arena = &job->arena};
    for (const weir_error *e = found.items; found.count--; e++) {
        if (e->code == WEIR_OK) {
            notify(&job->env.notifier, "%s: %s", job->calling, e->message);
            continue;
        }
        weir_error cause;
        error_set(&cause, e->code, (place){e->line, e->column}, "%s: %s", job->calling, e->message);
        memory_unwind(&cause);
    }
}

/* ---- Streams ---- */

void stream_add_reader(weir_stream *s)
{
    if (s->reader_count++ && s->is_view) stream_add_reader(s->inputs[0]);
}

void stream_add_input(weir_stream *s, weir_stream *input)
{
    weir_job *job = s->job;
    if (!input) job_refuse(job, "one of its inputs is NULL");
    if (input->job != job) job_refuse(job, "its inputs belong to different jobs");
    if (s->loop && input->loop && s->loop != input->loop)
        job_refuse(job, "its inputs are parts of different loops");
    ARENA_PUSH(&job->arena, s->inputs, s->input_count, input);
    stream_add_reader(input);
    s->is_bounded &= input->is_bounded;
    s->height = MAX(s->height, input->height + 1);
    if (input->loop) s->loop = input->loop;
    if (s->loop && !s->is_bounded) job_refuse(job, "a stream in a loop must be bounded");
    if (s->height > MAX_STREAM_HEIGHT)
        job_refuse(job, "more than %d operators follow each other", MAX_STREAM_HEIGHT);
}

weir_stream *stream_new(weir_job *job, const layout *gives, lower_fn *lower,
                        weir_stream *const *inputs, int input_count)
{
    if (job->has_run) job_refuse(job, "the job has run already");
    weir_stream *s = ARENA_NEW(&job->arena, weir_stream, 1);
    *s = (weir_stream){job,
                       job->calling,
                       ++job->stream_count,
                       gives,
                       .has_time = input_count > 0,
                       .is_bounded = true,
                       .lower = lower};
    for (int i = 0; i < input_count; i++) {
        stream_add_input(s, inputs[i]);
        s->has_time &= inputs[i]->has_time;
    }
    return s;
}

weir_stream *stream_new_callback(weir_job *job, const layout *gives, callback_node draft,
                                 weir_stream *const *inputs, int input_count)
{
    arena *a = &job->arena;
    weir_stream *s = stream_new(job, gives, lower_callback, inputs, input_count);
    for (int i = 0; draft.key && i < input_count; i++)
        stream_require_key_like(inputs[i], draft.key);
    draft.made_by = s->made_by;
    draft.number = s->number;
    draft.accumulators = job->accumulators;
    ARENA_PUSH(a, draft.outputs, draft.output_count, (callback_output){.layout = gives});
    s->callback = arena_copy(a, &draft, sizeof draft);
    return s;
}

void job_add_sink(weir_stream *sink)
{
    ARENA_PUSH(&sink->job->arena, sink->job->sinks, sink->job->sink_count, sink);
}

void stream_require_key(const weir_stream *s, const char *what)
{
    if (!s->key.layout) job_refuse(s->job, "%s needs a keyed stream; call weir_key_by first", what);
}

void stream_require_key_like(const weir_stream *s, const layout *other)
{
    arena *a = &s->job->arena;
    stream_require_key(s, "each input");
    if (!layout_equal(s->key.layout, other))
        job_refuse(s->job, "one input's key is %s, but another's is %s", type_name(a, other->row),
                   type_name(a, s->key.layout->row));
}

void stream_require_time(const weir_stream *s, const char *what)
{
    while (s->is_view) s = s->inputs[0];
    if (!s->has_time)
        job_refuse(
            s->job,
            "%s needs timestamps, and the stream from %s has none; call weir_with_timestamps first",
            what, s->made_by);
}

/* ---- About a stream ---- */

weir_stream *weir_with_name(weir_stream *stream, const char *name)
{
    BUILDING(job_of(stream), NULL);
    REQUIRE(stream->job, name);
    stream->name = arena_cstring(&stream->job->arena, str_of(name));
    if (stream->callback) stream->callback->name = stream->name;
    return stream;
}

weir_stream *weir_with_lifecycle(weir_stream *stream, const weir_lifecycle *lifecycle)
{
    BUILDING(job_of(stream), NULL);
    REQUIRE(stream->job, lifecycle);
    if (!stream->callback || stream->is_built_in)
        job_refuse(stream->job, "%s has no lifecycle", stream->made_by);
    stream->callback->lifecycle = *lifecycle;
    return stream;
}

const weir_type *weir_stream_type(const weir_stream *stream)
{
    return stream ? stream->layout->described : NULL;
}

const char *weir_stream_sql_type(const weir_stream *stream)
{
    BUILDING(job_of(stream), NULL);
    return type_name(&stream->job->arena, stream->layout->type);
}
