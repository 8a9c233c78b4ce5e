/* CREATE and ALTER. A definition is checked where it stands, in batch mode, which allows the most.
 * What depends on the mode or on a connector is found when it is used. */
#include "sql/session.h"

static binder start_checking(session *s, arena *a, diagnostics *found, place at)
{
    binder b = session_binder(s, a, found, at);
    b.only_checks = true;
    return b;
}

static void check_definition(session *s, catalog_entry *entry, place at)
{
    if (entry->is_broken) return;
    binder b = start_checking(s, s->scratch, s->found, at);
    if (entry->table) check_table(&b, entry);
    entry->is_broken = entry->table ? b.gave_up : !bind_view(&b, &entry->view, NULL);
}

static void define_function(session *s, catalog_entry *entry, const ast_statement *statement)
{
    entry->function = statement->is_broken ? NULL : session_load_function(s, statement);
    entry->is_broken = !entry->function;
}

/* ---- CREATE TABLE AS ---- */

static bool holds_bare_null(const type *t)
{
    for (int i = 0; i < t->field_count; i++)
        if (holds_bare_null(t->fields[i].type)) return true;
    return t->kind == TYPE_NULL;
}

/* The query's columns as a table's, with the declaration in place of any that has one. */
static bool declare_columns(binder *b, const relation *query, const ast_table *given,
                            ast_table *out)
{
    int errors_before = b->found->error_count;
    for (int i = 0; i < query->count; i++) {
        const relation_column *c = &query->columns[i];
        if (c->failed) return false;
        int declared = table_find_column(given, c->name);
        ast_column made = {{c->name, .at = c->at}, .type = relation_type(query, i)};
        if (declared >= 0) made = given->columns[declared];
        if (table_find_column(out, c->name) >= 0)
            binder_refuse(b, c->at, "there is already a column '%s'; rename this one", c->name);
        else if (made.type && holds_bare_null(made.type))
            binder_refuse(b, c->at, "the column '%s' has no type; CAST its NULL", c->name);
        table_add_column(b->arena, out, made);
    }
    return b->found->error_count == errors_before;
}

static bool lists_each_once(arena *a, ast_names names, const ast_table *table)
{
    bool *is_listed = ARENA_NEW(a, bool, table->column_count);
    for (int i = 0; i < names.count; i++) {
        int index = table_find_column(table, names.items[i].text);
        if (index < 0 || is_listed[index]) return false;
        is_listed[index] = true;
    }
    return names.count == table->column_count;
}

/* As in Flink, declared columns that the query lacks come first. NULL if it was refused. */
static const ast_table *arrange_columns(binder *b, const ast_statement *s, const ast_table *queried)
{
    if (s->columns.count && !lists_each_once(b->arena, s->columns, queried))
        return binder_refuse(b, s->columns.items[0].at,
                             "this list must name each column of the query once");
    ast_table *table = table_without_columns(b->arena, &s->table);
    for (int i = 0; i < s->table.column_count; i++)
        if (table_find_column(queried, s->table.columns[i].name.text) < 0)
            table_add_column(b->arena, table, s->table.columns[i]);
    for (int i = 0; i < queried->column_count; i++) {
        int index = s->columns.count ? table_find_column(queried, s->columns.items[i].text) : i;
        table_add_column(b->arena, table, queried->columns[index]);
    }
    return table;
}

/* The query may read the table that this one replaces, so until the INSERT is bound the new table
 * lies where no name leads. */
static void fill_table(session *s, const ast_statement *statement, catalog_entry entry,
                       const ast_table *queried)
{
    ast_statement insert = {STATEMENT_QUERY, statement->at, .query = statement->query};
    for (int i = 0; i < queried->column_count; i++)
        ARENA_PUSH(s->scratch, insert.columns.items, insert.columns.count,
                   queried->columns[i].name);
    entry.view.name.space = &TOP_SPACE;
    insert.sink.name = entry.view.name;
    const catalog_entry *hidden = catalog_put(&s->catalog, entry);
    session_plan(s, &(const ast_statement *){&insert}, 1, statement->explains);
    catalog_remove(&s->catalog, hidden);
}

static void create_table_as(session *s, const ast_statement *statement, catalog_entry *entry)
{
    binder b = start_checking(s, s->arena, s->found, statement->at);
    const relation *query = bind_query(&b, statement->query);
    ast_table queried = {0};
    const ast_table *table = query && declare_columns(&b, query, &statement->table, &queried)
                                 ? arrange_columns(&b, statement, &queried)
                                 : NULL;
    entry->is_broken = !table;
    if (table) entry->table = table;
    check_definition(s, entry, statement->at);
    if (!entry->is_broken) fill_table(s, statement, *entry, &queried);
}

/* With IF NOT EXISTS, Flink keeps the table that is there, and still inserts. */
static void insert_into_existing(session *s, const ast_statement *statement)
{
    ast_statement insert = {STATEMENT_QUERY, statement->at, .query = statement->query,
                            .sink.name = statement->name};
    session_plan(s, &(const ast_statement *){&insert}, 1, statement->explains);
}

/* ---- Statements ---- */

static void create_table(session *s, const ast_statement *statement, catalog_entry *entry)
{
    entry->table = &statement->table;
    if (statement->is_broken) return;
    if (statement->query) {
        create_table_as(s, statement, entry);
        return;
    }
    const ast_table *merged = table_resolve_like(&s->catalog, entry->table, s->found);
    entry->is_broken = !merged;
    if (merged) entry->table = merged;
    check_definition(s, entry, statement->at);
}

/* Even one with a syntax error is carried out, so that its uses are not blamed. */
void session_create(session *s, const ast_statement *statement)
{
    if (!statement->name.text) return;
    if (statement->object >= OBJECT_DATABASE) {
        catalog_create_space(&s->catalog, statement, s->found);
        return;
    }
    bool is_table = statement->object == OBJECT_TABLE;
    if (!catalog_admits(&s->catalog, statement, s->found)) {
        if (is_table && statement->query && statement->is_conditional && !statement->is_broken)
            insert_into_existing(s, statement);
        return;
    }
    catalog_entry entry = {statement->object,
                           {statement->name, statement->columns, statement->query},
                           statement->query_text,
                           .is_temporary = statement->is_temporary,
                           .is_broken = statement->is_broken};
    if (is_table)
        create_table(s, statement, &entry);
    else if (statement->object == OBJECT_VIEW)
        check_definition(s, &entry, statement->at);
    else
        define_function(s, &entry, statement);
    if (!statement->explains) catalog_put(&s->catalog, entry);
}

void session_alter(session *s, const ast_statement *statement)
{
    const catalog_entry *entry = catalog_target(&s->catalog, statement, s->found);
    if (!entry || entry->kind >= OBJECT_DATABASE) return;
    if (statement->alteration == ALTER_RENAME) {
        catalog_rename(&s->catalog, entry, statement->new_name, s->found);
        return;
    }
    if (entry->is_broken) return;
    catalog_entry changed = *entry;
    if (entry->kind == OBJECT_FUNCTION) {
        define_function(s, &changed, statement);
    } else {
        if (entry->table) changed.table = table_alter(s->arena, entry->table, statement, s->found);
        changed.view = (ast_view){entry->view.name, .query = statement->query};
        changed.query_text = statement->query_text;
        check_definition(s, &changed, statement->at);
    }
    catalog_put(&s->catalog, changed);
}
