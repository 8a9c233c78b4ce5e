/* The program's own sources and sinks, and inboxes. */
#include <pthread.h>
#include <stdatomic.h>

#include "support.h"

/* ---- A source of the numbers below a total, in shards that its instances share out ---- */

#define SHARD_COUNT 6
#define MAX_TOTAL 40000

WEIR_RECORD(shard, (STRING, name), (BIGINT, next));

typedef struct shards {
    int64_t next[SHARD_COUNT];
    int count;
    bool is_restored;
} shards;

typedef struct numbers {
    int64_t total;
    atomic_int open_count;
} numbers;

static void open_shards(weir_call *call, void *state)
{
    shards *own = state;
    ((numbers *)weir_context(call))->open_count++;
    for (int i = weir_worker_index(call); !own->is_restored && i < SHARD_COUNT;
         i += weir_worker_count(call))
        own->next[own->count++] = i;
    own->is_restored = true;
}

static void close_shards(weir_call *call, void *state)
{
    ((numbers *)weir_context(call))->open_count--;
}

static weir_polled poll_shards(weir_call *call, void *state)
{
    shards *own = state;
    for (int64_t *next = own->next; next < own->next + own->count; next++) {
        if (*next >= ((numbers *)weir_context(call))->total) continue;
        weir_emit(call, next);
        *next += SHARD_COUNT;
        return WEIR_HAS_MORE;
    }
    return WEIR_FINISHED;
}

static void snapshot_shards(weir_call *call, const void *state)
{
    const shards *own = state;
    for (int i = 0; i < own->count; i++)
        weir_emit(call,
                  &(shard){weir_printf(call, "shard %d", (int)(own->next[i] % SHARD_COUNT)).text,
                           own->next[i]});
}

static void restore_shards(weir_call *call, void *state, const void *items, size_t count)
{
    shards *own = state;
    own->is_restored = true;
    for (const shard *s = items; count--; s++) {
        if (s->name.data[s->name.size - 1] != '0' + s->next % SHARD_COUNT)
            weir_fail(call, "a wrong name");
        own->next[own->count++] = s->next;
    }
}

static void restore_own_shards(weir_call *call, void *state, const void *items, size_t count)
{
    if (count != SHARD_COUNT) weir_fail(call, "a union lacks some shards");
    restore_shards(call, state, items, 0);
    for (const shard *s = items; count--; s++)
        if (s->next % SHARD_COUNT % weir_worker_count(call) == weir_worker_index(call))
            restore_shards(call, state, s, 1);
}

typedef enum keeping { AS_IT_IS, AS_LIST, AS_UNION } keeping;

static weir_source shard_source(numbers *wanted, int parallelism, keeping how)
{
    weir_source source = {WEIR_TYPE(BIGINT),   "shards",
                          parallelism,         .is_bounded = true,
                          .poll = poll_shards, .state_bytes = sizeof(shards),
                          .open = open_shards, .close = close_shards,
                          .context = wanted};
    if (how == AS_IT_IS) return source;
    source.item = WEIR_TYPE(shard);
    source.is_union = how == AS_UNION;
    source.snapshot = snapshot_shards;
    source.restore = how == AS_UNION ? restore_own_shards : restore_shards;
    return source;
}

/* ---- A store with transactions, in which any call may be made to fail ---- */

typedef struct entry {
    char id[64];
    enum { OPEN, PREPARED, COMMITTED, ABORTED } stage;
} entry;

typedef struct store {
    pthread_mutex_t lock;
    entry transactions[4096];
    int transaction_count;
    struct {
        int transaction;
        int64_t number;
    } writes[4 * MAX_TOTAL];
    size_t write_count;
    int writes_until_failure, others_until_failure; /* never, if negative */
} store;

static store *enter(weir_call *call)
{
    store *s = weir_context(call);
    pthread_mutex_lock(&s->lock);
    return s;
}

static void leave(weir_call *call, store *s, const char *failure)
{
    pthread_mutex_unlock(&s->lock);
    if (failure) weir_fail(call, "%s", failure);
}

static entry *find(store *s, const weir_transaction *t)
{
    for (int i = s->transaction_count; i--;)
        if (strcmp(s->transactions[i].id, t->id) == 0) return &s->transactions[i];
    return NULL;
}

static void begin(weir_call *call, const weir_transaction *t)
{
    store *s = enter(call);
    const entry *earlier = find(s, t);
    *(int *)t->state = s->transaction_count;
    snprintf(s->transactions[s->transaction_count++].id, sizeof earlier->id, "%s", t->id);
    leave(call, s, earlier && earlier->stage != ABORTED ? "an id is used twice" : NULL);
}

