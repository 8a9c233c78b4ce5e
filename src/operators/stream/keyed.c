/* Takes records and due keys a handful at a time, so that their cache misses overlap. */
#include "operators/stream/key_timers.h"
#include "operators/stream/keyed_record.h"
#include "operators/watermark_log.h"
#include "operators/window/assign.h"
#include "state/sorter.h"
#include "state/sweep.h"

#define PREFETCHED_BYTES 192

static keyed_call *enter(const keyed_op *self, worker *w, heap *h)
{
    keyed_call *k = &self->keyed_calls[w->index];
    call_begin(self->calls, w)->keyed = k;
    k->heap = h;
    k->is_ending = false;
    k->found_from = k->found_to = START_OF_TIME;
    return k;
}

/* ---- One key ---- */

bool keyed_entry_is_blank(const keyed_call *k)
{
    const uint64_t *words = heap_read(k->heap, k->entry, k->op->entry_bytes);
    for (size_t i = 0; i < k->op->entry_bytes / WORD_BYTES; i++)
        if (words[i]) return false;
    return true;
}

static uint32_t *pins_of(const keyed_call *k)
{
    return HEAP_WRITE(k->heap, uint32_t, head_of(k));
}

/* Gives back one pin. A key that has timers is pinned by their queue. */
static inline void leave_key(keyed_call *k)
{
    heap *h = k->heap;
    bool has_timers = k->op->logic->on_timer;
    ref clock_timers = has_timers ? timer_set_of(k, WEIR_PROCESSING_TIME) : 0;
    if (has_timers) key_enqueue(k, WEIR_EVENT_TIME);
    if (clock_timers) key_enqueue(k, WEIR_PROCESSING_TIME);
    if (--*pins_of(k) || !keyed_entry_is_blank(k)) return;
    if (clock_timers) heap_free(h, clock_timers, sizeof(timer_set));
    table_remove(h, GROUP_PART(h, keys), head_of(k));
}

static uint64_t timer_minor(const keyed_call *k)
{
    /* A long key's first word is its hash, and its second says where it is. */
    return AFTER_RECORDS | key_hash(*HEAP_READ(k->heap, key, head_of(k) - KEY_WORDS));
}

static weir_status fire_event_timers(keyed_call *k, int64_t limit, weir_error *err)
{
    const op *base = &k->op->op;
    for (int64_t due; (due = key_due(k, WEIR_EVENT_TIME)) <= limit;) {
        if (due <= k->found_from || due > k->found_to) {
            rise found = watermark_log_find(base->watermark_log,
                                            (rise){base->watermark, base->input_watermark}, due);
            k->found_from = found.from;
            k->found_to = found.to;
        }
        timer fired = key_take_first_timer(k, WEIR_EVENT_TIME);
        HEAP_WRITE(k->heap, key_head, head_of(k))->floor = due;
        k->watermark = MIN(k->found_to, limit);
        k->call->cause = (cause){{due - 1, timer_minor(k)}, k->found_from, fired.time};
        k->call->record = NULL;
        TRY(k->op->logic->on_timer(k, fired, err));
    }
    return WEIR_OK;
}

/* Fires those before `limit`. What they emit is placed at `at`. */
static weir_status fire_clock_timers(keyed_call *k, int64_t limit, position at, int64_t watermark,
                                     weir_error *err)
{
    while (key_due(k, WEIR_PROCESSING_TIME) < limit) {
        k->watermark = watermark;
        k->call->cause = (cause){at, watermark, WEIR_NO_TIME};
        k->call->record = NULL;
        TRY(k->op->logic->on_timer(k, key_take_first_timer(k, WEIR_PROCESSING_TIME), err));
    }
    return WEIR_OK;
}

static inline weir_status take_record(keyed_call *k, const keyed_record *r, weir_error *err)
{
    const keyed_op *self = k->op;
    const cause from = keyed_record_cause(&self->op, r);
    const int64_t watermark = from.watermark;
    const position at = from.position;
    if (self->logic->on_timer) {
        if (key_due(k, WEIR_EVENT_TIME) <= watermark) TRY(fire_event_timers(k, watermark, err));
        key_reach(k, at);
        if (timer_set_of(k, WEIR_PROCESSING_TIME))
            TRY(fire_clock_timers(k, keyed_now_ms(k), at, watermark, err));
    }
    int input = keyed_record_input(self, r);
    k->watermark = watermark;
    k->call->cause = from;
    k->call->record_layout = k->call->node->inputs[input].layout;
    k->call->record = r->bytes;
    return self->logic->on_record(k, input, r->bytes, err);
}

