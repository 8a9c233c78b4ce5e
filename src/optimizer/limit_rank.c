/* Turns a condition on a row number into bounds of the rank, which then keeps only that many rows.
 * The filter stays, since it may say more. */
#include "expr/function.h"
#include "optimizer/rules.h"

/* Applies `number RELATION bound`, or with `is_mirrored`, `bound RELATION number`. */
static void limit(plan_node *input, const expr *number, const char *relation, const expr *bound,
                  bool is_mirrored)
{
    if (number->kind != EXPR_COLUMN || bound->kind != EXPR_LITERAL ||
        !type_is_integer(bound->type) || bound->literal.is_null)
        return;
    int index = number->column;
    plan_node *origin = node_origin(input, &index);
    if (origin->kind != NODE_RANK || index != origin->row->field_count - 1) return;

    rank_node *rank = &origin->rank;
    int64_t n = MIN(MAX(bound->literal.as_int, 0), INT64_MAX - 1);
    bool is_strict = !strchr(relation, '=');
    if (*relation != (is_mirrored ? '<' : '>')) rank->last = MIN(rank->last, n - is_strict);
    if (*relation != (is_mirrored ? '>' : '<')) rank->first = MAX(rank->first, n + is_strict);
}

static void limit_by(plan_node *input, const expr *condition)
{
    static const char *const COMPARISONS[] = {"=", "<", "<=", ">", ">="};
    if (condition->kind != EXPR_CALL) return;
    const char *name = condition->function->name;
    for (int i = 0; strcmp(name, "AND") == 0 && i < condition->arg_count; i++)
        limit_by(input, condition->args[i]);
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++) {
        if (strcmp(name, COMPARISONS[i]) != 0) continue;
        limit(input, condition->args[0], name, condition->args[1], false);
        limit(input, condition->args[1], name, condition->args[0], true);
    }
}

plan_node *limit_rank(const rewriter *r, plan_node *node)
{
    (void)r;
    if (node->kind == NODE_FILTER) limit_by(node->inputs[0], node->condition);
    return node;
}
