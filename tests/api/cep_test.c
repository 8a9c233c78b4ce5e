/* What the conformance cases leave out of patterns: conditions that look back, processing time,
 * batch mode, failures and misuse. */

#include "support.h"

WEIR_RECORD(tick, (STRING, symbol), (BIGINT, time), (BIGINT, price));
WEIR_RECORD(rally, (STRING, symbol), (BIGINT, from), (BIGINT, to), (BIGINT, rises), (BIGINT, sum));

#define TICK(time, price)     \
    {                         \
        {"x", 1}, time, price \
    }

static weir_stream *by_symbol(weir_job *job, const tick *ticks, size_t count, int64_t delay_ms)
{
    weir_stream *all = weir_from_array(job, WEIR_TYPE(tick), ticks, count);
    return weir_key_by(
        weir_with_timestamps(all, &(weir_time){"time", .out_of_orderness_ms = delay_ms}), "symbol");
}

/* ---- A rally: a price, ever higher ones, and one that is not ---- */

static bool is_higher(weir_call *call, const void *record, const weir_match *so_far)
{
    const tick *before = weir_match_last(so_far, "up");
    if (!before) before = weir_match_first(so_far, "low");
    return ((const tick *)record)->price > before->price;
}

static bool is_not_higher(weir_call *call, const void *record, const weir_match *so_far)
{
    return !is_higher(call, record, so_far);
}

static void report_rally(weir_call *call, const weir_match *match)
{
    const tick *low = weir_match_first(match, "low");
    size_t count;
    const tick *ups = weir_match_records(match, "up", &count);
    rally found = {low->symbol, low->time, weir_timestamp(call),
                   (int64_t)weir_match_count(match, "up")};
    for (size_t i = 0; i < count; i++) found.sum += (int64_t)(i + 1) * ups[i].price;
    weir_emit(call, &found);
}

static const weir_pattern RALLY = {
    .steps = {{"low"},
              {"up", WEIR_NEXT, .where_so_far = is_higher, .most = WEIR_UNLIMITED,
               .inner_link = WEIR_NEXT},
              {"down", WEIR_NEXT, .where_so_far = is_not_higher}},
    .gives = WEIR_TYPE(rally),
    .on_match = report_rally,
};

static int compare_rallies(const void *first, const void *second)
{
    const rally *a = first, *b = second;
    return (a->from > b->from) - (a->from < b->from);
}

/* `ticks` are in order of time, and of one symbol. */
static size_t rallies_by_hand(const tick *ticks, size_t count, const weir_pattern *p, rally *out)
{
    size_t found = 0;
    for (size_t low = 0; low < count; low++) {
        rally r = {ticks[low].symbol, ticks[low].time};
        size_t at = low + 1;
        for (; at < count && ticks[at].price > ticks[at - 1].price; at++)
            r.sum += ++r.rises * ticks[at].price;
        if (!r.rises || at == count || (p->within_ms && ticks[at].time - r.from >= p->within_ms))
            continue;
        r.to = ticks[at].time;
        out[found++] = r;
        if (p->skip == WEIR_SKIP_PAST_LAST) low = at;
    }
    return found;
}

