/* Lists of expressions, and lists in which an equal one is found at once. Both start zeroed. */
#pragma once

#include "base/hash_index.h"
#include "expr/expr.h"

typedef struct expr_list {
    const expr **items;
    int count;
} expr_list;

static inline void expr_list_add(arena *a, expr_list *list, const expr *e)
{
    ARENA_PUSH(a, list->items, list->count, e);
}

typedef struct expr_set {
    expr_list list;
    hash_index index;
} expr_set;

/* Has all of the list's items in their places, even those that repeat or are NULL. */
expr_set expr_set_of(arena *a, expr_list list);

/* The place of the first that equals `e`, or -1. */
int expr_set_find(const expr_set *set, const expr *e);

/* The same, but one that is not there is added. */
int expr_set_add(arena *a, expr_set *set, const expr *e);

/* Adds it even if it is there. */
void expr_set_append(arena *a, expr_set *set, const expr *e);
