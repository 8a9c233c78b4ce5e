/* Timestamps and watermarks, wherever in a job they are assigned. */
#include <sys/stat.h>

#include "support.h"

WEIR_RECORD(event, (BIGINT, id), (BIGINT, time), (STRING, label));
WEIR_RECORD(sighting, (BIGINT, id), (BIGINT, time), (BIGINT, watermark));

#define MAX_EVENTS 6000
#define BOUND_MS 7

/* ---- Against a model ---- */

typedef enum place {
    AT_SOURCE,
    AFTER_FLAT_MAP,
    AFTER_KEYED,
    BESIDE_ANOTHER,
    AFTER_FORK,
    PLACE_COUNT
} place;

typedef struct trial {
    place place;
    bool extracts, is_custom;
    event events[MAX_EVENTS];
    size_t count;
    /* By id: the watermark that each record has met, and that at which its timer has fired. */
    int64_t met[3 * MAX_EVENTS], fired_at[3 * MAX_EVENTS], last_id;
    size_t seen_count;
} trial;

static int copy_count(place where, const event *e)
{
    return where == AFTER_FLAT_MAP ? (int)(e->id * e->id / 3 % 3) : 1;
}

static event copy_of(const event *e, int copy)
{
    return (event){e->id + copy, e->time + 5 * copy, e->label};
}

static void emit_copies(weir_call *call, const void *record)
{
    for (int i = 0; i < copy_count(AFTER_FLAT_MAP, record); i++) {
        event copy = copy_of(record, i);
        copy.label = weir_printf(call, "label %d", (int)copy.id).text;
        weir_emit(call, &copy);
    }
}

static void pass_on(weir_call *call, const void *record)
{
    weir_emit(call, record);
}

static bool is_even(weir_call *call, const void *record)
{
    return ((const event *)record)->id % 2 == 0;
}

static bool is_odd(weir_call *call, const void *record)
{
    return !is_even(call, record);
}

static int64_t time_of(weir_call *call, const void *record)
{
    return ((const event *)record)->time;
}

static int64_t every_third(weir_call *call, void *state, const void *record, int64_t timestamp)
{
    return ++*(int64_t *)state % 3 ? WEIR_NO_TIME : timestamp - BOUND_MS;
}

static void note_record(weir_call *call, const void *record)
{
    trial *t = weir_context(call);
    const event *e = record;
    char label[32];
    snprintf(label, sizeof label, "label %d", (int)e->id);
    if (e->id <= t->last_id || weir_timestamp(call) != e->time ||
        (t->place == AFTER_FLAT_MAP && !weir_text_is(e->label, label)))
        weir_fail(call, "the record %d is out of order, or is wrong", (int)e->id);
    t->met[t->last_id = e->id] = weir_watermark(call);
    t->seen_count++;
}

static void set_timer(weir_call *call, const void *record)
{
    weir_timer_set(call, WEIR_EVENT_TIME, weir_timestamp(call) + 100);
}

static void note_timer(weir_call *call, int64_t time_ms, weir_clock clock)
{
    ((trial *)weir_context(call))->fired_at[*(const int64_t *)weir_current_key(call)] =
        weir_watermark(call);
}

static void build_trial(weir_job *job, trial *t)
{
    weir_stream *s = weir_from_array(job, WEIR_TYPE(event), t->events, t->count);
    if (t->place == AFTER_FLAT_MAP) s = weir_flat_map(s, NULL, emit_copies, NULL);
    if (t->place == AFTER_KEYED)
        s = weir_process(weir_key_by(s, "time"), &(weir_processor){.on_record = pass_on});
    if (t->place == BESIDE_ANOTHER)
        weir_collect(weir_with_timestamps(s, &(weir_time){.field = "id"}));
    if (t->place == AFTER_FORK)
        s = weir_union(weir_filter(s, is_even, NULL), weir_filter(s, is_odd, NULL));
    s = weir_with_timestamps(s, &(weir_time){.field = t->extracts ? NULL : "time",
                                             .timestamp_of = t->extracts ? time_of : NULL,
                                             .out_of_orderness_ms = t->is_custom ? 0 : BOUND_MS,
                                             .on_record = t->is_custom ? every_third : NULL,
                                             .state_bytes = t->is_custom ? sizeof(int64_t) : 0});
    weir_for_each(s, note_record, t);
    weir_collect(weir_process(
        weir_key_by(s, "id"),
        &(weir_processor){.on_record = set_timer, .on_timer = note_timer, .context = t}));
}

