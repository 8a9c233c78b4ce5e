/* Joins and cross products: a NODE_JOIN, under a projection or a call of the program's function. */
#include "plan/join.h"

#include "api/stream/relational/relational.h"
#include "operators/stream/relational/pairs.h"

static_assert((int)WEIR_LEFT_JOIN == JOIN_LEFT && (int)WEIR_RIGHT_JOIN == JOIN_RIGHT &&
                  (int)WEIR_FULL_JOIN == JOIN_FULL,
              "the kinds are cast");

/* Which field of each input one of the output comes from. Both have it only if it is of the key. */
typedef struct origin {
    int columns[SIDE_COUNT];
} origin;

typedef struct join_spec {
    join_kind kind;
    bool has_keys;
    const origin *origins; /* unless there is a callback */
} join_spec;

/* ---- Lowering ---- */

/* The input's columns and then a TRUE, which an outer join pads with NULL. */
static plan_node *mark_present(lowering *l, plan_node *input)
{
    const expr *yes = expr_literal(l->arena, type_simple(TYPE_BOOLEAN), (value){.as_bool = true});
    return lower_with_column(l, input, "$present", yes);
}

static plan_node *lower_pairs(lowering *l, const weir_stream *s)
{
    lower_require_batch(l);
    arena *a = l->arena;
    const join_spec *spec = s->spec;
    plan_node *node = plan_node_new(a, NODE_JOIN, NULL, NULL, NO_PLACE);
    const expr **keys[SIDE_COUNT] = {0};
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        const weir_stream *from = s->inputs[side];
        plan_node *input =
            spec->has_keys ? lower_keyed_stream(l, from, &keys[side]) : lower_stream(l, from);
        ARENA_PUSH(a, node->inputs, node->input_count,
                   s->callback ? mark_present(l, input) : input);
    }
    node->row = join_input_row(a, node);
    join_node *join = node->join = ARENA_NEW(a, join_node, 1);
    join->kind = spec->kind;
    for (int i = 0; spec->has_keys && i < s->inputs[LEFT]->key.layout->member_count; i++) {
        const expr *equal = lower_call(
            l, "=", keys[LEFT][i], expr_shift_columns(a, keys[RIGHT][i], join_left_width(node)));
        join->condition = i ? lower_call(l, "AND", join->condition, equal) : equal;
    }
    return node;
}

static plan_node *lower_by_names(lowering *l, const weir_stream *s)
{
    const join_spec *spec = s->spec;
    plan_node *pairs = lower_pairs(l, s);
    const expr **lefts = node_references(l->arena, pairs, 0),
               **rights = lefts + join_left_width(pairs);
    const expr **values = ARENA_ARRAY(l->arena, const expr *, s->layout->member_count);
    for (int i = 0; i < s->layout->member_count; i++) {
        const int *from = spec->origins[i].columns;
        values[i] = from[RIGHT] == NO_COLUMN ? lefts[from[LEFT]]
                    : from[LEFT] == NO_COLUMN
                        ? rights[from[RIGHT]]
                        : lower_call(l, "COALESCE", lefts[from[LEFT]], rights[from[RIGHT]]);
    }
    return lower_projection(l, s, pairs, values);
}

static plan_node *lower_with_callback(lowering *l, const weir_stream *s)
{
    arena *a = l->arena;
    plan_node *pairs = lower_pairs(l, s);
    const expr **all = node_references(a, pairs, 0), **values = NULL;
    const char **names = NULL;
    int count = 0, name_count = 0;
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        const int first = side == LEFT ? 0 : join_left_width(pairs);
        const int width = pairs->inputs[side]->row->field_count;
        for (int i = 0; i < width; i++) {
            if (i >= s->inputs[side]->layout->member_count && i < width - 1) continue;
            ARENA_PUSH(a, values, count, all[first + i]);
            ARENA_PUSH(a, names, name_count, pairs->row->fields[first + i].name);
        }
    }
    /* The callback's operator has that one input, in place of the stream's two. */
    weir_stream alone = *s;
    alone.input_count = 0;
    plan_node *node = lower_callback_node(l, &alone);
    node->inputs = NULL;
    ARENA_PUSH(a, node->inputs, node->input_count,
               plan_project_new(a, pairs, values, names, count));
    callback_node *own = arena_copy(a, node->callback, sizeof *own);
    own->inputs = ARENA_NEW(a, callback_input, 1);
    node->callback = own;
    return lower_output(l, node, 0);
}

