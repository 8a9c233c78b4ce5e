/* group_job SERVERS INPUT OUTPUT [KEY VALUE]...
 *
 * Runs one of each kind of the C API's operators from topic to topic, with those settings. */
#include <stdio.h>
#include <string.h>
#include <weir.h>

WEIR_RECORD(event, (BIGINT, id), (BIGINT, k), (BIGINT, v), (BIGINT, ms));
WEIR_RECORD(tally, (BIGINT, v), (BIGINT, n));
WEIR_RECORD(result, (STRING, query), (BIGINT, x), (BIGINT, y), (BIGINT, z));

static const weir_state PENDING = {"pending", WEIR_TYPE(BIGINT)};
static const weir_state SEEN = {"seen", WEIR_TYPE(BIGINT), WEIR_BROADCAST_STATE, WEIR_TYPE(BIGINT)};
static const weir_state PASSED = {"passed", WEIR_TYPE(BIGINT), WEIR_SPLIT_LIST_STATE};

static void emit(weir_call *call, const char *query, int64_t x, int64_t y, int64_t z)
{
    weir_emit(call, &(result){{query, strlen(query)}, x, y, z});
}

static int64_t a_second_behind(weir_call *call, void *state, const void *record, int64_t timestamp)
{
    return timestamp - 1000;
}

static void show_tally(weir_call *call, const void *record)
{
    const tally *t = record;
    emit(call, "top", t->v, t->n, weir_timestamp(call));
}

static void show_total(weir_call *call, const void *record)
{
    const event *e = record;
    emit(call, "running", e->k, e->v, 0);
}

static void wait_a_second(weir_call *call, const void *record)
{
    weir_timer_set(call, WEIR_EVENT_TIME, ((const event *)record)->ms / 1000 * 1000 + 1000);
}

static void number_timer(weir_call *call, int64_t time_ms, weir_clock clock)
{
    int64_t *count = weir_state_edit(call, &PENDING);
    emit(call, "timers", *(const int64_t *)weir_current_key(call), ++*count, time_ms);
}

static bool is_rule(weir_call *call, const void *record)
{
    return ((const event *)record)->id < 10;
}

static void keep_rule(weir_call *call, const void *record)
{
    const event *e = record;
    weir_state_set_at(call, &SEEN, &e->id, &e->v);
}

static void wait_for_end(weir_call *call, const void *record)
{
    weir_timer_set(call, WEIR_EVENT_TIME, WEIR_END_OF_TIME);
}

static void count_rules(weir_call *call, int64_t time_ms, weir_clock clock)
{
    emit(call, "broadcast", *(const int64_t *)weir_current_key(call),
         (int64_t)weir_state_count(call, &SEEN), 0);
}

static void answer_at_once(weir_call *call, const void *record, weir_request request)
{
    const event *e = record;
    weir_request_complete(request, &(result){{"async", strlen("async")}, e->id, e->v, 0}, 1);
}

static void pass_on(weir_call *call, const void *record)
{
    const event *e = record;
    if (weir_worker_index(call) >= weir_worker_count(call)) weir_fail_job(call, "no such worker");
    weir_state_add(call, &PASSED, &e->id);
    emit(call, "operator state", e->id, 0, 0);
}

static void last_digit(weir_call *call, const void *record, void *key)
{
    *(int64_t *)key = ((const event *)record)->v % 10;
}

/* The window's context names the query. */
static void sum_window(weir_call *call, weir_window window, void *records, size_t count)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) total += ((const event *)records)[i].id;
    emit(call, weir_context(call), window.start_ms, (int64_t)count, total);
}

static weir_stream *summed(weir_stream *input, weir_windows windows, char *query)
{
    weir_window_processor sum = {WEIR_TYPE(result), .on_window = sum_window, .context = query};
    return weir_window_process(input, &windows, &sum);
}

static void show_pair(weir_call *call, const void *left, const void *right)
{
    emit(call, weir_context(call), ((const event *)left)->id, ((const event *)right)->id, 0);
}

static bool is_low(weir_call *call, const void *record)
{
    return ((const event *)record)->v < 20;
}

static bool is_high(weir_call *call, const void *record)
{
    return ((const event *)record)->v > 80;
}

static void show_match(weir_call *call, const weir_match *match)
{
    show_pair(call, weir_match_first(match, "low"), weir_match_first(match, "high"));
}

static weir_stream *results_of(weir_stream *events)
{
    const weir_type *gives = WEIR_TYPE(result);
    weir_stream *by_v = weir_key_by(events, "v");
    weir_windows sliding = {.kind = WEIR_SLIDING, .size_ms = 20000, .slide_ms = 5000};
    weir_stream *counts = weir_window_count(by_v, &sliding, WEIR_TYPE(tally), "n");
    weir_windows tumbling = {.kind = WEIR_TUMBLING, .size_ms = 2000};
    weir_stream *by_k = weir_key_by(events, "k");
    weir_stream *by_digit = weir_key_by_function(events, WEIR_TYPE(BIGINT), last_digit, NULL);
    weir_pattern rise = {{{"low", .where = is_low}, {"high", WEIR_NEXT, is_high}},
                         .gives = gives,
                         .on_match = show_match,
                         .context = "pattern"};
    weir_stream *all[] = {
        summed(events, tumbling, "no key"),
        summed(by_digit, sliding, "computed key"),
        summed(by_v, (weir_windows){.kind = WEIR_SESSION, .gap_ms = 4000}, "sessions"),
        summed(by_k, (weir_windows){.kind = WEIR_COUNTED, .count = 7}, "counted"),
        weir_window_join(by_v, by_k, &tumbling, gives, show_pair, "window join"),
        weir_interval_join(by_k, by_v, &(weir_interval){0, 1000}, gives, show_pair, "interval"),
        weir_find_matches(by_k, &rise),
        weir_flat_map(weir_window_top(counts, 3, "n DESC, v"), gives, show_tally, NULL),
        weir_flat_map(weir_sum(by_k, "v"), gives, show_total, NULL),
        weir_process(by_v, &(weir_processor){gives, wait_a_second, .on_timer = number_timer,
                                             .states = {&PENDING}}),
        weir_connect_broadcast(by_v, weir_filter(events, is_rule, NULL),
                               &(weir_processor){gives, wait_for_end, .on_second = keep_rule,
                                                 .on_timer = count_rules, .states = {&SEEN}}),
        weir_async(events, &(weir_async_options){gives, answer_at_once}),
        weir_process(events, &(weir_processor){gives, pass_on, .states = {&PASSED}}),
    };
    for (size_t i = 1; i < sizeof all / sizeof *all; i++) all[0] = weir_union(all[0], all[i]);
    return all[0];
}

int main(int argc, char **argv)
{
    if (argc < 4) return 2;
    weir_job *job = weir_job_new(&(weir_job_options){.mode = WEIR_STREAMING});
    for (int i = 4; i + 1 < argc; i += 2) weir_job_set(job, argv[i], argv[i + 1]);
    weir_stream *events = weir_read(
        job, WEIR_TYPE(event),
        WEIR_WITH({"connector", "kafka"}, {"properties.bootstrap.servers", argv[1]},
                  {"topic", argv[2]}, {"format", "json"}, {"scan.startup.mode", "earliest-offset"},
                  {"scan.bounded.mode", "latest-offset"}, {"scan.keyed-by", "k"}));
    events = weir_with_timestamps(events, &(weir_time){"ms", .on_record = a_second_behind});
    weir_write(results_of(events),
               WEIR_WITH({"connector", "kafka"}, {"properties.bootstrap.servers", argv[1]},
                         {"topic", argv[3]}, {"format", "csv"}));
    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