static void write_number(weir_call *call, const void *record)
{
    store *s = enter(call);
    s->writes[s->write_count].transaction = *(int *)weir_current_transaction(call)->state;
    s->writes[s->write_count++].number = *(const int64_t *)record;
    leave(call, s, s->writes_until_failure-- ? NULL : "as planned");
}

static void write_numbers(weir_call *call, const void *records, size_t count)
{
    for (size_t i = 0; i < count; i++) write_number(call, (const int64_t *)records + i);
}

static void prepare(weir_call *call, const weir_transaction *t)
{
    store *s = enter(call);
    find(s, t)->stage = PREPARED;
    leave(call, s, s->others_until_failure-- ? NULL : "as planned");
}

static void commit(weir_call *call, const weir_transaction *t)
{
    store *s = enter(call);
    entry *e = &s->transactions[*(int *)t->state];
    const char *failure = e != find(s, t) || (e->stage != PREPARED && e->stage != COMMITTED)
                              ? "it was not prepared"
                          : s->others_until_failure-- ? NULL
                                                      : "as planned";
    if (!failure) e->stage = COMMITTED;
    leave(call, s, failure);
}

static void roll_back(weir_call *call, const weir_transaction *t)
{
    store *s = enter(call);
    entry *e = find(s, t);
    if (e) e->stage = ABORTED;
    leave(call, s, NULL);
}

static weir_sink store_sink(store *s, int parallelism, bool takes_batches)
{
    return (weir_sink){"store",
                       parallelism,
                       takes_batches ? NULL : write_number,
                       takes_batches ? write_numbers : NULL,
                       .transaction_bytes = sizeof(int),
                       begin,
                       prepare,
                       commit,
                       roll_back,
                       .context = s};
}

static store *store_new(void)
{
    store *s = calloc(1, sizeof *s);
    assert_non_null(s);
    pthread_mutex_init(&s->lock, NULL);
    s->writes_until_failure = s->others_until_failure = -1;
    return s;
}

/* Frees the store. */
static void assert_each_is_committed_once(store *s, int64_t total)
{
    static bool is_there[MAX_TOTAL];
    memset(is_there, false, sizeof is_there);
    for (int i = 0; i < s->transaction_count; i++)
        assert_true(s->transactions[i].stage >= COMMITTED);
    for (size_t i = 0; i < s->write_count; i++) {
        if (s->transactions[s->writes[i].transaction].stage != COMMITTED) continue;
        assert_false(is_there[s->writes[i].number]);
        is_there[s->writes[i].number] = true;
        total--;
    }
    assert_int_equal(total, 0);
    free(s);
}

static void each_record_is_committed_once_through_failures_and_rescaling(void **state)
{
    for (uint64_t number = 0; number < seed_count(18); number++) {
        uint64_t seed = number;
        keeping how = (keeping)(number % 3);
        numbers wanted = {100 + (int64_t)draw(&seed, 400)};
        store *s = store_new();
        int parallelism = 1 + (int)draw(&seed, 4);
        for (bool is_done = false; !is_done;) {
            weir_job *job =
                weir_job_new(&(weir_job_options){.mode = number % 2 ? WEIR_STREAMING : WEIR_BATCH,
                                                 .threads = 1 + (int)draw(&seed, 4),
                                                 .checkpoint_folder = "state",
                                                 .checkpoint_interval_ms = 1});
            weir_job_set(job, "weir.step.chunk-size", "64");
            weir_job_set(job, "weir.step.size", "256");
            if (draw(&seed, 2)) weir_job_set(job, "weir.step.limit", "4");
            s->writes_until_failure = draw(&seed, 3) ? -1 : (int)draw(&seed, 100);
            s->others_until_failure = draw(&seed, 2) ? -1 : (int)draw(&seed, 6);
            if (how != AS_IT_IS) parallelism = 1 + (int)draw(&seed, 7);
            weir_source source = shard_source(&wanted, parallelism, how);
            weir_sink sink = store_sink(s, 1 + (int)(number / 6 % 3), draw(&seed, 2));
            weir_to_sink(weir_from_source(job, &source), &sink);
            weir_error err;
            is_done = weir_job_run(job, &err) == WEIR_OK && !weir_job_report(job)->was_stopped;
            if (err.code != WEIR_OK && !strstr(err.message, "as planned, in store"))
                fail_msg("%s", err.message);
            assert_int_equal(wanted.open_count, 0);
            weir_job_free(job);
        }
        remove_tree("state");
        assert_each_is_committed_once(s, wanted.total);
    }
}

