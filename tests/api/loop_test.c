/* Loops and broadcast variables, against plain loops on random graphs; then limits and misuse. */
#include <unistd.h>

#include "ways.h"

#define VERTICES 300
#define EDGES 450

WEIR_RECORD(edge, (BIGINT, from), (BIGINT, to), (BIGINT, length));
WEIR_RECORD(visit, (BIGINT, at), (BIGINT, amount));

static const way WAYS[] = {
    {{.threads = 1}},
    {{.threads = 4}, "500"},
    {{.threads = 2, .mode = WEIR_STREAMING}, "1"},
};

static const weir_accumulator READ = {"read", WEIR_COUNTER}, KEYED = {"keyed", WEIR_COUNTER};
static const weir_tag VISITS = {"visits", WEIR_TYPE(visit)};
static const visit START = {0, 0};

typedef struct trial {
    edge edges[EDGES];
    int rounds;
    triples got, expected;
} trial;

static void begin_trial(trial *t, uint64_t seed)
{
    for (int i = 0; i < EDGES; i++)
        t->edges[i] =
            (edge){i < 3 ? 0 : draw(&seed, VERTICES), draw(&seed, VERTICES), draw(&seed, 50)};
    t->rounds = 1 + (int)draw(&seed, 7);
    t->got.count = t->expected.count = 0;
}

static void gather_visit(weir_call *call, const void *record)
{
    const visit *v = record;
    add_triple(weir_context(call), (triple){v->at, v->amount});
}

static weir_stream *start(weir_job *job)
{
    return weir_from_array(job, WEIR_TYPE(visit), &START, 1);
}

static weir_stream *edges_of(weir_job *job, const trial *t)
{
    return weir_from_array(job, WEIR_TYPE(edge), t->edges, EDGES);
}

static void follow(weir_call *call, const void *left, const void *right)
{
    const edge *e = right;
    weir_emit(call, &(visit){e->to, ((const visit *)left)->amount + e->length});
}

static void add_round(weir_call *call, const void *record, void *out)
{
    const visit *v = record;
    *(visit *)out = (visit){v->at, v->amount + weir_current_round(call)};
}

static weir_stream *with_rounds_added(weir_stream *visits)
{
    return weir_map(visits, NULL, add_round, NULL);
}

static const visit *run_for_one(weir_job *job, weir_stream *result)
{
    const weir_results *all = weir_collect(result);
    run_job(job);
    assert_int_equal(all->count, 1);
    return all->records;
}

/* ---- Bulk loops ---- */

/* The longest walk of exactly so many edges to each vertex. */
static void describe_walks(weir_job *job, void *context)
{
    trial *t = context;
    weir_loop *loop = weir_iterate(start(job), t->rounds);
    weir_stream *steps =
        weir_join(weir_key_by(weir_loop_input(loop), "at"), weir_key_by(edges_of(job, t), "from"),
                  WEIR_INNER_JOIN, NULL, follow, NULL);
    weir_stream *longest = weir_max(weir_key_by(steps, "at"), "amount");
    weir_for_each(weir_loop_close(loop, longest, NULL), gather_visit, &t->got);
}

static void model_walks(trial *t)
{
    int64_t lengths[VERTICES], next[VERTICES];
    for (int v = 0; v < VERTICES; v++) lengths[v] = v ? -1 : 0;
    for (int round = 0; round < t->rounds; round++) {
        memset(next, -1, sizeof next);
        for (const edge *e = t->edges; e < t->edges + EDGES; e++)
            if (lengths[e->from] >= 0 && lengths[e->from] + e->length > next[e->to])
                next[e->to] = lengths[e->from] + e->length;
        memcpy(lengths, next, sizeof next);
    }
    for (int v = 0; v < VERTICES; v++)
        if (lengths[v] >= 0) add_triple(&t->expected, (triple){v, lengths[v]});
}

