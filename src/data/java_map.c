/* Java's hash codes, and the buckets that a HashMap puts them in. */
#include "data/java_map.h"

#include "base/utf8.h"

/* Over the text's UTF-16 units. */
static uint32_t hash_text(str text)
{
    uint32_t hash = 0;
    for (size_t at = 0; at < text.size;) {
        int32_t point = text.data[at] & 0x80 ? utf8_read(text, &at) : text.data[at++];
        if (point > 0xffff) {
            hash = hash * 31 + 0xd7c0 + (uint32_t)(point >> 10);
            point = 0xdc00 + (point & 0x3ff);
        }
        hash = hash * 31 + (uint32_t)point;
    }
    return hash;
}

uint32_t java_hash_code(const type *t, value key)
{
    if (key.is_null) return 0;
    if (type_is_text(t)) return hash_text(key.as_text);
    return (uint32_t)(t->kind == TYPE_BIGINT ? key.as_int ^ key.as_int >> 32 : key.as_int);
}

java_map_order java_map_order_of(const type *key_type, nested map)
{
    java_map_order order = {0};
    if (map.count > JAVA_MAP_MAX_ENTRIES || !(type_is_text(key_type) || type_is_integer(key_type)))
        return order;

    uint32_t bucket_count = 16, buckets[JAVA_MAP_MAX_ENTRIES];
    while (map.count > bucket_count / 4 * 3) bucket_count *= 2;
    for (; order.count < map.count; order.count++) {
        uint32_t hash = java_hash_code(key_type, nested_get(map, 0, order.count));
        uint32_t bucket = buckets[order.count] = (hash ^ hash >> 16) & (bucket_count - 1);
        uint32_t at = order.count;
        for (; at > 0 && buckets[order.entries[at - 1]] > bucket; at--)
            order.entries[at] = order.entries[at - 1];
        order.entries[at] = (uint8_t)order.count;
    }
    return order;
}
