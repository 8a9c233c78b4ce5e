/* Builds window joins, co-groups and interval joins. */
#include <inttypes.h>

#include "api/stream/window/windows.h"
#include "operators/stream/window/operators.h"

static void check_sides(weir_job *job, const weir_stream *left, const weir_stream *right)
{
    REQUIRE(job, left);
    REQUIRE(job, right);
    stream_require_key(left, "a join");
    stream_require_key(right, "a join");
}

weir_stream *weir_window_join(weir_stream *left, weir_stream *right, const weir_windows *windows,
                              const weir_type *gives, weir_pair_fn *on_pair, void *context)
{
    BUILDING(job_of_either(left, right), NULL);
    check_sides(job_of_either(left, right), left, right);
    REQUIRE(left->job, on_pair);
    weir_stream *inputs[] = {left, right};
    windowing *w = windowing_new(windows, inputs, 2);
    w->on_pair = on_pair;
    return windowed_stream_new(w, layout_or_same(gives, left), context, inputs, 2);
}

weir_stream *weir_window_co_group(weir_stream *left, weir_stream *right,
                                  const weir_windows *windows, const weir_type *gives,
                                  weir_window_co_group_fn *on_window, void *context)
{
    BUILDING(job_of_either(left, right), NULL);
    check_sides(job_of_either(left, right), left, right);
    REQUIRE(left->job, on_window);
    weir_stream *inputs[] = {left, right};
    windowing *w = windowing_new(windows, inputs, 2);
    w->on_groups = on_window;
    return windowed_stream_new(w, layout_or_same(gives, left), context, inputs, 2);
}

static const interval_joining *joining_of(weir_job *job, const weir_interval *given,
                                          weir_pair_fn *on_pair)
{
    if (given->lower_ms < -WINDOW_LENGTH_LIMIT || given->upper_ms > WINDOW_LENGTH_LIMIT)
        job_refuse(job, "the interval's bounds must be within %" PRId64 " ms", WINDOW_LENGTH_LIMIT);
    if ((int128)given->upper_ms - given->lower_ms < given->excludes_lower + given->excludes_upper)
        job_refuse(job, "the interval from %" PRId64 " to %" PRId64 " ms is empty", given->lower_ms,
                   given->upper_ms);
    interval_joining spec = {given->lower_ms + given->excludes_lower,
                             given->upper_ms - given->excludes_upper,
                             {given->late_left, given->late_right},
                             on_pair};
    return arena_copy(&job->arena, &spec, sizeof spec);
}

weir_stream *weir_interval_join(weir_stream *left, weir_stream *right,
                                const weir_interval *interval, const weir_type *gives,
                                weir_pair_fn *on_pair, void *context)
{
    BUILDING(job_of_either(left, right), NULL);
    weir_job *job = job_of_either(left, right);
    check_sides(job, left, right);
    REQUIRE(job, interval);
    REQUIRE(job, on_pair);
    const interval_joining *spec = joining_of(job, interval, on_pair);
    weir_stream *inputs[] = {left, right};
    for (int i = 0; i < 2; i++) stream_require_time(inputs[i], "an interval join");
    callback_node draft = {
        .properties = arena_printf(&job->arena, "interval: from %" PRId64 " to %" PRId64 " ms\n",
                                   spec->lower_ms, spec->upper_ms),
        .make = interval_pairs_new,
        .spec = spec,
        .keeps_state = true,
        .key = left->key.layout,
        .context = context,
    };
    weir_stream *pairs = stream_new_callback(job, layout_or_same(gives, left), draft, inputs, 2);
    for (int i = 0; i < 2; i++) stream_add_late_tag(pairs, spec->late[i], inputs[i]);
    return pairs;
}
