/* Windows and joins, case by case: what the conformance cases and the model leave out. */
#include "support.h"
#include <inttypes.h>

WEIR_RECORD(event, (C_STRING, key), (BIGINT, time), (INT, value));
WEIR_RECORD(tally, (C_STRING, key), (INT, value));
WEIR_RECORD(counted, (C_STRING, key), (TIMESTAMP, window_end), (BIGINT, count));

#define EVENTS(job, ...) \
    events_of(job, (const event[]){__VA_ARGS__}, COUNT_OF(((const event[]){__VA_ARGS__})))

static const weir_windows TENS = {WEIR_TUMBLING, .size_ms = 10};

static _Atomic int64_t clock_ms;

static int64_t read_clock(void *context)
{
    return clock_ms;
}

static weir_job *new_job(weir_mode mode)
{
    clock_ms = 0;
    return quiet_job((weir_job_options){
        .mode = mode, .threads = 2, .backend = WEIR_BACKEND_MEMORY, .now_ms = read_clock});
}

static weir_stream *events_of(weir_job *job, const event *events, size_t count)
{
    weir_stream *all = weir_from_array(job, WEIR_TYPE(event), events, count);
    return weir_key_by(weir_with_timestamps(all, &(weir_time){"time"}), "key");
}

/* Runs the job, whose stream is of STRING, and frees it. */
static void expect(weir_job *job, weir_stream *texts, const char *expected, int64_t set_aside_count)
{
    const weir_results *results = weir_collect(texts);
    run_job(job);
    char got[1024] = "";
    for (size_t i = 0; i < results->count; i++) {
        size_t used = strlen(got);
        snprintf(got + used, sizeof got - used, "%s%.*s", i ? " " : "",
                 WEIR_TEXT_ARGS(((const weir_text *)results->records)[i]));
    }
    assert_string_equal(got, expected);
    assert_int_equal(weir_job_report(job)->set_aside_count, set_aside_count);
    weir_job_free(job);
}

static void expect_failure(weir_job *job, weir_stream *s, weir_status code, const char *part)
{
    weir_collect(s);
    assert_job_fails(job, code, part);
}

#define SAY(call, ...) weir_emit(call, (weir_text[]){weir_printf(call, __VA_ARGS__).text})

static void say_event(weir_call *call, const void *record)
{
    const event *e = record;
    SAY(call, "%s%" PRId64 "=%d", e->key, e->time, e->value);
}

static void say_tally(weir_call *call, const void *record)
{
    const tally *t = record;
    SAY(call, "%s=%d@%" PRId64, t->key, t->value, weir_timestamp(call));
}

static void say_counted(weir_call *call, const void *record)
{
    const counted *c = record;
    SAY(call, "%s%" PRId64 "=%" PRId64, c->key, c->window_end, c->count);
}

static weir_stream *said(weir_stream *s, weir_record_fn *say)
{
    return weir_flat_map(s, WEIR_TYPE(STRING), say, NULL);
}

static void say_values(weir_call *call, weir_window window, void *records, size_t count)
{
    weir_text text = weir_text_of("");
    for (size_t i = 0; i < count; i++)
        text = weir_printf(call, "%.*s%d", WEIR_TEXT_ARGS(text), ((const event *)records)[i].value)
                   .text;
    weir_emit(call, &text);
}

static weir_stream *values_in(weir_stream *events, weir_windows windows)
{
    return weir_window_process(
        events, &windows, &(weir_window_processor){WEIR_TYPE(STRING), .on_window = say_values});
}

/* ---- Built-in functions ---- */

static void drop_time(weir_call *call, const void *record, void *out)
{
    *(tally *)out = (tally){((const event *)record)->key, ((const event *)record)->value};
}

typedef weir_stream *built_in(weir_stream *input, const weir_windows *windows, const char *field);

