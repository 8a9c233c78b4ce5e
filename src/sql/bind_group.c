/* GROUP BY, aggregate calls and DISTINCT. */
#include "sql/bind_group.h"

#include "expr/subquery.h"
#include "expr/user/user_function.h"
#include "sql/bind_window.h"
#include "sql/build.h"
#include "sql/correlation.h"

/* An aggregate node in the making. */
typedef struct grouping {
    relation *input;
    aggregate_node node; /* gets its keys last */
    expr_set keys;
    hash_index call_index;
    const ast_expr *window_key; /* the call of TUMBLE, HOP or SESSION in GROUP BY, or NULL */
    int first_window_key;       /* where its columns are among the keys */
    key_sets sets;
    expansion expanded; /* if there are several sets */
} grouping;

bool is_aggregate(const ast_expr *e)
{
    if (e->kind != AST_CALL || e->over) return false;
    return e->user ? !e->user->is_broken && e->user->function->kind == USER_AGGREGATE
                   : aggregate_exists(e->name);
}

bool is_grouping_call(const ast_expr *e)
{
    return ast_calls(e, "GROUPING") || ast_calls(e, "GROUPING_ID") || ast_calls(e, "GROUP_ID");
}

/* ---- Keys ---- */

static bool add_window_keys(binder *b, grouping *g)
{
    ast_window window;
    if (!read_group_window(b, g->window_key, &window)) return false;
    int first = g->input->count;
    g->input = bind_window(b, g->input, &window, g->window_key->at);
    if (g->input->columns[first].failed) return false;
    if (window.kind == WINDOW_SESSION) {
        window_node *sessions = &g->input->node->window;
        sessions->partition_count = g->keys.list.count;
        sessions->partition =
            arena_copy(b->arena, g->keys.list.items, sizeof(expr *) * (size_t)g->keys.list.count);
    }
    g->first_window_key = g->keys.list.count;
    for (int i = 0; i < WINDOW_COLUMN_COUNT; i++)
        expr_set_add(b->arena, &g->keys, relation_reference(b, g->input, first + i));
    return true;
}

static bool bind_keys(binder *b, grouping *g, const scope *rows, const ast_group *group,
                      known_exprs *known)
{
    bool is_whole = true;
    int *places = ARENA_ARRAY(b->arena, int, group->keys.count);
    for (int i = 0; i < group->keys.count; i++) {
        const ast_expr *given = group->keys.items[i];
        places[i] = NO_COLUMN;
        if (group_window_kind(given) != WINDOW_NONE) {
            if (g->window_key) binder_refuse(b, given->at, "GROUP BY takes only one window");
            is_whole = is_whole && !g->window_key;
            g->window_key = given;
            continue;
        }
        const expr *key = bind_expr(b, rows, given);
        is_whole = is_whole && key;
        if (!key) continue;
        places[i] = expr_set_add(b->arena, &g->keys, key);
        known_add_form(b, known, rows->names, (known_expr){given, places[i]});
    }
    g->sets = key_sets_of(b, group, places, g->keys.list.count);
    return is_whole;
}

/* Its value depends only on the set, so it is one more key. Gives its column, or NO_COLUMN. */
static int add_grouping_call(binder *b, grouping *g, const scope *s, const ast_expr *e)
{
    const int most = 63;
    bool numbers_copies = ast_calls(e, "GROUP_ID");
    if (numbers_copies ? e->args.count : !e->args.count || e->args.count > most) {
        binder_refuse(b, e->at, "%s takes %s", e->name,
                      numbers_copies ? "no arguments" : "1 to 63 keys of GROUP BY");
        return NO_COLUMN;
    }
    int *places = ARENA_ARRAY(b->arena, int, e->args.count);
    for (int i = 0; i < e->args.count; i++) {
        const known_expr *key = known_by_form(&s->keys, s->names, e->args.items[i]);
        if (!key) {
            binder_refuse(b, e->args.items[i]->at, "%s takes only keys of GROUP BY", e->name);
            return NO_COLUMN;
        }
        places[i] = key->column;
    }
    const expr *value =
        grouping_value(b, g->sets, g->expanded.set_number, places, e->args.count, e->at);
    return value ? expr_set_add(b->arena, &g->keys, value) : NO_COLUMN;
}

/* The column of GROUPING, TUMBLE_START or the like; or NO_COLUMN. */
static int place_key_call(binder *b, grouping *g, const scope *rows, const scope *s,
                          const ast_expr *e)
{
    if (is_grouping_call(e)) return add_grouping_call(b, g, s, e);
    bool matches = group_window_matches(b, rows, g->window_key, e);
    return matches ? g->first_window_key + group_window_part(e) : NO_COLUMN;
}

