/* Grouping sets are one GROUP BY. Each row is first joined with a constant table of the sets, by
 * UNNEST, which says for each key whether the set has it; the set's number is one more key. */
#include "sql/bind_group.h"
#include "sql/build.h"

static bool *keys_of(key_sets sets, int set)
{
    return sets.has + (size_t)set * (size_t)sets.key_count;
}

static void add_keys(bool *has, ast_key_set set, const int *places)
{
    for (; set.halves; set = set.halves[0]) add_keys(has, set.halves[1], places);
    for (int i = set.first; i < set.end; i++)
        if (places[i] != NO_COLUMN) has[places[i]] = true;
}

static int count_equal_before(key_sets sets, int set)
{
    int count = 0;
    for (int i = 0; i < set; i++)
        count += memcmp(keys_of(sets, i), keys_of(sets, set), (size_t)sets.key_count) == 0;
    return count;
}

key_sets key_sets_of(binder *b, const ast_group *group, const int *places, int key_count)
{
    int given = MAX(group->sets.count, 1);
    if (!binder_count_terms(b, (int64_t)given * group->keys.count)) given = 1;
    key_sets sets = {ARENA_ARRAY(b->arena, bool, given *key_count), .key_count = key_count};
    for (int i = 0; i < given; i++) {
        bool *has = memset(keys_of(sets, sets.count), false, (size_t)key_count);
        for (int k = 0; k < group->constant_key_count; k++)
            if (places[group->constant_keys[k]] != NO_COLUMN)
                has[places[group->constant_keys[k]]] = true;
        if (group->sets.count) add_keys(has, group->sets.items[i], places);
        sets.count += !group->drops_equal_sets || !count_equal_before(sets, sets.count);
    }
    return sets;
}

key_sets key_sets_cube(binder *b, int key_count)
{
    key_sets sets = {ARENA_ARRAY(b->arena, bool, key_count << key_count), 1 << key_count,
                     key_count};
    for (int set = 0; set < sets.count; set++)
        for (int key = 0; key < key_count; key++) keys_of(sets, set)[key] = set >> key & 1;
    return sets;
}

bool key_sets_have_whole(key_sets sets)
{
    for (int set = 0; set < sets.count; set++)
        if (!memchr(keys_of(sets, set), false, (size_t)sets.key_count)) return true;
    return false;
}

static bool is_in_all(key_sets sets, int key)
{
    for (int set = 0; set < sets.count; set++)
        if (!keys_of(sets, set)[key]) return false;
    return true;
}

static bool is_empty(key_sets sets, int set)
{
    return !memchr(keys_of(sets, set), true, (size_t)sets.key_count);
}

/* A row of the table of sets: these, and then whether it has each key that some set lacks. */
enum { SET_NUMBER, SET_IS_REAL, SET_FIRST_KEY };

static expr_list describe_set(binder *b, key_sets sets, const bool *varies, int set, bool is_real)
{
    expr_list row = {0};
    expr_list_add(b->arena, &row,
                  expr_literal(b->arena, type_simple(TYPE_INT), (value){.as_int = set + 1}));
    expr_list_add(b->arena, &row, build_boolean(b, is_real));
    for (int key = 0; key < sets.key_count; key++)
        if (varies[key]) expr_list_add(b->arena, &row, build_boolean(b, keys_of(sets, set)[key]));
    return row;
}

static relation *join_sets(binder *b, relation *input, key_sets sets, const bool *varies, place at)
{
    const expr **rows = ARENA_ARRAY(b->arena, const expr *, sets.count);
    for (int set = 0; set < sets.count; set++) {
        expr_list row = describe_set(b, sets, varies, set, true);
        rows[set] = build_call(b, at, "ROW", row.items, row.count);
    }
    const type *row = rows[0]->type;
    field *added = ARENA_ARRAY(b->arena, field, row->field_count);
    for (int i = 0; i < row->field_count; i++) added[i] = (field){NULL, row->fields[i].type};
    relation *r = relation_extend(b, NODE_UNNEST, input, added, row->field_count, at);
    r->node->unnest.collection = build_call(b, at, "ARRAY", rows, sets.count);
    return r;
}

/* Adds a row that is not real for each empty set. NULL if there is no such set. */
static relation *add_totals(binder *b, relation *joined, int input_width, key_sets sets,
                            const bool *varies, place at)
{
    expr_list cells = {0};
    for (int set = 0; set < sets.count; set++) {
        if (!is_empty(sets, set) || !binder_count_terms(b, joined->count)) continue;
        expr_list row = describe_set(b, sets, varies, set, false);
        for (int i = 0; i < joined->count; i++)
            expr_list_add(b->arena, &cells,
                          i < input_width ? build_null(b, relation_type(joined, i))
                                          : row.items[i - input_width]);
    }
    if (!cells.count) return NULL;
    relation *totals =
        relation_new(b, NODE_VALUES, NULL, joined->node->row->fields, joined->count, at);
    totals->node->values = (values_node){cells.items, cells.count / joined->count};
    return relation_union(b, (relation *[]){joined, totals}, 2, at);
}

/* So that a key is worked out once, and not once for each set. */
static relation *project_keys(binder *b, relation *input, const expr **keys, int count)
{
    expr_list computed = {0};
    for (const expr **key = keys; key < keys + count; key++) {
        if ((*key)->kind != EXPR_CALL) continue;
        expr_list_add(b->arena, &computed, *key);
        *key = expr_column(b->arena, input->count + computed.count - 1, (*key)->type);
    }
    return computed.count ? build_extended(b, input, computed.items, computed.count) : input;
}

expansion relation_expand(binder *b, relation *input, const expr **keys, key_sets sets,
                          bool keeps_totals, place at)
{
    input = project_keys(b, input, keys, sets.key_count);
    bool *varies = ARENA_ARRAY(b->arena, bool, sets.key_count);
    for (int key = 0; key < sets.key_count; key++) varies[key] = !is_in_all(sets, key);
    relation *joined = join_sets(b, input, sets, varies, at);
    for (int key = 0, flag = input->count + SET_FIRST_KEY; key < sets.key_count; key++)
        if (varies[key]) keys[key] = build_when(b, at, build_column(b, joined, flag++), keys[key]);

    relation *all = keeps_totals ? add_totals(b, joined, input->count, sets, varies, at) : NULL;
    return (expansion){all ? all : joined, build_column(b, joined, input->count + SET_NUMBER),
                       all ? build_column(b, joined, input->count + SET_IS_REAL) : NULL};
}

const expr *grouping_value(binder *b, key_sets sets, const expr *set_number, const int *places,
                           int count, place at)
{
    if (!binder_count_terms(b, (int64_t)sets.count * count)) return NULL;
    const expr **by_set = ARENA_ARRAY(b->arena, const expr *, sets.count);
    for (int set = 0; set < sets.count; set++) {
        int64_t bits = count ? 0 : count_equal_before(sets, set);
        for (int i = 0; i < count; i++) bits = bits << 1 | !keys_of(sets, set)[places[i]];
        by_set[set] = build_bigint(b, bits);
    }
    if (sets.count == 1) return by_set[0];
    return BUILD(b, at, "ITEM", build_call(b, at, "ARRAY", by_set, sets.count), set_number);
}
