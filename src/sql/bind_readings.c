/* FIRST, LAST and PREV apply to each column inside them, so LAST(A.x + A.y) is two readings. */
#include "sql/bind_readings.h"

#define MAX_OFFSET 1000

/* Which row the columns of an expression are read from. */
typedef struct navigation {
    reading_kind kind;
    int offset, lag;
    const char *inside; /* the innermost FIRST, LAST, PREV or aggregate around it, or NULL */
    bool is_logical;    /* FIRST or LAST is around it */
    /* In an aggregate's arguments: the variable of the columns so far, if there were any. */
    struct aggregated {
        int variable;
        bool is_known;
    } * aggregated;
} navigation;

static const ast_expr INVALID = {.kind = AST_INVALID};

#define REFUSE(b, at, ...) (binder_refuse(b, at, __VA_ARGS__), &INVALID)

static const ast_expr *extract(binder *b, reading_scope *s, navigation from, const ast_expr *e);

int find_variable(const match_node *node, const char *name)
{
    for (int i = 0; i < node->variable_count; i++)
        if (strcmp(node->variables[i].name, name) == 0) return i;
    return ANY_VARIABLE;
}

static bool reading_equal(const reading *x, const reading *y)
{
    if (x->kind != y->kind || x->variable != y->variable) return false;
    if (x->kind == READ_AGGREGATE) return aggregate_call_equal(&x->call, &y->call);
    return !x->column ||
           (x->offset == y->offset && x->lag == y->lag && expr_equal(x->column, y->column));
}

static const ast_expr *make_position(binder *b, const ast_expr *source, int column)
{
    ast_expr made = {AST_POSITION, source->at, source->name, .position = column};
    return arena_copy(b->arena, &made, sizeof made);
}

static uint64_t reading_hash(const reading *r)
{
    uint64_t what =
        r->kind == READ_AGGREGATE ? aggregate_call_hash(&r->call) : expr_hash(r->column);
    return hash_mix(hash_mix(hash_mix(what, (uint64_t)r->variable), (uint64_t)r->offset),
                    (uint64_t)r->lag);
}

static const ast_expr *add_reading(binder *b, reading_scope *s, const ast_expr *source, reading r)
{
    FOR_EACH_HASHED (i, &s->found_index, reading_hash(&r))
        if (reading_equal(&s->found.items[i], &r))
            return make_position(b, source, s->first_column + i);
    if (s->found.count == SQL_MAX_NAMES)
        return REFUSE(b, source->at, "%s reads more than %d values", s->clause, SQL_MAX_NAMES);
    ARENA_PUSH(b->arena, s->found.items, s->found.count, r);
    hash_index_add(b->arena, &s->found_index, reading_hash(&r));
    return make_position(b, source, s->first_column + s->found.count - 1);
}

static ast_expr *extract_from_args(binder *b, reading_scope *s, navigation from, const ast_expr *e)
{
    ast_expr *copy = arena_copy(b->arena, e, sizeof *e);
    copy->args.items = ARENA_ARRAY(b->arena, const ast_expr *, e->args.count);
    for (int i = 0; i < e->args.count; i++)
        copy->args.items[i] = extract(b, s, from, e->args.items[i]);
    return copy;
}

/* ---- Columns ---- */

/* The A of `A.x` or `A.*`, if it is a variable. */
static int variable_before(const reading_scope *s, const ast_expr *e)
{
    bool is_qualified = e->args.count == 1 && e->args.items[0]->kind == AST_NAME;
    return is_qualified ? find_variable(s->node, e->args.items[0]->name) : ANY_VARIABLE;
}

static const ast_expr *extract_column(binder *b, reading_scope *s, navigation from,
                                      const ast_expr *e)
{
    int variable = variable_before(s, e);
    const ast_expr *plain =
        variable == ANY_VARIABLE ? e : &(ast_expr){AST_NAME, e->at, .name = e->name};
    if (plain->kind == AST_FIELD && find_column(s->input, plain) == NO_COLUMN) {
        const ast_expr *owner = e->args.items[0];
        if (owner->kind != AST_NAME || has_column(s->input, owner->name))
            return extract_from_args(b, s, from, e);
        if (!has_table(s->input, owner->name))
            return REFUSE(b, owner->at, "'%s' is not a variable of the pattern", owner->name);
    }
    scope rows = scope_of(s->input, s->clause);
    const expr *column = bind_expr(b, &rows, plain);
    if (!column) return &INVALID;
    if (column->kind != EXPR_COLUMN) return e;
    if (!from.aggregated) {
        reading r = {from.kind, column->type, variable, column, from.offset, .lag = from.lag};
        return add_reading(b, s, e, r);
    }
    if (from.aggregated->is_known && from.aggregated->variable != variable)
        return REFUSE(b, e->at, "the columns in one %s must all be of the same pattern variable",
                      from.inside);
    *from.aggregated = (struct aggregated){variable, true};
    return make_position(b, e, column->column);
}

/* ---- Calls ---- */

