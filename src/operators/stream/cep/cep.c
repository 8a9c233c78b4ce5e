/* A key's records wait in its queue until the watermark reaches them, and are then offered to the
 * pattern in order. In batch mode and in processing time they are in order already.
 *
 * A key has one timer, which is not later than the first thing that it waits for. */
#include "operators/stream/cep/cep.h"

#include "operators/stream/cep/host.h"
#include "state/queue.h"

typedef struct cep_op {
    keyed_op keyed;
    const cep_spec *spec;
    cep_host *hosts;  /* by worker */
    uint64_t opening; /* the conditions that can begin an attempt */
    uint64_t taking;  /* those for which a record must be kept */
    uint64_t asked;   /* those that look at the attempt */
    bool is_in_order;
    bool ignores_misfits; /* a record that fits no condition changes no attempt */
} cep_op;

typedef struct cep_key {
    key_matching matching;
    /* By time. An item is a waiting_record, or 0 for one that fits nothing; `item_bytes` numbers
     * them as they arrive. */
    vector waiting;
    int64_t timer_ms;
    uint32_t arrival_count;
    bool has_timer;
} cep_key;

typedef struct waiting_record {
    uint64_t possible;
    ref kept; /* 0 if nothing will read it */
} waiting_record;

static const cep_op *op_of(const keyed_call *k)
{
    return (const cep_op *)k->op;
}

static cep_host *host_of(const keyed_call *k)
{
    return &op_of(k)->hosts[k->call->worker->index];
}

static ref waiting_of(const keyed_call *k)
{
    return FIELD_REF(k->entry, cep_key, waiting);
}

static bool arrived_before(const heap *h, queued a, queued b)
{
    (void)h;
    return (int32_t)(a.item_bytes - b.item_bytes) < 0;
}

/* ---- The timer ---- */

static int64_t next_wake(const keyed_call *k)
{
    const cep_op *self = op_of(k);
    const pattern *p = &self->spec->pattern;
    int64_t wake = queue_peek(k->heap, waiting_of(k)).priority;
    if (key_matching_is_idle(k->heap, k->entry)) return wake;
    if (p->within_ms && self->keyed.op.streaming)
        return MIN(wake,
                   MIN(matcher_deadline(host_of(k)->matcher, k->heap, k->entry), END_OF_TIME));
    bool end_decides = p->within_ms || key_matching_holds_matches(k->heap, k->entry);
    return end_decides ? MIN(wake, END_OF_TIME) : wake;
}

/* Sets the key's timer if it needs an earlier one, and forgets the key if it needs nothing. */
static void settle(keyed_call *k)
{
    const weir_clock clock = op_of(k)->spec->given.clock;
    const int64_t wake = next_wake(k);
    const cep_key *known = HEAP_READ(k->heap, cep_key, k->entry);
    if (known->has_timer) {
        if (known->timer_ms <= wake && wake != NEVER) return;
        keyed_delete_timer(k, (timer){known->timer_ms, .clock = clock});
    }
    if (wake != NEVER) {
        keyed_set_timer(k, (timer){wake, .clock = clock});
    } else if (key_matching_is_idle(k->heap, k->entry)) {
        key_matching_release(k->heap, k->entry);
        vector_clear(k->heap, waiting_of(k));
        memset(HEAP_WRITE(k->heap, cep_key, k->entry), 0, sizeof(cep_key));
        return;
    }
    cep_key *changed = HEAP_WRITE(k->heap, cep_key, k->entry);
    changed->has_timer = wake != NEVER;
    changed->timer_ms = wake;
}

/* ---- Records ---- */

/* The conditions that the record alone does not rule out. */
static uint64_t possible_conditions(const cep_spec *spec, stream_call *c, const void *record)
{
    uint64_t possible = 0;
    c->is_mute = true;
    for (int i = 0; i < spec->pattern.step_count; i++) {
        const weir_step *s = &spec->given.steps[i];
        c->context = s->context;
        possible |= (uint64_t)(!s->where || s->where(&c->base, record)) << WHERE_CONDITION(i);
        if (s->until ? s->until(&c->base, record) : s->until_so_far != NULL)
            possible |= UINT64_C(1) << UNTIL_CONDITION(i);
    }
    c->is_mute = false;
    return possible;
}

/* The record is `record` or `kept`, whose use this takes over. */
static weir_status offer(keyed_call *k, int64_t time, uint64_t possible, const void *record,
                         ref kept, weir_error *err)
{
    const cep_op *self = op_of(k);
    cep_host *host = host_of(k);
    host->record = record;
    host->kept = kept;
    host->is_set_aside = false;
    host->err = err;
    if ((possible & self->opening) || !key_matching_is_idle(k->heap, k->entry))
        TRY(matcher_offer(host->matcher, k->heap, k->entry,
                          (offered_row){time, possible, self->asked}, err));
    kept_row_drop(k->heap, host->kept);
    return host->status;
}

