/* SELECT: computes new columns for the selected rows. */
#include "operators/operator.h"

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    batch out = *rows;
    out.column_count = self->node->row->field_count;
    out.columns =
        worker_eval_all(w, self->node->projection, out.column_count, rows, rows->selected);
    TRY(op_set_aside_failures(self, w, rows, &out.selected, err));
    return op_push(self->next, w, &out, err);
}

op *project_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"SELECT", .push = push};
    return op_alloc(env, node, &METHODS, sizeof(op));
}
