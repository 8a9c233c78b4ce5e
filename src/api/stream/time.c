/* Timestamps, and the watermarks that follow from them. */
#include <inttypes.h>

#include "api/stream/graph.h"
#include "expr/event_time.h"
#include "operators/stream/edges/timestamps.h"
#include "runtime/stamper.h"

#define USUAL_PERIOD_MS 200
#define MAX_GENERATOR_BYTES 4096

static plan_node *lower_time_field(lowering *l, const weir_stream *s)
{
    plan_node *input = lower_stream(l, s->inputs[0]);
    const expr **values = node_references(l->arena, input, 1);
    values[s->layout->member_count] = s->spec;
    return lower_projection(l, s, input, values);
}

static weir_stream *with_time_field(weir_stream *input, const weir_time *time)
{
    weir_job *job = input->job;
    const expr *chosen = stream_follow_path(input, str_of(time->field)).value;
    const type *t = chosen->type;
    if (!type_is_integer(t) && !type_is_timestamp(t))
        job_refuse(job,
                   "the field '%s' is %s, but must be an integer or a TIMESTAMP; or give "
                   "`timestamp_of`",
                   time->field, type_name(&job->arena, t));
    if (time->unit_ms && !type_is_integer(t))
        job_refuse(job, "`unit_ms` is for an integer field, and '%s' is a TIMESTAMP", time->field);
    weir_stream *s = stream_new(job, input->layout, lower_time_field, &input, 1);
    s->spec = (void *)expr_event_time(&job->arena, chosen, MAX(time->unit_ms, 1));
    return s;
}

static void check_rules(weir_job *job, const weir_time *time)
{
    if (time->field && time->timestamp_of)
        job_refuse(job, "give `field` or `timestamp_of`, not both");
    if (time->unit_ms && !time->field) job_refuse(job, "`unit_ms` is for a `field`");
    if (time->unit_ms < 0 || time->out_of_orderness_ms < 0 || time->period_ms < 0 ||
        time->idle_timeout_ms < 0)
        job_refuse(job, "no length of time can be negative");
    if (time->out_of_orderness_ms && (time->on_record || time->on_period))
        job_refuse(job, "`on_record` and `on_period` take the place of `out_of_orderness_ms`");
    if (time->state_bytes > MAX_GENERATOR_BYTES)
        job_refuse(job, "`state_bytes` can be %d at most", MAX_GENERATOR_BYTES);
}

static plan_node *lower_watermarks(lowering *l, const weir_stream *s)
{
    return l->plan->streaming ? lower_callback(l, s) : lower_stream(l, s->inputs[0]);
}

weir_stream *weir_with_timestamps(weir_stream *input, const weir_time *time)
{
    weir_job *job = job_of(input);
    BUILDING(job, NULL);
    REQUIRE(job, time);
    check_rules(job, time);
    weir_time *rules = arena_copy(&job->arena, time, sizeof *time);
    rules->period_ms = time->period_ms ? MIN(time->period_ms, LATEST_MS) : USUAL_PERIOD_MS;
    rules->idle_timeout_ms = MIN(time->idle_timeout_ms, LATEST_MS);
    callback_node draft = {
        .make = extractor_new, .spec = rules, .context = time->context, .cannot_emit = true};
    weir_stream *timed = input;
    if (time->field)
        timed = with_time_field(input, time);
    else if (time->timestamp_of)
        timed = stream_new_callback(job, input->layout, draft, &input, 1);
    else
        stream_require_time(input, "a weir_time with no `field` or `timestamp_of`");
    timed->has_time = true;

    draft.make = restamper_new;
    draft.keeps_state = draft.stays_in_slot = draft.makes_watermarks = true;
    draft.properties =
        time->on_record || time->on_period
            ? arena_printf(&job->arena, "watermarks: custom, %zu bytes", time->state_bytes)
            : arena_printf(&job->arena, "watermarks: %" PRId64 " ms behind",
                           time->out_of_orderness_ms);
    weir_stream *s = stream_new_callback(job, input->layout, draft, &timed, 1);
    s->lower = lower_watermarks;
    s->is_built_in = true;
    s->key = input->key;
    s->key.number = s->number;
    return s;
}

static int64_t arrival_time(weir_call *call, const void *record)
{
    (void)record;
    return weir_processing_time(call);
}

static int64_t before_now(weir_call *call, void *state)
{
    (void)state;
    return weir_processing_time(call) - 1;
}

weir_stream *weir_with_ingestion_time(weir_stream *input)
{
    BUILDING(job_of(input), NULL);
    return weir_with_timestamps(
        input, &(weir_time){.timestamp_of = arrival_time, .on_period = before_now});
}
