/* Makes the node of a join, and works out from its condition what it is in streaming mode. */
#include "sql/bind_join.h"

relation *relation_side_by_side(binder *b, relation *left, relation *right, place at)
{
    relation *r = relation_extend(b, NODE_JOIN, left, right->node->row->fields, right->count, at);
    for (int i = 0; i < right->count; i++) r->columns[left->count + i] = right->columns[i];
    ARENA_PUSH(b->arena, r->node->inputs, r->node->input_count, right->node);
    r->node->join = ARENA_NEW(b->arena, join_node, 1);
    r->node->updating |= right->node->updating;
    r->inputs[RIGHT] = right;
    r->height = MAX(r->height, right->height + 1);
    return r;
}

static const relation_column *input_column(const relation *joined, int index)
{
    int left_count = joined->inputs[LEFT]->count;
    return index < left_count ? &joined->inputs[LEFT]->columns[index]
                              : &joined->inputs[RIGHT]->columns[index - left_count];
}

static void copy_time_traits(relation_column *to, const relation_column *from)
{
    to->time = from->time;
    to->window = from->window;
    to->window_part = from->window_part;
    to->is_closed = from->is_closed;
}

/* ---- Timing ---- */

/* Sets origins[side] to the window that the side's rows are joined in. */
static bool find_windows(binder *b, const relation *joined, const window_spec **origins)
{
    join_node *join = joined->node->join;
    join_terms terms = join_split(b->arena, condition_parts(b->arena, join->condition),
                                  joined->inputs[LEFT]->count);
    const expr **keys[SIDE_COUNT];
    int count = 0;
    for (int side = LEFT; side < SIDE_COUNT; side++)
        keys[side] = ARENA_ARRAY(b->arena, const expr *, terms.key_count);
    for (const join_key *key = terms.keys; key < terms.keys + terms.key_count; key++) {
        if (key->sides[LEFT]->kind != EXPR_COLUMN || key->sides[RIGHT]->kind != EXPR_COLUMN)
            continue;
        const relation_column *left = &joined->inputs[LEFT]->columns[key->sides[LEFT]->column];
        const relation_column *right = &joined->inputs[RIGHT]->columns[key->sides[RIGHT]->column];
        if (!left->window || !right->window || left->window_part != right->window_part ||
            left->window->zone != right->window->zone ||
            left->window->is_processing_time != right->window->is_processing_time)
            continue;
        keys[LEFT][count] = key->sides[LEFT];
        keys[RIGHT][count++] = key->sides[RIGHT];
    }
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        const relation *input = joined->inputs[side];
        window_spec *window = &join->windows[side];
        *window = relation_attached_window(input, keys[side], count, &origins[side]);
        if (!origins[side])
            *window = relation_closed_window(input, keys[side], count, &origins[side]);
        if (!origins[side]) return false;
    }
    join->is_processing_time = join->windows[LEFT].is_processing_time;
    for (int i = 0; i < count; i++)
        if (keys[LEFT][i] == join->windows[LEFT].time &&
            keys[RIGHT][i] == join->windows[RIGHT].time)
            return true;
    return false;
}

static bool find_interval(binder *b, const relation *joined, time_attribute attribute)
{
    join_node *join = joined->node->join;
    if (!join_gives_pairs(join->kind)) return false;
    bool *eligible = ARENA_ARRAY(b->arena, bool, joined->count);
    for (int i = 0; i < joined->count; i++)
        eligible[i] = input_column(joined, i)->time == attribute;
    expr_list parts = condition_parts(b->arena, join->condition);
    join->bounds = join_take_bounds(b->arena, &parts, joined->inputs[LEFT]->count, eligible);
    join->is_processing_time = attribute == TIME_PROCESSING;
    return join->bounds.times[LEFT];
}

