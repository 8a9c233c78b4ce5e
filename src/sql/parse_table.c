/* The bodies of CREATE TABLE and ALTER TABLE. */
#include "sql/parse_statement.h"

static bool accept_primary_key(parser *p, const ast_table *table)
{
    place at = p->next->at;
    if (token_begins(p->next, "CONSTRAINT") && token_is_name(p->next + 1) &&
        (token_begins(p->next + 2, "PRIMARY KEY") || token_begins(p->next + 2, "UNIQUE")))
        p->next += 2;
    if (token_begins(p->next, "UNIQUE (") || token_begins(p->next, "UNIQUE NOT ENFORCED"))
        parser_fail(p, p->next->at, "UNIQUE is not supported; use PRIMARY KEY");
    if (!parser_accept(p, "PRIMARY KEY")) return false;
    if (table->primary_key.count) parser_refuse(p, at, "a table has only one PRIMARY KEY");
    return true;
}

static void expect_not_enforced(parser *p)
{
    if (parser_accept(p, "NOT ENFORCED")) return;
    place at = p->next->at;
    if (parser_accept(p, "ENFORCED"))
        parser_refuse(p, at, "a PRIMARY KEY is never checked, so it needs NOT ENFORCED");
    else
        diagnostics_warn(p->found, at, "a PRIMARY KEY is never checked; add NOT ENFORCED");
}

static void parse_typed_column(parser *p, ast_table *table, ast_column *column)
{
    column->type = parse_type(p, &column->not_null);
    if (parser_accept(p, "METADATA")) {
        column->metadata_key = column->name;
        if (parser_accept(p, "FROM"))
            column->metadata_key = parse_quoted_name(p, "a key in single quotes");
        column->is_virtual = parser_accept(p, "VIRTUAL");
    }
    if (!accept_primary_key(p, table)) return;
    table->primary_key = (ast_names){arena_copy(p->arena, &column->name, sizeof column->name), 1};
    expect_not_enforced(p);
}

static const ast_expr *parse_kept_expr(parser *p, const char **text)
{
    const token *first = p->next;
    const ast_expr *e = parse_expr(p);
    *text = parser_text_since(p, first);
    return e;
}

static void parse_column(parser *p, ast_table *table, bool may_move)
{
    parser_check_room(p, table->column_count, "columns");
    ast_column column = {.name = parse_name(p, "a column name")};
    if (parser_accept(p, "AS"))
        column.computed = parse_kept_expr(p, &column.computed_text);
    else
        parse_typed_column(p, table, &column);
    column.comment = parse_comment(p);
    column.is_first = may_move && parser_accept(p, "FIRST");
    if (may_move && parser_accept(p, "AFTER")) column.after = parse_name(p, "a column name");
    if (table_find_column(table, column.name.text) >= 0)
        parser_refuse(p, column.name.at, "there is already a column '%s'", column.name.text);
    else
        table_add_column(p->arena, table, column);
}

static void parse_element(parser *p, ast_table *table, bool may_move)
{
    place at = p->next->at;
    if (parser_accept(p, "WATERMARK FOR")) {
        if (table->watermark) parser_refuse(p, at, "a table has only one WATERMARK");
        table->event_time = parse_name(p, "a column name");
        if (parser_sees(p, "."))
            parser_fail(p, p->next->at,
                        "a WATERMARK cannot be for a field; make the field a computed column");
        parser_expect(p, "AS");
        table->watermark = parse_kept_expr(p, &table->watermark_text);
    } else if (accept_primary_key(p, table)) {
        table->primary_key = parse_name_list(p);
        expect_not_enforced(p);
    } else {
        parse_column(p, table, may_move);
    }
}

/* After "(". */
static void parse_elements(parser *p, ast_table *table, bool may_move)
{
    while (!parser_accept(p, ")")) {
        parse_element(p, table, may_move);
        if (!parser_sees(p, ")") && !parser_accept(p, ",")) parser_fail_expecting(p, "',' or ')'");
    }
}

/* ---- CREATE TABLE ---- */

/* A rule for one part wins over a rule for ALL, whichever comes first. */
static void parse_like_rules(parser *p, ast_table *table)
{
    static const char *const PARTS[] = {"CONSTRAINTS", "GENERATED",    "OPTIONS",
                                        "WATERMARKS",  "PARTITIONS",   "METADATA",
                                        "ALL",         "DISTRIBUTION", NULL};
    bool is_stated[LIKE_PART_COUNT] = {0};
    while (!parser_accept(p, ")")) {
        int rule = parser_accept_any(p, PHRASES("INCLUDING", "EXCLUDING", "OVERWRITING"));
        if (rule < 0) parser_fail_expecting(p, "INCLUDING, EXCLUDING or OVERWRITING");
        int part = parser_accept_any(p, PARTS);
        if (part < 0)
            parser_fail_expecting(
                p, "ALL, CONSTRAINTS, GENERATED, METADATA, OPTIONS, PARTITIONS or WATERMARKS");
        bool is_all = part == LIKE_PART_COUNT;
        for (int i = 0; i < LIKE_PART_COUNT; i++) {
            if (i == part || (is_all && !is_stated[i])) table->like_rules[i] = (like_rule)rule;
            is_stated[i] |= i == part;
        }
        parser_accept(p, ",");
    }
}

