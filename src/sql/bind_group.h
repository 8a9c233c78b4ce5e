/* Aggregates, grouping sets and set operations in the binder. */
#pragma once

#include "sql/binder.h"

/* ---- bind_group.c ---- */

/* The keys, then the results of the calls. It finds the node's window among the keys. */
relation *relation_aggregate(binder *b, const relation *input, aggregate_node node, place at);

/* Whether it calls GROUPING or GROUPING_ID. */
bool is_grouping_call(const ast_expr *e);

/* ---- grouping_sets.c ---- */

/* Which keys each set has. */
typedef struct key_sets {
    bool *has; /* [set][key] */
    int count, key_count;
} key_sets;

/* `places` says which of `key_count` keys each of the group's is, or is NO_COLUMN. */
key_sets key_sets_of(binder *b, const ast_group *group, const int *places, int key_count);

/* Every subset of the keys. */
key_sets key_sets_cube(binder *b, int key_count);

/* Whether one of them has every key. */
bool key_sets_have_whole(key_sets sets);

/* The input's rows once for each set, with more columns. */
typedef struct expansion {
    relation *rows;
    const expr *set_number; /* from 1 */
    const expr *is_real;    /* false in a row that only makes a group exist; NULL if none does */
} expansion;

/* Changes `keys` to be NULL in the sets that lack them. With `keeps_totals`, an empty set has a row
 * even if the input has none. */
expansion relation_expand(binder *b, relation *input, const expr **keys, key_sets sets,
                          bool keeps_totals, place at);

/* GROUPING of the keys at these places: a bit for each, the first highest, set if it is left out.
 * For no keys it is GROUP_ID: how many equal sets come before. */
const expr *grouping_value(binder *b, key_sets sets, const expr *set_number, const int *places,
                           int count, place at);

/* ---- bind_set.c ---- */

relation *bind_set_operation(binder *b, const ast_set_operation *set, place at);

/* UNION ALL of inputs with equally many columns. */
relation *relation_union(binder *b, relation *const *inputs, int input_count, place at);

/* A NODE_REPEAT. */
relation *relation_repeat(binder *b, const relation *input, place at);