void turn_away_late(keyed_call *k, const weir_tag *late, const void *record)
{
    stream_call *c = k->call;
    int output = late ? call_find_output(c, late) : -1;
    if (output >= 0) {
        call_emit(c, output, record);
        return;
    }
    arena *a = c->base.arena;
    call_set_aside(c, REJECT_LATE,
                   arena_printf(a, "late: its time is %s, and the watermark had reached %s",
                                window_time_text(a, c->cause.time),
                                window_time_text(a, k->watermark)));
}

/* ---- One group ---- */

static inline void prefetch_entry(const keyed_call *k, ref head)
{
    size_t size = MIN(k->op->head_bytes + k->op->entry_bytes, PREFETCHED_BYTES);
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        heap_prefetch(k->heap, head + (ref)(at / WORD_BYTES));
    heap_prefetch(k->heap, head + (ref)(size / WORD_BYTES) - 1);
}

/* A key is often forgotten after its timer, so its slot in the table is fetched too. */
static void prefetch_due(const keyed_call *k, const queued *due, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        heap_prefetch(k->heap, keyed_table_entry(k->op, due[i].item) - KEY_WORDS);
        prefetch_entry(k, keyed_table_entry(k->op, due[i].item));
    }
    key keys[HANDFUL];
    ref tables[HANDFUL], entries[HANDFUL];
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = *HEAP_READ(k->heap, key, keyed_table_entry(k->op, due[i].item) - KEY_WORDS);
        tables[i] = GROUP_PART(k->heap, keys);
        entries[i] = due[i].item;
    }
    if (!count) return;
    table_prefetch(k->heap, tables, keys, count);
    if (k->op->logic->prefetch) k->op->logic->prefetch(k, entries, count);
}

static weir_status take_handful(keyed_call *k, const keyed_record *const *records, uint32_t count,
                                weir_error *err)
{
    const keyed_op *self = k->op;
    if (!count) return WEIR_OK;
    key keys[HANDFUL];
    ref heads[HANDFUL], entries[HANDFUL];
    for (uint32_t i = 0; i < count; i++) keys[i] = records[i]->order.key;
    table_upsert(k->heap, GROUP_PART(k->heap, keys), self->head_bytes + self->entry_bytes, keys,
                 count, heads);
    for (uint32_t i = 0; i < count; i++) {
        ++*(uint32_t *)(void *)table_payload(k->heap, heads[i]);
        prefetch_entry(k, heads[i]);
        entries[i] = heads[i] + (ref)(self->head_bytes / WORD_BYTES);
    }
    if (self->logic->prefetch) self->logic->prefetch(k, entries, count);
    for (uint32_t i = 0; i < count; i++) {
        k->entry = entries[i];
        k->key = NULL;
        TRY(take_record(k, records[i], err));
        leave_key(k);
    }
    return WEIR_OK;
}

/* Where what comes of a key between steps is placed: after all that it has emitted. */
static position place_at_rest(const keyed_call *k)
{
    int64_t floor = HEAP_READ(k->heap, key_head, head_of(k))->floor;
    return (position){MAX(floor - 1, k->op->op.watermark), timer_minor(k)};
}

/* Fires event-time timers up to `limit`, or the others before it. */
static weir_status wake_keys(keyed_call *k, weir_clock clock, int64_t limit, weir_error *err)
{
    worker *w = k->call->worker;
    queued due[HANDFUL];
    int64_t last = limit - (clock == WEIR_PROCESSING_TIME);
    for (uint32_t count;
         !w->has_yielded && (count = wake_queue_take(k->heap, clock, last, due, HANDFUL));) {
        arena_mark mark = arena_save(&w->scratch);
        prefetch_due(k, due, count);
        for (uint32_t i = 0; i < count; i++) {
            key_dequeued(k, clock, due[i]);
            TRY(clock == WEIR_EVENT_TIME
                    ? fire_event_timers(k, limit, err)
                    : fire_clock_timers(k, limit, place_at_rest(k), k->op->op.watermark, err));
            leave_key(k);
        }
        arena_rewind(&w->scratch, mark);
        w->has_yielded = worker_is_full(w);
    }
    return WEIR_OK;
}

