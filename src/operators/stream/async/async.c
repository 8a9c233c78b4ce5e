/* All records go to one key group, whose heap is their backlog. The oldest `capacity` of them have
 * seats, which no checkpoint holds:
 *
 *   waiting -> ASKING <-> RESTING -> OVER -> emitted, which frees the seat
 *
 * Seats are in waves, and only those of the oldest wave may be emitted. Each record begins a wave
 * if the output is ordered; otherwise each watermark does. Nothing here ever waits: an answer wakes
 * the job, and while records lack a seat, it reads no input. */
#include "operators/stream/async/async.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "operators/stream/async/backlog.h"
#include "operators/stream/keyed_record.h"

typedef enum phase { ASKING, RESTING, OVER } phase;

typedef struct seat {
    struct seat *older, *newer; /* among those that are taken; or `newer` among the free */
    ref entry;
    phase phase;
    bool is_set_aside; /* by on_request, so its answer does not count */
    int attempt_count;
    uint64_t wave;
    int64_t deadline_ms, retry_ms;
    answer *answer; /* the last; NULL once it is OVER means that its time is up */
} seat;

typedef struct async {
    op op;
    const weir_async_options *options;
    const callback_input *input;
    const wall_clock *clock;
    mailbox *mailbox;
    stream_call *calls;
    seat *seats, *free, taken; /* `taken` closes their list to a ring */
    answer *unread;
    ref first_waiting;
    uint64_t last_wave;
    int64_t last_watermark; /* of the newest record that was seated */
    int64_t due_ms;         /* no seat has anything due before this */
} async;

/* One worker's turn at the backlog. */
typedef struct turn {
    async *self;
    stream_call *call;
    heap *heap;
} turn;

static uint32_t number_of(const async *self, const seat *s)
{
    return (uint32_t)(s - self->seats);
}

static int64_t from_now(const async *self, int64_t ms)
{
    return wall_clock_now_ms(self->clock) + MIN(ms, LATEST_MS);
}

/* Makes the seat's record the cause of the callback that follows. */
static const void *focus(turn t, const seat *s)
{
    stream_call *c = t.call;
    c->cause = HEAP_READ(t.heap, backlog_entry, s->entry)->cause;
    c->record_layout = t.self->input->layout;
    return c->record = backlog_record(t.heap, s->entry, c->record_layout, c->base.arena);
}

/* ---- Leaving ---- */

static weir_status fail_for_good(turn t, const seat *s, weir_error *err)
{
    const weir_async_options *options = t.self->options;
    const char *reason = s->answer ? s->answer->bytes : NULL;
    if (options->on_failure) {
        options->on_failure(&t.call->base, focus(t, s), reason);
        return WEIR_OK;
    }
    if (!reason)
        return fail(err, WEIR_IO, "weir_async: a request has had no answer for %" PRId64 " ms",
                    options->timeout_ms);
    return fail(err, WEIR_IO, "weir_async: a request has failed, at attempt %d: %s",
                s->attempt_count, reason);
}

static void vacate(turn t, seat *s)
{
    backlog_remove(t.heap, s->entry);
    free(s->answer);
    s->older->newer = s->newer;
    s->newer->older = s->older;
    *s = (seat){.newer = t.self->free};
    t.self->free = s;
}

static weir_status emit(turn t, seat *s, weir_error *err)
{
    stream_call *c = t.call;
    arena_mark mark = arena_save(c->base.arena);
    if (s->answer && !s->answer->is_failure) {
        c->cause = HEAP_READ(t.heap, backlog_entry, s->entry)->cause;
        for (size_t i = 0, offset = 0; i < s->answer->count; i++)
            call_emit(c, 0, answer_next_result(s->answer, t.self->mailbox->result, &offset));
    } else {
        TRY(fail_for_good(t, s, err));
    }
    TRY(call_settle(c, err));
    arena_rewind(c->base.arena, mark);
    return WEIR_OK;
}

/* Frees a seat of the oldest wave. If that was its last, emits what is over of the next. */
static weir_status leave(turn t, seat *s, weir_error *err)
{
    seat *const end = &t.self->taken;
    uint64_t wave = s->wave;
    vacate(t, s);
    while (end->newer != end && end->newer->wave != wave) {
        wave = end->newer->wave;
        for (seat *next = end->newer; (s = next) != end && s->wave == wave;) {
            next = s->newer;
            if (s->phase != OVER) continue;
            TRY(emit(t, s, err));
            vacate(t, s);
        }
    }
    return WEIR_OK;
}

static weir_status conclude(turn t, seat *s, weir_error *err)
{
    s->phase = OVER;
    if (s->wave != t.self->taken.newer->wave) return WEIR_OK;
    TRY(emit(t, s, err));
    return leave(t, s, err);
}

/* ---- Asking ---- */

static void forget_answer(seat *s)
{
    free(s->answer);
    s->answer = NULL;
}

static weir_status ask(turn t, seat *s, weir_error *err)
{
    async *self = t.self;
    stream_call *c = t.call;
    arena_mark mark = arena_save(c->base.arena);
    s->phase = ASKING;
    s->attempt_count++;
    forget_answer(s);
    weir_request request = mailbox_await(self->mailbox, number_of(self, s));
    c->is_mute = true;
    self->options->on_request(&c->base, focus(t, s), request);
    c->is_mute = false;
    if (c->base.failure) {
        s->is_set_aside = true;
        weir_request_complete(request, NULL, 0);
    }
    TRY(call_settle(c, err));
    arena_rewind(c->base.arena, mark);
    return WEIR_OK;
}