static void fields_are_reduced(void **state)
{
    static const event INPUT[] = {{"a", 1, 5}, {"a", 2, 3}, {"a", 3, 9}, {"a", 4, 3}, {"a", 5, 9}};
    static const struct {
        built_in *function;
        const char *whole, *bare;
    } CASES[] = {{weir_window_sum, "a1=29", "a=29@9"},
                 {weir_window_min, "a1=3", "a=3@9"},
                 {weir_window_max, "a1=9", "a=9@9"},
                 {weir_window_min_by, "a2=3", "a=3@9"},
                 {weir_window_max_by, "a3=9", "a=9@9"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_stream *whole =
            CASES[i].function(events_of(job, INPUT, COUNT_OF(INPUT)), &TENS, "value");
        expect(job, said(whole, say_event), CASES[i].whole, 0);

        job = new_job(WEIR_STREAMING);
        weir_stream *bare =
            weir_map(events_of(job, INPUT, COUNT_OF(INPUT)), WEIR_TYPE(tally), drop_time, NULL);
        bare = CASES[i].function(weir_key_by(bare, "key"), &TENS, "value");
        expect(job, said(bare, say_tally), CASES[i].bare, 0);
    }
}

static void a_sum_never_wraps(void **state)
{
    for (int is_bare = 0; is_bare < 2; is_bare++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_stream *s = EVENTS(job, {"big", 1, INT32_MAX}, {"big", 2, 1});
        if (is_bare) s = weir_key_by(weir_map(s, WEIR_TYPE(tally), drop_time, NULL), "key");
        expect_failure(job, weir_window_sum(s, &TENS, "value"), WEIR_BAD_DATA, "big");
    }
}

static void a_time_that_would_overflow_is_set_aside(void **state)
{
    for (int64_t lateness = 0; lateness < 2; lateness++) {
        for (int64_t slide = 0; slide <= 10; slide += 5) {
            weir_job *job = new_job(WEIR_BATCH);
            weir_windows w = {WEIR_SLIDING, .size_ms = 10, .slide_ms = slide};
            if (!slide) w = (weir_windows){WEIR_SESSION, .gap_ms = 10};
            w.allowed_lateness_ms = lateness;
            weir_stream *s = EVENTS(job, {"a", INT64_MAX - 5}, {"a", INT64_MIN + 5});
            expect(job, said(weir_window_count(s, &w, WEIR_TYPE(counted), "count"), say_counted),
                   "", 2);
        }
    }
}

static void the_top_of_each_window_comes_in_order(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        weir_job *job = new_job(variant & 1 ? WEIR_BATCH : WEIR_STREAMING);
        weir_stream *s = EVENTS(job, {"c", 1}, {"b", 2}, {"a", 3}, {"c", 4}, {"d", 12});
        weir_windows w = {WEIR_TUMBLING, .size_ms = 10, .allowed_lateness_ms = variant / 2};
        s = weir_window_top(weir_window_count(s, &w, WEIR_TYPE(counted), "count"), 2,
                            "count desc, key");
        expect(job, said(s, say_counted), "c10=2 a10=1 d20=1", 0);
    }
}

static void losers_never_become_records(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = weir_window_count(EVENTS(job, {"a", 1}), &TENS, WEIR_TYPE(counted), "count");
    weir_collect(weir_window_top(s, 3, "count DESC"));
    assert_non_null(strstr(weir_job_explain(job), "the first 3 by"));
    weir_job_free(job);
}

static void a_keyed_stream_has_a_top_for_each_key(void **state)
{
    weir_job *job = new_job(WEIR_BATCH);
    weir_stream *s = EVENTS(job, {"a", 1, 4}, {"b", 1, 2}, {"b", 1, 3}, {"b", 2, 1});
    s = weir_window_top(s, 1, "value");
    s = weir_window_top(s, 5, "value DESC");
    expect(job, said(s, say_event), "a1=4 b1=2 b2=1", 0);
}

/* ---- The program's functions ---- */

static void count_arrivals(weir_call *call, void *total, const void *record)
{
    if (((const event *)record)->value < 0) weir_fail(call, "negative");
    ((event *)total)->value++;
}

