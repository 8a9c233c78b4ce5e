/* Jobs, and the operators of stream.h. */
#include <glob.h>
#include <pthread.h>
#include <signal.h>

#include "ways.h"

#define NUMBER_COUNT 3000

static triple numbers[NUMBER_COUNT];

/* Each is (its number modulo 7, its number, 1). */
static weir_stream *first_numbers(weir_job *job, size_t count)
{
    return weir_from_array(job, WEIR_TYPE(triple), numbers, count);
}

static weir_stream *timed(weir_stream *s)
{
    return weir_with_timestamps(s, &(weir_time){"b"});
}

static void pass_on(weir_call *call, const void *record)
{
    weir_emit(call, record);
}

static int64_t sum_of_b(const weir_results *results)
{
    int64_t sum = 0;
    for (size_t i = 0; i < results->count; i++) sum += ((const triple *)results->records)[i].b;
    return sum;
}

/* ---- Record by record, in every way ---- */

static const weir_tag ODD = {"odd", WEIR_TYPE(triple)}, UNREAD = {"unread", WEIR_TYPE(INT)};

typedef struct outputs {
    triples main, side;
} outputs;

static void stamp(weir_call *call, const void *record, void *out)
{
    const triple *t = record;
    *(triple *)out = (triple){t->a, t->b, weir_timestamp(call)};
}

static bool is_not_third(weir_call *call, const void *record)
{
    return ((const triple *)record)->b % 3;
}

/* What it has emitted for a multiple of five, to either output, is taken back. */
static void fan_out(weir_call *call, const void *record)
{
    const triple *t = record;
    for (int64_t i = 0; i < t->a; i++) weir_emit(call, &(triple){i, t->b, t->c});
    if (t->b % 2) weir_emit_to(call, &ODD, t);
    weir_emit_to(call, &UNREAD, &(int32_t){0});
    if (t->b % 5 == 0) weir_fail(call, "a multiple of five");
}

static void describe_chain(weir_job *job, void *context)
{
    outputs *got = context;
    weir_stream *s = weir_map(timed(first_numbers(job, 200)), NULL, stamp, NULL);
    s = weir_flat_map(weir_filter(s, is_not_third, NULL), NULL, fan_out, NULL);
    weir_for_each(s, gather_triple, &got->main);
    weir_for_each(weir_side_output(s, &ODD), gather_triple, &got->side);
}

static void a_chain_keeps_order_and_takes_back_what_fails(void **state)
{
    static outputs expected, got;
    int64_t failed_count = 0;
    for (int64_t n = 0; n < 200; n++) {
        failed_count += n % 3 && n % 5 == 0;
        if (n % 3 == 0 || n % 5 == 0) continue;
        for (int64_t i = 0; i < n % 7; i++) add_triple(&expected.main, (triple){i, n, n});
        if (n % 2) add_triple(&expected.side, (triple){n % 7, n, n});
    }
    FOR_EACH_WAY(w, STREAMING_WAYS)
    {
        got.main.count = got.side.count = 0;
        assert_int_equal(run_in(*w, describe_chain, &got), failed_count);
        assert_same_triples(&got.main, &expected.main);
        assert_same_triples(&got.side, &expected.side);
    }
}

/* ---- Batch by batch ---- */

static void double_all(weir_call *call, const void *records, void *out, size_t count)
{
    const triple *given = records;
    if (count > 1024) weir_fail_job(call, "%zu records", count);
    for (size_t i = 0; i < count; i++) {
        ((triple *)out)[i].b = 2 * given[i].b;
        if (given[i].b == 1500) weir_fail_row(call, (uint32_t)i, "the middle one");
    }
}

static void emit_backwards(weir_call *call, const void *records, size_t count)
{
    for (size_t i = count; i--;) {
        weir_focus(call, i);
        weir_emit(call, (const triple *)records + i);
    }
}

