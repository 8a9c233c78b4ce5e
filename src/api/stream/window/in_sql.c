/* Lowers a built-in function of windows to SQL's window aggregate, where that gives the same. */
#include "api/stream/reduction.h"
#include "api/stream/window/windows.h"
#include "expr/event_time.h"

/* SQL sets late rows aside, and passes over one in a gap between windows however late it is. */
static bool sql_has_windows(const windowing *w)
{
    const weir_windows *windows = &w->windows;
    return windowing_is_plain(w) && windows->clock == WEIR_EVENT_TIME && !windows->late &&
           windows->kind != WEIR_CUSTOM_WINDOWS && !windows->gap_of &&
           windows->slide_ms <= windows->size_ms;
}

static window_spec sql_window(const weir_windows *windows, const expr *time)
{
    if (windows->kind == WEIR_SESSION)
        return (window_spec){WINDOW_SESSION, time, .size_ms = windows->gap_ms};
    return (window_spec){windows->slide_ms == windows->size_ms ? WINDOW_TUMBLE : WINDOW_HOP, time,
                         .size_ms = windows->size_ms, .slide_ms = windows->slide_ms,
                         .offset_ms = windows->offset_ms};
}

/* Gives the key, the total, and the window's three columns, all as BIGINTs. */
static plan_node *lower_aggregate(lowering *l, const weir_stream *s)
{
    arena *a = l->arena;
    const windowing *w = s->callback->spec;
    const weir_stream *input = s->inputs[0];
    const int key_count = input->key.layout->member_count;
    const type *bigint = type_simple(TYPE_BIGINT);
    const expr **keys;
    plan_node *rows = lower_keyed_stream(l, input, &keys);
    aggregate_call call = reduction_in_sql(l, input, w->fold->reduction);
    window_spec window =
        sql_window(&w->windows, expr_column(a, input->layout->member_count, bigint));

    const int width = key_count + 1 + WINDOW_COLUMN_COUNT;
    field *fields = ARENA_ARRAY(a, field, width);
    for (int i = 0; i < key_count; i++)
        fields[i] = (field){input->key.layout->members[i].name, keys[i]->type};
    fields[key_count] = (field){"total", call.type};
    for (int i = 0; i < WINDOW_COLUMN_COUNT; i++)
        fields[key_count + 1 + i] = (field){window_field(&window, i).name, bigint};
    plan_node *node = plan_node_new(a, NODE_AGGREGATE, rows, type_row(a, fields, width), NO_PLACE);
    node->aggregate =
        (aggregate_node){keys, key_count, arena_copy(a, &call, sizeof call), 1, .window = window};
    return node;
}

static plan_node *lower_in_sql(lowering *l, const weir_stream *s)
{
    return lower_first_columns(l, s, lower_with_window_end(l, s));
}

plan_node *lower_with_window_end(lowering *l, const weir_stream *s)
{
    if (s->lower != lower_in_sql) return NULL;
    const int *holds = s->spec;
    plan_node *totals = lower_aggregate(l, s);
    const int total_at = totals->aggregate.key_count, window_at = total_at + 1;
    const type *row = stream_row(l->arena, s->layout, true);
    const int count = s->layout->member_count;
    const expr **projection = ARENA_ARRAY(l->arena, const expr *, count + 2);
    const char **names = ARENA_ARRAY(l->arena, const char *, count + 2);
    for (int i = 0; i <= count; i++) {
        int from = i == count                ? window_at + WINDOW_TIME
                   : holds[i] == HOLDS_TOTAL ? total_at
                   : holds[i] == HOLDS_START ? window_at + WINDOW_START
                   : holds[i] == HOLDS_END   ? window_at + WINDOW_END
                                             : holds[i];
        projection[i] = expr_column(l->arena, from, totals->row->fields[from].type);
        names[i] = row->fields[i].name;
    }
    projection[count + 1] = expr_column(l->arena, window_at + WINDOW_END, type_simple(TYPE_BIGINT));
    names[count + 1] = "$end";
    return plan_project_new(l->arena, totals, projection, names, count + 2);
}

plan_node *lower_first_columns(lowering *l, const weir_stream *s, plan_node *rows)
{
    plan_node *node = lower_projection(l, s, rows, NULL);
    for (int i = 0; i < node->row->field_count; i++) {
        type_kind wanted = node->row->fields[i].type->kind;
        if (wanted != node->projection[i]->type->kind)
            node->projection[i] = expr_event_timestamp(l->arena, node->projection[i], wanted);
    }
    return node;
}

void leave_to_sql_if_possible(weir_stream *results, const int *holds)
{
    for (int i = 0; i < results->layout->member_count; i++)
        if (holds[i] == HOLDS_WHOLE_KEY) return;
    if (!sql_has_windows(results->callback->spec)) return;
    results->spec = (void *)holds;
    results->lower = lower_in_sql;
    results->is_built_in = true;
}
