#include "operators/stream/stateless.h"

typedef struct stateless {
    op op;
    stateless_spec spec;
    stream_call *calls;
} stateless;

/* The selected rows of the call's `from`, as records. */
typedef struct given {
    const char *records;
    size_t size;
    selection rows;
} given;

static weir_status call_for_each(const stateless *self, int input, stream_call *c, given in,
                                 weir_error *err)
{
    weir_record_fn *on_record = self->spec.on_record[input];
    for (uint32_t i = 0; i < in.rows.count; i++) {
        call_focus(c, in.rows.rows[i]);
        c->lender = in.records + i * in.size;
        if (on_record)
            on_record(&c->base, c->lender);
        else
            call_map(c, self->spec.map, c->lender);
        TRY(call_settle(c, err));
    }
    return call_flush(c, err);
}

static void map_batch(const stateless *self, stream_call *c, given in)
{
    size_t size = c->node->outputs->layout->size;
    char *out = arena_alloc_zeroed(c->base.arena, in.rows.count * size);
    self->spec.map_batch(&c->base, in.records, out, in.rows.count);
    if (!c->base.failure) call_emit_for_each_row(c, out);
}

static weir_status call_for_all(const stateless *self, stream_call *c, given in, weir_error *err)
{
    c->takes_batch = true;
    call_focus(c, in.rows.rows[0]);
    if (self->spec.on_batch)
        self->spec.on_batch(&c->base, in.records, in.rows.count);
    else
        map_batch(self, c, in);
    TRY(call_settle_slowly(c, err));
    return call_flush(c, err);
}

static weir_status filter(const stateless *self, stream_call *c, given in, weir_error *err)
{
    uint32_t *kept = ARENA_ARRAY(c->base.arena, uint32_t, in.rows.count), count = 0;
    c->is_mute = true;
    for (uint32_t i = 0; i < in.rows.count; i++) {
        call_focus(c, kept[count] = in.rows.rows[i]);
        count += self->spec.keeps(&c->base, in.records + i * in.size) & !c->base.failure;
        TRY(call_settle(c, err));
    }
    batch out = *c->from;
    out.selected = (selection){kept, count};
    return op_push(self->op.next, c->worker, &out, err);
}

static weir_status add_keys(const stateless *self, stream_call *c, given in, weir_error *err)
{
    arena *a = c->base.arena;
    const layout *l = c->node->outputs->layout;
    char *keys = arena_alloc(a, in.rows.count * l->size);
    uint32_t *kept = ARENA_ARRAY(a, uint32_t, in.rows.count), count = 0;
    c->is_mute = true;
    for (uint32_t i = 0; i < in.rows.count; i++) {
        void *made = memset(keys + count * l->size, 0, l->size);
        call_focus(c, kept[count] = in.rows.rows[i]);
        self->spec.key_of(&c->base, in.records + i * in.size, made);
        if (!c->base.failure) record_detach(l, made, a);
        count += !c->base.failure;
        TRY(call_settle(c, err));
    }
    batch out = op_repeat_rows(&self->op, c->worker, c->from, kept, count);
    const char **failures = NULL;
    records_to_columns(l, keys, count, a, out.columns + c->from->column_count, &failures);
    if (failures)
        out.selected = call_set_aside_misfits(c->worker, &out, self->op.node->row, failures);
    return op_push(self->op.next, c->worker, &out, err);
}

static weir_status push_input(op *base, int input, worker *w, const batch *rows, weir_error *err)
{
    const stateless *self = (const stateless *)base;
    stream_call *c = call_begin(self->calls, w);
    batch taken = *rows;
    void *records = call_take_records(base, input, w, rows, &taken.selected);
    if (!taken.selected.count) return WEIR_OK;
    c->from = &taken;
    c->from_input = &c->node->inputs[input];
    given in = {records, c->from_input->layout->size, taken.selected};
    const stateless_spec *spec = &self->spec;
    weir_status status = spec->keeps    ? filter(self, c, in, err)
                         : spec->key_of ? add_keys(self, c, in, err)
                         : spec->map || spec->on_record[input]
                             ? call_for_each(self, input, c, in, err)
                             : call_for_all(self, c, in, err);
    c->from = NULL;
    c->lender = NULL;
    c->takes_batch = false;
    return status;
}

op *stateless_new(const op_env *env, const plan_node *node)
{
    const callback_node *own = node->callback;
    op_methods methods = {own->name ? own->name : own->made_by, push_first_input,
                          .push_input = push_input};
    stateless *self =
        op_alloc(env, node, arena_copy(env->arena, &methods, sizeof methods), sizeof *self);
    self->spec = *(const stateless_spec *)own->spec;
    self->calls = stream_calls_new(env, &self->op);
    return &self->op;
}

stream_call *stateless_calls(op *base)
{
    return ((stateless *)base)->calls;
}
