/* The items with ten clicks or more in an hour, by a process function with map state and timers. */
#include "program.h"

WEIR_RECORD(click, (BIGINT, item_id), (BIGINT, ts));
WEIR_RECORD(busy_hour, (BIGINT, item_id), (TIMESTAMP, end), (BIGINT, clicks));

/* By the hour's last millisecond. */
static const weir_state CLICKS = {"clicks", WEIR_TYPE(BIGINT), WEIR_MAP_STATE, WEIR_TYPE(BIGINT)};

static void count(weir_call *call, const void *record)
{
    int64_t last_ms = weir_timestamp(call) / HOUR_MS * HOUR_MS + HOUR_MS - 1;
    int64_t *clicks = weir_state_edit_at(call, &CLICKS, &last_ms);
    if (++*clicks == 1) weir_timer_set(call, WEIR_EVENT_TIME, last_ms);
}

static void report(weir_call *call, int64_t last_ms, weir_clock clock)
{
    int64_t clicks = *(const int64_t *)weir_state_get_at(call, &CLICKS, &last_ms);
    weir_state_set_at(call, &CLICKS, &last_ms, NULL);
    if (clicks >= 10)
        weir_emit(call,
                  &(busy_hour){*(const int64_t *)weir_current_key(call), last_ms + 1, clicks});
}

static weir_stream *build(weir_job *job)
{
    weir_processor counter = {WEIR_TYPE(busy_hour), count, .on_timer = report, .states = {&CLICKS}};
    return weir_process(weir_key_by(read_clicks(job, WEIR_TYPE(click)), "item_id"), &counter);
}

int main(int argc, char **argv)
{
    return run_program(argc, argv, build);
}