static void check_trial(const trial *t)
{
    static sighting expected[2 * MAX_EVENTS + 1];
    size_t count = 0;
    int64_t watermark = WEIR_NO_TIME;
    for (const event *e = t->events; e < t->events + t->count; e++) {
        for (int i = 0; i < copy_count(t->place, e); i++) {
            event copy = copy_of(e, i);
            expected[count++] = (sighting){copy.id, copy.time, watermark};
            int64_t proposed = !t->is_custom ? copy.time - BOUND_MS - 1
                               : count % 3   ? WEIR_NO_TIME
                                             : copy.time - BOUND_MS;
            if (proposed > watermark) watermark = proposed;
        }
    }
    expected[count].watermark = watermark;
    assert_int_equal(t->seen_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(t->met[expected[i].id], expected[i].watermark);
        size_t later = i + 1;
        while (later <= count && expected[later].watermark < expected[i].time + 100) later++;
        assert_int_equal(t->fired_at[expected[i].id],
                         later > count ? WEIR_END_OF_TIME : expected[later].watermark);
    }
}

static void watermarks_depend_on_the_records_alone(void **state)
{
    static trial t;
    for (uint64_t number = 0; number < seed_count(60); number++) {
        uint64_t seed = number, way = number / PLACE_COUNT % 3;
        t = (trial){(place)(number % PLACE_COUNT), draw(&seed, 2), draw(&seed, 2), .last_id = -1};
        t.count = way ? 12 + draw(&seed, 60) : draw(&seed, MAX_EVENTS);
        for (size_t i = 0; i < t.count; i++)
            t.events[i] =
                (event){3 * (int64_t)i, 4 * (int64_t)i - 100 - (int64_t)draw(&seed, 30), TEXT("")};
        for (bool is_done = false; !is_done;) {
            weir_job *job =
                weir_job_new(&(weir_job_options){.mode = WEIR_STREAMING,
                                                 .threads = 1 + 3 * (int)draw(&seed, 2),
                                                 .checkpoint_folder = way == 2 ? "state" : NULL});
            weir_job_set(job, "weir.step.chunk-size",
                         way              ? "64"
                         : draw(&seed, 2) ? "3 kb"
                                          : "64 kb");
            if (way) weir_job_set(job, "weir.step.size", way == 1 ? "1" : "200");
            if (way == 2) weir_job_set(job, "weir.step.limit", "3");
            build_trial(job, &t);
            run_job(job);
            is_done = !weir_job_report(job)->was_stopped;
            weir_job_free(job);
        }
        remove_tree("state");
        check_trial(&t);
    }
}

/* ---- Cases ---- */

static void sight(weir_call *call, const void *record, void *out)
{
    *(sighting *)out =
        (sighting){((const event *)record)->id, weir_timestamp(call), weir_watermark(call)};
}

static const weir_results *sightings_of(weir_stream *s)
{
    return weir_collect(weir_map(s, WEIR_TYPE(sighting), sight, NULL));
}

