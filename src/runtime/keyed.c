/* Firing goes in rounds, each over a stretch of time, so that output leaves in order of time
 * however far the watermark has jumped. A round that gives little is followed by a longer one.
 *
 * A round visits each key group once. It is cut into waves, which end when the workers have as much
 * output waiting as they may. */
#include "runtime/keyed.h"

#include "operators/outbox.h"
#include "operators/watermark_log.h"

/* A phase that takes longer is shared. */
#define SHARE_AFTER_NANOS 50000

typedef struct visiting {
    crew *crew;
    op *op;
    int64_t horizon;
    bool wakes;
    size_t fetched_bytes; /* what one visit may have to bring back into memory */
    int groups[KEY_GROUP_COUNT];
    int group_count;
    atomic_int next;
    bool is_unfinished[KEY_GROUP_COUNT]; /* the operator has yielded in it */
} visiting;

typedef struct flushing {
    crew *crew;
    op *op;
    atomic_int next;
} flushing;

static weir_status flush_workers(void *context, worker *w, weir_error *err)
{
    (void)err;
    flushing *f = context;
    crew *c = f->crew;
    worker_turn_to(w, f->op);
    if (w->index == 0 && f->op->methods->holds_much(f->op)) crew_recruit(c, w);
    for (int i; (i = f->next++) < c->worker_count;) f->op->methods->flush(f->op, &c->workers[i]);
    return WEIR_OK;
}

static weir_status visit(visiting *v, worker *w, int group, weir_error *err)
{
    op *self = v->op;
    arena_mark mark = arena_save(&w->scratch);
    heap *h;
    const char **records;
    size_t count = exchange_collect(self->exchange, group, &w->scratch, &records);
    TRY(store_pin(self->store, group, &h, err));
    w->has_yielded = false;
    if (count) TRY(self->methods->receive(self, w, h, records, count, err));
    if (v->wakes && h->header.root) TRY(self->methods->wake(self, w, h, err));
    if (h->header.due <= v->horizon && !w->has_yielded)
        TRY(self->methods->fire(self, w, h, v->horizon, err));
    arena_rewind(&w->scratch, mark);
    v->is_unfinished[group] = w->has_yielded;
    if (w->has_yielded && self->rereads) return WEIR_OK;
    if (v->horizon < END_OF_TIME || self->keeps_state_at_end || w->has_yielded)
        return store_unpin(self->store, group, err);
    return store_discard(self->store, group, err);
}

/* Where groups are large beside the budget, fewer workers take them. */
static bool has_room_to_visit(const visiting *v, const worker *w)
{
    const memory *budget = w->scratch.budget;
    return !v->fetched_bytes || w->index == 0 ||
           budget->used_bytes + (size_t)(w->index + 1) * v->fetched_bytes < budget->limit_bytes;
}

static weir_status visit_groups(void *context, worker *w, weir_error *err)
{
    visiting *v = context;
    worker_turn_to(w, v->op);
    int64_t share_at = monotonic_nanos() + SHARE_AFTER_NANOS;
    for (int i; !crew_should_pause(v->crew, w) && has_room_to_visit(v, w) &&
                (i = v->next++) < v->group_count;) {
        TRY(visit(v, w, v->groups[i], err));
        if (i + 1 < v->group_count && monotonic_nanos() > share_at) crew_recruit(v->crew, w);
    }
    if (v->op->methods->emit_gathered) TRY(v->op->methods->emit_gathered(v->op, w, err));
    return outbox_flush(v->op, w, err);
}

static size_t pending_bytes(const crew *c)
{
    size_t total = 0;
    for (int i = 0; i < c->worker_count; i++) total += worker_pending_bytes(&c->workers[i]);
    return total;
}

static bool can_await_round(const crew *c, const op *later)
{
    return later->awaits_whole_rounds &&
           exchange_held_bytes(later->exchange) < c->workers->scratch.budget->limit_bytes / 16;
}

