/* CREATE and DROP, and the merging that LIKE asks for. */
#include "sql/catalog.h"

#include "base/suggest.h"
#include "sql/limits.h"

static catalog_entry *find_exactly(const catalog *c, const char *name, bool is_temporary)
{
    catalog_entry *entry = c->first;
    while (entry &&
           (entry->is_temporary != is_temporary || strcmp(entry->view.name.text, name) != 0))
        entry = entry->next;
    return entry;
}

static catalog_entry *find_preferring(const catalog *c, const char *name, bool is_temporary)
{
    catalog_entry *entry = find_exactly(c, name, is_temporary);
    return entry ? entry : find_exactly(c, name, !is_temporary);
}

const catalog_entry *catalog_find(const catalog *c, const char *name)
{
    return find_preferring(c, name, true);
}

void catalog_refuse_unknown(const catalog *c, ast_name name, const char *also_near,
                            diagnostics *found)
{
    suggestion nearest = {.wanted = name.text};
    if (also_near) suggestion_offer(&nearest, also_near);
    for (const catalog_entry *entry = c->first; entry; entry = entry->next)
        suggestion_offer(&nearest, entry->view.name.text);
    weir_error err;
    error_set(&err, WEIR_INVALID, name.at, "unknown table '%s'", name.text);
    suggestion_append(&nearest, &err);
    diagnostics_add(found, &err);
}

option_list options_merge(arena *a, option_list base, option_list changes)
{
    option_list merged = {0};
    for (int i = 0; i < base.count; i++)
        if (!option_find(changes, base.items[i].key))
            ARENA_PUSH(a, merged.items, merged.count, base.items[i]);
    for (int i = 0; i < changes.count; i++)
        ARENA_PUSH(a, merged.items, merged.count, changes.items[i]);
    return merged;
}

int table_find_column(const ast_table *table, const char *name)
{
    for (int i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name.text, name) == 0) return i;
    return -1;
}

/* ---- LIKE ---- */

static void merge_columns(arena *a, ast_table *merged, const ast_table *base, const ast_table *own,
                          diagnostics *found)
{
    like_rule rule = own->like_rules[LIKE_GENERATED];
    merged->columns = ARENA_ARRAY(a, ast_column, base->column_count + own->column_count);
    merged->column_count = 0;
    for (int i = 0; i < base->column_count; i++)
        if (!base->columns[i].computed || rule != LIKE_EXCLUDING)
            merged->columns[merged->column_count++] = base->columns[i];
    for (int i = 0; i < own->column_count; i++) {
        const ast_column *added = &own->columns[i];
        int same = table_find_column(merged, added->name.text);
        if (same < 0)
            merged->columns[merged->column_count++] = *added;
        else if (rule == LIKE_OVERWRITING && added->computed && merged->columns[same].computed)
            merged->columns[same] = *added;
        else
            diagnostics_refuse(found, added->name.at, "'%s' already has a column '%s'",
                               own->like.text, added->name.text);
    }
}

static void merge_options(arena *a, ast_table *merged, const ast_table *base, const ast_table *own,
                          diagnostics *found)
{
    like_rule rule = own->like_rules[LIKE_OPTIONS];
    if (rule == LIKE_EXCLUDING) return;
    merged->options = options_merge(a, base->options, own->options);
    for (int i = 0; rule == LIKE_INCLUDING && i < own->options.count; i++) {
        const option *given = &own->options.items[i];
        if (option_find(base->options, given->key))
            diagnostics_refuse(found, given->key_at,
                               "'%s' already has the option '%s'; use OVERWRITING OPTIONS",
                               own->like.text, given->key);
    }
}