static void batches_fail_by_row_and_keep_timestamps(void **state)
{
    weir_job *job = quiet_job((weir_job_options){.threads = 3});
    weir_stream *s =
        weir_map_batch(timed(first_numbers(job, NUMBER_COUNT)), NULL, double_all, NULL);
    const weir_results *results =
        weir_collect(weir_process(s, &(weir_processor){.on_batch = emit_backwards}));
    run_job(job);
    assert_int_equal(results->count, NUMBER_COUNT - 1);
    assert_int_equal(sum_of_b(results), NUMBER_COUNT * (NUMBER_COUNT - 1) - 3000);
    for (size_t i = 0; i < results->count; i++)
        assert_int_equal(((const triple *)results->records)[i].b, 2 * results->timestamps_ms[i]);
    assert_non_null(
        strstr(weir_job_report(job)->first_set_aside, "weir_map_batch: the middle one"));
    weir_job_free(job);
}

static void emit_and_fail(weir_call *call, const void *records, size_t count)
{
    weir_emit(call, records);
    weir_fail(call, "all of it");
}

static void a_batch_may_fail_whole(void **state)
{
    weir_job *job = quiet_job((weir_job_options){0});
    const weir_results *results = weir_collect(
        weir_process(first_numbers(job, 10), &(weir_processor){.on_batch = emit_and_fail}));
    run_job(job);
    assert_int_equal(results->count, 0);
    assert_int_equal(weir_job_report(job)->set_aside_count, 10);
    weir_job_free(job);
}

/* ---- Keys, timers and two inputs ---- */

static void remainder_of(weir_call *call, const void *record, void *out)
{
    *(int32_t *)out = *(const int32_t *)record % 2;
}

static void a_computed_key_serves_a_total(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *all = weir_from_array(job, WEIR_TYPE(INT), (int32_t[]){1, 20, 3, 40}, 4);
    const weir_results *sums =
        weir_collect(weir_sum(weir_key_by_function(all, WEIR_TYPE(INT), remainder_of, NULL), "*"));
    run_job(job);
    assert_int_equal(sums->count, 2);
    const int32_t *sum = sums->records;
    assert_true(sum[0] + sum[1] == 64 && sum[0] * sum[1] == 240);
    weir_job_free(job);
}

static void describe_rekeying(weir_job *job, void *got)
{
    weir_stream *totals = weir_sum(weir_key_by(first_numbers(job, 200), "a"), "c");
    weir_for_each(weir_process(weir_key_by(totals, ""), &(weir_processor){.on_record = pass_on}),
                  gather_triple, got);
}

static void one_key_restores_the_order_of_the_input(void **state)
{
    static triples expected, got;
    for (int64_t n = 0; n < 200; n++) add_triple(&expected, (triple){n % 7, n % 7, n / 7 + 1});
    FOR_EACH_WAY(w, STREAMING_WAYS)
    {
        got.count = 0;
        run_in(*w, describe_rekeying, &got);
        assert_same_triples(&got, &expected);
    }
}

static void set_alarms(weir_call *call, const void *record)
{
    int64_t time = weir_timestamp(call);
    weir_timer_set(call, WEIR_EVENT_TIME, time + 10);
    weir_timer_set(call, WEIR_EVENT_TIME, time + 10);
    if (time % 4 == 0) weir_timer_delete(call, WEIR_EVENT_TIME, time + 3); /* the one before */
}

static void ring(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_emit(call,
              &(triple){*(const int64_t *)weir_current_key(call), time_ms, weir_watermark(call)});
}

static void describe_alarms(weir_job *job, void *got)
{
    weir_processor alarms = {.on_record = set_alarms, .on_timer = ring};
    weir_for_each(weir_process(weir_key_by(timed(first_numbers(job, 200)), "a"), &alarms),
                  gather_triple, got);
}

