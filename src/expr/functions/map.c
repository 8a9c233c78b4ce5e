/* The kernels of the MAP functions. Of two entries with one key, the later gives the value. Keys,
 * values and entries are listed in the order in which the map prints. */
#include "data/java_map.h"
#include "expr/functions/collection.h"
#include "expr/value_set.h"

typedef struct map_builder {
    nested map;
    value_set keys;
} map_builder;

static map_builder start_map(call *c, uint32_t capacity)
{
    return (map_builder){collection_new(c, capacity),
                         value_set_new(c->arena, c->expr->type->fields[0].type, capacity)};
}

static void put(map_builder *b, value key, value v)
{
    uint32_t index = value_set_add(&b->keys, key);
    column_set(&b->map.parts[0], index, key);
    column_set(&b->map.parts[1], index, v);
    b->map.count = b->keys.count;
}

value map_of(call *c, const value *args)
{
    map_builder b = start_map(c, (uint32_t)c->expr->arg_count / 2);
    for (int i = 0; i < c->expr->arg_count; i += 2) put(&b, args[i], args[i + 1]);
    return (value){.as_nested = b.map};
}

value map_from_arrays(call *c, const value *args)
{
    nested keys = args[0].as_nested, values = args[1].as_nested;
    if (keys.count != values.count)
        return call_fail(c, "MAP_FROM_ARRAYS got %u keys and %u values", keys.count, values.count);
    map_builder b = start_map(c, keys.count);
    for (uint32_t i = 0; i < keys.count; i++)
        put(&b, nested_get(keys, 0, i), nested_get(values, 0, i));
    return (value){.as_nested = b.map};
}

value map_union(call *c, const value *args)
{
    uint64_t capacity = 0;
    for (int i = 0; i < c->expr->arg_count; i++) capacity += args[i].as_nested.count;
    if (capacity > INT32_MAX) memory_exhausted();
    map_builder b = start_map(c, (uint32_t)capacity);
    /* Flink lists the last map's entries first, which decides how keys of one bucket print. */
    for (int i = c->expr->arg_count - 1; i >= 0; i--) {
        nested map = args[i].as_nested;
        for (uint32_t entry = 0; entry < map.count; entry++) {
            value key = nested_get(map, 0, entry);
            if (value_set_find(&b.keys, key) == NOT_A_MEMBER)
                put(&b, key, nested_get(map, 1, entry));
        }
    }
    return (value){.as_nested = b.map};
}

value map_item(call *c, const value *args)
{
    nested map = args[0].as_nested;
    uint32_t index = collection_find(map, c->expr->args[1]->type, args[1]);
    return index < map.count ? nested_get(map, 1, index) : NULL_VALUE;
}

#define WHOLE_ENTRY (-1)

static value listed(call *c, nested map, int part)
{
    java_map_order order = java_map_order_of(c->expr->args[0]->type->fields[0].type, map);
    nested array = collection_new(c, map.count);
    for (; array.count < map.count; array.count++) {
        uint32_t entry = java_map_entry(&order, array.count);
        value as_row = {.as_nested = {map.parts, map.offset + entry, 1}};
        column_set(array.parts, array.count,
                   part == WHOLE_ENTRY ? as_row : nested_get(map, part, entry));
    }
    return (value){.as_nested = array};
}

value map_keys(call *c, const value *args)
{
    return listed(c, args[0].as_nested, 0);
}

value map_values(call *c, const value *args)
{
    return listed(c, args[0].as_nested, 1);
}

value map_entries(call *c, const value *args)
{
    return listed(c, args[0].as_nested, WHOLE_ENTRY);
}
