/* Turns one subquery into joins. As a whole condition it is a semi or anti join. As a value it is a
 * left join with a summary of its rows, in which no outer row finds more than one. */
#include "expr/subquery.h"

#include "sql/bind_group.h"
#include "sql/bind_join.h"
#include "sql/bind_subquery.h"
#include "sql/build.h"

typedef struct subquery {
    binder *b;
    scope *s;
    const ast_expr *source;
    place at;
    correlation c;
    relation *query;
    bool is_used; /* `query` is in the plan, so another use must bind it again */
    /* For IN and SOME: what is compared, in the types in which it is. */
    expr_list operands; /* over the scope's row */
    expr_list values;   /* over the query's */
} subquery;

static relation *take_query(subquery *q)
{
    if (q->is_used) q->query = bind_correlated(q->b, &q->c, q->source->query);
    q->is_used = true;
    return q->query;
}

static bool add_pair(subquery *q, const expr *operand, int column)
{
    binder *b = q->b;
    const expr *found = build_column(b, q->query, column);
    /* The test casts its sides as it needs. A column stands in for the operand, which may fold. */
    const expr *test = BUILD(b, q->at, "<", expr_column(b->arena, 0, operand->type), found);
    if (!test) return false;
    operand = expr_substitute(b->arena, test->args[0], &operand);
    expr_list_add(b->arena, &q->operands, operand);
    expr_list_add(b->arena, &q->values, test->args[1]);
    return true;
}

static bool bind_operands(subquery *q)
{
    const ast_expr *given = q->source->args.items[0];
    int width = q->query->count;
    bool is_row =
        ast_calls(given, "ROW") && (width > 1 || relation_type(q->query, 0)->kind != TYPE_ROW);
    ast_exprs listed = is_row ? given->args : q->source->args;
    const expr **operands = bind_exprs(q->b, q->s, listed);
    if (listed.count != width)
        operands =
            binder_refuse(q->b, q->at, "the subquery gives %d column%s, but is compared with %d",
                          width, width == 1 ? "" : "s", listed.count);
    for (int i = 0; operands && i < width; i++)
        if (!add_pair(q, operands[i], i)) return false;
    return operands;
}

static bool subquery_init(subquery *q, binder *b, scope *s, const ast_expr *source)
{
    *q = (subquery){b, s, source, source->at, .c = correlation_new(b, s)};
    q->query = bind_correlated(b, &q->c, source->query);
    return q->query && (!source->args.count || bind_operands(q));
}

/* Joins the scope's row with one whose last columns are the outer values of `f`. Returns where its
 * columns begin. */
static int join_with(subquery *q, join_kind kind, relation *right, const flattened *f,
                     const expr *condition)
{
    binder *b = q->b;
    int first = q->s->row->count;
    const expr *match = flattened_match(b, &q->c, f, first + right->count - f->outer_count);
    q->s->row =
        relation_join(b, kind, q->s->row, right, condition_and(b->arena, match, condition), q->at);
    for (int i = first; i < q->s->row->count; i++) q->s->row->columns[i].name = NULL;
    return first;
}

/* An expression of the subquery, as it is once that lies from `first` on in the outer row. */
static const expr *lift(const subquery *q, const expr *e, int first)
{
    return e ? correlation_resolve(q->b, &q->c, expr_shift_columns(q->b->arena, e, first)) : NULL;
}

/* ---- The top of a subquery, which can be left to the outer query ---- */

typedef struct peeled {
    relation *rest;
    const expr *const *outputs; /* over `rest`, as is the condition; NULL if they are its own */
    const expr *condition;
} peeled;

static peeled peel(const subquery *q, relation *r)
{
    peeled p = {.rest = r};
    if (r->node->kind != NODE_PROJECT) return p;
    p.outputs = r->node->projection;
    for (p.rest = r->inputs[0]; p.rest->node->kind == NODE_FILTER; p.rest = p.rest->inputs[0])
        p.condition = condition_and(q->b->arena, p.rest->node->condition, p.condition);
    return p;
}

/* ---- EXISTS and IN, as far as they are true ---- */

static void keep_by_match(subquery *q, join_kind kind)
{
    binder *b = q->b;
    relation *query = take_query(q);
    peeled p =
        correlation_marks(&q->c, query->node, NULL) ? peel(q, query) : (peeled){.rest = query};
    int first = q->s->row->count;
    expr_list parts = condition_parts(b->arena, p.condition), joining = {0}, own = {0};
    for (const expr **part = parts.items; part < parts.items + parts.count; part++) {
        if (expr_mark_outer_columns(*part, q->c.number, NULL) ||
            (joining.count && expr_can_fail(*part)))
            expr_list_add(b->arena, &joining, lift(q, *part, first));
        else
            expr_list_add(b->arena, &own, *part);
    }
    for (int i = 0; i < q->values.count; i++) {
        const expr *found = q->values.items[i];
        if (p.outputs) found = expr_substitute(b->arena, found, p.outputs);
        expr_list_add(b->arena, &joining,
                      BUILD(b, q->at, "=", q->operands.items[i], lift(q, found, first)));
    }
    relation *rows = relation_filter(b, p.rest, condition_all(b->arena, own), q->at);
    flattened f = flatten(b, &q->c, rows);
    if (f.rows) join_with(q, kind, f.rows, &f, condition_all(b->arena, joining));
}

