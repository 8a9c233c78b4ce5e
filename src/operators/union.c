/* One input of a UNION ALL. The union's watermark is that of its slowest input, so a row is late
 * only if the other inputs have passed it too. */
#include "operators/operator.h"

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    lineage held_back = *rows->lineage;
    held_back.watermark_cap = MIN(held_back.watermark_cap, self->watermark_cap);
    batch out = *rows;
    out.lineage = &held_back;
    return op_push(self->next, w, &out, err);
}

op *union_input_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"UNION ALL", .push = push};
    op *self = op_alloc(env, node, &METHODS, sizeof(op));
    self->watermark_cap = START_OF_TIME;
    return self;
}
