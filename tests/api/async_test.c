/* Async I/O, against a thread that answers in a random order. Records are (number, time, results).
 */
#include <pthread.h>
#include <sched.h>

#include "ways.h"

#define RECORD_COUNT 300
#define CAPACITY 8

typedef struct asked {
    weir_request request;
    triple record;
} asked;

typedef struct service {
    pthread_mutex_t lock;
    asked waiting[CAPACITY];
    int waiting_count, most_waiting, request_count;
    atomic_bool is_closed;
    bool is_unordered;
    triple records[RECORD_COUNT];
    triples got;
} service;

static service the = {PTHREAD_MUTEX_INITIALIZER};

static void *answer_at_random(void *unused)
{
    for (uint64_t seed = 1; !the.is_closed; sched_yield()) {
        pthread_mutex_lock(&the.lock);
        /* It lets a few gather, so that there is something to reorder. */
        if (the.waiting_count > (draw(&seed, 20) ? CAPACITY / 2 : 0)) {
            asked *a = &the.waiting[draw(&seed, the.waiting_count)];
            triple results[] = {{a->record.a, a->record.b, 0}, {a->record.a, a->record.b, 1}};
            weir_request_complete(a->request, results, (size_t)a->record.c);
            *a = the.waiting[--the.waiting_count];
        }
        pthread_mutex_unlock(&the.lock);
    }
    return NULL;
}

static void ask_service(weir_call *call, const void *record, weir_request request)
{
    pthread_mutex_lock(&the.lock);
    if (the.waiting_count == CAPACITY)
        weir_fail_job(call, "over capacity");
    else
        the.waiting[the.waiting_count++] = (asked){request, *(const triple *)record};
    if (the.waiting_count > the.most_waiting) the.most_waiting = the.waiting_count;
    the.request_count++;
    pthread_mutex_unlock(&the.lock);
}

static void hang_up(weir_call *call)
{
    pthread_mutex_lock(&the.lock);
    the.waiting_count = 0;
    pthread_mutex_unlock(&the.lock);
}

static void check_time(weir_call *call, const void *record)
{
    const triple *r = record;
    if (weir_timestamp(call) != r->b || weir_watermark(call) >= r->b)
        weir_fail_job(call, "%ld is late", r->a);
    weir_emit(call, r);
}

static void describe(weir_job *job, void *unused)
{
    weir_stream *all = weir_with_timestamps(
        weir_from_array(job, WEIR_TYPE(triple), the.records, RECORD_COUNT), &(weir_time){"b"});
    weir_async_options options = {NULL, ask_service, .is_unordered = the.is_unordered,
                                  .capacity = CAPACITY};
    weir_stream *answers =
        weir_with_lifecycle(weir_async(all, &options), &(weir_lifecycle){.close = hang_up});
    weir_for_each(
        weir_process(weir_key_by(answers, ""), &(weir_processor){.on_record = check_time}),
        gather_triple, &the.got);
}

static void check(way w)
{
    static triples expected;
    the.got.count = expected.count = 0;
    the.request_count = 0;
    for (const triple *r = the.records; r < the.records + RECORD_COUNT; r++)
        for (int k = 0; k < r->c; k++) add_triple(&expected, (triple){r->a, r->b, k});
    run_in(w, describe, NULL);
    assert_true(w.step_limit ? the.request_count >= RECORD_COUNT
                             : the.request_count == RECORD_COUNT);
    if (!the.is_unordered) {
        assert_same_triples(&the.got, &expected);
        return;
    }
    /* The first record of a time comes before the watermark that it raises. */
    for (size_t i = 1; w.options.mode == WEIR_STREAMING && i < the.got.count; i++)
        assert_true((the.got.items[i - 1].a + 9) / 10 <= (the.got.items[i].a + 9) / 10);
    assert_same_in_any_order(&the.got, &expected);
}

