/* The relational operators against plain loops, on random tables; then spilling, and misuse. */

#include "support.h"

#define MOST_ROWS 150
#define NONE (-1)

WEIR_NULLABLE(maybe_int, INT);
WEIR_RECORD(entry, (C_STRING, name), (INT, score), (INT, id));
WEIR_RECORD(other, (C_STRING, name), (INT, other_id));
WEIR_RECORD(pair, (INT, left), (INT, right));
WEIR_RECORD(named_pair, (C_STRING, name), (maybe_int, id), (maybe_int, other_id));

static const char *const NAMES[] = {NULL,
                                    "",
                                    "a",
                                    "b",
                                    "c",
                                    "a name that is too long for a short key",
                                    "a name that is too long for a short key, and more"};

/* An entry's id is its index. Equal names are the same pointer. */
typedef struct table {
    entry rows[MOST_ROWS];
    int count;
} table;

typedef struct pairs {
    pair items[MOST_ROWS * MOST_ROWS + 2 * MOST_ROWS];
    size_t count;
} pairs;

static void fill_table(table *t, unsigned *seed)
{
    t->count = rand_r(seed) % 4 ? rand_r(seed) % MOST_ROWS : rand_r(seed) % 3;
    size_t first = (size_t)rand_r(seed) % 4, span = 1 + (size_t)rand_r(seed) % 6;
    for (int i = 0; i < t->count; i++) {
        const char *name = NAMES[(first + (size_t)rand_r(seed) % span) % COUNT_OF(NAMES)];
        t->rows[i] = (entry){name, rand_r(seed) % 9 - 4, i};
    }
}

static weir_stream *stream_of(weir_job *job, const table *t)
{
    return weir_from_array(job, WEIR_TYPE(entry), t->rows, (size_t)t->count);
}

static weir_stream *by_name(weir_job *job, const table *t)
{
    return weir_key_by(stream_of(job, t), "name");
}

static const weir_results *run(weir_job *job, weir_stream *stream)
{
    const weir_results *results = weir_collect(stream);
    run_job(job);
    return results;
}

static void add(pairs *to, int left, int right)
{
    to->items[to->count++] = (pair){left, right};
}

static int compare_pairs(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(pair));
}

static void expect_in_order(const pairs *expected, const pairs *found)
{
    assert_int_equal(found->count, expected->count);
    assert_memory_equal(found->items, expected->items, found->count * sizeof(pair));
}

static void expect_in_any_order(pairs *expected, pairs *found)
{
    qsort(expected->items, expected->count, sizeof(pair), compare_pairs);
    qsort(found->items, found->count, sizeof(pair), compare_pairs);
    expect_in_order(expected, found);
}

static void take_pairs(pairs *to, const weir_results *from)
{
    for (const pair *p = from->records; to->count < from->count; p++) add(to, p->left, p->right);
}

/* ---- Properties ---- */

typedef struct trial {
    weir_job *job;
    table left, right;
    pairs expected, found;
    unsigned choice;
} trial;

static void for_each_seed(void (*check)(trial *t))
{
    const uint64_t count = seed_count(24);
    static trial t;
    for (unsigned number = 0; number < count; number++) {
        unsigned seed = number;
        fill_table(&t.left, &seed);
        fill_table(&t.right, &seed);
        t.expected.count = t.found.count = 0;
        t.choice = number;
        t.job = quiet_job((weir_job_options){.threads = 1 + rand_r(&seed) % 3});
        if (rand_r(&seed) % 2) weir_job_set(t.job, "weir.step.size", "1");
        check(&t);
        weir_job_free(t.job);
    }
}

static void emit_ids(weir_call *call, const void *left, const void *right)
{
    const entry *l = left, *r = right;
    weir_emit(call, &(pair){l ? l->id : NONE, r ? r->id : NONE});
}

static void model_join(trial *t, weir_join_kind kind)
{
    bool is_matched[MOST_ROWS] = {0};
    for (int l = 0; l < t->left.count; l++) {
        size_t before = t->expected.count;
        for (int r = 0; r < t->right.count; r++) {
            if (!t->left.rows[l].name || t->left.rows[l].name != t->right.rows[r].name) continue;
            add(&t->expected, l, r);
            is_matched[r] = true;
        }
        if (before == t->expected.count && (kind == WEIR_LEFT_JOIN || kind == WEIR_FULL_JOIN))
            add(&t->expected, l, NONE);
    }
    for (int r = 0; kind >= WEIR_RIGHT_JOIN && r < t->right.count; r++)
        if (!is_matched[r]) add(&t->expected, NONE, r);
}

