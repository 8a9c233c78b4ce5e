/* A set of values of one type, which is sized once and lives in an arena. Two values are the same
 * if value_compare says so. */
#pragma once

#include "data/batch.h"

typedef struct value_set {
    const type *type;
    value *members; /* in the order in which they were added */
    uint32_t count;
    uint32_t *slots; /* 1 + the index of a member, or 0 */
    int slot_bits;
} value_set;

uint64_t value_hash(const type *t, value v);

#define NOT_A_MEMBER UINT32_MAX

value_set value_set_new(arena *a, const type *t, uint32_t capacity);

/* Each returns the value's index among the members. */
uint32_t value_set_add(value_set *set, value v);
uint32_t value_set_find(const value_set *set, value v);

/* Writes those of `rows`, none of them NULL, that are members to `kept`, and counts them. */
uint32_t value_set_keep(const value_set *set, const column *values, selection rows, uint32_t *kept);
