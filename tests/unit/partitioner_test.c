/* The partitioner on a clock of the test's own, with brokers that are only numbers. */
#include "support.h"

#include <math.h>

#include "partition/partitioner.h"
#include "partition/request_counts.h"
#include "partition/statistics.h"

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
#define SETTINGS(...) ((const char *[]){__VA_ARGS__, NULL})
#define LEADERS(...) (int32_t[]){__VA_ARGS__}, (int32_t)COUNT_OF(((int32_t[]){__VA_ARGS__}))
#define AGENT "metrics.url", "http://127.0.0.1/"

/* Brokers 1, 2 and 3 lead partitions 0, 1 and 2, and each record is a chunk. */
typedef struct rig {
    partitioner *p;
    partitioner_topic *topic;
    int64_t now_nanos;
} rig;

static const partitioner_config *configure(arena *a, weir_strategy strategy,
                                           const weir_cost *function, const char **settings,
                                           diagnostics *found)
{
    partitioner_choices given = {strategy, .prefix = "", .functions = function,
                                 .function_count = function != NULL};
    ARENA_PUSH(a, given.options.items, given.options.count,
               (option){.key = "chunk.size", .value = "1"});
    for (; settings && *settings; settings += 2)
        ARENA_PUSH(a, given.options.items, given.options.count,
                   (option){.key = settings[0], .value = settings[1]});
    return partitioner_config_read(a, &given, found);
}

static partitioner_topic *lead(partitioner *p, const char *name, const int32_t *leaders,
                               int32_t count)
{
    partitioner_topic *topic;
    assert_int_equal(
        partitioner_set_leaders(p, (topic_leaders){name, leaders, count}, &topic, &(weir_error){0}),
        WEIR_OK);
    return topic;
}

static rig rig_new(arena *a, weir_strategy strategy, const weir_cost *function,
                   const char **settings)
{
    const partitioner_config *config =
        configure(a, strategy, function, settings, &(diagnostics){.arena = a});
    assert_non_null(config);
    partitioner *p = partitioner_new(a, config, 0);
    return (rig){p, lead(p, "t", LEADERS(1, 2, 3)), 100 * SECOND};
}

static int32_t choose(const rig *r)
{
    return partitioner_choose(r->topic, 100, r->now_nanos);
}

static void assert_choices(const rig *r, const char *expected)
{
    char chosen[64] = {0};
    for (size_t i = 0; expected[i]; i++) chosen[i] = (char)('0' + choose(r));
    assert_string_equal(chosen, expected);
}

static void answer(const rig *r, int32_t broker_id, int64_t latency_ms)
{
    partitioner_hear(r->p, (broker_answer){broker_id, latency_ms * MS, 100, r->now_nanos});
}

static void answer_all(const rig *r, int64_t a_ms, int64_t b_ms, int64_t c_ms)
{
    answer(r, 1, a_ms);
    answer(r, 2, b_ms);
    answer(r, 3, c_ms);
}

static void next_lease(rig *r)
{
    r->now_nanos += SECOND;
    partitioner_hear_idle(r->p, 1 + choose(r), r->now_nanos);
}

#define assert_shares(r, a, b, c)                                                  \
    do {                                                                           \
        double total = (a) + (b) + (c);                                            \
        assert_float_equal(partitioner_share((r)->topic, 1), (a) / total, 0.0001); \
        assert_float_equal(partitioner_share((r)->topic, 2), (b) / total, 0.0001); \
        assert_float_equal(partitioner_share((r)->topic, 3), (c) / total, 0.0001); \
    } while (0)

static double listed_cost(void *context, const char *topic, const weir_broker_load *broker)
{
    (void)topic;
    return ((const double *)context)[broker->broker_id - 1];
}

/* ---- Turns ---- */

static void brokers_take_turns_and_so_do_their_partitions(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    lead(r.p, "t", LEADERS(7, 4, 4, -1, 4, 7));
    assert_choices(&r, "102540152045");
    lead(r.p, "t", LEADERS(-1, -1, -1));
    assert_choices(&r, "012012");
    lead(r.p, "t", LEADERS(-1, 9, -1));
    assert_choices(&r, "111");
}

