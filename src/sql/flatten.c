/* Takes the outer columns out of a subquery's plan. Their values enter at the bottom, as more
 * columns, and each node above does its work apart for each combination of them: they become keys
 * of aggregates, partitions of ranks and conditions of joins.
 *
 * Where a filter says that they equal columns of the subquery, those are the values. Elsewhere the
 * rows are joined with the domain: each combination that the outer query has. */
#include "expr/subquery.h"
#include "plan/rank.h"
#include "sql/bind_group.h"
#include "sql/bind_join.h"
#include "sql/build.h"
#include "sql/correlation.h"

typedef struct flattener {
    binder *b;
    const correlation *c;
    int *columns; /* of the outer query */
    int count;
    int *places; /* by column of the outer query: where it is among those */
    place at;
} flattener;

/* Gives the relation's columns and then the outer ones, or NULL. */
static relation *flatten_node(const flattener *f, relation *r);

static bool is_correlated(const flattener *f, const relation *r)
{
    return correlation_marks(f->c, r->node, NULL);
}

static bool reads_outer(const flattener *f, const expr *e)
{
    return expr_mark_outer_columns(e, f->c->number, NULL);
}

static const type *outer_type(const flattener *f, int index)
{
    return relation_type(f->c->scope->names, f->columns[index]);
}

/* Which of the outer values the expression is, or -1. */
static int outer_place(const flattener *f, const expr *e)
{
    int column = expr_outer_column_number(e, f->c->number);
    return column < 0 ? -1 : f->places[column];
}

typedef struct localizing {
    const flattener *flattener;
    int first;
} localizing;

static const expr *localized(arena *a, const expr *e, const void *context)
{
    const localizing *l = context;
    int index = outer_place(l->flattener, e);
    return index < 0 ? NULL : expr_column(a, l->first + index, outer_type(l->flattener, index));
}

/* A copy that reads the outer values from the columns that begin at `first`. */
static const expr *localize(const flattener *f, const expr *e, int first)
{
    if (!reads_outer(f, e)) return e;
    return expr_rewrite(f->b->arena, e, localized, &(localizing){f, first});
}

/* Moves the outer values, which begin at `first`, to the end. */
static relation *put_outer_last(const flattener *f, relation *r, int first)
{
    if (first + f->count == r->count) return r;
    expr_list order = {0};
    build_add_columns(f->b, &order, r, 0, first);
    build_add_columns(f->b, &order, r, first + f->count, r->count);
    build_add_columns(f->b, &order, r, first, first + f->count);
    return build_project(f->b, r, order);
}

static relation *domain_of(const flattener *f)
{
    return correlation_domain(f->b, f->c, f->columns, f->count, f->at);
}

/* ---- Filters ---- */

/* Which outer value the side of an equality is, as it is or in a type that holds it; or -1. */
static int equated_place(const flattener *f, const expr *side)
{
    const type *from = expr_calls(side, "CAST") ? side->args[0]->type : NULL;
    bool only_widens = from && type_is_exact(from) && type_is_exact(side->type) &&
                       side->type->scale >= from->scale;
    return outer_place(f, only_widens ? side->args[0] : side);
}

/* `own` in the type of that outer value, if at most one of those can equal it; else NULL. */
static const expr *solve(const flattener *f, int index, const expr *own)
{
    const type *t = outer_type(f, index);
    if (reads_outer(f, own) || !expr_is_deterministic(own)) return NULL;
    if (type_equal(t, own->type)) return build_canonical(f->b, f->at, own);
    bool is_alike = (type_is_exact(t) && type_is_exact(own->type)) ||
                    (t->kind == TYPE_STRING && type_is_text(own->type));
    const expr *cast;
    weir_error err;
    return is_alike && expr_cast(&f->b->env, own, t, CAST_TRY, &cast, &err) == WEIR_OK ? cast
                                                                                       : NULL;
}

/* What is left to test of an equality that `own` was solved from. A window's column is never NULL,
 * and a filter on it would keep the window from fusing. */
static const expr *remaining_test(const flattener *f, const relation *input, const expr *equality,
                                  const expr *own)
{
    if (own->kind != EXPR_COLUMN) return equality;
    if (input->columns[own->column].window) return NULL;
    return BUILD(f->b, f->at, "NOT", BUILD(f->b, f->at, "IS NULL", own));
}

/* Adds the outer values that the parts imply, or gives NULL unless they imply all. The parts must
 * still be tested, and may have changed. */
