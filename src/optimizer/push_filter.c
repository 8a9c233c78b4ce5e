/* Moves each part of a filter as far down as it means the same: into the conditions of joins and
 * below them, below an aggregate if it reads only keys, and through what lies on the way.
 *
 * A scan works out its watermark from all of its rows, and no filter enters one. A part that can
 * fail never comes to see a row that it would not have seen, so it passes no join or aggregate, and
 * no part that was written before it. */
#include "optimizer/rules.h"
#include "plan/as_of.h"

/* A part is not given a projection's expressions if it would then be larger than this. */
#define MOST_TERMS 256

static plan_node *push(const rewriter *r, plan_node *node, expr_list parts);

static void add_once(const rewriter *r, expr_set *parts, const expr *part)
{
    if (expr_is_deterministic(part))
        expr_set_add(r->arena, parts, part);
    else
        expr_set_append(r->arena, parts, part);
}

static expr_set parts_of(const rewriter *r, const expr *condition)
{
    return expr_set_of(r->arena, condition_parts(r->arena, condition));
}

static plan_node *filter_above(const rewriter *r, plan_node *node, expr_list parts)
{
    if (!parts.count) return node;
    plan_node *filter = plan_node_new(r->arena, NODE_FILTER, node, node->row, node->at);
    filter->condition = condition_join(r->arena, "AND", parts);
    return filter;
}

static bool is_join_as_of(const plan_node *node)
{
    return node->kind == NODE_TEMPORAL_JOIN || node->kind == NODE_LOOKUP_JOIN;
}

/* Whether a filter here could get to something that keeps state. */
static bool leads_to_state(const plan_node *node)
{
    if (node->kind == NODE_JOIN || node->kind == NODE_AGGREGATE || is_join_as_of(node)) return true;
    bool is_on_the_way =
        node->kind == NODE_FILTER || node->kind == NODE_PROJECT || node->kind == NODE_UNION;
    for (int i = 0; is_on_the_way && i < node->input_count; i++)
        if (leads_to_state(node->inputs[i])) return true;
    return false;
}

static bool may_move(const expr *part, expr_list stayed)
{
    return expr_is_deterministic(part) && (!stayed.count || !expr_can_fail(part));
}

/* ---- Projections, unions and aggregates ---- */

/* The part over the node's input, or NULL if it should not go there. */
static const expr *over_input(const rewriter *r, const plan_node *node, const expr *part)
{
    if (node->kind == NODE_UNION) return part;
    const expr *const *values = node->projection;
    if (node->kind == NODE_AGGREGATE) {
        int key_count = node->aggregate.key_count;
        if (expr_can_fail(part) || !expr_reads_any(part, (column_range){0, key_count}) ||
            expr_reads_any(part, (column_range){key_count, node->row->field_count}))
            return NULL;
        values = node->aggregate.keys;
    }
    const expr *moved = expr_substitute(r->arena, part, values);
    int limit = MAX(MOST_TERMS, expr_count_terms(part, INT32_MAX));
    return expr_count_terms(moved, limit) <= limit && expr_is_deterministic(moved) ? moved : NULL;
}

static plan_node *push_through(const rewriter *r, plan_node *node, expr_list parts)
{
    expr_set moved = {0}, stayed = {0};
    for (int i = 0; i < parts.count; i++) {
        const expr *part = parts.items[i];
        const expr *below = may_move(part, stayed.list) ? over_input(r, node, part) : NULL;
        add_once(r, below ? &moved : &stayed, below ? below : part);
    }
    for (int i = 0; i < node->input_count; i++)
        node->inputs[i] = push(r, node->inputs[i], moved.list);
    return filter_above(r, node, stayed.list);
}

/* ---- Joins ---- */

/* An equality counts whichever way round it is written. */
static bool has_part(const expr_set *parts, const expr *wanted)
{
    if (expr_set_find(parts, wanted) >= 0) return true;
    if (!expr_calls(wanted, "=")) return false;
    expr mirrored = *wanted;
    mirrored.args = (const expr *[]){wanted->args[1], wanted->args[0]};
    return expr_set_find(parts, &mirrored) >= 0;
}

/* The equalities that all branches have, which may be keys. */
static expr_list common_keys(const rewriter *r, expr_list branches, int left_width)
{
    expr_list first = condition_parts(r->arena, branches.items[0]), keys = {0};
    for (int k = 0; k < first.count; k++)
        if (join_is_key(first.items[k], left_width) && (k == 0 || expr_is_safe(first.items[k])))
            expr_list_add(r->arena, &keys, first.items[k]);
    for (int i = 1; keys.count && i < branches.count; i++) {
        expr_set parts = parts_of(r, branches.items[i]);
        int kept_count = 0;
        for (int k = 0; k < keys.count; k++)
            if (has_part(&parts, keys.items[k])) keys.items[kept_count++] = keys.items[k];
        keys.count = kept_count;
    }
    return keys;
}

