/* The ten most viewed items of the last hour, every five minutes. */
#include "program.h"

WEIR_RECORD(click, (BIGINT, item_id), (STRING, behavior), (BIGINT, ts));
WEIR_RECORD(item_views, (BIGINT, window_end), (BIGINT, item_id), (BIGINT, views));
WEIR_RECORD(placing, (TIMESTAMP, window_end), (BIGINT, place), (BIGINT, item_id), (BIGINT, views));

static const weir_state PLACES_GIVEN = {"places given", WEIR_TYPE(BIGINT)};

static bool is_view(weir_call *call, const void *record)
{
    return weir_text_is(((const click *)record)->behavior, "pv");
}

static void give_place(weir_call *call, const void *record)
{
    const item_views *leader = record;
    int64_t *place = weir_state_edit(call, &PLACES_GIVEN);
    weir_emit(call, &(placing){leader->window_end, ++*place, leader->item_id, leader->views});
    weir_timer_set(call, WEIR_EVENT_TIME, leader->window_end);
}

static void forget(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_state_clear(call, &PLACES_GIVEN);
}

static weir_stream *build(weir_job *job)
{
    weir_stream *views = weir_filter(read_clicks(job, WEIR_TYPE(click)), is_view, NULL);
    weir_windows last_hour = {WEIR_SLIDING, .size_ms = HOUR_MS, .slide_ms = 5 * MINUTE_MS};
    weir_stream *counts = weir_window_count(weir_key_by(views, "item_id"), &last_hour,
                                            WEIR_TYPE(item_views), "views");
    weir_stream *leaders = weir_window_top(counts, 10, "views DESC, item_id");
    weir_processor placer = {WEIR_TYPE(placing), give_place, .on_timer = forget,
                             .states = {&PLACES_GIVEN}};
    return weir_process(weir_key_by(leaders, "window_end"), &placer);
}

int main(int argc, char **argv)
{
    return run_program(argc, argv, build);
}
