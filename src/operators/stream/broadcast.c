/* The broadcast states are in one heap, which all workers read. The records that change them go
 * down a line of their own, and each is a barrier: the key groups take all that is before it, then
 * one worker applies it. A checkpoint holds an image of that heap, in the first key group. */
#include "operators/stream/key_timers.h"
#include "operators/stream/keyed_record.h"
#include "operators/stream/process.h"
#include "operators/stream/state/scope.h"
#include "state/heap_image.h"

enum { BROADCAST_INPUT, MAIN_INPUT };

typedef struct broadcast {
    process process;
    heap shared;
    bool is_unsaved;
    exchange *line;
    buffer lined_up; /* pointers to the records that have been collected from it */
    size_t passed_count;
    buffer image;
} broadcast;

static const keyed_record *next_in_line(const broadcast *self)
{
    return BUFFER_ITEMS(&self->lined_up, const keyed_record *)[self->passed_count];
}

static bool find_barrier(op *base, worker *w, barrier *next)
{
    broadcast *self = (broadcast *)base;
    if (self->passed_count == BUFFER_COUNT(&self->lined_up, const keyed_record *)) {
        if (self->passed_count) exchange_reset(self->line);
        arena_mark mark = arena_save(&w->scratch);
        const char **records;
        size_t count = exchange_collect(self->line, key_group((key){0}), &w->scratch, &records);
        self->passed_count = self->lined_up.size = 0;
        buffer_append(&self->lined_up, records, count * sizeof *records);
        arena_rewind(&w->scratch, mark);
        if (!count) return false;
    }
    const keyed_record *r = next_in_line(self);
    /* In batch mode the other records are held to the end anyway. */
    *next = base->streaming ? (barrier){r->order.position, r->watermark}
                            : (barrier){{START_OF_TIME, 0}, START_OF_TIME};
    return true;
}

static weir_status pass_barrier(op *base, worker *w, weir_error *err)
{
    broadcast *self = (broadcast *)base;
    const keyed_record *r = next_in_line(self);
    stream_call *c = call_begin(self->process.keyed.calls, w);
    arena_mark mark = arena_save(&w->scratch);
    self->passed_count++;
    self->is_unsaved = true;
    c->keyed = NULL;
    c->extension = self;
    c->cause = keyed_record_cause(base, r);
    c->record_layout = c->node->inputs[BROADCAST_INPUT].layout;
    c->record = r->bytes;
    state_scope writable = self->process.shared;
    writable.is_read_only = false;
    states_enter(c, writable);
    self->process.spec.on_record[BROADCAST_INPUT](&c->base, r->bytes);
    states_leave(c);
    c->extension = NULL;
    TRY(call_settle(c, err));
    arena_rewind(&w->scratch, mark);
    return call_flush(c, err);
}

/* ---- Every key ---- */

typedef struct tour {
    weir_record_fn *visit;
    const void *argument;
} tour;

static void visit_key(keyed_call *k, void *context)
{
    const tour *t = context;
    stream_call *c = k->call;
    if (c->base.failure || keyed_entry_is_blank(k)) return;
    const state_access outer = c->states;
    arena_mark mark = arena_save(c->base.arena);
    k->watermark = c->cause.watermark;
    if (k->op->logic->on_timer) key_reach(k, c->cause.position);
    c->states.scopes[0].is_read_only = true;
    c->states.outer_count = c->states.loose_room = outer.loose_count;
    states_enter(c, process_key_scope(k));
    t->visit(&c->base, t->argument);
    states_leave(c);
    c->states = outer;
    if (!c->base.failure) arena_rewind(c->base.arena, mark);
}

static weir_status visit_group(keyed_op *self, worker *w, int group, tour *t, weir_error *err)
{
    heap *h;
    TRY(store_pin(self->op.store, group, &h, err));
    if (h->header.root) keyed_visit_all(self, w, h, visit_key, t);
    return store_unpin(self->op.store, group, err);
}

void weir_for_each_key(weir_call *call, weir_record_fn *visit, const void *argument)
{
    stream_call *c = stream_call_of(call, __func__);
    if (!c) return;
    if (c->node->make != broadcast_process_new || !c->extension || c->keyed) {
        call_refuse(c, "%s: it is for the `on_second` of weir_connect_broadcast", __func__);
    } else if (!c->node->key || !visit) {
        call_refuse(c, "%s: %s", __func__,
                    visit ? "there are no keys; call weir_key_by on the input" : "`visit` is NULL");
    } else {
        weir_error err;
        for (int group = 0; group < KEY_GROUP_COUNT; group++)
            if (visit_group((keyed_op *)c->op, c->worker, group, &(tour){visit, argument}, &err) !=
                WEIR_OK)
                memory_unwind(&err);
        c->keyed = NULL;
    }
}

/* ---- The operator ---- */

static weir_status start(op *base, worker *w, heap *h, weir_error *err)
{
    (void)w, (void)err;
    broadcast *self = (broadcast *)base;
    const state_set *states = self->process.spec.broadcast;
    str image = h->header.root ? blob_get(h, GROUP_PART(h, shared)) : STR("");
    if (image.size) heap_image_take(&image, &self->shared);
    self->process.shared =
        (state_scope){states, &self->shared, heap_root(&self->shared, states->bytes), true};
    return WEIR_OK;
}

static weir_status save(op *base, worker *w, heap *h, weir_error *err)
{
    (void)w, (void)err;
    broadcast *self = (broadcast *)base;
    if (!self->is_unsaved) return WEIR_OK;
    heap_image_append(&self->image, &self->shared);
    heap_root(h, sizeof(keyed_group));
    blob_set(h, GROUP_PART(h, shared), buffer_str(&self->image));
    buffer_deinit(&self->image);
    self->is_unsaved = false;
    return WEIR_OK;
}

static weir_status push_input(op *base, int input, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    if (input == BROADCAST_INPUT)
        keyed_records_post(base, input, ((broadcast *)base)->line, UNDER_ONE_KEY, w, rows);
    else
        keyed_records_post(base, input, base->exchange,
                           base->node->callback->key ? BY_KEY : SPREAD_OUT, w, rows);
    return WEIR_OK;
}

op *broadcast_process_new(const op_env *env, const plan_node *node)
{
    arena *a = env->arena;
    broadcast *self = process_alloc(env, node, sizeof *self);
    op *base = &self->process.keyed.op;
    op_methods *methods = arena_copy(a, base->methods, sizeof *methods);
    methods->push_input = push_input;
    methods->start = start;
    methods->save = save;
    methods->find_barrier = find_barrier;
    methods->pass_barrier = pass_barrier;
    base->methods = methods;
    base->first_input_has_no_time = !node->callback->inputs[BROADCAST_INPUT].has_time;
    self->process.keyed.holds_records = !base->streaming;
    self->line = exchange_new(a, env->worker_count, base->exchange->record_bytes, true);
    heap_init_in(&self->shared, a);
    buffer_init_in(&self->lined_up, a);
    buffer_init_in(&self->image, a);
    return base;
}
