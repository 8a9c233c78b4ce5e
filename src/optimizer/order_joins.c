/* Joins tables in the order in which they are written, except that one with no key to those before
 * it waits for its turn. So `FROM a, b, c WHERE a.x = c.x AND b.y = c.y` makes no cross product.
 *
 * A run of inner joins is taken apart into tables and the parts of their conditions, which read the
 * columns of all tables side by side. */
#include "optimizer/rules.h"
#include "plan/join.h"

typedef struct run {
    const rewriter *r;
    const plan_node *top;
    plan_node **tables;
    int table_count;
    int *owners; /* by column: its table */
    int width;
    expr_list parts; /* one is NULL once a join has it */
    bool has_cross_product;
} run;

/* Some of the tables, joined. */
typedef struct cluster {
    plan_node *node;
    const expr **columns; /* by column of the run: where it is in the node, or NULL */
} cluster;

/* ---- Taking apart ---- */

static bool may_be_reordered(const plan_node *node, const plan_node *top)
{
    const join_node *join = node->join;
    return node->kind == NODE_JOIN && join->kind == JOIN_INNER && join->timing == JOIN_REGULAR &&
           join->ttl_ms[LEFT] == join->ttl_ms[RIGHT] &&
           join->ttl_ms[LEFT] == top->join->ttl_ms[LEFT];
}

static bool has_key(expr_list parts, int left_width)
{
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i] && join_is_key(parts.items[i], left_width)) return true;
    return false;
}

static void take_apart(run *all, plan_node **use)
{
    arena *a = all->r->arena;
    const plan_node *node = *use;
    if (!may_be_reordered(node, all->top)) {
        *use = order_joins(all->r, *use);
        for (int i = 0; i < node->row->field_count; i++)
            ARENA_PUSH(a, all->owners, all->width, all->table_count);
        ARENA_PUSH(a, all->tables, all->table_count, *use);
        return;
    }
    int first = all->width;
    for (int side = LEFT; side < SIDE_COUNT; side++) take_apart(all, &node->inputs[side]);
    expr_list parts = condition_parts(a, node->join->condition);
    all->has_cross_product |= !has_key(parts, join_left_width(node));
    for (int i = 0; i < parts.count; i++)
        expr_list_add(a, &all->parts, expr_shift_columns(a, parts.items[i], first));
}

/* ---- Putting together ---- */

static cluster cluster_of(const run *all, int table)
{
    cluster c = {all->tables[table], ARENA_NEW(all->r->arena, const expr *, all->width)};
    for (int i = 0, own = 0; i < all->width; i++) {
        if (all->owners[i] != table) continue;
        c.columns[i] = expr_column(all->r->arena, own, c.node->row->fields[own].type);
        own++;
    }
    return c;
}

/* Whether it reads nothing but columns of the cluster and of that table. */
static bool is_within(const run *all, const expr *e, const cluster *c, int table)
{
    for (int i = 0; i < e->arg_count; i++)
        if (!is_within(all, e->args[i], c, table)) return false;
    return e->kind != EXPR_COLUMN || c->columns[e->column] || all->owners[e->column] == table;
}

/* The operands of a part that may be a key, or NULL. */
static const expr *const *equated(const expr *part)
{
    const expr *equality = part ? join_equality_in(part) : NULL;
    return equality ? equality->args : NULL;
}

/* The table of the first column that it reads, or -1. */
static int first_table_of(const run *all, const expr *e)
{
    int table = e->kind == EXPR_COLUMN ? all->owners[e->column] : -1;
    for (int i = 0; i < e->arg_count && table < 0; i++) table = first_table_of(all, e->args[i]);
    return table;
}

/* The first table that is still waiting and has a key to the cluster, or -1. */
static int next_table(const run *all, const cluster *c)
{
    int best = -1;
    for (int i = 0; i < all->parts.count; i++) {
        const expr *const *operands = equated(all->parts.items[i]);
        for (int own = 0; operands && own < 2; own++) {
            int table = first_table_of(all, operands[own]);
            if (table >= 0 && all->tables[table] && (best < 0 || table < best) &&
                is_within(all, operands[own], c, table) &&
                first_table_of(all, operands[!own]) >= 0 && is_within(all, operands[!own], c, -1))
                best = table;
        }
    }
    return best;
}

/* The place of the last key that can fail and is still waiting, or -1. */
static int last_failing_key(const run *all)
{
    for (int i = all->parts.count - 1; i >= 0; i--) {
        const expr *const *operands = equated(all->parts.items[i]);
        if (operands && expr_can_fail(all->parts.items[i]) &&
            MIN(first_table_of(all, operands[0]), first_table_of(all, operands[1])) >= 0)
            return i;
    }
    return -1;
}

/* Adds `right` to `left`. */
static void join_clusters(run *all, cluster *left, const cluster *right)
{
    arena *a = all->r->arena;
    plan_node *node = plan_node_new(a, NODE_JOIN, left->node, NULL, all->top->at);
    ARENA_PUSH(a, node->inputs, node->input_count, right->node);
    node->row = join_input_row(a, node);
    node->updating |= right->node->updating;
    node->join = arena_copy(a, all->top->join, sizeof(join_node));
    left->node = node;
    for (int i = 0; i < all->width; i++)
        if (right->columns[i])
            left->columns[i] = expr_shift_columns(a, right->columns[i], join_left_width(node));

    bool is_last = node->row->field_count == all->width;
    int last_protected = last_failing_key(all);
    expr_list own = {0};
    for (int i = 0; i < all->parts.count; i++) {
        const expr *part = all->parts.items[i];
        if (!part || !is_within(all, part, left, -1)) continue;
        /* A part that can fail waits for the last join, where it sees no more than it would have;
         * unless it is a key, or comes before one that it may be there to protect. */
        bool may_go_early = i <= last_protected ? expr_is_deterministic(part) : expr_is_safe(part);
        if (!is_last && !may_go_early) continue;
        expr_list_add(a, &own, expr_substitute(a, part, left->columns));
        all->parts.items[i] = NULL;
    }
    node->join->condition = condition_join(a, "AND", own);
}

/* Takes that table, and all that keys lead to from it. */
static cluster grow_cluster(run *all, int table)
{
    cluster grown = cluster_of(all, table);
    all->tables[table] = NULL;
    while ((table = next_table(all, &grown)) >= 0) {
        cluster added = cluster_of(all, table);
        all->tables[table] = NULL;
        join_clusters(all, &grown, &added);
    }
    return grown;
}

plan_node *order_joins(const rewriter *r, plan_node *node)
{
    if (!may_be_reordered(node, node)) {
        for (int i = 0; i < node->input_count; i++)
            node->inputs[i] = order_joins(r, node->inputs[i]);
        return node;
    }
    run all = {r, .top = node};
    take_apart(&all, &node);
    if (!all.has_cross_product || all.table_count < 3) return node;

    cluster whole = grow_cluster(&all, 0);
    for (int table = 1; table < all.table_count; table++) {
        if (!all.tables[table]) continue;
        cluster unrelated = grow_cluster(&all, table);
        join_clusters(&all, &whole, &unrelated);
    }
    return node_project(r, whole.node, whole.columns, node->row);
}