static weir_status drain(crew *c, reject_log *rejects, const stream *s, bool is_amid_round,
                         weir_error *err)
{
    for (stream *next = s->next_keyed; next; next = next->next_keyed)
        if (!is_amid_round || !can_await_round(c, next->op))
            TRY(keyed_advance(c, rejects, next, ADVANCE_PROMPTLY, err));
    TRY(reject_log_collect(rejects, c, err));
    return crew_seal_output(c, err);
}

/* Lists the groups that a wave has left unfinished, and then those that it has not come to. */
static void list_remaining(visiting *v)
{
    int count = 0;
    for (int i = 0; i < v->group_count; i++)
        if (i >= v->next || v->is_unfinished[v->groups[i]]) v->groups[count++] = v->groups[i];
    v->group_count = count;
    v->next = 0;
}

static bool has_spilled(const op *self)
{
    return !self->streaming && store_has_evicted(self->store);
}

/* Adds what it leaves undrained to *waiting_bytes, and sets the length of the next round. */
static weir_status run_round(crew *c, reject_log *rejects, stream *s, int64_t horizon,
                             size_t *waiting_bytes, weir_error *err)
{
    op *self = s->op;
    visiting v = {c, self, horizon, .wakes = self->wake_ms <= c->workers->ev->now_ms};
    if (v.wakes) self->wake_ms = INT64_MAX;
    if (has_spilled(self)) { /* firing takes room for a group, and for its output */
        v.fetched_bytes = store_group_bytes(self->store);
        if (horizon == END_OF_TIME) v.fetched_bytes *= 2;
    }
    int64_t latest_due = v.wakes ? END_OF_TIME : horizon;
    for (int group = 0; group < KEY_GROUP_COUNT; group++)
        if (store_due(self->store, group) <= latest_due || exchange_has_mail(self->exchange, group))
            v.groups[v.group_count++] = group;
    size_t given_bytes = 0;
    while (v.group_count) {
        TRY(crew_run(c, visit_groups, &v, err));
        given_bytes += pending_bytes(c);
        *waiting_bytes += pending_bytes(c);
        list_remaining(&v);
        if (!v.group_count) break;
        TRY(drain(c, rejects, s, true, err));
        *waiting_bytes = 0;
    }
    exchange_reset(self->exchange);
    if (horizon > self->watermark) {
        self->watermark = horizon;
        const window_spec *window = plan_node_window(s->node);
        if (given_bytes < c->max_pending_bytes / 8)
            s->round_ms = MIN(2 * s->round_ms + MAX(window ? window->slide_ms : 0, 1), LATEST_MS);
        else if (given_bytes > c->max_pending_bytes / 2)
            s->round_ms /= 2;
    }
    return WEIR_OK;
}

/* The more records a group takes at once, the less it costs to bring its state into the cache, or
 * back from where it was evicted to. */
static bool has_room_for_more(const crew *c, const op *self)
{
    const memory *budget = c->workers->scratch.budget;
    size_t held_bytes = exchange_held_bytes(self->exchange);
    if (!store_has_evicted(self->store))
        return !self->streaming && held_bytes < c->max_pending_bytes * (size_t)c->core_count / 2;
    if (self->spools) return held_bytes < budget->limit_bytes / 16;
    /* The lanes may be about to double, and a group be merged. */
    size_t merged_bytes =
        self->streaming ? 0 : MIN(2 * store_group_bytes(self->store), budget->limit_bytes / 2);
    return budget->used_bytes + held_bytes + merged_bytes < budget->limit_bytes / 5 * 4;
}

static weir_status pass_barrier(void *context, worker *w, weir_error *err)
{
    op *self = context;
    worker_turn_to(w, self);
    return self->methods->pass_barrier(self, w, err);
}