static void results_come_once_and_in_order(void **unused)
{
    uint64_t seed = 1;
    for (int i = 0; i < RECORD_COUNT; i++) the.records[i] = (triple){i, i / 10, draw(&seed, 3)};
    pthread_t thread;
    pthread_create(&thread, NULL, answer_at_random, NULL);
    for (int i = 0; i < 2; i++) {
        the.is_unordered = i;
        FOR_EACH_WAY(w, STREAMING_WAYS) check(*w);
        check((way){{.mode = WEIR_BATCH, .threads = 2}});
        check((way){{.mode = WEIR_BATCH, .threads = 1}, "1", "70"});
    }
    the.is_closed = true;
    pthread_join(thread, NULL);
    assert_int_equal(the.most_waiting, CAPACITY);
}

/* ---- With no thread ---- */

static const triple THREE[] = {{0}, {1}, {2}};
static int attempt_counts[3];
static weir_request first_request;

static void describe_three(weir_job *job, void *options)
{
    weir_stream *all = weir_from_array(job, WEIR_TYPE(triple), THREE, COUNT_OF(THREE));
    weir_for_each(weir_async(all, options), gather_triple, &the.got);
}

static weir_job *job_of_three(weir_job_options how, weir_async_options options)
{
    the.got.count = 0;
    memset(attempt_counts, 0, sizeof attempt_counts);
    weir_job *job = quiet_job(how);
    describe_three(job, &options);
    return job;
}

static void assert_gives(weir_job *job, int64_t set_aside_count, const triple *expected,
                         size_t count)
{
    run_job(job);
    assert_int_equal(weir_job_report(job)->set_aside_count, set_aside_count);
    assert_int_equal(the.got.count, count);
    assert_memory_equal(the.got.items, expected, count * sizeof *expected);
    weir_job_free(job);
}

/* Record n fails 2n times, every other time by being empty. */
static void be_flaky(weir_call *call, const void *record, weir_request request)
{
    int64_t n = ((const triple *)record)->a, attempt = ++attempt_counts[n];
    if (attempt > 2 * n)
        weir_request_complete(request, &(triple){n, attempt}, 1);
    else if (attempt % 2)
        weir_request_fail(request, "attempt %ld", attempt);
    else
        weir_request_complete(request, NULL, 0);
    if (weir_request_complete(request, record, 1)) weir_fail_job(call, "it took a second answer");
}

static void stand_in(weir_call *call, const void *record, const char *reason)
{
    if (reason)
        weir_fail(call, "%s", reason);
    else
        weir_emit(call, &(triple){((const triple *)record)->a, -1,
                                  weir_request_complete(first_request, record, 1)});
}

static void failures_are_tried_again(void **unused)
{
    const weir_job_options how = {0};
    weir_async_options o = {NULL, be_flaky, .retries = {4, 1, 2, 3, .if_empty = true}};
    assert_gives(job_of_three(how, o), 0, (triple[]){{0, 1}, {1, 3}, {2, 5}}, 3);
    o.retries.if_empty = false;
    assert_gives(job_of_three(how, o), 0, (triple[]){{0, 1}}, 1);
    o.retries = (weir_retries){2, .if_empty = true};
    assert_job_fails(job_of_three(how, o), WEIR_IO,
                     "weir_async: a request has failed, at attempt 3: attempt 3");
    o.on_failure = stand_in;
    assert_gives(job_of_three(how, o), 1, (triple[]){{0, 1}, {1, 3}}, 2);
    o.retries = (weir_retries){1, .delay_ms = 100000};
    o.timeout_ms = 20;
    assert_gives(job_of_three(how, o), 0, (triple[]){{0, 1}, {1, -1}, {2, -1}}, 3);
}

static void ignore_the_first(weir_call *call, const void *record, weir_request request)
{
    if (((const triple *)record)->a)
        weir_request_complete(request, record, 1);
    else
        first_request = request;
}

static void a_request_may_time_out(void **unused)
{
    const weir_job_options how = {0};
    weir_async_options o = {NULL, ignore_the_first, .timeout_ms = 20};
    assert_job_fails(job_of_three(how, o), WEIR_IO, "no answer for 20 ms");
    o.on_failure = stand_in;
    assert_gives(job_of_three(how, o), 0, (triple[]){{0, -1, false}, {1}, {2}}, 3);
    first_request = (weir_request){0};
}

