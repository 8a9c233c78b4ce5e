/* Compares short text with a few loads, where a call of memcmp would cost more than the work. */
#pragma once

#include "base/str.h"

/* Up to 8 bytes, as a number. */
ALWAYS_INLINE uint64_t load_part(const char *data, size_t part)
{
    uint64_t bytes = 0;
    memcpy(&bytes, data, part);
    return bytes;
}

/* Whether `size` bytes, from `part` to twice as many, are the same: two loads cover them. */
ALWAYS_INLINE bool ends_equal(const char *a, const char *b, size_t size, size_t part)
{
    uint64_t heads = load_part(a, part) ^ load_part(b, part);
    return (heads | (load_part(a + size - part, part) ^ load_part(b + size - part, part))) == 0;
}

/* As str_equal, with no call for short text. */
ALWAYS_INLINE bool text_equal(str a, str b)
{
    if (a.size != b.size) return false;
    if (a.size > 16) return memcmp(a.data, b.data, a.size) == 0;
    if (a.size >= 8) return ends_equal(a.data, b.data, a.size, 8);
    if (a.size >= 4) return ends_equal(a.data, b.data, a.size, 4);
    if (a.size >= 2) return ends_equal(a.data, b.data, a.size, 2);
    return a.size == 0 || a.data[0] == b.data[0];
}
