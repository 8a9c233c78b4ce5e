#include "monitor/board.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/variables.h"
#include "operators/worker.h"

#define HISTORY_COUNT 600
#define CHECKPOINT_COUNT 50
/* Rates are taken over so many points of the history. */
#define RATE_POINTS 3

struct board_post {
    board *board;
    board_post *next; /* by slot */
    int slot;
    bool is_running, is_starting;
    meter *_Atomic meters[MAX_WORKERS];
    job_reading reading;
    int64_t posted_nanos;
    int64_t heard_nanos; /* that, or when its meters were seen to have moved */
    int64_t activity;    /* their sum, then */
};

struct board {
    const plan *plan;
    const char *job_name;
    memory *budget;
    job_graph graph;
    board_journals journals;
    int64_t began_nanos, began_ticks;
    _Atomic int64_t reject_counts[REJECT_CAUSE_COUNT];

    pthread_mutex_t lock; /* for the rest */
    board_post *posts;
    checkpoint_status checkpoints[CHECKPOINT_COUNT];
    int64_t committed_count, failed_count;
    history_point history[HISTORY_COUNT];
    int64_t history_count; /* ever */
};

/* The end keeps two workers from sharing a cache line. */
static size_t meter_bytes(const board *b)
{
    return sizeof(meter) * (size_t)(b->graph.count + 1) + CACHE_LINE_BYTES;
}

static void release(void *object)
{
    board *b = object;
    for (board_post *post; (post = b->posts);) {
        b->posts = post->next;
        arena_deinit(&post->reading.arena);
        for (int i = 0; i < MAX_WORKERS && post->meters[i]; i++)
            memory_free(b->budget, post->meters[i], meter_bytes(b));
        memory_free(b->budget, post, sizeof *post);
    }
}

static board_journals journals_new(arena *a, const job_graph *g)
{
    board_journals made = {journal_new(a), journal_new(a), ARENA_NEW(a, journal *, g->count)};
    for (int i = 0; i < g->count; i++)
        if (g->operators[i].role == ROLE_SINK) made.results[i] = journal_new(a);
    return made;
}

board *board_new(arena *a, const plan *p, const char *job_name)
{
    board *b = ARENA_NEW(a, board, 1);
    b->plan = p;
    b->job_name = job_name;
    b->budget = a->budget;
    b->graph = graph_of(a, p);
    if (p->settings.monitor.address) b->journals = journals_new(a, &b->graph);
    b->began_nanos = monotonic_nanos();
    b->began_ticks = meter_ticks();
    b->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    arena_defer(a, release, b);
    return b;
}

const job_graph *board_graph(const board *b)
{
    return &b->graph;
}

const board_journals *board_journals_of(const board *b)
{
    return &b->journals;
}

/* ---- Posting ---- */

board_post *board_join(board *b, int slot, job_reading *first)
{
    *first = (job_reading){.arena.budget = b->budget};
    board_post *spare = memory_alloc_zeroed(b->budget, sizeof *spare), **place = &b->posts;
    pthread_mutex_lock(&b->lock);
    while (*place && (*place)->slot < slot) place = &(*place)->next;
    if (!*place || (*place)->slot != slot) {
        *spare = (board_post){b, *place, slot, .reading = *first};
        *place = spare;
    }
    board_post *post = *place;
    post->is_running = post->is_starting = true;
    post->heard_nanos = monotonic_nanos();
    pthread_mutex_unlock(&b->lock);
    if (post != spare) memory_free(b->budget, spare, sizeof *spare);
    return post;
}

void board_leave(board_post *post)
{
    pthread_mutex_lock(&post->board->lock);
    post->is_running = false;
    pthread_mutex_unlock(&post->board->lock);
}

meter *board_meters(board_post *post, int worker)
{
    if (!post->meters[worker])
        post->meters[worker] = memory_alloc_zeroed(post->board->budget, meter_bytes(post->board));
    return post->meters[worker];
}

void board_put_up(board_post *post, job_reading *reading)
{
    pthread_mutex_lock(&post->board->lock);
    job_reading older = post->reading;
    post->reading = *reading;
    post->is_starting = false;
    post->heard_nanos = post->posted_nanos = monotonic_nanos();
    pthread_mutex_unlock(&post->board->lock);
    arena_reset(&older.arena);
    *reading = (job_reading){.arena = older.arena};
}

void board_note_reject(board *b, const reject *r)
{
    if (!b) return;
    b->reject_counts[r->cause]++;
    if (b->journals.rejects && r->cause != REJECT_IGNORED)
        journal_add_reject(b->journals.rejects, r, b->graph.reads_secret_column);
}