static void conditions_see_their_attempt_in_any_mode(void **state)
{
    enum { SYMBOLS = 3, EACH = 200, COUNT = SYMBOLS * EACH, DELAY_MS = 40 };
    static const char *const NAMES[SYMBOLS] = {"a", "bb", "a symbol too long to lie within a key"};
    for (unsigned seed = 0, bits = 0; seed < 24; bits = ++seed) {
        weir_pattern pattern = RALLY;
        pattern.within_ms = seed % 3 ? 0 : 100;
        pattern.skip = seed & 4 ? WEIR_SKIP_PAST_LAST : WEIR_NO_SKIP;
        tick ticks[COUNT];
        rally expected[COUNT], actual[COUNT];
        size_t count = 0;
        for (int s = 0; s < SYMBOLS; s++) {
            tick own[EACH];
            for (int i = 0; i < EACH; i++)
                ticks[i * SYMBOLS + s] = own[i] =
                    (tick){weir_text_of(NAMES[s]), 30 * i + s - 1000, rand_r(&bits) % 9};
            count += rallies_by_hand(own, EACH, &pattern, expected + count);
        }
        for (int i = 0; i + SYMBOLS < COUNT; i += 4 + rand_r(&bits) % 4) {
            tick moved = ticks[i];
            ticks[i] = ticks[i + SYMBOLS];
            ticks[i + SYMBOLS] = moved;
        }

        weir_job *job = quiet_job((weir_job_options){.mode = seed & 1 ? WEIR_BATCH : WEIR_STREAMING,
                                                     .threads = seed & 2 ? 4 : 1});
        if (seed & 8) weir_job_set(job, "weir.step.size", "1");
        const weir_results *found =
            weir_collect(weir_find_matches(by_symbol(job, ticks, COUNT, DELAY_MS), &pattern));
        run_job(job);
        assert_true(count > 50);
        assert_int_equal(found->count, count);
        qsort(memcpy(actual, found->records, count * sizeof(rally)), count, sizeof(rally),
              compare_rallies);
        qsort(expected, count, sizeof(rally), compare_rallies);
        for (size_t i = 0; i < count; i++) {
            assert_true(weir_text_is(actual[i].symbol, expected[i].symbol.data));
            assert_memory_equal(&actual[i].from, &expected[i].from,
                                sizeof(rally) - offsetof(rally, from));
        }
        weir_job_free(job);
    }
}

static bool is_free(weir_call *call, const void *record)
{
    return ((const tick *)record)->price == 0;
}

/* It would not end if a record cost as much as its attempt is long. */
static void one_attempt_can_be_long(void **state)
{
    enum { COUNT = 100000 };
    tick *ticks = calloc(COUNT, sizeof *ticks);
    for (int i = 0; i < COUNT; i++) ticks[i] = (tick)TICK(i, i % (COUNT - 1));
    weir_pattern pattern = RALLY;
    pattern.steps[0].where = is_free;
    weir_job *job = quiet_job((weir_job_options){0});
    const weir_results *found =
        weir_collect(weir_find_matches(by_symbol(job, ticks, COUNT, 0), &pattern));
    run_job(job);
    assert_int_equal(found->count, 1);
    assert_int_equal(((const rally *)found->records)->rises, COUNT - 2);
    weir_job_free(job);
    free(ticks);
}

/* ---- Two prices, each named by its step's context ---- */

static int64_t one = 1, two = 2;

static bool has_price(weir_call *call, const void *record)
{
    int64_t price = ((const tick *)record)->price;
    if (price < 0) weir_fail(call, "a negative price");
    return price == *(const int64_t *)weir_context(call);
}

static void emit_first(weir_call *call, const weir_match *match)
{
    weir_emit(call, weir_match_first(match, "a"));
}

static const weir_pattern PAIR = {
    .steps = {{"a", .where = has_price}, {"b", WEIR_FOLLOWED_BY, has_price, .context = &two}},
    .on_match = emit_first,
    .context = &one,
};

#define ASSERT_TIMES(results, ...)                                                  \
    do {                                                                            \
        const int64_t times[] = {__VA_ARGS__};                                      \
        assert_int_equal((results)->count, COUNT_OF(times));                        \
        for (size_t i = 0; i < COUNT_OF(times); i++)                                \
            assert_int_equal(((const tick *)(results)->records)[i].time, times[i]); \
    } while (0)

static const weir_tag UNFINISHED = {"unfinished", WEIR_TYPE(tick)};

static void emit_unfinished(weir_call *call, const weir_match *match)
{
    assert_null(weir_match_last(match, "b"));
    weir_emit_to(call, &UNFINISHED, weir_match_first(match, "a"));
}

static int64_t read_clock(void *context)
{
    return *(_Atomic int64_t *)context;
}

/* The next step begins at the record's `time`. */
static bool move_clock(weir_call *call, const void *record)
{
    *(_Atomic int64_t *)weir_context(call) = ((const tick *)record)->time;
    return true;
}