/* ---- Calls ---- */

bool bind_aggregate_call(binder *b, const scope *rows, const ast_expr *e, aggregate_call *call)
{
    scope inside = *rows;
    inside.clause = "another aggregate";
    bool counts_rows =
        ast_calls(e, "COUNT") && e->args.count == 1 && e->args.items[0]->kind == AST_STAR;
    ast_exprs given = counts_rows ? (ast_exprs){0} : e->args;
    const expr **args = bind_exprs(b, &inside, given);
    const expr *filter = bind_condition(b, rows, "FILTER", e->filter);
    if (!args) return false;
    weir_error err;
    weir_status status =
        e->user ? aggregate_call_init_user(&b->env, e->user->function, args, given.count,
                                           e->distinct, call, &err)
                : aggregate_call_init(&b->env, e->name, args, given.count, e->distinct, call, &err);
    if (status != WEIR_OK) {
        binder_report(b, e->at, &err);
        return false;
    }
    call->filter = filter;
    if (e->ignores_nulls) call->keeps_nulls = false;
    return true;
}

static bool reads_only_outer_columns(const binder *b, const expr *e)
{
    if (!e || expr_reads_any(e, (column_range){0, INT32_MAX})) return false;
    const correlation *c = b->correlation;
    while (c && !expr_mark_outer_columns(e, c->number, NULL)) c = c->outer;
    return c;
}

/* Its number among the calls, or NO_COLUMN. */
static int add_call(binder *b, grouping *g, const scope *rows, const ast_expr *e)
{
    aggregate_call call = {0};
    if (!bind_aggregate_call(b, rows, e, &call)) return NO_COLUMN;
    if (reads_only_outer_columns(b, call.argument))
        binder_refuse(b, e->at,
                      "this %s reads only the columns of an outer query; compute it in that query, "
                      "in a subquery of its FROM",
                      e->name);
    uint64_t hash = aggregate_call_hash(&call);
    FOR_EACH_HASHED (i, &g->call_index, hash)
        if (aggregate_call_equal(&g->node.calls[i], &call)) return i;
    ARENA_PUSH(b->arena, g->node.calls, g->node.call_count, call);
    hash_index_add(b->arena, &g->call_index, hash);
    return g->node.call_count - 1;
}

/* ---- Grouping sets ---- */

/* A group by all of the keys is needed anyway, and the others can be made from those. */
static bool can_roll_up(const binder *b, const grouping *g)
{
    for (int i = 0; i < g->node.call_count; i++)
        if (!aggregate_call_merges(&g->node.calls[i])) return false;
    return !b->streaming && !g->window_key && key_sets_have_whole(g->sets);
}

/* Then groups are repeated for each set, and not rows. */
static void group_by_all_keys(binder *b, grouping *g, place at)
{
    int key_count = g->keys.list.count;
    aggregate_node finest = {g->keys.list.items, .key_count = key_count};
    for (int i = 0; i < g->node.call_count; i++)
        ARENA_PUSH(b->arena, finest.calls, finest.call_count,
                   aggregate_call_for_part(b->arena, g->node.calls[i]));
    g->input = relation_aggregate(b, g->input, finest, at);
    g->keys.list = (expr_list){0};
    build_add_columns(b, &g->keys.list, g->input, 0, key_count);
    for (int i = 0; i < g->node.call_count; i++)
        g->node.calls[i] =
            aggregate_call_merging(&g->node.calls[i], build_column(b, g->input, key_count + i));
}

static void expand_sets(binder *b, grouping *g, place at)
{
    if (can_roll_up(b, g)) group_by_all_keys(b, g, at);
    bool keeps_totals = !b->streaming && !g->window_key;
    g->expanded = relation_expand(b, g->input, g->keys.list.items, g->sets, keeps_totals, at);
    g->input = g->expanded.rows;
    g->keys = expr_set_of(b->arena, g->keys.list);
    expr_set_add(b->arena, &g->keys, g->expanded.set_number);
    for (aggregate_call *call = g->node.calls; call < g->node.calls + g->node.call_count; call++)
        call->filter = condition_and(b->arena, g->expanded.is_real, call->filter);
}

/* ---- The node ---- */

/* Whether each row of a changelog tells the watermark that it met, so that it can be found late. */
static bool has_watermarks(const plan_node *node)
{
    if (!node->updating) return true;
    if (node->kind == NODE_RANK && !node->rank.passes_event_time) return false;
    /* A window that fires again holds its watermark back until it is done, so it is never late. */
    if (node->kind == NODE_AGGREGATE) return node->aggregate.window.kind != WINDOW_NONE;
    if (node->kind == NODE_JOIN) return false;
    for (int i = 0; i < node->input_count; i++)
        if (!has_watermarks(node->inputs[i])) return false;
    return true;
}