static void name_of(weir_call *call, const void *record, void *key)
{
    *(const char **)key = ((const entry *)record)->name;
}

static void check_join(trial *t)
{
    weir_join_kind kind = t->choice % 4;
    model_join(t, kind);
    weir_stream *right =
        weir_key_by_function(stream_of(t->job, &t->right), WEIR_TYPE(C_STRING), name_of, NULL);
    weir_stream *joined =
        weir_join(by_name(t->job, &t->left), right, kind, WEIR_TYPE(pair), emit_ids, NULL);
    take_pairs(&t->found, run(t->job, joined));
    expect_in_any_order(&t->expected, &t->found);
}

static void check_join_by_names(trial *t)
{
    weir_join_kind kind = t->choice % 4;
    model_join(t, kind);
    weir_stream *right = weir_project(stream_of(t->job, &t->right), WEIR_TYPE(other), "name, id");
    const weir_results *results =
        run(t->job, weir_join(by_name(t->job, &t->left), weir_key_by(right, "name"), kind,
                              WEIR_TYPE(named_pair), NULL, NULL));
    for (const named_pair *p = results->records; t->found.count < results->count; p++) {
        const entry *from =
            p->id.is_null ? &t->right.rows[p->other_id.value] : &t->left.rows[p->id.value];
        assert_string_equal(p->name ? p->name : "NULL", from->name ? from->name : "NULL");
        add(&t->found, p->id.is_null ? NONE : p->id.value,
            p->other_id.is_null ? NONE : p->other_id.value);
    }
    expect_in_any_order(&t->expected, &t->found);
}

static void check_cross_with_itself(trial *t)
{
    for (int i = 0; i < t->left.count * t->left.count; i++)
        add(&t->expected, i / t->left.count, i % t->left.count);
    weir_stream *both = stream_of(t->job, &t->left);
    take_pairs(&t->found, run(t->job, weir_cross(both, both, WEIR_TYPE(pair), emit_ids, NULL)));
    expect_in_any_order(&t->expected, &t->found);
}

/* From 0, among the rows of its name or among all, by falling score or as they come. */
static int place_of(const table *t, const entry *e, bool is_by_name, bool is_by_score)
{
    int place = 0;
    for (const entry *o = t->rows; o < t->rows + t->count; o++)
        if (!is_by_name || o->name == e->name)
            place += is_by_score && o->score != e->score ? o->score > e->score : o->id < e->id;
    return place;
}

static void take_entries(trial *t, weir_stream *entries)
{
    take_pairs(&t->found, run(t->job, weir_project(entries, WEIR_TYPE(pair), "id, score")));
}

static void check_sort(trial *t)
{
    for (const entry *e = t->left.rows; e < t->left.rows + t->left.count; e++, t->expected.count++)
        t->expected.items[place_of(&t->left, e, false, true)] = (pair){e->id, e->score};
    take_entries(t, weir_sort(stream_of(t->job, &t->left), "score desc"));
    expect_in_order(&t->expected, &t->found);
}

static void check_first(trial *t)
{
    bool is_by_name = t->choice & 1, is_by_score = t->choice & 2;
    int count = (int)t->choice / 4;
    for (const entry *e = t->left.rows; e < t->left.rows + t->left.count; e++)
        if (place_of(&t->left, e, is_by_name, is_by_score) < count)
            add(&t->expected, e->id, e->score);
    weir_stream *input = (is_by_name ? by_name : stream_of)(t->job, &t->left);
    take_entries(t, weir_first(input, count, is_by_score ? "score DESC" : NULL));
    expect_in_any_order(&t->expected, &t->found);
}

static void check_distinct(trial *t)
{
    bool is_by_name = t->choice & 1, is_seen[9] = {0};
    for (const entry *e = t->left.rows; e < t->left.rows + t->left.count; e++) {
        if (is_by_name ? place_of(&t->left, e, true, false) == 0 : !is_seen[e->score + 4])
            add(&t->expected, is_by_name ? e->id : e->score, e->score);
        is_seen[e->score + 4] = true;
    }
    weir_stream *scores = weir_project(stream_of(t->job, &t->left), WEIR_TYPE(pair), "score,score");
    if (is_by_name)
        take_entries(t, weir_distinct(by_name(t->job, &t->left)));
    else
        take_pairs(&t->found, run(t->job, weir_distinct(scores)));
    expect_in_any_order(&t->expected, &t->found);
}

#define TAKEN 5

static void number_first_few(weir_call *call, weir_records *records)
{
    const entry *e;
    for (int place = 0; place < TAKEN && (e = weir_records_next(records)); place++)
        weir_emit(call, &(pair){e->id, place});
}

