/* Statements. */
#include "sql/parser.h"

/* ---- SET and RESET ---- */

/* One text in quotes, or the tokens before `stop` (NULL for the end) just as they were written. */
static const char *parse_setting_part(parser *p, const char *stop, const char *what)
{
    if (token_is_string(p->next)) return parse_string(p, what).data;
    const token *first = p->next;
    while (p->next->kind != TOKEN_END && p->next->kind != TOKEN_INVALID &&
           p->next->at.line == first->at.line && !(stop && token_begins(p->next, stop)))
        parser_take(p);
    if (p->next == first) parser_fail_expecting(p, what);
    str last = p->next[-1].text;
    return arena_cstring(
        p->arena, (str){first->text.data, (size_t)(last.data + last.size - first->text.data)});
}

static void parse_set(parser *p, ast_statement *s)
{
    s->kind = STATEMENT_SET;
    s->setting.key_at = p->next->at;
    s->setting.key = parse_setting_part(p, "=", "a setting's name");
    parser_expect(p, "=");
    s->setting.value_at = p->next->at;
    s->setting.value = parse_setting_part(p, NULL, "a value");
}

static void parse_reset(parser *p, ast_statement *s)
{
    s->kind = STATEMENT_RESET;
    s->setting.key_at = p->next->at;
    if (p->next->kind != TOKEN_END)
        s->setting.key = parse_setting_part(p, NULL, "a setting's name");
}

/* ---- CREATE and DROP ---- */

/* Takes what follows the verb, up to the name. Returns whether it is a view. */
static bool parse_object_kind(parser *p, ast_statement *s, const char *verb)
{
    static const char *const OTHERS[] = {"FUNCTION",           "CATALOG",    "DATABASE", "MODEL",
                                         "MATERIALIZED TABLE", "OR REPLACE", "OR ALTER", NULL};
    s->is_temporary = parser_accept(p, "TEMPORARY");
    parser_accept(p, "SYSTEM");
    int other = parser_accept_any(p, OTHERS);
    if (other >= 0) parser_fail(p, s->at, "%s %s is not supported", verb, OTHERS[other]);
    int kind = parser_accept_any(p, PHRASES("TABLE", "VIEW"));
    if (kind < 0) parser_fail_expecting(p, "TABLE or VIEW");
    return kind == 1;
}

static void parse_create(parser *p, ast_statement *s)
{
    bool is_view = parse_object_kind(p, s, "CREATE");
    s->kind = is_view ? STATEMENT_CREATE_VIEW : STATEMENT_CREATE_TABLE;
    s->is_conditional = parser_accept(p, "IF NOT EXISTS");
    s->name = parse_table_name(p);
    if (!is_view) {
        parse_table_definition(p, &s->table);
        return;
    }
    if (parser_sees(p, "(")) s->columns = parse_name_list(p);
    if (parser_accept(p, "COMMENT")) parse_string(p, "a comment in single quotes");
    parser_expect(p, "AS");
    s->query = parse_query(p);
}

static void parse_drop(parser *p, ast_statement *s)
{
    s->kind = parse_object_kind(p, s, "DROP") ? STATEMENT_DROP_VIEW : STATEMENT_DROP_TABLE;
    s->is_conditional = parser_accept(p, "IF EXISTS");
    s->name = parse_table_name(p);
}

/* ---- INSERT, SELECT and EXPLAIN ---- */

static void parse_partition_values(parser *p, ast_statement *s)
{
    do {
        parser_check_room(p, s->partition_keys.count, "columns");
        ast_name key = parse_name(p, "a partition column");
        parser_expect(p, "=");
        append_expr(p, &s->partition_values, parse_sum(p));
        ARENA_PUSH(p->arena, s->partition_keys.items, s->partition_keys.count, key);
    } while (parser_accept(p, ","));
    parser_expect(p, ")");
}

static void parse_insert(parser *p, ast_statement *s)
{
    s->overwrites = parser_accept(p, "OVERWRITE");
    if (!s->overwrites) parser_expect(p, "INTO");
    if (token_begins(p->next, "TABLE") && token_is_name(p->next + 1) &&
        !token_begins_query(p->next + 1))
        parser_take(p);
    s->sink = parse_table_use(p);
    if (parser_accept(p, "PARTITION (")) parse_partition_values(p, s);
    if (parser_sees(p, "(") && token_is_name(p->next + 1) &&
        (token_begins(p->next + 2, ",") || token_begins(p->next + 2, ")")))
        s->columns = parse_name_list(p);
}

static void parse_explain(parser *p, ast_statement *s)
{
    static const char *const DETAILS[] = {"PLAN FOR",    "ESTIMATED_COST",      "CHANGELOG_MODE",
                                          "PLAN_ADVICE", "JSON_EXECUTION_PLAN", NULL};
    s->explains = true;
    while (parser_accept_any(p, DETAILS) >= 0) parser_accept(p, ",");
}

static void refuse_other_statements(parser *p)
{
    static const char *const VERBS[] = {
        "ADD JAR",  "ALTER",  "ANALYZE", "CALL",       "COMPILE", "DELETE", "DESC",
        "DESCRIBE", "LOAD",   "MERGE",   "REMOVE JAR", "REPLACE", "SHOW",   "STOP JOB",
        "TRUNCATE", "UNLOAD", "UPDATE",  "UPSERT",     "USE",
    };
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (token_begins(p->next, VERBS[i]))
            parser_fail(p, p->next->at, "%s statements are not supported", VERBS[i]);
}

static void parse_action(parser *p, ast_statement *s)
{
    if (parser_accept(p, "EXPLAIN")) parse_explain(p, s);
    parser_accept(p, "EXECUTE");
    /* The INSERTs of a set are still checked, each as a statement of its own. */
    if (parser_accept(p, "STATEMENT SET BEGIN") || parser_accept(p, "BEGIN STATEMENT SET")) {
        parser_refuse(p, s->at,
                      "STATEMENT SET is not supported; write the INSERTs one after another");
        if (p->next->kind == TOKEN_END) return;
    }
    s->kind = STATEMENT_QUERY;
    if (parser_accept(p, "INSERT"))
        parse_insert(p, s);
    else if (!parser_sees(p, "SELECT") && !parser_sees(p, "WITH") && !parser_sees(p, "(") &&
             !token_begins_query(p->next))
        parser_fail_expecting(p, "a statement");
    s->query = parse_query(p);
}

static void parse_any_statement(parser *p, ast_statement *s)
{
    if (p->next->kind == TOKEN_END) return;
    if (p->found->error_count && parser_accept(p, "END")) return; /* of a refused STATEMENT SET */
    refuse_other_statements(p);
    if (parser_accept(p, "SET"))
        parse_set(p, s);
    else if (parser_accept(p, "RESET"))
        parse_reset(p, s);
    else if (parser_accept(p, "CREATE"))
        parse_create(p, s);
    else if (parser_accept(p, "DROP"))
        parse_drop(p, s);
    else
        parse_action(p, s);
    if (p->next->kind != TOKEN_END) parser_fail_expecting(p, "';'");
}

const ast_statement *parse_statement(arena *a, const token *tokens, diagnostics *found)
{
    ast_statement *volatile s = ARENA_NEW(a, ast_statement, 1);
    s->at = tokens->at;
    parser p = {.arena = a, .found = found, .next = tokens};
    if (setjmp(p.on_error) == 0)
        parse_any_statement(&p, s);
    else
        s->is_broken = true;
    return s;
}
