/* The kernels that the table in collection.c takes from other files, and what they share. */
#pragma once

#include "expr/function.h"

/* An ARRAY or MAP being built, of the call's own type. It starts empty, with room for `capacity`.
 */
static inline nested collection_new(call *c, uint32_t capacity)
{
    return (nested){column_new_parts(c->arena, c->expr->type, capacity), 0, 0};
}

/* The first index at which the first part, of type `t`, holds `wanted`, where NULL equals NULL; or
 * the count. */
uint32_t collection_find(nested n, const type *t, value wanted);

/* array.c */
value array_of(call *c, const value *args);
value array_item(call *c, const value *args);
value array_element(call *c, const value *args);
value array_contains(call *c, const value *args);
value array_position(call *c, const value *args);
value array_append(call *c, const value *args);
value array_prepend(call *c, const value *args);
value array_remove(call *c, const value *args);
value array_reverse(call *c, const value *args);
value array_slice(call *c, const value *args);
value array_concat(call *c, const value *args);
value array_union(call *c, const value *args);
value array_except(call *c, const value *args);
value array_intersect(call *c, const value *args);
value array_sort(call *c, const value *args);
value array_max(call *c, const value *args);
value array_min(call *c, const value *args);
value array_join(call *c, const value *args);

/* map.c */
value map_of(call *c, const value *args);
value map_item(call *c, const value *args);
value map_keys(call *c, const value *args);
value map_values(call *c, const value *args);
value map_entries(call *c, const value *args);
value map_from_arrays(call *c, const value *args);
value map_union(call *c, const value *args);