static void check_group_reduce(trial *t)
{
    bool is_by_name = t->choice & 1, is_by_score = t->choice & 2;
    for (const entry *e = t->left.rows; e < t->left.rows + t->left.count; e++) {
        int place = place_of(&t->left, e, is_by_name, is_by_score);
        if (place < TAKEN) add(&t->expected, e->id, place);
    }
    weir_stream *input = (is_by_name ? by_name : stream_of)(t->job, &t->left);
    take_pairs(&t->found, run(t->job, weir_group_reduce(input, is_by_score ? "score DESC" : NULL,
                                                        WEIR_TYPE(pair), number_first_few, NULL)));
    expect_in_any_order(&t->expected, &t->found);
}

static void zip(weir_call *call, weir_records *lefts, weir_records *rights)
{
    const char *key = *(const char *const *)weir_current_key(call);
    for (;;) {
        const entry *l = weir_records_next(lefts), *r = weir_records_next(rights);
        if (!l && !r) return;
        const char *name = (l ? l : r)->name;
        if (name && key ? strcmp(name, key) != 0 : name != key) weir_fail_job(call, "another key");
        emit_ids(call, l, r);
    }
}

static int id_at(const table *t, const char *name, int place, bool is_by_score)
{
    for (const entry *e = t->rows; e < t->rows + t->count; e++)
        if (e->name == name && place_of(t, e, true, is_by_score) == place) return e->id;
    return NONE;
}

static void check_co_group(trial *t)
{
    bool is_by_score = t->choice % 3 == 0, computes_key = t->choice % 4 == 0;
    for (size_t n = 0; n < COUNT_OF(NAMES); n++) {
        for (int place = 0;; place++) {
            int l = id_at(&t->left, NAMES[n], place, false),
                r = id_at(&t->right, NAMES[n], place, is_by_score);
            if (l == NONE && r == NONE) break;
            add(&t->expected, l, r);
        }
    }
    weir_stream *right = by_name(t->job, &t->right);
    if (computes_key) right = weir_key_by_function(right, WEIR_TYPE(C_STRING), name_of, NULL);
    weir_stream *zipped =
        weir_co_group(by_name(t->job, &t->left), right, NULL, is_by_score ? "score DESC" : NULL,
                      WEIR_TYPE(pair), zip, NULL);
    take_pairs(&t->found, run(t->job, zipped));
    expect_in_any_order(&t->expected, &t->found);
}

