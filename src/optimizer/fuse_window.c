/* Fuses a GROUP BY with the window function below it, so that a row updates one slice and is not
 * copied for each of its windows. Filters, projections and UNNEST may lie between the two, as long
 * as they only pass the window's columns on. They are rebuilt without those. */
#include "expr/list.h"
#include "optimizer/rules.h"

#define NO_PART (-1)

/* A node of the chain, as it is without the window. */
typedef struct stripped {
    plan_node *node;
    const window_node *window;
    /* By column of the original node: its value here, or else which window column it was. */
    const expr **values;
    int *parts;
    int width;
    /* The window's time, then its partition keys, as they are here. */
    const expr **carried;
} stripped;

static bool reads_window(const stripped *s, const expr *e)
{
    if (e->kind == EXPR_COLUMN) return s->parts[e->column] != NO_PART;
    for (int i = 0; i < e->arg_count; i++)
        if (reads_window(s, e->args[i])) return true;
    return false;
}

static int part_of(const stripped *s, const expr *e)
{
    return e->kind == EXPR_COLUMN ? s->parts[e->column] : NO_PART;
}

/* Rewrites an expression, which may be NULL, unless it reads the window. */
static bool move_down(const rewriter *r, const stripped *s, const expr **e)
{
    if (*e && reads_window(s, *e)) return false;
    if (*e) *e = expr_substitute(r->arena, *e, s->values);
    return true;
}

static stripped start(const rewriter *r, const plan_node *node)
{
    const window_node *window = &node->window;
    int width = node->row->field_count;
    stripped s = {node->inputs[0],
                  window,
                  node_references(r->arena, node->inputs[0], WINDOW_COLUMN_COUNT),
                  ARENA_ARRAY(r->arena, int, width),
                  width,
                  ARENA_ARRAY(r->arena, const expr *, 1 + window->partition_count)};
    for (int i = 0; i < width; i++) s.parts[i] = MAX(i - (width - WINDOW_COLUMN_COUNT), NO_PART);
    s.carried[0] = window->window.time;
    for (int i = 0; i < window->partition_count; i++) s.carried[1 + i] = window->partition[i];
    return s;
}

static bool strip_project(const rewriter *r, const plan_node *node, stripped *s)
{
    int width = node->row->field_count, carried_count = 1 + s->window->partition_count;
    expr_set projection = {0};
    const char **names = ARENA_ARRAY(r->arena, const char *, width + carried_count);
    const expr **values = ARENA_NEW(r->arena, const expr *, width);
    int *parts = ARENA_ARRAY(r->arena, int, width);
    for (int i = 0; i < width; i++) {
        const expr *e = node->projection[i];
        parts[i] = part_of(s, e);
        if (parts[i] != NO_PART) continue;
        if (!move_down(r, s, &e)) return false;
        values[i] = expr_column(r->arena, projection.list.count, e->type);
        names[projection.list.count] = node->row->fields[i].name;
        expr_set_append(r->arena, &projection, e);
    }
    for (const expr **e = s->carried; e < s->carried + carried_count; e++) {
        bool is_column = (*e)->kind == EXPR_COLUMN;
        names[projection.list.count] =
            is_column ? s->node->row->fields[(*e)->column].name : "$window";
        *e = expr_column(r->arena, expr_set_add(r->arena, &projection, *e), (*e)->type);
    }
    plan_node *rebuilt =
        plan_project_new(r->arena, s->node, projection.list.items, names, projection.list.count);
    *s = (stripped){rebuilt, s->window, values, parts, width, s->carried};
    return true;
}

/* Grouping sets put an UNNEST there. */
static bool strip_unnest(const rewriter *r, const plan_node *node, stripped *s)
{
    unnest_node unnest = node->unnest;
    if (s->window->window.kind == WINDOW_SESSION || !move_down(r, s, &unnest.collection))
        return false;
    int width = node->row->field_count, count = s->node->row->field_count;
    field *fields = ARENA_ARRAY(r->arena, field, count + width - s->width);
    memcpy(fields, s->node->row->fields, sizeof *fields * (size_t)count);
    const expr **values = ARENA_ARRAY(r->arena, const expr *, width);
    int *parts = ARENA_ARRAY(r->arena, int, width);
    for (int i = 0; i < width; i++) {
        parts[i] = i < s->width ? s->parts[i] : NO_PART;
        values[i] =
            i < s->width ? s->values[i] : expr_column(r->arena, count, node->row->fields[i].type);
        if (i >= s->width) fields[count++] = node->row->fields[i];
    }
    plan_node *rebuilt =
        plan_node_new(r->arena, NODE_UNNEST, s->node, type_row(r->arena, fields, count), node->at);
    rebuilt->unnest = unnest;
    *s = (stripped){rebuilt, s->window, values, parts, width, s->carried};
    return true;
}

