/* The FROM clause: tables, subqueries, window functions, UNNEST and joins. */
#include "sql/match.h"
#include "sql/parser.h"

ast_from *make_from(parser *p, ast_from_kind kind, place at)
{
    ast_from *from = ARENA_NEW(p->arena, ast_from, 1);
    from->kind = kind;
    from->at = at;
    return from;
}

static ast_from *parse_from_primary(parser *p);

/* ---- Window functions ---- */

static const struct window_function {
    const char *name;
    window_kind kind;
    const char *parameters[6];
} WINDOW_FUNCTIONS[] = {
    {"TUMBLE", WINDOW_TUMBLE, {"DATA", "TIMECOL", "SIZE", "OFFSET"}},
    {"HOP", WINDOW_HOP, {"DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"}},
    {"CUMULATE", WINDOW_CUMULATE, {"DATA", "TIMECOL", "STEP", "SIZE", "OFFSET"}},
    {"SESSION", WINDOW_SESSION, {"DATA", "TIMECOL", "GAP"}},
};

static const ast_expr *parse_column_name(parser *p)
{
    ast_name name = parse_name(p, "a column name");
    return MAKE_LEAF(p, AST_NAME, name.at, name.text);
}

/* Without parentheses, the keys end where the function's next argument begins. */
static ast_exprs parse_partition_keys(parser *p)
{
    bool is_enclosed = parser_accept(p, "(");
    ast_exprs keys = EXPRS(p, parse_column_name(p));
    while (token_begins(p->next, ",") && token_is_name(p->next + 1) &&
           !token_begins(p->next + 2, "(") && !token_begins(p->next + 2, "=>")) {
        parser_take(p);
        append_expr(p, &keys, parse_column_name(p));
    }
    if (is_enclosed) parser_expect(p, ")");
    return keys;
}

static void parse_window_data(parser *p, ast_window *window)
{
    if (!parser_accept(p, "TABLE") && !parser_sees(p, "("))
        parser_fail_expecting(p, "TABLE and a table name");
    window->data = parse_from_primary(p);
    place at = p->next->at;
    if (!parser_accept(p, "PARTITION BY")) return;
    if (window->kind != WINDOW_SESSION)
        parser_refuse(p, at, "only SESSION takes PARTITION BY; put the keys in GROUP BY");
    window->partition = parse_partition_keys(p);
}

static void parse_window_argument(parser *p, ast_window *window, const char *parameter)
{
    if (strcmp(parameter, "DATA") == 0) {
        parse_window_data(p, window);
    } else if (strcmp(parameter, "TIMECOL") == 0) {
        parser_expect(p, "DESCRIPTOR");
        parser_expect(p, "(");
        window->time = parse_column_name(p);
        parser_expect(p, ")");
    } else if (strcmp(parameter, "OFFSET") == 0) {
        window->offset = parse_expr(p);
    } else if (strcmp(parameter, "SLIDE") == 0 || strcmp(parameter, "STEP") == 0) {
        window->slide = parse_expr(p);
    } else {
        window->size = parse_expr(p);
    }
}

static const char *parameter_list(parser *p, const struct window_function *function)
{
    const char *list = function->parameters[0];
    for (int i = 1; function->parameters[i]; i++)
        list = arena_printf(p->arena, "%s, %s", list, function->parameters[i]);
    return list;
}

/* Which parameter the next argument is for: the one that it names, or else the next in order. */
static int parse_parameter_name(parser *p, const struct window_function *function, int position)
{
    place at = p->next->at;
    if (token_is_name(p->next) && token_begins(p->next + 1, "=>")) {
        const char *name = parse_name(p, "a parameter").text;
        parser_take(p);
        position = 0;
        while (function->parameters[position] &&
               strcasecmp(function->parameters[position], name) != 0)
            position++;
    }
    if (!function->parameters[position])
        parser_fail(p, at, "%s takes only %s", function->name, parameter_list(p, function));
    return position;
}

static ast_from *parse_window(parser *p, place at, const struct window_function *function)
{
    ast_from *from = make_from(p, FROM_WINDOW, at);
    from->window.kind = function->kind;
    bool given[COUNT_OF(function->parameters)] = {0};
    int position = 0;
    do {
        place argument_at = p->next->at;
        position = parse_parameter_name(p, function, position);
        if (given[position])
            parser_fail(p, argument_at, "%s is given twice", function->parameters[position]);
        given[position] = true;
        parse_window_argument(p, &from->window, function->parameters[position++]);
    } while (parser_accept(p, ","));
    parser_expect(p, ")");
    for (int i = 0; function->parameters[i]; i++)
        if (!given[i] && strcmp(function->parameters[i], "OFFSET") != 0)
            parser_fail(p, at, "%s lacks its %s; it takes %s", function->name,
                        function->parameters[i], parameter_list(p, function));
    return from;
}

/* ---- One item ---- */

/* It gives an array of rows, which is unnested. */
static ast_from *parse_user_table_function(parser *p, ast_name name, const catalog_entry *user)
{
    ast_from *from = make_from(p, FROM_UNNEST, name.at);
    ast_expr *call = parse_arguments(p, name, user);
    call->is_in_from = true;
    from->collection = call;
    return from;
}