static const ast_table *merge_like(arena *a, const ast_table *base, const ast_table *own,
                                   diagnostics *found)
{
    ast_table *merged = arena_copy(a, own, sizeof *own);
    merge_columns(a, merged, base, own, found);
    merge_options(a, merged, base, own, found);

    like_rule rule = own->like_rules[LIKE_WATERMARKS];
    if (base->watermark && own->watermark && rule == LIKE_INCLUDING)
        diagnostics_refuse(found, own->event_time.at,
                           "'%s' already has a WATERMARK; use OVERWRITING WATERMARKS",
                           own->like.text);
    if (!own->watermark && rule != LIKE_EXCLUDING) {
        merged->event_time = base->event_time;
        merged->watermark = base->watermark;
    }

    rule = own->like_rules[LIKE_CONSTRAINTS];
    if (base->primary_key.count && own->primary_key.count && rule == LIKE_INCLUDING)
        diagnostics_refuse(found, own->primary_key.items[0].at,
                           "'%s' already has a PRIMARY KEY; use EXCLUDING CONSTRAINTS",
                           own->like.text);
    if (!own->primary_key.count && rule != LIKE_EXCLUDING) merged->primary_key = base->primary_key;

    rule = own->like_rules[LIKE_PARTITIONS];
    if (base->partition_keys.count && own->partition_keys.count && rule == LIKE_INCLUDING)
        diagnostics_refuse(found, own->partition_keys.items[0].at,
                           "'%s' is already partitioned; use EXCLUDING PARTITIONS", own->like.text);
    if (!own->partition_keys.count && rule != LIKE_EXCLUDING)
        merged->partition_keys = base->partition_keys;
    return merged;
}

/* NULL if it is like something that is no sound table. */
static const ast_table *resolve_like(const catalog *c, const ast_table *own, diagnostics *found)
{
    if (!own->like.text) return own;
    const catalog_entry *base = catalog_find(c, own->like.text);
    if (!base)
        catalog_refuse_unknown(c, own->like, NULL, found);
    else if (!base->table)
        diagnostics_refuse(found, own->like.at, "LIKE takes a table, and '%s' is a view",
                           own->like.text);
    else if (base->table->column_count + own->column_count > SQL_MAX_NAMES)
        diagnostics_refuse(found, own->like.at, "there are more than %d columns", SQL_MAX_NAMES);
    else if (!base->is_broken)
        return merge_like(c->arena, base->table, own, found);
    return NULL;
}

/* ---- Statements ---- */

catalog_entry *catalog_create(catalog *c, const ast_statement *s, diagnostics *found)
{
    if (!s->name.text) return NULL;
    const catalog_entry *earlier = find_exactly(c, s->name.text, s->is_temporary);
    if (earlier && !s->is_conditional)
        diagnostics_refuse(found, s->name.at, "'%s' was already created, on line %d", s->name.text,
                           earlier->view.name.at.line);
    if (earlier) return NULL;
    if (c->count == SQL_MAX_NAMES) {
        diagnostics_refuse(found, s->name.at, "there are more than %d tables and views",
                           SQL_MAX_NAMES);
        return NULL;
    }

    catalog_entry *entry = ARENA_NEW(c->arena, catalog_entry, 1);
    entry->view = (ast_view){s->name, s->columns, s->query};
    entry->is_temporary = s->is_temporary;
    entry->is_broken = s->is_broken;
    if (s->kind == STATEMENT_CREATE_TABLE) {
        const ast_table *merged = s->is_broken ? NULL : resolve_like(c, &s->table, found);
        entry->table = merged ? merged : &s->table;
        entry->is_broken = !merged;
    }
    entry->next = c->first;
    c->first = entry;
    c->count++;
    return entry;
}

void catalog_drop(catalog *c, const ast_statement *s, diagnostics *found)
{
    const catalog_entry *entry = find_preferring(c, s->name.text, s->is_temporary);
    if (!entry) {
        if (!s->is_conditional) catalog_refuse_unknown(c, s->name, NULL, found);
        return;
    }
    if ((s->kind == STATEMENT_DROP_TABLE) != (entry->table != NULL)) {
        if (!s->is_conditional)
            diagnostics_refuse(found, s->name.at, "'%s' is a %s", s->name.text,
                               entry->table ? "table; use DROP TABLE" : "view; use DROP VIEW");
        return;
    }
    catalog_entry **link = &c->first;
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    c->count--;
}