static void check_against_model(describe_fn *describe, void (*model)(trial *t))
{
    static trial t;
    for (uint64_t seed = 1; seed <= 3 * COUNT_OF(WAYS); seed++) {
        begin_trial(&t, seed);
        model(&t);
        assert_int_equal(run_in(WAYS[seed % COUNT_OF(WAYS)], describe, &t), 0);
        assert_same_in_any_order(&t.got, &t.expected);
    }
}

static void a_bulk_loop_replaces_its_records(void **state)
{
    check_against_model(describe_walks, model_walks);
}

static bool count_read(weir_call *call, const void *record)
{
    weir_counter_add(call, &READ, 1);
    return true;
}

static void count_keyed(weir_call *call, const void *record, void *key)
{
    weir_counter_add(call, &KEYED, 1);
    *(int64_t *)key = ((const edge *)record)->from;
}

static void a_constant_is_read_and_indexed_once(void **state)
{
    static const edge RING[] = {{0, 1, 1}, {1, 2, 10}, {2, 0, 100}};
    weir_job *job = quiet_job((weir_job_options){.threads = 2});
    weir_job_add_accumulator(job, &READ);
    weir_job_add_accumulator(job, &KEYED);
    weir_stream *edges =
        weir_filter(weir_from_array(job, WEIR_TYPE(edge), RING, 3), count_read, NULL);
    weir_loop *loop = weir_iterate(start(job), 7);
    weir_stream *steps =
        weir_join(weir_key_by(weir_loop_input(loop), "at"),
                  weir_key_by_function(edges, WEIR_TYPE(BIGINT), count_keyed, NULL),
                  WEIR_INNER_JOIN, NULL, follow, NULL);
    assert_int_equal(run_for_one(job, weir_loop_close(loop, steps, NULL))->amount, 223);
    assert_int_equal(weir_counter_value(job, &READ), 3);
    assert_int_equal(weir_counter_value(job, &KEYED), 3);
    assert_int_equal(weir_job_report(job)->record_count, 4);
    weir_job_free(job);
}

static void note_lone(weir_call *call, const void *left, const void *right)
{
    const visit *v = left;
    if (v) weir_emit(call, &(visit){v->at + 1, v->amount});
    if (!v || !right) weir_counter_add(call, v ? &KEYED : &READ, 1);
}

static void an_outer_join_forgets_the_partners_of_earlier_rounds(void **state)
{
    static const visit FIXED[] = {{0}, {1}, {2}};
    for (weir_join_kind kind = WEIR_LEFT_JOIN; kind <= WEIR_FULL_JOIN; kind++) {
        weir_job *job = quiet_job((weir_job_options){0});
        weir_job_add_accumulator(job, &READ);
        weir_job_add_accumulator(job, &KEYED);
        weir_loop *loop = weir_iterate(start(job), 4);
        weir_stream *fixed = weir_key_by(weir_from_array(job, WEIR_TYPE(visit), FIXED, 3), "at");
        weir_stream *next =
            weir_join(weir_key_by(weir_loop_input(loop), "at"), fixed, kind, NULL, note_lone, NULL);
        const weir_results *all = weir_collect(weir_loop_close(loop, next, NULL));
        run_job(job);
        assert_int_equal(all->count, kind != WEIR_RIGHT_JOIN);
        assert_int_equal(weir_counter_value(job, &KEYED), kind != WEIR_RIGHT_JOIN);
        assert_int_equal(weir_counter_value(job, &READ),
                         kind == WEIR_LEFT_JOIN ? 0 : 2 + 2 + 2 + 3);
        weir_job_free(job);
    }
}

static bool is_below_20(weir_call *call, const void *record)
{
    return ((const visit *)record)->amount < 20;
}

static void keep_message(void *context, const char *message)
{
    snprintf(context, 200, "%s", message);
}

