/* Ties go to the earlier row, and the rows of one window of a GROUP BY count as ordered by key. An
 * aggregate emits them in no such order, so a rank above it sorts by those keys last. */
#include "optimizer/rules.h"

plan_node *break_ties(const rewriter *r, plan_node *node)
{
    if (node->kind != NODE_RANK) return node;
    rank_node *rank = &node->rank;
    bool only_counts = !node->updating && rank->window.kind == WINDOW_NONE && !rank->order_count;
    if (rank->ties_to_later || (r->streaming && (only_counts || rank->ends_with_arrival)))
        return node;
    const type *input = node->inputs[0]->row;
    sort_key *order = ARENA_ARRAY(r->arena, sort_key, rank->order_count + input->field_count);
    bool *is_in_use = ARENA_NEW(r->arena, bool, input->field_count);
    for (int i = 0; i < rank->partition_count; i++) is_in_use[rank->partition[i]] = true;
    for (int i = 0; i < rank->order_count; i++) {
        order[i] = rank->order[i];
        is_in_use[order[i].column] = true;
    }
    rank->order = order;
    for (int i = 0; i < input->field_count; i++) {
        int index = i;
        const plan_node *origin = node_origin(node->inputs[0], &index);
        if (origin->kind == NODE_AGGREGATE && index < origin->aggregate.key_count &&
            input->fields[i].type->storage != STORAGE_NESTED && !is_in_use[i])
            order[rank->order_count++] = (sort_key){i, .nulls_first = true};
    }
    return node;
}
