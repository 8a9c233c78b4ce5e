/* Expressions, by precedence climbing. */
#include "sql/match.h"
#include "sql/parser.h"

/* Flink's order, loosest first. */
typedef enum precedence {
    BINDS_NOT = 1,
    BINDS_IS,
    BINDS_COMPARISON,
    BINDS_PREDICATE, /* BETWEEN, IN, LIKE */
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
} precedence;

static const ast_expr *parse_operators(parser *p, precedence loosest);

/* ---- Making nodes ---- */

void append_expr(parser *p, ast_exprs *list, const ast_expr *e)
{
    ARENA_PUSH(p->arena, list->items, list->count, e);
}

ast_exprs copy_exprs(parser *p, const ast_expr *const *items, size_t count)
{
    ast_exprs list = {0};
    for (size_t i = 0; i < count; i++) append_expr(p, &list, items[i]);
    return list;
}

ast_expr *make_expr(parser *p, ast_expr_kind kind, place at, const char *name, ast_exprs args)
{
    ast_expr *e = ARENA_NEW(p->arena, ast_expr, 1);
    *e = (ast_expr){kind, at, name, args, .height = 1, .weight = 1};
    for (int i = 0; i < args.count; i++) {
        e->height = MAX(e->height, args.items[i]->height + 1);
        e->weight += args.items[i]->weight;
    }
    if (e->height > SQL_MAX_NESTING)
        parser_fail(p, at,
                    "this is nested more than %d deep; put parts of a long chain in parentheses",
                    SQL_MAX_NESTING);
    if (e->weight > SQL_MAX_TERMS)
        parser_fail(p, at, "this expression has more than %d terms", SQL_MAX_TERMS);
    return e;
}

static const ast_expr *negate_if(parser *p, bool is_negated, const ast_expr *e)
{
    return is_negated ? MAKE_CALL(p, e->at, "NOT", e) : e;
}

/* AND or OR of one or more. */
static const ast_expr *make_chain(parser *p, place at, const char *name, ast_exprs terms)
{
    return terms.count == 1 ? terms.items[0] : make_expr(p, AST_CALL, at, name, terms);
}

static const ast_expr *make_binary(parser *p, place at, const char *op, const ast_expr *left,
                                   const ast_expr *right);

/* Field by field, so that each pair finds its own common type and NULL gives an unknown result. */
static const ast_expr *compare_rows(parser *p, place at, const char *op, ast_exprs left,
                                    ast_exprs right)
{
    if (left.count != right.count)
        parser_fail(p, at, "a row of %d values cannot be compared with one of %d", left.count,
                    right.count);
    if (strcmp(op, "=") == 0 || strcmp(op, "<>") == 0) {
        ast_exprs pairs = {0};
        for (int i = 0; i < left.count; i++)
            append_expr(p, &pairs, make_binary(p, at, op, left.items[i], right.items[i]));
        return make_chain(p, at, *op == '=' ? "AND" : "OR", pairs);
    }
    int i = left.count - 1;
    const ast_expr *rest = make_binary(p, at, op, left.items[i], right.items[i]);
    while (i-- > 0) {
        const ast_expr *wins =
            make_binary(p, at, *op == '<' ? "<" : ">", left.items[i], right.items[i]);
        const ast_expr *ties = make_binary(p, at, "=", left.items[i], right.items[i]);
        rest = MAKE_CALL(p, at, "AND", ties, rest);
        rest = MAKE_CALL(p, at, "OR", wins, rest);
    }
    return rest;
}

static const ast_expr *make_binary(parser *p, place at, const char *op, const ast_expr *left,
                                   const ast_expr *right)
{
    if (strchr("=<>", *op) && ast_calls(left, "ROW") && ast_calls(right, "ROW") && left->args.count)
        return compare_rows(p, at, op, left->args, right->args);
    return MAKE_CALL(p, at, op, left, right);
}

/* ---- Operands ---- */

/* From its "(" to its ")". */
static const ast_expr *parse_subquery(parser *p, place at, const char *name, ast_exprs args)
{
    ast_expr *e = make_expr(p, AST_SUBQUERY, at, name, args);
    parser_expect(p, "(");
    e->query = parse_query(p);
    parser_expect(p, ")");
    return e;
}

static const ast_expr *make_in(parser *p, place at, const ast_expr *wanted, ast_exprs candidates)
{
    ast_exprs args = {0};
    if (ast_calls(wanted, "ROW") || candidates.count == 1) {
        for (int i = 0; i < candidates.count; i++)
            append_expr(p, &args, make_binary(p, at, "=", wanted, candidates.items[i]));
        return make_chain(p, at, "OR", args);
    }
    append_expr(p, &args, wanted);
    for (int i = 0; i < candidates.count; i++) append_expr(p, &args, candidates.items[i]);
    return make_expr(p, AST_CALL, at, "IN", args);
}

