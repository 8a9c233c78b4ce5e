/* Drops projections that only pick columns for another one, or that change nothing. */
#include "optimizer/rules.h"

static bool changes_nothing(const plan_node *project)
{
    const type *input = project->inputs[0]->row;
    if (input->field_count != project->row->field_count) return false;
    for (int i = 0; i < input->field_count; i++) {
        const expr *e = project->projection[i];
        if (e->kind != EXPR_COLUMN || e->column != i ||
            strcmp(input->fields[i].name, project->row->fields[i].name) != 0)
            return false;
    }
    return true;
}

plan_node *merge_projects(const rewriter *r, plan_node *node)
{
    if (node->kind != NODE_PROJECT) return node;
    const plan_node *below = node->inputs[0];
    if (below->kind == NODE_PROJECT && node_only_picks(below)) {
        for (int i = 0; i < node->row->field_count; i++)
            node->projection[i] = expr_substitute(r->arena, node->projection[i], below->projection);
        node->inputs[0] = below->inputs[0];
    }
    return changes_nothing(node) ? node->inputs[0] : node;
}
