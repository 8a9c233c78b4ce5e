/* Each node is a heading, and under it a line for each of its properties:
 *
 *   Sink totals (print)
 *   └─ Aggregate, updating
 *      │ keys: k
 *      │ calls: SUM(v) AS $1
 *      └─ Scan events (filesystem events.csv, csv)
 *           columns: k, v
 */
#include "optimizer/explain.h"

#include <inttypes.h>

#include "connectors/connector.h"

/* How far a node is indented: one step for it and for each node above it. */
typedef struct indent {
    const struct indent *above;
    bool is_last; /* of its parent's inputs */
} indent;

typedef struct explainer {
    buffer *out;
    arena *arena;
    const plan_node *node;
    const indent *indent;
    bool is_lineage;
} explainer;

static void write_indent(buffer *out, const indent *step)
{
    if (!step) return;
    write_indent(out, step->above);
    buffer_append_str(out, step->is_last ? STR("   ") : STR("│  "));
}

static void begin_property(const explainer *x, const char *name)
{
    buffer_append_char(x->out, '\n');
    write_indent(x->out, x->indent);
    buffer_printf(x->out, "%s %s: ", x->node->input_count ? "│" : " ", name);
}

/* Begins the property for its first item, and separates the others. */
static void begin_item(const explainer *x, const char *name, int index)
{
    if (index == 0)
        begin_property(x, name);
    else
        buffer_append_str(x->out, STR(", "));
}

static const type *input_row(const explainer *x)
{
    return x->node->kind == NODE_SCAN ? x->node->scan.table->row : x->node->inputs[0]->row;
}

static void write_expr(const explainer *x, const char *name, const expr *e)
{
    if (!e) return;
    begin_property(x, name);
    expr_write(x->out, e, input_row(x));
}

/* Expressions that are the node's first columns. */
static void write_columns(const explainer *x, const char *name, const expr *const *list, int count)
{
    for (int i = 0; i < count; i++) {
        begin_item(x, name, i);
        expr_write(x->out, list[i], input_row(x));
        const char *alias = x->node->row->fields[i].name;
        if (list[i]->kind != EXPR_COLUMN ||
            strcmp(input_row(x)->fields[list[i]->column].name, alias) != 0)
            buffer_printf(x->out, " AS %s", alias);
    }
}

/* The node's columns from `first` on. */
static void write_added(const explainer *x, const char *name, int first)
{
    for (int i = first; i < x->node->row->field_count; i++) {
        begin_item(x, name, i - first);
        buffer_append_str(x->out, str_of(x->node->row->fields[i].name));
    }
}

static void write_duration(buffer *out, const char *name, int64_t ms)
{
    static const struct {
        int64_t ms;
        const char *name;
    } UNITS[] = {{MS_PER_DAY, "d"},
                 {MS_PER_HOUR, "h"},
                 {MS_PER_MINUTE, "min"},
                 {MS_PER_SECOND, "s"},
                 {1, "ms"}};
    size_t unit = 0;
    while (ms % UNITS[unit].ms != 0) unit++;
    buffer_printf(out, ", %s %" PRId64 " %s", name, ms / UNITS[unit].ms, UNITS[unit].name);
}

static void write_window(const explainer *x, const window_spec *w)
{
    static const char *const KINDS[] = {[WINDOW_TUMBLE] = "TUMBLE on",
                                        [WINDOW_HOP] = "HOP on",
                                        [WINDOW_CUMULATE] = "CUMULATE on",
                                        [WINDOW_SESSION] = "SESSION on",
                                        [WINDOW_ATTACHED] = "ends at"};
    if (w->kind == WINDOW_NONE) return;
    begin_property(x, "window");
    buffer_printf(x->out, "%s ", KINDS[w->kind]);
    expr_write(x->out, w->time, input_row(x));
    if (w->kind != WINDOW_ATTACHED)
        write_duration(x->out, w->kind == WINDOW_SESSION ? "gap" : "size", w->size_ms);
    if (w->kind == WINDOW_HOP) write_duration(x->out, "slide", w->slide_ms);
    if (w->kind == WINDOW_CUMULATE) write_duration(x->out, "step", w->slide_ms);
    if (w->offset_ms) write_duration(x->out, "offset", w->offset_ms);
    if (w->is_processing_time) buffer_append_str(x->out, STR(", processing time"));
    if (w->zone) buffer_append_str(x->out, STR(", local time"));
}

static void write_sort_key(buffer *out, sort_key key, const type *row)
{
    buffer_printf(out, "%s%s", row->fields[key.column].name, key.descending ? " DESC" : "");
    if (key.nulls_first == key.descending)
        buffer_printf(out, " NULLS %s", key.nulls_first ? "FIRST" : "LAST");
}

