/* ROW_NUMBER, ORDER BY and LIMIT, which all become a NODE_RANK. */
#include "sql/binder.h"

static void check_sortable(binder *b, const type *t, place at)
{
    if (!type_has_order(t))
        binder_refuse(b, at, "%s has no order to sort by", type_name(b->arena, t));
}

static relation *add_rank(binder *b, const relation *input, rank_node rank, place at)
{
    relation *r =
        relation_extend(b, NODE_RANK, input, &(field){NULL, type_simple(TYPE_BIGINT)}, 1, at);
    r->node->rank = rank;
    return r;
}

/* ---- OVER ---- */

/* Replaces each key that is not a column with one that a projection adds. */
static relation *project_keys(binder *b, relation *input, const expr **keys, int key_count,
                              place at)
{
    output_column *outputs = relation_outputs(b, input, input->count, key_count);
    int count = input->count;
    for (int i = 0; i < key_count; i++) {
        if (keys[i]->kind == EXPR_COLUMN) continue;
        outputs[count] = (output_column){.value = keys[i], .at = at};
        keys[i] = expr_column(b->arena, count++, keys[i]->type);
    }
    return count == input->count ? input : relation_project(b, input, outputs, count);
}

/* The partition keys, then the sort keys; NULL if any fails. */
static const expr **bind_over_keys(binder *b, const scope *s, const ast_over *over)
{
    ast_exprs given = {0};
    for (int i = 0; i < over->partition.count; i++)
        ARENA_PUSH(b->arena, given.items, given.count, over->partition.items[i]);
    for (int i = 0; i < over->order.count; i++)
        ARENA_PUSH(b->arena, given.items, given.count, over->order.items[i].key);
    scope inside = *s;
    inside.clause = "another OVER";
    return bind_exprs(b, &inside, given);
}

static relation *bind_row_number(binder *b, const scope *s, const ast_over *over, place at)
{
    const expr **keys = bind_over_keys(b, s, over);
    if (!keys) return NULL;
    rank_node rank = {.first = 1, .last = INT64_MAX};
    relation *input = project_keys(b, s->row, keys, over->partition.count + over->order.count, at);
    for (int i = 0; i < over->partition.count; i++)
        ARENA_PUSH(b->arena, rank.partition, rank.partition_count, keys[i]->column);
    for (int i = 0; i < over->order.count; i++) {
        const ast_order *order = &over->order.items[i];
        const expr *key = keys[over->partition.count + i];
        check_sortable(b, key->type, order->key->at);
        ARENA_PUSH(b->arena, rank.order, rank.order_count,
                   (sort_key){key->column, order->descending, order->nulls_first});
    }
    const window_spec *origin;
    rank.window = relation_attached_window(input, keys, over->partition.count, &origin);
    /* Flink would update these ranks row by row, and end with the same ones. */
    if (!origin) rank.window = relation_closed_window(input, keys, over->partition.count, &origin);
    if (input->node->updating)
        return binder_refuse(
            b, at,
            "ROW_NUMBER cannot rank rows that are updated later, as those of a GROUP BY "
            "are in streaming mode; group by a window there, %s",
            binder_batch_advice(b));
    if (b->streaming && !origin)
        return binder_refuse(
            b, at,
            "Top-N and deduplication without a window are not supported in streaming "
            "mode; put window_start and window_end in PARTITION BY, %s",
            binder_batch_advice(b));
    relation *r = add_rank(b, input, rank, at);
    relation_keep_only_window(r, origin);
    return r;
}

void bind_over(binder *b, scope *s, const ast_expr *call, const ast_over *over)
{
    relation *r = NULL;
    if (!over)
        binder_refuse(b, call->over->name.at, "unknown window '%s'", call->over->name.text);
    else if (!ast_calls(call, "ROW_NUMBER"))
        binder_refuse(b, call->at,
                      "%s with OVER is not supported; use ROW_NUMBER, or GROUP BY with a "
                      "TUMBLE, HOP or CUMULATE window",
                      call->name);
    else if (call->args.count || call->filter || over->has_frame)
        binder_refuse(b, call->at, "ROW_NUMBER takes no arguments, FILTER, ROWS or RANGE");
    else
        r = bind_row_number(b, s, over, call->at);
    if (r) s->row = r;
    ARENA_PUSH(b->arena, s->calls.items, s->calls.count,
               (known_expr){call, r ? r->count - 1 : NO_COLUMN});
}

/* ---- ORDER BY and LIMIT ---- */

static int64_t add_saturating(int64_t x, int64_t y)
{
    return x > INT64_MAX - y ? INT64_MAX : x + y;
}

relation *bind_sort(binder *b, relation *input, sort_key *order, const ast_select *select,
                    int kept_count)
{
    if (b->streaming)
        binder_refuse(b, select->sort_at,
                      "%s is not supported in streaming mode; use ROW_NUMBER over a window, %s",
                      select->order.count ? "ORDER BY" : "LIMIT", binder_batch_advice(b));
    for (int i = 0; i < select->order.count; i++)
        if (order[i].column != NO_COLUMN)
            check_sortable(b, relation_type(input, order[i].column),
                           select->order.items[i].key->at);
    rank_node rank = {.order = order,
                      .order_count = select->order.count,
                      .first = add_saturating(select->offset, 1),
                      .last = add_saturating(select->offset, select->limit)};
    relation *sorted = add_rank(b, input, rank, select->sort_at);
    return relation_project(b, sorted, relation_outputs(b, sorted, kept_count, 0), kept_count);
}