static void any_number_is_a_timestamp(void **state)
{
    const event events[] = {
        {0, INT64_MIN + 1}, {1, -5}, {2, INT64_C(1) << 60}, {3, INT64_MAX}, {4, 0}};
    for (int extracts = 0; extracts < 2; extracts++) {
        weir_job *job = streaming_job(1);
        const weir_results *seen = sightings_of(weir_with_timestamps(
            weir_from_array(job, WEIR_TYPE(event), events, COUNT_OF(events)),
            extracts ? &(weir_time){.timestamp_of = time_of, .out_of_orderness_ms = 9}
                     : &(weir_time){"time", .out_of_orderness_ms = 9}));
        run_job(job);
        const int64_t met[] = {INT64_MIN, INT64_MIN, -15, (INT64_C(1) << 60) - 10, INT64_MAX - 10};
        assert_int_equal(seen->count, COUNT_OF(events));
        for (size_t i = 0; i < seen->count; i++) {
            assert_int_equal(seen->timestamps_ms[i], events[i].time);
            assert_int_equal(((const sighting *)seen->records)[i].watermark, met[i]);
        }
        weir_job_free(job);
    }
}

WEIR_NULLABLE(maybe_seconds, BIGINT);
WEIR_RECORD(reading, (maybe_seconds, seconds));

static void a_time_that_is_missing_or_overflows_is_set_aside(void **state)
{
    const reading readings[] = {{{2}}, {{.is_null = true}}, {{INT64_MAX / 10}}, {{3}}};
    for (weir_mode mode = WEIR_STREAMING; mode <= WEIR_BATCH; mode++) {
        weir_job *job = weir_job_new(&(weir_job_options){.mode = mode});
        const weir_results *seen = weir_collect(weir_with_timestamps(
            weir_from_array(job, WEIR_TYPE(reading), readings, COUNT_OF(readings)),
            &(weir_time){"seconds", .unit_ms = 1000}));
        run_job(job);
        assert_int_equal(seen->count, 2);
        assert_memory_equal(seen->timestamps_ms, ((int64_t[]){2000, 3000}), 2 * sizeof(int64_t));
        assert_int_equal(weir_job_report(job)->set_aside_count, 2);
        assert_non_null(strstr(weir_job_report(job)->first_set_aside, "its event time is NULL"));
        weir_job_free(job);
    }
}

static void parse(weir_call *call, const void *record, void *out)
{
    const char *line =
        weir_printf(call, "%.*s", WEIR_TEXT_ARGS(*(const weir_text *)record)).text.data;
    *(event *)out = (event){strtoll(line, NULL, 10), strtoll(line, NULL, 10)};
}

static void assert_none_is_behind(const weir_results *seen, size_t count)
{
    assert_int_equal(seen->count, count);
    size_t with_watermark = 0;
    for (const sighting *s = seen->records; count--; s++) {
        assert_true(s->watermark < s->time);
        with_watermark += s->watermark != WEIR_NO_TIME;
    }
    assert_true(with_watermark > 0);
}

static void each_file_and_each_input_of_a_union_has_its_own_watermark(void **state)
{
    assert_int_equal(mkdir("in", 0700), 0);
    write_file("in/a", "1000\n2000\n3000\n");
    write_file("in/b", "1\n2\n3\n");
    for (int threads = 1; threads <= 4; threads += 3) {
        weir_job *job = streaming_job(threads);
        weir_stream *inputs[] = {
            weir_read_lines(job, "in"),
            weir_union(weir_read_lines(job, "in/a"), weir_read_lines(job, "in/b"))};
        const weir_results *seen[2];
        for (int i = 0; i < 2; i++)
            seen[i] = sightings_of(weir_with_timestamps(
                weir_map(inputs[i], WEIR_TYPE(event), parse, NULL), &(weir_time){"time"}));
        run_job(job);
        for (int i = 0; i < 2; i++) assert_none_is_behind(seen[i], 6);
        weir_job_free(job);
    }
}

/* ---- By the clock. Each of these jobs is stopped by a timer, or else by the alarm ---- */

static void stop_job(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_job_stop(weir_context(call));
}