static void timers_fire_once_and_in_order(void **state)
{
    static triples expected, got;
    for (int64_t n = 0; n < 200; n++)
        if ((n + 7) % 4 || n + 7 >= 200)
            add_triple(&expected,
                       (triple){n % 7, n + 10, n + 11 < 200 ? n + 10 : WEIR_END_OF_TIME});
    FOR_EACH_WAY(w, STREAMING_WAYS)
    {
        got.count = 0;
        run_in(*w, describe_alarms, &got);
        assert_same_triples(&got, &expected);
    }
}

static void set_clock_timer(weir_call *call, const void *record)
{
    weir_timer_set(call, WEIR_PROCESSING_TIME, weir_processing_time(call) + 20);
}

static void close_inbox(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_emit(call, &(triple){clock, weir_processing_time(call) > time_ms, weir_timestamp(call)});
    weir_inbox_close(weir_context(call));
}

static void the_clock_fires_timers_while_nothing_comes(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_inbox *inbox = weir_inbox_new(job, WEIR_TYPE(triple), 0);
    weir_processor p = {.on_record = set_clock_timer, .on_timer = close_inbox, .context = inbox};
    const weir_results *results =
        weir_collect(weir_process(weir_key_by(weir_from_inbox(inbox), "a"), &p));
    assert_int_equal(weir_inbox_push(inbox, numbers, 1), WEIR_OK);
    run_job(job);
    assert_int_equal(results->count, 1);
    assert_memory_equal(results->records, (&(triple){WEIR_PROCESSING_TIME, true, WEIR_NO_TIME}),
                        sizeof(triple));
    weir_job_free(job);
}

static const weir_state BALANCE = {"balance", WEIR_TYPE(BIGINT)};

static void deposit(weir_call *call, const void *record)
{
    *(int64_t *)weir_state_edit(call, &BALANCE) += ((const triple *)record)->b;
    weir_timer_set(call, WEIR_EVENT_TIME, WEIR_END_OF_TIME);
}

static void charge(weir_call *call, const void *record)
{
    *(int64_t *)weir_state_edit(call, &BALANCE) -= 100;
}

static void tell_balance(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_emit(call, &(triple){.b = *(const int64_t *)weir_state_get(call, &BALANCE)});
}

static void two_inputs_share_state_and_a_union_has_both(void **state)
{
    weir_job *job = streaming_job(2);
    weir_stream *deposits = weir_union(first_numbers(job, 14), first_numbers(job, 7));
    weir_stream *charges = weir_from_array(job, WEIR_TYPE(BIGINT), (int64_t[]){3, 3, 99}, 3);
    weir_processor bank = {
        .on_record = deposit, .on_second = charge, .on_timer = tell_balance, .states = {&BALANCE}};
    const weir_results *results =
        weir_collect(weir_connect(weir_key_by(deposits, "a"), weir_key_by(charges, "*"), &bank));
    run_job(job);
    assert_int_equal(results->count, 7);
    assert_int_equal(sum_of_b(results), 91 + 21 - 200);
    weir_job_free(job);
}

/* ---- However many read a stream, its callbacks are made once ---- */

static void count_call(weir_call *call, const void *record)
{
    ++*(atomic_int *)weir_context(call);
    weir_emit(call, record);
}

static void emit_left(weir_call *call, const void *left, const void *right)
{
    weir_emit(call, left);
}

static weir_stream *joined(weir_stream *left, weir_stream *right)
{
    return weir_join(weir_key_by(left, "b"), weir_key_by(right, "b"), WEIR_INNER_JOIN, NULL,
                     emit_left, NULL);
}