/* Both sides' window columns stand for the one window that has closed. */
static void keep_windows(relation *joined, const window_spec *const *origins)
{
    for (int i = 0; i < joined->count; i++) {
        int side = i >= joined->inputs[LEFT]->count;
        const relation_column *source = input_column(joined, i);
        if (source->window != origins[side] || join_pads(joined->node->join->kind, side)) continue;
        copy_time_traits(&joined->columns[i], source);
        joined->columns[i].window = origins[LEFT];
        joined->columns[i].is_closed = true;
    }
}

/* A closed window's end is as good as a time attribute for letting go of the other side's rows. */
static bool find_interval_to_window(binder *b, const relation *joined)
{
    join_node *join = joined->node->join;
    if (join->kind != JOIN_INNER || join->ttl_ms[LEFT] || join->ttl_ms[RIGHT]) return false;
    const int left_count = joined->inputs[LEFT]->count;
    bool *eligible = ARENA_ARRAY(b->arena, bool, joined->count);
    for (int kept = LEFT; kept < SIDE_COUNT; kept++) {
        for (int i = 0; i < joined->count; i++) {
            const relation_column *c = input_column(joined, i);
            bool is_closed_end = c->is_closed && c->window && c->window_part == WINDOW_END &&
                                 !c->window->zone && !c->window->is_processing_time;
            eligible[i] = (i >= left_count) == kept ? is_closed_end : c->time == TIME_EVENT;
        }
        expr_list parts = condition_parts(b->arena, join->condition);
        join->bounds = join_take_bounds(b->arena, &parts, left_count, eligible);
        join->is_kept[kept] = join->bounds.times[LEFT];
        join->is_processing_time = false;
        if (join->is_kept[kept]) return true;
    }
    return false;
}

static void settle_timing(binder *b, relation *joined)
{
    plan_node *node = joined->node;
    join_node *join = node->join;
    relation_keep_only_window(joined, NULL);
    node->updating = node->inputs[LEFT]->updating || node->inputs[RIGHT]->updating;
    join->timing = JOIN_REGULAR;
    join->bounds = (join_bounds){0};
    join->is_kept[LEFT] = join->is_kept[RIGHT] = false;
    for (int i = 0; i < joined->count; i++)
        if (input_column(joined, i)->time == TIME_PROCESSING)
            joined->columns[i].time = TIME_PROCESSING;
    if (!b->streaming || node->updating) return;

    const window_spec *origins[SIDE_COUNT];
    if (find_windows(b, joined, origins)) {
        join->timing = JOIN_WINDOW;
        keep_windows(joined, origins);
    } else if (find_interval(b, joined, TIME_EVENT) || find_interval(b, joined, TIME_PROCESSING)) {
        join->timing = JOIN_INTERVAL;
        for (int i = 0; i < joined->count; i++)
            joined->columns[i].time = input_column(joined, i)->time;
    } else if (find_interval_to_window(b, joined)) {
        join->timing = JOIN_INTERVAL;
    } else {
        node->updating = join->kind != JOIN_INNER && join->kind != JOIN_SEMI;
    }
}

relation *relation_join(binder *b, join_kind kind, relation *left, relation *right,
                        const expr *condition, place at)
{
    relation *r = relation_side_by_side(b, left, right, at);
    if (!join_gives_pairs(kind)) {
        r->count = left->count;
        r->node->row = left->node->row;
    }
    int64_t ttl_ms = binder_ttl_ms(b);
    *r->node->join = (join_node){kind, condition, .ttl_ms = {ttl_ms, ttl_ms}};
    settle_timing(b, r);
    return r;
}

void relation_set_join_ttl(binder *b, relation *joined, int side, int64_t ttl_ms)
{
    joined->node->join->ttl_ms[side] = ttl_ms;
    settle_timing(b, joined);
}

/* ---- Filters above joins ---- */

/* Parts of a condition, each over the relation that they have come down to. */
typedef struct offered_part {
    const expr *part;
    bool *is_taken; /* set once a join has it in its own condition */
} offered_part;

typedef struct offered_parts {
    offered_part *items;
    int count;
} offered_parts;

