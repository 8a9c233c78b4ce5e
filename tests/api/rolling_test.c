/* Running totals, against a plain model. */
#include "ways.h"

#define RECORD_COUNT 120
#define KEY_COUNT 7

typedef weir_stream *roll_fn(weir_stream *keyed, const char *field);

typedef struct trial {
    roll_fn *roll;
    const char *key; /* "a", or "a, c", which leaves no other field */
    triple records[RECORD_COUNT];
    triples got, expected;
} trial;

static void subtract(weir_call *call, void *total, const void *record)
{
    ((triple *)total)->b = ((const triple *)record)->b - ((triple *)total)->b;
}

static weir_stream *alternate(weir_stream *keyed, const char *field)
{
    return weir_reduce(keyed, subtract, NULL);
}

static triple fold(roll_fn *roll, triple total, triple r)
{
    if (roll == weir_min_by) return r.b < total.b ? r : total;
    if (roll == weir_max_by) return r.b > total.b ? r : total;
    if (roll == weir_sum) total.b += r.b;
    if (roll == alternate) total.b = r.b - total.b;
    if ((roll == weir_min && r.b < total.b) || (roll == weir_max && r.b > total.b)) total.b = r.b;
    return total;
}

static void describe(weir_job *job, void *context)
{
    trial *t = context;
    weir_stream *all = weir_from_array(job, WEIR_TYPE(triple), t->records, RECORD_COUNT);
    weir_for_each(t->roll(weir_key_by(all, t->key), "b"), gather_triple, &t->got);
}

static void check(trial *t, way w)
{
    triple totals[KEY_COUNT * 3];
    bool is_set[KEY_COUNT * 3] = {false};
    t->got.count = t->expected.count = 0;
    for (const triple *r = t->records; r < t->records + RECORD_COUNT; r++) {
        int64_t k = r->a * 3 + (t->key[1] ? r->c : 0);
        totals[k] = is_set[k] ? fold(t->roll, totals[k], *r) : *r;
        is_set[k] = true;
        if (w.options.mode == WEIR_STREAMING) add_triple(&t->expected, totals[k]);
    }
    for (size_t k = 0; w.options.mode == WEIR_BATCH && k < COUNT_OF(totals); k++)
        if (is_set[k]) add_triple(&t->expected, totals[k]);
    run_in(w, describe, t);
    assert_same_in_any_order(&t->got, &t->expected);
}

static void totals_agree_with_the_model(void **unused)
{
    static roll_fn *const ROLLS[] = {weir_sum,    weir_min,    weir_max,
                                     weir_min_by, weir_max_by, alternate};
    static trial t;
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(ROLLS); i++) {
        t.roll = ROLLS[i / 2];
        t.key = i % 2 ? "a" : "c, a";
        for (int k = 0; k < RECORD_COUNT; k++)
            t.records[k] = (triple){draw(&seed, KEY_COUNT), draw(&seed, 20) - 10, draw(&seed, 3)};
        FOR_EACH_WAY(w, STREAMING_WAYS)
        if (w->options.backend != WEIR_BACKEND_ROCKSDB) check(&t, *w);
        check(&t, (way){{.mode = WEIR_BATCH, .threads = 3}});
        check(&t, (way){{.mode = WEIR_BATCH, .threads = 1}, "1", "50"});
    }
}

/* ---- Other types ---- */

WEIR_SCALAR(money, int64_t, "DECIMAL(5, 2)");
WEIR_NULLABLE(maybe, SMALLINT);
WEIR_RECORD(price, (money, amount), (FLOAT, rate));
WEIR_RECORD(sale, (STRING, shop), (C_STRING, item), (price, price), (maybe, units));

static const sale SALES[] = {
    {{"x", 1}, "pear", {250, 0.5F}, {0, true}},
    {{"x", 1}, "apple", {-100, 0.25F}, {30000}},
    {{"x", 1}, NULL, {99000, 2}, {0, true}},
    {{"x", 1}, "quince", {5, 1}, {-7}},
};

static sale last_total(weir_job *job, roll_fn *roll, const char *field)
{
    weir_stream *all = weir_from_array(job, WEIR_TYPE(sale), SALES, COUNT_OF(SALES));
    const weir_results *out = weir_collect(roll(weir_key_by(all, "shop"), field));
    run_job(job);
    return ((const sale *)out->records)[out->count - 1];
}

static void fields_may_be_nested_nullable_or_text(void **unused)
{
    for (weir_mode mode = WEIR_STREAMING; mode <= WEIR_BATCH; mode++) {
        weir_job *jobs[6];
        for (size_t i = 0; i < COUNT_OF(jobs); i++)
            jobs[i] = quiet_job((weir_job_options){.mode = mode});
        assert_int_equal(last_total(jobs[0], weir_sum, "price.amount").price.amount, 99155);
        assert_true(last_total(jobs[1], weir_sum, "price.rate").price.rate == 3.75F);
        assert_int_equal(last_total(jobs[2], weir_sum, "units").units.value, 29993);
        assert_string_equal(last_total(jobs[3], weir_min_by, "units").item, "quince");
        assert_string_equal(last_total(jobs[4], weir_min, "item").item, "apple");
        assert_int_equal(last_total(jobs[5], weir_max, "item").price.amount, 250);
        for (size_t i = 0; i < COUNT_OF(jobs); i++) weir_job_free(jobs[i]);
    }
}

WEIR_RECORD(small, (STRING, name), (TINYINT, n));
WEIR_RECORD(dear, (STRING, name), (money, n));

static void a_sum_that_does_not_fit_fails_the_job(void **unused)
{
    static const small SMALL[] = {{{"x", 1}, 100}, {{"x", 1}, 28}};
    static const dear DEAR[] = {{{"x", 1}, 99999}, {{"x", 1}, 1}};
    for (int i = 0; i < 4; i++) {
        weir_job *job = quiet_job((weir_job_options){.mode = i % 2 ? WEIR_BATCH : WEIR_STREAMING});
        weir_stream *all = i < 2 ? weir_from_array(job, WEIR_TYPE(small), SMALL, 2)
                                 : weir_from_array(job, WEIR_TYPE(dear), DEAR, 2);
        weir_collect(weir_sum(weir_key_by(all, "name"), "n"));
        assert_job_fails(job, WEIR_BAD_DATA,
                         i < 2 ? "overflows TINYINT for the key name = x; declare its field"
                               : "overflows DECIMAL(5, 2) for the key name = x; declare its field");
    }
}

static void misuse_is_refused(void **unused)
{
    static const char *const CASES[][3] = {
        {NULL, "units", "weir_sum: a running total needs a keyed stream"},
        {"shop", "unit", "weir_sum: sale has no field 'unit'"},
        {"shop", "price.net", "has no field 'net'"},
        {"shop", "item", "the field 'item' is STRING, not a number"},
        {"shop", NULL, "`field` is NULL"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        weir_job *job = quiet_job((weir_job_options){0});
        weir_stream *all = weir_from_array(job, WEIR_TYPE(sale), SALES, COUNT_OF(SALES));
        weir_collect(weir_sum(CASES[i][0] ? weir_key_by(all, CASES[i][0]) : all, CASES[i][1]));
        assert_job_fails(job, WEIR_INVALID, CASES[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_agree_with_the_model),
        cmocka_unit_test(fields_may_be_nested_nullable_or_text),
        cmocka_unit_test(a_sum_that_does_not_fit_fails_the_job),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