static void callbacks_are_not_repeated_for_joins_or_sinks(void **state)
{
    enum { SOURCE_COUNT = 3, SINK_COUNT = 3 };
    for (uint64_t trial = 0; trial < seed_count(40); trial++) {
        uint64_t seed = trial;
        weir_job *job = weir_job_new(&(weir_job_options){.threads = 2});
        atomic_int calls[SOURCE_COUNT] = {0};
        weir_stream *streams[SOURCE_COUNT + 4];
        int64_t sizes[COUNT_OF(streams)];
        for (int64_t i = 0; i < (int64_t)COUNT_OF(streams); i++) {
            if (i < SOURCE_COUNT) {
                sizes[i] = 1 + draw(&seed, 100);
                streams[i] = weir_flat_map(first_numbers(job, (size_t)sizes[i]), NULL, count_call,
                                           &calls[i]);
                continue;
            }
            int64_t left = draw(&seed, i), right = draw(&seed, i);
            sizes[i] = sizes[left] < sizes[right] ? sizes[left] : sizes[right];
            streams[i] = joined(streams[left], streams[right]);
        }
        const weir_results *results[SINK_COUNT];
        int64_t picked[SINK_COUNT];
        for (int i = 0; i < SINK_COUNT; i++) {
            picked[i] = draw(&seed, COUNT_OF(streams));
            results[i] = weir_collect(streams[picked[i]]);
        }
        run_job(job);
        for (int i = 0; i < SINK_COUNT; i++) assert_int_equal(results[i]->count, sizes[picked[i]]);
        for (int i = 0; i < SOURCE_COUNT; i++) assert_true(calls[i] == 0 || calls[i] == sizes[i]);
        weir_job_free(job);
    }
}

/* ---- Failing ---- */

static void fail_on_five(weir_call *call, const void *record)
{
    if (((const triple *)record)->b == 5) weir_fail(call, "not %d", 5);
}

static void a_job_says_what_it_has_set_aside(void **state)
{
    weir_job *job = weir_job_new(&(weir_job_options){.name = "picky"});
    weir_collect(
        weir_with_name(weir_flat_map(first_numbers(job, 10), NULL, fail_on_five, NULL), "sieve"));
    assert_job_fails(
        job, WEIR_SET_ASIDE,
        "set aside 1 record of 10 in picky.rejects.jsonl; the first: array:6: sieve: not 5");
    assert_int_equal(access("picky.rejects.jsonl", R_OK), 0);

    job = quiet_job((weir_job_options){0});
    weir_job_set(job, "weir.rejects.strict", "true");
    weir_collect(weir_flat_map(first_numbers(job, 10), NULL, fail_on_five, NULL));
    assert_job_fails(job, WEIR_BAD_DATA, "stopped at the first bad record");
}

typedef struct lives {
    atomic_int opened, closed;
    int most_opened;
} lives;

static void open_worker(weir_call *call)
{
    lives *all = weir_context(call);
    if (all->opened == all->most_opened) {
        weir_fail(call, "no more");
        return;
    }
    all->opened++;
    *(int *)weir_local(call) = weir_worker_index(call) + 1;
}

static void close_worker(weir_call *call)
{
    ((lives *)weir_context(call))->closed +=
        *(int *)weir_local(call) == weir_worker_index(call) + 1;
}

static void give_up(weir_call *call, const void *record)
{
    weir_emit(call, record);
    if (((const triple *)record)->b == 2000) weir_fail_job(call, "enough at %d", 2000);
}

static void a_job_that_fails_closes_its_workers_and_commits_nothing(void **state)
{
    for (int most = 2; most <= 3; most++) {
        lives all = {.most_opened = most};
        weir_job *job = weir_job_new(&(weir_job_options){.threads = 3});
        weir_job_set(job, "weir.step.size", "1000");
        weir_stream *s = weir_flat_map(first_numbers(job, NUMBER_COUNT), NULL, give_up, &all);
        weir_with_lifecycle(s, &(weir_lifecycle){sizeof(int), open_worker, close_worker});
        weir_write(s, WEIR_WITH({"connector", "filesystem"}, {"path", "out"}, {"format", "csv"}));
        assert_job_fails(job, WEIR_BAD_DATA,
                         most == 2 ? "no more, in weir_flat_map"
                                   : "enough at 2000, in weir_flat_map");
        assert_true(all.opened == most && all.closed == most);
        assert_true(access("out", F_OK) != 0 || rmdir("out") == 0);
    }
}

