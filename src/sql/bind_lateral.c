/* Joins that depend on subqueries: LATERAL ones on the right, and those in ON. */
#include "sql/bind_join.h"
#include "sql/bind_subquery.h"
#include "sql/build.h"

static bool is_lateral(const ast_from *from)
{
    return from->kind == FROM_QUERY && from->is_lateral;
}

bool is_dependent_join(const ast_join *join)
{
    if (is_lateral(join->right)) return true;
    bool has_plain_right = join->right->kind != FROM_UNNEST && !join->right->as_of;
    return has_subquery(join->condition) && (join->kind == JOIN_INNER || has_plain_right);
}

static scope scope_over(binder *b, relation *rows, const ast_from *from)
{
    scope s = query_scope_of(rows, "ON");
    s.source = arena_copy(b->arena, &(row_source){.from = from}, sizeof(row_source));
    return s;
}

/* Drops the columns that only served to join, and names the others as those of `like` are. */
static relation *keep_first(binder *b, relation *r, const relation *like)
{
    if (r->count != like->count) {
        expr_list kept = {0};
        build_add_columns(b, &kept, r, 0, like->count);
        r = build_project(b, r, kept);
    }
    relation_name_like(r, like);
    return r;
}

/* Sets read[i] for each column of the join that `e` reads. */
static void mark_read(binder *b, const correlation *c, const ast_expr *e, bool *read)
{
    if (!has_subquery(e)) {
        const expr *bound = bind_expr(b, c->scope, e);
        if (bound) expr_mark_columns(bound, read);
        return;
    }
    for (int i = 0; i < e->args.count; i++) mark_read(b, c, e->args.items[i], read);
    const relation *query = e->kind == AST_SUBQUERY ? bind_correlated(b, c, e->query) : NULL;
    if (query) correlation_marks(c, query->node, read);
}

static int sides_read(binder *b, relation *const *sides, const ast_expr *e)
{
    relation *both = relation_side_by_side(b, sides[LEFT], sides[RIGHT], e->at);
    scope s = scope_over(b, both, NULL);
    correlation c = correlation_new(b, &s);
    bool *read = ARENA_NEW(b->arena, bool, both->count);
    mark_read(b, &c, e, read);
    int found = 0;
    for (int i = 0; i < both->count; i++)
        if (read[i]) found |= i < sides[LEFT]->count ? READS_LEFT : READS_RIGHT;
    return found;
}

/* ---- LATERAL ---- */

/* `right` may read the columns of `c`, which are those of the left side. */
static relation *join_correlated(binder *b, const ast_join *join, const correlation *c,
                                 relation *right, place at)
{
    relation *left = c->scope->row, *both = relation_side_by_side(b, left, right, at);
    const expr *condition = bind_join_condition(b, join, both, left->count, at);
    flattened f = flatten(b, c, right);
    if (!f.rows) return NULL;
    if (f.outer_count && join->kind > JOIN_LEFT)
        return binder_refuse(
            b, at, "a LATERAL subquery that reads the left side goes with an inner or LEFT JOIN");
    condition = condition_and(b->arena, flattened_match(b, c, &f, both->count), condition);
    relation *joined = bind_join_node(b, join, left, f.rows, condition, at);
    return bind_join_columns(b, join, keep_first(b, joined, both), left->count, at);
}

/* For a LATERAL subquery, or a LEFT JOIN whose ON is taken as a filter on its right side. */
static relation *bind_lateral(binder *b, const ast_join *join, place at)
{
    relation *left = bind_from(b, join->left);
    if (!left) return NULL;
    scope outer = scope_over(b, left, join->left);
    correlation c = correlation_new(b, &outer);
    ast_join plain = *join;
    b->correlation = is_lateral(join->right) ? &c : c.outer;
    relation *right = bind_from(b, join->right);
    if (right) check_table_names(b, left, right, join->right->at);
    b->correlation = &c;
    if (right && has_subquery(join->condition)) {
        /* Refuses a name that both sides have, which the right one would hide here. */
        sides_read(b, (relation *[]){left, right}, join->condition);
        scope s = scope_over(b, right, join->right);
        bind_filter(b, &s, "ON", join->condition);
        right = keep_first(b, s.row, right);
        plain.condition = NULL;
    }
    b->correlation = c.outer;
    return right ? join_correlated(b, &plain, &c, right, at) : NULL;
}

