/* Function calls, and those among them that have keywords between their arguments. */
#include "sql/parser.h"

/* ---- Argument lists. Each begins after "(" and stops before ")" ---- */

static const ast_expr *parse_unit(parser *p)
{
    const time_unit *unit = token_time_unit(p->next);
    if (!unit) {
        parser_accept_any(
            p, PHRASES("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND"));
        parser_fail_expecting(p, "a unit of time, such as DAY");
    }
    return make_text(p, parser_take(p)->at, str_of(unit->name));
}

/* Adds the argument that follows `keyword` or a comma, if one does. */
static bool accept_argument(parser *p, ast_exprs *args, const char *keyword)
{
    if (!parser_accept(p, keyword) && !parser_accept(p, ",")) return false;
    append_expr(p, args, parse_expr(p));
    return true;
}

static void expect_argument(parser *p, ast_exprs *args, const char *keyword)
{
    if (!accept_argument(p, args, keyword)) parser_expect(p, keyword);
}

static ast_exprs parse_extract(parser *p)
{
    ast_exprs args = EXPRS(p, parse_unit(p));
    expect_argument(p, &args, "FROM");
    return args;
}

static ast_exprs parse_rounding(parser *p)
{
    ast_exprs args = EXPRS(p, parse_expr(p));
    if (parser_accept(p, "TO")) append_expr(p, &args, parse_unit(p));
    return args;
}

static ast_exprs parse_unit_and_two(parser *p)
{
    ast_exprs args = EXPRS(p, parse_unit(p));
    expect_argument(p, &args, ",");
    expect_argument(p, &args, ",");
    return args;
}

static ast_exprs parse_trim(parser *p)
{
    static const char *const SIDES[] = {"BOTH", "LEADING", "TRAILING", NULL};
    place at = p->next->at;
    int side = parser_accept_any(p, SIDES);
    const ast_expr *characters = make_text(p, at, STR(" "));
    bool has_from = parser_accept(p, "FROM");
    const ast_expr *text = parse_expr(p);
    if (!has_from && parser_accept(p, "FROM")) {
        characters = text;
        text = parse_expr(p);
    }
    return EXPRS(p, make_text(p, at, str_of(SIDES[MAX(side, 0)])), characters, text);
}

static ast_exprs parse_position(parser *p)
{
    ast_exprs args = EXPRS(p, parse_sum(p));
    expect_argument(p, &args, "IN");
    accept_argument(p, &args, "FROM");
    return args;
}

static ast_exprs parse_overlay(parser *p)
{
    ast_exprs args = EXPRS(p, parse_expr(p));
    expect_argument(p, &args, "PLACING");
    expect_argument(p, &args, "FROM");
    accept_argument(p, &args, "FOR");
    return args;
}

static ast_exprs parse_substring(parser *p)
{
    ast_exprs args = EXPRS(p, parse_expr(p));
    expect_argument(p, &args, "FROM");
    accept_argument(p, &args, "FOR");
    return args;
}

static const struct special_call {
    const char *opening, *function;
    ast_exprs (*parse_arguments)(parser *p);
} SPECIAL_CALLS[] = {
    {"EXTRACT (", "EXTRACT", parse_extract},
    {"FLOOR (", "FLOOR", parse_rounding},
    {"CEIL (", "CEIL", parse_rounding},
    {"CEILING (", "CEIL", parse_rounding},
    {"TIMESTAMPADD (", "TIMESTAMPADD", parse_unit_and_two},
    {"TIMESTAMPDIFF (", "TIMESTAMPDIFF", parse_unit_and_two},
    {"TRIM (", "TRIM", parse_trim},
    {"POSITION (", "POSITION", parse_position},
    {"OVERLAY (", "OVERLAY", parse_overlay},
    {"SUBSTRING (", "SUBSTRING", parse_substring},
    {"JSON_EXISTS (", "JSON_EXISTS", parse_json_exists},
    {"JSON_VALUE (", "JSON_VALUE", parse_json_value},
    {"JSON_QUERY (", "JSON_QUERY", parse_json_query},
    {"JSON_OBJECT (", "JSON_OBJECT", parse_json_object},
    {"JSON_ARRAY (", "JSON_ARRAY", parse_json_array},
    {"JSON_OBJECTAGG (", "JSON_OBJECTAGG", parse_json_object},
    {"JSON_ARRAYAGG (", "JSON_ARRAYAGG", parse_json_array},
};

