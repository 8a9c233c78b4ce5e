/* WHERE: narrows the selection, and copies nothing. */
#include "operators/operator.h"

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    batch out = *rows;
    out.selected = expr_select(w->ev, self->node->condition, rows, rows->selected);
    TRY(op_set_aside_failures(self, w, rows, &out.selected, err));
    return op_push(self->next, w, &out, err);
}

op *filter_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"WHERE", .push = push};
    return op_alloc(env, node, &METHODS, sizeof(op));
}