static void append_value(weir_call *call, void *so_far, const void *record)
{
    weir_text *text = so_far;
    *text = weir_printf(call, "%.*s%d", WEIR_TEXT_ARGS(*text), ((const event *)record)->value).text;
}

static void a_fold_has_its_own_initial_value(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    char start[] = ">";
    weir_text initial = weir_text_of(start);
    weir_aggregator fold = {WEIR_TYPE(STRING), .initial = &initial, .add = append_value};
    weir_stream *s = weir_window_aggregate(EVENTS(job, {"a", 1, 1}, {"a", 2, 2}, {"a", 11, 3}),
                                           &TENS, &fold, NULL);
    start[0] = '?';
    initial.size = 0;
    expect(job, s, ">12 >3", 0);
}

static void a_reduce_is_not_taken_for_associative(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = EVENTS(job, {"a", 1, 1}, {"a", 6, 1}, {"a", 7, -1}, {"a", 8, 1}, {"a", 9, 1});
    weir_windows w = {WEIR_SLIDING, .size_ms = 10, .slide_ms = 5};
    expect(job, said(weir_window_reduce(s, &w, count_arrivals, NULL), say_event), "a1=1 a1=4 a6=3",
           1);
}

static const weir_state OF_KEY = {"of key", WEIR_TYPE(INT)},
                        OF_WINDOW = {"of window", WEIR_TYPE(INT)};

static void say_firings(weir_call *call, weir_window window, void *records, size_t count)
{
    int of_key = ++*(int32_t *)weir_state_edit(call, &OF_KEY);
    SAY(call, "%d/%d", ++*(int32_t *)weir_state_edit(call, &OF_WINDOW), of_key);
}

static void state_is_kept_for_the_key_and_for_the_window(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = EVENTS(job, {"a", 1}, {"a", 2}, {"a", 11}, {"a", 12});
    weir_windows w = {WEIR_TUMBLING, .size_ms = 10, .trigger = {WEIR_COUNT_TRIGGER, .count = 1}};
    weir_window_processor p = {WEIR_TYPE(STRING), .on_window = say_firings, .states = {&OF_KEY},
                               .window_states = {&OF_WINDOW}};
    expect(job, weir_window_process(s, &w, &p), "1/1 2/2 1/3 2/4", 0);
}

static void evict_odd(weir_call *call, const void *records, const int64_t *timestamps,
                      bool *evicted, size_t count)
{
    for (size_t i = 0; i < count; i++) evicted[i] = ((const event *)records)[i].value % 2;
}

static void evict_early(weir_call *call, const void *records, const int64_t *timestamps,
                        bool *evicted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        evicted[i] = timestamps[i] < *(const int64_t *)weir_context(call);
}

static void a_custom_evictor_runs_before_and_after(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = EVENTS(job, {"a", 1, 1}, {"a", 2, 2}, {"a", 3, 3}, {"a", 4, 4}, {"a", 5, 6});
    weir_windows w = {WEIR_GLOBAL, .trigger = {WEIR_COUNT_TRIGGER, .count = 1},
                      .evictor = {WEIR_CUSTOM_EVICTOR, .before = evict_odd, .after = evict_early,
                                  .context = &(int64_t){3}}};
    expect(job, values_in(s, w), "2 4 46", 0);
}

/* Fires when the values add up to 10, or 5 ms after the last record. */
static weir_firing add_up(weir_call *call, void *state, const void *record)
{
    event *seen = state;
    weir_timer_delete(call, WEIR_EVENT_TIME, seen->time + 5);
    *seen = (event){((const event *)record)->key, weir_timestamp(call),
                    seen->value + ((const event *)record)->value};
    weir_timer_set(call, WEIR_EVENT_TIME, seen->time + 5);
    if (seen->value < 10) return WEIR_CONTINUE;
    seen->value = 0;
    return WEIR_FIRE;
}

static weir_firing time_out(weir_call *call, void *state, int64_t time_ms, weir_clock clock)
{
    return strcmp(((const event *)state)->key, "a") == 0 ? WEIR_FIRE : WEIR_CONTINUE;
}

