/* Broadcast state, against a plain model. One stream of (key, time, number) is split into rules,
 * whose key is negative, and events, so that their order is known. */
#include "ways.h"

#define RECORD_COUNT 500
#define KEY_COUNT 20
#define RULE_COUNT 4
#define TIMER_DELAY_MS 9

typedef struct trial {
    bool is_keyed;
    triple records[RECORD_COUNT];
    triples got, expected;
} trial;

static const weir_state RULES = {"rules", WEIR_TYPE(BIGINT), WEIR_BROADCAST_STATE,
                                 WEIR_TYPE(BIGINT)};
static const weir_state COUNT = {"count", WEIR_TYPE(BIGINT)};

static bool is_rule(weir_call *call, const void *record)
{
    return ((const triple *)record)->a < 0;
}

static bool is_event(weir_call *call, const void *record)
{
    return !is_rule(call, record);
}

static int64_t sum_of_rules(weir_call *call)
{
    int64_t sum = 0;
    for (weir_entry e = {0}; weir_state_next(call, &RULES, &e);) sum += *(const int64_t *)e.value;
    return sum;
}

static void report_and_reset(weir_call *call, const void *rule)
{
    int64_t count = *(const int64_t *)weir_state_get(call, &COUNT);
    weir_emit(call,
              &(triple){*(const int64_t *)weir_current_key(call), -count, sum_of_rules(call)});
    weir_state_clear(call, &COUNT);
}

static void change_rule(weir_call *call, const void *record)
{
    const triple *r = record;
    if (r->c % 5 == 0) {
        weir_state_set_at(call, &RULES, &r->a, NULL);
        return;
    }
    int64_t *rule = weir_state_edit_at(call, &RULES, &r->a);
    if (r->c % 5 == 1 && ((trial *)weir_context(call))->is_keyed)
        weir_for_each_key(call, report_and_reset, r);
    *rule += r->c;
    weir_emit(call, r);
}

static void apply_rules(weir_call *call, const void *record)
{
    const triple *r = record;
    weir_emit(call, &(triple){r->a, r->b, sum_of_rules(call)});
    if (!((trial *)weir_context(call))->is_keyed) return;
    ++*(int64_t *)weir_state_edit(call, &COUNT);
    weir_timer_set(call, WEIR_EVENT_TIME, r->b + TIMER_DELAY_MS);
}

static void apply_rules_later(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_emit(call, &(triple){*(const int64_t *)weir_current_key(call) + KEY_COUNT, time_ms,
                              sum_of_rules(call)});
}

static void describe(weir_job *job, void *context)
{
    trial *t = context;
    weir_stream *all = weir_with_timestamps(
        weir_from_array(job, WEIR_TYPE(triple), t->records, RECORD_COUNT), &(weir_time){"b"});
    weir_stream *events = weir_filter(all, is_event, NULL);
    weir_processor p = {NULL, apply_rules, .on_second = change_rule, .states = {&RULES},
                        .context = t};
    if (t->is_keyed) {
        events = weir_key_by(events, "a");
        p.on_timer = apply_rules_later;
        p.states[1] = &COUNT;
    }
    weir_for_each(weir_connect_broadcast(events, weir_filter(all, is_rule, NULL), &p),
                  gather_triple, &t->got);
}

/* ---- The model. Record i has the time 2i ---- */

typedef struct model {
    trial *trial;
    int64_t rules[RULE_COUNT + 1], sum, counts[KEY_COUNT];
    int fired_count;
} model;

static void model_fire(model *m, int64_t watermark)
{
    for (; m->trial->is_keyed && m->fired_count < RECORD_COUNT; m->fired_count++) {
        triple r = m->trial->records[m->fired_count];
        if (r.b + TIMER_DELAY_MS > watermark) break;
        if (r.a >= 0)
            add_triple(&m->trial->expected,
                       (triple){r.a + KEY_COUNT, r.b + TIMER_DELAY_MS, m->sum});
    }
}

static void model_take(model *m, triple r)
{
    triples *out = &m->trial->expected;
    if (r.a >= 0) {
        add_triple(out, (triple){r.a, r.b, m->sum});
        m->counts[r.a] += m->trial->is_keyed;
        return;
    }
    for (int k = 0; r.c % 5 == 1 && k < KEY_COUNT; m->counts[k++] = 0)
        if (m->counts[k]) add_triple(out, (triple){k, -m->counts[k], m->sum});
    int64_t change = r.c % 5 ? r.c : -m->rules[-r.a];
    m->rules[-r.a] += change;
    m->sum += change;
    if (r.c % 5) add_triple(out, r);
}