void board_note_checkpoint(board *b, checkpoint_status taken)
{
    if (!b) return;
    pthread_mutex_lock(&b->lock);
    b->checkpoints[(b->committed_count + b->failed_count) % CHECKPOINT_COUNT] = taken;
    ++*(taken.has_failed ? &b->failed_count : &b->committed_count);
    pthread_mutex_unlock(&b->lock);
}

void board_add_history(board *b, const job_status *now)
{
    pthread_mutex_lock(&b->lock);
    b->history[b->history_count++ % HISTORY_COUNT] =
        (history_point){now->now_ms, now->record_count, now->result_count, now->watermark_lag_ms};
    pthread_mutex_unlock(&b->lock);
}

/* ---- Reading ---- */

typedef struct copying {
    board *board;
    arena *arena;
    job_status *status;
    int64_t now_nanos;
    double seconds_per_tick;
    double work, work_left;
} copying;

static void add_meters(const copying *c, board_post *post)
{
    int64_t activity = 0;
    for (int w = 0; w < MAX_WORKERS && post->meters[w]; w++) {
        const meter *m = post->meters[w] + 1;
        for (int i = 0; i < c->status->operator_count; i++, m++) {
            operator_status *o = &c->status->operators[i];
            o->rows_in += m->rows_in;
            o->rows_out += m->rows_out;
            o->busy_seconds += (double)m->ticks * c->seconds_per_tick;
            activity += m->rows_in;
        }
    }
    if (activity != post->activity) post->heard_nanos = c->now_nanos;
    post->activity = activity;
}

/* A reading stands for the present until the next is due. From then on, its times fall behind. */
static void add_reading(const copying *c, const board_post *post)
{
    job_status *s = c->status;
    const job_reading *r = &post->reading;
    int64_t age_ms = MIN((c->now_nanos - post->posted_nanos) / NANOS_PER_MS, READING_INTERVAL_MS);
    for (int i = 0; i < s->operator_count; i++) {
        operator_status *o = &s->operators[i];
        if (r->state_bytes[i] != NOT_KNOWN)
            o->state_bytes = MAX(o->state_bytes, 0) + r->state_bytes[i];
        o->unread_bytes += r->unread_bytes[i];
    }
    for (int i = 0; i < r->partition_count; i++) {
        partition_status p = r->partitions[i];
        p.name = variables_hidden(c->arena, arena_cstring(c->arena, str_of(p.name)));
        if (p.watermark.instant_ms != NOT_KNOWN) p.watermark.instant_ms += age_ms;
        ARENA_PUSH(c->arena, s->partitions, s->partition_count, p);
    }
    /* A group's slots have one budget. */
    s->memory_bytes = MAX(s->memory_bytes, r->memory_bytes);
    s->memory_limit_bytes = r->memory_limit_bytes;
}

static void check_health(const copying *c, const board_post *post)
{
    const job_reading *r = &post->reading;
    const struct {
        int64_t since_nanos;
        const char *what;
    } waits[] = {
        {post->is_starting ? 0 : r->checkpoint_since_nanos, "a checkpoint has been under way"},
        {post->is_starting ? 0 : r->starved_since_nanos, "input has waited, and none was read,"},
        {post->heard_nanos, post->is_starting ? "the job has been starting" : "no row has moved"},
    };
    const board *b = c->board;
    /* A job that is well is heard of no more often than it posts. */
    int64_t limit_ms = MAX(b->plan->settings.monitor.stall_ms, 2 * READING_INTERVAL_MS);
    for (size_t i = 0; i < COUNT_OF(waits) && !c->status->stall; i++) {
        int64_t waited_ms = (c->now_nanos - waits[i].since_nanos) / NANOS_PER_MS;
        if (!waits[i].since_nanos || waited_ms <= limit_ms) continue;
        const char *whose = c->status->group ? arena_printf(c->arena, "slot %d: ", post->slot) : "";
        c->status->stall = arena_printf(c->arena, "%s%s for %" PRId64 " s", whose, waits[i].what,
                                        waited_ms / MS_PER_SECOND);
    }
}

static void add_post(copying *c, board_post *post)
{
    job_status *s = c->status;
    const job_reading *r = &post->reading;
    add_meters(c, post);
    bool is_current = post->is_running && !post->is_starting;
    if (is_current || r->work_left == 0) {
        c->work += r->work;
        c->work_left += r->work_left;
    }
    if (!post->is_running) return;
    ARENA_PUSH(c->arena, s->slots, s->slot_count, post->slot);
    s->is_starting |= post->is_starting;
    if (is_current) add_reading(c, post);
    check_health(c, post);
}

