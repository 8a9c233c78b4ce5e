/* Each node is a heading, and under it a line for each of its properties:
 *
 *   Sink totals (print)
 *   └─ Aggregate, updating
 *      │ keys: k
 *      │ calls: SUM(v) AS $1
 *      └─ Scan events (filesystem events.csv, csv)
 *           columns: k, v
 */
#include "optimizer/explain.h"

#include "optimizer/kinds/kinds.h"

/* For people, a plan's shared parts are written once. */
typedef struct listing {
    const plan *plan;
    bool *is_listed; /* by the number of a NODE_SHARE */
} listing;

static void write_node(const explainer *x, const plan *p)
{
    const plan_node *node = x->node;
    const kind_rules *kind = kind_of(node);
    buffer_append_str(x->out, str_of(kind->heading));
    bool only_passes_on = node->kind == NODE_SINK || node->kind == NODE_SHARE;
    if (node->updating && !only_passes_on) buffer_append_str(x->out, STR(", updating"));
    if (p && p->streaming && kind->grows && kind->grows(node, &p->settings))
        buffer_append_str(x->out, STR(", state grows without bound"));
    kind->explain(x);
}

/* With no listing it writes a lineage, in which sharing does not show. */
static void write_tree(explainer x, const listing *whole)
{
    while (!whole && x.node->kind == NODE_SHARE) x.node = x.node->inputs[0];
    const plan_node *node = x.node;
    write_node(&x, whole ? whole->plan : NULL);
    bool *is_listed =
        whole && node->kind == NODE_SHARE ? &whole->is_listed[node->share.number] : NULL;
    bool is_repeat = is_listed && *is_listed;
    buffer_append_str(x.out, is_repeat ? STR(", as above\n") : STR("\n"));
    if (is_listed) *is_listed = true;
    for (int i = 0; i < node->input_count && !is_repeat; i++) {
        indent deeper = {x.indent, i == node->input_count - 1};
        explain_indent(x.out, x.indent);
        buffer_append_str(x.out, deeper.is_last ? STR("└─ ") : STR("├─ "));
        write_tree((explainer){x.out, x.arena, node->inputs[i], &deeper, .is_lineage = !whole},
                   whole);
    }
}

void plan_explain(buffer *out, arena *a, const plan *p)
{
    buffer_printf(out, "Mode: %s\n", p->streaming ? "streaming" : "batch");
    listing whole = {p, ARENA_NEW(a, bool, p->share_count + 1)};
    for (int i = 0; i < p->sink_count; i++)
        write_tree((explainer){out, a, .node = p->sinks[i]}, &whole);
}

void explain_lineage(buffer *out, arena *a, const plan_node *node)
{
    write_tree((explainer){out, a, node, .is_lineage = true}, NULL);
}

void explain_alone(buffer *out, arena *a, const plan_node *node)
{
    write_node(&(explainer){out, a, node, .is_lineage = true}, NULL);
}

void explain_exactly(buffer *out, arena *a, const plan_node *node)
{
    write_node(&(explainer){out, a, node, &(indent){0}, true, .shows_types = true}, NULL);
}

void explain_fully(buffer *out, arena *a, const plan_node *node)
{
    write_node(&(explainer){out, a, node, &(indent){0}, true, true, .shows_all = true}, NULL);
}

void explain_window(buffer *out, arena *a, const plan_node *node)
{
    explain_window_of(&(explainer){out, a, .node = node}, plan_node_window(node));
}

void explain_call(buffer *out, arena *a, const plan_node *node, const aggregate_call *call)
{
    explain_call_of(&(explainer){out, a, .node = node}, call);
}
