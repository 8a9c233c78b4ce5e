/* SHOW and DESCRIBE. Each is a job that prints constant rows, under Flink's column names. */
#include <stdlib.h>

#include "base/secret.h"
#include "base/utf8.h"
#include "sql/session.h"

typedef struct sheet {
    binder *binder;
    const field *fields;
    int width;
    const expr **cells;
    int cell_count;
} sheet;

static void set_heading(sheet *out, const field *fields, int width)
{
    out->fields = arena_copy(out->binder->arena, fields, sizeof *fields * (size_t)width);
    out->width = width;
}

static field text_field(const char *name)
{
    return (field){name, type_simple(TYPE_STRING)};
}

static void add_value(sheet *out, value v)
{
    arena *a = out->binder->arena;
    const expr *cell = expr_literal(a, out->fields[out->cell_count % out->width].type, v);
    ARENA_PUSH(a, out->cells, out->cell_count, cell);
}

static void add_text(sheet *out, const char *text)
{
    add_value(out, text ? (value){.as_text = str_of(text)} : NULL_VALUE);
}

static void add_only_cell(sheet *out, const char *heading, const char *text)
{
    set_heading(out, (field[]){text_field(heading)}, 1);
    add_text(out, text);
}

/* ---- Names ---- */

typedef struct name_list {
    const char **items;
    int count;
} name_list;

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void add_sorted(sheet *out, name_list names)
{
    if (names.count) qsort(names.items, (size_t)names.count, sizeof *names.items, compare_names);
    for (int i = 0; i < names.count; i++)
        if (!i || strcmp(names.items[i], names.items[i - 1]) != 0) add_text(out, names.items[i]);
}

/* The space whose objects are listed. */
static ast_space space_shown(session *s, const ast_statement *statement)
{
    ast_name holder = statement->name;
    const ast_space *current = s->catalog.current;
    if (statement->object == OBJECT_CATALOG) return TOP_SPACE;
    bool lists_databases = statement->object == OBJECT_DATABASE;
    if (holder.text)
        catalog_require(&s->catalog, lists_databases ? OBJECT_CATALOG : OBJECT_DATABASE, holder,
                        s->found);
    if (lists_databases)
        return (ast_space){holder.text ? holder.text : current->catalog, "", false};
    return holder.text ? (ast_space){holder.space->catalog, holder.text, false} : *current;
}

static void list_names(session *s, const ast_statement *statement, sheet *out)
{
    arena *a = s->arena;
    object_kind kind = statement->object;
    ast_space space = space_shown(s, statement);
    name_list names = {0};
    const catalog_entry *entry;
    for (int passed = 0; (entry = catalog_next(&s->catalog, kind, &passed));) {
        bool is_there =
            catalog_entry_is_in(entry, &space) || catalog_entry_is_in(entry, &TOP_SPACE);
        if (!is_there || (kind == OBJECT_VIEW && entry->kind != kind)) continue;
        str name = str_of(entry->view.name.text);
        ARENA_PUSH(a, names.items, names.count,
                   arena_cstring(a, kind == OBJECT_FUNCTION ? utf8_lower(a, name) : name));
    }
    ast_names built_in =
        statement->listing == SHOW_ALL_FUNCTIONS ? builtin_names(a) : (ast_names){0};
    for (int i = 0; i < built_in.count; i++)
        ARENA_PUSH(a, names.items, names.count, built_in.items[i].text);
    set_heading(out, (field[]){text_field(arena_printf(a, "%s name", object_noun(kind)))}, 1);
    add_sorted(out, names);
}

static void list_settings(session *s, sheet *out)
{
    set_heading(out, (field[]){text_field("key"), text_field("value")}, 2);
    option_list all =
        secret_strip_options(s->arena, options_merge(s->arena, s->chosen, s->overrides));
    for (int i = 0; i < all.count; i++) {
        add_text(out, all.items[i].key);
        add_text(out, all.items[i].value);
    }
}

/* ---- Writing declarations ---- */

static const char *quote(arena *a, const char *text, char mark)
{
    char *quoted = arena_bytes(a, 2 * strlen(text) + 3), *end = quoted;
    for (*end++ = mark; *text; *end++ = *text++)
        if (*text == mark) *end++ = mark;
    *end++ = mark;
    *end = '\0';
    return quoted;
}

static const char *join_names(arena *a, ast_names names, bool quotes)
{
    buffer *text = buffer_new_in(a);
    for (int i = 0; i < names.count; i++)
        buffer_printf(text, "%s%s", i ? ", " : "",
                      quotes ? quote(a, names.items[i].text, '`') : names.items[i].text);
    return arena_cstring(a, buffer_str(text));
}

/* What makes a column other than stored, or NULL. */
static const char *extras_of(arena *a, const ast_column *c)
{
    if (c->computed) return arena_printf(a, "AS %s", c->computed_text);
    const char *key = c->metadata_key.text;
    if (!key) return NULL;
    bool is_named = strcmp(key, c->name.text) != 0;
    return arena_printf(a, "METADATA%s%s%s", is_named ? " FROM " : "",
                        is_named ? quote(a, key, '\'') : "", c->is_virtual ? " VIRTUAL" : "");
}

static void write_column(buffer *out, arena *a, const ast_column *c)
{
    buffer_printf(out, "  %s", quote(a, c->name.text, '`'));
    if (c->type) buffer_printf(out, " %s%s", type_name(a, c->type), c->not_null ? " NOT NULL" : "");
    if (!column_is_stored(c)) buffer_printf(out, " %s", extras_of(a, c));
    if (c->comment) buffer_printf(out, " COMMENT %s", quote(a, c->comment, '\''));
}

