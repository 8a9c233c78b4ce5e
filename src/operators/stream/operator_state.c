/* Rows go through a stateless operator, whose calls are for ever in the scope of a heap of their
 * own. The root of the store's first group is a blob with an image of each of those heaps. */
#include "operators/stream/operator_state.h"

#include "operators/stream/state/slot.h"
#include "state/heap_image.h"

typedef struct operator_state {
    op op;
    const operator_state_spec *spec;
    op *inner;
    stream_call *calls;
    int worker_count;
    heap *heaps, old_heap;
    buffer images;
} operator_state;

static state_scope scope_in(const operator_state *self, heap *h)
{
    return (state_scope){self->spec->states, h, heap_root(h, self->spec->states->bytes), false};
}

/* Makes each worker's callback in turn, on this one's thread. */
static weir_status call_each(const operator_state *self, worker *w,
                             void (*callback)(weir_call *call), bool may_emit, weir_error *err)
{
    for (stream_call *c = self->calls; callback && c < self->calls + self->worker_count; c++) {
        if (!c->is_open) call_open(c);
        c->worker = w;
        c->base.arena = &w->scratch;
        c->is_mute = !may_emit;
        c->cause = (cause){{END_OF_TIME, (uint64_t)c->worker_index + 1},
                           self->op.watermark,
                           may_emit ? WEIR_END_OF_TIME : WEIR_NO_TIME};
        callback(&c->base);
        c->is_mute = false;
        TRY(call_settle(c, err));
        TRY(call_flush(c, err));
    }
    return WEIR_OK;
}

/* Deals out the items that all the old workers had. Of a split list, each gets a run of them. */
static void deal(operator_state *self, worker *w, const kept_state *state, str images)
{
    stream_call *c = call_begin(self->calls, w);
    const size_t size = state->layout->size, workers = (size_t)self->worker_count;
    buffer *items = &self->images;
    items->size = 0;
    while (images.size) {
        heap_image_take(&images, &self->old_heap);
        size_t count;
        const void *some = list_read(slot_in(c, scope_in(self, &self->old_heap), state), &count);
        buffer_append(items, some, count * size);
    }
    const bool is_union = state->described->kind == WEIR_UNION_LIST_STATE;
    const size_t count = items->size / size;
    for (size_t i = 0; i < workers; i++) {
        slot list = slot_in(c, scope_in(self, &self->heaps[i]), state);
        size_t first = is_union ? 0 : (i * count + workers - 1) / workers;
        size_t end = is_union ? count : ((i + 1) * count + workers - 1) / workers;
        for (size_t k = first; k < end; k++) list_add(list, items->data + k * size);
    }
}

static weir_status start(op *base, worker *w, heap *h, weir_error *err)
{
    operator_state *self = (operator_state *)base;
    const state_set *states = self->spec->states;
    self->inner->next = base->next;
    h->header.due = END_OF_TIME;
    str images = blob_get(h, heap_root(h, sizeof(blob)));
    if (!images.size) return WEIR_OK;
    for (int i = 0; i < states->count; i++) deal(self, w, &states->states[i], images);
    heap_release(&self->old_heap);
    return call_each(self, w, self->spec->on_restore, false, err);
}

static weir_status save(op *base, worker *w, heap *h, weir_error *err)
{
    operator_state *self = (operator_state *)base;
    TRY(call_each(self, w, self->spec->on_snapshot, false, err));
    self->images.size = 0;
    for (int i = 0; i < self->worker_count; i++) heap_image_append(&self->images, &self->heaps[i]);
    ref root = heap_root(h, sizeof(blob));
    if (!str_equal(blob_get(h, root), buffer_str(&self->images)))
        blob_set(h, root, buffer_str(&self->images));
    return WEIR_OK;
}

static weir_status fire(op *base, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    (void)watermark;
    h->header.due = INT64_MAX;
    const operator_state *self = (const operator_state *)base;
    return call_each(self, w, self->spec->on_end, true, err);
}

static weir_status push_input(op *base, int input, worker *w, const batch *rows, weir_error *err)
{
    op *inner = ((operator_state *)base)->inner;
    return inner->methods->push_input(inner, input, w, rows, err);
}

op *operator_state_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"weir_process",           push_first_input, .fire = fire,
                                       .push_input = push_input, .start = start,   .save = save};
    arena *a = env->arena;
    operator_state *self = op_alloc(env, node, &METHODS, sizeof *self);
    op_make_keyed(&self->op, env, sizeof(key), false);
    self->op.fires_in_rounds = false;
    self->spec = node->callback->spec;
    self->worker_count = env->worker_count;
    self->heaps = ARENA_NEW(a, heap, env->worker_count);
    heap_init_in(&self->old_heap, a);
    buffer_init_in(&self->images, a);
    self->inner = stateless_new(env, node);
    self->calls = stateless_calls(self->inner);
    for (int i = 0; i < env->worker_count; i++) {
        heap_init_in(&self->heaps[i], a);
        states_enter(&self->calls[i], scope_in(self, &self->heaps[i]));
    }
    return &self->op;
}