static void processing_time_needs_no_timestamps_or_key(void **state)
{
    const tick ticks[] = {TICK(1010, 1), TICK(1020, 2), TICK(1500, 1), TICK(1510, 2),
                          TICK(1520, 1)};
    _Atomic int64_t now_ms = 1000;
    weir_job *job = quiet_job(
        (weir_job_options){.mode = WEIR_STREAMING, .now_ms = read_clock, .context = &now_ms});
    weir_job_set(job, "weir.step.size", "1");
    weir_pattern pattern = PAIR;
    pattern.clock = WEIR_PROCESSING_TIME;
    pattern.within_ms = 100;
    pattern.on_timeout = emit_unfinished;
    weir_stream *all = weir_from_array(job, WEIR_TYPE(tick), ticks, COUNT_OF(ticks));
    weir_stream *pairs = weir_find_matches(weir_filter(all, move_clock, &now_ms), &pattern);
    const weir_results *found = weir_collect(pairs);
    const weir_results *unfinished = weir_collect(weir_side_output(pairs, &UNFINISHED));
    run_job(job);
    ASSERT_TIMES(found, 1010);
    ASSERT_TIMES(unfinished, 1500, 1520);
    weir_job_free(job);
}

static bool is_dearer_than_first(weir_call *call, const void *record, const weir_match *so_far)
{
    return ((const tick *)record)->price > ((const tick *)weir_match_first(so_far, "a"))->price;
}

static void the_end_releases_a_match_that_waits_for_an_earlier_attempt(void **state)
{
    const tick ticks[] = {TICK(1, 9), TICK(2, 1), TICK(3, 2)};
    weir_pattern pattern = {{{"a"}, {"b", .where_so_far = is_dearer_than_first}},
                            .skip = WEIR_SKIP_PAST_LAST,
                            .on_match = emit_first};
    for (weir_mode mode = WEIR_STREAMING; mode <= WEIR_BATCH; mode++) {
        weir_job *job = quiet_job((weir_job_options){.mode = mode});
        const weir_results *found =
            weir_collect(weir_find_matches(by_symbol(job, ticks, COUNT_OF(ticks), 0), &pattern));
        run_job(job);
        ASSERT_TIMES(found, 2);
        weir_job_free(job);
    }
}

/* ---- Failures ---- */

static bool fails_at_40(weir_call *call, const void *record, const weir_match *so_far)
{
    if (((const tick *)record)->time == 40) weir_fail(call, "not now");
    return true;
}

static void emit_but_fail_at_30(weir_call *call, const weir_match *match)
{
    emit_first(call, match);
    if (((const tick *)weir_match_first(match, "a"))->time == 30) weir_fail(call, "not this one");
}

static void late_and_failing_records_are_set_aside(void **state)
{
    const tick ticks[] = {TICK(10, 1), TICK(20, -1), TICK(30, 1), TICK(35, 1),
                          TICK(5, 1),  TICK(40, 2),  TICK(50, 2)};
    weir_pattern pattern = PAIR;
    pattern.steps[1].where_so_far = fails_at_40;
    pattern.on_match = emit_but_fail_at_30;
    weir_job *job = quiet_job((weir_job_options){.mode = WEIR_STREAMING});
    const weir_results *found =
        weir_collect(weir_find_matches(by_symbol(job, ticks, COUNT_OF(ticks), 0), &pattern));
    run_job(job);
    ASSERT_TIMES(found, 10, 35);
    assert_int_equal(found->timestamps_ms[0], 50);
    assert_int_equal(weir_job_report(job)->late_count, 1);
    assert_int_equal(weir_job_report(job)->set_aside_count, 4);
    weir_job_free(job);
}

static weir_job *job_with(const weir_pattern *pattern)
{
    static const tick TICKS[] = {TICK(1, 1), TICK(2, 1), TICK(3, 1), TICK(4, 2)};
    weir_job *job = quiet_job((weir_job_options){0});
    weir_collect(weir_find_matches(by_symbol(job, TICKS, COUNT_OF(TICKS), 0), pattern));
    return job;
}