/* ---- Each kind of node ---- */

static void write_definition(const explainer *x, const table_def *table)
{
    for (const field *f = table->row->fields; f < table->row->fields + table->row->field_count;
         f++) {
        begin_property(x, "stores");
        buffer_printf(x->out, "%s %s", f->name, type_name(x->arena, f->type));
    }
    for (const option *o = table->options.items; o < table->options.items + table->options.count;
         o++) {
        begin_property(x, "option");
        buffer_printf(x->out, "'%s' = '%s'", o->key, o->value);
    }
}

static void explain_scan(const explainer *x, const scan_node *scan)
{
    buffer_printf(x->out, " %s (%s)", scan->table->name, scan->source->description);
    if (!scan->source->bounded) buffer_append_str(x->out, STR(", unbounded"));
    write_expr(x, "event time", scan->event_time);
    write_expr(x, "watermark", scan->watermark);
    if (x->is_lineage) write_definition(x, scan->table);
    if (x->is_lineage && !x->indent) return;
    const type *stored = scan->table->row;
    bool *is_read = ARENA_NEW(x->arena, bool, stored->field_count);
    for (int i = 0; i < x->node->row->field_count; i++)
        expr_mark_columns(scan->columns[i], is_read);
    if (scan->event_time) expr_mark_columns(scan->event_time, is_read);
    if (scan->watermark) expr_mark_columns(scan->watermark, is_read);
    for (int i = 0, shown = 0; i < stored->field_count; i++) {
        if (!is_read[i]) continue;
        begin_item(x, "reads", shown++);
        buffer_append_str(x->out, str_of(stored->fields[i].name));
    }
    write_columns(x, "columns", scan->columns, x->node->row->field_count);
}

static void explain_values(const explainer *x, const values_node *values)
{
    int most_rows_shown = x->is_lineage ? values->row_count : 10;
    int width = x->node->row->field_count;
    write_added(x, "columns", 0);
    for (int i = 0; i < MIN(values->row_count, most_rows_shown) * width; i++) {
        begin_item(x, "row", i % width);
        expr_write(x->out, values->cells[i], x->node->row);
    }
    if (values->row_count <= most_rows_shown) return;
    begin_property(x, "more rows");
    buffer_printf(x->out, "%d", values->row_count - most_rows_shown);
}

static void explain_unnest(const explainer *x, const unnest_node *unnest)
{
    if (unnest->keeps_empty) buffer_append_str(x->out, STR(", keeping empty collections"));
    if (unnest->with_ordinality) buffer_append_str(x->out, STR(", with ordinality"));
    write_expr(x, "collection", unnest->collection);
    write_added(x, "adds", input_row(x)->field_count - unnest->dropped_count);
}

static void explain_window_rows(const explainer *x, const window_node *window)
{
    if (window->drops_late) buffer_append_str(x->out, STR(", setting late rows aside"));
    write_window(x, &window->window);
    for (int i = 0; i < window->partition_count; i++) {
        begin_item(x, "partition", i);
        expr_write(x->out, window->partition[i], input_row(x));
    }
}

static void write_call(const explainer *x, const aggregate_call *call)
{
    buffer_printf(x->out, "%s(%s", call->name, call->distinct ? "DISTINCT " : "");
    if (call->argument)
        expr_write(x->out, call->argument, input_row(x));
    else
        buffer_append_char(x->out, '*');
    if (call->parameter) {
        buffer_append_str(x->out, STR(", "));
        expr_write(x->out, call->parameter, input_row(x));
    }
    if (call->kind == AGGREGATE_ARRAY_AGG && !call->keeps_nulls)
        buffer_append_str(x->out, STR(" IGNORE NULLS"));
    buffer_append_char(x->out, ')');
    if (!call->filter) return;
    buffer_append_str(x->out, STR(" FILTER (WHERE "));
    expr_write(x->out, call->filter, input_row(x));
    buffer_append_char(x->out, ')');
}

static void explain_aggregate(const explainer *x, const aggregate_node *aggregate)
{
    write_window(x, &aggregate->window);
    write_columns(x, "keys", aggregate->keys, aggregate->key_count);
    for (int i = 0; i < aggregate->call_count; i++) {
        begin_item(x, "calls", i);
        write_call(x, &aggregate->calls[i]);
        buffer_printf(x->out, " AS %s", x->node->row->fields[aggregate->key_count + i].name);
    }
    if (!aggregate->leader_count || x->is_lineage) return;
    begin_property(x, "leaders");
    buffer_printf(x->out, "the first %" PRId64 " by ", aggregate->leader_count);
    write_sort_key(x->out, aggregate->leader_order, x->node->row);
}