static weir_status seat_first_waiting(turn t, weir_error *err)
{
    async *self = t.self;
    const backlog_entry *entry = HEAP_READ(t.heap, backlog_entry, self->first_waiting);
    self->last_wave +=
        !self->options->is_unordered || entry->cause.watermark != self->last_watermark;
    self->last_watermark = entry->cause.watermark;
    seat *s = self->free;
    self->free = s->newer;
    *s = (seat){self->taken.older, &self->taken, self->first_waiting, .wave = self->last_wave,
                .deadline_ms = from_now(self, self->options->timeout_ms)};
    s->older->newer = self->taken.older = s;
    self->first_waiting = entry->newer;
    self->due_ms = MIN(self->due_ms, s->deadline_ms);
    return ask(t, s, err);
}

static int64_t retry_delay_ms(const weir_retries *r, int attempt_count)
{
    double delay_ms = r->delay_ms ? (double)r->delay_ms * pow(r->multiplier, attempt_count - 1) : 0;
    return (int64_t)MIN(delay_ms, (double)r->max_delay_ms);
}

static weir_status read_answer(turn t, weir_error *err)
{
    async *self = t.self;
    const weir_retries *retries = &self->options->retries;
    answer *a = self->unread;
    seat *s = &self->seats[a->seat];
    self->unread = a->next;
    s->answer = a;
    if (s->is_set_aside) *a = (answer){0};
    bool is_wanting = a->is_failure || (retries->if_empty && !a->count && !s->is_set_aside);
    if (!is_wanting || s->attempt_count > retries->count) return conclude(t, s, err);
    s->phase = RESTING;
    s->retry_ms = from_now(self, retry_delay_ms(retries, s->attempt_count));
    self->due_ms = MIN(self->due_ms, s->retry_ms);
    return WEIR_OK;
}

/* Tries again, and gives up, where it is time to. */
static weir_status mind_the_clock(turn t, weir_error *err)
{
    async *self = t.self;
    const int64_t now_ms = from_now(self, 0);
    if (now_ms < self->due_ms) return WEIR_OK;
    self->due_ms = INT64_MAX;
    for (seat *s = self->seats; s < self->seats + self->options->capacity; s++) {
        if (!s->entry || s->phase == OVER) continue;
        if (now_ms >= s->deadline_ms) {
            if (s->phase == ASKING && !mailbox_give_up(self->mailbox, number_of(self, s))) continue;
            forget_answer(s);
            TRY(conclude(t, s, err));
            continue;
        }
        if (s->phase == RESTING && now_ms >= s->retry_ms) TRY(ask(t, s, err));
        int64_t due_ms = s->phase == RESTING ? MIN(s->retry_ms, s->deadline_ms) : s->deadline_ms;
        self->due_ms = MIN(self->due_ms, due_ms);
    }
    return WEIR_OK;
}

/* ---- The operator ---- */

/* Does all that can be done now, or as much as the worker has room for. */
static weir_status work(op *base, worker *w, heap *h, weir_error *err)
{
    async *self = (async *)base;
    turn t = {self, call_begin(self->calls, w), h};
    if (self->taken.newer == &self->taken) self->first_waiting = backlog_oldest(h);
    self->unread = mailbox_take(self->mailbox, false);
    do {
        while (self->unread) TRY(read_answer(t, err));
        TRY(mind_the_clock(t, err));
        while (self->first_waiting && self->free) TRY(seat_first_waiting(t, err));
    } while (!worker_is_full(w) && (self->unread = mailbox_take(self->mailbox, true)));
    op_wake_at(base, worker_is_full(w) ? 0 : self->due_ms);

    ref oldest = backlog_oldest(h);
    base->watermark_limit =
        oldest ? MIN(HEAP_READ(h, backlog_entry, oldest)->cause.watermark, END_OF_TIME - 1)
               : END_OF_TIME;
    h->header.due =
        oldest ? END_OF_TIME : INT64_MAX; /* to be woken; the limit keeps it from firing */
    base->is_saturated = self->first_waiting;
    return call_flush(t.call, err);
}

static weir_status receive(op *base, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    async *self = (async *)base;
    for (size_t i = 0; i < count; i++) {
        const keyed_record *r = (const keyed_record *)(const void *)records[i];
        ref added = backlog_add(h, keyed_record_cause(base, r), self->input->layout, r->bytes);
        if (!self->first_waiting) self->first_waiting = added;
    }
    return work(base, w, h, err);
}

static weir_status push(op *base, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    keyed_records_post(base, 0, base->exchange, UNDER_ONE_KEY, w, rows);
    return WEIR_OK;
}

static void release(void *object)
{
    async *self = object;
    for (int i = 0; i < self->options->capacity; i++) free(self->seats[i].answer);
    answers_free(self->unread);
}

op *async_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"weir_async", push, .receive = receive, .wake = work};
    const async_spec *spec = node->callback->spec;
    async *self = op_alloc(env, node, &METHODS, sizeof *self);
    op_make_keyed(&self->op, env, keyed_record_bytes(node), true);
    self->op.fires_in_rounds = false;
    self->op.awaits_whole_rounds = true;
    self->op.works_in_background = true;
    self->op.watermark_limit = END_OF_TIME;
    self->options = &spec->options;
    self->input = node->callback->inputs;
    self->clock = env->clock;
    self->due_ms = INT64_MAX;
    self->taken.older = self->taken.newer = &self->taken;
    self->free = self->seats = ARENA_NEW(env->arena, seat, spec->options.capacity);
    for (int i = 1; i < spec->options.capacity; i++) self->seats[i - 1].newer = &self->seats[i];
    arena_defer(env->arena, release, self);
    self->calls = stream_calls_new(env, &self->op);
    self->mailbox = mailbox_open(spec->mailbox, env, &self->op);
    return &self->op;
}