static const ast_expr *parse_case(parser *p, place at)
{
    const ast_expr *subject = parser_sees(p, "WHEN") ? NULL : parse_expr(p);
    ast_exprs args = {0};
    parser_expect(p, "WHEN");
    do {
        place when = p->next->at;
        append_expr(p, &args,
                    subject ? make_in(p, when, subject, parse_expr_list(p)) : parse_expr(p));
        parser_expect(p, "THEN");
        append_expr(p, &args, parse_expr(p));
    } while (parser_accept(p, "WHEN"));
    if (parser_accept(p, "ELSE"))
        append_expr(p, &args, parse_expr(p));
    else
        append_expr(p, &args, make_literal(p, at, type_simple(TYPE_NULL), NULL_VALUE));
    parser_expect(p, "END");
    return make_expr(p, AST_CALL, at, "CASE", args);
}

static const ast_expr *parse_constructor(parser *p, place at, const char *name)
{
    ast_exprs args = parser_sees(p, "]") ? (ast_exprs){0} : parse_expr_list(p);
    parser_expect(p, "]");
    return make_expr(p, AST_CALL, at, name, args);
}

/* `(a - b) DAY TO SECOND` is the interval between two times. */
static const ast_expr *parse_difference_unit(parser *p, const ast_expr *enclosed)
{
    if (!ast_calls(enclosed, "-") || enclosed->args.count != 2 || !token_time_unit(p->next))
        return enclosed;
    const type *t = parse_interval_type(p);
    const ast_expr *later = enclosed->args.items[0], *earlier = enclosed->args.items[1];
    place at = enclosed->at;
    return MAKE_CALL(p, at, "$DIFFERENCE", later, earlier, make_literal(p, at, t, NULL_VALUE));
}

static const ast_expr *parse_primary(parser *p)
{
    static const char *const NILADIC[] = {"CURRENT_DATE", "CURRENT_TIME",   "CURRENT_TIMESTAMP",
                                          "LOCALTIME",    "LOCALTIMESTAMP", NULL};
    parse_match_semantics(p);
    const token *t = p->next;
    const ast_expr *literal = parse_literal(p);
    if (literal) return literal;
    if (token_opens_query(t)) return parse_subquery(p, t->at, "SELECT", (ast_exprs){0});
    if (parser_accept(p, "(")) {
        ast_exprs items = parse_expr_list(p);
        parser_expect(p, ")");
        return parse_difference_unit(p, make_chain(p, t->at, "ROW", items));
    }
    if (!token_is_name(t) || token_is_reserved(t)) parser_fail_expecting(p, "an expression");
    if (parser_accept(p, "CASE")) return parse_case(p, t->at);
    if (parser_accept(p, "ARRAY [")) return parse_constructor(p, t->at, "ARRAY");
    if (parser_accept(p, "MAP [")) return parse_constructor(p, t->at, "MAP");
    if (token_begins(t, "EXISTS (") && parser_accept(p, "EXISTS"))
        return parse_subquery(p, t->at, "EXISTS", (ast_exprs){0});
    if (token_begins(t + 1, "(") && token_begins_query(t + 2))
        parser_fail(p, t->at,
                    "%.*s takes no query; put a scalar subquery in parentheses of its own, or use "
                    "ARRAY_AGG inside it",
                    STR_ARG(t->text));
    if (token_begins_call(t)) return parse_call(p);
    int niladic = parser_accept_any(p, NILADIC);
    if (niladic >= 0) return MAKE_LEAF(p, AST_CALL, t->at, NILADIC[niladic]);
    ast_name name = parse_name(p, "a name");
    return MAKE_LEAF(p, AST_NAME, name.at, name.text);
}

static const ast_expr *parse_postfix(parser *p)
{
    const ast_expr *e = parse_primary(p);
    for (;;) {
        place at = p->next->at;
        if (parser_accept(p, ". *")) return make_expr(p, AST_STAR, e->at, NULL, EXPRS(p, e));
        if (parser_accept(p, ".")) {
            ast_name name = parse_name(p, "a column or field name");
            e = make_expr(p, AST_FIELD, name.at, name.text, EXPRS(p, e));
        } else if (parser_accept(p, "[")) {
            const ast_expr *subscript = parse_expr(p);
            parser_expect(p, "]");
            e = MAKE_CALL(p, at, "ITEM", e, subscript);
        } else {
            return e;
        }
    }
}

