/* A doubt only costs a shuffle, so whatever is not known here is placed anywhere. */
#include "optimizer/placement.h"

#include "connectors/connector.h"
#include "plan/as_of.h"
#include "plan/callback.h"
#include "plan/fold.h"
#include "plan/match.h"

#define ANYWHERE ((placement){PLACED_ANYWHERE})

static expr_list columns_of(arena *a, const type *row, const int *columns, int count)
{
    expr_list list = {0};
    for (const int *at = columns; at < columns + count; at++)
        expr_list_add(a, &list, expr_column(a, *at, row->fields[*at].type));
    return list;
}

static expr_list marked_columns(arena *a, const type *row, const bool *is_marked)
{
    expr_list list = {0};
    for (int i = 0; i < row->field_count; i++)
        if (is_marked[i]) expr_list_add(a, &list, expr_column(a, i, row->fields[i].type));
    return list;
}

static expr_list side_of(arena *a, const join_terms *terms, int side)
{
    expr_list list = {0};
    for (int i = 0; i < terms->key_count; i++) expr_list_add(a, &list, terms->keys[i].sides[side]);
    return list;
}

bool node_keys(arena *a, const plan_node *node, int input, expr_list *out)
{
    const type *row = node->inputs[input]->row;
    switch (node->kind) {
    case NODE_AGGREGATE: *out = (expr_list){node->aggregate.keys, node->aggregate.key_count}; break;
    case NODE_MATCH:
        *out = (expr_list){node->match->partition, node->match->partition_count};
        break;
    case NODE_RANK:
        *out = columns_of(a, row, node->rank.partition, node->rank.partition_count);
        break;
    case NODE_JOIN: *out = side_of(a, &node->join->terms, input); break;
    case NODE_TEMPORAL_JOIN: *out = side_of(a, &node->temporal->terms, input); break;
    case NODE_FOLD: *out = marked_columns(a, row, node->fold->is_key); break;
    case NODE_CALLBACK:
        if (!node->callback->key) return false;
        *out = (expr_list){node->callback->inputs[input].keys, node->callback->key->member_count};
        break;
    default: return false;
    }
    return true;
}

bool placement_match(arena *a, placement placed, expr_list among, expr_list keys, expr_list *out)
{
    *out = (expr_list){ARENA_ARRAY(a, const expr *, placed.keys.count), placed.keys.count};
    expr_set candidates = expr_set_of(a, among);
    for (int i = 0; i < placed.keys.count; i++) {
        int at = expr_set_find(&candidates, placed.keys.items[i]);
        if (at < 0) return false;
        out->items[i] = keys.items[at];
    }
    return placed.kind != PLACED_ANYWHERE;
}

/* For a node whose first columns are these expressions over an input; some may be NULL. */
static placement through(arena *a, const plan_node *node, placement placed, expr_list columns)
{
    expr_list references = {node_references(a, node, 0), node->row->field_count};
    return placement_match(a, placed, columns, references, &placed.keys) ? placed : ANYWHERE;
}

static placement through_first(arena *a, const plan_node *node, int input, placement placed,
                               int count)
{
    return through(a, node, placed, (expr_list){node_references(a, node->inputs[input], 0), count});
}

/* A padded row lacks the other side's key. */
static placement through_join(arena *a, const plan_node *node, const placement *inputs)
{
    placement placed = ANYWHERE;
    for (int side = LEFT; side < SIDE_COUNT && placed.kind == PLACED_ANYWHERE; side++) {
        if (join_pads(node->join->kind, side) && inputs[side].keys.count) continue;
        column_range own = join_columns_of(node, side);
        const expr **references = node_references(a, node->inputs[side], 0);
        expr_list picked = {ARENA_NEW(a, const expr *, node->row->field_count),
                            node->row->field_count};
        for (int i = 0; i < picked.count; i++) {
            int pick = node->join->picks[i];
            if (pick >= own.first && pick < own.end) picked.items[i] = references[pick - own.first];
        }
        placed = through(a, node, inputs[side], picked);
    }
    return placed;
}

static placement of_scan(arena *a, const plan_node *node)
{
    const scan_node *scan = &node->scan;
    const table_source *source = scan->source;
    if (!source->keyed_by_count) return ANYWHERE;
    placement stored = {PLACED_BY_TOPIC,
                        columns_of(a, scan->table->row, source->keyed_by, source->keyed_by_count),
                        source};
    return through(a, node, stored, (expr_list){scan->columns, node->row->field_count});
}

placement placement_of(arena *a, const plan_node *node, const placement *inputs)
{
    int width = node->input_count ? node->inputs[0]->row->field_count : 0;
    expr_list keys;
    switch (node->kind) {
    case NODE_SCAN: return of_scan(a, node);
    case NODE_VALUES: return (placement){.kind = PLACED_BY_HASH};
    case NODE_PROJECT:
        return through(a, node, *inputs, (expr_list){node->projection, node->row->field_count});
    case NODE_AGGREGATE:
    case NODE_MATCH:
        return node_keys(a, node, 0, &keys) ? through(a, node, *inputs, keys) : ANYWHERE;
    case NODE_JOIN: return through_join(a, node, inputs);
    case NODE_TEMPORAL_JOIN:
        return through_first(a, node, ASKING, inputs[ASKING], node->temporal->kept_counts[ASKING]);
    case NODE_UNNEST: return through_first(a, node, 0, *inputs, width - node->unnest.dropped_count);
    case NODE_REPEAT: return through_first(a, node, 0, *inputs, width - 1);
    case NODE_CALLBACK:
        return node->callback->makes_watermarks ? through_first(a, node, 0, *inputs, width)
                                                : ANYWHERE;
    case NODE_FILTER:
    case NODE_WINDOW:
    case NODE_RANK:
    case NODE_LOOKUP_JOIN:
    case NODE_FOLD: return through_first(a, node, 0, *inputs, width);
    case NODE_SHARE: {
        expr_list spread = {ARENA_NEW(a, const expr *, node->row->field_count),
                            node->row->field_count};
        const expr **next = node_references(a, node->inputs[0], 0);
        for (int i = 0; i < spread.count; i++)
            if (node->share.is_read[i]) spread.items[i] = *next++;
        return through(a, node, *inputs, spread);
    }
    default: return ANYWHERE;
    }
}