static relation *derive_outer(const flattener *f, relation *input, expr_list parts)
{
    const expr **values = ARENA_NEW(f->b->arena, const expr *, f->count);
    int *implying = ARENA_ARRAY(f->b->arena, int, f->count);
    for (int part = 0; part < parts.count; part++) {
        for (int side = 0; side < 2 && expr_calls(parts.items[part], "="); side++) {
            const expr *const *sides = parts.items[part]->args;
            int index = equated_place(f, sides[side]);
            if (index < 0 || values[index]) continue;
            values[index] = solve(f, index, sides[!side]);
            implying[index] = part;
        }
    }
    for (int i = 0; i < f->count; i++)
        if (!values[i]) return NULL;
    for (int i = 0; i < f->count; i++)
        parts.items[implying[i]] = remaining_test(f, input, parts.items[implying[i]], values[i]);
    return build_extended(f->b, input, values, f->count);
}

static relation *flatten_filter(const flattener *f, relation *input, const expr *condition)
{
    arena *a = f->b->arena;
    expr_list parts = condition_parts(a, condition), own = {0}, rest = {0};
    bool is_lowest = !is_correlated(f, input);
    for (int i = 0; i < parts.count; i++) {
        const expr *part = parts.items[i];
        bool goes_first =
            is_lowest && !reads_outer(f, part) && !(rest.count && expr_can_fail(part));
        expr_list *into = goes_first ? &own : &rest;
        expr_list_add(a, into, part);
    }
    input = relation_filter(f->b, input, condition_join(a, "AND", own), f->at);
    relation *flat = is_lowest ? derive_outer(f, input, rest) : NULL;
    if (!flat) flat = flatten_node(f, input);
    if (!flat) return NULL;
    for (int i = 0; i < rest.count; i++) rest.items[i] = localize(f, rest.items[i], input->count);
    return relation_filter(f->b, flat, condition_all(a, rest), f->at);
}

/* ---- Joins ---- */

/* The join's condition, once the outer values lie between the sides' own columns. */
static const expr *widen_condition(const flattener *f, const plan_node *node, int gap, int first)
{
    arena *a = f->b->arena;
    if (!node->join->condition) return NULL;
    const type *row = join_input_row(a, node);
    const expr **moved = ARENA_ARRAY(a, const expr *, row->field_count);
    for (int i = 0; i < row->field_count; i++)
        moved[i] = expr_column(a, i < join_left_width(node) ? i : i + gap, row->fields[i].type);
    return localize(f, expr_substitute(a, node->join->condition, moved), first);
}

/* For a join whose sides both have the outer values. */
static relation *join_by_outer(const flattener *f, join_kind kind, relation *left, relation *right,
                               const expr *condition)
{
    binder *b = f->b;
    int firsts[] = {left->count - f->count, left->count + right->count - f->count};
    expr_list tests = {0}, values = {0}, outputs = {0};
    for (int i = 0; i < f->count; i++) {
        const expr *x = expr_column(b->arena, firsts[LEFT] + i, outer_type(f, i));
        const expr *y = expr_column(b->arena, firsts[RIGHT] + i, outer_type(f, i));
        expr_list_add(b->arena, &tests, build_same(b, f->at, x, y));
        if (kind == JOIN_FULL) y = BUILD(b, f->at, "COALESCE", x, y);
        expr_list_add(b->arena, &values, join_pads(kind, LEFT) ? y : x);
    }
    expr_list_add(b->arena, &tests, condition);
    relation *joined = relation_join(b, kind, left, right, condition_all(b->arena, tests), f->at);
    if (!join_gives_pairs(kind)) return joined;
    build_add_columns(b, &outputs, joined, 0, firsts[LEFT]);
    build_add_columns(b, &outputs, joined, left->count, firsts[RIGHT]);
    for (int i = 0; i < f->count; i++) expr_list_add(b->arena, &outputs, values.items[i]);
    return build_project(b, joined, outputs);
}

static relation *flatten_join(const flattener *f, relation *r)
{
    const join_node *join = r->node->join;
    relation *sides[] = {r->inputs[LEFT], r->inputs[RIGHT]};
    bool needs_outer[] = {is_correlated(f, sides[LEFT]), is_correlated(f, sides[RIGHT])};
    if (join->kind == JOIN_INNER && !needs_outer[LEFT] && !needs_outer[RIGHT])
        return flatten_filter(f, relation_join(f->b, JOIN_INNER, sides[0], sides[1], NULL, f->at),
                              join->condition);
    int left_width = sides[LEFT]->count, width = left_width + sides[RIGHT]->count;
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        needs_outer[side] |= join_lone_rule(join->kind, side) != LONE_NEVER;
        if (needs_outer[side]) sides[side] = flatten_node(f, sides[side]);
        if (!sides[side]) return NULL;
    }
    int first = needs_outer[LEFT] ? left_width : width;
    const expr *condition = widen_condition(f, r->node, sides[LEFT]->count - left_width, first);
    if (needs_outer[LEFT] && needs_outer[RIGHT])
        return join_by_outer(f, join->kind, sides[LEFT], sides[RIGHT], condition);
    return put_outer_last(
        f, relation_join(f->b, join->kind, sides[LEFT], sides[RIGHT], condition, f->at), first);
}