static void merge_sums(weir_call *call, void *state, const void *other)
{
    ((event *)state)->value += ((const event *)other)->value;
}

static void a_custom_trigger_has_state_and_timers(void **state)
{
    weir_trigger trigger = {
        WEIR_CUSTOM_TRIGGER, .purges = true, .state = WEIR_TYPE(event), add_up, time_out,
        merge_sums};
    weir_windows kinds[] = {{WEIR_GLOBAL, .trigger = trigger},
                            {WEIR_SESSION, .gap_ms = 50, .trigger = trigger}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_stream *s = EVENTS(job, {"a", 1, 4}, {"a", 5, 3}, {"b", 9}, {"a", 9, 3}, {"a", 10, 1},
                                {"b", 20}, {"a", 21, 2});
        expect(job, values_in(s, kinds[i]), "433 1 2", 0);
    }
}

static void assign_so_far(weir_call *call, const void *record)
{
    for (int64_t end = 30; end > weir_timestamp(call); end -= 10) weir_assign_window(call, 0, end);
}

static void custom_windows_may_share_a_start(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = EVENTS(job, {"a", 1, 1}, {"a", 15, 2}, {"a", 2, 3}, {"a", 25, 4});
    expect(job, values_in(s, (weir_windows){WEIR_CUSTOM_WINDOWS, .assign = assign_so_far}),
           "1 123 1234", 0);
}

static void a_global_window_stops_firing_when_the_input_ends(void **state)
{
    for (weir_trigger_kind kind = WEIR_EVENT_TIME_TRIGGER;
         kind <= WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER; kind++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_windows w = {WEIR_GLOBAL, .trigger = {kind, .interval_ms = 10}};
        expect(job, values_in(EVENTS(job, {"a", 1, 1}, {"a", 2, 2}), w), "12", 0);
    }
}

/* ---- Processing time ---- */

static _Atomic int64_t step_ms;

static bool is_no_tick(weir_call *call, const void *record)
{
    step_ms = weir_processing_time(call);
    return ((const event *)record)->key;
}

/* Sets the clock to each event's time, and ticks until a step has begun at that time. */
static weir_polled replay(weir_call *call, void *state)
{
    const event *next = (const event *)weir_context(call) + *(size_t *)state;
    if (!next->key) return WEIR_FINISHED;
    clock_ms = next->time;
    bool is_due = step_ms == next->time;
    weir_emit(call, is_due ? next : &(event){0});
    *(size_t *)state += is_due;
    return WEIR_HAS_MORE;
}

static void windows_follow_the_clock(void **state)
{
    static event INPUT[] = {{"a", 1, 1}, {"a", 4, 2}, {"a", 9, 3}, {"a", 10, 4}, {"a", 25, 5}, {0}};
    static const struct {
        weir_windows windows;
        const char *expected;
    } CASES[] = {
        {{WEIR_TUMBLING, WEIR_PROCESSING_TIME, .size_ms = 10}, "123 4 5"},
        {{WEIR_SLIDING, WEIR_PROCESSING_TIME, .size_ms = 20, .slide_ms = 10}, "123 1234 45 5"},
        {{WEIR_SESSION, WEIR_PROCESSING_TIME, .gap_ms = 4}, "12 34 5"},
        {{WEIR_TUMBLING, WEIR_PROCESSING_TIME, .size_ms = 20,
          .trigger = {WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER, .interval_ms = 7}},
         "12 1234 1234 5"},
    };
    for (size_t i = 0; i <= COUNT_OF(CASES); i++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_source source = {WEIR_TYPE(event), .poll = replay, .state_bytes = sizeof(size_t),
                              .context = INPUT};
        weir_job_set(job, "weir.step.size", "1");
        weir_stream *s =
            weir_key_by(weir_filter(weir_from_source(job, &source), is_no_tick, NULL), "key");
        if (i < COUNT_OF(CASES))
            expect(job, values_in(s, CASES[i].windows), CASES[i].expected, 0);
        else
            expect(job, said(weir_window_sum(s, &CASES[1].windows, "value"), say_event),
                   "a1=6 a1=10 a10=9 a25=5", 0);
    }
}

