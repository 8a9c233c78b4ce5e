#include "optimizer/cut.h"

#include <inttypes.h>
#include <xxhash.h>

#include "optimizer/explain.h"
#include "optimizer/kinds/kinds.h"
#include "plan/callback.h"
#include "plan/join.h"
#include "plan/shuffle.h"
#include "weir/io.h"

/* ---- Questions about the plan ---- */

static bool any_below(const plan_node *node, bool (*is_wanted)(const plan_node *node))
{
    for (int i = 0; i < node->input_count; i++)
        if (any_below(node->inputs[i], is_wanted)) return true;
    return is_wanted(node);
}

static bool is_live(const plan_node *node)
{
    return node->kind == NODE_SCAN && !node->scan.source->bounded;
}

static bool has_own_time(const plan_node *node)
{
    if (node->kind == NODE_CALLBACK) return node->callback->makes_watermarks;
    return node->kind == NODE_SCAN && !node->scan.shuffle;
}

static bool makes_rows(const plan_node *node)
{
    return node_state_name(node) ||
           (node->kind == NODE_SCAN && node->scan.shuffle && node->scan.shuffle->has_made_rows);
}

static bool closes_by_clock(const plan_node *node)
{
    const window_spec *window = plan_node_window(node);
    if (node->kind == NODE_JOIN)
        return node->join->timing == JOIN_WINDOW && node->join->is_processing_time;
    return window && window->kind != WINDOW_NONE && window->is_processing_time;
}

bool cutter_may_idle(const cutter *c, const plan_node *node)
{
    for (int i = 0; i < node->input_count; i++)
        if (cutter_may_idle(c, node->inputs[i])) return true;
    if (node->kind == NODE_CALLBACK && node->callback->makes_watermarks)
        return ((const weir_time *)node->callback->spec)->idle_timeout_ms &&
               any_below(node, is_live);
    return is_live(node) && (node->scan.event_time || node->scan.stamper) &&
           (node->scan.idle_timeout_ms || node->scan.source->idle_timeout_ms ||
            c->whole->settings.source_idle_timeout_ms);
}

/* Rows that come out as windows close are placed by time and key, which mean the same in any slot.
 * Other positions count a slot's own records, so the receiver numbers those rows anew. */
static bool has_timed_positions(const plan_node *node)
{
    while (node->input_count == 1 && !node_state_name(node)) node = node->inputs[0];
    const window_spec *window = plan_node_window(node);
    return window && window->kind != WINDOW_NONE && !node->updating;
}

static bool *columns_read(arena *a, const plan_node *node, int input)
{
    size_t width = (size_t)node->inputs[input]->row->field_count;
    bool *is_read = memset(ARENA_ARRAY(a, bool, width), true, width);
    const aggregate_node *g = &node->aggregate;
    /* The other kinds have had their inputs pruned to what they read, or nearly. */
    if (node->kind != NODE_AGGREGATE || g->unsplit_row) return is_read;
    memset(is_read, false, width);
    prune_mark(g->window.time, is_read);
    for (int i = 0; i < g->key_count; i++) prune_mark(g->keys[i], is_read);
    for (const aggregate_call *call = g->calls; call < g->calls + g->call_count; call++) {
        prune_mark(call->argument, is_read);
        prune_mark(call->filter, is_read);
    }
    return is_read;
}

/* The PROCTIME() that a column is, in its own piece of the plan; or NULL. */
static const expr *clock_in(const plan_node *node, int index)
{
    if (node->kind == NODE_FILTER || node->kind == NODE_UNION)
        return clock_in(node->inputs[0], index);
    const expr *e = node->kind == NODE_PROJECT ? node->projection[index]
                    : node->kind == NODE_SCAN  ? node->scan.columns[index]
                                               : NULL;
    if (e && e->kind == EXPR_COLUMN && node->kind == NODE_PROJECT)
        return clock_in(node->inputs[0], e->column);
    return e && expr_calls(e, "PROCTIME") ? e : NULL;
}

/* ---- Cutting ---- */

typedef struct cutting {
    cutter *cutter;
    plan_node *input;
    shuffle *plan;
    field *fields; /* of the row that is sent */
    int field_count;
    const expr **columns; /* of the scan */
} cutting;

static int add_note(cutting *k, const char *name)
{
    ARENA_PUSH(k->cutter->arena, k->fields, k->field_count,
               (field){name, type_simple(TYPE_BIGINT)});
    return k->field_count - 1;
}

/* An operator that takes rows as they arrive expects their processing time to rise, so the clock is
 * read again after the shuffle. */
static void choose_columns(cutting *k, const plan_node *node, const bool *is_read)
{
    arena *a = k->cutter->arena;
    const type *row = k->input->row;
    bool reads_clock_again =
        !k->input->updating &&
        (node->kind == NODE_MATCH || (node->kind == NODE_RANK && !closes_by_clock(node)));
    k->columns = ARENA_NEW(a, const expr *, row->field_count);
    for (int i = 0; i < row->field_count; i++) {
        const type *t = row->fields[i].type;
        if (reads_clock_again) k->columns[i] = clock_in(k->input, i);
        if (!is_read[i]) k->columns[i] = expr_literal(a, t, NULL_VALUE);
        if (k->columns[i]) continue;
        k->columns[i] = expr_column(a, k->field_count, t);
        ARENA_PUSH(a, k->fields, k->field_count, row->fields[i]);
        ARENA_PUSH(a, k->plan->columns, k->plan->column_count, i);
    }
    k->plan->kind_at = k->input->updating ? add_note(k, "$kind") : NO_COLUMN;
    k->plan->position_at = has_timed_positions(k->input) ? add_note(k, "$time") : NO_COLUMN;
    if (k->plan->position_at != NO_COLUMN) add_note(k, "$tie");
    k->plan->row = type_row(a, k->fields, k->field_count);
}

