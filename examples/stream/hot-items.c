/* Every five minutes, the ten most viewed items of the last hour.
 *
 *     hot-items behavior.csv        or        hot-items BROKERS TOPIC */
#include <inttypes.h>
#include <stdio.h>
#include <weir.h>

#define MINUTE INT64_C(60000)

WEIR_RECORD(action, (BIGINT, user), (BIGINT, item), (INT, category), (STRING, kind),
            (BIGINT, second));
WEIR_RECORD(item_views, (BIGINT, item), (BIGINT, window_end), (BIGINT, views));

static const weir_state LEADERS = {
    .name = "leaders", .type = WEIR_TYPE(item_views), .kind = WEIR_LIST_STATE};

static bool is_view(weir_call *call, const void *record)
{
    return weir_text_is(((const action *)record)->kind, "pv");
}

static void gather(weir_call *call, const void *record)
{
    weir_state_add(call, &LEADERS, record);
    weir_timer_set(call, WEIR_EVENT_TIME, ((const item_views *)record)->window_end + 1);
}

static void report(weir_call *call, int64_t time_ms, weir_clock clock)
{
    size_t count;
    const item_views *top = weir_state_items(call, &LEADERS, &count);
    weir_text text = weir_printf(call, "The hour up to %" PRId64 ":", top->window_end / 1000).text;
    for (size_t i = 0; i < count; i++)
        text = weir_printf(call, "%.*s\n%3zu. item %" PRId64 ", %" PRId64 " views",
                           WEIR_TEXT_ARGS(text), i + 1, top[i].item, top[i].views)
                   .text;
    weir_emit(call, &text);
    weir_state_clear(call, &LEADERS);
}

int main(int argc, char **argv)
{
    const char *where = argc > 1 ? argv[1] : "behavior.csv";
    const weir_option *file =
        WEIR_WITH({"connector", "filesystem"}, {"path", where}, {"format", "csv"});
    const weir_option *kafka = WEIR_WITH(
        {"connector", "kafka"}, {"properties.bootstrap.servers", where}, {"topic", argv[argc - 1]},
        {"scan.startup.mode", "earliest-offset"}, {"format", "csv"});
    weir_job *job = weir_job_new(NULL);
    weir_stream *actions = weir_read(job, WEIR_TYPE(action), argc > 2 ? kafka : file);
    actions = weir_with_timestamps(
        actions, &(weir_time){.field = "second", .unit_ms = 1000, .out_of_orderness_ms = 5000});

    weir_stream *views = weir_key_by(weir_filter(actions, is_view, NULL), "item");
    weir_windows last_hour = {.kind = WEIR_SLIDING, .size_ms = 60 * MINUTE, .slide_ms = 5 * MINUTE};
    weir_stream *counts = weir_window_count(views, &last_hour, WEIR_TYPE(item_views), "views");
    weir_stream *top = weir_window_top(counts, 10, "views DESC, item");

    weir_processor reporter = {
        .gives = WEIR_TYPE(STRING), .on_record = gather, .on_timer = report, .states = {&LEADERS}};
    weir_print(weir_process(weir_key_by(top, "window_end"), &reporter));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
