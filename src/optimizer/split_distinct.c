/* In batch mode, COUNT(DISTINCT x) GROUP BY k becomes a GROUP BY k, x under a GROUP BY k. The
 * values of a busy key are then spread over all key groups, so every thread takes some, and they
 * can spill.
 */
#include "optimizer/rules.h"

static bool ignores_order(aggregate_kind kind)
{
    return kind <= AGGREGATE_STDDEV_SAMP;
}

/* The one value that the DISTINCT calls take, or NULL if the aggregate cannot be split. */
static const expr *distinct_value(const aggregate_node *whole)
{
    const expr *found = NULL;
    for (const aggregate_call *c = whole->calls; c < whole->calls + whole->call_count; c++) {
        if (!c->distinct) {
            if (!aggregate_call_merges(c)) return NULL;
        } else if (c->filter || !ignores_order(c->kind) ||
                   (found && !expr_equal(found, c->argument))) {
            return NULL;
        } else {
            found = c->argument;
        }
    }
    return found;
}

plan_node *split_distinct(const rewriter *r, plan_node *node)
{
    aggregate_node *whole = &node->aggregate;
    if (node->kind != NODE_AGGREGATE || r->streaming || whole->window.kind != WINDOW_NONE ||
        node->inputs[0]->updating)
        return node;
    const expr *distinct = distinct_value(whole);
    if (!distinct) return node;

    arena *a = r->arena;
    const int value_at = whole->key_count;
    aggregate_node parts = {ARENA_ARRAY(a, const expr *, value_at + 1), value_at + 1,
                            .calls = ARENA_ARRAY(a, aggregate_call, whole->call_count)};
    field *fields = ARENA_ARRAY(a, field, parts.key_count + whole->call_count);
    const expr **keys = ARENA_ARRAY(a, const expr *, value_at);
    for (int i = 0; i < value_at; i++) {
        parts.keys[i] = whole->keys[i];
        fields[i] = node->row->fields[i];
        keys[i] = expr_column(a, i, fields[i].type);
    }
    parts.keys[value_at] = distinct;
    fields[value_at] = (field){"$distinct", distinct->type};

    aggregate_call *calls = arena_copy(a, whole->calls, sizeof *calls * (size_t)whole->call_count);
    for (int i = 0; i < whole->call_count; i++) {
        if (calls[i].distinct) {
            calls[i].distinct = false;
            calls[i].argument = expr_column(a, value_at, distinct->type);
            continue;
        }
        int at = parts.key_count + parts.call_count;
        aggregate_call part = aggregate_call_for_part(a, calls[i]);
        fields[at] = (field){node->row->fields[value_at + i].name, part.type};
        parts.calls[parts.call_count++] = part;
        calls[i] = aggregate_call_merging(&calls[i], expr_column(a, at, part.type));
    }
    const type *row = type_row(a, fields, parts.key_count + parts.call_count);
    node->inputs[0] = plan_node_new(a, NODE_AGGREGATE, node->inputs[0], row, node->at);
    node->inputs[0]->aggregate = parts;
    whole->keys = keys;
    whole->calls = calls;
    return node;
}
