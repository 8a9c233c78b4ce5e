/* The columns of outer queries: their names, their uses and their values. */
#include "sql/correlation.h"

#include "expr/subquery.h"
#include "sql/bind_group.h"
#include "sql/build.h"

correlation correlation_new(binder *b, const scope *s)
{
    return (correlation){s, ++b->correlation_count, b->correlation};
}

relation *bind_correlated(binder *b, const correlation *c, const ast_query *query)
{
    b->correlation = c;
    relation *r = bind_query(b, query);
    b->correlation = c->outer;
    return r && !relation_has_failed(r) ? r : NULL;
}

/* ---- Names ---- */

static bool knows(const relation *names, const ast_expr *name)
{
    if (name->kind == AST_NAME) return has_column(names, name->name);
    const char *qualifier = name->args.items[0]->name;
    return has_table(names, qualifier) || has_column(names, qualifier);
}

const correlation *correlation_of_name(const binder *b, const scope *s, const ast_expr *name)
{
    bool is_name = name->kind == AST_NAME || name->args.items[0]->kind == AST_NAME;
    if (!is_name || !s->sees_outer || knows(s->names, name)) return NULL;
    const correlation *c = b->correlation;
    while (c && !knows(c->scope->names, name)) c = c->outer;
    return c;
}

/* Refuses a column that the outer query has grouped away. */
static const expr *value_in_outer_row(binder *b, const correlation *c, int column, place at)
{
    const char *name = c->scope->names->columns[column].name;
    return bind_expr(b, c->scope, &(ast_expr){AST_POSITION, at, name, .position = column});
}

static const expr *as_outer_column(arena *a, const expr *e, const void *query_number)
{
    if (e->kind != EXPR_COLUMN) return NULL;
    return expr_outer_column(a, *(const int *)query_number, e->column, e->type);
}

const expr *bind_outer_name(binder *b, const correlation *c, const ast_expr *name)
{
    const relation *names = c->scope->names;
    scope ungrouped = scope_of((relation *)names, c->scope->clause);
    const expr *meant = bind_name(b, &ungrouped, name), *root = meant;
    if (!meant) return NULL;
    while (root->kind != EXPR_COLUMN) root = root->args[0]; /* of a field */
    if (!value_in_outer_row(b, c, root->column, name->at)) return NULL;
    return expr_rewrite(b->arena, meant, as_outer_column, &c->number);
}

/* ---- Uses ---- */

static bool marks_any(const correlation *c, const expr *const *list, int count, bool *read)
{
    bool found = false;
    for (int i = 0; i < count; i++) found |= expr_mark_outer_columns(list[i], c->number, read);
    return found;
}

static bool marks_in_rank(const correlation *c, const rank_node *rank, bool *read)
{
    bool found = false;
    for (const over_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        const expr *parts[] = {call->aggregate.argument, call->aggregate.filter, call->fallback};
        found |= marks_any(c, parts, COUNT_OF(parts), read);
    }
    return found;
}

static bool marks_in_aggregate(const correlation *c, const aggregate_node *node, bool *read)
{
    bool found = marks_any(c, node->keys, node->key_count, read);
    for (const aggregate_call *call = node->calls; call < node->calls + node->call_count; call++)
        found |= marks_any(c, (const expr *[]){call->argument, call->filter}, 2, read);
    return found;
}

/* Other kinds are bound in scopes that see no outer query. */
static bool marks_in_node(const correlation *c, const plan_node *node, bool *read)
{
    int width = node->row->field_count;
    switch (node->kind) {
    case NODE_VALUES: return marks_any(c, node->values.cells, width * node->values.row_count, read);
    case NODE_FILTER: return marks_any(c, &node->condition, 1, read);
    case NODE_PROJECT: return marks_any(c, node->projection, width, read);
    case NODE_UNNEST: return marks_any(c, &node->unnest.collection, 1, read);
    case NODE_JOIN: return marks_any(c, &node->join->condition, 1, read);
    case NODE_AGGREGATE: return marks_in_aggregate(c, &node->aggregate, read);
    case NODE_RANK: return marks_in_rank(c, &node->rank, read);
    default: return false;
    }
}

bool correlation_marks(const correlation *c, const plan_node *node, bool *read)
{
    bool found = marks_in_node(c, node, read);
    for (int i = 0; i < node->input_count && (read || !found); i++)
        found |= correlation_marks(c, node->inputs[i], read);
    return found;
}

/* ---- Values ---- */

typedef struct resolving {
    binder *binder;
    const correlation *correlation;
    bool *has_failed;
} resolving;

static const expr *resolved(arena *a, const expr *e, const void *context)
{
    (void)a;
    const resolving *r = context;
    int column = expr_outer_column_number(e, r->correlation->number);
    if (column < 0) return NULL;
    const expr *found =
        value_in_outer_row(r->binder, r->correlation, column, r->binder->statement_at);
    *r->has_failed |= !found;
    return found;
}

const expr *correlation_resolve(binder *b, const correlation *c, const expr *e)
{
    if (!expr_mark_outer_columns(e, c->number, NULL)) return e;
    bool has_failed = false;
    e = expr_rewrite(b->arena, e, resolved, &(resolving){b, c, &has_failed});
    return has_failed ? NULL : e;
}

/* Whether a column is computed from the clock or by chance, and so would differ if read twice. */
static bool is_volatile(const plan_node *node, const expr *e)
{
    if (!expr_is_deterministic(e)) return true;
    for (int i = 0; i < e->arg_count; i++)
        if (is_volatile(node, e->args[i])) return true;
    if (e->kind != EXPR_COLUMN) return false;
    if (node->kind == NODE_SCAN) return !expr_is_deterministic(node->scan.columns[e->column]);
    if (node->kind == NODE_PROJECT)
        return is_volatile(node->inputs[0], node->projection[e->column]);
    return node->kind == NODE_FILTER && is_volatile(node->inputs[0], e);
}

relation *correlation_domain(binder *b, const correlation *c, const int *columns, int count,
                             place at)
{
    const row_source *source = c->scope->source;
    const ast_expr *own_where = b->where;
    b->where = source->where;
    relation *rows = bind_from(b, source->from);
    b->where = own_where;
    if (!rows) return NULL;
    scope s = query_scope_of(rows, "WHERE");
    rows = relation_filter(b, rows, bind_condition(b, &s, "WHERE", source->where), at);

    aggregate_node distinct = {ARENA_ARRAY(b->arena, const expr *, count), .key_count = count};
    for (int i = 0; i < count; i++) {
        distinct.keys[i] = build_canonical(b, at, build_column(b, rows, columns[i]));
        if (is_volatile(rows->node, distinct.keys[i]))
            return binder_refuse(
                b, at,
                "'%s' comes from the clock or by chance, so this subquery can only "
                "test it for equality with a column of its own",
                rows->columns[columns[i]].name);
    }
    if (c->scope->is_grouped && source->has_key_sets) {
        if (count > SQL_MAX_NULL_AWARE_COLUMNS)
            return binder_refuse(b, at, "a subquery can read at most %d keys of grouping sets",
                                 SQL_MAX_NULL_AWARE_COLUMNS);
        rows = relation_expand(b, rows, distinct.keys, key_sets_cube(b, count), true, at).rows;
    }
    relation *domain = relation_aggregate(b, rows, distinct, at);
    for (int i = 0; i < count; i++) domain->columns[i].name = NULL;
    return domain;
}