static flattened flatten_query(subquery *q)
{
    relation *query = take_query(q);
    return query ? flatten(q->b, &q->c, query) : (flattened){0};
}

/* Joins the different `keys` among `rows`, which extend those of `f`, with the operands that they
 * must equal. After a left join, gives whether there was a match. */
static const expr *join_keys(subquery *q, join_kind kind, const flattened *f, relation *rows,
                             expr_list keys, const expr *const *operands, bool nulls_match)
{
    binder *b = q->b;
    int first = q->s->row->count;
    const expr *marker = build_boolean(b, true);
    expr_list all = {0}, tests = {0};
    expr_list_add(b->arena, &all, marker);
    for (int i = 0; i < keys.count; i++) {
        const expr *key = expr_column(b->arena, first + all.count, keys.items[i]->type);
        expr_list_add(b->arena, &all, build_canonical(b, q->at, keys.items[i]));
        expr_list_add(b->arena, &tests,
                      nulls_match ? build_same(b, q->at, operands[i], key)
                                  : BUILD(b, q->at, "=", operands[i], key));
    }
    build_add_columns(b, &all, rows, f->own_count, f->own_count + f->outer_count);
    /* The marker is a key only where there is no other, as an aggregate with none has a row. */
    bool is_key = all.count == 1;
    aggregate_node distinct = {all.items + !is_key, .key_count = all.count - !is_key};
    relation *right = relation_aggregate(b, rows, distinct, q->at);
    if (!is_key) {
        all.count = 1;
        build_add_columns(b, &all, right, 0, right->count);
        right = build_project(b, right, all);
    }
    join_with(q, kind, right, f, condition_all(b->arena, tests));
    return BUILD(b, q->at, "IS TRUE", expr_column(b->arena, first, marker->type));
}

static const expr *has_match(subquery *q)
{
    flattened f = flatten_query(q);
    return f.rows ? join_keys(q, JOIN_LEFT, &f, f.rows, q->values, q->operands.items, false) : NULL;
}

/* ---- IN, where UNKNOWN matters ----
 *
 * Two rows may be equal if they agree wherever neither is NULL. To find such pairs by hashing, the
 * subquery's rows are taken apart by which of their values are NULL, and each is listed with every
 * choice of its other values made NULL too. An outer row may equal it if it is in that list. */

static const expr *join_possible_matches(subquery *q, join_kind kind, unsigned null_bits)
{
    binder *b = q->b;
    flattened f = flatten_query(q);
    if (!f.rows) return NULL;
    const expr *has_pattern = NULL;
    expr_list keys = {0}, operands = {0};
    for (int i = 0; i < q->values.count; i++) {
        const expr *test = BUILD(b, q->at, "IS NULL", q->values.items[i]);
        if (!(null_bits >> i & 1)) {
            test = BUILD(b, q->at, "NOT", test);
            expr_list_add(b->arena, &keys, q->values.items[i]);
            expr_list_add(b->arena, &operands, q->operands.items[i]);
        }
        has_pattern = condition_and(b->arena, has_pattern, test);
    }
    relation *rows = relation_filter(b, f.rows, has_pattern, q->at);
    if (keys.count)
        rows =
            relation_expand(b, rows, keys.items, key_sets_cube(b, keys.count), false, q->at).rows;
    return join_keys(q, kind, &f, rows, keys, operands.items, true);
}

/* After left joins, gives the value of IN. */
static const expr *join_all_possible_matches(subquery *q, join_kind kind)
{
    binder *b = q->b;
    if (q->values.count > SQL_MAX_NULL_AWARE_COLUMNS)
        return binder_refuse(b, q->at,
                             "NOT IN, and IN outside a condition, compare at most %d columns; use "
                             "EXISTS or NOT EXISTS",
                             SQL_MAX_NULL_AWARE_COLUMNS);
    const expr *is_possible = join_possible_matches(q, kind, 0), *is_sure = is_possible;
    for (unsigned null_bits = 1; is_possible && null_bits < 1U << q->values.count; null_bits++)
        is_possible = BUILD(b, q->at, "OR", is_possible, join_possible_matches(q, kind, null_bits));
    for (int i = 0; i < q->operands.count; i++)
        is_sure = BUILD(b, q->at, "AND", is_sure,
                        BUILD(b, q->at, "NOT", BUILD(b, q->at, "IS NULL", q->operands.items[i])));
    const expr *unknown = build_null(b, type_simple(TYPE_BOOLEAN));
    return BUILD(b, q->at, "OR", is_sure, BUILD(b, q->at, "AND", is_possible, unknown));
}

/* ---- Aggregates of the subquery's rows ---- */