static void a_chunk_ends_by_size_or_by_time(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, SETTINGS("chunk.size", "300"));
    lead(r.p, "t", LEADERS(1, 1, 1));
    assert_choices(&r, "0001112");
    r.now_nanos += 9 * MS;
    assert_choices(&r, "2");
    r.now_nanos += MS;
    assert_choices(&r, "0001");
}

static void bursts_in_step_with_the_turns_are_shared_out(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    size_t bytes[3] = {0};
    for (int i = 0; i < 3000; i++) {
        size_t size = i % 3 ? 100 : 10000;
        bytes[partitioner_choose(r.topic, size, r.now_nanos)] += size;
    }
    for (int b = 0; b < 3; b++) assert_in_range(bytes[b], 3300000, 3500000);
}

static void seeds_spread_the_first_record_over_all_partitions(void **state)
{
    const partitioner_config *config =
        configure(*state, WEIR_STRICT_COST, NULL, NULL, &(diagnostics){.arena = *state});
    unsigned seen = 0;
    for (uint32_t seed = 0; seed < 6; seed++)
        seen |=
            1U << partitioner_choose(
                lead(partitioner_new(*state, config, seed), "t", LEADERS(1, 2, 3, 1, 2, 3)), 1, 0);
    assert_int_equal(seen, 077);
}

static void keys_never_move(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    lead(r.p, "t", LEADERS(1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3));
    answer_all(&r, 1, 5000, 1);
    next_lease(&r);
    assert_int_equal(partitioner_choose_keyed(r.topic, STR("apple")), 1);
    lead(r.p, "t", LEADERS(1, -1, 3, 1, -1, 3, 1, -1, 3, 1, -1, 3));
    assert_int_equal(partitioner_choose_keyed(r.topic, STR("apple")), 1);
}

static void a_group_takes_one_turn_and_keeps_to_its_topic(void **state)
{
    weir_cost weights_4_2_1 = {"own", listed_cost, (double[]){1, 3, 4}};
    rig r = rig_new(*state, WEIR_STRICT_COST, &weights_4_2_1, SETTINGS("cost.own", "1"));
    weir_error err;
    int32_t partition;
    assert_choices(&r, "0");
    partition_group group = partition_group_begin(r.topic, r.now_nanos);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(partition_group_choose(&group, r.topic, &partition, &err), WEIR_OK);
        assert_int_equal(partition, 1);
    }
    assert_choices(&r, "02010");
    assert_int_equal(
        partition_group_choose(&group, lead(r.p, "other", LEADERS(1, 2, 3)), &partition, &err),
        WEIR_INVALID);
    assert_non_null(strstr(err.message, "began on topic 't' cannot go on to topic 'other'"));
}

/* ---- strict-cost ---- */

static void shares_follow_latency(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    next_lease(&r);
    assert_shares(&r, 1, 1, 1);
    answer_all(&r, 2, 4, 10);
    partitioner_hear_idle(r.p, 1 + choose(&r), r.now_nanos);
    assert_shares(&r, 1, 1, 1); /* until the lease is over */
    next_lease(&r);
    assert_shares(&r, 10, 8, 2);
    next_lease(&r); /* with no answers, the latencies stand */
    assert_shares(&r, 10, 8, 2);
    answer_all(&r, 10, 4, 2);
    next_lease(&r);
    assert_shares(&r, 6, 8, 6); /* half of the way */
}

static void a_broker_that_has_not_answered_costs_the_most(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    answer(&r, 1, 2);
    answer(&r, 2, 6);
    answer(&r, 99, 1);
    next_lease(&r);
    assert_shares(&r, 6, 2, 2);
}