static void refuse_distribution(parser *p)
{
    place at = p->next->at;
    if (parser_accept(p, "DISTRIBUTED")) {
        parser_refuse(p, at, "DISTRIBUTED is not supported; leave it out");
        while (p->next->kind != TOKEN_END && !token_begins(p->next, "WITH") &&
               !token_begins(p->next, "PARTITIONED"))
            parser_take(p);
    }
}

void parse_table_definition(parser *p, ast_statement *s)
{
    ast_table *table = &s->table;
    /* Names with no types put the columns of a query in order. */
    if (token_begins_name_list(p->next))
        s->columns = parse_name_list(p);
    else if (parser_accept(p, "("))
        parse_elements(p, table, false);
    table->comment = parse_comment(p);
    refuse_distribution(p);
    if (parser_accept(p, "PARTITIONED BY")) table->partition_keys = parse_name_list(p);
    if (parser_accept(p, "WITH")) parse_options(p, &table->options);
    if (parser_accept(p, "AS")) {
        s->query = parse_query(p);
    } else if (s->columns.count) {
        parser_fail(p, s->columns.items[0].at, "the column '%s' needs a type",
                    s->columns.items[0].text);
    } else if (parser_accept(p, "LIKE")) {
        table->like = parse_table_name(p);
        table->like_rules[LIKE_OPTIONS] = LIKE_OVERWRITING;
        if (parser_accept(p, "(")) parse_like_rules(p, table);
    }
}

/* ---- ALTER TABLE ---- */

static ast_names parse_one_column(parser *p)
{
    ast_name name = parse_name(p, "a column name");
    return (ast_names){arena_copy(p->arena, &name, sizeof name), 1};
}

static void parse_added(parser *p, ast_table *table)
{
    if (parser_accept(p, "("))
        parse_elements(p, table, true);
    else
        parse_element(p, table, true);
}

static void parse_reset_keys(parser *p, option_list *keys)
{
    parser_expect(p, "(");
    do {
        parser_check_room(p, keys->count, "options");
        ast_name key = parse_quoted_name(p, "an option's name in single quotes");
        ARENA_PUSH(p->arena, keys->items, keys->count,
                   (option){key.text, "", key.at, .value_at = key.at});
    } while (parser_accept(p, ","));
    parser_expect(p, ")");
}

static void refuse_alteration(parser *p)
{
    const token *what = p->next->kind == TOKEN_END ? p->next : p->next + 1;
    if (token_begins(what, "PARTITION (") || token_begins(what, "IF NOT EXISTS") ||
        token_begins(what, "IF EXISTS"))
        parser_fail(p, what->at,
                    "partitions are not declared; a table has those whose folders are there");
    if (token_begins(what, "DISTRIBUTION"))
        parser_fail(p, what->at, "DISTRIBUTION is not supported; leave it out");
}

void parse_table_alteration(parser *p, ast_statement *s)
{
    /* In the order of `alteration`. */
    static const char *const VERBS[] = {"SET",  "RESET",  "RENAME TO",        "RENAME",
                                        "ADD",  "MODIFY", "DROP PRIMARY KEY", "DROP WATERMARK",
                                        "DROP", NULL};
    refuse_alteration(p);
    if (parser_accept(p, "DROP CONSTRAINT")) {
        s->alteration = ALTER_DROP_KEY;
        parse_name(p, "the name of the PRIMARY KEY");
        return;
    }
    int verb = parser_accept_any(p, VERBS);
    if (verb < 0) parser_fail_expecting(p, "ADD, MODIFY, DROP, RENAME, SET or RESET");
    s->alteration = (alteration)verb;
    switch (s->alteration) {
    case ALTER_SET_OPTIONS: parse_options(p, &s->table.options); break;
    case ALTER_RESET_OPTIONS: parse_reset_keys(p, &s->table.options); break;
    case ALTER_RENAME: s->new_name = parse_table_name(p); break;
    case ALTER_RENAME_COLUMN:
        s->columns = parse_one_column(p);
        parser_expect(p, "TO");
        s->new_name = parse_name(p, "a column name");
        break;
    case ALTER_ADD:
    case ALTER_MODIFY: parse_added(p, &s->table); break;
    case ALTER_DROP_COLUMNS:
        s->columns = parser_sees(p, "(") ? parse_name_list(p) : parse_one_column(p);
        break;
    default: break;
    }
}
