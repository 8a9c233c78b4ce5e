/* Kind `process`. */
#include "kinds.h"

static weir_text current_key(weir_call *call)
{
    return *(const weir_text *)weir_current_key(call);
}

/* ---- script ---- */

static void apply(weir_call *call, weir_text op, int64_t time_ms)
{
    if (weir_text_is(op, "set"))
        weir_timer_set(call, WEIR_EVENT_TIME, time_ms);
    else if (weir_text_is(op, "delete"))
        weir_timer_delete(call, WEIR_EVENT_TIME, time_ms);
    else if (!weir_text_is(op, "none"))
        weir_fail_job(call, "unknown op '%.*s'", WEIR_TEXT_ARGS(op));
}

static void emit_with_clock(weir_call *call, const char *name, int64_t number)
{
    EMIT_LINE(call, current_key(call), "\"%s\":%" PRId64 ",\"clock\":%s", name, number,
              time_text(call, weir_watermark(call)));
}

static void follow_row(weir_call *call, const void *record)
{
    const event *e = record;
    emit_with_clock(call, "row", e->row);
    apply(call, e->extra, e->value);
}

static void follow_rules(weir_call *call, int64_t time_ms, weir_clock clock)
{
    emit_with_clock(call, "timer", time_ms);
    const json *rules = json_get(weir_context(call), "on_timer"), *rule;
    for (size_t i = 0; (rule = json_at(rules, i)); i++)
        if (json_number(rule, "from_ms") <= time_ms && time_ms <= json_number(rule, "to_ms"))
            apply(call, weir_text_of(json_text(rule, "op")),
                  time_ms + json_number(rule, "offset_ms"));
}

/* ---- inactivity ---- */

static const weir_state COUNT = {"count", WEIR_TYPE(BIGINT)};
static const weir_state DEADLINE = {"deadline", WEIR_TYPE(BIGINT)};

static void postpone(weir_call *call, const void *record)
{
    const int64_t *before = weir_state_get(call, &DEADLINE);
    if (before) weir_timer_delete(call, WEIR_EVENT_TIME, *before);
    ++*(int64_t *)weir_state_edit(call, &COUNT);
    int64_t deadline = weir_timestamp(call) + json_number(weir_context(call), "timeout_ms");
    weir_state_set(call, &DEADLINE, &deadline);
    weir_timer_set(call, WEIR_EVENT_TIME, deadline);
}

static void report_count(weir_call *call, int64_t time_ms, weir_clock clock)
{
    const int64_t *count = weir_state_get(call, &COUNT);
    EMIT_LINE(call, current_key(call), "\"count\":%" PRId64, count ? *count : 0);
    weir_state_clear(call, &COUNT);
    weir_state_clear(call, &DEADLINE);
}

/* ---- sorter ---- */

WEIR_LIST(event_list, event);

static const weir_state WAITING = {"waiting", WEIR_TYPE(event_list), WEIR_MAP_STATE,
                                   WEIR_TYPE(BIGINT), &(const event_list){0}};

static void hold(weir_call *call, const void *record)
{
    const event *e = record;
    if (e->timestamp <= weir_watermark(call)) {
        weir_emit_to(call, &LATE, e);
        return;
    }
    event_list *list = weir_state_edit_at(call, &WAITING, &e->timestamp);
    event *longer = weir_alloc(call, (list->count + 1) * sizeof *longer);
    for (size_t i = 0; i < list->count; i++) longer[i] = list->items[i];
    longer[list->count++] = *e;
    list->items = longer;
    weir_timer_set(call, WEIR_EVENT_TIME, e->timestamp);
}

static void release(weir_call *call, int64_t time_ms, weir_clock clock)
{
    const event_list *list = weir_state_get_at(call, &WAITING, &time_ms);
    EMIT_LINE(call, current_key(call), "\"rows\":%s", rows_text(call, list->items, list->count));
    weir_state_set_at(call, &WAITING, &time_ms, NULL);
}

weir_stream *process_job(case_job *job)
{
    static const char *const NAMES[] = {"script", "inactivity", "sorter"};
    static const weir_processor LOGIC[] = {
        {WEIR_TYPE(line), follow_row, .on_timer = follow_rules},
        {WEIR_TYPE(line), postpone, .on_timer = report_count, .states = {&COUNT, &DEADLINE}},
        {WEIR_TYPE(line), hold, .on_timer = release, .states = {&WAITING}},
    };
    weir_processor processor = LOGIC[CHOOSE(job->c, job->spec, "logic", NAMES)];
    processor.context = (void *)job->spec;
    return job->source_of_late = weir_process(job->input, &processor);
}
