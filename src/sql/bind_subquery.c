/* Finds the subqueries in a clause, and binds them before the expressions that hold them. */
#include "sql/bind_subquery.h"

bool has_subquery(const ast_expr *e)
{
    if (!e) return false;
    for (int i = 0; i < e->args.count; i++)
        if (has_subquery(e->args.items[i])) return true;
    return e->kind == AST_SUBQUERY;
}

static void add_parts(binder *b, ast_exprs *parts, const ast_expr *e, bool with_subqueries)
{
    if (ast_calls(e, "AND"))
        for (int i = 0; i < e->args.count; i++)
            add_parts(b, parts, e->args.items[i], with_subqueries);
    else if (has_subquery(e) == with_subqueries)
        ARENA_PUSH(b->arena, parts->items, parts->count, e);
}

const ast_expr *without_subqueries(binder *b, const ast_expr *condition)
{
    if (!has_subquery(condition)) return condition;
    ast_expr all = {AST_CALL, condition->at, .name = "AND"};
    add_parts(b, &all.args, condition, false);
    if (all.args.count < 2) return all.args.count ? all.args.items[0] : NULL;
    return arena_copy(b->arena, &all, sizeof all);
}

static bool is_known(const scope *s, const ast_expr *e)
{
    return known_by_form(&s->keys, s->names, e) || known_by_identity(&s->calls, e) ||
           known_subquery_of(s, e);
}

static void bind_within(binder *b, scope *s, const ast_expr *e, bool only_truth)
{
    if (b->gave_up || !has_subquery(e) || is_aggregate(e) || is_known(s, e)) return;
    bool keeps_truth = only_truth && (ast_calls(e, "AND") || ast_calls(e, "OR"));
    for (int i = 0; i < e->args.count; i++) bind_within(b, s, e->args.items[i], keeps_truth);
    if (e->kind != AST_SUBQUERY) return;
    const expr *result = subquery_value(b, s, e, only_truth);
    known_subquery known = {e, result, s->subqueries};
    s->subqueries = arena_copy(b->arena, &known, sizeof known);
}

void bind_subqueries(binder *b, scope *s, const ast_expr *e)
{
    bind_within(b, s, e, false);
}

static void apply(binder *b, scope *s, const char *clause, const ast_expr *condition)
{
    if (!condition) return;
    s->row = relation_filter(b, s->row, bind_condition(b, s, clause, condition), condition->at);
}

static void apply_part(binder *b, scope *s, const ast_expr *part)
{
    const ast_expr *test = part;
    bool wanted = true;
    for (; ast_calls(test, "NOT"); test = test->args.items[0]) wanted = !wanted;
    if (test->kind == AST_SUBQUERY && !is_known(s, test) &&
        (strcmp(test->name, "EXISTS") == 0 || strcmp(test->name, "=") == 0)) {
        if (test->args.count) bind_subqueries(b, s, test->args.items[0]);
        subquery_filter(b, s, test, wanted);
        return;
    }
    /* An alias of the select list may bring the same subquery back, where UNKNOWN matters. */
    const known_subquery *before = s->subqueries;
    bind_within(b, s, part, true);
    apply(b, s, s->clause, part);
    s->subqueries = before;
}

void bind_subquery_filters(binder *b, scope *s, const char *clause, const ast_expr *condition)
{
    if (!condition) return;
    ast_exprs parts = {0};
    add_parts(b, &parts, condition, true);
    const char *own_clause = s->clause;
    s->clause = clause;
    for (int i = 0; i < parts.count && !b->gave_up; i++) apply_part(b, s, parts.items[i]);
    s->clause = own_clause;
}

void bind_filter(binder *b, scope *s, const char *clause, const ast_expr *condition)
{
    apply(b, s, clause, without_subqueries(b, condition));
    bind_subquery_filters(b, s, clause, condition);
}
