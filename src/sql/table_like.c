/* Tables that are declared LIKE others. */
#include "sql/catalog.h"
#include "sql/limits.h"

static like_rule rule_for(const ast_table *own, const ast_column *c)
{
    if (column_is_stored(c)) return LIKE_INCLUDING;
    return own->like_rules[c->computed ? LIKE_GENERATED : LIKE_METADATA];
}

static void merge_columns(arena *a, ast_table *merged, const ast_table *base, const ast_table *own,
                          diagnostics *found)
{
    for (int i = 0; i < base->column_count; i++)
        if (rule_for(own, &base->columns[i]) != LIKE_EXCLUDING)
            table_add_column(a, merged, base->columns[i]);
    for (int i = 0; i < own->column_count; i++) {
        const ast_column *added = &own->columns[i];
        int same = table_find_column(merged, added->name.text);
        if (same < 0)
            table_add_column(a, merged, *added);
        else if (rule_for(own, added) == LIKE_OVERWRITING &&
                 !column_is_stored(&merged->columns[same]) &&
                 !added->computed == !merged->columns[same].computed)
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
    bool clashes = merged->options.count < base->options.count + own->options.count;
    for (int i = 0; clashes && rule == LIKE_INCLUDING && i < own->options.count; i++) {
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
    ast_table *merged = table_without_columns(a, own);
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
        merged->watermark_text = base->watermark_text;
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

const ast_table *table_resolve_like(const catalog *c, const ast_table *own, diagnostics *found)
{
    if (!own->like.text) return own;
    const catalog_entry *base = catalog_find(c, own->like);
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