static bool strip(const rewriter *r, const plan_node *node, stripped *s)
{
    if (node->kind == NODE_WINDOW) {
        *s = start(r, node);
        return true;
    }
    if (node->kind != NODE_PROJECT && node->kind != NODE_FILTER && node->kind != NODE_UNNEST)
        return false;
    if (!strip(r, node->inputs[0], s)) return false;
    if (node->kind == NODE_PROJECT) return strip_project(r, node, s);
    if (node->kind == NODE_UNNEST) return strip_unnest(r, node, s);

    /* Flink forms sessions after such a filter in streaming mode, and before it in batch mode. */
    if (s->window->window.kind == WINDOW_SESSION && !r->streaming) return false;
    const expr *condition = node->condition;
    if (!move_down(r, s, &condition)) return false;
    s->node = plan_node_new(r->arena, NODE_FILTER, s->node, s->node->row, node->at);
    s->node->condition = condition;
    return true;
}

static bool contains_all(const rewriter *r, expr_list list, expr_list wanted)
{
    expr_set set = expr_set_of(r->arena, list);
    for (int i = 0; i < wanted.count; i++)
        if (expr_set_find(&set, wanted.items[i]) < 0) return false;
    return true;
}

/* Sessions are kept by key, so the keys must be the ones that the sessions are formed by. */
static bool keys_fit_window(const rewriter *r, const stripped *s, const aggregate_node *fused)
{
    expr_list keys = {fused->keys, fused->key_count};
    expr_list partition = {s->carried + 1, s->window->partition_count};
    return fused->window.kind != WINDOW_SESSION ||
           (contains_all(r, keys, partition) && contains_all(r, partition, keys));
}

static bool move_aggregate(const rewriter *r, const stripped *s, const aggregate_node *given,
                           aggregate_node *fused)
{
    *fused = (aggregate_node){.window = s->window->window};
    fused->window.time = s->carried[0];
    fused->window.firing = given->window.firing;
    for (int i = 0; i < given->key_count; i++) {
        const expr *key = given->keys[i];
        if (part_of(s, key) != NO_PART) continue;
        if (!move_down(r, s, &key)) return false;
        ARENA_PUSH(r->arena, fused->keys, fused->key_count, key);
    }
    for (int i = 0; i < given->call_count; i++) {
        aggregate_call call = given->calls[i];
        if (!move_down(r, s, &call.argument) || !move_down(r, s, &call.filter)) return false;
        ARENA_PUSH(r->arena, fused->calls, fused->call_count, call);
    }
    return keys_fit_window(r, s, fused);
}

plan_node *fuse_window(const rewriter *r, plan_node *node)
{
    const aggregate_node *given = &node->aggregate;
    stripped s;
    aggregate_node fused;
    if (node->kind != NODE_AGGREGATE || given->window.kind != WINDOW_ATTACHED ||
        !strip(r, node->inputs[0], &s) || part_of(&s, given->window.time) != WINDOW_END ||
        !move_aggregate(r, &s, given, &fused))
        return node;

    /* The window's columns move to the end, and a projection puts them back. */
    int window_at = fused.key_count + fused.call_count;
    field *fields = ARENA_ARRAY(r->arena, field, window_at + WINDOW_COLUMN_COUNT);
    for (int i = 0; i < WINDOW_COLUMN_COUNT; i++)
        fields[window_at + i] = window_field(&fused.window, i);
    const expr **projection = ARENA_ARRAY(r->arena, const expr *, node->row->field_count);
    for (int i = 0, next = 0; i < node->row->field_count; i++) {
        int part = i < given->key_count ? part_of(&s, given->keys[i]) : NO_PART;
        if (part == NO_PART) fields[next] = node->row->fields[i];
        projection[i] = expr_column(r->arena, part == NO_PART ? next++ : window_at + part,
                                    node->row->fields[i].type);
    }
    const type *row = type_row(r->arena, fields, window_at + WINDOW_COLUMN_COUNT);
    plan_node *aggregate = plan_node_new(r->arena, NODE_AGGREGATE, s.node, row, node->at);
    aggregate->aggregate = fused;
    aggregate->updating = node->updating;
    return node_project(r, aggregate, projection, node->row);
}
