/* Walks up from the scans, keeping track of where rows are. Wherever a node that keeps state might
 * find the rows of one key in several slots, a shuffle is put before it. */
#include "optimizer/distribute.h"

#include <xxhash.h>

#include "operators/aggregate/partial.h"
#include "optimizer/cut.h"
#include "optimizer/group_checks.h"
#include "optimizer/kinds/kinds.h"
#include "plan/callback.h"

typedef struct placed_node {
    plan_node *node;
    placement placed;
} placed_node;

typedef struct distributing {
    cutter cutter;
    diagnostics *found;
    placed_node *shared; /* by the number of a NODE_SHARE */
} distributing;

static bool holds_floats(const type *t)
{
    for (int i = 0; i < t->field_count; i++)
        if (t->fields[i].type->storage == STORAGE_FLOAT || holds_floats(t->fields[i].type))
            return true;
    return false;
}

/* Any of a node's keys will do to place its rows, so those that could hash in two ways are left
 * out. */
static void keep_steady_keys(arena *a, expr_list *keys, int input_count)
{
    expr_list *kept = ARENA_NEW(a, expr_list, input_count);
    for (int k = 0; k < keys->count; k++) {
        bool is_steady = true;
        for (int i = 0; i < input_count; i++)
            is_steady &=
                expr_is_deterministic(keys[i].items[k]) && !holds_floats(keys[i].items[k]->type);
        for (int i = 0; is_steady && i < input_count; i++)
            expr_list_add(a, &kept[i], keys[i].items[k]);
    }
    memcpy(keys, kept, sizeof *keys * (size_t)input_count);
}

/* Whether the input's rows are where those of the leading input are. */
static bool is_beside(arena *a, const placement *placed, const expr_list *keys, int leader,
                      int input)
{
    expr_list wanted;
    if (placed[input].kind != placed[leader].kind ||
        !placement_match(a, placed[leader], keys[leader], keys[input], &wanted) ||
        wanted.count != placed[input].keys.count)
        return false;
    for (int k = 0; k < wanted.count; k++)
        if (!expr_equal(wanted.items[k], placed[input].keys.items[k])) return false;
    return true;
}

static bool are_all_beside(arena *a, const placement *placed, const expr_list *keys, int count)
{
    for (int i = 0; i < count; i++)
        if (!is_beside(a, placed, keys, 0, i)) return false;
    return true;
}

/* An input that a shuffle has spread well already, which the others can follow; or -1. */
static int find_leader(arena *a, const placement *placed, const expr_list *keys, int count)
{
    for (int i = 0; i < count; i++)
        if (placed[i].kind == PLACED_BY_HASH && (placed[i].keys.count || !keys[i].count) &&
            is_beside(a, placed, keys, i, i))
            return i;
    return -1;
}

static void note_kept_in_place(distributing *d, const placement *placed, int count)
{
    cutter *c = &d->cutter;
    if (placed->kind != PLACED_BY_TOPIC) return;
    for (int i = 0; i < count; i++) {
        const table_source *source = placed[i].source;
        buffer_printf(c->layout, "%s stays, by", source->table->name);
        for (int k = 0; k < source->keyed_by_count; k++)
            buffer_printf(c->layout, " %s", source->table->row->fields[source->keyed_by[k]].name);
        ARENA_PUSH(c->arena, c->spec->pairs, c->spec->pair_count,
                   (source_pair){{placed->source, source}});
    }
}

/* Partial sums cannot be set aside, so they must never be late, as they could be after idleness. */
static bool should_split(const cutter *c, const plan_node *node)
{
    return node->kind == NODE_AGGREGATE && aggregate_can_split(c->arena, node) &&
           (node->aggregate.window.kind == WINDOW_NONE || !cutter_may_idle(c, node));
}

static void check_stream_time(const distributing *d, const plan_node *node, const plan_node *below)
{
    if (below->kind == NODE_SCAN && below->scan.source->has_stream_time)
        diagnostics_refuse(d->found, node->at,
                           "in a group, the %s cannot follow the 'scan.stream-time' of '%s', "
                           "unless that table's 'scan.keyed-by' is among its keys",
                           node_state_name(node), below->scan.table->name);
    for (int i = 0; !node_state_name(below) && i < below->input_count; i++)
        check_stream_time(d, node, below->inputs[i]);
}

