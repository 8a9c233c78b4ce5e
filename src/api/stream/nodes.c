/* The rows and plan nodes that several kinds of stream are lowered to. */
#include "api/stream/graph.h"

const type *row_joined(arena *a, const type *first, const type *second)
{
    field *fields = NULL;
    int count = 0;
    for (int i = 0; i < first->field_count; i++) ARENA_PUSH(a, fields, count, first->fields[i]);
    for (int i = 0; i < second->field_count; i++) ARENA_PUSH(a, fields, count, second->fields[i]);
    return type_row(a, fields, count);
}

const type *row_with_bigint(arena *a, const type *row, const char *name)
{
    return row_joined(a, row, type_row(a, &(field){name, type_simple(TYPE_BIGINT)}, 1));
}

const type *stream_row(arena *a, const layout *record, bool has_time)
{
    return has_time ? row_with_bigint(a, record->row, "$time") : record->row;
}

plan_node *lower_projection(lowering *l, const weir_stream *s, plan_node *input,
                            const expr **values)
{
    const type *row = stream_row(l->arena, s->layout, s->has_time);
    plan_node *node = plan_node_new(l->arena, NODE_PROJECT, input, row, NO_PLACE);
    node->projection = values ? values : node_references(l->arena, input, 0);
    return node;
}

plan_node *lower_with_column(lowering *l, plan_node *input, const char *name, const expr *added)
{
    arena *a = l->arena;
    const type *row = row_joined(a, input->row, type_row(a, &(field){name, added->type}, 1));
    plan_node *node = plan_node_new(a, NODE_PROJECT, input, row, NO_PLACE);
    node->projection = node_references(a, input, 1);
    node->projection[input->row->field_count] = added;
    return node;
}

const expr *lower_call(const lowering *l, const char *name, const expr *first, const expr *second)
{
    const expr *made;
    weir_error err;
    if (expr_call(&l->env, name, (const expr *[]){first, second}, 2, &made, &err) != WEIR_OK)
        job_refuse(l->job, "%s", err.message);
    return made;
}

plan_node *lower_first_rows(lowering *l, plan_node *input, sort_keys order, int64_t count)
{
    arena *a = l->arena;
    plan_node *node =
        plan_node_new(a, NODE_RANK, input, row_with_bigint(a, input->row, "$number"), NO_PLACE);
    node->rank = (rank_node){
        .order = arena_copy(a, order.items, sizeof(sort_key) * (size_t)order.count),
        .order_count = order.count,
        .peer_count = order.count,
        .first = 1,
        .last = count,
        .numbering = OVER_ROW_NUMBER,
    };
    return node;
}

plan_node *lower_scan(lowering *l, const table_source *planned)
{
    plan_node *node = plan_node_new(l->arena, NODE_SCAN, NULL, planned->table->row, NO_PLACE);
    node->scan =
        (scan_node){planned->table, planned, .columns = node_references(l->arena, node, 0)};
    return node;
}

plan_node *lower_dead_end(lowering *l, plan_node *input)
{
    arena *a = l->arena;
    option_list options = {
        arena_copy(a, &(option){"connector", .value = "blackhole"}, sizeof(option)), 1};
    table_def *table = ARENA_NEW(a, table_def, 1);
    *table = (table_def){"nowhere", .row = input->row, options, .local_zone = l->env.local_zone};
    plan_node *node = plan_node_new(a, NODE_SINK, input, input->row, NO_PLACE);
    node->sink = (sink_node){table, connector_plan_sink(a, table, false, &l->job->found)};
    return node;
}
