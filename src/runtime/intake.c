/* Each claim draws a ticket. Decoding and pushing run side by side, and between them a chunk waits
 * twice for its ticket's turn: to be joined to the chunk before, and to move the watermark.
 *
 *   claim ... load ... | settle, number | ... evaluate ... | stamp | ... push
 *
 * A worker that fails still takes both of its turns, so that the others can finish theirs. */
#include "runtime/intake.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/gate.h"
#include "runtime/stamper.h"

#define STEP_BYTES_PER_CORE (4 * MIB)
#define SHORT_STEP_BYTES_PER_WORKER (32 * KIB)

struct intake {
    crew *crew;
    bool streaming;
    size_t usual_step_bytes, step_bytes, chunk_bytes;
    const pipeline *pipeline;
    buffer *open_memory;
    partition **open; /* those that have not ended, in the order of reading */
    int open_count;

    pthread_mutex_t lock; /* for these four */
    int current;
    size_t taken_bytes;
    unsigned next_ticket;
    int64_t last_turn;

    gate settling, stamping;
    atomic_bool is_broken;
    int64_t next_position;
};

/* One worker and the chunk that it has in hand. */
typedef struct taking {
    intake *intake;
    worker *worker;
    partition *from; /* NULL if there is nothing more to take */
    void *reader;
    claim claim;
    unsigned ticket;
    int turns_taken;
} taking;

static void intake_release(void *object)
{
    pthread_mutex_destroy(&((intake *)object)->lock);
}

intake *intake_new(arena *a, crew *c, const plan *p, const pipeline *from, int64_t record_count)
{
    intake *in = ARENA_NEW(a, intake, 1);
    in->crew = c;
    in->streaming = p->streaming;
    in->usual_step_bytes = (size_t)(p->settings.step_bytes ? p->settings.step_bytes
                                                           : STEP_BYTES_PER_CORE * c->core_count);
    in->chunk_bytes = (size_t)MAX(p->settings.chunk_bytes, 1);
    pthread_mutex_init(&in->lock, NULL);
    arena_defer(a, intake_release, in);
    in->pipeline = from;
    in->open_memory = buffer_new_in(a);
    in->next_position = record_count;
    return in;
}

int64_t intake_record_count(const intake *in)
{
    return in->next_position;
}

/* ---- Choosing a partition ---- */

