/* Accumulators of each kind: across workers, restores, sources, sinks and rounds; then misuse. */
#include "ways.h"

#define ROWS 700
#define BUCKETS 7

typedef struct range {
    int64_t least, most;
} range;

static void widen(void *total, const void *other)
{
    range *r = total;
    const range *added = other;
    if (added->least < r->least) r->least = added->least;
    if (added->most > r->most) r->most = added->most;
}

static const weir_accumulator SUM = {"sum", WEIR_COUNTER}, HALVES = {"halves", WEIR_TOTAL},
                              RESTS = {"rests", WEIR_HISTOGRAM};
static const range NO_RANGE = {INT64_MAX, INT64_MIN};
static const weir_accumulator RANGE = {"range", WEIR_CUSTOM_ACCUMULATOR, sizeof(range), &NO_RANGE,
                                       widen};

static void add_to_all(weir_call *call, const void *record)
{
    int64_t number = *(const int64_t *)record;
    weir_counter_add(call, &SUM, number);
    weir_total_add(call, &HALVES, (double)number / 2);
    weir_histogram_add(call, &RESTS, -(number % BUCKETS));
    widen(weir_accumulator_edit(call, &RANGE), &(range){number, number});
}

static weir_job *with_all(weir_job *job)
{
    const weir_accumulator *all[] = {&SUM, &HALVES, &RESTS, &RANGE};
    for (size_t i = 0; i < COUNT_OF(all); i++) weir_job_add_accumulator(job, all[i]);
    return job;
}

/* The numbers from 1 to ROWS have each been added so many times. */
static void assert_totals(const weir_job *job, int64_t times)
{
    const int64_t sum = times * ROWS * (ROWS + 1) / 2;
    assert_int_equal(weir_counter_value(job, &SUM), sum);
    assert_true(weir_total_value(job, &HALVES) == (double)sum / 2);
    assert_memory_equal(weir_accumulator_value(job, &RANGE), (&(range){1, ROWS}), sizeof(range));
    size_t count;
    const weir_bucket *buckets = weir_histogram_value(job, &RESTS, &count);
    assert_int_equal(count, BUCKETS);
    for (int i = 0; i < BUCKETS; i++) {
        assert_int_equal(buckets[i].value, i + 1 - BUCKETS);
        assert_int_equal(buckets[i].count, times * ROWS / BUCKETS);
    }
}

static weir_stream *numbers(weir_job *job)
{
    static int64_t all[ROWS];
    for (int i = 0; i < ROWS; i++) all[i] = i + 1;
    return weir_from_array(job, WEIR_TYPE(BIGINT), all, ROWS);
}

static void add_and_emit(weir_call *call, const void *record)
{
    add_to_all(call, record);
    weir_emit(call, record);
}

static weir_stream *added(weir_stream *input)
{
    return weir_flat_map(input, NULL, add_and_emit, NULL);
}

static void check_each_way(void (*describe)(weir_job *job), int64_t times)
{
    FOR_EACH_WAY(w, STREAMING_WAYS)
    {
        weir_job_options options = w->options;
        options.checkpoint_folder = "state";
        int runs = 0;
        for (bool is_done = false; !is_done; options.threads = options.threads % 4 + 1, runs++) {
            weir_job *job = with_all(quiet_job(options));
            if (w->step_size) weir_job_set(job, "weir.step.size", w->step_size);
            if (w->step_limit) weir_job_set(job, "weir.step.limit", w->step_limit);
            describe(job);
            run_job(job);
            is_done = !weir_job_report(job)->was_stopped;
            if (is_done) assert_totals(job, times);
            weir_job_free(job);
        }
        assert_int_equal(runs > 1, w->step_limit != NULL);
        remove_tree("state");
    }
}

static void ignore(weir_call *call, const void *record)
{
}

static void describe_operators(weir_job *job)
{
    weir_stream *keyed = weir_key_by(added(numbers(job)), "*");
    weir_for_each(weir_process(keyed, &(weir_processor){.on_record = add_and_emit}), ignore, NULL);
}

static void operators_count_each_record_once(void **state)
{
    check_each_way(describe_operators, 2);
}

static weir_polled count_up(weir_call *call, void *state)
{
    int64_t *number = state;
    ++*number;
    add_and_emit(call, number);
    return *number == ROWS ? WEIR_FINISHED : WEIR_HAS_MORE;
}

static void describe_edges(weir_job *job)
{
    weir_stream *counted = weir_from_source(
        job, &(weir_source){WEIR_TYPE(BIGINT), .parallelism = 2, .is_bounded = true,
                            .poll = count_up, .state_bytes = sizeof(int64_t)});
    weir_to_sink(counted, &(weir_sink){.parallelism = 3, .write = add_to_all});
    weir_for_each(added(counted), add_to_all, NULL);
}

