/* The wording of properties is part of the format of checkpoints. */
#include "optimizer/kinds/explainer.h"

#include <inttypes.h>

#include "expr/function.h"

void explain_zone(const explainer *x, const zone *z)
{
    if (x->shows_all && z) buffer_printf(x->out, " in %s", zone_name(z));
}

static void write_types(const explainer *x, const expr *e)
{
    buffer_printf(x->out, " %s", type_name(x->arena, e->type));
    explain_zone(x, e->local_zone);
    /* Two calls of UUID() are one only if they are one in the script, as in a view. */
    if (e->kind == EXPR_CALL && e->function->is_volatile && x->node->kind != NODE_SCAN)
        buffer_printf(x->out, " at %d:%d", x->node->at.line, x->node->at.column);
    /* The rest of a column's ROW, which may be wide, does not matter to one field. */
    const expr *owner = e;
    while (expr_calls(owner, ".")) owner = owner->args[0];
    for (int i = owner->kind == EXPR_COLUMN; i < e->arg_count; i++) write_types(x, e->args[i]);
}

void explain_write(const explainer *x, const expr *e, const type *row)
{
    expr_write(x->out, e, row);
    if (x->shows_types) write_types(x, e);
}

void explain_indent(buffer *out, const indent *step)
{
    if (!step) return;
    explain_indent(out, step->above);
    buffer_append_str(out, step->is_last ? STR("   ") : STR("│  "));
}

void explain_property(const explainer *x, const char *name)
{
    buffer_append_char(x->out, '\n');
    explain_indent(x->out, x->indent);
    buffer_printf(x->out, "%s %s: ", x->node->input_count ? "│" : " ", name);
}

void explain_item(const explainer *x, const char *name, int index)
{
    if (index == 0)
        explain_property(x, name);
    else
        buffer_append_str(x->out, STR(", "));
}

const type *explained_input(const explainer *x)
{
    if (x->node->kind == NODE_AGGREGATE && x->node->aggregate.unsplit_row)
        return x->node->aggregate.unsplit_row;
    return x->node->kind == NODE_SCAN ? x->node->scan.table->row : x->node->inputs[0]->row;
}

void explain_expr(const explainer *x, const char *name, const expr *e)
{
    if (!e) return;
    explain_property(x, name);
    explain_write(x, e, explained_input(x));
}

void explain_columns(const explainer *x, const char *name, const expr *const *list, int count)
{
    for (int i = 0; i < count; i++) {
        explain_item(x, name, i);
        explain_write(x, list[i], explained_input(x));
        const char *alias = x->node->row->fields[i].name;
        if (list[i]->kind != EXPR_COLUMN ||
            strcmp(explained_input(x)->fields[list[i]->column].name, alias) != 0)
            buffer_printf(x->out, " AS %s", alias);
    }
}

void explain_added(const explainer *x, const char *name, int first)
{
    for (int i = first; i < x->node->row->field_count; i++) {
        explain_item(x, name, i - first);
        buffer_append_str(x->out, str_of(x->node->row->fields[i].name));
    }
}

void explain_duration(buffer *out, const char *name, int64_t ms)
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

void explain_window_of(const explainer *x, const window_spec *w)
{
    static const char *const KINDS[] = {[WINDOW_TUMBLE] = "TUMBLE on",
                                        [WINDOW_HOP] = "HOP on",
                                        [WINDOW_CUMULATE] = "CUMULATE on",
                                        [WINDOW_SESSION] = "SESSION on",
                                        [WINDOW_ATTACHED] = "ends at"};
    if (w->kind == WINDOW_NONE) return;
    explain_property(x, "window");
    buffer_printf(x->out, "%s ", KINDS[w->kind]);
    explain_write(x, w->time, explained_input(x));
    if (w->kind != WINDOW_ATTACHED)
        explain_duration(x->out, w->kind == WINDOW_SESSION ? "gap" : "size", w->size_ms);
    if (w->kind == WINDOW_HOP) explain_duration(x->out, "slide", w->slide_ms);
    if (w->kind == WINDOW_CUMULATE) explain_duration(x->out, "step", w->slide_ms);
    if (w->offset_ms) explain_duration(x->out, "offset", w->offset_ms);
    if (w->is_processing_time) buffer_append_str(x->out, STR(", processing time"));
    if (w->zone) buffer_append_str(x->out, STR(", local time"));
    explain_zone(x, w->zone);
    if (w->firing.lateness_ms) explain_duration(x->out, "lateness", w->firing.lateness_ms);
    if (w->firing.is_early) buffer_append_str(x->out, STR(", fires early"));
    if (w->firing.is_late) buffer_append_str(x->out, STR(", fires late"));
}

void explain_sort_key(buffer *out, sort_key key, const type *row)
{
    buffer_printf(out, "%s%s", row->fields[key.column].name, key.descending ? " DESC" : "");
    if (key.nulls_first == key.descending)
        buffer_printf(out, " NULLS %s", key.nulls_first ? "FIRST" : "LAST");
}

void explain_call_of(const explainer *x, const aggregate_call *call)
{
    buffer_printf(x->out, "%s(%s", call->name, call->distinct ? "DISTINCT " : "");
    if (call->argument)
        explain_write(x, call->argument, explained_input(x));
    else
        buffer_append_char(x->out, '*');
    if (call->parameter) {
        buffer_append_str(x->out, STR(", "));
        explain_write(x, call->parameter, explained_input(x));
    }
    if (call->kind == AGGREGATE_ARRAY_AGG && !call->keeps_nulls)
        buffer_append_str(x->out, STR(" IGNORE NULLS"));
    buffer_append_char(x->out, ')');
    if (!call->filter) return;
    buffer_append_str(x->out, STR(" FILTER (WHERE "));
    explain_write(x, call->filter, explained_input(x));
    buffer_append_char(x->out, ')');
}