/* Queues each key afresh, which lets go of those whose timers were deleted. */
static void purge(keyed_call *k, weir_clock clock)
{
    arena *a = &k->call->worker->scratch;
    uint32_t count = HEAP_READ(k->heap, keyed_group, k->heap->header.root)->queues[clock].count;
    queued *all = ARENA_ARRAY(a, queued, count);
    wake_queue_take(k->heap, clock, END_OF_TIME, all, count);
    for (uint32_t i = 0; i < count; i++) {
        key_dequeued(k, clock, all[i]);
        leave_key(k);
    }
    wake_queue_note_purge(k->heap, clock);
}

static void set_due(keyed_op *self, keyed_call *k)
{
    heap *h = k->heap;
    bool may_purge = self->op.streaming && k->has_deleted_timer;
    for (weir_clock clock = WEIR_EVENT_TIME; may_purge && clock <= WEIR_PROCESSING_TIME; clock++)
        if (wake_queue_wants_purge(h, clock)) purge(k, clock);
    int64_t clock_due = wake_queue_earliest(h, WEIR_PROCESSING_TIME);
    if (clock_due < END_OF_TIME) op_wake_at(&self->op, clock_due + 1);
    bool will_sweep = self->lifetime_ms && table_count(h, GROUP_PART(h, keys));
    if (will_sweep) op_wake_at(&self->op, *HEAP_READ(h, int64_t, GROUP_PART(h, next_sweep_ms)));
    /* A group that is never due is not woken either. */
    bool has_other_work =
        will_sweep || clock_due < INT64_MAX || queue_count(h, GROUP_PART(h, held));
    h->header.due =
        MIN(wake_queue_earliest(h, WEIR_EVENT_TIME), has_other_work ? END_OF_TIME : INT64_MAX);
}

static weir_status receive(op *base, worker *w, heap *h, const char *const *given, size_t count,
                           weir_error *err)
{
    keyed_op *self = (keyed_op *)base;
    const keyed_record *const *records = (const keyed_record *const *)given;
    heap_root(h, sizeof(keyed_group));
    HEAP_WRITE(h, table, GROUP_PART(h, keys))->holds_keys = true;
    keyed_call *k = enter(self, w, h);
    if (self->holds_records)
        keyed_records_hold(self, h, GROUP_PART(h, held), records, count, &w->scratch);
    for (size_t at = 0; !self->holds_records && at < count; at += HANDFUL) {
        if (at && worker_is_full(w)) {
            exchange_put_back(base->exchange, (const void *const *)(records + at), count - at);
            w->has_yielded = true;
            break;
        }
        uint32_t taken = (uint32_t)MIN(count - at, HANDFUL);
        for (uint32_t i = 0; i < taken; i++) keyed_record_prefetch(self, records[at + i]);
        arena_mark mark = arena_save(&w->scratch);
        TRY(take_handful(k, records + at, taken, err));
        arena_rewind(&w->scratch, mark);
    }
    set_due(self, k);
    return WEIR_OK;
}

/* Fires what is left of the timers of the keys that have had all their records. */
static weir_status end_keys(keyed_call *k, weir_error *err)
{
    k->is_ending = k->op->logic->fires_clock_at_end;
    if (k->is_ending) TRY(wake_keys(k, WEIR_PROCESSING_TIME, INT64_MAX, err));
    TRY(wake_keys(k, WEIR_EVENT_TIME, END_OF_TIME, err));
    k->is_ending = false;
    return WEIR_OK;
}

/* Ends each bundle of keys before it begins the next, so that what state there is stays in cache.
 */