static void refuse_the_second(weir_call *call, const void *record, weir_request request)
{
    weir_request_complete(request, record, 1);
    if (((const triple *)record)->a == 1) weir_fail(call, "no");
}

static void emit_at_once(weir_call *call, const void *record, weir_request request)
{
    weir_emit(call, record);
}

static void a_request_may_set_its_record_aside_but_not_emit(void **unused)
{
    const weir_job_options how = {0};
    assert_gives(job_of_three(how, (weir_async_options){NULL, refuse_the_second}), 1,
                 (triple[]){{0}, {2}}, 2);
    assert_job_fails(job_of_three(how, (weir_async_options){NULL, emit_at_once}), WEIR_INVALID,
                     "cannot emit");
    assert_job_fails(job_of_three(how, (weir_async_options){0}), WEIR_INVALID,
                     "weir_async: `options->on_request` is NULL");
    assert_job_fails(job_of_three(how, (weir_async_options){NULL, emit_at_once, .capacity = -1}),
                     WEIR_INVALID, "`capacity` is -1");
}

static void stop_without_the_first(weir_call *call, const void *record, weir_request request)
{
    ignore_the_first(call, record, request);
    weir_job_stop(*(weir_job **)weir_context(call));
}

static void answer_and_count(weir_call *call, const void *record, weir_request request)
{
    attempt_counts[((const triple *)record)->a]++;
    weir_request_complete(request, record, 1);
}

static void a_job_that_resumes_asks_again_for_what_had_not_come_out(void **unused)
{
    char folder[] = "/tmp/weir-test-XXXXXX";
    const weir_job_options how = {.mode = WEIR_STREAMING, .checkpoint_folder = mkdtemp(folder)};
    weir_job *job = job_of_three(how, (weir_async_options){NULL, stop_without_the_first,
                                                           .is_unordered = true, .context = &job});
    run_job(job);
    assert_false(weir_request_complete(first_request, THREE, 1));
    assert_int_equal(the.got.count, 2);
    weir_job_free(job);
    first_request = (weir_request){0};
    assert_gives(job_of_three(how, (weir_async_options){NULL, answer_and_count}), 0, THREE, 1);
    assert_memory_equal(attempt_counts, ((int[]){1, 0, 0}), sizeof attempt_counts);
    remove_tree(folder);
}

static void a_drained_job_waits_for_its_answers(void **unused)
{
    weir_async_options o = {NULL, stop_without_the_first, stand_in, .timeout_ms = 20};
    weir_job *job;
    o.context = &job;
    job = job_of_three((weir_job_options){.mode = WEIR_STREAMING}, o);
    weir_job_set(job, "weir.state.drain", "true");
    assert_gives(job, 0, (triple[]){{0, -1}, {1}, {2}}, 3);
    first_request = (weir_request){0};
}

static void stop_when_full(weir_call *call, const void *record, const char *reason)
{
    weir_job_stop(weir_context(call));
}

static void never_answer(weir_call *call, const void *record, weir_request request)
{
}

static void a_full_operator_holds_the_input_back(void **unused)
{
    weir_job *job = quiet_job((weir_job_options){.mode = WEIR_STREAMING});
    weir_job_set(job, "weir.step.size", "1");
    weir_stream *all = weir_from_array(job, WEIR_TYPE(triple), the.records, RECORD_COUNT);
    weir_collect(
        weir_async(all, &(weir_async_options){NULL, never_answer, stop_when_full, .capacity = 5,
                                              .timeout_ms = 100, .context = job}));
    run_job(job);
    assert_in_range(weir_job_report(job)->record_count, 1, 7);
    weir_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_come_once_and_in_order),
        cmocka_unit_test(failures_are_tried_again),
        cmocka_unit_test(a_request_may_time_out),
        cmocka_unit_test(a_request_may_set_its_record_aside_but_not_emit),
        cmocka_unit_test(a_job_that_resumes_asks_again_for_what_had_not_come_out),
        cmocka_unit_test(a_drained_job_waits_for_its_answers),
        cmocka_unit_test(a_full_operator_holds_the_input_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