static const ast_expr *parse_prefix(parser *p)
{
    static const char *const PREFIXES[] = {"NOT", "-", "+", NULL};
    const token *t = p->next;
    if (token_begins(t, "-") && t[1].kind == TOKEN_NUMBER) return parse_postfix(p);
    int prefix = parser_accept_any(p, PREFIXES);
    if (prefix < 0) return parse_postfix(p);
    const ast_expr *operand = parse_operators(p, prefix == 0 ? BINDS_NOT : BINDS_SIGN);
    return MAKE_CALL(p, t->at, PREFIXES[prefix], operand);
}

/* ---- Operators. Each of these gives NULL, and takes nothing, unless its own comes next ---- */

static const ast_expr *parse_is(parser *p, const ast_expr *left)
{
    static const char *const TESTS[] = {"IS NULL", "IS NULL", "IS TRUE", "IS FALSE"};
    static const char *const JSON_KINDS[] = {"VALUE", "SCALAR", "ARRAY", "OBJECT", NULL};
    place at = p->next->at;
    if (!parser_accept(p, "IS")) return NULL;
    bool is_negated = parser_accept(p, "NOT");
    int test = parser_accept_any(p, PHRASES("NULL", "UNKNOWN", "TRUE", "FALSE"));
    if (test >= 0) return negate_if(p, is_negated, MAKE_CALL(p, at, TESTS[test], left));
    if (parser_accept(p, "JSON")) {
        int kind = parser_accept_any(p, JSON_KINDS);
        const ast_expr *wanted = make_text(p, at, str_of(JSON_KINDS[MAX(kind, 0)]));
        return negate_if(p, is_negated, MAKE_CALL(p, at, "IS JSON", left, wanted));
    }
    if (!parser_accept(p, "DISTINCT FROM"))
        parser_fail_expecting(p, "NULL, TRUE, FALSE, UNKNOWN, JSON or DISTINCT FROM");
    const ast_expr *right = parse_operators(p, BINDS_PREDICATE);
    return negate_if(p, is_negated, MAKE_CALL(p, at, "IS DISTINCT FROM", left, right));
}

static const ast_expr *make_range(parser *p, place at, const ast_expr *subject, const ast_expr *low,
                                  const ast_expr *high)
{
    const ast_expr *above = make_binary(p, at, ">=", subject, low);
    const ast_expr *below = make_binary(p, at, "<=", subject, high);
    return MAKE_CALL(p, at, "AND", above, below);
}

static const ast_expr *parse_between(parser *p, place at, const ast_expr *left)
{
    bool is_symmetric = parser_accept_any(p, PHRASES("SYMMETRIC", "ASYMMETRIC")) == 0;
    const ast_expr *first = parse_sum(p);
    parser_expect(p, "AND");
    const ast_expr *second = parse_sum(p);
    const ast_expr *rising = make_range(p, at, left, first, second);
    return is_symmetric ? MAKE_CALL(p, at, "OR", rising, make_range(p, at, left, second, first))
                        : rising;
}

static const ast_expr *parse_in(parser *p, place at, const ast_expr *left)
{
    if (token_opens_query(p->next)) return parse_subquery(p, at, "=", EXPRS(p, left));
    parser_expect(p, "(");
    ast_exprs candidates = parse_expr_list(p);
    parser_expect(p, ")");
    return make_in(p, at, left, candidates);
}

static const ast_expr *parse_pattern(parser *p, place at, const char *name, const ast_expr *left)
{
    ast_exprs args = EXPRS(p, left);
    append_expr(p, &args, parse_sum(p));
    if (parser_accept(p, "ESCAPE")) append_expr(p, &args, parse_sum(p));
    return make_expr(p, AST_CALL, at, name, args);
}

static const ast_expr *parse_overlaps(parser *p, place at, const ast_expr *left)
{
    const ast_expr *right = parse_sum(p);
    if (!ast_calls(left, "ROW") || !ast_calls(right, "ROW") || left->args.count != 2 ||
        right->args.count != 2)
        parser_fail(p, at, "OVERLAPS takes (start, end) on each side");
    const ast_expr **a = left->args.items, **b = right->args.items;
    return MAKE_CALL(p, at, "OVERLAPS", a[0], a[1], b[0], b[1]);
}

static const ast_expr *parse_predicate(parser *p, const ast_expr *left)
{
    const token *start = p->next;
    place at = start->at;
    bool is_negated = parser_accept(p, "NOT");
    const ast_expr *e = NULL;
    if (parser_accept(p, "BETWEEN"))
        e = parse_between(p, at, left);
    else if (parser_accept(p, "IN"))
        e = parse_in(p, at, left);
    else if (parser_accept(p, "LIKE"))
        e = parse_pattern(p, at, "LIKE", left);
    else if (parser_accept(p, "SIMILAR TO"))
        e = parse_pattern(p, at, "SIMILAR TO", left);
    else if (parser_accept(p, "OVERLAPS"))
        e = parse_overlaps(p, at, left);
    else if (token_begins(p->next, "ILIKE") || token_begins(p->next, "RLIKE"))
        parser_fail(p, p->next->at,
                    "%.*s is not supported; use LIKE with LOWER, or REGEXP(text, pattern)",
                    STR_ARG(p->next->text));
    else if (is_negated)
        parser_fail_expecting(p, "BETWEEN, IN, LIKE or SIMILAR TO");
    return e ? negate_if(p, is_negated, e) : NULL;
}

