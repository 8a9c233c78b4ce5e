/* Kind `window`. */
#include "kinds.h"

WEIR_RECORD(total, (BIGINT, count), (BIGINT, sum));

static const weir_state FIRINGS = {"firings", WEIR_TYPE(BIGINT)};

static void add_values(weir_call *call, void *sum, const void *record)
{
    ((event *)sum)->value += ((const event *)record)->value;
}

static void merge_totals(weir_call *call, void *accumulator, const void *other)
{
    total *t = accumulator;
    t->count += ((const total *)other)->count;
    t->sum += ((const total *)other)->sum;
}

static void add_to_total(weir_call *call, void *accumulator, const void *record)
{
    merge_totals(call, accumulator, &(total){1, ((const event *)record)->value});
}

static const weir_aggregator COUNT_AND_SUM = {WEIR_TYPE(total), .add = add_to_total,
                                              .merge = merge_totals};

static void report(weir_call *call, weir_window window, const char *fields)
{
    weir_text key = *(const weir_text *)weir_current_key(call);
    if (window.end_ms == WEIR_END_OF_TIME)
        EMIT_LINE(call, key, "%s", fields);
    else
        EMIT_LINE(call, key, "\"start\":%" PRId64 ",\"end\":%" PRId64 ",%s", window.start_ms,
                  window.end_ms, fields);
}

static void report_sum(weir_call *call, weir_window window, void *reduced, size_t count)
{
    report(call, window, TEXT_PRINTF(call, "\"sum\":%" PRId64, ((event *)reduced)->value));
}

static void report_average(weir_call *call, weir_window window, void *result, size_t count)
{
    const total *t = result;
    report(call, window, TEXT_PRINTF(call, "\"avg\":%.17g", (double)t->sum / (double)t->count));
}

static void report_firing(weir_call *call, weir_window window, void *result, size_t count)
{
    const total *t = result;
    int64_t *firings = weir_state_edit(call, &FIRINGS);
    report(call, window,
           TEXT_PRINTF(call,
                       "\"count\":%" PRId64 ",\"sum\":%" PRId64 ",\"firing\":%" PRId64
                       ",\"clock\":%s",
                       t->count, t->sum, ++*firings, time_text(call, weir_watermark(call))));
}

static void report_rows(weir_call *call, weir_window window, void *events, size_t count)
{
    report(call, window, TEXT_PRINTF(call, "\"rows\":%s", rows_text(call, events, count)));
}

static void report_sorted_rows(weir_call *call, weir_window window, void *events, size_t count)
{
    sort_by_row(events, count);
    report_rows(call, window, events, count);
}

weir_stream *window_job(case_job *job)
{
    static const char *const NAMES[] = {"reduce-sum", "aggregate-avg", "aggregate-process",
                                        "process", "process-sorted"};
    static const weir_window_processor FUNCTIONS[] = {
        {WEIR_TYPE(line), .reduce = add_values, .is_associative = true, .on_window = report_sum},
        {WEIR_TYPE(line), .aggregator = &COUNT_AND_SUM, .on_window = report_average},
        {WEIR_TYPE(line), .aggregator = &COUNT_AND_SUM, .on_window = report_firing,
         .window_states = {&FIRINGS}},
        {WEIR_TYPE(line), .on_window = report_rows},
        {WEIR_TYPE(line), .on_window = report_sorted_rows},
    };
    weir_windows windows = windows_of(job);
    if (json_is(job->spec, "function", "max-by"))
        return weir_map(weir_window_max_by(job->input, &windows, "value"), WEIR_TYPE(line),
                        line_of_row, NULL);
    windows.late = &LATE;
    const weir_window_processor *function =
        &FUNCTIONS[CHOOSE(job->c, job->spec, "function", NAMES)];
    return job->source_of_late = weir_window_process(job->input, &windows, function);
}
