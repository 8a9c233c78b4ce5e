/* Turns conditions on a rank's number into its bounds, so that it keeps only that many rows. They
 * leave the filter, after which the number may not be needed at all. */
#include "expr/condition.h"
#include "optimizer/rules.h"
#include "plan/rank.h"

/* Applies `number RELATION bound`, or with `is_mirrored`, `bound RELATION number`. */
static bool limit(plan_node *input, const expr *number, const char *relation, const expr *bound,
                  bool is_mirrored)
{
    if (number->kind != EXPR_COLUMN || bound->kind != EXPR_LITERAL ||
        !type_is_integer(bound->type) || bound->literal.is_null)
        return false;
    int index = number->column;
    plan_node *origin = node_origin(input, &index);
    rank_node *rank = &origin->rank;
    if (origin->kind != NODE_RANK || rank->call_count || index != origin->row->field_count - 1)
        return false;

    int64_t n = MIN(MAX(bound->literal.as_int, 0), INT64_MAX - 1);
    bool is_strict = !strchr(relation, '=');
    if (*relation != (is_mirrored ? '<' : '>')) rank->last = MIN(rank->last, n - is_strict);
    if (*relation != (is_mirrored ? '>' : '<')) rank->first = MAX(rank->first, n + is_strict);
    /* Of two rows with one time, the later is the last. */
    rank->ties_to_later |= rank_keeps_latest(rank);
    return true;
}

static bool limit_by(plan_node *input, const expr *condition)
{
    static const char *const COMPARISONS[] = {"=", "<", "<=", ">", ">="};
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++) {
        const char *name = COMPARISONS[i];
        if (expr_calls(condition, name))
            return limit(input, condition->args[0], name, condition->args[1], false) ||
                   limit(input, condition->args[1], name, condition->args[0], true);
    }
    return false;
}

const expr *limit_rank_below(arena *a, const plan_node *filter)
{
    expr_list parts = condition_parts(a, filter->condition), rest = {0};
    for (int i = 0; i < parts.count; i++)
        if (!limit_by(filter->inputs[0], parts.items[i])) expr_list_add(a, &rest, parts.items[i]);
    return rest.count == parts.count ? filter->condition : condition_join(a, "AND", rest);
}

plan_node *limit_rank(const rewriter *r, plan_node *node)
{
    if (node->kind != NODE_FILTER) return node;
    node->condition = limit_rank_below(r->arena, node);
    return node->condition ? node : node->inputs[0];
}