/* Whether a window can wait for its updates, and then close. If not, it is a key like any other. */
static bool closes_on_updates(binder *b, const relation *input, const window_spec *window, place at)
{
    bool closes = has_watermarks(input->node);
    if (window->is_processing_time)
        binder_refuse(b, at,
                      "a window of processing time cannot group rows that are updated later");
    else if (window->kind == WINDOW_SESSION && !closes)
        binder_refuse(b, at, "sessions cannot group the updates of a GROUP BY or a join");
    return closes;
}

static relation *finish(binder *b, const relation *input, aggregate_node *node,
                        int first_window_key, place at)
{
    int count = node->key_count + node->call_count;
    field *fields = ARENA_ARRAY(b->arena, field, count);
    for (int i = 0; i < node->key_count; i++) {
        const expr *key = node->keys[i];
        fields[i] = key->kind == EXPR_COLUMN ? input->node->row->fields[key->column]
                                             : (field){NULL, key->type};
    }
    for (int i = 0; i < node->call_count; i++)
        fields[node->key_count + i] = (field){NULL, node->calls[i].type};
    relation *r = relation_new(b, NODE_AGGREGATE, input, fields, count, at);
    for (int i = 0; i < node->key_count; i++)
        r->columns[i] =
            relation_derive_column(input, (output_column){node->keys[i], fields[i].name, at});

    /* The older form's own window wins over one that the other keys hold. */
    int skipped = first_window_key;
    const window_spec *origin;
    node->window = relation_attached_window(input, skipped ? node->keys + skipped : node->keys,
                                            node->key_count - skipped, &origin);
    if (origin && input->node->updating && !closes_on_updates(b, input, origin, at)) {
        node->window = (window_spec){.kind = WINDOW_NONE};
        origin = NULL;
    }
    relation_keep_only_window(r, origin);
    r->node->aggregate = *node;
    if (origin) bind_firing(b, r, at);
    r->node->updating |= b->streaming && !origin && node->call_count > 0;
    return r;
}

relation *relation_aggregate(binder *b, const relation *input, aggregate_node node, place at)
{
    return finish(b, input, &node, 0, at);
}

bool bind_grouping(binder *b, scope *s, const ast_group *group, ast_exprs calls, place at)
{
    grouping g = {.input = s->row};
    scope rows = *s;
    rows.clause = "GROUP BY";
    bool is_whole = bind_keys(b, &g, &rows, group, &s->keys);
    int *numbers = ARENA_ARRAY(b->arena, int, calls.count);
    for (int i = 0; i < calls.count; i++)
        numbers[i] =
            is_aggregate(calls.items[i]) ? add_call(b, &g, &rows, calls.items[i]) : NO_COLUMN;
    if (g.sets.count > 1) expand_sets(b, &g, at);
    if ((g.window_key && !add_window_keys(b, &g)) || !is_whole) return false;

    /* The keys come before the results, so all must be there first. */
    for (const ast_expr **e = calls.items; e < calls.items + calls.count; e++)
        if (!is_aggregate(*e))
            known_add_identity(b, &s->calls, (known_expr){*e, place_key_call(b, &g, &rows, s, *e)});
    for (int i = 0; i < calls.count; i++) {
        int column = numbers[i] == NO_COLUMN ? NO_COLUMN : g.keys.list.count + numbers[i];
        known_add_identity(b, &s->calls, (known_expr){calls.items[i], column});
    }
    /* One group with nothing to compute still has to be a row. */
    if (!g.keys.list.count && !g.node.call_count)
        build_aggregate_call(b, &g.node, "COUNT", NULL, NULL);
    g.node.keys = g.keys.list.items;
    g.node.key_count = g.keys.list.count;
    const ast_from *from = s->source->from;
    g.node.has_own_ttl = b->streaming && from && from->has_state_ttl;
    g.node.own_ttl_ms = g.node.has_own_ttl ? from->state_ttl_ms : 0;
    s->row = finish(b, g.input, &g.node, g.first_window_key, at);
    s->subqueries = NULL;
    s->is_grouped = true;
    return true;
}

relation *bind_distinct(binder *b, relation *input, place at)
{
    expr_list keys = {0};
    build_add_columns(b, &keys, input, 0, input->count);
    relation *r =
        relation_aggregate(b, input, (aggregate_node){keys.items, .key_count = keys.count}, at);
    for (int i = 0; i < input->count; i++) r->columns[i].at = input->columns[i].at;
    return r;
}