static void instances_run_side_by_side(void **state)
{
    numbers wanted = {MAX_TOTAL};
    store *s = store_new();
    weir_job *job = weir_job_new(&(weir_job_options){.threads = 4});
    weir_job_set(job, "weir.step.chunk-size", "4 kb");
    weir_source source = shard_source(&wanted, 3, AS_IT_IS);
    weir_sink sink = store_sink(s, 2, true);
    weir_to_sink(weir_from_source(job, &source), &sink);
    run_job(job);
    weir_job_free(job);
    assert_each_is_committed_once(s, wanted.total);
}

static void part_of_a_bounded_result_is_not_committed(void **state)
{
    numbers wanted = {100};
    store *s = store_new();
    weir_job *job = weir_job_new(NULL);
    weir_job_set(job, "weir.step.size", "1");
    weir_job_set(job, "weir.step.limit", "5");
    weir_source source = shard_source(&wanted, 1, AS_IT_IS);
    weir_sink sink = store_sink(s, 1, false);
    weir_to_sink(weir_from_source(job, &source), &sink);
    run_job(job);
    weir_job_free(job);
    assert_int_equal(s->write_count, 5);
    assert_each_is_committed_once(s, 0);
}

static void state_as_it_is_keeps_its_parallelism(void **state)
{
    numbers wanted = {100};
    for (int parallelism = 1; parallelism <= 2; parallelism++) {
        weir_job *job = weir_job_new(&(weir_job_options){.checkpoint_folder = "state"});
        weir_job_set(job, "weir.step.size", "1");
        weir_job_set(job, "weir.step.limit", "1");
        weir_source source = shard_source(&wanted, parallelism, AS_IT_IS);
        weir_collect(weir_from_source(job, &source));
        if (parallelism == 2) {
            assert_job_fails(job, WEIR_INVALID, "shards had a parallelism of 1");
            continue;
        }
        run_job(job);
        weir_job_free(job);
    }
}

static void two_sinks_of_one_name_each_finish_their_last_commit(void **state)
{
    numbers wanted = {20};
    store *stores[] = {store_new(), store_new()};
    stores[1]->others_until_failure = 1;
    for (int run = 0; run < 2; run++) {
        weir_job *job = weir_job_new(&(weir_job_options){.checkpoint_folder = "state"});
        weir_source source = shard_source(&wanted, 1, AS_IT_IS);
        weir_stream *all = weir_from_source(job, &source);
        for (int i = 0; i < 2; i++) {
            weir_sink sink = store_sink(stores[i], 1, false);
            weir_to_sink(all, &sink);
        }
        assert_int_equal(weir_job_run(job, NULL), run ? WEIR_OK : WEIR_BAD_DATA);
        assert_int_equal(weir_job_report(job)->had_finished, run);
        weir_job_free(job);
    }
    for (int i = 0; i < 2; i++) assert_each_is_committed_once(stores[i], wanted.total);
}

static weir_polled take_from_pile(weir_call *call, void *state)
{
    int64_t *left = weir_context(call);
    if (!*left) return WEIR_FINISHED;
    weir_emit(call, left);
    --*left;
    return WEIR_HAS_MORE;
}

static void a_source_with_no_state_is_read_once_for_both_sides_of_a_join(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_source pile = {WEIR_TYPE(BIGINT), .is_bounded = true, .poll = take_from_pile,
                        .context = &(int64_t){5}};
    weir_to_view(weir_from_source(job, &pile), "pile", NULL);
    const weir_results *seen = weir_collect(weir_from_query(
        job, WEIR_TYPE(BIGINT),
        "SELECT COUNT(*) FROM pile a JOIN pile b ON a.`value` = b.`value` + 1", NULL));
    run_job(job);
    assert_int_equal(*(const int64_t *)seen->records, 4);
    weir_job_free(job);
}

/* ---- At least once ---- */

typedef struct journal {
    int64_t written, flushed, acknowledged;
} journal;

static weir_polled count_to_ten(weir_call *call, void *state)
{
    weir_emit(call, state);
    return ++*(int64_t *)state < 10 ? WEIR_HAS_MORE : WEIR_FINISHED;
}

static void acknowledge(weir_call *call, const void *state)
{
    journal *j = weir_context(call);
    if (*(const int64_t *)state == j->flushed) j->acknowledged = j->flushed;
}

