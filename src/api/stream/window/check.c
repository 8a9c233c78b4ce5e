/* Checks a program's weir_windows, and writes out what it leaves to defaults. */
#include <inttypes.h>
#include <math.h>

#include "api/stream/state.h"
#include "api/stream/window/windows.h"

typedef struct checking {
    weir_job *job;
    windowing *spec;
    weir_stream *const *inputs;
    int input_count;
} checking;

static void check_range(weir_job *job, const char *name, int64_t given, int64_t least)
{
    if (given < least)
        job_refuse(job, "`%s` is %" PRId64 ", and must be at least %" PRId64, name, given, least);
    if (given > WINDOW_LENGTH_LIMIT)
        job_refuse(job, "`%s` is %" PRId64 ", and must be at most %" PRId64, name, given,
                   WINDOW_LENGTH_LIMIT);
}

#define REQUIRE_POSITIVE(job, options, member) check_range(job, #member, (options)->member, 1)

static void require_time(const checking *c, const char *what)
{
    for (int i = 0; i < c->input_count; i++) stream_require_time(c->inputs[i], what);
}

static void require_one_type(const checking *c, const char *what)
{
    if (!layout_equal(c->inputs[0]->layout, c->inputs[c->input_count - 1]->layout))
        job_refuse(c->job, "%s reads records, so both inputs must have one type", what);
}

/* An option of another kind would be ignored, and the windows not what the program meant. */
static void refuse_stray(const checking *c, bool is_set, const char *name, const char *owners)
{
    if (is_set) job_refuse(c->job, "`%s` is only for %s", name, owners);
}

static void refuse_stray_options(const checking *c, const weir_windows *w)
{
    bool has_size = w->kind == WEIR_TUMBLING || w->kind == WEIR_SLIDING;
    bool is_custom = w->kind == WEIR_CUSTOM_WINDOWS;
    refuse_stray(c, w->size_ms && !has_size, "size_ms", "WEIR_TUMBLING and WEIR_SLIDING");
    refuse_stray(c, w->offset_ms && !has_size, "offset_ms", "WEIR_TUMBLING and WEIR_SLIDING");
    refuse_stray(c, w->slide_ms && w->kind != WEIR_SLIDING, "slide_ms", "WEIR_SLIDING");
    refuse_stray(c, w->gap_ms && w->kind != WEIR_SESSION, "gap_ms", "WEIR_SESSION");
    refuse_stray(c, w->gap_of && w->kind != WEIR_SESSION, "gap_of", "WEIR_SESSION");
    refuse_stray(c, w->count && w->kind != WEIR_COUNTED, "count", "WEIR_COUNTED");
    refuse_stray(c, w->slide_count && w->kind != WEIR_COUNTED, "slide_count", "WEIR_COUNTED");
    refuse_stray(c, w->assign && !is_custom, "assign", "WEIR_CUSTOM_WINDOWS");
    refuse_stray(c, w->merge && !is_custom, "merge", "WEIR_CUSTOM_WINDOWS");
    refuse_stray(c, w->late_right && c->input_count == 1, "late_right", "joins");
}

static void check_sliding(const checking *c, weir_windows *w)
{
    REQUIRE_POSITIVE(c->job, w, size_ms);
    if (w->kind == WEIR_TUMBLING) w->slide_ms = w->size_ms;
    REQUIRE_POSITIVE(c->job, w, slide_ms);
    w->offset_ms = floor_mod(w->offset_ms, w->slide_ms);
    int64_t count = (w->size_ms + w->slide_ms - 1) / w->slide_ms;
    if (count > c->spec->max_windows_per_record)
        job_refuse(c->job,
                   "each record would fall in %" PRId64 " windows, and the limit is %" PRId64
                   "; use a longer `slide_ms`, or raise 'weir.limit.windows-per-row'",
                   count, c->spec->max_windows_per_record);
}

static void check_session(const checking *c, weir_windows *w)
{
    if (w->gap_of && w->gap_ms) job_refuse(c->job, "give `gap_ms` or `gap_of`, not both");
    if (w->gap_of)
        require_one_type(c, "`gap_of`");
    else
        REQUIRE_POSITIVE(c->job, w, gap_ms);
    w->merge = weir_merge_overlapping;
}

static void check_counted(const checking *c, weir_windows *w)
{
    REQUIRE_POSITIVE(c->job, w, count);
    check_range(c->job, "slide_count", w->slide_count, 0);
    if (w->trigger.kind || w->trigger.purges || w->evictor.kind)
        job_refuse(c->job, "WEIR_COUNTED has its own trigger and evictor; use WEIR_GLOBAL");
    bool slides = w->slide_count && w->slide_count != w->count;
    w->kind = WEIR_GLOBAL;
    w->trigger =
        (weir_trigger){WEIR_COUNT_TRIGGER, !slides, .count = slides ? w->slide_count : w->count};
    if (slides) w->evictor = (weir_evictor){WEIR_COUNT_EVICTOR, .count = w->count};
}