static void any_number_from_a_cost_function_gives_sound_shares(void **state)
{
    const double odd[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 5e-324, 0, -1};
    double costs[3];
    weir_cost own = {"own", listed_cost, costs};
    for (int combined = 0; combined < 2; combined++) {
        rig r = rig_new(*state, WEIR_STRICT_COST, &own,
                        SETTINGS("cost.own", "1", "cost.latency", combined ? "1" : "0"));
        for (int i = 0; i < 8 * 8 * 8; i++) {
            for (int b = 0; b < 3; b++) costs[b] = odd[i >> 3 * b & 7];
            answer_all(&r, 1, 2, 3);
            next_lease(&r);
            double sum = 0;
            for (int id = 1; id <= 3; sum += partitioner_share(r.topic, id++))
                assert_true(partitioner_share(r.topic, id) > 0.009);
            assert_float_equal(sum, 1, 1e-6);
        }
    }
}

static void costs_combine_and_stale_ones_drop_out(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL,
                    SETTINGS("cost.latency", "3", "cost.bytes-in", "1", AGENT));
    answer_all(&r, 2, 4, 10);
    for (int id = 1; id <= 3; id++)
        partitioner_set_metrics(r.p, id, &(double[]){300, 100, 200}[id - 1], r.now_nanos);
    next_lease(&r);
    assert_shares(&r, .62, .64, .42);
    for (int lease = 0; lease < 30; lease++) next_lease(&r);
    assert_shares(&r, 10, 8, 2);
}

static void leaders_and_throughput_are_costs(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, SETTINGS("cost.leaders", "1"));
    for (int id = 1; id <= 3; id++) partitioner_set_leader_count(r.p, id, 10 * id);
    next_lease(&r);
    assert_shares(&r, 3, 2, 1);

    r = rig_new(*state, WEIR_STRICT_COST, NULL, SETTINGS("cost.throughput", "1"));
    next_lease(&r);
    answer_all(&r, 1, 1, 1);
    answer(&r, 3, 1);
    next_lease(&r);
    assert_shares(&r, 2, 2, 1);
}

/* ---- Stalls ---- */

/* Sends a record each millisecond, which is answered at once unless its broker is the silent one.
 * Returns how many went to broker 3. */
static int send_for(rig *r, int duration_ms, int32_t silent_id)
{
    int to_third = 0;
    for (int i = 0; i < duration_ms; i++) {
        int32_t id = 1 + choose(r);
        r->now_nanos += MS;
        if (id != silent_id) answer(r, id, 1);
        to_third += id == 3;
    }
    return to_third;
}

static void a_silent_broker_sits_out_until_it_answers(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    assert_int_equal(send_for(&r, 3000, 0), 1000);
    assert_in_range(send_for(&r, 1000, 3), 15, 20);
    assert_int_equal(send_for(&r, 20000, 3), 4); /* probes */
    send_for(&r, 15000, 0); /* the lost records are never answered, but the next probe is */
    assert_in_range(send_for(&r, 3000, 0), 990, 1010);
}

static void a_program_that_collects_no_answers_shuts_nobody_out(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    send_for(&r, 3, 0);
    for (int i = 0; i < 30; i++, r.now_nanos += SECOND) assert_int_equal(choose(&r), i % 3);
}

/* ---- smooth ---- */

static void report_loads(const rig *r, int32_t id, double in, double out, double cpu, double heap)
{
    partitioner_set_metrics(r->p, id, (double[]){in, out, cpu, heap}, r->now_nanos + MS);
}

static void report_example(const rig *r)
{
    report_loads(r, 1, 100, 50, .2, .4);
    report_loads(r, 2, 200, 250, .5, .5);
    report_loads(r, 3, 600, 300, .8, .9);
}

static void smooth_steers_once_for_each_reading_and_falls_back_on_latency(void **state)
{
    rig r = rig_new(*state, WEIR_SMOOTH, NULL, SETTINGS(AGENT));
    report_example(&r);
    for (int lease = 0; lease < 3; lease++) {
        next_lease(&r);
        assert_shares(&r, 1.2004, 1.0602, .7394);
    }
    report_example(&r);
    next_lease(&r);
    assert_shares(&r, 1.4410, 1.1240, .5467);

    answer_all(&r, 10, 4, 2);
    for (int lease = 0; lease < 30; lease++) {
        report_loads(&r, 1, 100, 50, .2, .4); /* the other agents are dead */
        next_lease(&r);
    }
    assert_shares(&r, 2, 8, 10);
}