/* The last items that were put into a ring, oldest first. */
static void *unroll(arena *a, const void *ring, size_t item_size, int capacity, int64_t put_count,
                    int *count)
{
    *count = (int)MIN(put_count, capacity);
    char *items = arena_alloc(a, item_size * (size_t)*count);
    for (int i = 0; i < *count; i++)
        memcpy(items + item_size * (size_t)i,
               (const char *)ring + item_size * (size_t)((put_count - *count + i) % capacity),
               item_size);
    return items;
}

static weir_status copy_all(void *context, weir_error *err)
{
    (void)err;
    copying *c = context;
    board *b = c->board;
    job_status *s = c->status;
    for (board_post *post = b->posts; post; post = post->next) add_post(c, post);
    s->committed_count = b->committed_count;
    s->failed_count = b->failed_count;
    s->checkpoints = unroll(c->arena, b->checkpoints, sizeof *b->checkpoints, CHECKPOINT_COUNT,
                            b->committed_count + b->failed_count, &s->checkpoint_count);
    s->history = unroll(c->arena, b->history, sizeof *b->history, HISTORY_COUNT, b->history_count,
                        &s->history_count);
    return WEIR_OK;
}

static int compare_partitions(const void *left, const void *right)
{
    const partition_status *a = left, *b = right;
    int order = partition_holds_watermark(b) - partition_holds_watermark(a);
    int64_t x = a->watermark.instant_ms, y = b->watermark.instant_ms;
    if (!order) order = (x > y) - (x < y);
    return order ? order : strverscmp(a->name, b->name);
}

static void sum_up_partitions(job_status *s)
{
    if (!s->partition_count) return;
    qsort(s->partitions, (size_t)s->partition_count, sizeof *s->partitions, compare_partitions);
    if (partition_holds_watermark(s->partitions))
        s->watermark_lag_ms = watermark_lag_ms(s->partitions->watermark, s->now_ms);
    for (const partition_status *p = s->partitions; p < s->partitions + s->partition_count; p++)
        if (p->backlog.unit == BACKLOG_MESSAGES && s->operators[p->source].role == ROLE_SOURCE)
            s->consumer_lag = MAX(s->consumer_lag, 0) + p->backlog.amount;
}

static void sum_up_operators(job_status *s)
{
    for (const operator_status *o = s->operators; o < s->operators + s->operator_count; o++) {
        s->busy_seconds += o->busy_seconds;
        s->state_bytes += MAX(o->state_bytes, 0);
        if (o->role == ROLE_SOURCE) s->record_count += o->rows_in;
        if (o->role == ROLE_SINK) s->result_count += o->rows_in;
    }
}

static void work_out_pace(job_status *s, double work, double work_left)
{
    history_point then = s->history_count >= RATE_POINTS
                             ? s->history[s->history_count - RATE_POINTS]
                             : (history_point){.at_ms = s->now_ms - s->elapsed_ms};
    double seconds = (double)MAX(s->now_ms - then.at_ms, 1) / MS_PER_SECOND;
    s->record_rate = (double)(s->record_count - then.record_count) / seconds;
    s->result_rate = (double)(s->result_count - then.result_count) / seconds;
    if (work > 0) s->share_done = 1 - work_left / work;
    if (s->share_done > 0)
        s->remaining_ms = (int64_t)MIN((double)s->elapsed_ms * (1 / s->share_done - 1), 1e15);
}

job_status board_read(board *b, arena *a)
{
    int64_t now_nanos = monotonic_nanos(), ticks = meter_ticks() - b->began_ticks;
    job_status s = {
        b->job_name,
        variables_shown(b->plan->settings.group.name),
        .is_streaming = b->plan->streaming,
        .now_ms = wall_clock_now_ms(&(wall_clock){0}),
        .elapsed_ms = (now_nanos - b->began_nanos) / NANOS_PER_MS,
        .operators =
            arena_copy(a, b->graph.operators, sizeof(operator_status) * (size_t)b->graph.count),
        .operator_count = b->graph.count,
        .share_done = -1,
        .remaining_ms = NOT_KNOWN,
        .watermark_lag_ms = NOT_KNOWN,
        .consumer_lag = NOT_KNOWN,
    };
    for (int i = 0; i < REJECT_CAUSE_COUNT; i++) s.reject_counts[i] = b->reject_counts[i];
    copying c = {b, a, &s, now_nanos,
                 .seconds_per_tick =
                     (double)(now_nanos - b->began_nanos) / 1e9 / (double)MAX(ticks, 1)};
    weir_error err;
    pthread_mutex_lock(&b->lock);
    weir_status copied = memory_guard(copy_all, &c, &err);
    pthread_mutex_unlock(&b->lock);
    if (copied != WEIR_OK) memory_unwind(&err);
    sum_up_operators(&s);
    sum_up_partitions(&s);
    work_out_pace(&s, c.work, c.work_left);
    return s;
}