/* What is downstream keeps its state unasked only if what is upstream is unchanged. If it holds a
 * changelog, it cannot keep it at all otherwise. */
static option_list describe(const cutting *k, const plan_node *route)
{
    const cutter *c = k->cutter;
    buffer *lineage = buffer_new_in(c->arena);
    explain_lineage(lineage, c->arena, route);
    uint64_t hash = XXH3_64bits(lineage->data, lineage->size);
    explain_alone(c->layout, c->arena, route);
    if (k->input->kind == NODE_PARTIAL) explain_exactly(c->layout, c->arena, k->input);
    buffer_printf(c->layout, " %s %" PRIx64 "\n", type_name(c->arena, k->plan->row),
                  k->input->updating ? hash : 0);
    option upstream = {"upstream", .value = arena_printf(c->arena, "%016" PRIx64, hash)};
    return (option_list){arena_copy(c->arena, &upstream, sizeof upstream), 1};
}

static const table_def *table_of(const cutting *k, const plan_node *node, const type *row,
                                 option_list options)
{
    arena *a = k->cutter->arena;
    table_def table = {arena_printf(a, "shuffle %d", k->plan->number), node->at, row, options,
                       .local_zone = k->cutter->whole->sinks[0]->sink.table->local_zone};
    return arena_copy(a, &table, sizeof table);
}

static void cut(cutter *c, plan_node *node, int input, shuffle *plan)
{
    arena *a = c->arena;
    cutting k = {c, node->inputs[input], .plan = plan};
    plan->number = ++c->spec->shuffle_count;
    plan->has_made_rows = any_below(k.input, makes_rows);
    for (int i = 0; i < c->whole->sink_count; i++)
        plan->carries_clock |= any_below(c->whole->sinks[i], closes_by_clock);
    choose_columns(&k, node, columns_read(a, node, input));
    const field routed[] = {{"$row", type_simple(TYPE_BYTES)}, {"$hash", type_simple(TYPE_BIGINT)}};
    plan_node *route =
        plan_node_new(a, NODE_ROUTE, k.input, type_row(a, routed, COUNT_OF(routed)), node->at);
    route->route = plan;

    shuffle_spec *spec = ARENA_NEW(a, shuffle_spec, 1);
    *spec = (shuffle_spec){c->spec,
                           plan->number,
                           .sent = table_of(&k, node, route->row, (option_list){0}),
                           .received = table_of(&k, node, plan->row, describe(&k, route)),
                           .is_bounded = !any_below(k.input, is_live),
                           .is_broadcast = plan->is_broadcast,
                           .are_senders_in_step = !any_below(k.input, has_own_time),
                           .carries_clock = plan->carries_clock};
    plan_node *sender = plan_node_new(a, NODE_SINK, route, route->row, node->at);
    sender->sink = (sink_node){spec->sent, c->host->plan_sender(c->host, a, spec)};
    ARENA_PUSH(a, c->senders, c->sender_count, sender);

    plan_node *receiver = plan_node_new(a, NODE_SCAN, NULL, k.input->row, node->at);
    receiver->scan = (scan_node){spec->received, c->host->plan_receiver(c->host, a, spec),
                                 k.columns, .shuffle = plan};
    receiver->updating = k.input->updating;
    node->inputs[input] = receiver;
}

void cut_before(cutter *c, plan_node *node, int input, expr_list keys)
{
    shuffle plan = {.keys = keys.items, .key_count = keys.count};
    cut(c, node, input, arena_copy(c->arena, &plan, sizeof plan));
}

void cut_to_all(cutter *c, plan_node *node, int input)
{
    cut(c, node, input, arena_copy(c->arena, &(shuffle){.is_broadcast = true}, sizeof(shuffle)));
}

void cut_with_partials(cutter *c, plan_node *node, expr_list keys)
{
    arena *a = c->arena;
    aggregate_node *g = &node->aggregate;
    plan_node *whole = arena_copy(a, node, sizeof *node);
    whole->inputs = arena_copy(a, node->inputs, sizeof *node->inputs);
    whole->aggregate.leader_count = 0;
    int state_at = partial_state_column(g);
    field *fields = ARENA_ARRAY(a, field, state_at + 1);
    memcpy(fields, node->row->fields, sizeof *fields * (size_t)g->key_count);
    for (int i = g->key_count; i < state_at; i++)
        fields[i] = (field){i == g->key_count ? "$first_window" : "$last_window",
                            type_temporal(TYPE_TIMESTAMP, 3)};
    fields[state_at] = (field){"$state", type_simple(TYPE_BYTES)};
    plan_node *partial = plan_node_new(a, NODE_PARTIAL, node->inputs[0],
                                       type_row(a, fields, state_at + 1), node->at);
    partial->whole = whole;

    g->unsplit_row = node->inputs[0]->row;
    node->inputs[0] = partial;
    placement_match(a, (placement){PLACED_BY_HASH, .keys = keys},
                    (expr_list){g->keys, g->key_count},
                    (expr_list){node_references(a, partial, 0), g->key_count}, &keys);
    cut_before(c, node, 0, keys);
}
