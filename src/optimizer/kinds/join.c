/* Joins, once split_join has taken their conditions apart. */
#include "plan/join.h"

#include "base/name_index.h"
#include "optimizer/kinds/kinds.h"

static const char *const SIDE_NAMES[] = {"left", "right"};

/* ---- Explaining ---- */

static void explain_side(const explainer *x, int side, const expr *e)
{
    explain_write(x, e, x->node->inputs[side]->row);
}

/* The inputs' columns, of which those that share a name say their side. */
static const type *distinct_names(const explainer *x)
{
    const type *both = join_input_row(x->arena, x->node);
    field *fields = arena_copy(x->arena, both->fields, sizeof(field) * (size_t)both->field_count);
    name_index names = {0};
    for (int i = 0; i < both->field_count; i++)
        name_index_add(x->arena, &names, str_of(fields[i].name));
    for (int i = 0; i < both->field_count; i++) {
        int side = i >= join_left_width(x->node), uses = 0;
        for (int k = NO_NAME; uses < 2 && name_index_next(&names, names.names[i], &k);)
            uses += str_equal(names.names[i], names.names[k]);
        if (uses > 1)
            fields[i].name = arena_printf(x->arena, "%s.%s", SIDE_NAMES[side], fields[i].name);
    }
    return type_row(x->arena, fields, both->field_count);
}

static void explain_terms(const explainer *x, const join_terms *terms, const type *both)
{
    for (int i = 0; i < terms->key_count; i++) {
        const join_key *key = &terms->keys[i];
        explain_item(x, "keys", i);
        explain_side(x, LEFT, key->sides[LEFT]);
        buffer_append_str(x->out, key->nulls_match ? STR(" IS NOT DISTINCT FROM ") : STR(" = "));
        explain_side(x, RIGHT, key->sides[RIGHT]);
    }
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        if (!terms->guards[side]) continue;
        explain_property(x, arena_printf(x->arena, "%s rows match only if", SIDE_NAMES[side]));
        explain_side(x, side, terms->guards[side]);
    }
    if (!terms->rest) return;
    explain_property(x, "condition");
    explain_write(x, terms->rest, both);
}

static void explain_timing(const explainer *x, const join_node *join)
{
    if (join->bounds.times[LEFT]) {
        explain_property(x, "interval");
        explain_side(x, RIGHT, join->bounds.times[RIGHT]);
        buffer_append_str(x->out, STR(" on the right after "));
        explain_side(x, LEFT, join->bounds.times[LEFT]);
        explain_duration(x->out, "from", join->bounds.least_ms);
        explain_duration(x->out, "to", join->bounds.most_ms);
        if (join->is_processing_time) buffer_append_str(x->out, STR(", processing time"));
    }
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        if (!join->is_kept[side]) continue;
        explain_property(x, arena_printf(x->arena, "%s rows", SIDE_NAMES[side]));
        buffer_append_str(x->out, STR("are kept, for late rows to meet"));
    }
    if (join->timing == JOIN_WINDOW) explain_window_of(x, &join->windows[LEFT]);
    for (int side = LEFT; join->timing == JOIN_REGULAR && side < SIDE_COUNT; side++) {
        if (!join->ttl_ms[side]) continue;
        explain_property(x, arena_printf(x->arena, "%s rows", SIDE_NAMES[side]));
        buffer_append_str(x->out, STR("expire"));
        /* A job may be restored with another TTL. */
        if (!x->is_lineage || x->shows_types) explain_duration(x->out, "after", join->ttl_ms[side]);
    }
}

static void explain(const explainer *x)
{
    static const char *const KINDS[] = {"inner", "left", "right",      "full",
                                        "semi",  "anti", "right semi", "right anti"};
    const plan_node *node = x->node;
    const join_node *join = node->join;
    explain_property(x, "kind");
    buffer_append_str(x->out, str_of(KINDS[join->kind]));
    if (node->first_input_is_read_first) buffer_append_str(x->out, STR(", keeping the left side"));
    const type *both = distinct_names(x);
    explain_terms(x, &join->terms, both);
    explain_timing(x, join);
    for (int i = 0; i < node->row->field_count; i++) {
        explain_item(x, "columns", i);
        buffer_append_str(x->out, str_of(both->fields[join->picks[i]].name));
    }
}

/* ---- Pruning ---- */

static moves prune_side(const rewriter *r, plan_node *node, int side, bool *needed)
{
    join_node *join = node->join;
    const expr **time =
        join->timing == JOIN_WINDOW ? &join->windows[side].time : &join->bounds.times[side];
    prune_mark_side(&join->terms, side, needed);
    prune_mark(*time, needed);
    moves moved = prune_exactly(r, &node->inputs[side], needed, NULL);
    prune_follow_side(r, &join->terms, side, moved);
    prune_follow(r, time, moved);
    return moved;
}

static moves prune(const rewriter *r, plan_node *node, bool *used)
{
    join_node *join = node->join;
    const column_range old[] = {join_columns_of(node, LEFT), join_columns_of(node, RIGHT)};
    bool *needed = ARENA_NEW(r->arena, bool, old[RIGHT].end);
    for (int i = 0; i < node->row->field_count; i++) needed[join->picks[i]] |= used[i];
    prune_mark(join->terms.rest, needed);

    moves both = ARENA_NEW(r->arena, const expr *, old[RIGHT].end);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        moves own = prune_side(r, node, side, needed + old[side].first);
        for (int i = old[side].first; i < old[side].end; i++)
            if (needed[i])
                both[i] = expr_shift_columns(r->arena, own[i - old[side].first],
                                             join_columns_of(node, side).first);
    }
    prune_follow(r, &join->terms.rest, both);
    for (int i = 0, kept = 0; i < node->row->field_count; i++)
        if (used[i]) join->picks[kept++] = both[join->picks[i]]->column;
    return prune_keep_columns(r, node, used);
}

/* ---- State ---- */

static const char *state_name(const plan_node *node)
{
    static const char *const NAMES[] = {"join", "interval join", "window join"};
    return NAMES[node->join->timing];
}

static bool grows(const plan_node *node, const settings *chosen)
{
    (void)chosen;
    const join_node *join = node->join;
    if (join->is_kept[LEFT] || join->is_kept[RIGHT]) return true;
    return join->timing == JOIN_REGULAR && (!join->ttl_ms[LEFT] || !join->ttl_ms[RIGHT]);
}

const kind_rules JOIN_RULES = {"Join", explain, prune, state_name, grows};