static void enqueue(keyed_call *k, int64_t time, uint64_t possible, const void *record)
{
    queued added = {time, .item_bytes = HEAP_WRITE(k->heap, cep_key, k->entry)->arrival_count++};
    if (possible) {
        ref kept = possible & op_of(k)->taking ? cep_keep(host_of(k), record) : 0;
        added.item = heap_alloc(k->heap, sizeof(waiting_record));
        *HEAP_WRITE(k->heap, waiting_record, added.item) = (waiting_record){possible, kept};
    }
    queue_push(k->heap, waiting_of(k), added, arrived_before);
}

static weir_status on_record(keyed_call *k, int input, const void *record, weir_error *err)
{
    (void)input;
    const cep_op *self = op_of(k);
    stream_call *c = k->call;
    int64_t time = self->spec->given.clock == WEIR_EVENT_TIME ? c->cause.time : keyed_now_ms(k);
    if (!self->is_in_order && time <= k->watermark) {
        turn_away_late(k, self->spec->given.late, record);
        return call_settle(c, err);
    }

    uint64_t possible = possible_conditions(self->spec, c, record);
    if (UNLIKELY(c->base.failure)) return call_settle(c, err);
    if (!possible && self->ignores_misfits) return WEIR_OK;
    if (self->is_in_order)
        TRY(offer(k, time, possible, record, 0, err));
    else
        enqueue(k, time, possible, record);
    settle(k);
    return WEIR_OK;
}

static weir_status on_timer(keyed_call *k, timer fired, weir_error *err)
{
    heap *h = k->heap;
    HEAP_WRITE(h, cep_key, k->entry)->has_timer = false;
    while (queue_peek(h, waiting_of(k)).priority <= fired.time) {
        queued first = queue_pop(h, waiting_of(k), arrived_before);
        waiting_record taken = {0};
        if (first.item) {
            taken = *HEAP_READ(h, waiting_record, first.item);
            heap_free(h, first.item, sizeof taken);
        }
        TRY(offer(k, first.priority, taken.possible, NULL, taken.kept, err));
    }
    TRY(matcher_advance(host_of(k)->matcher, h, k->entry, time_for_user(fired.time), err));
    settle(k);
    return WEIR_OK;
}

/* Follows each key's first attempt to its last record, a link in each pass. */
static void prefetch(const keyed_call *k, const ref *entries, uint32_t count)
{
    const heap *h = k->heap;
    for (uint32_t i = 0; i < count; i++) {
        const cep_key *known = HEAP_READ(h, cep_key, entries[i]);
        heap_prefetch(h, known->waiting.bytes);
        heap_prefetch(h, known->matching.attempts.bytes);
        heap_prefetch(h, key_matching_first_trail(h, entries[i]));
    }
    ref paths[HANDFUL];
    for (uint32_t i = 0; i < count; i++) {
        ref trail = key_matching_first_trail(h, entries[i]);
        paths[i] = trail ? HEAP_READ(h, cep_trail, trail)->path : 0;
        heap_prefetch(h, paths[i]);
        heap_prefetch(h, queue_peek(h, FIELD_REF(entries[i], cep_key, waiting)).item);
    }
    for (uint32_t i = 0; i < count; i++)
        if (paths[i]) heap_prefetch(h, HEAP_READ(h, path_link, paths[i])->row);
}

/* ---- Making one ---- */

static bool ignores_misfits(const pattern *p)
{
    for (const pattern_step *s = p->steps; s < p->steps + p->step_count; s++)
        if ((s > p->steps && s->link == LINK_NEXT) || s->link == LINK_NOT_NEXT ||
            s->least != s->most || s->is_optional || s->inner_link == LINK_NEXT)
            return false;
    return true;
}

op *cep_new(const op_env *env, const plan_node *node)
{
    static const keyed_logic LOGIC = {on_record, on_timer, .prefetch = prefetch,
                                      .fires_clock_at_end = true};
    static const keyed_logic ON_ARRIVAL = {on_record, on_timer, .takes_any_order = true,
                                           .fires_clock_at_end = true};
    const cep_spec *spec = node->callback->spec;
    const bool in_event_time = spec->given.clock == WEIR_EVENT_TIME;
    cep_op *self = keyed_op_new(env, node, in_event_time ? &LOGIC : &ON_ARRIVAL, sizeof *self,
                                sizeof(cep_key));
    self->spec = spec;
    self->opening = pattern_opening_conditions(&spec->pattern);
    self->is_in_order = !in_event_time || !self->keyed.op.streaming;
    self->ignores_misfits = ignores_misfits(&spec->pattern);
    for (int i = 0; i < spec->pattern.step_count; i++) {
        const weir_step *s = &spec->given.steps[i];
        if (s->where_so_far) self->asked |= UINT64_C(1) << WHERE_CONDITION(i);
        if (s->until_so_far) self->asked |= UINT64_C(1) << UNTIL_CONDITION(i);
        if (s->link < WEIR_NOT_NEXT) self->taking |= UINT64_C(1) << WHERE_CONDITION(i);
    }
    self->taking |= self->asked;
    self->hosts = ARENA_ARRAY(env->arena, cep_host, env->worker_count);
    for (int i = 0; i < env->worker_count; i++)
        cep_host_init(&self->hosts[i], env, node, &self->keyed.keyed_calls[i]);
    return &self->keyed.op;
}