/* ---- Subqueries in ON ---- */

static relation *filter_inner_join(binder *b, const ast_join *join, place at)
{
    ast_from plain = {FROM_JOIN, at, .join = *join};
    plain.join.condition = without_subqueries(b, join->condition);
    relation *joined = bind_from(b, &plain);
    if (!joined) return NULL;
    scope s = scope_over(b, joined, &plain);
    bind_subquery_filters(b, &s, "ON", join->condition);
    return keep_first(b, s.row, joined);
}

static void list_subqueries(binder *b, const ast_expr *e, ast_exprs *found)
{
    if (e->kind == AST_SUBQUERY) ARENA_PUSH(b->arena, found->items, found->count, e);
    for (int i = 0; e->kind != AST_SUBQUERY && i < e->args.count; i++)
        list_subqueries(b, e->args.items[i], found);
}

/* Each subquery is worked out on the one side that it reads, before the join. */
static relation *bind_outer_join(binder *b, const ast_join *join, place at)
{
    const ast_from *const froms[] = {join->left, join->right};
    relation *const sides[] = {bind_from(b, join->left), bind_from(b, join->right)};
    if (!sides[LEFT] || !sides[RIGHT]) return NULL;
    ast_exprs subqueries = {0};
    list_subqueries(b, join->condition, &subqueries);
    scope scopes[] = {scope_over(b, sides[LEFT], froms[LEFT]),
                      scope_over(b, sides[RIGHT], froms[RIGHT])};
    for (const ast_expr **e = subqueries.items; e < subqueries.items + subqueries.count; e++) {
        int read = sides_read(b, sides, *e);
        if (read == READS_BOTH && join->kind == JOIN_LEFT) return bind_lateral(b, join, at);
        if (read == READS_BOTH)
            return binder_refuse(
                b, (*e)->at,
                "a subquery in the ON of a RIGHT or FULL JOIN can read only one of "
                "its sides; use a LEFT JOIN");
        bind_subqueries(b, &scopes[read == READS_RIGHT], *e);
    }

    check_table_names(b, sides[LEFT], sides[RIGHT], join->right->at);
    relation *left = scopes[LEFT].row, *right = scopes[RIGHT].row;
    scope s = scope_over(b, relation_side_by_side(b, left, right, at), NULL);
    s.subqueries = scopes[LEFT].subqueries;
    for (const known_subquery *k = scopes[RIGHT].subqueries; k; k = k->earlier) {
        const expr *moved = k->value ? expr_shift_columns(b->arena, k->value, left->count) : NULL;
        s.subqueries =
            arena_copy(b->arena, &(known_subquery){k->source, moved, s.subqueries}, sizeof *k);
    }
    const expr *condition = bind_condition(b, &s, "ON", join->condition);
    relation *joined = bind_join_node(b, join, left, right, condition, at);
    expr_list kept = {0};
    build_add_columns(b, &kept, joined, 0, sides[LEFT]->count);
    build_add_columns(b, &kept, joined, left->count, left->count + sides[RIGHT]->count);
    return keep_first(b, build_project(b, joined, kept),
                      relation_side_by_side(b, sides[LEFT], sides[RIGHT], at));
}

relation *bind_dependent_join(binder *b, const ast_join *join, place at)
{
    if (has_subquery(join->condition) && join->kind == JOIN_INNER)
        return filter_inner_join(b, join, at);
    if (!is_lateral(join->right)) return bind_outer_join(b, join, at);
    if (has_subquery(join->condition) && join->kind != JOIN_LEFT)
        return binder_refuse(b, at, "LATERAL goes with an inner or LEFT JOIN");
    return bind_lateral(b, join, at);
}