static const char *opposite_of(const char *comparison)
{
    static const char *const OPPOSITES[] = {"=", "<>", "<", ">=", ">", "<="};
    size_t at = 0;
    while (strcmp(OPPOSITES[at], comparison) != 0) at++;
    return OPPOSITES[at ^ 1];
}

/* `left op ALL (list or query)`, or the same with SOME or ANY. */
static const ast_expr *parse_quantified(parser *p, place at, const char *op, const ast_expr *left)
{
    if (p->next->kind != TOKEN_WORD || !token_begins(p->next + 1, "(")) return NULL;
    int quantifier = parser_accept_any(p, PHRASES("ALL", "SOME", "ANY"));
    if (quantifier < 0) return NULL;
    if (token_opens_query(p->next))
        return negate_if(p, quantifier == 0,
                         parse_subquery(p, at, quantifier ? op : opposite_of(op), EXPRS(p, left)));
    parser_expect(p, "(");
    ast_exprs tests = parse_expr_list(p);
    parser_expect(p, ")");
    for (int i = 0; i < tests.count; i++)
        tests.items[i] = make_binary(p, at, op, left, tests.items[i]);
    return make_chain(p, at, quantifier == 0 ? "AND" : "OR", tests);
}

static const ast_expr *parse_infix(parser *p, const ast_expr *left, precedence loosest)
{
    static const struct {
        const char *symbol, *function;
        precedence binds;
    } OPERATORS[] = {
        {"=", "=", BINDS_COMPARISON},   {"<>", "<>", BINDS_COMPARISON},
        {"!=", "<>", BINDS_COMPARISON}, {"<", "<", BINDS_COMPARISON},
        {"<=", "<=", BINDS_COMPARISON}, {">", ">", BINDS_COMPARISON},
        {">=", ">=", BINDS_COMPARISON}, {"+", "+", BINDS_SUM},
        {"-", "-", BINDS_SUM},          {"*", "*", BINDS_PRODUCT},
        {"/", "/", BINDS_PRODUCT},      {"%", "%", BINDS_PRODUCT},
        {"||", "||", BINDS_PRODUCT},
    };
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (OPERATORS[i].binds < loosest || !token_begins(p->next, OPERATORS[i].symbol)) continue;
        place at = parser_take(p)->at;
        const ast_expr *quantified = OPERATORS[i].binds == BINDS_COMPARISON
                                         ? parse_quantified(p, at, OPERATORS[i].function, left)
                                         : NULL;
        if (quantified) return quantified;
        const ast_expr *right = parse_operators(p, OPERATORS[i].binds + 1);
        return make_binary(p, at, OPERATORS[i].function, left, right);
    }
    return NULL;
}

static const ast_expr *parse_operators(parser *p, precedence loosest)
{
    parser_descend(p);
    const ast_expr *left = parse_prefix(p);
    for (;;) {
        const ast_expr *longer = parse_infix(p, left, loosest);
        if (!longer && loosest <= BINDS_PREDICATE) longer = parse_predicate(p, left);
        if (!longer && loosest <= BINDS_IS) longer = parse_is(p, left);
        if (!longer) break;
        left = longer;
    }
    p->depth--;
    return left;
}

const ast_expr *parse_sum(parser *p)
{
    return parse_operators(p, BINDS_SUM);
}

/* AND and OR take any number of arguments, so a long chain is not deep. */
static const ast_expr *parse_conjunction(parser *p)
{
    ast_exprs terms = {0};
    append_expr(p, &terms, parse_operators(p, BINDS_NOT));
    place at = p->next->at;
    while (parser_accept(p, "AND")) append_expr(p, &terms, parse_operators(p, BINDS_NOT));
    return make_chain(p, at, "AND", terms);
}

const ast_expr *parse_expr(parser *p)
{
    ast_exprs terms = {0};
    append_expr(p, &terms, parse_conjunction(p));
    place at = p->next->at;
    while (parser_accept(p, "OR")) append_expr(p, &terms, parse_conjunction(p));
    return make_chain(p, at, "OR", terms);
}

ast_exprs parse_expr_list(parser *p)
{
    ast_exprs list = {0};
    do append_expr(p, &list, parse_expr(p));
    while (parser_accept(p, ","));
    return list;
}
