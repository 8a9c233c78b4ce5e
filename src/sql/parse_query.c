/* Queries: WITH, set operations, SELECT, VALUES, ORDER BY and LIMIT. */
#include "sql/parser.h"

bool token_begins_query(const token *t)
{
    return token_begins(t, "SELECT") || token_begins(t, "VALUES") || token_begins(t, "WITH") ||
           (token_begins(t, "TABLE") && token_is_name(t + 1));
}

static bool continues_query(const token *t)
{
    static const char *const WORDS[] = {")",        "UNION", "INTERSECT", "EXCEPT", "MINUS",
                                        "ORDER BY", "LIMIT", "OFFSET",    "FETCH"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (token_begins(t, WORDS[i])) return true;
    return false;
}

bool token_opens_query(const token *t)
{
    int outermost = 0;
    for (; outermost < SQL_MAX_NESTING && token_begins(t, "("); t++) outermost++;
    if (!outermost || !token_begins_query(t)) return false;
    for (int open = outermost; outermost > 1 && t->kind != TOKEN_END; t++) {
        open += token_begins(t, "(") - token_begins(t, ")");
        if (open < outermost && !continues_query(t + 1)) return false;
        outermost = MIN(outermost, open);
    }
    return true;
}

static ast_query *make_query(parser *p, ast_query_kind kind, place at)
{
    ast_query *query = ARENA_NEW(p->arena, ast_query, 1);
    query->kind = kind;
    query->at = at;
    if (kind == QUERY_SELECT) query->select.limit = INT64_MAX;
    return query;
}

static ast_query *select_all(parser *p, const ast_from *from)
{
    ast_query *query = make_query(p, QUERY_SELECT, from->at);
    ast_items *items = &query->select.items;
    ARENA_PUSH(p->arena, items->items, items->count,
               (ast_item){.value = MAKE_LEAF(p, AST_STAR, from->at, NULL)});
    query->select.from = from;
    return query;
}

/* ---- SELECT ---- */

static ast_items parse_items(parser *p)
{
    ast_items list = {0};
    do {
        parser_check_room(p, list.count, "columns");
        place at = p->next->at;
        ast_item item = {0};
        item.value = parser_accept(p, "*") ? MAKE_LEAF(p, AST_STAR, at, NULL) : parse_expr(p);
        if (item.value->kind != AST_STAR) item.alias = parse_alias(p).text;
        ARENA_PUSH(p->arena, list.items, list.count, item);
    } while (parser_accept(p, ","));
    return list;
}

static void parse_named_windows(parser *p, ast_select *select)
{
    do {
        parser_check_room(p, select->window_count, "windows");
        ast_over window = {.name = parse_name(p, "a window name")};
        parser_expect(p, "AS");
        parse_window_definition(p, &window);
        ARENA_PUSH(p->arena, select->windows, select->window_count, window);
        name_index_add(p->arena, &select->window_names, str_of(window.name.text));
    } while (parser_accept(p, ","));
}

static ast_query *parse_select(parser *p, place at)
{
    ast_query *query = make_query(p, QUERY_SELECT, at);
    ast_select *select = &query->select;
    const token *hint = p->next[-1].hint;
    select->distinct = parser_accept_any(p, PHRASES("DISTINCT", "ALL")) == 0;
    select->items = parse_items(p);
    if (parser_accept(p, "FROM")) select->from = parse_from(p);
    parse_query_hints(p, hint, select->from);
    if (parser_accept(p, "WHERE")) select->where = parse_expr(p);
    place group_at = p->next->at;
    select->is_grouped = parser_accept(p, "GROUP BY");
    select->group_at = select->is_grouped ? group_at : at;
    if (select->is_grouped) parse_group_by(p, &select->group);
    if (parser_accept(p, "HAVING")) select->having = parse_expr(p);
    if (parser_accept(p, "WINDOW")) parse_named_windows(p, select);
    if (parser_accept(p, "QUALIFY")) select->qualify = parse_expr(p);
    return query;
}

static ast_query *parse_values(parser *p, place at)
{
    ast_query *query = make_query(p, QUERY_VALUES, at);
    do {
        const ast_expr *row = parse_expr(p);
        if (!ast_calls(row, "ROW")) row = MAKE_CALL(p, row->at, "ROW", row);
        parser_check_room(p, row->args.count - 1, "columns");
        append_expr(p, &query->rows, row);
    } while (parser_accept(p, ","));
    return query;
}

/* ---- Set operations ---- */

static const ast_query *parse_query_primary(parser *p)
{
    place at = p->next->at;
    if (parser_accept(p, "SELECT")) return parse_select(p, at);
    if (parser_accept(p, "VALUES")) return parse_values(p, at);
    if (parser_accept(p, "TABLE")) {
        ast_from *from = make_from(p, FROM_TABLE, at);
        from->table = parse_table_use(p);
        return select_all(p, from);
    }
    if (!parser_accept(p, "(")) parser_fail_expecting(p, "a query");
    const ast_query *query = parse_query(p);
    parser_expect(p, ")");
    return query;
}

static bool accept_set_operator(parser *p, bool is_tight, set_operator *op)
{
    if (is_tight) {
        *op = SET_INTERSECT;
        return parser_accept(p, "INTERSECT");
    }
    int which = parser_accept_any(p, PHRASES("UNION", "EXCEPT", "MINUS"));
    *op = which == 0 ? SET_UNION : SET_EXCEPT;
    return which >= 0;
}

/* INTERSECT is tight, and binds before the others. A run of one operator is one node. */
static const ast_query *parse_set_operations(parser *p, bool is_tight)
{
    int depth = p->depth;
    const ast_query *left = is_tight ? parse_query_primary(p) : parse_set_operations(p, true);
    ast_query *run = NULL;
    set_operator op;
    for (place at = p->next->at; accept_set_operator(p, is_tight, &op); at = p->next->at) {
        bool keeps_duplicates = parser_accept_any(p, PHRASES("ALL", "DISTINCT")) == 0;
        if (!run || run->set.op != op || run->set.keeps_duplicates != keeps_duplicates) {
            parser_descend(p);
            run = make_query(p, QUERY_SET, at);
            run->set = (ast_set_operation){.op = op, .keeps_duplicates = keeps_duplicates};
            ARENA_PUSH(p->arena, run->set.inputs, run->set.input_count, left);
            left = run;
        }
        const ast_query *right = is_tight ? parse_query_primary(p) : parse_set_operations(p, true);
        ARENA_PUSH(p->arena, run->set.inputs, run->set.input_count, right);
    }
    p->depth = depth;
    return left;
}

/* ---- ORDER BY and LIMIT ---- */

ast_orders parse_order_list(parser *p)
{
    ast_orders list = {0};
    do {
        parser_check_room(p, list.count, "keys");
        ast_order order = {.key = parse_expr(p)};
        order.descending = parser_accept_any(p, PHRASES("DESC", "ASC")) == 0;
        int nulls = parser_accept_any(p, PHRASES("NULLS FIRST", "NULLS LAST"));
        order.nulls_first = nulls < 0 ? !order.descending : nulls == 0;
        ARENA_PUSH(p->arena, list.items, list.count, order);
    } while (parser_accept(p, ","));
    return list;
}

static void parse_limit(parser *p, ast_select *select)
{
    if (parser_accept(p, "LIMIT")) {
        if (!parser_accept(p, "ALL")) select->limit = parse_count(p);
    } else if (parser_accept(p, "FETCH FIRST") || parser_accept(p, "FETCH NEXT")) {
        select->limit = p->next->kind == TOKEN_NUMBER ? parse_count(p) : 1;
        if (!parser_accept(p, "ROW")) parser_expect(p, "ROWS");
        parser_expect(p, "ONLY");
    }
}

static const ast_query *parse_sorted(parser *p)
{
    bool starts_with_select = token_begins(p->next, "SELECT");
    const ast_query *body = parse_set_operations(p, false);
    if (!parser_sees(p, "ORDER BY") && !parser_sees(p, "LIMIT") && !parser_sees(p, "OFFSET") &&
        !parser_sees(p, "FETCH"))
        return body;

    ast_query *sorted;
    if (starts_with_select && body->kind == QUERY_SELECT) {
        sorted = arena_copy(p->arena, body, sizeof *body);
    } else {
        ast_from *from = make_from(p, FROM_QUERY, body->at);
        from->query = body;
        sorted = select_all(p, from);
    }
    ast_select *select = &sorted->select;
    select->sort_at = p->next->at;
    if (parser_accept(p, "ORDER BY")) select->order = parse_order_list(p);
    parse_limit(p, select);
    if (parser_accept(p, "OFFSET")) {
        select->offset = parse_count(p);
        parser_accept_any(p, PHRASES("ROW", "ROWS"));
        if (select->limit == INT64_MAX) parse_limit(p, select);
    }
    return sorted;
}

static const ast_query *parse_with(parser *p, place at)
{
    if (parser_sees(p, "RECURSIVE") && !token_begins(p->next + 1, "AS"))
        parser_fail(p, p->next->at, "WITH RECURSIVE is not supported");
    ast_query *query = make_query(p, QUERY_WITH, at);
    do {
        parser_check_room(p, query->with.view_count, "queries");
        ast_view view = {.name = parse_name(p, "a name for the query")};
        if (parser_sees(p, "(")) view.columns = parse_name_list(p);
        parser_expect(p, "AS");
        parser_expect(p, "(");
        view.query = parse_query(p);
        parser_expect(p, ")");
        ARENA_PUSH(p->arena, query->with.views, query->with.view_count, view);
        name_index_add(p->arena, &query->with.names, str_of(view.name.text));
    } while (parser_accept(p, ","));
    query->with.body = parse_sorted(p);
    return query;
}

const ast_query *parse_query(parser *p)
{
    parser_descend(p);
    place at = p->next->at;
    const ast_query *query = parser_accept(p, "WITH") ? parse_with(p, at) : parse_sorted(p);
    p->depth--;
    return query;
}