static void note_write(weir_call *call, const void *record)
{
    ((journal *)weir_context(call))->written++;
}

static void note_flush(weir_call *call)
{
    journal *j = weir_context(call);
    j->flushed = j->written;
}

static void a_source_hears_of_what_is_flushed(void **state)
{
    journal j = {0};
    weir_job *job = weir_job_new(&(weir_job_options){"journal"});
    weir_to_sink(weir_from_source(job, &(weir_source){WEIR_TYPE(BIGINT), .poll = count_to_ten,
                                                      .state_bytes = 8, .acknowledge = acknowledge,
                                                      .context = &j}),
                 &(weir_sink){.write = note_write, .flush = note_flush, .context = &j});
    run_job(job);
    weir_job_free(job);
    assert_int_equal(j.acknowledged, 10);
    assert_int_equal(access("journal.state", F_OK), 0);
}

/* ---- Time ---- */

/* Instance 0 gives two records, and later a watermark alone. Instance 1 is idle. */
static weir_polled poll_in_time(weir_call *call, void *state)
{
    int64_t turn = (*(int64_t *)state)++;
    if (weir_worker_index(call)) return WEIR_IDLE;
    if (turn == 2) {
        weir_emit_watermark(call, 3);
        weir_emit_at(call, &turn, 10);
        weir_emit_watermark(call, 7);
        weir_emit_watermark(call, 5);
        weir_emit_at(call, &turn, 20);
    }
    if (turn == 4) weir_emit_watermark(call, 25);
    weir_wake_at(call, weir_processing_time(call) + 1);
    return WEIR_WAITING;
}

static void report_and_wait(weir_call *call, const void *record)
{
    weir_emit(call, &(int64_t){weir_watermark(call)});
    weir_timer_set(call, WEIR_EVENT_TIME, 20);
}

static void report_and_stop(weir_call *call, int64_t time_ms, weir_clock clock)
{
    weir_emit(call, &(int64_t){weir_watermark(call)});
    weir_job_stop(weir_context(call));
}

static void a_source_gives_timestamps_watermarks_and_idleness(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *s = weir_from_source(job, &(weir_source){WEIR_TYPE(BIGINT), .parallelism = 2,
                                                          .gives_timestamps = true,
                                                          .poll = poll_in_time, .state_bytes = 8});
    const weir_results *seen = weir_collect(
        weir_process(weir_key_by(s, ""), &(weir_processor){.on_record = report_and_wait,
                                                           .on_timer = report_and_stop,
                                                           .context = job}));
    run_job(job);
    assert_int_equal(seen->count, 3);
    assert_memory_equal(seen->records, ((int64_t[]){3, 7, 25}), 3 * sizeof(int64_t));
    assert_memory_equal(seen->timestamps_ms, ((int64_t[]){10, 20, 20}), 3 * sizeof(int64_t));
    weir_job_free(job);
}

static weir_polled poll_slowly(weir_call *call, void *state)
{
    usleep(2000);
    weir_emit(call, state);
    return WEIR_HAS_MORE;
}

static void stop_job(weir_call *call, const void *record)
{
    weir_job_stop(weir_context(call));
}

static void a_slow_source_is_not_waited_for(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_for_each(weir_from_source(job, &(weir_source){WEIR_TYPE(BIGINT), .poll = poll_slowly,
                                                       .state_bytes = 8}),
                  stop_job, job);
    run_job(job);
    assert_in_range(weir_job_report(job)->record_count, 1, 4);
    weir_job_free(job);
}

/* ---- Inboxes ---- */

WEIR_RECORD(note, (INT, sender), (C_STRING, text));

#define NOTE_COUNT 3000

typedef struct sender {
    weir_inbox *inbox;
    atomic_int *busy_count;
    int number;
    weir_status status;
    pthread_t thread;
} sender;

static void *send_notes(void *context)
{
    sender *s = context;
    for (int i = 0; i < NOTE_COUNT && s->status == WEIR_OK; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        s->status = weir_inbox_push(s->inbox, &(note){s->number, text}, 1);
    }
    if (--*s->busy_count == 0) weir_inbox_close(s->inbox);
    return NULL;
}