static int compare_partitions(const void *left, const void *right)
{
    const partition *a = *(partition *const *)left, *b = *(partition *const *)right;
    if (a->watermark != b->watermark) return a->watermark < b->watermark ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static void put_in_order(intake *in)
{
    in->open_memory->size = 0;
    int stage = pipeline_stage(in->pipeline);
    for (scan **s = in->pipeline->scans; s < in->pipeline->scans + in->pipeline->scan_count; s++)
        if ((*s)->stage == stage) buffer_append_str(in->open_memory, buffer_str((*s)->open));
    in->open = BUFFER_ITEMS(in->open_memory, partition *);
    int count = in->open_count = (int)BUFFER_COUNT(in->open_memory, partition *);
    for (int i = 0; i < count; i++)
        if (!in->open[i]->turn) in->open[i]->turn = ++in->last_turn;
    if (in->streaming && count > 1)
        qsort(in->open, (size_t)count, sizeof *in->open, compare_partitions);
}

/* With no event time to keep level, files are read one after another, and live inputs in turn. */
static bool should_move_on(const intake *in, const partition *read)
{
    if (in->current + 1 == in->open_count) return false;
    if (read->scan->shuffle) return read->watermark > in->open[in->current + 1]->watermark;
    if (!scan_has_watermarks(read->scan)) return read->scan->is_live;
    return read->watermark >= in->open[in->current + 1]->watermark;
}

static weir_status claim_next(void *context, weir_error *err)
{
    taking *t = context;
    intake *in = t->intake;
    while (!t->from && in->current < in->open_count && in->taken_bytes < in->step_bytes) {
        partition *p = in->open[in->current];
        source *s = p->scan->source;
        stopwatch_switch(&t->worker->stopwatch, p->scan->meter);
        t->reader = scan_reader_of(p->scan, t->worker);
        size_t size = MIN(in->chunk_bytes, in->step_bytes - in->taken_bytes);
        t->claim = (claim){0};
        TRY(s->methods->claim(s, t->reader, p->index, size, &t->claim, err));
        p->last_asked_ms = t->worker->ev->now_ms;
        if (t->claim.taken) {
            t->from = p;
            t->ticket = in->next_ticket++;
            in->taken_bytes += t->claim.bytes;
            p->is_ended = t->claim.is_last;
            p->last_input_ms = t->worker->ev->now_ms;
            if (p->scan->is_live) p->turn = ++in->last_turn;
        }
        p->says_idle = t->claim.outlook == OUTLOOK_IDLE;
        if (t->claim.outlook != OUTLOOK_QUIET && !p->says_idle)
            p->last_input_ms = t->worker->ev->now_ms;
        if (t->claim.outlook == OUTLOOK_BACKLOG && scan_has_watermarks(p->scan)) {
            in->current = in->open_count;
            break;
        }
        in->current += !t->claim.taken || p->is_ended || should_move_on(in, p);
    }
    /* A second chunk's worth shows that the step is worth sharing. */
    if (in->taken_bytes > in->chunk_bytes / 2 && in->taken_bytes < in->step_bytes &&
        in->current < in->open_count)
        crew_recruit(in->crew, t->worker);
    return WEIR_OK;
}

/* ---- Taking a chunk ---- */

static gate *gate_of_turn(const taking *t)
{
    return t->turns_taken == 0 ? &t->intake->settling : &t->intake->stamping;
}

/* False if an earlier chunk has failed, which leaves nothing to join this one to. */
static bool begin_turn(const taking *t)
{
    stopwatch_switch(&t->worker->stopwatch, 0);
    gate_wait_for(gate_of_turn(t), t->ticket);
    stopwatch_switch(&t->worker->stopwatch, t->from->scan->meter);
    return !t->intake->is_broken;
}

static void end_turn(taking *t)
{
    gate_advance(gate_of_turn(t));
    t->turns_taken++;
}

static weir_status take_chunk(void *context, weir_error *err)
{
    taking *t = context;
    worker *w = t->worker;
    source *s = t->from->scan->source;
    TRY(s->methods->load(s, t->reader, err));

    source_chunk settled;
    if (!begin_turn(t)) return WEIR_OK;
    TRY(s->methods->settle(s, t->reader, &settled, err));
    arrival arrived = scan_number(t->from, w, &settled, &t->intake->next_position);
    end_turn(t);
    scan_evaluate(&arrived, w);
    op *stamper = t->from->scan->stamper;
    if (stamper) TRY(scan_push(&arrived, w, err));

    if (!begin_turn(t)) return WEIR_OK;
    scan_stamp(&arrived, w);
    if (stamper) TRY(stamper_stamp(t->from, w, t->claim.is_last, err));
    end_turn(t);
    return stamper ? stamper_release(stamper, w, err) : scan_push(&arrived, w, err);
}

static weir_status take_chunks(void *context, worker *w, weir_error *err)
{
    intake *in = context;
    while (!crew_should_pause(in->crew, w) && !in->is_broken) {
        taking t = {in, .worker = w};
        stopwatch_switch(&w->stopwatch, 0);
        pthread_mutex_lock(&in->lock);
        weir_status status = memory_guard(claim_next, &t, err);
        if (status != WEIR_OK) in->current = in->open_count;
        pthread_mutex_unlock(&in->lock);
        if (!t.from) return status;

        arena_mark mark = arena_save(&w->scratch);
        status = memory_guard(take_chunk, &t, err);
        if (status != WEIR_OK) in->is_broken = true;
        for (; t.turns_taken < 2; end_turn(&t)) begin_turn(&t);
        TRY(status);
        arena_rewind(&w->scratch, mark);
    }
    return WEIR_OK;
}

weir_status intake_step(intake *in, bool is_short, intake_yield *taken, weir_error *err)
{
    put_in_order(in);
    in->current = 0;
    in->taken_bytes = 0;
    in->step_bytes = in->usual_step_bytes;
    if (is_short)
        in->step_bytes =
            MIN(in->step_bytes, SHORT_STEP_BYTES_PER_WORKER * (size_t)in->crew->worker_count);
    unsigned first_ticket = in->next_ticket;
    TRY(crew_run(in->crew, take_chunks, in, err));
    *taken = in->next_ticket == first_ticket                              ? TOOK_NOTHING
             : in->taken_bytes > MIN(in->chunk_bytes, in->step_bytes) / 2 ? TOOK_MUCH
                                                                          : TOOK_LITTLE;
    return WEIR_OK;
}