/* ---- Aggregates ---- */

/* Adds a column that is TRUE, and for each combination of outer values a row where it is FALSE. */
static relation *add_empty_groups(const flattener *f, relation *flat)
{
    binder *b = f->b;
    relation *domain = domain_of(f);
    if (!domain) return NULL;
    expr_list padded = {0};
    for (int i = 0; i < flat->count - f->count; i++)
        expr_list_add(b->arena, &padded, build_null(b, relation_type(flat, i)));
    build_add_columns(b, &padded, domain, 0, f->count);
    expr_list_add(b->arena, &padded, build_boolean(b, false));
    relation *both[] = {build_extended(b, flat, (const expr *[]){build_boolean(b, true)}, 1),
                        build_project(b, domain, padded)};
    return relation_union(b, both, 2, f->at);
}

static relation *flatten_aggregate(const flattener *f, relation *r, bool keeps_empty_groups)
{
    binder *b = f->b;
    const aggregate_node *given = &r->node->aggregate;
    relation *flat = flatten_node(f, r->inputs[0]);
    if (flat && keeps_empty_groups) flat = add_empty_groups(f, flat);
    if (!flat) return NULL;
    int first = r->node->inputs[0]->row->field_count;
    const expr *is_real = keeps_empty_groups ? build_column(b, flat, flat->count - 1) : NULL;

    expr_list keys = {0};
    for (int i = 0; i < given->key_count; i++)
        expr_list_add(b->arena, &keys, localize(f, given->keys[i], first));
    build_add_columns(b, &keys, flat, first, first + f->count);
    aggregate_node node = *given;
    node.keys = keys.items;
    node.key_count = keys.count;
    for (aggregate_call *call = node.calls; call < node.calls + node.call_count; call++) {
        call->argument = localize(f, call->argument, first);
        call->filter = condition_and(b->arena, is_real, localize(f, call->filter, first));
    }
    return put_outer_last(f, relation_aggregate(b, flat, node, r->node->at), given->key_count);
}

/* ---- The other kinds ---- */

static relation *project_with_outer(const flattener *f, relation *flat, const expr *const *values,
                                    int count)
{
    if (!flat) return NULL;
    int first = flat->count - f->count;
    expr_list outputs = {0};
    for (int i = 0; i < count; i++)
        expr_list_add(f->b->arena, &outputs, localize(f, values[i], first));
    build_add_columns(f->b, &outputs, flat, first, flat->count);
    return build_project(f->b, flat, outputs);
}

static relation *flatten_union(const flattener *f, relation *r)
{
    const plan_node *node = r->node;
    bool is_values = node->kind == NODE_VALUES;
    int count = is_values ? node->values.row_count : node->input_count;
    relation **parts = ARENA_ARRAY(f->b->arena, relation *, count);
    for (int i = 0; i < count; i++) {
        parts[i] = is_values
                       ? project_with_outer(f, domain_of(f),
                                            node->values.cells + (ptrdiff_t)i * r->count, r->count)
                       : flatten_node(f, r->branches[i]);
        if (!parts[i]) return NULL;
    }
    return count == 1 ? parts[0] : relation_union(f->b, parts, count, f->at);
}

static relation *flatten_repeat(const flattener *f, relation *r)
{
    relation *flat = flatten_node(f, r->inputs[0]);
    if (!flat) return NULL;
    expr_list order = {0};
    build_add_columns(f->b, &order, flat, 0, r->count);
    build_add_columns(f->b, &order, flat, r->count + 1, flat->count);
    build_add_columns(f->b, &order, flat, r->count, r->count + 1);
    return relation_repeat(f->b, build_project(f->b, flat, order), f->at);
}

static relation *flatten_unnest(const flattener *f, relation *r)
{
    relation *input = r->inputs[0], *flat = flatten_node(f, input);
    if (!flat) return NULL;
    relation *wider = relation_extend(f->b, NODE_UNNEST, flat, r->node->row->fields + input->count,
                                      r->count - input->count, r->node->at);
    wider->node->unnest = r->node->unnest;
    wider->node->unnest.collection = localize(f, r->node->unnest.collection, input->count);
    return put_outer_last(f, wider, input->count);
}

