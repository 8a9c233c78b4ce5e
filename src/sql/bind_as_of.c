/* Flattens the right side of the join, and takes its condition apart. */
#include "sql/bind_as_of.h"

#include "expr/subquery.h"
#include "optimizer/rules.h"
#include "plan/fold.h"
#include "sql/bind_join.h"
#include "sql/correlation.h"

/* ---- Views ---- */

const expr *view_substitute(binder *b, const expr *e, const expr *const *columns)
{
    if (!e || b->gave_up) return e;
    e = expr_substitute(b->arena, e, columns);
    binder_count_terms(b, expr_count_terms(e, SQL_MAX_TERMS));
    return e;
}

void view_see_through(binder *b, flat_view *view, const expr *const *columns)
{
    for (int i = 0; i < view->count; i++)
        view->columns[i] = view_substitute(b, view->columns[i], columns);
    view->filter = view_substitute(b, view->filter, columns);
}

static flat_view flatten_view(binder *b, plan_node *node)
{
    flat_view view = {node, node_references(b->arena, node, 0), .count = node->row->field_count};
    for (;; view.base = node = node->inputs[0]) {
        if (node->kind == NODE_PROJECT) {
            view_see_through(b, &view, node->projection);
        } else if (node->kind == NODE_FILTER) {
            /* In batch mode, nothing has yet told a rank its bounds. */
            limit_rank_below(b->arena, node);
            view.filter = condition_and(b->arena, node->condition, view.filter);
        } else if (node->kind != NODE_FOLD) {
            return view;
        }
    }
}

/* ---- Conditions ---- */

static bool is_of_one_class(const type *x, const type *y)
{
    if (type_is_integer(x) || type_is_text(x))
        return type_is_integer(x) ? type_is_integer(y) : type_is_text(y);
    return type_equal(x, y) && x->storage != STORAGE_FLOAT;
}

/* An expression over the right side's columns among both, as one over the view's base. */
static const expr *in_base(const joining *j, const expr *e)
{
    return view_substitute(j->binder, expr_shift_columns(j->binder->arena, e, -j->left->count),
                           j->view.columns);
}

/* The column of the base that this operand is, if the part equates it with what the left row knows;
 * else NO_COLUMN. */
static int held_column(const joining *j, const expr *part, int operand)
{
    if (!expr_calls(part, "=") || !expr_is_deterministic(part)) return NO_COLUMN;
    const expr *held = part->args[operand], *asked = part->args[!operand];
    if (join_sides_read(held, j->left->count) != READS_RIGHT ||
        join_sides_read(asked, j->left->count) & READS_RIGHT)
        return NO_COLUMN;
    return expr_kept_column(in_base(j, held));
}

const expr **as_of_take_keys(joining *j, const type *base, const bool *is_wanted)
{
    binder *b = j->binder;
    const expr **keys = ARENA_NEW(b->arena, const expr *, base->field_count);
    expr_list others = {0};
    for (const expr **part = j->parts.items; part < j->parts.items + j->parts.count; part++) {
        bool is_taken = false;
        for (int operand = 0; operand < 2; operand++) {
            int column = held_column(j, *part, operand);
            if (column == NO_COLUMN || !is_wanted[column] || keys[column]) continue;
            const type *t = base->fields[column].type;
            const expr *asked = (*part)->args[!operand];
            bool says_all = is_of_one_class(t, asked->type);
            weir_error ignored;
            if (!(says_all && type_is_text(t)) &&
                expr_cast(&b->env, asked, t, CAST_TRY, &asked, &ignored) != WEIR_OK)
                continue;
            keys[column] = asked;
            is_taken = says_all;
        }
        if (!is_taken) expr_list_add(b->arena, &others, *part);
    }
    j->parts = others;
    return keys;
}

