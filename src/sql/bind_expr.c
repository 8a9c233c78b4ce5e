/* Scalar expressions. Aggregates and ranks are bound before the expressions that hold them. */
#include "expr/user/user_function.h"
#include "sql/bind_group.h"
#include "sql/bind_rank.h"

const expr **bind_exprs(binder *b, const scope *s, ast_exprs list)
{
    const expr **bound = ARENA_ARRAY(b->arena, const expr *, list.count);
    bool is_whole = true;
    for (int i = 0; i < list.count; i++) {
        bound[i] = bind_expr(b, s, list.items[i]);
        is_whole = is_whole && bound[i];
    }
    return is_whole ? bound : NULL;
}

static const expr *cast(binder *b, const expr *from, const type *to, cast_mode mode, place at)
{
    if (!from) return NULL;
    const expr *result;
    weir_error err;
    if (expr_cast(&b->env, from, to, mode, &result, &err) != WEIR_OK)
        return binder_report(b, at, &err);
    return result;
}

const expr *bind_cast(binder *b, const expr *from, const type *to, place at)
{
    return from && type_equal(from->type, to) ? from : cast(b, from, to, CAST_EXPLICIT, at);
}

const expr *bind_milliseconds(binder *b, const expr *timestamp, place at)
{
    if (!timestamp || timestamp->type->storage == STORAGE_INT) return timestamp;
    return bind_cast(b, timestamp, type_temporal(timestamp->type->kind, 3), at);
}

const expr *bind_condition(binder *b, const scope *s, const char *clause, const ast_expr *e)
{
    if (!e) return NULL;
    scope inside = *s;
    inside.clause = clause;
    const expr *condition = bind_expr(b, &inside, e);
    if (condition && condition->type->kind > TYPE_BOOLEAN)
        return binder_refuse(b, e->at, "%s takes a BOOLEAN, not %s", clause,
                             type_name(b->arena, condition->type));
    return bind_cast(b, condition, type_simple(TYPE_BOOLEAN), e->at);
}

/* Why the call cannot stand here, as the end of a sentence about it; NULL if it can. */
static const char *misplacement(binder *b, const scope *s, const ast_expr *e)
{
    if (e->over) return arena_printf(b->arena, "with OVER cannot be used in %s", s->clause);
    if (is_aggregate(e))
        return arena_printf(b->arena, "is an aggregate function, which cannot be used in %s%s",
                            s->clause, strcmp(s->clause, "WHERE") == 0 ? "; use HAVING" : "");
    if (e->user && (e->user->function->kind == USER_TABLE) != e->is_in_from)
        return e->is_in_from ? "is no table function"
                             : "is a table function; join it with LATERAL TABLE(...)";
    if (needs_over(e)) return "needs an OVER clause";
    if (is_grouping_call(e)) return "belongs in the SELECT or HAVING of a query with GROUP BY";
    if (group_window_part(e) >= 0)
        return "belongs in the SELECT or HAVING of a query that groups by that window";
    if (group_window_kind(e) != WINDOW_NONE) return "belongs in FROM, or as a key of GROUP BY";
    if ((e->distinct || e->filter || e->ignores_nulls) &&
        (e->user || expr_function_exists(e->name)))
        return "is no aggregate function, so it takes no DISTINCT, FILTER or IGNORE NULLS";
    return NULL;
}

static bool is_event_time(const scope *s, const expr *e)
{
    return relation_derive_column(s->row, (output_column){.value = e}).time == TIME_EVENT;
}

static const expr *bind_call(binder *b, const scope *s, const ast_expr *e)
{
    const known_expr *known = known_by_identity(&s->calls, e);
    if (known) return relation_reference(b, s->row, known->column);
    if (e->user && e->user->is_broken) return NULL;
    const char *problem = misplacement(b, s, e);
    if (problem) return binder_refuse(b, e->at, "%s %s", e->name, problem);

    bool has_star = e->args.count == 1 && e->args.items[0]->kind == AST_STAR;
    if (!e->user && !expr_function_exists(e->name)) {
        /* It may be a misspelt aggregate, whose arguments need not be grouped. */
        if (!has_star && !s->is_grouped) bind_exprs(b, s, e->args);
        return refuse_unknown_function(b, e);
    }
    const expr **args = bind_exprs(b, s, e->args);
    if (!args) return NULL;
    if (ast_calls(e, "CURRENT_WATERMARK") && e->args.count && !is_event_time(s, args[0]))
        return binder_refuse(b, e->at, "CURRENT_WATERMARK takes a column that has a WATERMARK");
    const expr *result;
    weir_error err;
    weir_status status =
        e->user ? user_function_call(&b->env, e->user->function, args, e->args.count, &result, &err)
                : expr_call(&b->env, e->name, args, e->args.count, &result, &err);
    if (status != WEIR_OK) return binder_report(b, e->at, &err);
    return binder_count_type(b, e->at, result->type) ? result : NULL;
}

const expr *bind_expr(binder *b, const scope *s, const ast_expr *e)
{
    if (!binder_count_terms(b, 1)) return NULL;
    if (e->kind == AST_LITERAL) return e->literal;
    const known_expr *key = known_by_form(&s->keys, s->names, e);
    if (key) return relation_reference(b, s->row, key->column);

    switch (e->kind) {
    case AST_NAME:
    case AST_POSITION:
    case AST_FIELD: return bind_name(b, s, e);
    case AST_CALL: return bind_call(b, s, e);
    case AST_CAST: return cast(b, bind_expr(b, s, e->args.items[0]), e->type, e->cast_mode, e->at);
    case AST_STAR:
        return binder_refuse(b, e->at, "'*' stands only in a SELECT list and in COUNT(*)");
    case AST_SUBQUERY: {
        const known_subquery *known = known_subquery_of(s, e);
        return known ? known->value
                     : binder_refuse(b, e->at, "a subquery cannot be used in %s", s->clause);
    }
    default: return NULL;
    }
}
