/* Takes out the columns that nothing reads, so that they are not parsed, computed or stored.
 *
 * Each node is told which of its columns are used. It keeps those and whichever it cannot drop,
 * and answers with a reference to each one's new place: its moves. */
#include "optimizer/rules.h"

typedef const expr **moves;

static moves prune(const rewriter *r, plan_node *node, bool *used);

static bool *nothing_used(const rewriter *r, const plan_node *node)
{
    return ARENA_NEW(r->arena, bool, node->row->field_count);
}

static void mark(const expr *e, bool *used)
{
    if (e) expr_mark_columns(e, used);
}

static void follow(const rewriter *r, const expr **e, moves moved)
{
    if (*e) *e = expr_substitute(r->arena, *e, moved);
}

/* Narrows the node's type to the `kept` columns. */
static moves keep_columns(const rewriter *r, plan_node *node, const bool *kept)
{
    moves moved = ARENA_NEW(r->arena, const expr *, node->row->field_count);
    field *fields = ARENA_ARRAY(r->arena, field, node->row->field_count);
    int count = 0;
    for (int i = 0; i < node->row->field_count; i++) {
        if (!kept[i]) continue;
        fields[count] = node->row->fields[i];
        moved[i] = expr_column(r->arena, count, fields[count].type);
        count++;
    }
    node->row = type_row(r->arena, fields, count);
    return moved;
}

/* The `kept` ones of expressions that are laid out in rows of `width`. */
static const expr **keep_exprs(const rewriter *r, const expr **all, int count, const bool *kept,
                               int width)
{
    const expr **narrowed = ARENA_ARRAY(r->arena, const expr *, count), **next = narrowed;
    for (int i = 0; i < count; i++)
        if (kept[i % width]) *next++ = all[i];
    return narrowed;
}

/* Makes an input give exactly the `wanted` columns in order, then the `extra` ones, if any. */
static moves prune_exactly(const rewriter *r, plan_node **input, const bool *wanted,
                           const bool *extra)
{
    const type *row = (*input)->row;
    bool *used = nothing_used(r, *input);
    for (int i = 0; i < row->field_count; i++) used[i] = wanted[i] || (extra && extra[i]);
    moves below = prune(r, *input, arena_copy(r->arena, used, (size_t)row->field_count));

    moves moved = ARENA_NEW(r->arena, const expr *, row->field_count);
    const expr **projection = ARENA_ARRAY(r->arena, const expr *, row->field_count);
    const char **names = ARENA_ARRAY(r->arena, const char *, row->field_count);
    int count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < row->field_count; i++) {
            if (!used[i] || wanted[i] != (pass == 0)) continue;
            moved[i] = expr_column(r->arena, count, row->fields[i].type);
            names[count] = row->fields[i].name;
            projection[count++] = below[i];
        }
    }
    *input = plan_project_new(r->arena, *input, projection, names, count);
    return moved;
}

/* For a node that adds columns to its input's: those cannot be dropped. */
static void keep_added(const plan_node *node, bool *used)
{
    for (int i = node->inputs[0]->row->field_count; i < node->row->field_count; i++) used[i] = true;
}

static moves prune_filter(const rewriter *r, plan_node *node, bool *used)
{
    mark(node->condition, used);
    moves moved = prune(r, node->inputs[0], used);
    follow(r, &node->condition, moved);
    node->row = node->inputs[0]->row;
    return moved;
}

static moves prune_project(const rewriter *r, plan_node *node, const bool *used)
{
    int width = node->row->field_count;
    node->projection = keep_exprs(r, node->projection, width, used, width);
    moves moved = keep_columns(r, node, used);
    bool *needed = nothing_used(r, node->inputs[0]);
    for (int i = 0; i < node->row->field_count; i++) mark(node->projection[i], needed);
    moves below = prune(r, node->inputs[0], needed);
    for (int i = 0; i < node->row->field_count; i++) follow(r, &node->projection[i], below);
    return moved;
}