static void a_loop_says_whether_it_has_converged(void **state)
{
    for (int limit = 5; limit <= 7; limit++) {
        char told[200] = "";
        weir_job *job = quiet_job((weir_job_options){.notify = keep_message, .context = told});
        weir_loop *loop = weir_iterate(start(job), limit);
        weir_stream *next = with_rounds_added(weir_loop_input(loop));
        weir_stream *result = weir_loop_close(loop, next, weir_filter(next, is_below_20, NULL));
        assert_int_equal(run_for_one(job, weir_with_name(result, "sums"))->amount,
                         limit == 5 ? 15 : 21);
        assert_int_equal(weir_loop_report(loop).round_count, limit == 5 ? 5 : 6);
        assert_int_equal(weir_loop_report(loop).has_converged, limit > 5);
        assert_string_equal(told, limit == 5 ? "sums has not converged in its 5 rounds" : "");
        weir_job_free(job);
    }
}

static void one_loop_may_follow_another(void **state)
{
    weir_job *job = quiet_job((weir_job_options){0});
    weir_stream *sums = start(job);
    for (int rounds = 3; rounds <= 4; rounds++) {
        weir_loop *loop = weir_iterate(sums, rounds);
        sums = weir_loop_close(loop, with_rounds_added(weir_loop_input(loop)), NULL);
    }
    assert_int_equal(run_for_one(job, with_rounds_added(sums))->amount, 6 + 10);
    weir_job_free(job);
}

/* ---- Delta loops ---- */

static void keep_if_shorter(weir_call *call, const void *offered, const void *solved)
{
    if (!solved || ((const visit *)offered)->amount < ((const visit *)solved)->amount)
        weir_emit(call, offered);
}

static weir_stream *shortest_paths(weir_loop *loop, weir_stream *edges)
{
    weir_stream *offers =
        weir_join(weir_key_by(weir_loop_input(loop), "at"), weir_key_by(edges, "from"),
                  WEIR_INNER_JOIN, NULL, follow, NULL);
    weir_stream *best = weir_key_by(weir_min(weir_key_by(offers, "at"), "amount"), "at");
    weir_stream *changes = weir_loop_join_solution(loop, best, NULL, keep_if_shorter, NULL);
    return weir_loop_close_delta(loop, changes, changes);
}

static weir_loop *delta_loop(weir_job *job, int max_rounds)
{
    return weir_iterate_delta(weir_key_by(start(job), "at"), start(job), max_rounds);
}

static void describe_paths(weir_job *job, void *context)
{
    trial *t = context;
    weir_for_each(shortest_paths(delta_loop(job, 4 * t->rounds), edges_of(job, t)), gather_visit,
                  &t->got);
}

static void model_paths(trial *t)
{
    int64_t lengths[VERTICES], before[VERTICES];
    for (int v = 0; v < VERTICES; v++) lengths[v] = v ? INT32_MAX : 0;
    for (int round = 0; round < 4 * t->rounds; round++) {
        memcpy(before, lengths, sizeof before);
        for (const edge *e = t->edges; e < t->edges + EDGES; e++)
            if (before[e->from] + e->length < lengths[e->to])
                lengths[e->to] = before[e->from] + e->length;
    }
    for (int v = 0; v < VERTICES; v++)
        if (lengths[v] < INT32_MAX) add_triple(&t->expected, (triple){v, lengths[v]});
}

static void a_delta_loop_changes_and_adds_to_its_solution(void **state)
{
    check_against_model(describe_paths, model_paths);
}

static void a_delta_loop_ends_with_its_work(void **state)
{
    static const edge CHAIN[] = {{0, 1, 1}, {1, 2, 1}, {2, 3, 1}};
    for (int limit = 2; limit <= 9; limit += 7) {
        weir_job *job = quiet_job((weir_job_options){0});
        weir_loop *loop = delta_loop(job, limit);
        const weir_results *all =
            weir_collect(shortest_paths(loop, weir_from_array(job, WEIR_TYPE(edge), CHAIN, 3)));
        run_job(job);
        assert_int_equal(all->count, limit == 2 ? 3 : 4);
        assert_int_equal(weir_loop_report(loop).round_count, limit == 2 ? 2 : 4);
        assert_int_equal(weir_loop_report(loop).has_converged, limit > 2);
        weir_job_free(job);
    }
}