static void hoard(weir_call *call, const void *record)
{
    weir_alloc(call, (size_t)1 << 30);
}

static void running_out_of_memory_is_an_error(void **state)
{
    weir_job *job = weir_job_new(&(weir_job_options){.memory_budget_bytes = 64 << 20});
    weir_collect(weir_flat_map(first_numbers(job, 1), NULL, hoard, NULL));
    assert_job_fails(job, WEIR_NOMEM, "in weir_flat_map; raise 'weir.memory.budget'");
}

static void a_closed_output_does_not_end_the_program(void **state)
{
    int ends[2] = {-1, -1}, kept = dup(STDOUT_FILENO);
    assert_true(kept >= 0 && pipe(ends) == 0);
    signal(SIGPIPE, SIG_DFL);
    fflush(stdout);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[0]);
    close(ends[1]);
    weir_job *job = weir_job_new(&(weir_job_options){.threads = 1});
    weir_print(first_numbers(job, 1));
    weir_status status = weir_job_run(job, NULL);
    dup2(kept, STDOUT_FILENO);
    close(kept);
    weir_job_free(job);
    assert_int_equal(status, WEIR_CLOSED);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    assert_false(sigismember(&blocked, SIGPIPE));
}

/* ---- Misuse ---- */

static weir_stream *misdescribe(weir_job *job, int which)
{
    weir_stream *s = first_numbers(job, 3), *keyed = weir_key_by(s, "a");
    weir_stream *texts = weir_from_array(job, WEIR_TYPE(STRING), NULL, 0);
    weir_processor two = {.on_record = pass_on, .on_second = pass_on};
    weir_windows tens = {WEIR_TUMBLING, .size_ms = 10};
    switch (which) {
    case 0: return weir_map(s, NULL, NULL, NULL);
    case 1: return weir_union(s, texts);
    case 2: return weir_union(s, NULL);
    case 3: return weir_key_by(s, "a, d");
    case 4: return weir_process(s, &(weir_processor){.on_record = pass_on, .states = {&BALANCE}});
    case 5: return weir_process(s, &(weir_processor){.on_record = pass_on, .on_timer = ring});
    case 6: return weir_process(keyed, &(weir_processor){.on_batch = emit_backwards});
    case 7: return weir_process(s, &two);
    case 8: return weir_connect(keyed, s, &two);
    case 9: return weir_connect(keyed, weir_key_by(texts, "*"), &two);
    case 10: return weir_window_sum(keyed, &tens, "b");
    case 11: return weir_side_output(weir_filter(s, is_not_third, NULL), &ODD);
    case 12: return weir_with_lifecycle(keyed, &(weir_lifecycle){0});
    case 13: return weir_with_lifecycle(timed(s), &(weir_lifecycle){0});
    case 14: return weir_side_output(weir_sum(weir_key_by(s, "a, b"), "c"), &ODD);
    case 15:
        return weir_side_output(weir_window_sum(weir_key_by(timed(s), "a, b"), &tens, "c"), &ODD);
    case 16:
        tens.late = &ODD;
        return weir_side_output(weir_window_sum(timed(s), &tens, "c"),
                                &(weir_tag){"odd", WEIR_TYPE(INT)});
    default: weir_job_set(job, "weir.treads", "2"); return weir_key_by(s, "a");
    }
}

