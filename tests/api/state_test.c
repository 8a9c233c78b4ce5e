/* Keyed state: what the model leaves out. */
#include "ways.h"

static triples got;

typedef struct script {
    weir_processor processor;
    const triple *records;
    size_t count;
} script;

static void describe(weir_job *job, void *context)
{
    const script *s = context;
    weir_stream *keyed =
        weir_key_by(weir_from_array(job, WEIR_TYPE(triple), s->records, s->count), "a");
    weir_for_each(weir_process(keyed, &s->processor), gather_triple, &got);
}

static weir_job *job_of_one_record(weir_processor processor)
{
    static const triple ONE = {1, 2, 3};
    weir_job *job = quiet_job((weir_job_options){0});
    describe(job, &(script){processor, &ONE, 1});
    return job;
}

/* ---- Defaults and aggregators ---- */

WEIR_RECORD(mean, (BIGINT, sum), (BIGINT, count));

static void add_to_mean(weir_call *call, void *total, const void *record)
{
    mean *m = total;
    *m = (mean){m->sum + *(const int64_t *)record, m->count + 1};
    if (*(const int64_t *)record < 0) weir_fail(call, "negative");
}

static void divide(weir_call *call, const void *accumulator, void *out)
{
    *(int32_t *)out =
        (int32_t)(((const mean *)accumulator)->sum / ((const mean *)accumulator)->count);
}

static const weir_aggregator AVERAGE = {WEIR_TYPE(mean), WEIR_TYPE(INT), &(mean){100, 1},
                                        add_to_mean, divide};
static const weir_state MEAN = {"mean", .kind = WEIR_AGGREGATING_STATE, .aggregator = &AVERAGE};
static const weir_state CREDIT = {"credit", WEIR_TYPE(BIGINT), .initial = &(int64_t){50}};

static void average_and_spend(weir_call *call, const void *record)
{
    const triple *r = record;
    weir_state_add(call, &MEAN, &r->b);
    int64_t *credit = weir_state_edit(call, &CREDIT);
    *credit -= r->c;
    if (*credit < 0) weir_state_clear(call, &CREDIT);
    weir_emit(call, &(triple){r->a, *(const int32_t *)weir_state_get(call, &MEAN),
                              *(const int64_t *)weir_state_get(call, &CREDIT)});
}

static void defaults_and_aggregators_hold_for_each_key(void **unused)
{
    static const triple IN[] = {{1, 20, 10}, {2, 0, 1}, {1, -900, 5}, {1, 30, 5}, {1, 10, 31}};
    static triples expected = {{{1, 60, 40}, {2, 50, 49}, {1, 50, 30}, {1, 40, 50}}, 4};
    script s = {{.on_record = average_and_spend, .states = {&MEAN, &CREDIT}}, IN, COUNT_OF(IN)};
    got.count = 0;
    assert_int_equal(run_in((way){{.mode = WEIR_STREAMING}, "1", "1"}, describe, &s), 1);
    assert_same_triples(&got, &expected);
}

/* ---- TTL ---- */

static _Atomic int64_t clock_ms;

static int64_t read_clock(void *context)
{
    return clock_ms;
}

static const weir_state LINGERING = {"lingering", WEIR_TYPE(BIGINT),
                                     .ttl = {1000, .returns_expired = true}};

/* `c` is the time of the next record. */
static void read_or_write(weir_call *call, const void *record)
{
    const triple *r = record;
    const int64_t *seen = weir_state_get(call, &LINGERING);
    weir_emit(call, &(triple){r->a, seen ? *seen : -1});
    if (r->b) weir_state_set(call, &LINGERING, &r->b);
    clock_ms = r->c;
}

static void what_has_expired_is_returned_once_until_it_is_freed(void **unused)
{
    static const triple IN[] = {{1, 7, 999},  {1, 0, 1000}, {1, 0, 1000},
                                {1, 8, 2600}, {2, 0, 2600}, {1, 0, 2600}};
    static triples expected = {{{1, -1}, {1, 7}, {1, 7}, {1, -1}, {2, -1}, {1, -1}}, 6};
    script s = {{.on_record = read_or_write, .states = {&LINGERING}}, IN, COUNT_OF(IN)};
    got.count = 0;
    clock_ms = 0;
    run_in((way){{.mode = WEIR_STREAMING, .now_ms = read_clock}, "1"}, describe, &s);
    assert_same_triples(&got, &expected);
}

WEIR_ARRAY(page, BIGINT, 512);

static void hoard(weir_call *call, const void *record)
{
    static const page PAGE;
    const weir_state *s = weir_context(call);
    if (s->kind == WEIR_VALUE_STATE) weir_state_set(call, s, PAGE);
    if (s->kind == WEIR_LIST_STATE) weir_state_add(call, s, PAGE);
    if (s->kind == WEIR_MAP_STATE) weir_state_set_at(call, s, &((const triple *)record)->b, PAGE);
    clock_ms++;
}

static weir_job *hoarding_job(const weir_state *state, const triple *records, size_t count)
{
    weir_job *job = quiet_job((weir_job_options){.mode = WEIR_STREAMING,
                                                 .threads = 1,
                                                 .memory_budget_bytes = 48 << 20,
                                                 .now_ms = read_clock});
    weir_job_set(job, "weir.step.size", "2000");
    describe(job, &(script){{.on_record = hoard, .states = {state}, .context = (void *)state},
                            records,
                            count});
    return job;
}

