/* The lookup join: by key where the source can do that, and else in the whole table. */
#include "connectors/connector.h"
#include "sql/bind_as_of.h"

static bool take_fetched_keys(joining *j, lookup_node *join, const type *stored)
{
    arena *a = j->binder->arena;
    bool *is_wanted = ARENA_ARRAY(a, bool, stored->field_count);
    for (int i = 0; i < stored->field_count; i++)
        is_wanted[i] = stored->fields[i].type->storage != STORAGE_NESTED;
    const expr **asked = as_of_take_keys(j, stored, is_wanted);
    for (int i = 0; i < stored->field_count; i++)
        if (asked[i])
            ARENA_PUSH(a, join->terms.keys, join->terms.key_count,
                       (join_key){.sides = {asked[i], expr_column(a, i, stored->fields[i].type)}});
    join->terms.guards[LEFT] = as_of_take_guard(j);
    join->terms.rest = condition_join(a, "AND", j->parts);
    return join->terms.key_count;
}

static void split_for_whole_table(const joining *j, join_terms *terms)
{
    *terms = join_split(j->binder->arena, j->parts, j->left->count);
    terms->guards[RIGHT] = view_substitute(j->binder, terms->guards[RIGHT], j->view.columns);
    for (join_key *key = terms->keys; key < terms->keys + terms->key_count; key++)
        key->sides[RIGHT] = view_substitute(j->binder, key->sides[RIGHT], j->view.columns);
}

static bool choose_access(joining *j, const scan_node *scan, lookup_node *join)
{
    binder *b = j->binder;
    const char *name = scan->table->name;
    lookup_options options = lookup_read_options(scan->table, b->found);
    join->options = arena_copy(b->arena, &options, sizeof options);
    join->fetches = scan->source->open_lookup && options.cache != CACHE_FULL;
    if (scan->source->is_changelog)
        return binder_refuse(b, j->at,
                             "'%s' is a changelog, so it cannot be looked up; join it as of an "
                             "event time, or with no FOR SYSTEM_TIME",
                             name);
    if (!join->fetches && !scan->source->bounded)
        return binder_refuse(b, j->at,
                             "'%s' never ends, so it cannot be looked up; join it as of an event "
                             "time, or use files that are read again by 'lookup.join.cache.ttl'",
                             name);
    if (!join->fetches)
        split_for_whole_table(j, &join->terms);
    else if (!take_fetched_keys(j, join, scan->table->row))
        return binder_refuse(b, j->at,
                             "a lookup needs an equality on a stored column of '%s' in its ON; "
                             "'lookup.cache' = 'FULL' reads the table whole instead",
                             name);
    return true;
}

relation *bind_lookup_join(joining *j, place at)
{
    binder *b = j->binder;
    if (j->view.base->kind != NODE_SCAN)
        return binder_refuse(b, j->at,
                             "as of a processing time, only a table can be looked up, or a view "
                             "that filters and computes its rows; leave out FOR SYSTEM_TIME");
    scan_node scan = j->view.base->scan;
    lookup_node *join = ARENA_NEW(b->arena, lookup_node, 1);
    view_see_through(b, &j->view, scan.columns);
    if (scan.source && !choose_access(j, &scan, join)) return NULL;
    join->terms.guards[RIGHT] = condition_and(b->arena, j->view.filter, join->terms.guards[RIGHT]);
    join->keeps_unmatched = j->keeps_unmatched;
    join->scan = plan_node_new(b->arena, NODE_SCAN, NULL, j->right->node->row, j->at);
    join->scan->scan = (scan_node){scan.table, scan.source, .columns = j->view.columns};

    relation *r = relation_extend(b, NODE_LOOKUP_JOIN, j->left, j->right->node->row->fields,
                                  j->right->count, at);
    r->node->lookup = join;
    return as_of_with_traits(j, r);
}