static void pushes_arrive_in_order(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_inbox *inbox = weir_inbox_new(job, WEIR_TYPE(note), 50);
    const weir_results *seen = weir_collect(weir_from_inbox(inbox));
    sender senders[3];
    atomic_int busy_count = COUNT_OF(senders);
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        senders[i] = (sender){inbox, &busy_count, (int)i};
        pthread_create(&senders[i].thread, NULL, send_notes, &senders[i]);
    }
    run_job(job);
    for (size_t i = 0; i < COUNT_OF(senders); i++) pthread_join(senders[i].thread, NULL);
    long next[COUNT_OF(senders)] = {0};
    assert_int_equal(seen->count, COUNT_OF(senders) * NOTE_COUNT);
    for (const note *n = seen->records; n < (const note *)seen->records + seen->count; n++)
        assert_int_equal(strtol(n->text, NULL, 10), next[n->sender]++);
    weir_job_free(job);
}

static void a_full_inbox_holds_pushes_back_until_the_job_ends(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_inbox *inbox = weir_inbox_new(job, WEIR_TYPE(note), 2);
    size_t taken_count;
    assert_int_equal(weir_inbox_try_push(inbox, (note[3]){{0}}, 3, &taken_count), WEIR_OK);
    assert_int_equal(taken_count, 2);
    atomic_int busy_count = 2;
    sender late = {inbox, &busy_count};
    pthread_create(&late.thread, NULL, send_notes, &late);
    assert_int_equal(weir_job_run(job, NULL), WEIR_INVALID); /* it has no sink */
    pthread_join(late.thread, NULL);
    assert_int_equal(late.status, WEIR_CLOSED);
    weir_job_free(job);
}

/* ---- Misuse ---- */

static weir_polled emit_at(weir_call *call, void *state)
{
    weir_emit_at(call, state, 1);
    return WEIR_FINISHED;
}

static void refuse_to_open(weir_call *call, void *state)
{
    weir_fail(call, "no line");
}

static void emit_on_opening(weir_call *call, void *state)
{
    weir_emit(call, state);
}

static void wake_in_sink(weir_call *call, const void *record)
{
    weir_wake_at(call, 0);
}

static void ask_for_transaction(weir_call *call, const void *record)
{
    weir_current_transaction(call);
}

static void misuse_is_named(void **state)
{
    const struct {
        weir_source source;
        weir_sink sink;
        weir_status code;
        const char *message;
    } cases[] = {
        {{.poll = emit_at},
         {0},
         WEIR_INVALID,
         "weir_emit_at is for a source that `gives_timestamps`"},
        {{.gives_timestamps = true}, {0}, WEIR_INVALID, "call weir_emit_at"},
        {{.name = "phone", .open = refuse_to_open}, {0}, WEIR_BAD_DATA, "no line, in phone"},
        {{.open = emit_on_opening}, {0}, WEIR_INVALID, "weir_emit: this callback cannot emit"},
        {{.snapshot = snapshot_shards},
         {0},
         WEIR_INVALID,
         "weir_from_source: `source->item` is NULL"},
        {{.parallelism = -1}, {0}, WEIR_INVALID, "from 1 to 1024"},
        {{0}, {.commit = commit}, WEIR_INVALID, "weir_to_sink: `sink->prepare` is NULL"},
        {{0},
         {.write = wake_in_sink, .parallelism = 2},
         WEIR_INVALID,
         "weir_wake_at is for a source's `poll`"},
        {{0}, {.write = ask_for_transaction}, WEIR_INVALID, "this sink has no `commit`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        weir_source source = cases[i].source;
        weir_sink sink = cases[i].sink;
        source.gives = WEIR_TYPE(BIGINT);
        source.state_bytes = sizeof(int64_t);
        if (!source.poll) source.poll = count_to_ten;
        if (!sink.write) sink.write = stop_job;
        weir_job *job = weir_job_new(NULL);
        weir_to_sink(weir_from_source(job, &source), &sink);
        assert_job_fails(job, cases[i].code, cases[i].message);
    }
}

int main(void)
{
    alarm(300);
    const struct CMUnitTest tests[] = {
        TEST(each_record_is_committed_once_through_failures_and_rescaling),
        TEST(instances_run_side_by_side),
        TEST(part_of_a_bounded_result_is_not_committed),
        TEST(state_as_it_is_keeps_its_parallelism),
        TEST(two_sinks_of_one_name_each_finish_their_last_commit),
        TEST(a_source_with_no_state_is_read_once_for_both_sides_of_a_join),
        TEST(a_source_hears_of_what_is_flushed),
        TEST(a_source_gives_timestamps_watermarks_and_idleness),
        TEST(a_slow_source_is_not_waited_for),
        TEST(pushes_arrive_in_order),
        TEST(a_full_inbox_holds_pushes_back_until_the_job_ends),
        TEST(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