static void write_table(buffer *out, arena *a, const ast_table *table)
{
    for (int i = 0; i < table->column_count; i++) {
        buffer_printf(out, "%s\n", i ? "," : " (");
        write_column(out, a, &table->columns[i]);
    }
    if (table->watermark)
        buffer_printf(out, ",\n  WATERMARK FOR %s AS %s", quote(a, table->event_time.text, '`'),
                      table->watermark_text);
    if (table->primary_key.count)
        buffer_printf(out, ",\n  PRIMARY KEY (%s) NOT ENFORCED",
                      join_names(a, table->primary_key, true));
    if (table->column_count) buffer_printf(out, "\n)");
    if (table->comment) buffer_printf(out, "\nCOMMENT %s", quote(a, table->comment, '\''));
    if (table->partition_keys.count)
        buffer_printf(out, "\nPARTITIONED BY (%s)", join_names(a, table->partition_keys, true));
    option_list options = secret_strip_options(a, table->options);
    for (int i = 0; i < options.count; i++) {
        const option *given = &options.items[i];
        buffer_printf(out, "%s\n  %s = %s", i ? "," : "\nWITH (", quote(a, given->key, '\''),
                      quote(a, given->value, '\''));
    }
    if (options.count) buffer_printf(out, "\n)");
}

static const char *declaration_of(arena *a, const catalog_entry *entry)
{
    buffer *out = buffer_new_in(a);
    ast_name name = entry->view.name;
    buffer_printf(out, "CREATE %s%s %s.%s.%s", entry->is_temporary ? "TEMPORARY " : "",
                  object_keyword(entry->kind), quote(a, name.space->catalog, '`'),
                  quote(a, name.space->database, '`'), quote(a, name.text, '`'));
    if (entry->table)
        write_table(out, a, entry->table);
    else if (entry->view.columns.count)
        buffer_printf(out, " (%s)", join_names(a, entry->view.columns, true));
    if (!entry->table) buffer_printf(out, "\nAS %s", entry->query_text);
    return arena_cstring(a, buffer_str(out));
}

/* ---- Columns ---- */

static const char *type_shown(arena *a, const relation *r, int index)
{
    static const char *const MARKS[] = {"", " *ROWTIME*", " *PROCTIME*"};
    return arena_printf(a, "%s%s", type_name(a, relation_type(r, index)),
                        MARKS[r->columns[index].time]);
}

static void describe_declared(sheet *out, const ast_table *table, int index)
{
    arena *a = out->binder->arena;
    const ast_column *c = &table->columns[index];
    bool is_key = names_include(table->primary_key, c->name.text);
    bool is_time = table->watermark && strcmp(table->event_time.text, c->name.text) == 0;
    add_value(out, (value){.as_bool = !is_key && !c->not_null});
    add_text(out,
             is_key ? arena_printf(a, "PRI(%s)", join_names(a, table->primary_key, false)) : NULL);
    add_text(out, extras_of(a, c));
    add_text(out, is_time ? table->watermark_text : NULL);
}

static void list_columns(sheet *out, const catalog_entry *entry)
{
    binder *b = out->binder;
    const ast_table *table = entry->table;
    b->only_checks = true;
    const relation *r = table ? bind_scan(b, entry, &(ast_table_use){.name = entry->view.name})
                              : bind_view(b, &entry->view, NULL);
    bool has_comments = false;
    for (int i = 0; table && i < table->column_count; i++)
        has_comments |= table->columns[i].comment != NULL;
    field fields[] = {
        text_field("name"),   text_field("type"),   {"null", type_simple(TYPE_BOOLEAN)},
        text_field("key"),    text_field("extras"), text_field("watermark"),
        text_field("comment")};
    set_heading(out, fields, (int)COUNT_OF(fields) - !has_comments);
    for (int i = 0; r && i < r->count; i++) {
        add_text(out, r->columns[i].name);
        add_text(out, type_shown(b->arena, r, i));
        if (table)
            describe_declared(out, table, i);
        else
            add_value(out, (value){.as_bool = true});
        if (has_comments) add_text(out, table->columns[i].comment);
        while (out->cell_count % out->width) add_text(out, NULL);
    }
}

/* ---- The job ---- */

static void show_object(session *s, const ast_statement *statement, sheet *out)
{
    const catalog_entry *entry =
        catalog_require(&s->catalog, OBJECT_TABLE, statement->name, s->found);
    if (s->found->error_count) return;
    if (statement->listing == SHOW_COLUMNS)
        list_columns(out, entry);
    else
        add_only_cell(out, "result", declaration_of(s->arena, entry));
}

void session_show(session *s, const ast_statement *statement)
{
    binder b = session_binder(s, s->arena, s->found, statement->at);
    sheet out = {.binder = &b};
    const ast_space *current = s->catalog.current;
    switch (statement->listing) {
    case SHOW_NAMES:
    case SHOW_ALL_FUNCTIONS: list_names(s, statement, &out); break;
    case SHOW_CURRENT:
        add_only_cell(&out,
                      arena_printf(s->arena, "current %s name", object_noun(statement->object)),
                      statement->object == OBJECT_CATALOG ? current->catalog : current->database);
        break;
    case SHOW_COLUMNS:
    case SHOW_CREATE: show_object(s, statement, &out); break;
    case SHOW_SETTINGS: list_settings(s, &out); break;
    }
    if (s->found->error_count) return;
    relation *rows = relation_new(&b, NODE_VALUES, NULL, out.fields, out.width, statement->at);
    rows->node->values = (values_node){out.cells, out.cell_count / out.width};
    scope names = scope_of(rows, "SHOW");
    const expr *condition = bind_condition(&b, &names, "SHOW", statement->shown_if);
    session_plan_listing(s, &b, relation_filter(&b, rows, condition, statement->at));
}