static bool ends_the_job(weir_call *call, const void *record, const weir_match *so_far)
{
    weir_fail_job(call, "enough");
    return true;
}

static void a_job_can_fail_while_it_runs(void **state)
{
    weir_pattern pattern = PAIR;
    pattern.steps[0].name = "first";
    assert_job_fails(job_with(&pattern), WEIR_INVALID,
                     "weir_match_first: the pattern has no step 'a'");
    pattern = PAIR;
    pattern.steps[1].where_so_far = ends_the_job;
    assert_job_fails(job_with(&pattern), WEIR_BAD_DATA, "enough");
    weir_job *job = job_with(&PAIR);
    weir_job_set(job, "weir.limit.partial-matches", "2");
    assert_job_fails(job, WEIR_BAD_DATA, "more than 2 partial matches");
}

static void misuse_is_refused_by_name(void **state)
{
    static const weir_tag NUMBERS = {"numbers", WEIR_TYPE(BIGINT)};
    static const struct {
        weir_pattern pattern;
        const char *message;
    } MISTAKES[] = {
        {{.within_ms = 1}, "weir_find_matches: the pattern has no steps"},
        {{{{"a"}, {.where = is_free}}}, "steps[1] has no name"},
        {{{{"a"}, {"a"}}}, "two steps are called 'a'"},
        {{{{"a", WEIR_NOT_NEXT}}}, "cannot be the first"},
        {{{{"a"}, {"b", WEIR_NOT_NEXT, .least = 2}}}, "cannot repeat"},
        {{{{"a", .is_optional = true}, {"b", WEIR_NOT_NEXT}}}, "which is optional"},
        {{{{"a", .most = 2, .is_greedy = true}, {"b", .is_optional = true}}}, "as 'a' is greedy"},
        {{{{"a", .inner_link = WEIR_NOT_NEXT}}}, "`inner_link`"},
        {{{{"a", .least = 3, .most = 2}}}, "from 3 to 2 records"},
        {{{{"a", .until = is_free}}}, "must be WEIR_UNLIMITED"},
        {{{{"a", .is_greedy = true}}}, "one record at most"},
        {{{{"a"}, {"b", WEIR_NOT_FOLLOWED_BY}}}, "needs `within_ms`"},
        {{{{"a"}}, .on_timeout = emit_first}, "`on_timeout` needs `within_ms`"},
        {{{{"a"}}, .within_ms = -1}, "`within_ms` is -1"},
        {{{{"a"}}, .skip = WEIR_SKIP_TO_LAST}, "have a `skip_step`"},
        {{{{"a"}}, .skip = WEIR_SKIP_TO_LAST, .skip_step = "b"}, "no such step"},
        {{{{"a"}}, .late = &NUMBERS}, "not the type of the tag"},
    };
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        weir_pattern pattern = MISTAKES[i].pattern;
        pattern.on_match = emit_first;
        assert_job_fails(job_with(&pattern), WEIR_INVALID, MISTAKES[i].message);
    }
    assert_job_fails(job_with(&(weir_pattern){{{"a"}}}), WEIR_INVALID, "on_match` is NULL");
    weir_job *job = quiet_job((weir_job_options){0});
    weir_collect(
        weir_find_matches(weir_from_array(job, WEIR_TYPE(tick), &(tick)TICK(1, 1), 1), &PAIR));
    assert_job_fails(job, WEIR_INVALID, "a pattern in event time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_see_their_attempt_in_any_mode),
        cmocka_unit_test(one_attempt_can_be_long),
        cmocka_unit_test(processing_time_needs_no_timestamps_or_key),
        cmocka_unit_test(the_end_releases_a_match_that_waits_for_an_earlier_attempt),
        cmocka_unit_test(late_and_failing_records_are_set_aside),
        cmocka_unit_test(a_job_can_fail_while_it_runs),
        cmocka_unit_test(misuse_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