static void a_wrong_description_is_refused_by_name(void **state)
{
    static const char *const MESSAGES[] = {
        "weir_map: `map` is NULL",
        "weir_union: one stream is of triple and the other of STRING",
        "weir_union: one of its inputs is NULL",
        "weir_key_by: triple has no field 'd'",
        "weir_process: the value state 'balance' needs a keyed stream",
        "weir_process: a timer needs a keyed stream",
        "weir_process: `on_batch` is for streams that are neither keyed nor broadcast",
        "weir_process: `on_second` is for weir_connect",
        "weir_connect: each input needs a keyed stream",
        "weir_connect: one input's key is",
        "_sum: an event-time window needs timestamps, and the stream from weir_from_array has none",
        "weir_side_output: weir_filter has no side outputs",
        "weir_with_lifecycle: weir_key_by has no lifecycle",
        "weir_with_lifecycle: weir_with_timestamps has no lifecycle",
        "weir_side_output: weir_sum emits nothing to 'odd'",
        "weir_side_output: weir_window_sum emits nothing to 'odd'",
        "weir_side_output: two tags that are named 'odd' have different types",
        "weir_job_set: the setting 'weir.treads' is unknown",
    };
    for (int i = 0; i < (int)COUNT_OF(MESSAGES); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_stream *s = misdescribe(job, i);
        assert_null(s);
        /* The first error sticks. */
        assert_int_equal(weir_collect(weir_sum(weir_key_by(s, "none"), "none"))->count, 0);
        assert_null(first_numbers(job, 1));
        assert_null(weir_job_explain(job));
        assert_job_fails(job, WEIR_INVALID, MESSAGES[i]);
    }
}

static void misbehave(weir_call *call, const void *record)
{
    switch (*(int *)weir_context(call)) {
    case 0: weir_timer_set(call, WEIR_EVENT_TIME, 0); break;
    case 1: weir_current_key(call); break;
    case 2: weir_state_get(call, &BALANCE); break;
    case 3: weir_focus(call, 0); break;
    case 4: weir_emit(call, NULL); break;
    case 5: weir_emit_to(call, &(weir_tag){"odd", WEIR_TYPE(INT)}, record); break;
    case 6: weir_current_window(call); break;
    default: weir_emit_watermark(call, 0);
    }
}

static void a_call_that_is_out_of_place_fails_the_job_by_name(void **state)
{
    static const char *const NAMES[] = {
        "weir_timer_set", "weir_current_key", "weir_state_get",      "weir_focus",
        "weir_emit:",     "weir_emit_to",     "weir_current_window", "weir_emit_watermark"};
    for (int i = 0; i < (int)COUNT_OF(NAMES); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_collect(
            weir_side_output(weir_flat_map(first_numbers(job, 1), NULL, misbehave, &i), &ODD));
        assert_job_fails(job, WEIR_INVALID, NAMES[i]);
    }
}

static void a_job_runs_once_and_on_its_own_streams(void **state)
{
    weir_job *job = weir_job_new(NULL), *other = weir_job_new(NULL);
    weir_stream *s = first_numbers(job, 1);
    weir_union(first_numbers(other, 1), s);
    assert_job_fails(other, WEIR_INVALID, "weir_union: its inputs belong to different jobs");
    weir_collect(s);
    run_job(job);
    assert_job_fails(job, WEIR_INVALID, "weir_job_run: the job has run already");

    job = weir_job_new(NULL);
    first_numbers(job, 1);
    assert_job_fails(job, WEIR_INVALID, "weir_job_run: the job has no sink");
    weir_print(first_numbers(NULL, 1));
    assert_job_fails(NULL, WEIR_NOMEM, "weir_job_new: out of memory");
}

/* ---- Several jobs, and savepoints ---- */

typedef struct runner {
    pthread_t thread;
    weir_job *job;
    weir_inbox *inbox;
    const weir_results *totals;
    weir_error err;
} runner;

static void *run_on_thread(void *context)
{
    runner *r = context;
    weir_job_run(r->job, &r->err);
    return NULL;
}