static weir_status pass_barriers(crew *c, reject_log *rejects, stream *s, size_t *waiting_bytes,
                                 weir_error *err)
{
    op *self = s->op;
    for (barrier next; self->methods->find_barrier(self, c->workers, &next);) {
        int64_t horizon = MIN(next.watermark, MIN(self->input_watermark, END_OF_TIME - 1));
        self->exchange->limit = &next.position;
        weir_status status =
            run_round(c, rejects, s, MAX(horizon, self->watermark), waiting_bytes, err);
        self->exchange->limit = NULL;
        TRY(status);
        TRY(crew_run(c, pass_barrier, self, err));
        *waiting_bytes += pending_bytes(c);
        if (*waiting_bytes < c->max_pending_bytes / 2) continue;
        TRY(drain(c, rejects, s, true, err));
        *waiting_bytes = 0;
    }
    return WEIR_OK;
}

weir_status keyed_advance(crew *c, reject_log *rejects, stream *s, urgency how, weir_error *err)
{
    op *self = s->op;
    if (self->watermark == END_OF_TIME) return WEIR_OK;
    progress input = stream_input_progress(s);
    int64_t target = MAX(self->follows_clock ? input.clock : input.watermark, self->watermark);
    bool may_wait =
        target < END_OF_TIME && how < (self->streaming ? ADVANCE_PROMPTLY : ADVANCE_WHOLLY);
    if (may_wait && !self->works_in_background && has_room_for_more(c, self)) return WEIR_OK;
    if (self->methods->flush && (self->streaming || !may_wait))
        TRY(crew_run(c, flush_workers, &(flushing){c, .op = self}, err));

    self->input_watermark = target;
    if (self->watermark_log) watermark_log_tidy(self->watermark_log, self->watermark);

    size_t waiting_bytes = 0;
    if (self->methods->find_barrier) TRY(pass_barriers(c, rejects, s, &waiting_bytes, err));
    /* Records come first, as they may be due before anything that is there. */
    bool is_one_round = store_has_evicted(self->store) || !self->fires_in_rounds;
    bool needs_room = target == END_OF_TIME && has_spilled(self);
    if (!is_one_round || target == self->watermark || needs_room || self->works_in_background)
        TRY(run_round(c, rejects, s, self->watermark, &waiting_bytes, err));
    if (self->works_in_background) target = MIN(target, self->watermark_limit);
    if (needs_room) exchange_shrink(self->exchange);
    self->has_all_of_first_input = stream_progress(s->inputs[0]).liveness == STREAM_ENDED;
    while (self->watermark < target) {
        int64_t due = store_earliest_due(self->store);
        int64_t horizon = is_one_round || due >= target ? target : MIN(due + s->round_ms, target);
        TRY(run_round(c, rejects, s, horizon, &waiting_bytes, err));
        if (waiting_bytes < c->max_pending_bytes / 2) continue;
        TRY(drain(c, rejects, s, false, err));
        waiting_bytes = 0;
    }
    if (self->watermark_log) watermark_log_trim(self->watermark_log, self->watermark);
    return WEIR_OK;
}

/* ---- Starting and saving ---- */

typedef struct occasion {
    const pipeline *pipeline;
    bool is_start;
} occasion;

static weir_status tell_operators(void *context, worker *w, weir_error *err)
{
    const occasion *o = context;
    for (stream **s = o->pipeline->keyed; s < o->pipeline->keyed + o->pipeline->keyed_count; s++) {
        op *self = (*s)->op;
        if (!(o->is_start ? self->methods->start : self->methods->save)) continue;
        arena_mark mark = arena_save(&w->scratch);
        heap *h;
        worker_turn_to(w, self);
        TRY(store_pin(self->store, 0, &h, err));
        TRY((o->is_start ? self->methods->start : self->methods->save)(self, w, h, err));
        TRY(store_unpin(self->store, 0, err));
        arena_rewind(&w->scratch, mark);
    }
    return WEIR_OK;
}

weir_status keyed_start_all(crew *c, const pipeline *p, weir_error *err)
{
    return crew_run(c, tell_operators, &(occasion){p, true}, err);
}

weir_status keyed_save_all(crew *c, const pipeline *p, weir_error *err)
{
    return crew_run(c, tell_operators, &(occasion){p, false}, err);
}