WEIR_RECORD(word, (C_STRING, name), (C_STRING, text));

static void grow_text(weir_call *call, const void *record, const void *solved)
{
    const word *w = record;
    const char *so_far = solved ? ((const word *)solved)->text : "";
    for (int i = 0; i < 2 && weir_current_round(call) <= 3; i++) {
        char text[20];
        snprintf(text, sizeof text, "%s%d", so_far, i);
        weir_emit(call, &(word){w->name, text});
    }
}

static void of_two_changes_to_a_key_the_later_stands(void **state)
{
    static const word FIRST = {"a name that is too long for a short key", "x"};
    weir_job *job = quiet_job((weir_job_options){0});
    weir_stream *words = weir_from_array(job, WEIR_TYPE(word), &FIRST, 1);
    weir_loop *loop = weir_iterate_delta(weir_key_by(words, "name"), words, 10);
    weir_stream *changes = weir_loop_join_solution(loop, weir_key_by(weir_loop_input(loop), "name"),
                                                   NULL, grow_text, NULL);
    const word *last =
        (const void *)run_for_one(job, weir_loop_close_delta(loop, changes, changes));
    assert_string_equal(last->name, FIRST.name);
    assert_string_equal(last->text, "x111");
    weir_job_free(job);
}

/* ---- Variables ---- */

static void add_the_variable(weir_call *call, const void *record, void *out)
{
    size_t count;
    const visit *all = weir_variable(call, &VISITS, &count);
    visit sum = *(const visit *)record;
    for (size_t i = 0; i < count; i++) sum.amount += all[i].amount;
    *(visit *)out = sum;
}

static weir_stream *plus_sum_of(weir_stream *visits, weir_stream *set)
{
    return weir_with_variable(weir_map(visits, NULL, add_the_variable, NULL), &VISITS, set);
}

static void a_variable_is_refreshed_in_each_round(void **state)
{
    static const visit FIXED[] = {{0, 1}, {1, 2}};
    weir_job *job = quiet_job((weir_job_options){.threads = 2});
    weir_loop *loop = weir_iterate(start(job), 4);
    weir_stream *next =
        plus_sum_of(weir_from_array(job, WEIR_TYPE(visit), FIXED, 2), weir_loop_input(loop));
    weir_stream *result = plus_sum_of(start(job), weir_loop_close(loop, next, NULL));
    assert_int_equal(run_for_one(job, result)->amount, 45); /* after 3, 9 and 21 */
    weir_job_free(job);
}

static void look_up(weir_call *call, const void *record, void *out)
{
    const edge *e = record;
    const visit *all = weir_variable(call, &VISITS, NULL);
    *(triple *)out = (triple){e->from, e->to, all[e->from].amount};
}

static void as_visit(weir_call *call, const void *record, void *out)
{
    *(visit *)out = (visit){0, ((const edge *)record)->length};
}

static void describe_look_ups(weir_job *job, void *context)
{
    trial *t = context;
    weir_stream *set = weir_map(edges_of(job, t), WEIR_TYPE(visit), as_visit, NULL);
    weir_stream *found = weir_map(edges_of(job, t), WEIR_TYPE(triple), look_up, NULL);
    weir_for_each(weir_with_variable(found, &VISITS, set), gather_triple, &t->got);
}

static void a_streaming_job_has_its_variable_in_order_after_each_restore(void **state)
{
    static trial t;
    FOR_EACH_WAY(w, STREAMING_WAYS)
    {
        begin_trial(&t, 5);
        for (const edge *e = t.edges; e < t.edges + EDGES; e++)
            add_triple(&t.expected, (triple){e->from, e->to, t.edges[e->from].length});
        run_in(*w, describe_look_ups, &t);
        assert_same_triples(&t.got, &t.expected);
    }
}

/* ---- Bad input, stopping and memory ---- */

static bool fail_at_2(weir_call *call, const void *record)
{
    if (((const visit *)record)->at == 2 && weir_current_round(call) == 2)
        weir_fail(call, "no way on");
    return true;
}