static moves prune_unnest(const rewriter *r, plan_node *node, bool *used)
{
    keep_added(node, used);
    bool *needed = nothing_used(r, node->inputs[0]);
    mark(node->unnest.collection, needed);
    for (int i = 0; i < node->inputs[0]->row->field_count; i++)
        node->unnest.dropped_count += needed[i] && !used[i];
    follow(r, &node->unnest.collection, prune_exactly(r, node->inputs, used, needed));
    return keep_columns(r, node, used);
}

static moves prune_window(const rewriter *r, plan_node *node, bool *used)
{
    window_node *window = &node->window;
    keep_added(node, used);
    mark(window->window.time, used);
    for (int i = 0; i < window->partition_count; i++) mark(window->partition[i], used);
    moves below = prune_exactly(r, node->inputs, used, NULL);
    follow(r, &window->window.time, below);
    for (int i = 0; i < window->partition_count; i++) follow(r, &window->partition[i], below);
    return keep_columns(r, node, used);
}

static moves prune_rank(const rewriter *r, plan_node *node, bool *used)
{
    rank_node *rank = &node->rank;
    keep_added(node, used);
    mark(rank->window.time, used);
    for (int i = 0; i < rank->partition_count; i++) used[rank->partition[i]] = true;
    for (int i = 0; i < rank->order_count; i++) used[rank->order[i].column] = true;
    moves below = prune_exactly(r, node->inputs, used, NULL);
    follow(r, &rank->window.time, below);
    for (int i = 0; i < rank->partition_count; i++)
        rank->partition[i] = below[rank->partition[i]]->column;
    for (int i = 0; i < rank->order_count; i++)
        rank->order[i].column = below[rank->order[i].column]->column;
    return keep_columns(r, node, used);
}

static moves prune_aggregate(const rewriter *r, plan_node *node, bool *used)
{
    aggregate_node *g = &node->aggregate;
    int call_count = 0;
    for (int i = 0; i < node->row->field_count; i++) {
        int call = i - g->key_count;
        if (call < 0 || call >= g->call_count)
            used[i] = true;
        else if (used[i])
            g->calls[call_count++] = g->calls[call];
    }
    g->call_count = call_count;

    bool *needed = nothing_used(r, node->inputs[0]);
    mark(g->window.time, needed);
    for (int i = 0; i < g->key_count; i++) mark(g->keys[i], needed);
    for (aggregate_call *call = g->calls; call < g->calls + call_count; call++) {
        mark(call->argument, needed);
        mark(call->filter, needed);
    }
    moves below = prune(r, node->inputs[0], needed);
    follow(r, &g->window.time, below);
    for (int i = 0; i < g->key_count; i++) follow(r, &g->keys[i], below);
    for (aggregate_call *call = g->calls; call < g->calls + call_count; call++) {
        follow(r, &call->argument, below);
        follow(r, &call->filter, below);
    }
    return keep_columns(r, node, used);
}

/* May change `used`. */
static moves prune(const rewriter *r, plan_node *node, bool *used)
{
    int width = node->row->field_count;
    switch (node->kind) {
    case NODE_FILTER: return prune_filter(r, node, used);
    case NODE_PROJECT: return prune_project(r, node, used);
    case NODE_UNNEST: return prune_unnest(r, node, used);
    case NODE_WINDOW: return prune_window(r, node, used);
    case NODE_RANK: return prune_rank(r, node, used);
    case NODE_AGGREGATE: return prune_aggregate(r, node, used);
    case NODE_SCAN:
        node->scan.columns = keep_exprs(r, node->scan.columns, width, used, width);
        break;
    case NODE_VALUES:
        node->values.cells =
            keep_exprs(r, node->values.cells, width * node->values.row_count, used, width);
        break;
    case NODE_UNION:
    case NODE_SINK:
        for (int i = 0; i < node->input_count; i++) prune_exactly(r, &node->inputs[i], used, NULL);
        break;
    }
    return keep_columns(r, node, used);
}

void prune_columns(const rewriter *r, plan_node *sink)
{
    prune(r, sink, memset(nothing_used(r, sink), true, (size_t)sink->row->field_count));
}