/* What some branch needs of one side alone, or NULL if a branch needs nothing of it. */
static const expr *needed_of_side(const rewriter *r, expr_list branches, int side, int left_width)
{
    expr_list needs = {0};
    for (int i = 0; i < branches.count; i++) {
        expr_list parts = condition_parts(r->arena, branches.items[i]);
        expr_set own = {0};
        for (int k = 0; k < parts.count; k++)
            if (join_sides_read(parts.items[k], left_width) == 1 << side &&
                expr_is_safe(parts.items[k]))
                add_once(r, &own, parts.items[k]);
        if (!own.list.count) return NULL;
        expr_list_add(r->arena, &needs, condition_join(r->arena, "AND", own.list));
    }
    return condition_join(r->arena, "OR", needs);
}

/* Adds what follows from an OR over both sides: keys, and a filter for each side. */
static void add_implied(const rewriter *r, expr_set *parts, const expr *either, int left_width)
{
    expr_list branches = {0};
    expr_list_add_operands(r->arena, &branches, "OR", either);
    expr_list keys = common_keys(r, branches, left_width);
    for (int i = 0; i < keys.count; i++) add_once(r, parts, keys.items[i]);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        const expr *needed = needed_of_side(r, branches, side, left_width);
        if (needed) add_once(r, parts, needed);
    }
}

/* The side that alone a safe part reads, or -1. */
static int own_side(const plan_node *node, const expr *part)
{
    int sides = join_sides_read(part, join_left_width(node));
    return sides && sides != READS_BOTH && expr_is_safe(part) ? sides == READS_RIGHT : -1;
}

static void add_below(const rewriter *r, const plan_node *node, expr_set *below, int side,
                      const expr *part)
{
    add_once(r, &below[side],
             expr_shift_columns(r->arena, part, -join_columns_of(node, side).first));
}

static plan_node *push_into_join(const rewriter *r, plan_node *node, expr_list parts)
{
    join_node *join = node->join;
    for (int i = 0; i < parts.count; i++) join_drop_padding(node, parts.items[i]);
    expr_set own = parts_of(r, join->condition), stayed = {0}, below[SIDE_COUNT] = {0};
    for (int i = 0; i < parts.count; i++) {
        const expr *part = parts.items[i];
        int side = own_side(node, part);
        if (side >= 0 && !join_pads(join->kind, side))
            add_below(r, node, below, side, part);
        else
            add_once(r, join->kind == JOIN_INNER && may_move(part, stayed.list) ? &own : &stayed,
                     part);
    }

    expr_set kept = {0};
    for (int i = 0; i < own.list.count; i++) {
        const expr *part = own.list.items[i];
        if (expr_calls(part, "OR") && join_sides_read(part, join_left_width(node)) == READS_BOTH)
            add_implied(r, &own, part, join_left_width(node));
        int side = own_side(node, part);
        if (side >= 0 && join_lone_rule(join->kind, side) != LONE_UNMATCHED)
            add_below(r, node, below, side, part);
        else
            add_once(r, &kept, part);
    }
    join->condition = condition_join(r->arena, "AND", kept.list);
    for (int side = LEFT; side < SIDE_COUNT; side++)
        node->inputs[side] = push(r, node->inputs[side], below[side].list);
    return filter_above(r, node, stayed.list);
}

/* A row that is left out need not ask. The versions and the table stay whole. */
static plan_node *push_before_asking(const rewriter *r, plan_node *node, expr_list parts)
{
    plan_node **asking = &node->inputs[node->kind == NODE_TEMPORAL_JOIN ? ASKING : 0];
    expr_set moved = {0}, stayed = {0};
    for (int i = 0; i < parts.count; i++) {
        const expr *part = parts.items[i];
        bool is_own = join_sides_read(part, (*asking)->row->field_count) == READS_LEFT;
        add_once(r, is_own && expr_is_safe(part) ? &moved : &stayed, part);
    }
    *asking = push(r, *asking, moved.list);
    return filter_above(r, node, stayed.list);
}

/* ---- The whole ---- */

/* Returns what gives those rows of `node` that meet the parts. */
static plan_node *push(const rewriter *r, plan_node *node, expr_list parts)
{
    if (!parts.count) return node;
    if (node->kind == NODE_FILTER) {
        expr_set all = parts_of(r, node->condition);
        for (int i = 0; i < parts.count; i++) add_once(r, &all, parts.items[i]);
        return push(r, node->inputs[0], all.list);
    }
    if (node->kind == NODE_JOIN) return push_into_join(r, node, parts);
    if (is_join_as_of(node)) return push_before_asking(r, node, parts);
    return leads_to_state(node) ? push_through(r, node, parts) : filter_above(r, node, parts);
}

plan_node *push_filter(const rewriter *r, plan_node *node)
{
    if (node->kind == NODE_JOIN) return push_into_join(r, node, (expr_list){0});
    if (node->kind != NODE_FILTER || !leads_to_state(node)) return node;
    return push(r, node->inputs[0], condition_parts(r->arena, node->condition));
}