static void the_smooth_score_is_a_cost(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, SETTINGS("cost.integrated", "1", AGENT));
    report_example(&r);
    next_lease(&r);
    assert_shares(&r, .6303, .6303 - .4699 + .3998, .3998);
}

/* The readings are a lease old, and the CPU and the heap are noise. */
static void smooth_settles_on_equal_loads(void **state)
{
    const double others[][3] = {{0, 0, 0}, {60, 20, 0}, {0, 5, 70}, {500, 520, 460}};
    uint64_t seed = 2;
    for (size_t c = 0; c < COUNT_OF(others); c++) {
        rig r = rig_new(*state, WEIR_SMOOTH, NULL, SETTINGS(AGENT));
        double loads[3] = {0};
        for (int lease = 0; lease < 200; lease++) {
            for (int b = 0; b < 3; b++) {
                report_loads(&r, b + 1, loads[b], 0, .2 + (double)random_below(&seed, 10) / 100,
                             .1 + (double)random_below(&seed, 60) / 100);
                loads[b] = others[c][b] + 200 * partitioner_share(r.topic, b + 1);
            }
            double spread =
                fmax(fmax(loads[0], loads[1]), loads[2]) / fmin(fmin(loads[0], loads[1]), loads[2]);
            if (lease >= 25 && spread > 1.3) fail_msg("case %zu, lease %d: %g", c, lease, spread);
            next_lease(&r);
        }
    }
}

/* ---- Statistics and options ---- */

static void statistics_give_latencies(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, NULL);
    statistics_reader reader = {.arena = *state};
    weir_error err;
    str json = STR(
        "{\"brokers\": {\"boot\": {\"nodeid\": -1, \"rtt\": {\"avg\": 9, \"cnt\": 1}},\n"
        "\"a\": {\"nodeid\": 1, \"rtt\": {\"avg\": 2000, \"cnt\": 5}},"
        "\"tx\": {\"nodeid\": 1, \"source\": \"logical\", \"rtt\": {\"avg\": 90000, \"cnt\": 5}},"
        "\"b\": {\"nodeid\": 2, \"rtt\": {\"avg\": 1000, \"cnt\": 5},"
        "  \"int_latency\": {\"avg\": 3000}, \"outbuf_latency\": {\"avg\": 2000}},"
        "\"unused\": {\"nodeid\": 3, \"rtt\": {\"avg\": 0, \"cnt\": 0}}}}");
    assert_int_equal(statistics_read(&reader, r.p, json, r.now_nanos, &err), WEIR_OK);
    next_lease(&r);
    assert_shares(&r, 6, 2, 2);
    for (size_t size = 0; size < json.size; size++)
        assert_int_equal(statistics_read(&reader, r.p, str_slice(json, 0, size), r.now_nanos, &err),
                         WEIR_BAD_DATA);
}