/* ---- Calls ---- */

static const ast_expr *parse_cast(parser *p, place at, cast_mode mode)
{
    const ast_expr *operand = parse_expr(p);
    parser_expect(p, "AS");
    const type *to = parse_type(p, NULL);
    parser_expect(p, ")");
    ast_expr *cast = make_expr(p, to ? AST_CAST : AST_INVALID, at, NULL, EXPRS(p, operand));
    cast->type = to;
    cast->cast_mode = mode;
    return cast;
}

static void parse_null_treatment(parser *p, ast_expr *call)
{
    int treatment = parser_accept_any(p, PHRASES("IGNORE NULLS", "RESPECT NULLS"));
    call->ignores_nulls |= treatment == 0;
    call->respects_nulls |= treatment == 1;
}

/* What may follow the ")" of an aggregate or a ranking function. */
static void parse_call_clauses(parser *p, ast_expr *call)
{
    parse_null_treatment(p, call);
    place at = p->next->at;
    if (parser_accept(p, "WITHIN GROUP (")) {
        parser_refuse(p, at, "WITHIN GROUP is not supported");
        parser_skip_to_close(p);
    }
    if (parser_accept(p, "FILTER (")) {
        parser_expect(p, "WHERE");
        call->filter = parse_expr(p);
        parser_expect(p, ")");
    }
    if (!parser_accept(p, "OVER")) return;
    ast_over *over = ARENA_NEW(p->arena, ast_over, 1);
    if (token_is_name(p->next))
        over->base = parse_name(p, "a window");
    else
        parse_window_definition(p, over);
    call->over = over;
}

ast_expr *parse_arguments(parser *p, ast_name name, const catalog_entry *user)
{
    bool distinct = parser_accept_any(p, PHRASES("DISTINCT", "ALL")) == 0;
    place first_at = p->next->at;
    if (token_is_name(p->next) && token_begins(p->next + 1, "=>"))
        parser_fail(p, first_at, "only window functions take named arguments; give them in order");
    ast_exprs args = {0};
    if (parser_accept(p, "*"))
        append_expr(p, &args, MAKE_LEAF(p, AST_STAR, first_at, NULL));
    else if (!parser_sees(p, ")"))
        args = parse_expr_list(p);

    ast_expr *call = make_expr(p, AST_CALL, name.at, name.text, args);
    call->user = user;
    call->distinct = distinct;
    parse_null_treatment(p, call);
    if (parser_sees(p, "ORDER BY"))
        parser_fail(p, p->next->at, "ORDER BY inside a call is not supported");
    if (!parser_accept(p, ")")) parser_fail_expecting(p, "',' or ')'");
    parse_call_clauses(p, call);
    return call;
}

const ast_expr *parse_call(parser *p)
{
    place at = p->next->at;
    if (parser_accept(p, "CAST (")) return parse_cast(p, at, CAST_EXPLICIT);
    if (parser_accept(p, "TRY_CAST (")) return parse_cast(p, at, CAST_TRY);
    for (size_t i = 0; i < COUNT_OF(SPECIAL_CALLS); i++) {
        if (!parser_accept(p, SPECIAL_CALLS[i].opening)) continue;
        ast_exprs args = SPECIAL_CALLS[i].parse_arguments(p);
        parser_expect(p, ")");
        ast_expr *call = make_expr(p, AST_CALL, at, SPECIAL_CALLS[i].function, args);
        parse_call_clauses(p, call);
        return call;
    }
    const catalog_entry *user;
    ast_name name = parse_function_name(p, &user);
    parser_expect(p, "(");
    if (!user && strcasecmp(name.text, "CURRENT_DATABASE") == 0 && parser_accept(p, ")"))
        return make_literal(p, at, type_simple(TYPE_STRING),
                            (value){.as_text = str_of(p->catalog->current->database)});
    return parse_arguments(p, name, user);
}