static void several_jobs_run_at_once_and_fail_alone(void **state)
{
    runner all[4];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        runner *r = &all[i];
        r->job = streaming_job(2);
        r->inbox = weir_inbox_new(r->job, WEIR_TYPE(triple), 16);
        weir_stream *s =
            weir_flat_map(weir_from_inbox(r->inbox), NULL, i ? pass_on : give_up, NULL);
        r->totals = weir_collect(weir_sum(weir_key_by(s, ""), "b"));
        assert_int_equal(pthread_create(&r->thread, NULL, run_on_thread, r), 0);
    }
    /* The inboxes are small, so no job gets far ahead of the others. */
    for (size_t at = 0; at < NUMBER_COUNT; at += 100)
        for (size_t i = 0; i < COUNT_OF(all); i++)
            weir_inbox_push(all[i].inbox, numbers + at, 100 - i);
    for (int64_t i = 0; i < (int64_t)COUNT_OF(all); i++) {
        runner *r = &all[i];
        weir_inbox_close(r->inbox);
        pthread_join(r->thread, NULL);
        assert_int_equal(r->err.code, i ? WEIR_OK : WEIR_BAD_DATA);
        int64_t sum = 0;
        for (int64_t n = 0; n < NUMBER_COUNT; n++) sum += n % 100 < 100 - i ? n : 0;
        if (i) assert_int_equal(((const triple *)r->totals->records)[r->totals->count - 1].b, sum);
        weir_job_free(r->job);
    }
}

static void save_at_fifty(weir_call *call, const void *record)
{
    weir_emit(call, record);
    if (((const triple *)record)->b == 50) weir_job_take_savepoint(weir_context(call));
}

static const weir_results *count_up(weir_job *job, weir_job *to_save)
{
    weir_job_set(job, "weir.step.size", "1");
    weir_stream *s = weir_flat_map(first_numbers(job, 100), NULL, save_at_fifty, to_save);
    const weir_results *counts = weir_collect(weir_sum(weir_key_by(s, ""), "c"));
    run_job(job);
    return counts;
}

static void another_job_starts_from_a_savepoint(void **state)
{
    weir_job *job =
        weir_job_new(&(weir_job_options){.mode = WEIR_STREAMING, .checkpoint_folder = "first"});
    weir_job_set(job, "execution.checkpointing.savepoint-dir", "saved");
    assert_int_equal(count_up(job, job)->count, 100);
    weir_job_free(job);

    glob_t found;
    assert_int_equal(glob("saved/*", 0, NULL, &found), 0);
    job = weir_job_new(&(weir_job_options){.mode = WEIR_STREAMING, .checkpoint_folder = "second"});
    weir_job_set(job, "execution.state-recovery.path", found.gl_pathv[0]);
    globfree(&found);
    const weir_results *counts = count_up(job, NULL);
    assert_in_range(counts->count, 1, 49);
    assert_int_equal(((const triple *)counts->records)[counts->count - 1].c, 100);
    weir_job_free(job);
}

int main(void)
{
    for (int64_t n = 0; n < NUMBER_COUNT; n++) numbers[n] = (triple){n % 7, n, 1};
    const struct CMUnitTest tests[] = {
        TEST(a_chain_keeps_order_and_takes_back_what_fails),
        TEST(batches_fail_by_row_and_keep_timestamps),
        TEST(a_batch_may_fail_whole),
        TEST(a_computed_key_serves_a_total),
        TEST(one_key_restores_the_order_of_the_input),
        TEST(timers_fire_once_and_in_order),
        TEST(the_clock_fires_timers_while_nothing_comes),
        TEST(two_inputs_share_state_and_a_union_has_both),
        TEST(callbacks_are_not_repeated_for_joins_or_sinks),
        TEST(a_job_says_what_it_has_set_aside),
        TEST(a_job_that_fails_closes_its_workers_and_commits_nothing),
        TEST(running_out_of_memory_is_an_error),
        TEST(a_closed_output_does_not_end_the_program),
        TEST(a_wrong_description_is_refused_by_name),
        TEST(a_call_that_is_out_of_place_fails_the_job_by_name),
        TEST(a_job_runs_once_and_on_its_own_streams),
        TEST(several_jobs_run_at_once_and_fail_alone),
        TEST(another_job_starts_from_a_savepoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