static weir_status take_held(keyed_call *k, weir_error *err)
{
    worker *w = k->call->worker;
    ref held = GROUP_PART(k->heap, held);
    while (!w->has_yielded && queue_count(k->heap, held)) {
        arena_mark mark = arena_save(&w->scratch);
        const keyed_record *records[HANDFUL];
        bool ends_bundle;
        uint32_t count =
            keyed_records_take(k->op, k->heap, held, &w->scratch, records, &ends_bundle);
        TRY(take_handful(k, records, count, err));
        arena_rewind(&w->scratch, mark);
        if (ends_bundle) TRY(end_keys(k, err));
        w->has_yielded = worker_is_full(w);
    }
    return WEIR_OK;
}

static weir_status fire(op *base, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    keyed_op *self = (keyed_op *)base;
    keyed_call *k = enter(self, w, h);
    if (watermark == END_OF_TIME) {
        TRY(take_held(k, err));
        TRY(end_keys(k, err));
    } else {
        TRY(wake_keys(k, WEIR_EVENT_TIME, watermark, err));
    }
    set_due(self, k);
    return WEIR_OK;
}

void keyed_visit_all(keyed_op *self, worker *w, heap *h,
                     void (*visit)(keyed_call *k, void *context), void *context)
{
    keyed_call *k = enter(self, w, h);
    ref head;
    for (table_cursor at = table_begin(h, GROUP_PART(h, keys)); table_next(h, &at, &head, 1);) {
        k->entry = head + (ref)(self->head_bytes / WORD_BYTES);
        k->key = NULL;
        ++*pins_of(k);
        visit(k, context);
        leave_key(k);
    }
    set_due(self, k);
}

static void sweep(keyed_call *k, void *context)
{
    (void)context;
    arena *scratch = &k->call->worker->scratch;
    arena_mark mark = arena_save(scratch);
    k->op->logic->sweep(k);
    arena_rewind(scratch, mark);
}

static weir_status wake(op *base, worker *w, heap *h, weir_error *err)
{
    keyed_op *self = (keyed_op *)base;
    keyed_call *k = enter(self, w, h);
    if (self->logic->sweep &&
        sweep_is_due(h, GROUP_PART(h, next_sweep_ms), self->lifetime_ms, keyed_now_ms(k)))
        keyed_visit_all(self, w, h, sweep, NULL);
    TRY(wake_keys(k, WEIR_PROCESSING_TIME, keyed_now_ms(k), err));
    set_due(self, k);
    return WEIR_OK;
}

static weir_status emit_gathered(op *base, worker *w, weir_error *err)
{
    return call_flush(call_begin(((keyed_op *)base)->calls, w), err);
}

void *keyed_op_new(const op_env *env, const plan_node *node, const keyed_logic *logic, size_t size,
                   size_t entry_bytes)
{
    arena *a = env->arena;
    const callback_node *own = node->callback;
    op_methods methods = {own->name ? own->name : own->made_by,
                          push_first_input,
                          .receive = receive,
                          .fire = fire,
                          .push_input = push_by_key,
                          .wake = wake,
                          .emit_gathered = emit_gathered};
    keyed_op *self = op_alloc(env, node, arena_copy(a, &methods, sizeof methods), size);
    op *base = &self->op;
    op_make_keyed(base, env, keyed_record_bytes(node), true);
    self->logic = logic;
    self->entry_bytes = round_up(entry_bytes, WORD_BYTES);
    self->head_bytes = logic->on_timer ? sizeof(key_head) : KEY_HEAD_WITHOUT_TIMERS_BYTES;
    self->holds_records = !base->streaming && !logic->takes_any_order;
    for (int i = 0; i < node->input_count; i++) self->holds_records &= own->inputs[i].has_time;
    base->fires_in_rounds = false;
    base->keeps_state_at_end = base->streaming;
    base->awaits_whole_rounds = base->streaming || !(self->holds_records || logic->takes_any_order);
    if (logic->on_timer) base->watermark_log = buffer_new_in(a);

    self->calls = stream_calls_new(env, base);
    self->keyed_calls = ARENA_NEW(a, keyed_call, env->worker_count);
    for (int i = 0; i < env->worker_count; i++)
        self->keyed_calls[i] = (keyed_call){&self->calls[i], .op = self};
    return self;
}
