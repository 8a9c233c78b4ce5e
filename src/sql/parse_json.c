/* The arguments of the JSON functions, with Flink's defaults for the clauses that are left out. */
#include "sql/parser.h"

static const ast_expr *keyword(parser *p, const char *word)
{
    return make_text(p, p->next->at, str_of(word));
}

static const ast_expr *null_of(parser *p, const type *t)
{
    return t ? make_literal(p, p->next->at, t, NULL_VALUE)
             : MAKE_LEAF(p, AST_INVALID, p->next->at, NULL);
}

static ast_exprs parse_text_and_path(parser *p)
{
    ast_exprs args = EXPRS(p, parse_expr(p));
    parser_expect(p, ",");
    append_expr(p, &args, parse_expr(p));
    return args;
}

static const ast_expr *parse_returning(parser *p)
{
    return null_of(p,
                   parser_accept(p, "RETURNING") ? parse_type(p, NULL) : type_simple(TYPE_STRING));
}

/* 0 for ON EMPTY, and 1 for ON ERROR. */
static int parse_occasion(parser *p)
{
    int occasion = parser_accept_any(p, PHRASES("ON EMPTY", "ON ERROR"));
    if (occasion < 0) parser_fail_expecting(p, "ON EMPTY or ON ERROR");
    return occasion;
}

ast_exprs parse_json_exists(parser *p)
{
    static const char *const ACTIONS[] = {"FALSE", "TRUE", "UNKNOWN", "ERROR", NULL};
    ast_exprs args = parse_text_and_path(p);
    int action = parser_accept_any(p, ACTIONS);
    if (action >= 0) parser_expect(p, "ON ERROR");
    append_expr(p, &args, keyword(p, ACTIONS[MAX(action, 0)]));
    return args;
}

ast_exprs parse_json_value(parser *p)
{
    static const char *const ACTIONS[] = {"DEFAULT", "NULL", "ERROR", NULL};
    ast_exprs args = parse_text_and_path(p);
    append_expr(p, &args, parse_returning(p));
    const ast_expr *nothing = null_of(p, type_simple(TYPE_NULL));
    const ast_expr *defaults[] = {nothing, nothing};
    const char *actions[] = {"NULL", "NULL"};
    for (int action; (action = parser_accept_any(p, ACTIONS)) >= 0;) {
        const ast_expr *fallback = action == 0 ? parse_expr(p) : nothing;
        int occasion = parse_occasion(p);
        actions[occasion] = ACTIONS[action];
        defaults[occasion] = fallback;
    }
    for (int occasion = 0; occasion < 2; occasion++) {
        append_expr(p, &args, keyword(p, actions[occasion]));
        append_expr(p, &args, defaults[occasion]);
    }
    return args;
}

static const char *parse_wrapper(parser *p)
{
    static const char *const OPENINGS[] = {"WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL",
                                           "WITH", NULL};
    static const char *const MEANINGS[] = {"WITHOUT", "CONDITIONAL", "UNCONDITIONAL",
                                           "UNCONDITIONAL"};
    int opening = parser_accept_any(p, OPENINGS);
    if (opening < 0) return "WITHOUT";
    parser_accept(p, "ARRAY");
    parser_expect(p, "WRAPPER");
    return MEANINGS[opening];
}

ast_exprs parse_json_query(parser *p)
{
    static const char *const ACTIONS[] = {"NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT", NULL};
    static const char *const MEANINGS[] = {"NULL", "ERROR", "ARRAY", "OBJECT"};
    ast_exprs args = parse_text_and_path(p);
    append_expr(p, &args, parse_returning(p));
    append_expr(p, &args, keyword(p, parse_wrapper(p)));
    const char *actions[] = {"NULL", "NULL"};
    for (int action; (action = parser_accept_any(p, ACTIONS)) >= 0;)
        actions[parse_occasion(p)] = MEANINGS[action];
    for (int occasion = 0; occasion < 2; occasion++)
        append_expr(p, &args, keyword(p, actions[occasion]));
    return args;
}

static void parse_element(parser *p, ast_exprs *args)
{
    append_expr(p, args, parse_expr(p));
    parser_accept(p, "FORMAT JSON");
}

static void parse_member(parser *p, ast_exprs *args)
{
    /* KEY is optional, and may itself be the name of a column. */
    if (token_begins(p->next, "KEY") && !token_begins(p->next + 1, ":") &&
        !token_begins(p->next + 1, ",") &&
        (!token_begins(p->next + 1, "VALUE") || token_begins(p->next + 1, "VALUE VALUE")))
        parser_take(p);
    append_expr(p, args, parse_expr(p));
    if (parser_accept_any(p, PHRASES("VALUE", ":", ",")) < 0) parser_fail_expecting(p, "VALUE");
    parse_element(p, args);
}

static ast_exprs parse_container(parser *p, const char *on_null,
                                 void (*parse_entry)(parser *p, ast_exprs *args))
{
    ast_exprs args = EXPRS(p, keyword(p, on_null));
    if (!parser_sees(p, ")") && !parser_sees(p, "NULL ON") && !parser_sees(p, "ABSENT ON")) {
        do parse_entry(p, &args);
        while (parser_accept(p, ","));
    }
    if (parser_accept(p, "NULL ON NULL"))
        args.items[0] = keyword(p, "NULL");
    else if (parser_accept(p, "ABSENT ON NULL"))
        args.items[0] = keyword(p, "ABSENT");
    return args;
}

ast_exprs parse_json_object(parser *p)
{
    return parse_container(p, "NULL", parse_member);
}

ast_exprs parse_json_array(parser *p)
{
    return parse_container(p, "ABSENT", parse_element);
}