/* The arrays begin with the node's input `first`. */
static void bring_together(distributing *d, plan_node *node, int first, placement *placed,
                           expr_list *keys)
{
    cutter *c = &d->cutter;
    arena *a = c->arena;
    int count = node->input_count - first;
    keep_steady_keys(a, keys, count);
    if (are_all_beside(a, placed, keys, count)) {
        note_kept_in_place(d, placed, count);
        return;
    }
    int leader = find_leader(a, placed, keys, count);
    for (int i = 0; i < count; i++) {
        if (leader >= 0 && is_beside(a, placed, keys, leader, i)) continue;
        placed[i] = (placement){PLACED_BY_HASH, .keys = keys[i]};
        if (leader >= 0) placement_match(a, placed[leader], keys[leader], keys[i], &placed[i].keys);
        if (should_split(c, node)) {
            cut_with_partials(c, node, placed[i].keys);
            continue;
        }
        check_stream_time(d, node, node->inputs[first + i]);
        cut_before(c, node, first + i, placed[i].keys);
    }
}

static void place_inputs(distributing *d, plan_node *node, placement *placed)
{
    arena *a = d->cutter.arena;
    const callback_node *own = node->kind == NODE_CALLBACK ? node->callback : NULL;
    int first = own && own->broadcasts_first;
    if (first) cut_to_all(&d->cutter, node, 0);
    if (own && own->stays_in_slot) return;
    expr_list *keys = ARENA_NEW(a, expr_list, node->input_count);
    bool is_keyed = true;
    for (int i = first; i < node->input_count; i++) is_keyed &= node_keys(a, node, i, &keys[i]);
    if (is_keyed)
        bring_together(d, node, first, placed + first, keys + first);
    else
        diagnostics_refuse(d->found, node->at, "a group cannot share out %s, as it has no key",
                           node_state_name(node));
}

static void follow_stamper(plan_node *node, const plan_node *original, const plan_node *copy)
{
    if (node->kind == NODE_SCAN && node->scan.stamper == original) node->scan.stamper = copy;
    for (int i = 0; i < node->input_count; i++) follow_stamper(node->inputs[i], original, copy);
}

static placed_node distribute(distributing *d, const plan_node *original)
{
    cutter *c = &d->cutter;
    arena *a = c->arena;
    placed_node *shared = original->kind == NODE_SHARE ? &d->shared[original->share.number] : NULL;
    if (shared && shared->node) return *shared;
    plan_node *node = arena_copy(a, original, sizeof *original);
    node->inputs = ARENA_ARRAY(a, plan_node *, node->input_count);
    placement *placed = ARENA_ARRAY(a, placement, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        placed_node input = distribute(d, original->inputs[i]);
        node->inputs[i] = input.node;
        placed[i] = input.placed;
    }
    if (node->kind == NODE_CALLBACK && node->callback->makes_watermarks)
        follow_stamper(node, original, node);
    if (node->input_count && node_state_name(node)) place_inputs(d, node, placed);
    /* Only the clock of the operator that keeps such windows says which have closed. */
    if (node->kind == NODE_WINDOW && node->window.window.is_processing_time)
        node->window.drops_late = false;

    placed_node done = {node, placement_of(a, node, placed)};
    if (node->kind == NODE_SCAN)
        ARENA_PUSH(a, c->spec->sources, c->spec->source_count, node->scan.source);
    /* A slot whose own partitions are idle would need the others' watermarks to go on. */
    if (done.placed.kind == PLACED_BY_TOPIC && cutter_may_idle(c, node))
        done.placed.kind = PLACED_ANYWHERE;
    if (shared) *shared = done;
    return done;
}

bool plan_distribute(arena *a, const plan *whole, diagnostics *found, distributed_plan *out)
{
    int known_error_count = found->error_count;
    group_spec *spec = ARENA_NEW(a, group_spec, 1);
    *out = (distributed_plan){*whole, group_check(whole, found), spec};
    if (!out->host || found->error_count > known_error_count) return false;
    spec->settings = &whole->settings.group;
    spec->max_row_bytes = (size_t)whole->settings.max_record_bytes;

    distributing d = {{a, whole, out->host, spec, .layout = buffer_new_in(a)},
                      found,
                      ARENA_NEW(a, placed_node, whole->share_count + 1)};
    plan *cut = &out->plan;
    cut->sinks = NULL;
    cut->sink_count = 0;
    for (int i = 0; i < whole->sink_count; i++)
        ARENA_PUSH(a, cut->sinks, cut->sink_count, distribute(&d, whole->sinks[i]).node);
    for (int i = 0; i < d.cutter.sender_count; i++)
        ARENA_PUSH(a, cut->sinks, cut->sink_count, d.cutter.senders[i]);
    spec->layout = XXH3_64bits(d.cutter.layout->data, d.cutter.layout->size);
    return found->error_count == known_error_count;
}

const plan *plan_as_run(arena *a, const plan *whole, diagnostics *found)
{
    distributed_plan *cut = ARENA_NEW(a, distributed_plan, 1);
    const group_settings *group = &whole->settings.group;
    bool is_cut = group->name && plan_distribute(a, whole, found, cut) && group->slot_count != 1;
    return is_cut ? &cut->plan : whole;
}