/* Joins the results of the node's calls, and returns where they begin; NO_COLUMN if that fails. */
static int join_summary(subquery *q, aggregate_node summary)
{
    relation *query = take_query(q);
    flattened f = flatten_totals(q->b, &q->c, relation_aggregate(q->b, query, summary, q->at));
    return f.rows ? join_with(q, JOIN_LEFT, f.rows, &f, NULL) : NO_COLUMN;
}

/* SOME with a comparison other than `=` needs only the extremes, and whether there is a NULL. */
static const expr *compare_with_extremes(subquery *q)
{
    binder *b = q->b;
    const char *comparison = q->source->name;
    const expr *found = q->values.items[0];
    if (q->values.count > 1 || !type_has_order(found->type))
        return binder_refuse(b, q->at, "only = SOME and <> ALL compare rows and maps; use EXISTS");
    aggregate_node summary = {0};
    build_aggregate_call(b, &summary, "MAX", BUILD(b, q->at, "IS NULL", found), NULL);
    if (strchr(comparison, '<')) build_aggregate_call(b, &summary, "MAX", found, NULL);
    if (strchr(comparison, '>')) build_aggregate_call(b, &summary, "MIN", found, NULL);
    int first = join_summary(q, summary);
    if (first == NO_COLUMN) return NULL;

    const expr *has_null = build_column(b, q->s->row, first);
    const expr *result = BUILD(b, q->at, "AND", has_null, build_null(b, has_null->type));
    for (int i = 1; i < summary.call_count; i++) {
        const expr *extreme = build_column(b, q->s->row, first + i);
        result = BUILD(b, q->at, "OR", BUILD(b, q->at, comparison, q->operands.items[0], extreme),
                       result);
    }
    return BUILD(b, q->at, "CASE", BUILD(b, q->at, "IS NULL", has_null), build_boolean(b, false),
                 result);
}

/* Whether it is an aggregate without keys, each of whose results for no rows is NULL or a 0 count.
 */
static bool has_plain_totals(const plan_node *node)
{
    if (node->kind != NODE_AGGREGATE || node->aggregate.key_count) return false;
    for (int i = 0; i < node->aggregate.call_count; i++) {
        aggregate_kind kind = node->aggregate.calls[i].kind;
        if (kind > AGGREGATE_ARRAY_AGG || kind == AGGREGATE_SUM0) return false;
    }
    return true;
}

/* What follows the aggregate is worked out after the join, so that it sees those results too. */
static const expr *value_of_totals(subquery *q, peeled p)
{
    binder *b = q->b;
    const aggregate_node *totals = &p.rest->node->aggregate;
    const expr **results = ARENA_ARRAY(b->arena, const expr *, totals->call_count);
    for (int i = 0; i < totals->call_count; i++) {
        results[i] = build_column(b, p.rest, i);
        if (totals->calls[i].kind == AGGREGATE_COUNT)
            results[i] = BUILD(b, q->at, "COALESCE", results[i], build_bigint(b, 0));
    }
    flattened f = flatten_totals(b, &q->c, p.rest);
    if (!f.rows) return NULL;
    int first = join_with(q, JOIN_LEFT, f.rows, &f, NULL);
    const expr *result = p.condition ? build_when(b, q->at, p.condition, *p.outputs) : *p.outputs;
    return lift(q, expr_substitute(b->arena, result, results), first);
}

static const expr *scalar_value(subquery *q)
{
    binder *b = q->b;
    if (q->query->count != 1)
        return binder_refuse(b, q->at, "a scalar subquery must give one column, not %d",
                             q->query->count);
    peeled p = peel(q, q->query);
    if (p.outputs && has_plain_totals(p.rest->node)) return value_of_totals(q, p);
    aggregate_node summary = {0};
    build_aggregate_call(b, &summary, "COUNT", NULL, NULL);
    build_aggregate_call(b, &summary, "FIRST_VALUE", build_column(b, q->query, 0), NULL);
    int first = join_summary(q, summary);
    if (first == NO_COLUMN) return NULL;
    return expr_single_value(b->arena, build_column(b, q->s->row, first),
                             build_column(b, q->s->row, first + 1));
}

const expr *subquery_value(binder *b, scope *s, const ast_expr *source, bool only_truth)
{
    subquery q;
    if (!subquery_init(&q, b, s, source)) return NULL;
    if (strcmp(source->name, "EXISTS") == 0) return has_match(&q);
    if (!source->args.count) return scalar_value(&q);
    if (strcmp(source->name, "=") != 0) return compare_with_extremes(&q);
    return only_truth ? has_match(&q) : join_all_possible_matches(&q, JOIN_LEFT);
}

void subquery_filter(binder *b, scope *s, const ast_expr *source, bool wanted)
{
    subquery q;
    if (!subquery_init(&q, b, s, source)) return;
    if (wanted || !source->args.count)
        keep_by_match(&q, wanted ? JOIN_SEMI : JOIN_ANTI);
    else
        join_all_possible_matches(&q, JOIN_ANTI);
}
