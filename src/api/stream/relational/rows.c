/* The relational operators that pick and order the records of one stream, by SQL's plan nodes. */
#include "api/stream/relational/relational.h"

/* ---- Projections ---- */

static plan_node *lower_project(lowering *l, const weir_stream *s)
{
    const int *picks = s->spec, count = s->layout->member_count;
    plan_node *input = lower_stream(l, s->inputs[0]);
    const expr **all = node_references(l->arena, input, 0);
    const expr **values = ARENA_ARRAY(l->arena, const expr *, count + 1);
    for (int i = 0; i < count; i++) values[i] = all[picks[i]];
    values[count] = all[input->row->field_count - 1]; /* the timestamp, if there is one */
    return lower_projection(l, s, input, values);
}

weir_stream *weir_project(weir_stream *input, const weir_type *gives, const char *fields)
{
    BUILDING(job_of(input), NULL);
    weir_job *job = input->job;
    const layout *l = layout_or_same(gives, input);
    int *picks = NULL, count = 0;
    while (fields ? *fields : count < l->member_count) {
        str name = fields ? take_listed(&fields) : str_of(l->members[count].name);
        ARENA_PUSH(&job->arena, picks, count, stream_find_field(input, name));
    }
    if (count != l->member_count)
        job_refuse(job, "%s has %d fields, but the list has %d", l->described->name,
                   l->member_count, count);
    for (int i = 0; i < count; i++)
        require_same_type(job, &l->members[i], &input->layout->members[picks[i]]);
    weir_stream *s = stream_new(job, l, lower_project, &input, 1);
    s->spec = picks;
    return s;
}

/* ---- Ranks ---- */

typedef struct rank_spec {
    sort_keys order;
    int64_t count;
    bool is_by_key;
} rank_spec;

static plan_node *lower_rank(lowering *l, const weir_stream *s)
{
    lower_require_batch(l);
    const rank_spec *spec = s->spec;
    const weir_stream *from = s->inputs[0];
    const expr **keys = NULL;
    plan_node *input = spec->is_by_key ? lower_keyed_stream(l, from, &keys) : lower_stream(l, from);
    int *partition = NULL, partition_count = 0;
    for (int i = 0; keys && i < from->key.layout->member_count; i++) {
        bool is_column = keys[i]->kind == EXPR_COLUMN;
        if (!is_column) input = lower_with_column(l, input, "$key", keys[i]);
        ARENA_PUSH(l->arena, partition, partition_count,
                   is_column ? keys[i]->column : input->row->field_count - 1);
    }
    plan_node *node = lower_first_rows(l, input, spec->order, spec->count);
    node->rank.partition = partition;
    node->rank.partition_count = partition_count;
    node->rank.is_limit = !spec->is_by_key;
    return lower_projection(l, s, node, NULL);
}

static weir_stream *ranked(weir_stream *input, rank_spec spec)
{
    weir_stream *s = stream_new(input->job, input->layout, lower_rank, &input, 1);
    s->spec = arena_copy(&input->job->arena, &spec, sizeof spec);
    return stream_make_relational(s);
}

weir_stream *weir_sort(weir_stream *input, const char *order)
{
    BUILDING(job_of(input), NULL);
    sort_keys keys = stream_parse_order(input, order);
    if (!keys.count) job_refuse(input->job, "`order` names no field");
    return ranked(input, (rank_spec){keys, INT64_MAX, false});
}

weir_stream *weir_first(weir_stream *input, int64_t count, const char *order)
{
    BUILDING(job_of(input), NULL);
    if (count < 0) job_refuse(input->job, "`count` is negative");
    return ranked(input, (rank_spec){stream_parse_order(input, order), count, input->key.layout});
}

/* ---- Different records ---- */

static plan_node *lower_distinct(lowering *l, const weir_stream *s)
{
    lower_require_batch(l);
    plan_node *input = lower_stream(l, s->inputs[0]);
    plan_node *node = plan_node_new(l->arena, NODE_AGGREGATE, input, s->layout->row, NO_PLACE);
    node->aggregate =
        (aggregate_node){node_references(l->arena, input, 0), .key_count = s->layout->member_count};
    return node;
}

weir_stream *weir_distinct(weir_stream *input)
{
    BUILDING(job_of(input), NULL);
    if (input->key.layout) return ranked(input, (rank_spec){.count = 1, .is_by_key = true});
    if (!type_has_order(input->layout->row))
        job_refuse(input->job,
                   "records that hold a map cannot be compared; call weir_key_by first");
    return stream_make_relational(stream_new(input->job, input->layout, lower_distinct, &input, 1));
}