const expr *as_of_take_guard(joining *j)
{
    expr_list guard = {0}, others = {0};
    for (int i = 0; i < j->parts.count; i++) {
        const expr *part = j->parts.items[i];
        bool guards = join_sides_read(part, j->left->count) == READS_LEFT && expr_is_safe(part);
        expr_list *list = guards ? &guard : &others;
        expr_list_add(j->binder->arena, list, part);
    }
    j->parts = others;
    return condition_join(j->binder->arena, "AND", guard);
}

relation *as_of_with_traits(const joining *j, relation *joined)
{
    for (int i = 0; i < j->both->count; i++) {
        const relation_column *c = &j->both->columns[i];
        joined->columns[i] =
            i < j->left->count ? *c : (relation_column){.at = c->at, .failed = c->failed};
    }
    relation_name_like(joined, j->both);
    return joined;
}

/* ---- The whole ---- */

/* A join with a comma finds its keys in WHERE, which will test them once more. */
static void add_equalities(binder *b, relation *both, const ast_expr *e, expr_list *parts)
{
    for (int i = 0; ast_calls(e, "AND") && i < e->args.count; i++)
        add_equalities(b, both, e->args.items[i], parts);
    if (!ast_calls(e, "=")) return;
    for (int i = 0; i < e->args.count; i++)
        if (e->args.items[i]->kind != AST_LITERAL &&
            find_column(both, e->args.items[i]) == NO_COLUMN)
            return;
    scope s = scope_of(both, "WHERE");
    const expr *equality = bind_expr(b, &s, e);
    if (equality) expr_list_add(b->arena, parts, equality);
}

static void refuse_outer_columns(binder *b, const relation *right, const expr *condition, place at)
{
    for (const correlation *c = b->correlation; c; c = c->outer)
        if (expr_mark_outer_columns(condition, c->number, NULL) ||
            correlation_marks(c, right->node, NULL))
            binder_refuse(b, at,
                          "a join FOR SYSTEM_TIME AS OF cannot read the columns of an outer query; "
                          "move that condition to WHERE");
}

relation *bind_join_as_of(binder *b, const ast_join *join, relation *left, relation *right,
                          place at)
{
    int error_count = b->found->error_count;
    const ast_expr *as_of = join->right->as_of;
    if (join->kind > JOIN_LEFT)
        binder_refuse(b, at, "FOR SYSTEM_TIME AS OF goes with an inner or a LEFT JOIN");
    /* There is only one processing time, so either side may name it. */
    int own = find_column(left, as_of) == NO_COLUMN ? find_column(right, as_of) : NO_COLUMN;
    relation *naming =
        own != NO_COLUMN && right->columns[own].time == TIME_PROCESSING ? right : left;
    scope s = scope_of(naming, "FOR SYSTEM_TIME AS OF");
    const expr *time = bind_expr(b, &s, as_of);
    time_attribute kind = relation_derive_column(naming, (output_column){.value = time}).time;
    if (time && kind == TIME_PLAIN && (b->streaming || !type_is_timestamp(time->type)))
        binder_refuse(b, as_of->at,
                      "FOR SYSTEM_TIME AS OF takes a time attribute of the left side: a column "
                      "with a WATERMARK, or one that is PROCTIME()");
    relation *both = relation_side_by_side(b, left, right, at);
    const expr *condition = bind_join_condition(b, join, both, left->count, at);
    refuse_outer_columns(b, right, condition, at);
    joining j = {b,
                 left,
                 right,
                 both,
                 flatten_view(b, right->node),
                 condition_parts(b->arena, condition),
                 join->kind == JOIN_LEFT,
                 join->right->at};
    if (!j.parts.count && join->kind == JOIN_INNER && b->where)
        add_equalities(b, both, b->where, &j.parts);
    relation *r = NULL;
    if (time && (condition || !join->condition) && b->found->error_count == error_count &&
        !b->gave_up && !relation_has_failed(right))
        r = kind == TIME_PROCESSING ? bind_lookup_join(&j, at) : bind_temporal_join(&j, time, at);
    /* After a refusal, the rest of the query is still checked. */
    return bind_join_columns(b, join, r ? r : both, left->count, at);
}