#define PROPERTY(name)                    \
    static void test_##name(void **state) \
    {                                     \
        for_each_seed(check_##name);      \
    }

PROPERTY(join)
PROPERTY(join_by_names)
PROPERTY(cross_with_itself)
PROPERTY(sort)
PROPERTY(first)
PROPERTY(distinct)
PROPERTY(group_reduce)
PROPERTY(co_group)

/* ---- Spilling ---- */

#define WIDE_COUNT 20000
#define WIDE_BYTES 2000

static void widen(weir_call *call, const void *record)
{
    for (int i = 0, id = *(const int32_t *)record * 10; i < 10; i++, id++) {
        int score = id * 7919 % WIDE_COUNT;
        char name[WIDE_BYTES + 1];
        snprintf(name, sizeof name, "%-*d", WIDE_BYTES, score);
        weir_emit(call, &(entry){name, score, id});
    }
}

/* Counts those that are in their place, and those that are still whole after the last. */
static void check_wide_group(weir_call *call, weir_records *records)
{
    const entry **all = weir_alloc(call, WIDE_COUNT * sizeof(void *));
    pair good = {0, 0};
    int count = 0;
    for (const entry *e; (e = weir_records_next(records)); all[count++] = e)
        good.left += e->score == count;
    for (int i = 0; i < count; i++) good.right += strtol(all[i]->name, NULL, 10) == i;
    weir_emit(call, &good);
}

static void test_one_group_may_be_larger_than_the_budget(void **state)
{
    static int32_t numbers[WIDE_COUNT / 10];
    for (int i = 0; i < WIDE_COUNT / 10; i++) numbers[i] = i;
    weir_job *job = quiet_job((weir_job_options){.threads = 2, .memory_budget_bytes = 8 << 20});
    weir_job_set(job, "weir.step.chunk-size", "40");
    weir_stream *seeds = weir_from_array(job, WEIR_TYPE(INT), numbers, COUNT_OF(numbers));
    weir_stream *wide = weir_flat_map(seeds, WEIR_TYPE(entry), widen, NULL);
    const weir_results *results =
        run(job, weir_group_reduce(wide, "score", WEIR_TYPE(pair), check_wide_group, NULL));
    assert_int_equal(results->count, 1);
    assert_memory_equal(results->records, &((pair){WIDE_COUNT, WIDE_COUNT}), sizeof(pair));
    weir_job_free(job);
}

typedef struct heaping {
    int key_count, record_count, copies;
    int received_count;
} heaping;

static void deal_out(weir_call *call, const void *record)
{
    const heaping *h = weir_context(call);
    for (int i = 0, id = *(const int32_t *)record * 100; i < 100; i++, id++)
        weir_emit(call, &(pair){id % h->key_count, id});
}

static void emit_wide_copies(weir_call *call, weir_records *records)
{
    const heaping *h = weir_context(call);
    char name[WIDE_BYTES + 1];
    snprintf(name, sizeof name, "%*s", WIDE_BYTES, "");
    int id = *(const int32_t *)weir_current_key(call);
    for (const pair *p; (p = weir_records_next(records)); id += h->key_count)
        if (p->right != id) weir_fail_job(call, "out of order");
    if (id < h->record_count) weir_fail_job(call, "too few");
    for (int i = 0; i < h->copies; i++) weir_emit(call, &(entry){name});
}

static void count_received(weir_call *call, const void *record)
{
    ((heaping *)weir_context(call))->received_count++;
}

/* First the input is too large to be grouped in memory, and then the output to wait there. */
static void test_groups_in_no_order_stay_within_the_budget(void **state)
{
    static int32_t numbers[2000];
    for (int i = 0; i < 2000; i++) numbers[i] = i;
    heaping cases[] = {{7, 200000, 1}, {1500, 3000, 40}};
    for (heaping *h = cases; h < cases + COUNT_OF(cases); h++) {
        weir_job *job = quiet_job((weir_job_options){.threads = 3, .memory_budget_bytes = 6 << 20});
        weir_job_set(job, "weir.step.chunk-size", "40");
        weir_stream *seeds =
            weir_from_array(job, WEIR_TYPE(INT), numbers, (size_t)h->record_count / 100);
        weir_stream *dealt =
            weir_key_by(weir_flat_map(seeds, WEIR_TYPE(pair), deal_out, h), "left");
        weir_for_each(weir_group_reduce(dealt, NULL, WEIR_TYPE(entry), emit_wide_copies, h),
                      count_received, h);
        run_job(job);
        assert_int_equal(h->received_count, h->key_count * h->copies);
        weir_job_free(job);
    }
}

/* ---- Failures and misuse ---- */

static const table FEW = {{{"a", 1, 0}, {"b", -1, 1}, {"b", 2, 2}}, 3};

static void fail_negative_group(weir_call *call, weir_records *records)
{
    for (const entry *e; (e = weir_records_next(records));) {
        weir_emit(call, e);
        if (e->score < 0) weir_fail(call, "negative");
    }
}

static void fail_negative_pair(weir_call *call, const void *left, const void *right)
{
    weir_emit(call, left);
    if (((const entry *)right)->score < 0) weir_fail(call, "negative");
}

static void test_a_failure_sets_aside_its_group_or_pair(void **state)
{
    weir_job *job = quiet_job((weir_job_options){0});
    weir_stream *keyed = by_name(job, &FEW);
    const weir_results *joined =
        weir_collect(weir_join(keyed, keyed, WEIR_INNER_JOIN, NULL, fail_negative_pair, NULL));
    assert_int_equal(
        run(job, weir_group_reduce(keyed, NULL, NULL, fail_negative_group, NULL))->count, 1);
    assert_int_equal(joined->count, 3);
    assert_int_equal(weir_job_report(job)->set_aside_count, 3);
    weir_job_free(job);
}

static weir_stream *misuse(weir_job *job, int which)
{
    weir_stream *few = stream_of(job, &FEW), *keyed = weir_key_by(few, "name");
    weir_stream *endless =
        weir_key_by(weir_read(job, WEIR_TYPE(entry), WEIR_WITH({"connector", "datagen"})), "name");
    weir_stream *others = weir_key_by(weir_project(few, WEIR_TYPE(other), "name, id"), "name");
    switch (which) {
    case 0: return weir_sort(endless, "id");
    case 1: return weir_first(endless, 1, NULL);
    case 2: return weir_distinct(endless);
    case 3: return weir_join(keyed, endless, WEIR_INNER_JOIN, NULL, emit_ids, NULL);
    case 4: return weir_cross(endless, few, NULL, emit_ids, NULL);
    case 5: return weir_group_reduce(endless, NULL, NULL, number_first_few, NULL);
    case 6: return weir_co_group(keyed, endless, NULL, NULL, NULL, zip, NULL);
    case 7: return weir_union(weir_sort(few, "id"), endless);
    case 8: return weir_sort(few, "scroe");
    case 9: return weir_sort(few, "id down");
    case 10: return weir_project(few, WEIR_TYPE(pair), "id, name");
    case 11: return weir_project(few, WEIR_TYPE(pair), "id");
    case 12: return weir_join(keyed, weir_key_by(few, "id"), WEIR_INNER_JOIN, NULL, emit_ids, NULL);
    case 13: return weir_join(keyed, keyed, WEIR_INNER_JOIN, NULL, NULL, NULL);
    case 14: return weir_join(keyed, others, WEIR_LEFT_JOIN, WEIR_TYPE(other), NULL, NULL);
    default: return weir_co_group(few, keyed, NULL, NULL, NULL, zip, NULL);
    }
}

static void test_misuse_is_refused_by_name(void **state)
{
    static const char *const MESSAGES[] = {
        "weir_sort: it waits for the end of its input",
        "weir_first: it waits",
        "weir_distinct: it waits",
        "weir_join: it waits",
        "weir_cross: it waits",
        "weir_group_reduce: it waits",
        "weir_co_group: it waits",
        "weir_sort: it needs batch mode, but the job is streaming",
        "weir_sort: entry has no field 'scroe'",
        "weir_sort: only ASC or DESC",
        "weir_project: the field 'right' is INT, but 'name' of the input is STRING",
        "weir_project: pair has 2 fields, but the list has 1",
        "weir_join: one input's key is",
        "weir_join: both inputs have a field 'score'",
        "weir_join: 'other_id' is NULL for a record with no partner",
        "weir_co_group: each input needs a keyed stream",
    };
    for (size_t i = 0; i < COUNT_OF(MESSAGES); i++) {
        weir_job *job = quiet_job((weir_job_options){0});
        weir_collect(misuse(job, (int)i));
        weir_job_stop(job);
        weir_error err;
        assert_int_equal(weir_job_run(job, &err), WEIR_INVALID);
        if (!strstr(err.message, MESSAGES[i])) fail_msg("%zu: %s", i, err.message);
        weir_job_free(job);
    }
}

WEIR_RECORD(placed, (INT, id), (pair, at));

static void count_placed(weir_call *call, weir_records *records)
{
    size_t count;
    weir_records_take_all(records, &count);
    weir_emit(call, &(pair){*(const int32_t *)weir_current_key(call), (int32_t)count});
}

static void count_both(weir_call *call, weir_records *lefts, weir_records *rights)
{
    count_placed(call, rights);
}

static void test_a_key_may_lie_within_a_field(void **unused)
{
    static const placed ALL[] = {{1, {0, 7}}, {2, {0, 8}}, {3, {1, 7}}, {4, {1, 7}}};
    weir_job *job = weir_job_new(NULL);
    weir_stream *keyed = weir_key_by(weir_from_array(job, WEIR_TYPE(placed), ALL, 4), "at.right");
    const weir_results *kept[] = {
        weir_collect(weir_sort(weir_distinct(keyed), "id")),
        weir_collect(weir_sort(weir_first(keyed, 1, "id"), "id")),
    };
    const weir_results *counted[] = {
        weir_collect(
            weir_sort(weir_group_reduce(keyed, NULL, WEIR_TYPE(pair), count_placed, NULL), "left")),
        weir_collect(weir_sort(
            weir_co_group(keyed, keyed, NULL, NULL, WEIR_TYPE(pair), count_both, NULL), "left")),
    };
    run_job(job);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(kept[i]->count, 2);
        assert_memory_equal(kept[i]->records, ALL, 2 * sizeof(placed));
        assert_int_equal(counted[i]->count, 2);
        assert_memory_equal(counted[i]->records, ((pair[]){{7, 3}, {8, 1}}), 2 * sizeof(pair));
    }
    weir_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_join),
        cmocka_unit_test(test_join_by_names),
        cmocka_unit_test(test_cross_with_itself),
        cmocka_unit_test(test_sort),
        cmocka_unit_test(test_first),
        cmocka_unit_test(test_distinct),
        cmocka_unit_test(test_group_reduce),
        cmocka_unit_test(test_co_group),
        cmocka_unit_test(test_a_key_may_lie_within_a_field),
        cmocka_unit_test(test_one_group_may_be_larger_than_the_budget),
        cmocka_unit_test(test_groups_in_no_order_stay_within_the_budget),
        cmocka_unit_test(test_a_failure_sets_aside_its_group_or_pair),
        cmocka_unit_test(test_misuse_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