static void explain_rank(const explainer *x, const rank_node *rank)
{
    write_window(x, &rank->window);
    for (int i = 0; i < rank->partition_count; i++) {
        begin_item(x, "partition", i);
        buffer_append_str(x->out, str_of(input_row(x)->fields[rank->partition[i]].name));
    }
    for (int i = 0; i < rank->order_count; i++) {
        begin_item(x, "order", i);
        write_sort_key(x->out, rank->order[i], input_row(x));
    }
    write_added(x, "number", input_row(x)->field_count);
    buffer_printf(x->out, ", from %" PRId64, rank->first);
    if (rank->last != INT64_MAX) buffer_printf(x->out, " to %" PRId64, rank->last);
}

static void explain_sink(const explainer *x, const sink_node *sink)
{
    buffer_printf(x->out, " %s (%s)", sink->table->name, sink->sink->description);
    const type *row = sink->table->row;
    for (int i = 0; i < row->field_count; i++) {
        begin_item(x, "columns", i);
        buffer_printf(x->out, "%s %s", row->fields[i].name,
                      type_name(x->arena, row->fields[i].type));
    }
}

static void write_node(const explainer *x)
{
    static const char *const KINDS[] = {
        [NODE_SCAN] = "Scan",       [NODE_VALUES] = "Values",       [NODE_FILTER] = "Filter",
        [NODE_PROJECT] = "Project", [NODE_UNNEST] = "Unnest",       [NODE_UNION] = "Union",
        [NODE_WINDOW] = "Window",   [NODE_AGGREGATE] = "Aggregate", [NODE_RANK] = "Rank",
        [NODE_SINK] = "Sink",
    };
    const plan_node *node = x->node;
    buffer_append_str(x->out, str_of(KINDS[node->kind]));
    if (node->updating && node->kind != NODE_SINK) buffer_append_str(x->out, STR(", updating"));
    switch (node->kind) {
    case NODE_SCAN: explain_scan(x, &node->scan); break;
    case NODE_VALUES: explain_values(x, &node->values); break;
    case NODE_FILTER: write_expr(x, "condition", node->condition); break;
    case NODE_PROJECT: write_columns(x, "columns", node->projection, node->row->field_count); break;
    case NODE_UNNEST: explain_unnest(x, &node->unnest); break;
    case NODE_UNION: write_added(x, "columns", 0); break;
    case NODE_WINDOW: explain_window_rows(x, &node->window); break;
    case NODE_AGGREGATE: explain_aggregate(x, &node->aggregate); break;
    case NODE_RANK: explain_rank(x, &node->rank); break;
    case NODE_SINK: explain_sink(x, &node->sink); break;
    }
}

static void explain_node(const explainer *x)
{
    const plan_node *node = x->node;
    write_node(x);
    buffer_append_char(x->out, '\n');
    for (int i = 0; i < node->input_count; i++) {
        indent deeper = {x->indent, i == node->input_count - 1};
        write_indent(x->out, x->indent);
        buffer_append_str(x->out, deeper.is_last ? STR("└─ ") : STR("├─ "));
        explain_node(&(explainer){x->out, x->arena, node->inputs[i], &deeper, x->is_lineage});
    }
}

static weir_status explain_tree(void *root, weir_error *err)
{
    (void)err;
    explain_node(root);
    return WEIR_OK;
}

void plan_explain(buffer *out, const plan *p)
{
    buffer_printf(out, "Mode: %s\n", p->streaming ? "streaming" : "batch");
    arena scratch = {.budget = out->budget};
    weir_error err;
    weir_status status =
        memory_guard(explain_tree, &(explainer){out, &scratch, .node = p->root}, &err);
    arena_deinit(&scratch);
    if (status != WEIR_OK) memory_unwind(&err);
}

void explain_lineage(buffer *out, arena *a, const plan_node *node)
{
    explain_node(&(explainer){out, a, node, .is_lineage = true});
}

void explain_alone(buffer *out, arena *a, const plan_node *node)
{
    write_node(&(explainer){out, a, node, .is_lineage = true});
}

void explain_window(buffer *out, arena *a, const plan_node *node)
{
    write_window(&(explainer){out, a, .node = node}, plan_node_window(node));
}

void explain_call(buffer *out, arena *a, const plan_node *node, const aggregate_call *call)
{
    write_call(&(explainer){out, a, .node = node}, call);
}