/* ---- Joins ---- */

static void say_pair(weir_call *call, const void *left, const void *right)
{
    int value = ((const tally *)right)->value;
    if (value < 0) weir_fail(call, "negative");
    SAY(call, "%d%d", ((const event *)left)->value, value);
}

static void say_times(weir_call *call, const void *left, const void *right)
{
    SAY(call, "%" PRId64 "+%" PRId64 "@%" PRId64, weir_left_timestamp(call),
        weir_right_timestamp(call), weir_timestamp(call));
}

static weir_stream *as_tallies(weir_stream *events)
{
    return weir_key_by(weir_map(events, WEIR_TYPE(tally), drop_time, NULL), "key");
}

static void a_join_takes_two_types_and_sets_a_pair_aside(void **state)
{
    weir_job *job = new_job(WEIR_BATCH);
    weir_stream *left = EVENTS(job, {"a", 1, 1}, {"a", 2, 2}, {"b", 3, 3});
    weir_stream *right =
        as_tallies(EVENTS(job, {"a", 3, 7}, {"a", 4, -1}, {"a", 5, 8}, {"b", 10, 9}));
    expect(job, weir_window_join(left, right, &TENS, WEIR_TYPE(STRING), say_pair, NULL),
           "17 18 27 28", 2);
}

static void an_interval_join_turns_late_records_away(void **state)
{
    static const weir_tag LATE = {"late", WEIR_TYPE(event)};
    for (int reads_late = 0; reads_late < 2; reads_late++) {
        weir_job *job = new_job(WEIR_STREAMING);
        weir_stream *s = EVENTS(job, {"a", 10}, {"a", 12}, {"a", 3, 7}, {"a", 20});
        weir_interval interval = {0, 2, .excludes_lower = true, .late_left = &LATE};
        weir_stream *pairs =
            weir_interval_join(s, s, &interval, WEIR_TYPE(STRING), say_times, NULL);
        if (reads_late)
            expect(job, said(weir_side_output(pairs, &LATE), say_event), "a3=7", 1);
        else
            expect(job, pairs, "10+12@12", 2);
    }
}

/* ---- Misuse ---- */

static double no_distance(weir_call *call, const void *earlier, const void *later)
{
    return 0;
}

