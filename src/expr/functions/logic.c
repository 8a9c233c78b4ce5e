/* AND, OR, NOT and the IS tests, in three-valued logic. */
#include "expr/function.h"
#include "expr/rows.h"

/* A row leaves at the first operand that is `decisive`: FALSE for AND, TRUE for OR. */
static column eval_junction(call *c, const batch *input, selection rows, bool decisive)
{
    column out = column_new(c->arena, c->expr->type, input->size);
    bool *results = memset(out.bools, decisive, input->size);
    bool *unknown = NULL;
    for (int i = 0; i < c->expr->arg_count && rows.count; i++) {
        column operand = expr_eval(c->ev, c->expr->args[i], input, rows);
        const bool *leads_on = operand.bools;
        if (rows_may_be_null(&operand, rows)) {
            if (!unknown) unknown = ARENA_NEW(c->arena, bool, input->size);
            bool *known = ARENA_ARRAY(c->arena, bool, input->size);
            FOR_EACH_ROW (row, rows) {
                known[row] = ((operand.bools[row] == decisive) & !operand.nulls[row]) == decisive;
                unknown[row] |= operand.nulls[row];
            }
            leads_on = known;
        }
        rows = rows_where(c->arena, rows, leads_on, !decisive);
    }
    FOR_EACH_ROW (row, rows) results[row] = !decisive;
    if (unknown) {
        out.nulls = ARENA_NEW(c->arena, bool, input->size);
        FOR_EACH_ROW (row, rows) out.nulls[row] = unknown[row];
    }
    return out;
}

static column eval_and(call *c, const batch *input, selection rows)
{
    return eval_junction(c, input, rows, false);
}

static column eval_or(call *c, const batch *input, selection rows)
{
    return eval_junction(c, input, rows, true);
}

static selection keep_and(call *c, const batch *input, selection rows)
{
    for (int i = 0; i < c->expr->arg_count; i++)
        rows = expr_select(c->ev, c->expr->args[i], input, rows);
    return rows;
}

static selection keep_or(call *c, const batch *input, selection rows)
{
    bool *passed = ARENA_NEW(c->arena, bool, input->size);
    selection open = rows;
    for (int i = 0; i < c->expr->arg_count; i++) {
        if (i) open = rows_where(c->arena, open, passed, false);
        selection taken = expr_select(c->ev, c->expr->args[i], input, open);
        FOR_EACH_ROW (row, taken) passed[row] = true;
    }
    return rows_where(c->arena, rows, passed, true);
}

static uint32_t keep_false(call *c, const column *args, selection rows, uint32_t *kept)
{
    (void)c;
    const bool *operands = args[0].bools;
    RETURN_KEPT(rows, kept, row, !operands[row]);
}

static column is_null(call *c, const batch *input, selection rows)
{
    bool *nulls = expr_eval(c->ev, c->expr->args[0], input, rows).nulls;
    return (column){c->expr->type, .bools = nulls ? nulls : ARENA_NEW(c->arena, bool, input->size)};
}

static uint32_t keep_known_as(call *c, const column *arg, bool wanted, selection rows,
                              uint32_t *kept)
{
    selection known = rows_not_null(c->arena, rows, arg, 1);
    RETURN_KEPT(known, kept, row, arg->bools[row] == wanted);
}

static uint32_t is_true(call *c, const column *args, selection rows, uint32_t *kept)
{
    return keep_known_as(c, args, true, rows, kept);
}

static uint32_t is_false(call *c, const column *args, selection rows, uint32_t *kept)
{
    return keep_known_as(c, args, false, rows, kept);
}

const function LOGIC_FUNCTIONS[] = {
    {"AND", "b*", TYPE_BOOLEAN, WITH_KERNEL(.lazy = eval_and, .lazy_keep = keep_and)},
    {"OR", "b*", TYPE_BOOLEAN, WITH_KERNEL(.lazy = eval_or, .lazy_keep = keep_or)},
    {"NOT", "b", TYPE_BOOLEAN, WITH_KERNEL(.keep = keep_false)},
    {"IS NULL", "x", TYPE_BOOLEAN, WITH_KERNEL(.lazy = is_null)},
    {"IS TRUE", "b", TYPE_BOOLEAN, WITH_KERNEL(.keep = is_true, .sees_nulls = true)},
    {"IS FALSE", "b", TYPE_BOOLEAN, WITH_KERNEL(.keep = is_false, .sees_nulls = true)},
    {0},
};