/* ---- Fields by name ---- */

static bool are_joined_on(const weir_stream *s, origin both)
{
    const stream_key *left = &s->inputs[LEFT]->key, *right = &s->inputs[RIGHT]->key;
    if (!((const join_spec *)s->spec)->has_keys || left->compute || right->compute) return false;
    for (int i = 0; i < left->layout->member_count; i++)
        if (left->fields[i].column == both.columns[LEFT] &&
            right->fields[i].column == both.columns[RIGHT])
            return true;
    return false;
}

static origin find_origin(const weir_stream *s, const member *wanted)
{
    const join_kind kind = ((const join_spec *)s->spec)->kind;
    origin found;
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        const layout *l = s->inputs[side]->layout;
        int index = found.columns[side] = layout_find_member(l, wanted->name);
        if (index != NO_COLUMN) require_same_type(s->job, wanted, &l->members[index]);
    }
    const bool is_left = found.columns[LEFT] != NO_COLUMN,
               is_right = found.columns[RIGHT] != NO_COLUMN;
    if (!is_left && !is_right) job_refuse(s->job, "neither input has a field '%s'", wanted->name);
    if (is_left && is_right && !are_joined_on(s, found))
        job_refuse(s->job, "both inputs have a field '%s'; rename one, or give `on_pair`",
                   wanted->name);
    const layout *l = wanted->layout;
    bool holds_null = l->kind == WEIR_KIND_NULLABLE || l->kind == WEIR_KIND_C_STRING ||
                      (l->kind == WEIR_KIND_SCALAR && l->type->storage == STORAGE_TEXT);
    if (is_left != is_right && join_pads(kind, is_right) && !holds_null)
        job_refuse(s->job,
                   "'%s' is NULL for a record with no partner; declare it with WEIR_NULLABLE",
                   wanted->name);
    if (is_left && is_right && kind != JOIN_FULL) found.columns[kind != JOIN_RIGHT] = NO_COLUMN;
    return found;
}

/* ---- The calls ---- */

static weir_stream *paired(weir_stream *const *inputs, join_spec draft, const weir_type *gives,
                           weir_pair_fn *on_pair, void *context)
{
    weir_job *job = inputs[LEFT]->job;
    arena *a = &job->arena;
    const layout *l = layout_or_same(gives, inputs[LEFT]);
    join_spec *spec = arena_copy(a, &draft, sizeof draft);
    weir_stream *s;
    if (on_pair) {
        pairs_spec calling = {{inputs[LEFT]->layout, inputs[RIGHT]->layout}, on_pair};
        callback_node node = {.make = pair_caller_new,
                              .spec = arena_copy(a, &calling, sizeof calling),
                              .context = context};
        s = stream_new_callback(job, l, node, inputs, SIDE_COUNT);
        s->lower = lower_with_callback;
    } else {
        s = stream_new(job, l, lower_by_names, inputs, SIDE_COUNT);
    }
    s->spec = spec;
    stream_make_relational(s);
    if (on_pair) return s;
    origin *origins = ARENA_ARRAY(a, origin, l->member_count);
    for (int i = 0; i < l->member_count; i++) origins[i] = find_origin(s, &l->members[i]);
    spec->origins = origins;
    return s;
}

weir_stream *weir_join(weir_stream *left, weir_stream *right, weir_join_kind kind,
                       const weir_type *gives, weir_pair_fn *on_pair, void *context)
{
    weir_job *job = job_of_either(left, right);
    BUILDING(job, NULL);
    REQUIRE(job, left);
    REQUIRE(job, right);
    if ((unsigned)kind > WEIR_FULL_JOIN) job_refuse(job, "%d is no weir_join_kind", (int)kind);
    stream_require_key(left, "each input");
    stream_require_key_like(right, left->key.layout);
    return paired((weir_stream *[]){left, right}, (join_spec){(join_kind)kind, .has_keys = true},
                  gives, on_pair, context);
}

weir_stream *weir_cross(weir_stream *left, weir_stream *right, const weir_type *gives,
                        weir_pair_fn *on_pair, void *context)
{
    weir_job *job = job_of_either(left, right);
    BUILDING(job, NULL);
    REQUIRE(job, left);
    REQUIRE(job, right);
    return paired((weir_stream *[]){left, right}, (join_spec){.kind = JOIN_INNER}, gives, on_pair,
                  context);
}
