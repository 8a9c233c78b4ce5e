/* The leaves of a plan: scans and VALUES. */
#include "base/secret.h"
#include "connectors/connector.h"
#include "optimizer/kinds/kinds.h"

static void write_definition(const explainer *x, const table_def *table)
{
    for (const field *f = table->row->fields; f < table->row->fields + table->row->field_count;
         f++) {
        explain_property(x, "stores");
        buffer_printf(x->out, "%s %s", f->name, type_name(x->arena, f->type));
    }
    option_list options = secret_strip_options(x->arena, table->options);
    for (const option *o = options.items; o < options.items + options.count; o++) {
        explain_property(x, "option");
        buffer_printf(x->out, "'%s' = '%s'", o->key, o->value);
    }
}

/* What an ALTER TABLE or a SET between two INSERTs can change besides. */
static void write_roles(const explainer *x, const table_def *table)
{
    explain_zone(x, table->local_zone);
    for (int i = 0; i < table->row->field_count; i++) {
        const metadata_spec *metadata = table_metadata_of(table, i);
        buffer_printf(x->out, " %d %d %s", table_partition_key(table, i),
                      table->is_required && table->is_required[i], metadata ? metadata->key : "");
    }
    for (int i = 0; i < table->primary_key_count; i++)
        buffer_printf(x->out, " key %d", table->primary_key[i]);
}

static void explain_scan(const explainer *x)
{
    const scan_node *scan = &x->node->scan;
    buffer_printf(x->out, " %s (%s)", scan->table->name, scan->source->description);
    if (!scan->source->bounded) buffer_append_str(x->out, STR(", unbounded"));
    explain_expr(x, "event time", scan->event_time);
    explain_expr(x, "watermark", scan->watermark);
    if (x->is_lineage) write_definition(x, scan->table);
    if (x->shows_all) write_roles(x, scan->table);
    if (x->is_lineage && !x->indent) return;
    const type *stored = scan->table->row;
    bool *is_read = ARENA_NEW(x->arena, bool, stored->field_count);
    for (int i = 0; i < x->node->row->field_count; i++)
        expr_mark_columns(scan->columns[i], is_read);
    if (scan->event_time) expr_mark_columns(scan->event_time, is_read);
    if (scan->watermark) expr_mark_columns(scan->watermark, is_read);
    for (int i = 0, shown = 0; i < stored->field_count; i++) {
        if (!is_read[i]) continue;
        explain_item(x, "reads", shown++);
        buffer_append_str(x->out, str_of(stored->fields[i].name));
    }
    explain_columns(x, "columns", scan->columns, x->node->row->field_count);
}

static moves prune_scan(const rewriter *r, plan_node *node, bool *used)
{
    int width = node->row->field_count;
    node->scan.columns = prune_keep_exprs(r, node->scan.columns, width, used, width);
    return prune_keep_columns(r, node, used);
}

const kind_rules SCAN_RULES = {"Scan", explain_scan, .prune = prune_scan};

static void explain_values(const explainer *x)
{
    const values_node *values = &x->node->values;
    int most_rows_shown = x->is_lineage ? values->row_count : 10;
    int width = x->node->row->field_count;
    explain_added(x, "columns", 0);
    for (int i = 0; i < MIN(values->row_count, most_rows_shown) * width; i++) {
        explain_item(x, "row", i % width);
        explain_write(x, values->cells[i], x->node->row);
    }
    if (values->row_count <= most_rows_shown) return;
    explain_property(x, "more rows");
    buffer_printf(x->out, "%d", values->row_count - most_rows_shown);
}

static moves prune_values(const rewriter *r, plan_node *node, bool *used)
{
    int width = node->row->field_count;
    node->values.cells =
        prune_keep_exprs(r, node->values.cells, width * node->values.row_count, used, width);
    return prune_keep_columns(r, node, used);
}

const kind_rules VALUES_RULES = {"Values", explain_values, .prune = prune_values};
