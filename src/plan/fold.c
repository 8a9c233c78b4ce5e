/* Derives the keys of changelogs. A doubt only costs state, so the rules are few. */
#include "plan/fold.h"

#include "plan/as_of.h"
#include "plan/rank.h"

static int whole_digits(const type *t)
{
    static const int DIGITS[] = {
        [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
    return t->kind == TYPE_DECIMAL ? t->precision - t->scale : DIGITS[t->kind];
}

/* A number that is too large fails, so only digits after the point can be lost. */
static bool keeps_values_apart(const type *from, const type *to)
{
    if (type_is_exact(from) && type_is_exact(to))
        return from->kind != TYPE_DECIMAL || (to->kind == TYPE_DECIMAL && to->scale >= from->scale);
    if (type_is_exact(from) && to->kind == TYPE_DOUBLE)
        return whole_digits(from) + from->scale <= 15;
    if (to->kind == TYPE_STRING)
        return type_is_text(from) ? to->precision >= from->precision
                                  : type_is_exact(from) && to->precision == LENGTH_UNLIMITED;
    return type_is_timestamp(from) && to->kind == from->kind && to->precision >= from->precision;
}

int expr_kept_column(const expr *e)
{
    while (expr_calls(e, "$NOT_NULL") ||
           (expr_calls(e, "CAST") && keeps_values_apart(e->args[0]->type, e->type)))
        e = e->args[0];
    return e->kind == EXPR_COLUMN ? e->column : NO_COLUMN;
}

int *scan_place_stored(arena *a, const plan_node *scan)
{
    const type *stored = scan->scan.table->row;
    int *places = ARENA_ARRAY(a, int, stored->field_count);
    for (int i = 0; i < stored->field_count; i++) places[i] = NO_COLUMN;
    for (int i = 0; i < scan->row->field_count; i++) {
        const expr *e = scan->scan.columns[i];
        if (e->kind != EXPR_COLUMN) continue;
        bool is_namesake = strcmp(scan->row->fields[i].name, stored->fields[e->column].name) == 0;
        if (is_namesake || places[e->column] == NO_COLUMN) places[e->column] = i;
    }
    return places;
}

static void mark_stored(const int *places, const int *stored, int count, bool *is_key)
{
    for (int i = 0; i < count; i++)
        if (places[stored[i]] != NO_COLUMN) is_key[places[stored[i]]] = true;
}

/* Each partition's files have their own order, so a row that moves is in two at once. */
bool scan_mark_key(arena *a, const plan_node *scan, bool *is_key)
{
    const table_def *table = scan->scan.table;
    const int *places = scan_place_stored(a, scan);
    mark_stored(places, table->primary_key, table->primary_key_count, is_key);
    mark_stored(places, table->partition_columns, table->partition_count, is_key);
    return table->primary_key_count;
}

static keying covers(const bool *is_key, const bool *needed, int count)
{
    for (int i = 0; i < count; i++)
        if (needed[i] && !is_key[i]) return NOT_KEYED;
    return KEYED;
}

keying plan_keying(arena *a, const plan_node *node, const bool *is_key)
{
    int width = node->row->field_count;
    bool *needed = ARENA_NEW(a, bool, width);
    switch (node->kind) {
    case NODE_FILTER: return plan_keying(a, node->inputs[0], is_key);
    case NODE_PROJECT: {
        bool *below = ARENA_NEW(a, bool, node->inputs[0]->row->field_count);
        for (int i = 0; i < width; i++)
            if (is_key[i] && expr_kept_column(node->projection[i]) != NO_COLUMN)
                below[expr_kept_column(node->projection[i])] = true;
        return plan_keying(a, node->inputs[0], below);
    }
    case NODE_SCAN:
        return scan_mark_key(a, node, needed) ? covers(is_key, needed, width) : NOT_KEYED;
    case NODE_FOLD: return covers(is_key, node->fold->is_key, width);
    case NODE_UNION: return NOT_KEYED;
    case NODE_AGGREGATE:
        if (node->aggregate.window.kind != WINDOW_NONE) return PERHAPS_KEYED;
        memset(needed, true, (size_t)node->aggregate.key_count);
        return covers(is_key, needed, width);
    case NODE_RANK:
        if (!rank_keeps_latest(&node->rank) || node->inputs[0]->updating) return PERHAPS_KEYED;
        for (int i = 0; i < node->rank.partition_count; i++) needed[node->rank.partition[i]] = true;
        return covers(is_key, needed, width);
    default: return PERHAPS_KEYED;
    }
}

static bool is_steady(const expr *e, const bool *steady_columns)
{
    for (int i = 0; i < e->arg_count; i++)
        if (!is_steady(e->args[i], steady_columns)) return false;
    return e->kind != EXPR_COLUMN || steady_columns[e->column];
}

static void keep_steady(bool *steady, const expr *const *exprs, int count, const bool *below)
{
    for (int i = 0; i < count; i++)
        steady[i] = expr_is_deterministic(exprs[i]) && is_steady(exprs[i], below);
}

static bool *all_true(arena *a, int count)
{
    return memset(ARENA_ARRAY(a, bool, count), true, (size_t)count);
}

/* An operator that keeps rows takes back what it kept. */
bool *plan_steady_columns(arena *a, const plan_node *node)
{
    int width = node->row->field_count;
    bool *steady = all_true(a, width);
    if (!node->updating) return steady;
    switch (node->kind) {
    case NODE_SCAN: {
        const table_def *table = node->scan.table;
        bool *is_stored = ARENA_ARRAY(a, bool, table->row->field_count);
        for (int i = 0; i < table->row->field_count; i++)
            is_stored[i] = i < table->row->field_count - table->metadata_count;
        keep_steady(steady, node->scan.columns, width, is_stored);
        break;
    }
    case NODE_PROJECT:
        keep_steady(steady, node->projection, width, plan_steady_columns(a, node->inputs[0]));
        break;
    case NODE_LOOKUP_JOIN: memset(steady, false, (size_t)width); /* fallthrough */
    case NODE_FILTER:
    case NODE_UNNEST:
    case NODE_WINDOW:
    case NODE_TEMPORAL_JOIN: {
        const plan_node *passed = node->inputs[node->kind == NODE_TEMPORAL_JOIN ? ASKING : 0];
        memcpy(steady, plan_steady_columns(a, passed), (size_t)passed->row->field_count);
        break;
    }
    case NODE_UNION:
        for (int i = 0; i < node->input_count; i++) {
            const bool *own = plan_steady_columns(a, node->inputs[i]);
            for (int c = 0; c < width; c++) steady[c] &= own[c];
        }
        break;
    default: break;
    }
    return steady;
}
