/* The FROM clause. */
#include "sql/bind_join.h"
#include "sql/match.h"

/* Applies the item's alias to its own columns, which are those from `first` on. */
static relation *apply_alias(binder *b, relation *r, int first, const ast_from *from)
{
    if (!r || !relation_rename(b, r, first, from->column_aliases)) return NULL;
    const char *table = from->alias.text;
    if (!table && from->kind == FROM_TABLE) table = from->table.name.text;
    for (int i = first; table && i < r->count; i++) {
        /* An alias of a whole join hides the names of its sides. */
        if (r->columns[i].is_merged) r->columns[i].name = NULL;
        r->columns[i].table = table;
        r->columns[i].space = from->alias.text ? NULL : from->table.name.space;
    }
    relation_forget_names(r);
    return r;
}

/* ---- Tables and views ---- */

static relation *use_view(binder *b, const ast_table_use *use, const ast_view *view,
                          const local_views *in_sight)
{
    if (use->options.count)
        binder_refuse(b, use->options.items[0].key_at, "OPTIONS is for tables, and '%s' is a view",
                      use->name.text);
    const struct correlation *around = b->correlation;
    b->correlation = in_sight ? in_sight->correlation : NULL;
    relation *r = bind_view(b, view, in_sight);
    b->correlation = around;
    return r;
}

/* The last of that name, or NO_NAME. */
static int find_local_view(const local_views *local, str name)
{
    const name_index *names = &local->with->names;
    int i = NO_NAME;
    while (name_index_next(names, name, &i))
        if (i < local->count && str_equal(names->names[i], name)) break;
    return i;
}

static relation *bind_named(binder *b, const ast_table_use *use)
{
    const local_views *in_sight = use->name.space->is_written ? NULL : b->local_views;
    for (const local_views *local = in_sight; local; local = local->outer) {
        local_views earlier = *local;
        earlier.count = find_local_view(local, str_of(use->name.text));
        if (earlier.count != NO_NAME)
            return use_view(b, use, &local->with->views[earlier.count], &earlier);
    }

    const catalog_entry *entry = catalog_find(b->catalog, use->name);
    if (entry && entry->is_broken) return NULL;
    if (entry)
        return entry->table ? bind_scan(b, entry, use) : use_view(b, use, &entry->view, NULL);

    suggestion nearest = {.wanted = use->name.text};
    for (const local_views *local = in_sight; local; local = local->outer)
        for (int i = local->count - 1; i >= 0; i--)
            suggestion_offer(&nearest, local->with->views[i].name.text);
    catalog_refuse_unknown(b->catalog, use->name, nearest.best, b->found);
    b->gave_up |= b->found->count >= SQL_MAX_PROBLEMS;
    return NULL;
}

/* ---- UNNEST ---- */

static relation *bind_unnest(binder *b, relation *input, const ast_from *from, bool keeps_empty)
{
    scope s = query_scope_of(input, "UNNEST");
    const expr *collection = bind_expr(b, &s, from->collection);
    if (!collection) return NULL;
    const type *t = collection->type;
    if (t->storage != STORAGE_NESTED || t->kind == TYPE_ROW)
        return binder_refuse(b, from->collection->at,
                             "UNNEST takes an ARRAY, MAP or MULTISET, not %s",
                             type_name(b->arena, t));

    field *added = NULL;
    int count = 0;
    const type *element = t->fields[0].type;
    if (t->kind == TYPE_MAP) {
        ARENA_PUSH(b->arena, added, count, (field){"KEY", element});
        ARENA_PUSH(b->arena, added, count, (field){"VALUE", t->fields[1].type});
    } else if (element->kind == TYPE_ROW) {
        for (int i = 0; i < element->field_count; i++)
            ARENA_PUSH(b->arena, added, count, element->fields[i]);
    } else {
        const char *name = from->alias.text ? from->alias.text : "EXPR$0";
        ARENA_PUSH(b->arena, added, count, (field){name, element});
    }
    if (from->with_ordinality)
        ARENA_PUSH(b->arena, added, count, (field){"ORDINALITY", type_simple(TYPE_INT)});

    relation *r = relation_extend(b, NODE_UNNEST, input, added, count, from->at);
    r->node->unnest =
        (unnest_node){collection, keeps_empty, .with_ordinality = from->with_ordinality};
    return apply_alias(b, r, input->count, from);
}

static bool is_always_true(const expr *e)
{
    return e->kind == EXPR_LITERAL && !e->literal.is_null && e->literal.as_bool;
}

relation *bind_join_unnest(binder *b, relation *left, const ast_join *join, place at)
{
    const ast_expr *collection = join->right->collection;
    const char *name = collection->is_in_from ? collection->name : "UNNEST";
    if (join->kind > JOIN_LEFT || join->is_natural || join->using.count)
        return binder_refuse(b, at, "%s goes with CROSS JOIN, or with LEFT JOIN ... ON TRUE", name);
    relation *r = bind_unnest(b, left, join->right, join->kind == JOIN_LEFT);
    if (!r) return NULL;
    scope s = query_scope_of(r, "ON");
    const expr *condition = bind_condition(b, &s, "ON", join->condition);
    if (!condition || is_always_true(condition)) return r;
    if (join->kind == JOIN_LEFT)
        binder_refuse(b, join->condition->at,
                      "LEFT JOIN %s takes only ON TRUE; put the condition in WHERE", name);
    return relation_filter(b, r, condition, join->condition->at);
}

/* ---- The whole ---- */

static relation *bind_compound(binder *b, const ast_from *from)
{
    if (!binder_descend(b)) return NULL;
    relation *r;
    if (from->kind == FROM_JOIN) {
        r = bind_join(b, &from->join, from->at);
    } else if (from->kind == FROM_MATCH) {
        r = bind_match(b, from->match, from->at);
    } else {
        r = bind_from(b, from->window.data);
        if (r) r = bind_window(b, r, &from->window, from->at);
    }
    b->depth--;
    return r;
}

relation *bind_from(binder *b, const ast_from *from)
{
    switch (from->kind) {
    case FROM_TABLE: return apply_alias(b, bind_named(b, &from->table), 0, from);
    case FROM_QUERY: return apply_alias(b, bind_query(b, from->query), 0, from);
    case FROM_WINDOW:
    case FROM_MATCH:
    case FROM_JOIN: return apply_alias(b, bind_compound(b, from), 0, from);
    case FROM_UNNEST: return bind_unnest(b, relation_single_row(b, from->at), from, false);
    case FROM_INVALID: break;
    }
    return NULL;
}