static relation *flatten_rank(const flattener *f, relation *r)
{
    relation *input = r->inputs[0], *flat = flatten_node(f, input);
    if (!flat) return NULL;
    rank_node rank = r->node->rank;
    rank.partition = NULL;
    rank.partition_count = 0;
    for (int i = -f->count; i < r->node->rank.partition_count; i++)
        ARENA_PUSH(f->b->arena, rank.partition, rank.partition_count,
                   i < 0 ? flat->count + i : r->node->rank.partition[i]);
    for (over_call *call = rank.calls; call < rank.calls + rank.call_count; call++) {
        call->aggregate.argument = localize(f, call->aggregate.argument, input->count);
        call->aggregate.filter = localize(f, call->aggregate.filter, input->count);
        call->fallback = localize(f, call->fallback, input->count);
    }
    /* After a join with the domain, rows come in no order of time. */
    rank.is_by_event_time = rank.is_by_event_time && flat->columns[rank.order->column].time;
    if (rank.window.kind != WINDOW_NONE && !flat->columns[rank.window.time->column].window)
        rank.window = (window_spec){.kind = WINDOW_NONE};
    relation *wider = relation_extend(f->b, NODE_RANK, flat, r->node->row->fields + input->count,
                                      r->count - input->count, r->node->at);
    wider->node->rank = rank;
    wider->node->updating = f->b->streaming && rank_updates(wider->node);
    relation_keep_only_window(wider, NULL);
    return put_outer_last(f, wider, input->count);
}

static relation *flatten_node(const flattener *f, relation *r)
{
    if (f->b->gave_up) return NULL;
    const plan_node *node = r->node;
    if (!is_correlated(f, r)) {
        relation *domain = domain_of(f);
        return domain ? relation_join(f->b, JOIN_INNER, r, domain, NULL, f->at) : NULL;
    }
    switch (node->kind) {
    case NODE_FILTER: return flatten_filter(f, r->inputs[0], node->condition);
    case NODE_PROJECT:
        return project_with_outer(f, flatten_node(f, r->inputs[0]), node->projection, r->count);
    case NODE_JOIN: return flatten_join(f, r);
    case NODE_AGGREGATE: return flatten_aggregate(f, r, !node->aggregate.key_count);
    case NODE_VALUES:
    case NODE_UNION: return flatten_union(f, r);
    case NODE_REPEAT: return flatten_repeat(f, r);
    case NODE_UNNEST: return flatten_unnest(f, r);
    case NODE_RANK: return flatten_rank(f, r);
    default:
        return binder_refuse(f->b, node->at,
                             "the input of this cannot read the columns of an outer query; move "
                             "that condition to a WHERE after it");
    }
}

static flattener flattener_for(binder *b, const correlation *c, const relation *query)
{
    flattener f = {b, c, .at = query->node->at};
    bool *read = ARENA_NEW(b->arena, bool, c->scope->names->count);
    correlation_marks(c, query->node, read);
    f.places = ARENA_ARRAY(b->arena, int, c->scope->names->count);
    for (int i = 0; i < c->scope->names->count; i++) {
        f.places[i] = f.count;
        if (read[i]) ARENA_PUSH(b->arena, f.columns, f.count, i);
    }
    return f;
}

flattened flatten(binder *b, const correlation *c, relation *query)
{
    flattener f = flattener_for(b, c, query);
    return (flattened){f.count ? flatten_node(&f, query) : query, query->count, f.columns, f.count};
}

flattened flatten_totals(binder *b, const correlation *c, relation *aggregate)
{
    flattener f = flattener_for(b, c, aggregate);
    return (flattened){f.count ? flatten_aggregate(&f, aggregate, false) : aggregate,
                       aggregate->count, f.columns, f.count};
}

const expr *flattened_match(binder *b, const correlation *c, const flattened *f, int first)
{
    expr_list tests = {0};
    for (int i = 0; i < f->outer_count; i++) {
        const type *t = relation_type(c->scope->names, f->outer_columns[i]);
        const expr *outer = expr_outer_column(b->arena, c->number, f->outer_columns[i], t);
        expr_list_add(b->arena, &tests,
                      build_same(b, f->rows->node->at, correlation_resolve(b, c, outer),
                                 expr_column(b->arena, first + i, t)));
    }
    return condition_all(b->arena, tests);
}