static void check(trial *t, way w)
{
    const bool is_batch = w.options.mode == WEIR_BATCH;
    model m = {t};
    t->got.count = t->expected.count = 0;
    for (int i = 0; is_batch && i < RECORD_COUNT; i++)
        if (t->records[i].a < 0) model_take(&m, t->records[i]);
    for (int i = 0; i < RECORD_COUNT; i++) {
        if (!is_batch || t->records[i].a >= 0) model_take(&m, t->records[i]);
        if (!is_batch) model_fire(&m, t->records[i].b - 1);
    }
    model_fire(&m, INT64_MAX);
    run_in(w, describe, t);
    if (t->is_keyed || is_batch)
        assert_same_in_any_order(&t->got, &t->expected);
    else
        assert_same_triples(&t->got, &t->expected);
}

static void each_record_and_timer_sees_the_rules_before_it(void **unused)
{
    static trial t;
    for (uint64_t round = 0, seed = 1; round < 4; round++) {
        t.is_keyed = round % 2;
        for (int i = 0; i < RECORD_COUNT; i++) {
            bool is_a_rule = draw(&seed, round < 2 ? 3 : 40) == 0;
            int64_t key = is_a_rule ? -1 - draw(&seed, RULE_COUNT) : draw(&seed, KEY_COUNT);
            t.records[i] = (triple){key, 2L * i, draw(&seed, 1000)};
        }
        FOR_EACH_WAY(w, STREAMING_WAYS) check(&t, *w);
        check(&t, (way){{.mode = WEIR_BATCH, .threads = 3}});
        check(&t, (way){{.mode = WEIR_BATCH, .threads = 1}, "1", "170"});
    }
}

/* ---- Rules that have no time, and never end ---- */

static void stop_job(weir_call *call, const void *record)
{
    if (((const triple *)record)->a == KEY_COUNT) weir_job_stop(weir_context(call));
}

WEIR_RECORD(noise, (BIGINT, n));

static void ignore(weir_call *call, const void *record)
{
}

static void rules_with_no_timestamps_hold_no_timer_back(void **unused)
{
    static trial t = {.is_keyed = true};
    for (int i = 0; i < RECORD_COUNT; i++) t.records[i] = (triple){0, 2L * i};
    weir_job *job = quiet_job((weir_job_options){.backend = WEIR_BACKEND_MEMORY});
    weir_job_set(job, "weir.step.size", "1");
    weir_stream *rules = weir_read(job, WEIR_TYPE(noise),
                                   WEIR_WITH({"connector", "datagen"}, {"rows-per-second", "1"}));
    weir_stream *events = weir_with_timestamps(
        weir_from_array(job, WEIR_TYPE(triple), t.records, RECORD_COUNT), &(weir_time){"b"});
    weir_processor p = {NULL,
                        apply_rules,
                        .on_second = ignore,
                        .on_timer = apply_rules_later,
                        .states = {&RULES, &COUNT},
                        .context = &t};
    weir_for_each(weir_connect_broadcast(weir_key_by(events, "a"), rules, &p), stop_job, job);
    run_job(job);
    assert_in_range(weir_job_report(job)->record_count, 6, RECORD_COUNT / 2);
    weir_job_free(job);
}

/* ---- Misuse ---- */

static void count_here(weir_call *call, const void *record)
{
    ++*(int64_t *)weir_state_edit(call, &COUNT);
}

static void clear_rules(weir_call *call, const void *record)
{
    weir_state_clear(call, &RULES);
}

static void tour_keys(weir_call *call, const void *record)
{
    weir_for_each_key(call, ignore, NULL);
}

static void ask_for_key(weir_call *call, const void *record)
{
    weir_current_key(call);
}

static void misuse_fails_the_job(void **unused)
{
    static const struct {
        bool is_keyed;
        weir_record_fn *on_record, *on_second;
        const char *message;
    } CASES[] = {
        {true, clear_rules, ignore,
         "weir_state_clear: only `on_second` itself may change the state 'rules'"},
        {true, ignore, count_here, "weir_state_edit: the state 'count' is not"},
        {true, tour_keys, ignore, "weir_for_each_key: it is for the `on_second`"},
        {false, ignore, tour_keys, "weir_for_each_key: there are no keys"},
        {false, ask_for_key, ignore, "weir_current_key: there is no key here"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        weir_job *job = quiet_job((weir_job_options){0});
        static const triple ONE;
        weir_stream *one = weir_from_array(job, WEIR_TYPE(triple), &ONE, 1);
        weir_processor p = {NULL, CASES[i].on_record, .on_second = CASES[i].on_second,
                            .states = {&RULES, CASES[i].is_keyed ? &COUNT : NULL}};
        weir_collect(
            weir_connect_broadcast(CASES[i].is_keyed ? weir_key_by(one, "a") : one, one, &p));
        assert_job_fails(job, WEIR_INVALID, CASES[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_record_and_timer_sees_the_rules_before_it),
        cmocka_unit_test(rules_with_no_timestamps_hold_no_timer_back),
        cmocka_unit_test(misuse_fails_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
