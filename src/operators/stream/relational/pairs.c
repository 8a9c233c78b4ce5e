#include "operators/stream/relational/pairs.h"

/* Sets records[row] for each selected row, and failures[row] where its values do not fit. */
static void take_side(const layout *l, const column *columns, selection rows, arena *a,
                      const void **records, const char **failures)
{
    uint32_t *present = ARENA_ARRAY(a, uint32_t, rows.count), count = 0;
    FOR_EACH_ROW (row, rows) {
        records[row] = NULL;
        present[count] = row;
        count += !column_is_null(&columns[l->member_count], row);
    }
    char *made = arena_alloc_zeroed(a, count * l->size);
    const char **misfits = NULL;
    records_from_columns(l, columns, (selection){present, count}, a, made, &misfits);
    for (uint32_t i = 0; i < count; i++) records[present[i]] = made + i * l->size;
    for (uint32_t i = 0; misfits && i < count; i++)
        if (misfits[i]) failures[present[i]] = misfits[i];
}

static weir_status push(op *base, worker *w, const batch *rows, weir_error *err)
{
    const pairs_spec *spec = base->node->callback->spec;
    const layout *const *sides = spec->sides;
    arena *a = &w->scratch;
    const void **lefts = ARENA_ARRAY(a, const void *, rows->size);
    const void **rights = ARENA_ARRAY(a, const void *, rows->size);
    const char **failures = ARENA_NEW(a, const char *, rows->size);
    take_side(sides[0], rows->columns, rows->selected, a, lefts, failures);
    take_side(sides[1], rows->columns + sides[0]->member_count + 1, rows->selected, a, rights,
              failures);

    stream_call *c = call_begin(((calling_op *)base)->calls, w);
    c->from = rows;
    c->from_input = c->node->inputs;
    FOR_EACH_ROW (row, rows->selected) {
        call_focus(c, row);
        if (UNLIKELY(failures[row]))
            call_set_aside(c, REJECT_FAILED, failures[row]);
        else
            spec->on_pair(&c->base, lefts[row], rights[row]);
        TRY(call_settle(c, err));
    }
    return call_flush(c, err);
}

op *pair_caller_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the join", .push = push};
    return calling_op_new(env, node, &METHODS);
}