static void run_until_timer(weir_job *job, weir_stream *timed)
{
    weir_collect(weir_process(
        weir_key_by(timed, "id"),
        &(weir_processor){.on_record = set_timer, .on_timer = stop_job, .context = job}));
    alarm(60);
    run_job(job);
    alarm(0);
    assert_true(weir_job_report(job)->was_stopped);
    weir_job_free(job);
}

static weir_stream *pushed(weir_job *job, const event *events, size_t count, bool is_keyed)
{
    weir_inbox *inbox = weir_inbox_new(job, WEIR_TYPE(event), 0);
    assert_int_equal(weir_inbox_push(inbox, events, count), WEIR_OK);
    weir_stream *s = weir_from_inbox(inbox);
    return is_keyed ? weir_process(weir_key_by(s, "id"), &(weir_processor){.on_record = pass_on})
                    : s;
}

static void ingestion_time_goes_on_without_records(void **state)
{
    for (int is_keyed = 0; is_keyed < 2; is_keyed++) {
        weir_job *job = streaming_job(2);
        run_until_timer(job, weir_with_ingestion_time(pushed(job, &(event){1}, 1, is_keyed)));
    }
    assert_int_equal(mkdir("in", 0700), 0);
    write_file("in/a", "1,2,x\n");
    weir_job *job = streaming_job(2);
    run_until_timer(job, weir_with_ingestion_time(weir_read(
                             job, WEIR_TYPE(event),
                             WEIR_WITH({"connector", "filesystem"}, {"path", "in"},
                                       {"format", "csv"}, {"source.monitor-interval", "1 h"}))));
}

static int64_t ten_more(weir_call *call, void *state)
{
    return *(int64_t *)state += 10;
}

static void periodic_watermarks_have_state(void **state)
{
    for (int is_keyed = 0; is_keyed < 2; is_keyed++) {
        weir_job *job = streaming_job(2);
        run_until_timer(job, weir_with_timestamps(pushed(job, &(event){1, 50}, 1, is_keyed),
                                                  &(weir_time){"time", .on_period = ten_more,
                                                               .state_bytes = 8, .period_ms = 1}));
    }
}

static void an_idle_input_holds_nothing_back(void **state)
{
    for (int way = 0; way < 3; way++) {
        weir_job *job = streaming_job(2);
        weir_time rules = {way == 1 ? NULL : "time", way == 1 ? time_of : NULL};
        weir_stream *busy =
            weir_with_timestamps(pushed(job, (event[]){{1, 5}, {2, 500}}, 2, false), &rules);
        rules.idle_timeout_ms = 20;
        run_until_timer(
            job, weir_union(busy, weir_with_timestamps(pushed(job, NULL, 0, way == 2), &rules)));
    }
}

static void misuse_is_named(void **state)
{
    const struct {
        weir_time time;
        const char *message;
    } cases[] = {
        {{"tim"}, "weir_with_timestamps: event has no field 'tim'; did you mean 'time'?"},
        {{"label"}, "'label' is STRING"},
        {{"time", time_of}, "not both"},
        {{NULL}, "needs timestamps"},
        {{"time", .out_of_orderness_ms = -1}, "negative"},
        {{"time", .out_of_orderness_ms = 1, .on_period = ten_more}, "take the place"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        weir_job *job = streaming_job(1);
        weir_print(
            weir_with_timestamps(weir_from_array(job, WEIR_TYPE(event), NULL, 0), &cases[i].time));
        assert_job_fails(job, WEIR_INVALID, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(watermarks_depend_on_the_records_alone),
        TEST(any_number_is_a_timestamp),
        TEST(a_time_that_is_missing_or_overflows_is_set_aside),
        TEST(each_file_and_each_input_of_a_union_has_its_own_watermark),
        TEST(ingestion_time_goes_on_without_records),
        TEST(periodic_watermarks_have_state),
        TEST(an_idle_input_holds_nothing_back),
        TEST(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
