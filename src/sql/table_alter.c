/* ALTER TABLE. It changes a copy, since earlier statements' plans use the declaration as it was.
 * What the change breaks, such as a computed column, is found by checking the table again. */
#include "sql/catalog.h"
#include "sql/limits.h"

/* The columns are linked, so that one moves or goes at once. The first is only the list's head. */
typedef struct listed_column {
    ast_column column;
    int next; /* 0 after the last */
    bool is_dropped;
} listed_column;

typedef struct edit {
    arena *arena;
    ast_table *table;
    const ast_statement *statement;
    diagnostics *found;
    listed_column *columns;
    name_index names; /* numbered as `columns` are */
    int last, kept_count;
} edit;

/* ---- Columns ---- */

/* 0 if there is none. */
static int find_column(const edit *e, const char *name)
{
    for (int i = NO_NAME; name_index_next(&e->names, str_of(name), &i);)
        if (!e->columns[i].is_dropped && strcmp(e->columns[i].column.name.text, name) == 0)
            return i;
    return 0;
}

static int require_column(const edit *e, ast_name name)
{
    int index = find_column(e, name.text);
    if (!index)
        diagnostics_refuse(e->found, name.at, "unknown column '%s' in '%s'", name.text,
                           e->statement->name.text);
    return index;
}

static bool is_free(const edit *e, ast_name name)
{
    if (!find_column(e, name.text)) return true;
    diagnostics_refuse(e->found, name.at, "there is already a column '%s'", name.text);
    return false;
}

static void link_column(edit *e, const ast_column *added, int previous)
{
    int index = e->names.count;
    name_index_add(e->arena, &e->names, str_of(added->name.text));
    e->columns[index] = (listed_column){*added, .next = e->columns[previous].next};
    e->columns[previous].next = index;
    if (previous == e->last) e->last = index;
    e->kept_count++;
}

/* Gives the place that it had, or 0 if it was refused. */
static int drop_column(edit *e, ast_name name)
{
    int index = require_column(e, name);
    e->columns[index].is_dropped = true;
    e->kept_count -= index > 0;
    return index;
}

/* After `previous`, unless the column says where it goes. */
static void insert_column(edit *e, const ast_column *added, int previous)
{
    if (added->is_first) previous = 0;
    if (added->after.text) previous = require_column(e, added->after);
    link_column(e, added, previous);
}

static void add_column(edit *e, const ast_column *added)
{
    if (e->kept_count >= SQL_MAX_NAMES)
        diagnostics_refuse(e->found, added->name.at, "there are more than %d columns",
                           SQL_MAX_NAMES);
    else if (is_free(e, added->name))
        insert_column(e, added, e->last);
}

static void modify_column(edit *e, const ast_column *changed)
{
    int index = drop_column(e, changed->name);
    if (index) insert_column(e, changed, index);
}

static void rename_among(const edit *e, ast_names *names, const char *old_name)
{
    ast_name *renamed = ARENA_ARRAY(e->arena, ast_name, names->count);
    for (int i = 0; i < names->count; i++) {
        bool is_it = strcmp(names->items[i].text, old_name) == 0;
        renamed[i] = is_it ? e->statement->new_name : names->items[i];
    }
    names->items = renamed;
}

static void rename_column(const edit *e)
{
    ast_name old_name = e->statement->columns.items[0];
    int index = require_column(e, old_name);
    if (!index || !is_free(e, e->statement->new_name)) return;
    e->columns[index].column.name = e->statement->new_name;
    rename_among(e, &e->table->primary_key, old_name.text);
}

/* ---- The rest ---- */

/* ADD needs the table to lack the part, and all else needs it to have it. */
static void check_presence(const edit *e, bool is_there, const char *part)
{
    bool adds = e->statement->alteration == ALTER_ADD;
    ast_name name = e->statement->name;
    if (adds && is_there)
        diagnostics_refuse(e->found, name.at, "'%s' already has a %s; use MODIFY", name.text, part);
    if (!adds && !is_there)
        diagnostics_refuse(e->found, name.at, "'%s' has no %s", name.text, part);
}

static void set_key(const edit *e)
{
    check_presence(e, e->table->primary_key.count, "PRIMARY KEY");
    e->table->primary_key = e->statement->table.primary_key;
}

static void set_watermark(const edit *e)
{
    const ast_table *given = &e->statement->table;
    check_presence(e, e->table->watermark, "WATERMARK");
    e->table->event_time = given->event_time;
    e->table->watermark = given->watermark;
    e->table->watermark_text = given->watermark_text;
}

static void set_parts(edit *e, void (*set_column)(edit *, const ast_column *))
{
    const ast_table *given = &e->statement->table;
    for (int i = 0; i < given->column_count; i++) set_column(e, &given->columns[i]);
    if (given->primary_key.count) set_key(e);
    if (given->watermark) set_watermark(e);
}

/* A merge puts the changes last, after all that they leave alone. */
static void reset_options(const edit *e)
{
    option_list keys = e->statement->table.options;
    e->table->options = options_merge(e->arena, e->table->options, keys);
    e->table->options.count -= keys.count;
}

const ast_table *table_alter(arena *a, const ast_table *before, const ast_statement *s,
                             diagnostics *found)
{
    ast_table *table = table_without_columns(a, before);
    edit e = {a, table, s, found,
              .columns =
                  ARENA_NEW(a, listed_column, 1 + before->column_count + s->table.column_count)};
    e.columns[0].is_dropped = true;
    name_index_add(a, &e.names, STR(""));
    for (int i = 0; i < before->column_count; i++) link_column(&e, &before->columns[i], e.last);
    switch (s->alteration) {
    case ALTER_SET_OPTIONS:
        table->options = options_merge(a, table->options, s->table.options);
        break;
    case ALTER_RESET_OPTIONS: reset_options(&e); break;
    case ALTER_RENAME_COLUMN: rename_column(&e); break;
    case ALTER_ADD: set_parts(&e, add_column); break;
    case ALTER_MODIFY: set_parts(&e, modify_column); break;
    case ALTER_DROP_COLUMNS:
        for (int i = 0; i < s->columns.count; i++) drop_column(&e, s->columns.items[i]);
        break;
    case ALTER_DROP_KEY: set_key(&e); break;
    case ALTER_DROP_WATERMARK: set_watermark(&e); break;
    case ALTER_RENAME:
    case ALTER_DEFINITION: break;
    }
    for (int i = e.columns[0].next; i; i = e.columns[i].next)
        if (!e.columns[i].is_dropped) table_add_column(a, table, e.columns[i].column);
    return table;
}