static void what_has_expired_is_freed_without_being_read(void **unused)
{
    static triple records[20000];
    for (weir_state_kind kind = WEIR_VALUE_STATE; kind <= WEIR_MAP_STATE; kind++) {
        for (int i = 0; i < 20000; i++)
            records[i] = (triple){kind == WEIR_VALUE_STATE ? i : i % 3, i};
        weir_state state = {"pages", WEIR_TYPE(page), kind,
                            kind == WEIR_MAP_STATE ? WEIR_TYPE(BIGINT) : NULL};
        assert_job_fails(hoarding_job(&state, records, COUNT_OF(records)), WEIR_NOMEM,
                         "weir_process");
        state.ttl.ms = 200;
        weir_job *job = hoarding_job(&state, records, COUNT_OF(records));
        run_job(job);
        weir_job_free(job);
    }
}

/* ---- One hot key ---- */

#define MANY 200000

static const weir_state SQUARES = {"squares", WEIR_TYPE(BIGINT), WEIR_MAP_STATE, WEIR_TYPE(BIGINT)};
static const weir_state ALL = {"all", WEIR_TYPE(BIGINT), WEIR_LIST_STATE};

/* Fills both, empties the map but for one entry, and then walks it for each record. */
static void fill_then_walk(weir_call *call, const void *record)
{
    int64_t i = ((const triple *)record)->b, sum = 0;
    if (i < MANY) {
        weir_state_add(call, &ALL, &i);
        *(int64_t *)weir_state_edit_at(call, &SQUARES, &i) = i * i;
        return;
    }
    for (weir_entry e = {0}; weir_state_next(call, &SQUARES, &e); sum += *(const int64_t *)e.value)
        if (*(const int64_t *)e.key != 9) weir_state_set_at(call, &SQUARES, e.key, NULL);
    if (i == MANY || i == 2 * MANY - 1)
        weir_emit(call, &(triple){sum, (int64_t)weir_state_count(call, &ALL)});
}

static void a_hot_key_takes_linear_time(void **unused)
{
    static triple records[2 * MANY];
    static triples expected = {{{(MANY - 1L) * MANY * (2 * MANY - 1) / 6, MANY}, {81, MANY}}, 2};
    for (int i = 0; i < 2 * MANY; i++) records[i].b = i;
    got.count = 0;
    run_in(STREAMING_WAYS[0], describe,
           &(script){{.on_record = fill_then_walk, .states = {&SQUARES, &ALL}},
                     records,
                     COUNT_OF(records)});
    assert_same_triples(&got, &expected);
}

/* ---- Misuse ---- */

static void edit_credit(weir_call *call, const void *record)
{
    ++*(int64_t *)weir_state_edit(call, &CREDIT);
}

static void edit_list(weir_call *call, const void *record)
{
    ++*(int64_t *)weir_state_edit(call, &ALL);
}

static void look_up_nothing(weir_call *call, const void *record)
{
    weir_state_has_at(call, &SQUARES, NULL);
}

static void misuse_in_a_callback_fails_the_job(void **unused)
{
    assert_job_fails(
        job_of_one_record((weir_processor){.on_record = edit_credit, .states = {&ALL}}),
        WEIR_INVALID, "weir_state_edit: the state 'credit' is not listed");
    assert_job_fails(job_of_one_record((weir_processor){.on_record = edit_list, .states = {&ALL}}),
                     WEIR_INVALID, "weir_state_edit: it does not apply to the list state 'all'");
    assert_job_fails(
        job_of_one_record((weir_processor){.on_record = look_up_nothing, .states = {&SQUARES}}),
        WEIR_INVALID, "weir_state_has_at: `key` is NULL");
}

static void wrong_descriptions_are_refused(void **unused)
{
    static const struct {
        weir_state state;
        const char *message;
    } CASES[] = {
        {{NULL, WEIR_TYPE(INT)}, "weir_process: each state needs a `name`"},
        {{"x"}, "the value state 'x' needs its `type`"},
        {{"x", WEIR_TYPE(INT), WEIR_MAP_STATE}, "the map state 'x' needs its `key`"},
        {{"x", WEIR_TYPE(INT), .key = WEIR_TYPE(INT)}, "takes no `key`; is its `kind` set?"},
        {{"x", WEIR_TYPE(INT), WEIR_REDUCING_STATE}, "needs its `reduce`"},
        {{"x", WEIR_TYPE(INT), .ttl.renews_on_read = true}, "needs an `ms` above 0"},
        {{"x", WEIR_TYPE(INT), 99}, "no known `kind`"},
        {{"credit", WEIR_TYPE(INT)}, "two states are called 'credit'"},
        {{"x", WEIR_TYPE(INT), WEIR_UNION_LIST_STATE}, "on streams that are not keyed"},
        {{"x", WEIR_TYPE(INT), WEIR_BROADCAST_STATE, WEIR_TYPE(INT)},
         "is for weir_connect_broadcast"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_job_fails(job_of_one_record((weir_processor){.on_record = edit_credit,
                                                            .states = {&CREDIT, &CASES[i].state}}),
                         WEIR_INVALID, CASES[i].message);

    weir_job *job = quiet_job((weir_job_options){0});
    weir_process(weir_from_array(job, WEIR_TYPE(INT), NULL, 0),
                 &(weir_processor){.on_record = edit_credit, .states = {&CREDIT}});
    assert_job_fails(job, WEIR_INVALID,
                     "weir_process: the value state 'credit' needs a keyed stream");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_and_aggregators_hold_for_each_key),
        cmocka_unit_test(what_has_expired_is_returned_once_until_it_is_freed),
        cmocka_unit_test(what_has_expired_is_freed_without_being_read),
        cmocka_unit_test(a_hot_key_takes_linear_time),
        cmocka_unit_test(misuse_in_a_callback_fails_the_job),
        cmocka_unit_test(wrong_descriptions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