static void wrong_windows_are_refused(void **state)
{
    static const weir_tag WRONG = {"late", WEIR_TYPE(tally)};
    static const struct {
        weir_windows windows;
        const char *message;
    } CASES[] = {
        {{.size_ms = 5}, "weir_window_process: the windows need a `kind`"},
        {{WEIR_TUMBLING}, "`size_ms` is 0"},
        {{WEIR_TUMBLING, .count = 5}, "`count` is only for WEIR_COUNTED"},
        {{WEIR_TUMBLING, .size_ms = 10, .slide_ms = 5}, "`slide_ms` is only for WEIR_SLIDING"},
        {{WEIR_SLIDING, .size_ms = INT64_MAX, .slide_ms = 1}, "must be at most"},
        {{WEIR_SLIDING, .size_ms = 86400000, .slide_ms = 1}, "86400000 windows"},
        {{WEIR_CUSTOM_WINDOWS}, "assign"},
        {{WEIR_COUNTED, .count = 2, .trigger = {WEIR_COUNT_TRIGGER}}, "its own trigger"},
        {{WEIR_GLOBAL, .trigger = {.count = 3}}, "the trigger needs a `kind`"},
        {{WEIR_GLOBAL, .evictor = {.count = 3}}, "the evictor needs a `kind`"},
        {{WEIR_SESSION, .gap_ms = 1, .trigger = {WEIR_DELTA_TRIGGER, .delta = no_distance}},
         "that merge"},
        {{WEIR_SESSION, .gap_ms = 1, .trigger = {WEIR_CUSTOM_TRIGGER, .on_record = add_up}},
         "`on_merge`"},
        {{WEIR_SESSION, .gap_ms = 1, .allowed_lateness_ms = -1}, "negative"},
        {{WEIR_SESSION, .gap_ms = 1, .late = &WRONG}, "not the type of the tag 'late'"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        weir_job *job = new_job(WEIR_STREAMING);
        expect_failure(job, values_in(EVENTS(job, {"a"}), CASES[i].windows), WEIR_INVALID,
                       CASES[i].message);
    }
}

static void ask_for_window(weir_call *call, const void *record)
{
    weir_current_window(call);
}

static void set_a_timer(weir_call *call, weir_window window, void *records, size_t count)
{
    weir_timer_set(call, WEIR_EVENT_TIME, 5);
}

static void fail_window(weir_call *call, weir_window window, void *records, size_t count)
{
    weir_fail(call, "no good");
}

static void wrong_calls_are_named(void **state)
{
    weir_job *job = new_job(WEIR_STREAMING);
    weir_stream *s = weir_from_array(job, WEIR_TYPE(tally), &(tally){"a"}, 1);
    expect_failure(job, weir_window_sum(s, &TENS, "value"), WEIR_INVALID,
                   "weir_window_sum: an event-time window needs timestamps");
    job = new_job(WEIR_STREAMING);
    s = weir_window_count(EVENTS(job, {"a"}), &TENS, WEIR_TYPE(event), "time");
    expect_failure(job, s, WEIR_INVALID, "nothing goes into the field 'value'");
    job = new_job(WEIR_STREAMING);
    expect_failure(job, weir_window_top(EVENTS(job, {"a"}), 1, "value down"), WEIR_INVALID,
                   "only ASC or DESC");
    job = new_job(WEIR_STREAMING);
    s = EVENTS(job, {"a"});
    s = weir_interval_join(s, s, &(weir_interval){1, 1, .excludes_upper = true}, NULL, say_pair,
                           NULL);
    expect_failure(job, s, WEIR_INVALID, "is empty");
    job = new_job(WEIR_STREAMING);
    expect_failure(job, said(EVENTS(job, {"a"}), ask_for_window), WEIR_INVALID,
                   "weir_current_window: only");
    job = new_job(WEIR_STREAMING);
    s = weir_window_process(EVENTS(job, {"a"}), &TENS,
                            &(weir_window_processor){.on_window = set_a_timer});
    expect_failure(job, s, WEIR_INVALID, "weir_timer_set: only the trigger");
    job = new_job(WEIR_STREAMING);
    s = weir_window_process(EVENTS(job, {"a"}), &(weir_windows){WEIR_COUNTED, .count = 1},
                            &(weir_window_processor){.on_window = fail_window});
    expect_failure(job, s, WEIR_BAD_DATA, "no good");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_reduced),
        cmocka_unit_test(a_sum_never_wraps),
        cmocka_unit_test(a_time_that_would_overflow_is_set_aside),
        cmocka_unit_test(the_top_of_each_window_comes_in_order),
        cmocka_unit_test(losers_never_become_records),
        cmocka_unit_test(a_keyed_stream_has_a_top_for_each_key),
        cmocka_unit_test(a_fold_has_its_own_initial_value),
        cmocka_unit_test(a_reduce_is_not_taken_for_associative),
        cmocka_unit_test(state_is_kept_for_the_key_and_for_the_window),
        cmocka_unit_test(a_custom_evictor_runs_before_and_after),
        cmocka_unit_test(a_custom_trigger_has_state_and_timers),
        cmocka_unit_test(custom_windows_may_share_a_start),
        cmocka_unit_test(a_global_window_stops_firing_when_the_input_ends),
        cmocka_unit_test(windows_follow_the_clock),
        cmocka_unit_test(a_join_takes_two_types_and_sets_a_pair_aside),
        cmocka_unit_test(an_interval_join_turns_late_records_away),
        cmocka_unit_test(wrong_windows_are_refused),
        cmocka_unit_test(wrong_calls_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
