/* The temporal join: where its versions come from, and what is done before and after it. */
#include "plan/fold.h"
#include "plan/rank.h"
#include "sql/bind_as_of.h"
#include "sql/build.h"

/* Which columns of the view's base tell its versions apart. */
typedef struct versioning {
    int *key;
    int key_count;
    int time;
    bool skips_overtaken;
} versioning;

static bool version_table(const joining *j, versioning *out)
{
    binder *b = j->binder;
    const plan_node *scan = j->view.base;
    const table_def *table = scan->scan.table;
    const int *places = scan_place_stored(b->arena, scan);
    for (int k = 0; k < table->primary_key_count; k++)
        ARENA_PUSH(b->arena, out->key, out->key_count, places[table->primary_key[k]]);
    for (int i = 0; i < j->view.count; i++)
        if (j->right->columns[i].time == TIME_EVENT && j->view.columns[i]->kind == EXPR_COLUMN)
            out->time = j->view.columns[i]->column;
    if (!table->primary_key_count)
        return binder_refuse(b, j->at,
                             "'%s' has no PRIMARY KEY, so it has no versions; declare one, or join "
                             "a view that keeps the last row of each key by ROW_NUMBER()",
                             table->name);
    if (out->time == NO_COLUMN)
        return binder_refuse(b, j->at, "versions need an event time: a column with a WATERMARK");
    return true;
}

/* The last row of each key is, at each time, the last up to then: so the rank itself can go. */
static bool version_deduplication(joining *j, versioning *out)
{
    binder *b = j->binder;
    plan_node *node = j->view.base;
    const rank_node *rank = &node->rank;
    if (node->kind != NODE_RANK || rank->call_count || rank->first != 1 || rank->last != 1 ||
        rank->order_count != 1 || !rank->is_by_event_time || !rank->partition_count)
        return binder_refuse(b, j->at,
                             "only a table with a PRIMARY KEY and a WATERMARK has versions, or a "
                             "view that keeps one row of each key by ROW_NUMBER() over event time");
    *out = (versioning){rank->partition, rank->partition_count, .time = rank->order->column};
    if (!rank_keeps_latest(rank) || node->inputs[0]->updating) return true;
    const expr **columns = node_references(b->arena, node->inputs[0], 1);
    columns[node->inputs[0]->row->field_count] = build_bigint(b, 1);
    view_see_through(b, &j->view, columns);
    j->view.base = node->inputs[0];
    out->skips_overtaken = b->streaming;
    return true;
}

/* The view's columns, then whether the view has the row, then the time and the key. A version that
 * the view leaves out still ends the one before it. */
static plan_node *project_versions(const joining *j, const versioning *by)
{
    binder *b = j->binder;
    const flat_view *view = &j->view;
    const expr **base = node_references(b->arena, view->base, 0);
    expr_list all = {0};
    for (int i = 0; i < view->count; i++) {
        const expr *e = view->columns[i];
        expr_list_add(b->arena, &all,
                      view->filter && expr_can_fail(e) ? build_when(b, j->at, view->filter, e) : e);
    }
    expr_list_add(b->arena, &all, view->filter ? view->filter : build_boolean(b, true));
    expr_list_add(b->arena, &all, base[by->time]);
    for (int k = 0; k < by->key_count; k++) expr_list_add(b->arena, &all, base[by->key[k]]);

    const char **names = ARENA_ARRAY(b->arena, const char *, all.count);
    for (int i = 0; i < all.count; i++)
        names[i] = i < view->count    ? j->right->node->row->fields[i].name
                   : i == view->count ? "$is_there"
                                      : view->base->row->fields[all.items[i]->column].name;
    return plan_project_new(b->arena, view->base, all.items, names, all.count);
}

static bool take_version_keys(joining *j, const versioning *by, join_terms *terms)
{
    binder *b = j->binder;
    const type *base = j->view.base->row;
    bool *is_key = ARENA_NEW(b->arena, bool, base->field_count);
    for (int k = 0; k < by->key_count; k++) is_key[by->key[k]] = true;
    const expr **asked = as_of_take_keys(j, base, is_key);
    for (int k = 0; k < by->key_count; k++) {
        const field *part = &base->fields[by->key[k]];
        join_key key = {
            .sides = {[VERSIONS] = expr_column(b->arena, j->view.count + 2 + k, part->type),
                      [ASKING] = asked[by->key[k]]}};
        if (!key.sides[ASKING])
            return binder_refuse(b, j->at,
                                 "a temporal join needs an equality on each column of the key in "
                                 "its ON, and has none on '%s'",
                                 part->name);
        ARENA_PUSH(b->arena, terms->keys, terms->key_count, key);
    }
    terms->guards[ASKING] = as_of_take_guard(j);
    return true;
}

/* There is one version at most, so the rest of the condition can wait until after the join. */
static relation *apply_rest(joining *j, relation *joined, place at)
{
    binder *b = j->binder;
    int count = j->both->count;
    const expr *is_there = relation_reference(b, joined, count);
    const expr *rest = condition_join(b->arena, "AND", j->parts);
    if (rest && (j->keeps_unmatched || j->view.filter)) rest = build_when(b, j->at, is_there, rest);
    if (!rest && j->view.filter) rest = is_there;
    if (rest && j->keeps_unmatched) {
        output_column *judged = relation_outputs(b, joined, count, 1);
        judged[count] = (output_column){rest, .at = at};
        joined = relation_project(b, joined, judged, count + 1);
    } else {
        joined = relation_filter(b, joined, rest, at);
    }
    output_column *outputs = relation_outputs(b, joined, count, 0);
    for (int i = j->left->count; rest && j->keeps_unmatched && i < count; i++)
        outputs[i].value =
            build_when(b, j->at, relation_reference(b, joined, count), outputs[i].value);
    return as_of_with_traits(j, relation_project(b, joined, outputs, count));
}

relation *bind_temporal_join(joining *j, const expr *time, place at)
{
    binder *b = j->binder;
    versioning by = {.time = NO_COLUMN};
    if (!(j->view.base->kind == NODE_SCAN ? version_table(j, &by) : version_deduplication(j, &by)))
        return NULL;
    const type *version_time = j->view.base->row->fields[by.time].type;
    if (version_time->kind != time->type->kind)
        return binder_refuse(b, j->at, "the versions are by a %s, so they cannot be as of a %s",
                             type_name(b->arena, version_time), type_name(b->arena, time->type));
    temporal_node join = {
        .times = {[VERSIONS] = bind_milliseconds(
                      b, expr_column(b->arena, j->view.count + 1, version_time), at),
                  [ASKING] = bind_milliseconds(b, time, at)},
        .keeps_unmatched = j->keeps_unmatched,
        .skips_overtaken = by.skips_overtaken,
        .ttl_ms = binder_ttl_ms(b),
    };
    if (!take_version_keys(j, &by, &join.terms)) return NULL;

    plan_node *versions = project_versions(j, &by);
    relation *r = relation_extend(b, NODE_TEMPORAL_JOIN, j->left, versions->row->fields,
                                  versions->row->field_count, at);
    r->height = MAX(r->height, j->right->height + 1);
    r->node->inputs[VERSIONS] = versions;
    ARENA_PUSH(b->arena, r->node->inputs, r->node->input_count, j->left->node);
    r->node->first_input_is_read_first = !b->streaming;
    r->node->temporal = arena_copy(b->arena, &join, sizeof join);
    return apply_rest(j, r, at);
}
