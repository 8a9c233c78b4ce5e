/* Puts a NODE_FOLD after the sources and before the sinks that need one. */
#include "sql/bind_changes.h"

#include "connectors/connector.h"
#include "plan/fold.h"

relation *bind_fold(binder *b, const relation *input, fold_node fold, place at)
{
    relation *r = relation_extend(b, NODE_FOLD, input, NULL, 0, at);
    fold.ttl_ms = binder_ttl_ms(b);
    r->node->fold = arena_copy(b->arena, &fold, sizeof fold);
    r->node->updating = b->streaming;
    return r;
}

relation *bind_changes_of(binder *b, relation *scan)
{
    plan_node *node = scan->node;
    const table_source *source = node->scan.source;
    if (!source || !source->is_changelog) return scan;
    node->updating = true;
    bool needs_last_rows = source->is_upsert || b->settings->has_duplicate_changes;
    if (b->streaming && !needs_last_rows) return scan;

    bool *is_key = ARENA_NEW(b->arena, bool, scan->count);
    if (scan_mark_key(b->arena, node, is_key))
        return bind_fold(b, scan, (fold_node){FOLD_LAST, .is_key = is_key}, node->at);
    if (needs_last_rows)
        binder_refuse(b, node->at, "'%s' needs a PRIMARY KEY, %s", source->table->name,
                      source->is_upsert ? "since it holds upserts"
                                        : "since 'table.exec.source.cdc-events-duplicate' is set");
    is_key = plan_steady_columns(b->arena, node);
    for (int i = 0; i < scan->count; i++) is_key[i] &= node->scan.columns[i]->kind == EXPR_COLUMN;
    return bind_fold(b, scan, (fold_node){FOLD_SUM, .is_key = is_key}, node->at);
}

static void refuse_updates(binder *b, const table_sink *sink, place at)
{
    const char *name = sink->table->name;
    if (sink->kind == SINK_UPSERT)
        binder_refuse(b, at,
                      "this query updates rows that it has already given, so '%s' (%s) needs a "
                      "PRIMARY KEY (...) NOT ENFORCED to find them by",
                      name, sink->description);
    else
        binder_refuse(b, at,
                      "this query updates rows that it has already given, but '%s' (%s) can only "
                      "append; write to 'print', in the format 'debezium-json', or to a 'jdbc' "
                      "table with a PRIMARY KEY, or group by a window, %s",
                      name, sink->description, binder_batch_advice(b));
}

relation *bind_changes_for(binder *b, relation *rows, const table_sink *sink, place at)
{
    if (!sink || !rows->node->updating) return rows;
    const table_def *table = sink->table;
    if (sink->kind == SINK_APPEND || (sink->kind == SINK_UPSERT && !table->primary_key_count))
        refuse_updates(b, sink, at);
    if (!table->primary_key_count || sink->key_use == KEY_IS_IGNORED) return rows;

    bool *is_key = ARENA_NEW(b->arena, bool, rows->count);
    for (int i = 0; i < table->primary_key_count; i++) is_key[table->primary_key[i]] = true;
    keying found = plan_keying(b->arena, rows->node, is_key);
    bool is_needed = sink->key_use == KEY_GIVES_UPSERTS ? found == NOT_KEYED : found != KEYED;
    int chosen = b->settings->materializing;
    if (chosen == MATERIALIZE_NEVER || (chosen == MATERIALIZE_AS_NEEDED && !is_needed))
        return sink->kind == SINK_UPSERT
                   ? bind_fold(b, rows, (fold_node){FOLD_UPSERTS, .is_key = is_key}, at)
                   : rows;
    bool *is_identity = plan_steady_columns(b->arena, rows->node);
    for (int i = 0; i < rows->count; i++) is_identity[i] |= is_key[i];
    bool retracts = sink->kind == SINK_RETRACT && sink->key_use == KEY_IS_KEPT;
    return bind_fold(b, rows,
                     (fold_node){FOLD_MATERIALIZE, is_key, is_identity, .retracts = retracts}, at);
}
