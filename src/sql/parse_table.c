/* The body of CREATE TABLE. */
#include "sql/parser.h"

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
    parser_refuse(p, p->next->at, "a PRIMARY KEY is never checked, so it needs NOT ENFORCED");
    parser_accept(p, "ENFORCED");
}

static void parse_physical_column(parser *p, ast_table *table, ast_column *column)
{
    column->type = parse_type(p, &column->not_null);
    place at = p->next->at;
    if (parser_accept(p, "METADATA")) {
        parser_refuse(p, at, "METADATA columns are not supported");
        if (parser_accept(p, "FROM")) parse_string(p, "a key in single quotes");
        parser_accept(p, "VIRTUAL");
    }
    if (!accept_primary_key(p, table)) return;
    table->primary_key = (ast_names){arena_copy(p->arena, &column->name, sizeof column->name), 1};
    expect_not_enforced(p);
}

static void parse_column(parser *p, ast_table *table)
{
    parser_check_room(p, table->column_count, "columns");
    ast_column column = {.name = parse_name(p, "a column name")};
    if (parser_accept(p, "AS"))
        column.computed = parse_expr(p);
    else
        parse_physical_column(p, table, &column);
    if (parser_accept(p, "COMMENT")) parse_string(p, "a comment in single quotes");
    for (int i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name.text, column.name.text) != 0) continue;
        parser_refuse(p, column.name.at, "there is already a column '%s'", column.name.text);
        return;
    }
    ARENA_PUSH(p->arena, table->columns, table->column_count, column);
}

static void parse_element(parser *p, ast_table *table)
{
    place at = p->next->at;
    if (parser_accept(p, "WATERMARK FOR")) {
        if (table->watermark) parser_refuse(p, at, "a table has only one WATERMARK");
        table->event_time = parse_name(p, "a column name");
        if (parser_sees(p, "."))
            parser_fail(p, p->next->at,
                        "a WATERMARK cannot be for a field; make the field a computed column");
        parser_expect(p, "AS");
        table->watermark = parse_expr(p);
    } else if (accept_primary_key(p, table)) {
        table->primary_key = parse_name_list(p);
        expect_not_enforced(p);
    } else {
        parse_column(p, table);
    }
}

/* A rule for one part wins over a rule for ALL, whichever comes first. */
static void parse_like_rules(parser *p, ast_table *table)
{
    static const char *const PARTS[] = {"CONSTRAINTS", "GENERATED",    "OPTIONS",
                                        "WATERMARKS",  "PARTITIONS",   "ALL",
                                        "METADATA",    "DISTRIBUTION", NULL};
    bool is_stated[LIKE_PART_COUNT] = {0};
    while (!parser_accept(p, ")")) {
        int rule = parser_accept_any(p, PHRASES("INCLUDING", "EXCLUDING", "OVERWRITING"));
        if (rule < 0) parser_fail_expecting(p, "INCLUDING, EXCLUDING or OVERWRITING");
        int part = parser_accept_any(p, PARTS);
        if (part < 0)
            parser_fail_expecting(p,
                                  "ALL, CONSTRAINTS, GENERATED, OPTIONS, PARTITIONS or WATERMARKS");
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

void parse_table_definition(parser *p, ast_table *table)
{
    if (parser_accept(p, "(")) {
        while (!parser_accept(p, ")")) {
            parse_element(p, table);
            if (!parser_sees(p, ")") && !parser_accept(p, ","))
                parser_fail_expecting(p, "',' or ')'");
        }
    }
    if (parser_accept(p, "COMMENT")) parse_string(p, "a comment in single quotes");
    refuse_distribution(p);
    if (parser_accept(p, "PARTITIONED BY")) table->partition_keys = parse_name_list(p);
    if (parser_accept(p, "WITH")) parse_options(p, &table->options);
    if (parser_sees(p, "AS"))
        parser_fail(p, p->next->at,
                    "CREATE TABLE AS is not supported; declare the columns, then use INSERT INTO");
    if (!parser_accept(p, "LIKE")) return;
    table->like = parse_table_name(p);
    table->like_rules[LIKE_OPTIONS] = LIKE_OVERWRITING;
    if (parser_accept(p, "(")) parse_like_rules(p, table);
}