static void sources_and_sinks_do_too(void **state)
{
    check_each_way(describe_edges, 8);
}

static const weir_tag NUMBERS = {"numbers", WEIR_TYPE(BIGINT)};

static void describe_variable(weir_job *job)
{
    weir_for_each(weir_with_variable(added(numbers(job)), &NUMBERS, added(numbers(job))), ignore,
                  NULL);
}

static void a_variable_that_is_computed_again_counts_once(void **state)
{
    check_each_way(describe_variable, 2);
}

static void rounds_add_up(void **state)
{
    weir_job *job = with_all(quiet_job((weir_job_options){.threads = 3}));
    weir_loop *loop = weir_iterate(added(numbers(job)), 4);
    weir_collect(weir_loop_close(loop, added(weir_loop_input(loop)), NULL));
    run_job(job);
    assert_totals(job, 5);
    weir_job_free(job);
}

static void add_one(weir_call *call)
{
    weir_counter_add(call, &SUM, 1);
}

static void lifecycles_may_add(void **state)
{
    weir_job *job = with_all(quiet_job((weir_job_options){.threads = 3}));
    weir_collect(weir_with_lifecycle(weir_flat_map(numbers(job), NULL, ignore, NULL),
                                     &(weir_lifecycle){0, add_one, add_one}));
    run_job(job);
    assert_int_equal(weir_counter_value(job, &SUM), 6);
    weir_job_free(job);
}

static void add_much(weir_call *call, const void *record)
{
    bool takes_back = weir_context(call) && *(const int64_t *)record > ROWS / 2;
    weir_counter_add(call, &SUM, takes_back ? -INT64_MAX : INT64_MAX);
}

static void only_the_final_sum_must_fit(void **state)
{
    weir_job *job = with_all(quiet_job((weir_job_options){0}));
    weir_for_each(numbers(job), add_much, job);
    run_job(job);
    assert_int_equal(weir_counter_value(job, &SUM), 0);
    weir_job_free(job);

    job = with_all(quiet_job((weir_job_options){0}));
    weir_for_each(numbers(job), add_much, NULL);
    assert_job_fails(job, WEIR_BAD_DATA, "'sum' overflows");
}

static void add_to_the_wrong_kind(weir_call *call, const void *record)
{
    weir_counter_add(call, &HALVES, 1);
}

static void misuse_is_refused(void **state)
{
    const weir_job_options plain = {0};
    weir_job *job = quiet_job(plain);
    weir_collect(added(numbers(job)));
    assert_job_fails(job, WEIR_INVALID, "weir_counter_add: 'sum'");

    job = with_all(quiet_job(plain));
    weir_for_each(numbers(job), add_to_the_wrong_kind, NULL);
    assert_job_fails(job, WEIR_INVALID, "'halves' is of another kind");

    job = with_all(quiet_job(plain));
    weir_to_sink(numbers(job), &(weir_sink){.write = ignore, .flush = add_one});
    assert_job_fails(job, WEIR_INVALID, "`write`");

    job = with_all(quiet_job(plain));
    weir_job_add_accumulator(job, &(weir_accumulator){"sum", WEIR_TOTAL});
    assert_job_fails(job, WEIR_INVALID, "another accumulator is called 'sum'");

    job = quiet_job(plain);
    weir_job_add_accumulator(job, &(weir_accumulator){"own", WEIR_CUSTOM_ACCUMULATOR});
    assert_job_fails(job, WEIR_INVALID, "`merge`");
}

static void a_saved_one_cannot_change_its_kind(void **state)
{
    static const weir_accumulator OTHER = {"sum", WEIR_TOTAL};
    for (int run = 0; run < 2; run++) {
        weir_job *job = quiet_job((weir_job_options){.checkpoint_folder = "state"});
        weir_job_set(job, "weir.step.size", "1");
        weir_job_set(job, "weir.step.limit", "3");
        weir_job_add_accumulator(job, run ? &OTHER : &SUM);
        weir_for_each(numbers(job), ignore, NULL);
        if (run) {
            assert_job_fails(job, WEIR_INVALID, "'sum' was saved with another kind");
        } else {
            run_job(job);
            weir_job_free(job);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(operators_count_each_record_once),
        TEST(sources_and_sinks_do_too),
        TEST(a_variable_that_is_computed_again_counts_once),
        TEST(rounds_add_up),
        TEST(lifecycles_may_add),
        TEST(only_the_final_sum_must_fit),
        TEST(misuse_is_refused),
        TEST(a_saved_one_cannot_change_its_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