static const ast_expr *extract_navigation(binder *b, reading_scope *s, navigation from,
                                          const ast_expr *e)
{
    bool is_physical = ast_calls(e, "PREV");
    if (from.aggregated || from.is_logical || (is_physical && from.inside))
        return REFUSE(b, e->at, "%s cannot stand inside %s", e->name, from.inside);
    if (e->args.count < 1 || e->args.count > 2)
        return REFUSE(b, e->at, "%s takes a value and, optionally, a number of rows", e->name);
    int64_t count = is_physical;
    if (e->args.count == 2) {
        const ast_expr *given = e->args.items[1];
        bool is_number = given->kind == AST_LITERAL && type_is_integer(given->literal->type) &&
                         !given->literal->literal.is_null;
        count = is_number ? given->literal->literal.as_int : -1;
        if (count < 0 || count > MAX_OFFSET)
            return REFUSE(b, given->at, "the offset of %s must be a number from 0 to %d", e->name,
                          MAX_OFFSET);
    }
    *(is_physical ? &from.lag : &from.offset) = (int)count;
    from.kind = ast_calls(e, "FIRST") ? READ_FIRST : READ_LAST;
    from.inside = e->name;
    from.is_logical = !is_physical;
    return extract(b, s, from, e->args.items[0]);
}

static const ast_expr *extract_aggregate(binder *b, reading_scope *s, const ast_expr *e)
{
    if (e->filter)
        return REFUSE(b, e->filter->at, "FILTER cannot be used in %s; put a CASE inside the %s",
                      s->clause, e->name);
    struct aggregated over = {.variable = ANY_VARIABLE};
    const ast_expr *first = e->args.count == 1 ? e->args.items[0] : &INVALID, *call = e;
    if (first->kind != AST_STAR) {
        call = extract_from_args(b, s, (navigation){.inside = e->name, .aggregated = &over}, e);
    } else if (first->args.count) {
        over.variable = variable_before(s, first);
        if (over.variable == ANY_VARIABLE)
            return REFUSE(b, first->at, "only a variable of the pattern can stand before '.*'");
    }
    scope rows = scope_of(s->input, s->clause);
    reading r = {READ_AGGREGATE, .variable = over.variable};
    if (!bind_aggregate_call(b, &rows, call, &r.call)) return &INVALID;
    r.type = r.call.type;
    return add_reading(b, s, e, r);
}

static const ast_expr *extract_rowtime(binder *b, reading_scope *s, const ast_expr *e)
{
    const expr *time = s->node->time;
    if (!time || s->node->is_processing_time)
        return REFUSE(b, e->at, "MATCH_ROWTIME needs an event time first in ORDER BY%s",
                      time ? "; use MATCH_PROCTIME()" : "");
    scope rows = scope_of(s->input, s->clause);
    struct aggregated any = {0};
    navigation inside = {.inside = e->name, .aggregated = &any};
    const expr **args = bind_exprs(b, &rows, extract_from_args(b, s, inside, e)->args);
    if (!args) return &INVALID;
    if (e->args.count > 1 || (e->args.count && !type_is_timestamp(args[0]->type)))
        return REFUSE(b, e->at, "MATCH_ROWTIME takes nothing, or the time column of ORDER BY");
    reading r = {READ_TIME, type_temporal(time->type->kind, 3), .variable = ANY_VARIABLE};
    return add_reading(b, s, e, r);
}

/* A call that speaks of the match as a whole. */
static const ast_expr *extract_trait(binder *b, reading_scope *s, const ast_expr *e)
{
    if (s->own_variable != ANY_VARIABLE)
        return REFUSE(b, e->at, "%s can be used only in MEASURES", e->name);
    if (ast_calls(e, "MATCH_ROWTIME")) return extract_rowtime(b, s, e);
    if (e->args.count) return REFUSE(b, e->at, "%s takes no arguments", e->name);
    if (ast_calls(e, "MATCH_PROCTIME"))
        return arena_copy(b->arena, &(ast_expr){AST_CALL, e->at, .name = "PROCTIME"}, sizeof *e);
    reading r = {READ_CLASSIFIER, type_simple(TYPE_STRING), .variable = ANY_VARIABLE};
    return add_reading(b, s, e, r);
}

static const ast_expr *extract(binder *b, reading_scope *s, navigation from, const ast_expr *e)
{
    if (!binder_count_terms(b, 1)) return &INVALID;
    if (e->kind == AST_NAME || e->kind == AST_FIELD) return extract_column(b, s, from, e);
    if (e->kind == AST_SUBQUERY)
        return REFUSE(b, e->at, "a subquery cannot be used in %s; put it in the pattern's input",
                      s->clause);
    if (ast_calls(e, "FIRST") || ast_calls(e, "LAST") || ast_calls(e, "PREV"))
        return extract_navigation(b, s, from, e);
    if (ast_calls(e, "NEXT"))
        return REFUSE(b, e->at, "NEXT is not supported; add a variable for the next row");
    if (ast_calls(e, "MATCH_NUMBER"))
        return REFUSE(b, e->at, "MATCH_NUMBER is not supported; use ROW_NUMBER over the matches");
    bool is_trait = ast_calls(e, "CLASSIFIER") || ast_calls(e, "MATCH_ROWTIME") ||
                    ast_calls(e, "MATCH_PROCTIME");
    if (!is_trait && !is_aggregate(e)) return extract_from_args(b, s, from, e);
    if (from.inside) return REFUSE(b, e->at, "%s cannot stand inside %s", e->name, from.inside);
    return is_trait ? extract_trait(b, s, e) : extract_aggregate(b, s, e);
}

const ast_expr *extract_readings(binder *b, reading_scope *s, const ast_expr *e)
{
    return extract(b, s, (navigation){.kind = READ_LAST}, e);
}