static void bad_records_are_set_aside_once(void **state)
{
    static const char LINES[] = "0,1,1\n1,one,1\n1,2,1\n2,3,1\n";
    char path[] = "/tmp/weir-test-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, LINES, strlen(LINES)), strlen(LINES));
    close(fd);
    weir_job *job = quiet_job((weir_job_options){0});
    weir_stream *edges =
        weir_read(job, WEIR_TYPE(edge),
                  WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", "csv"}));
    weir_loop *loop = weir_iterate(start(job), 5);
    weir_stream *steps = weir_join(weir_key_by(weir_loop_input(loop), "at"),
                                   weir_key_by(edges, "from"), WEIR_INNER_JOIN, NULL, follow, NULL);
    const weir_results *all =
        weir_collect(weir_loop_close(loop, weir_filter(steps, fail_at_2, NULL), NULL));
    run_job(job);
    unlink(path);
    assert_int_equal(all->count, 0);
    assert_int_equal(weir_job_report(job)->set_aside_count, 2);
    assert_non_null(strstr(weir_job_report(job)->first_set_aside, ":2"));
    weir_job_free(job);
}

static bool stop_in_round_3(weir_call *call, const void *record)
{
    if (weir_current_round(call) == 3) weir_job_stop(weir_context(call));
    return true;
}

static void a_loop_that_is_stopped_gives_nothing(void **state)
{
    weir_job *job = quiet_job((weir_job_options){0});
    weir_loop *loop = weir_iterate(start(job), INT32_MAX);
    weir_stream *next = weir_filter(weir_loop_input(loop), stop_in_round_3, job);
    const weir_results *all = weir_collect(weir_loop_close(loop, next, next));
    run_job(job);
    assert_true(weir_job_report(job)->was_stopped);
    assert_false(weir_loop_report(loop).has_converged);
    assert_int_equal(all->count, 0);
    weir_job_free(job);
}

#define MANY 150000

static void spread_edges(weir_call *call, const void *record)
{
    for (int64_t first = ((const visit *)record)->at, v = first; v < first + 100; v++)
        weir_emit(call, &(edge){v, (v * 7 + 1) % MANY, v % 10});
}

static void stand_at_start(weir_call *call, const void *record, void *out)
{
    *(visit *)out = (visit){((const edge *)record)->from, 0};
}

static void check_arrival(weir_call *call, const void *record)
{
    const visit *v = record;
    int64_t *expected = weir_context(call);
    if (expected[v->at] != v->amount) weir_fail_job(call, "%ld is wrong", v->at);
    expected[v->at] = -1;
}

/* The edges, their index and each round's records are together several times the budget. */
static void a_loop_spills(void **state)
{
    static visit firsts[MANY / 100];
    static int64_t expected[MANY];
    for (int64_t v = 0, at, sum; v < MANY; v++) {
        firsts[v / 100].at = v - v % 100;
        at = v, sum = 0;
        for (int round = 0; round < 3; round++, at = (at * 7 + 1) % MANY) sum += at % 10;
        expected[at] = sum;
    }
    weir_job *job = quiet_job((weir_job_options){.threads = 2, .memory_budget_bytes = 8 << 20});
    weir_stream *edges = weir_flat_map(weir_from_array(job, WEIR_TYPE(visit), firsts, MANY / 100),
                                       WEIR_TYPE(edge), spread_edges, NULL);
    weir_loop *loop = weir_iterate(weir_map(edges, WEIR_TYPE(visit), stand_at_start, NULL), 3);
    weir_stream *steps = weir_join(weir_key_by(weir_loop_input(loop), "at"),
                                   weir_key_by(edges, "from"), WEIR_INNER_JOIN, NULL, follow, NULL);
    weir_for_each(weir_loop_close(loop, weir_sum(weir_key_by(steps, "at"), "amount"), NULL),
                  check_arrival, expected);
    run_job(job);
    for (int v = 0; v < MANY; v++) assert_int_equal(expected[v], -1);
    weir_job_free(job);
}

static void the_plan_shows_what_each_round_does(void **state)
{
    static trial t = {.rounds = 7};
    weir_job *job = quiet_job((weir_job_options){0});
    describe_walks(job, &t);
    const char *round = strstr(weir_job_explain(job), "In each of up to 7 rounds");
    assert_non_null(round);
    assert_true(strcasestr(round, "join") && strcasestr(round, "join") < strstr(round, "Then:"));
    run_job(job);
    weir_job_free(job);
}

/* ---- Misuse ---- */

#define REFUSES(part, ...)                                \
    do {                                                  \
        weir_job *job = quiet_job((weir_job_options){0}); \
        weir_loop *loop = weir_iterate(start(job), 2);    \
        weir_stream *in = weir_loop_input(loop);          \
        (void)in;                                         \
        weir_collect(__VA_ARGS__);                        \
        assert_job_fails(job, WEIR_INVALID, part);        \
    } while (0)

static weir_stream *endless(weir_job *job)
{
    return weir_from_inbox(weir_inbox_new(job, WEIR_TYPE(visit), 0));
}

static void misuse_of_loops_is_refused(void **state)
{
    REFUSES("weir_iterate: `max_rounds`", weir_loop_input(weir_iterate(start(job), 0)));
    REFUSES("do not nest", weir_loop_input(weir_iterate(in, 1)));
    REFUSES("must be bounded", weir_loop_input(weir_iterate(endless(job), 1)));
    REFUSES("only through weir_loop_close", with_rounds_added(in));
    REFUSES("not made of this loop's", weir_loop_close(loop, start(job), NULL));
    REFUSES("must be of visit",
            weir_loop_close(loop, weir_map(in, WEIR_TYPE(edge), look_up, NULL), NULL));
    REFUSES("closed already", weir_loop_close(loop, weir_loop_close(loop, in, NULL), NULL));
    REFUSES("from weir_iterate_delta", weir_loop_close_delta(loop, in, in));
    REFUSES("weir_key_by", weir_loop_input(weir_iterate_delta(start(job), start(job), 1)));
    REFUSES("different loops", weir_union(in, weir_loop_input(weir_iterate(start(job), 1))));
    REFUSES("bounded", weir_loop_close(loop, weir_union(in, endless(job)), NULL));
    REFUSES("only as a variable", weir_union(weir_loop_close(loop, in, NULL), endless(job)));
}

static void misuse_of_variables_is_refused(void **state)
{
    REFUSES("`set` must be bounded", plus_sum_of(start(job), endless(job)));
    REFUSES("calls no function", weir_with_variable(start(job), &VISITS, start(job)));
    REFUSES("'visits' is of visit",
            plus_sum_of(start(job), weir_map(start(job), WEIR_TYPE(edge), look_up, NULL)));
    REFUSES("'visits' was not given", weir_map(start(job), NULL, add_the_variable, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bulk_loop_replaces_its_records),
        cmocka_unit_test(a_constant_is_read_and_indexed_once),
        cmocka_unit_test(an_outer_join_forgets_the_partners_of_earlier_rounds),
        cmocka_unit_test(a_loop_says_whether_it_has_converged),
        cmocka_unit_test(one_loop_may_follow_another),
        cmocka_unit_test(a_delta_loop_changes_and_adds_to_its_solution),
        cmocka_unit_test(a_delta_loop_ends_with_its_work),
        cmocka_unit_test(of_two_changes_to_a_key_the_later_stands),
        cmocka_unit_test(a_variable_is_refreshed_in_each_round),
        cmocka_unit_test(a_streaming_job_has_its_variable_in_order_after_each_restore),
        cmocka_unit_test(bad_records_are_set_aside_once),
        cmocka_unit_test(a_loop_that_is_stopped_gives_nothing),
        cmocka_unit_test(a_loop_spills),
        cmocka_unit_test(the_plan_shows_what_each_round_does),
        cmocka_unit_test(misuse_of_loops_is_refused),
        cmocka_unit_test(misuse_of_variables_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