static void check_assigner(const checking *c, weir_windows *w)
{
    if (w->kind < WEIR_TUMBLING || w->kind > WEIR_CUSTOM_WINDOWS)
        job_refuse(c->job, "the windows need a `kind`, such as WEIR_TUMBLING");
    if (w->clock != WEIR_EVENT_TIME && w->clock != WEIR_PROCESSING_TIME)
        job_refuse(c->job, "the windows have an unknown `clock`");
    refuse_stray_options(c, w);
    switch (w->kind) {
    case WEIR_TUMBLING:
    case WEIR_SLIDING: check_sliding(c, w); break;
    case WEIR_SESSION: check_session(c, w); break;
    case WEIR_COUNTED: check_counted(c, w); break;
    case WEIR_GLOBAL: break;
    case WEIR_CUSTOM_WINDOWS: REQUIRE(c->job, w->assign); require_one_type(c, "`assign`");
    }
    if (w->allowed_lateness_ms < 0) job_refuse(c->job, "`allowed_lateness_ms` is negative");
    if (w->kind != WEIR_GLOBAL && w->clock == WEIR_EVENT_TIME)
        require_time(c, "an event-time window");
    else
        w->allowed_lateness_ms = 0;
}

static void check_delta(const checking *c, const char *what, weir_delta_fn *delta, double threshold)
{
    if (!delta) job_refuse(c->job, "%s needs `delta`", what);
    if (isnan(threshold)) job_refuse(c->job, "the `threshold` of %s is not a number", what);
    require_one_type(c, what);
}

static void check_custom_trigger(const checking *c, const weir_trigger *trigger, bool merges)
{
    REQUIRE(c->job, trigger->on_record);
    if (merges && !trigger->on_merge)
        job_refuse(c->job, "these windows merge, so their trigger needs `on_merge`");
    if (trigger->state) c->spec->trigger_value = layout_of(c->job, trigger->state);
}

static void check_trigger(const checking *c, weir_windows *w)
{
    weir_trigger *t = &w->trigger;
    switch (t->kind) {
    case WEIR_DEFAULT_TRIGGER:
        if (t->interval_ms || t->count || t->delta || t->on_record || t->on_timer)
            job_refuse(c->job, "the trigger needs a `kind`, such as WEIR_COUNT_TRIGGER");
        if (w->kind == WEIR_GLOBAL) break;
        t->kind =
            w->clock == WEIR_EVENT_TIME ? WEIR_EVENT_TIME_TRIGGER : WEIR_PROCESSING_TIME_TRIGGER;
        break;
    case WEIR_EVENT_TIME_TRIGGER:
    case WEIR_PROCESSING_TIME_TRIGGER: break;
    case WEIR_CONTINUOUS_EVENT_TIME_TRIGGER:
        require_time(c, "a continuous event-time trigger");
        REQUIRE_POSITIVE(c->job, w, trigger.interval_ms);
        break;
    case WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER:
        REQUIRE_POSITIVE(c->job, w, trigger.interval_ms);
        break;
    case WEIR_COUNT_TRIGGER: REQUIRE_POSITIVE(c->job, w, trigger.count); break;
    case WEIR_DELTA_TRIGGER:
        check_delta(c, "a delta trigger", t->delta, t->threshold);
        if (w->merge) job_refuse(c->job, "a delta trigger cannot be used with windows that merge");
        c->spec->trigger_value = c->inputs[0]->layout;
        break;
    case WEIR_CUSTOM_TRIGGER:
        check_custom_trigger(c, t, w->merge);
        require_one_type(c, "a custom trigger");
        break;
    default: job_refuse(c->job, "the trigger has an unknown `kind`");
    }
}

static void check_evictor(const checking *c, const weir_windows *w)
{
    const weir_evictor *e = &w->evictor;
    switch (e->kind) {
    case WEIR_NO_EVICTOR:
        if (e->count || e->size_ms || e->delta || e->before || e->after)
            job_refuse(c->job, "the evictor needs a `kind`, such as WEIR_COUNT_EVICTOR");
        break;
    case WEIR_COUNT_EVICTOR:
        check_range(c->job, "evictor.count", e->count, !e->evicts_after);
        break;
    case WEIR_TIME_EVICTOR:
        require_time(c, "a time evictor");
        check_range(c->job, "evictor.size_ms", e->size_ms, !e->evicts_after);
        break;
    case WEIR_DELTA_EVICTOR: check_delta(c, "a delta evictor", e->delta, e->threshold); break;
    case WEIR_CUSTOM_EVICTOR:
        if (!e->before && !e->after)
            job_refuse(c->job, "a custom evictor needs `before` or `after`");
        require_one_type(c, "a custom evictor");
        break;
    default: job_refuse(c->job, "the evictor has an unknown `kind`");
    }
}

windowing *windowing_new(const weir_windows *windows, weir_stream *const *inputs, int input_count)
{
    static const state_set NO_STATES = {.properties = ""};
    weir_job *job = inputs[0]->job;
    REQUIRE(job, windows);
    windowing *spec = ARENA_NEW(&job->arena, windowing, 1);
    *spec = (windowing){*windows, job->session.settings.max_windows_per_row,
                        .key_states = &NO_STATES, .window_states = &NO_STATES};
    const checking c = {job, spec, inputs, input_count};
    check_assigner(&c, &spec->windows);
    check_trigger(&c, &spec->windows);
    check_evictor(&c, &spec->windows);
    return spec;
}