static void bad_options_are_refused_with_the_cause(void **state)
{
    const struct {
        weir_strategy strategy;
        const char **settings;
        const char *message;
    } cases[] = {
        {WEIR_STRICT_COST, SETTINGS("leese", "1 s"), "no option 'leese'; did you mean 'lease'?"},
        {WEIR_STRICT_COST, SETTINGS("lease", "0"), "from 1 ms to 1 day"},
        {WEIR_STRICT_COST, SETTINGS("cost.latncy", "1"), "did you mean 'latency'?"},
        {WEIR_STRICT_COST, SETTINGS("cost.latency", "-1"), "takes a weight"},
        {WEIR_STRICT_COST, SETTINGS("cost.latency", "nan"), "takes a weight"},
        {WEIR_STRICT_COST, SETTINGS("cost.cpu", "1"), "cpu needs the brokers' metrics"},
        {WEIR_STRICT_COST, SETTINGS("metric.disk", "x", AGENT), "give it a weight in 'cost.disk'"},
        {WEIR_STRICT_COST, SETTINGS("metric.d", "x{", "cost.d", "1", AGENT), "takes SERIES"},
        {WEIR_SMOOTH, NULL, "smooth needs the brokers' metrics"},
        {WEIR_SMOOTH, SETTINGS("cost.cpu", "1", AGENT), "is for strict-cost"},
        {WEIR_SMOOTH, SETTINGS("metrics.url", "file:///x"), "must begin with http"},
        {WEIR_SMOOTH, SETTINGS("metrics.url.one", "http://127.0.0.1/"), "a broker's id"},
        {WEIR_SMOOTH, SETTINGS("metrics.agent", "jolokia", "metric.cpu", "cpu", AGENT),
         "domain:type"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        diagnostics found = {.arena = *state};
        assert_null(configure(*state, cases[i].strategy, NULL, cases[i].settings, &found));
        if (!strstr(found.items[0].message, cases[i].message))
            fail_msg("%s", found.items[0].message);
    }
}

/* For 200 ms, each broker answers quickly, and the third has so many requests unanswered. */
static void count_requests(rig *r, request_watch *watches, int64_t unanswered)
{
    for (int reading = 0; reading < 20; reading++) {
        for (int i = 0; i < 3; i++) choose(r);
        r->now_nanos += 10 * MS;
        for (int i = 0; i < 3; i++) {
            int64_t responses = r->now_nanos / MS;
            request_counts counts = {responses + (i == 2 ? unanswered : 1), responses, 0, 2};
            request_watch_read(&watches[i], r->p, counts, r->now_nanos);
        }
    }
}

static bool uses_the_third(const rig *r)
{
    bool does = false;
    for (int i = 0; i < 200; i++) does |= choose(r) == 2;
    return does;
}

static void a_broker_with_the_most_requests_in_flight_sits_out(void **state)
{
    rig r = rig_new(*state, WEIR_STRICT_COST, NULL, SETTINGS("lease", "1 min"));
    request_watch watches[3];
    for (int i = 0; i < 3; i++) watches[i] = (request_watch){i + 1, .most_in_flight = 5};
    count_requests(&r, watches, 4);
    assert_true(uses_the_third(&r));
    count_requests(&r, watches, 5);
    assert_false(uses_the_third(&r));

    /* Its connection broke, so those five are never answered; a sixth is. */
    count_requests(&r, watches, 6);
    assert_false(uses_the_third(&r));
    count_requests(&r, watches, 5);
    assert_true(uses_the_third(&r));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(brokers_take_turns_and_so_do_their_partitions),
        ARENA_TEST(a_chunk_ends_by_size_or_by_time),
        ARENA_TEST(bursts_in_step_with_the_turns_are_shared_out),
        ARENA_TEST(seeds_spread_the_first_record_over_all_partitions),
        ARENA_TEST(keys_never_move),
        ARENA_TEST(a_group_takes_one_turn_and_keeps_to_its_topic),
        ARENA_TEST(shares_follow_latency),
        ARENA_TEST(a_broker_that_has_not_answered_costs_the_most),
        ARENA_TEST(any_number_from_a_cost_function_gives_sound_shares),
        ARENA_TEST(costs_combine_and_stale_ones_drop_out),
        ARENA_TEST(leaders_and_throughput_are_costs),
        ARENA_TEST(a_silent_broker_sits_out_until_it_answers),
        ARENA_TEST(a_program_that_collects_no_answers_shuts_nobody_out),
        ARENA_TEST(smooth_steers_once_for_each_reading_and_falls_back_on_latency),
        ARENA_TEST(the_smooth_score_is_a_cost),
        ARENA_TEST(smooth_settles_on_equal_loads),
        ARENA_TEST(statistics_give_latencies),
        ARENA_TEST(a_broker_with_the_most_requests_in_flight_sits_out),
        ARENA_TEST(bad_options_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
