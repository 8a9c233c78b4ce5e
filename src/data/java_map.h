/* The order in which a Java HashMap yields its entries, which is the order Flink prints a MAP in:
 * by bucket, then by arrival. Only text and integer keys are reordered, and only in small maps. */
#pragma once

#include "data/column.h"

#define JAVA_MAP_MAX_ENTRIES 192

typedef struct java_map_order {
    uint32_t count; /* 0 if the map keeps its own order */
    uint8_t entries[JAVA_MAP_MAX_ENTRIES];
} java_map_order;

/* The hashCode() of text or an integer. */
uint32_t java_hash_code(const type *t, value key);

java_map_order java_map_order_of(const type *key_type, nested map);

/* The entry of the map that comes `index`-th. */
static inline uint32_t java_map_entry(const java_map_order *order, uint32_t index)
{
    return order->count ? order->entries[index] : index;
}
