/* Open addressing, in a table that is at most a quarter full. */
#include "expr/value_set.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "expr/rows.h"
#include "expr/short_text.h"

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static uint64_t hash_nested(const type *t, nested n)
{
    uint64_t hash = n.count;
    for (uint32_t i = 0; i < n.count; i++)
        for (int part = 0; part < t->field_count; part++)
            hash = hash * GOLDEN_RATIO + value_hash(t->fields[part].type, nested_get(n, part, i));
    return hash;
}

/* These take the storage apart from the type, so that a loop can make it a constant. */
ALWAYS_INLINE uint64_t hash_stored(const type *t, storage stored, value v)
{
    if (v.is_null) return 0;
    switch (stored) {
    case STORAGE_BOOL: return v.as_bool;
    case STORAGE_INT: return (uint64_t)v.as_int;
    case STORAGE_FLOAT:
        return v.as_float == 0 || isnan(v.as_float) ? 0 : XXH3_64bits(&v.as_float, 8);
    case STORAGE_WIDE: return (uint64_t)(v.as_wide ^ v.as_wide >> 64);
    case STORAGE_TEXT: return XXH3_64bits(v.as_text.data, v.as_text.size);
    default: return hash_nested(t, v.as_nested);
    }
}

uint64_t value_hash(const type *t, value v)
{
    return hash_stored(t, t->storage, v);
}

ALWAYS_INLINE bool is_same(const type *t, storage stored, const value *member, value v)
{
    if (member->is_null || v.is_null) return member->is_null == v.is_null;
    if (stored == STORAGE_INT) return member->as_int == v.as_int;
    if (stored == STORAGE_TEXT) return text_equal(member->as_text, v.as_text);
    return value_compare(t, *member, v) == 0;
}

/* The slot that holds the value, or the empty one where it belongs. */
ALWAYS_INLINE uint32_t *slot_of(const value_set *set, storage stored, value v)
{
    size_t at = hash_stored(set->type, stored, v) * GOLDEN_RATIO >> (64 - set->slot_bits);
    while (set->slots[at] && !is_same(set->type, stored, &set->members[set->slots[at] - 1], v))
        at = (at + 1) & (((size_t)1 << set->slot_bits) - 1);
    return &set->slots[at];
}

value_set value_set_new(arena *a, const type *t, uint32_t capacity)
{
    int bits = 2;
    while ((size_t)1 << bits < (size_t)4 * capacity) bits++;
    return (value_set){.type = t,
                       .members = ARENA_ARRAY(a, value, capacity),
                       .slots = ARENA_NEW(a, uint32_t, (size_t)1 << bits),
                       .slot_bits = bits};
}

uint32_t value_set_add(value_set *set, value v)
{
    uint32_t *slot = slot_of(set, set->type->storage, v);
    if (!*slot) {
        set->members[set->count] = v;
        *slot = ++set->count;
    }
    return *slot - 1;
}

uint32_t value_set_find(const value_set *set, value v)
{
    return *slot_of(set, set->type->storage, v) - 1;
}

uint32_t value_set_keep(const value_set *set, const column *values, selection rows, uint32_t *kept)
{
    const value_set own = *set;
    if (own.type->storage == STORAGE_INT)
        RETURN_KEPT(rows, kept, row,
                    *slot_of(&own, STORAGE_INT, (value){.as_int = values->ints[row]}));
    if (own.type->storage == STORAGE_TEXT)
        RETURN_KEPT(rows, kept, row,
                    *slot_of(&own, STORAGE_TEXT, (value){.as_text = values->texts[row]}));
    RETURN_KEPT(rows, kept, row, value_set_find(set, column_get(values, row)) != NOT_A_MEMBER);
}