static void add_offer(binder *b, offered_parts *to, const expr *part, bool *is_taken)
{
    ARENA_PUSH(b->arena, to->items, to->count, (offered_part){part, is_taken});
}

static void offer(binder *b, relation *r, offered_parts parts);

static void offer_to_join(binder *b, relation *r, offered_parts parts)
{
    join_node *join = r->node->join;
    int left_count = r->inputs[LEFT]->count;
    offered_parts below[SIDE_COUNT] = {0};
    expr_list own = {0};
    expr_list_add(b->arena, &own, join->condition);
    for (const offered_part *o = parts.items; o < parts.items + parts.count; o++) {
        int sides = join_sides_read(o->part, left_count), side = sides == READS_RIGHT;
        join_drop_padding(r->node, o->part);
        if (sides == READS_BOTH) {
            *o->is_taken = join->kind == JOIN_INNER &&
                           (!expr_can_fail(o->part) || join_compares_times(o->part));
            if (*o->is_taken) expr_list_add(b->arena, &own, o->part);
        } else if (sides && !join_pads(join->kind, side)) {
            add_offer(b, &below[side], expr_shift_columns(b->arena, o->part, -side * left_count),
                      o->is_taken);
        }
    }
    if (own.count > 1) join->condition = condition_all(b->arena, own);
    for (int side = LEFT; side < SIDE_COUNT; side++) offer(b, r->inputs[side], below[side]);
    settle_timing(b, r);
}

static bool reads_only_picks(const expr *e, const expr *const *projection)
{
    for (int i = 0; i < e->arg_count; i++)
        if (!reads_only_picks(e->args[i], projection)) return false;
    return e->kind != EXPR_COLUMN || projection[e->column]->kind == EXPR_COLUMN;
}

static bool leads_to_join(const relation *r)
{
    while (r && (r->node->kind == NODE_FILTER || r->node->kind == NODE_PROJECT))
        r = r->inputs[LEFT];
    return r && r->node->kind == NODE_JOIN;
}

static void offer_through(binder *b, relation *r, offered_parts parts)
{
    const expr *const *projection = r->node->kind == NODE_PROJECT ? r->node->projection : NULL;
    offered_parts below = projection ? (offered_parts){0} : parts;
    for (const offered_part *o = parts.items; projection && o < parts.items + parts.count; o++)
        if (reads_only_picks(o->part, projection))
            add_offer(b, &below, expr_substitute(b->arena, o->part, projection), o->is_taken);
    if (!below.count) return;
    relation *input = r->inputs[LEFT];
    offer(b, input, below);
    r->node->updating = input->node->updating;
    for (int i = 0; i < r->count; i++) {
        if (projection && projection[i]->kind != EXPR_COLUMN) continue;
        copy_time_traits(&r->columns[i], &input->columns[projection ? projection[i]->column : i]);
    }
}

static void offer(binder *b, relation *r, offered_parts parts)
{
    if (!parts.count || !leads_to_join(r) || !binder_count_terms(b, parts.count)) return;
    (r->node->kind == NODE_JOIN ? offer_to_join : offer_through)(b, r, parts);
}

const expr *relation_narrow_joins(binder *b, relation *r, const expr *condition)
{
    if (!b->streaming || !leads_to_join(r)) return condition;
    expr_list parts = condition_parts(b->arena, condition), rest = {0};
    bool *is_taken = ARENA_NEW(b->arena, bool, parts.count);
    /* A later part may make a join inner, which can then take an earlier one. */
    for (int pass = 0; pass < 2; pass++) {
        offered_parts open = {0};
        for (int i = 0; i < parts.count; i++)
            if (!is_taken[i] && expr_is_deterministic(parts.items[i]))
                add_offer(b, &open, parts.items[i], &is_taken[i]);
        offer(b, r, open);
    }
    for (int i = 0; i < parts.count; i++)
        if (!is_taken[i]) expr_list_add(b->arena, &rest, parts.items[i]);
    return condition_join(b->arena, "AND", rest);
}
