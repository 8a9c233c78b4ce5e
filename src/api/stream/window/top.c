/* Builds a Top-N of each window's results, as SQL's. Over an aggregate that was left to SQL, the
 * optimizer then sees to it that the losers never become rows. */
#include <inttypes.h>

#include "api/stream/window/windows.h"

typedef struct top_spec {
    sort_keys order;
    int64_t count;
} top_spec;

static const expr *bigint_of(const lowering *l, int64_t number)
{
    return expr_literal(l->arena, type_simple(TYPE_BIGINT), (value){.as_int = number});
}

/* The stream's columns and timestamp, then the end of the window, and then the key. */
static plan_node *lower_candidates(lowering *l, const weir_stream *results)
{
    const int key_count = results->key.layout ? results->key.layout->member_count : 0;
    plan_node *rows = key_count ? NULL : lower_with_window_end(l, results);
    if (rows) return rows;

    const expr **keys = NULL;
    rows = key_count ? lower_keyed_stream(l, results, &keys) : lower_stream(l, results);
    const int end_at = results->layout->member_count + 1, width = end_at + 1 + key_count;
    const expr **projection = node_references(l->arena, rows, 1 + key_count);
    const char **names = ARENA_ARRAY(l->arena, const char *, width);
    for (int i = 0; i < width; i++)
        names[i] = i < end_at ? rows->row->fields[i].name : i == end_at ? "$end" : "$key";
    const expr *last =
        lower_call(l, "LEAST", projection[end_at - 1], bigint_of(l, END_OF_TIME - 1));
    projection[end_at] = lower_call(l, "+", last, bigint_of(l, 1));
    for (int i = 0; i < key_count; i++) projection[end_at + 1 + i] = keys[i];
    return plan_project_new(l->arena, rows, projection, names, width);
}

static plan_node *lower_top(lowering *l, const weir_stream *s)
{
    arena *a = l->arena;
    const top_spec *spec = s->spec;
    const int end_at = s->layout->member_count + 1;
    plan_node *rows = lower_candidates(l, s->inputs[0]);
    plan_node *node = lower_first_rows(l, rows, spec->order, spec->count);
    rank_node *rank = &node->rank;
    rank->window = (window_spec){WINDOW_ATTACHED,
                                 .time = expr_column(a, end_at, rows->row->fields[end_at].type)};
    for (int i = end_at; i < rows->row->field_count; i++)
        ARENA_PUSH(a, rank->partition, rank->partition_count, i);
    return lower_first_columns(l, s, node);
}

weir_stream *weir_window_top(weir_stream *results, int64_t count, const char *order)
{
    BUILDING(job_of(results), NULL);
    weir_job *job = results->job;
    REQUIRE(job, order);
    if (count < 1) job_refuse(job, "`count` is %" PRId64 ", and must be at least 1", count);
    stream_require_time(results, "a Top-N of windows");
    weir_stream *top = stream_new(job, results->layout, lower_top, &results, 1);
    top_spec spec = {stream_parse_order(results, order), count};
    if (!spec.order.count) job_refuse(job, "`order` names no field");
    top->spec = arena_copy(&job->arena, &spec, sizeof spec);
    return top;
}