static ast_from *parse_table_function(parser *p)
{
    const catalog_entry *user;
    ast_name name = parse_function_name(p, &user);
    parser_expect(p, "(");
    if (user) return parse_user_table_function(p, name, user);
    for (size_t i = 0; i < COUNT_OF(WINDOW_FUNCTIONS); i++)
        if (strcasecmp(name.text, WINDOW_FUNCTIONS[i].name) == 0)
            return parse_window(p, name.at, &WINDOW_FUNCTIONS[i]);
    if (strcasecmp(name.text, "UNNEST") != 0) {
        parser_refuse(p, name.at,
                      "unknown table function '%s'; there are TUMBLE, HOP, CUMULATE, SESSION, "
                      "UNNEST and those of CREATE FUNCTION",
                      name.text);
        parser_skip_to_close(p);
        return make_from(p, FROM_INVALID, name.at);
    }
    ast_from *from = make_from(p, FROM_UNNEST, name.at);
    from->collection = parse_expr(p);
    if (parser_sees(p, ","))
        parser_fail(p, p->next->at, "UNNEST takes one collection; write an UNNEST for each");
    parser_expect(p, ")");
    from->with_ordinality = parser_accept(p, "WITH ORDINALITY");
    return from;
}

static ast_from *parse_enclosed(parser *p)
{
    ast_from *from = make_from(p, FROM_QUERY, p->next->at);
    bool is_query = token_opens_query(p->next);
    parser_expect(p, "(");
    if (is_query) {
        from->query = parse_query(p);
    } else {
        parser_descend(p);
        *from = *parse_from(p);
        p->depth--;
    }
    parser_expect(p, ")");
    return from;
}

static ast_from *parse_from_primary(parser *p)
{
    if (parser_sees(p, "(")) return parse_enclosed(p);
    bool is_wrapped = parser_accept(p, "TABLE (");
    if (is_wrapped || token_begins_call(p->next)) {
        parser_descend(p);
        ast_from *from = parse_table_function(p);
        p->depth--;
        if (is_wrapped) parser_expect(p, ")");
        return from;
    }
    ast_from *from = make_from(p, FROM_TABLE, p->next->at);
    from->table = parse_table_use(p);
    return from;
}

static void parse_table_suffix(parser *p, ast_from *from)
{
    static const char *const SUFFIXES[] = {"TABLESAMPLE", "PIVOT", "UNPIVOT", NULL};
    place at = p->next->at;
    if (parser_accept(p, "FOR SYSTEM_TIME AS OF")) {
        from->as_of = parse_sum(p);
        if (from->kind != FROM_TABLE && (from->kind != FROM_QUERY || from->is_lateral))
            parser_refuse(p, at,
                          "FOR SYSTEM_TIME AS OF is for a table, a view or a plain subquery");
        return;
    }
    int suffix = parser_accept_any(p, SUFFIXES);
    if (suffix < 0) return;
    parser_refuse(p, at, "%s is not supported", SUFFIXES[suffix]);
    if (p->next->kind == TOKEN_WORD) parser_take(p);
    parser_expect(p, "(");
    parser_skip_to_close(p);
    from->kind = FROM_INVALID;
}

static ast_from *parse_aliased(parser *p)
{
    bool is_lateral = parser_accept(p, "LATERAL");
    ast_from *from = parse_from_primary(p);
    from->is_lateral = is_lateral;
    parse_table_suffix(p, from);
    ast_name alias = parse_alias(p);
    if (!alias.text) return from;
    from->alias = alias;
    if (parser_sees(p, "(")) from->column_aliases = parse_name_list(p);
    parse_table_suffix(p, from);
    if (from->kind == FROM_INVALID) parse_alias(p);
    return from;
}

static const ast_from *parse_from_item(parser *p)
{
    ast_from *from = parse_aliased(p);
    return parser_sees(p, "MATCH_RECOGNIZE") ? parse_match(p, from) : from;
}

/* ---- Joins ---- */

static bool accept_join(parser *p, ast_join *join)
{
    if (parser_accept_any(p, PHRASES(",", "CROSS JOIN", "CROSS APPLY", "JOIN")) >= 0) return true;
    join->kind = JOIN_LEFT;
    if (parser_accept(p, "OUTER APPLY")) return true;
    join->is_natural = parser_accept(p, "NATURAL");
    int kind = parser_accept_any(p, PHRASES("INNER", "LEFT", "RIGHT", "FULL"));
    if (kind < 0 && !join->is_natural) return false;
    join->kind = (join_kind)MAX(kind, 0);
    if (kind > JOIN_INNER) parser_accept(p, "OUTER");
    parser_expect(p, "JOIN");
    return true;
}

/* Whether its rows are the same for every row to its left. */
static bool stands_alone(const ast_from *from)
{
    return !from->is_lateral && (from->kind == FROM_TABLE || from->kind == FROM_QUERY);
}

const ast_from *parse_from(parser *p)
{
    int depth = p->depth;
    const ast_from *left = parse_from_item(p);
    if (left->as_of)
        parser_refuse(p, left->as_of->at,
                      "FOR SYSTEM_TIME AS OF is only for the right side of a join");
    for (;;) {
        place at = p->next->at;
        ast_join join = {.left = left};
        bool needs_condition =
            !parser_sees(p, ",") && !parser_sees(p, "CROSS") && !parser_sees(p, "OUTER APPLY");
        if (!accept_join(p, &join)) break;
        parser_descend(p);
        join.right = parse_from_item(p);
        if (parser_accept(p, "ON"))
            join.condition = parse_expr(p);
        else if (parser_accept(p, "USING"))
            join.using = parse_name_list(p);
        else if (needs_condition && !join.is_natural && stands_alone(join.right))
            parser_refuse(p, at, "this join needs ON or USING; for every pair, write CROSS JOIN");
        ast_from *joined = make_from(p, FROM_JOIN, at);
        joined->join = join;
        left = joined;
    }
    p->depth = depth;
    return left;
}
