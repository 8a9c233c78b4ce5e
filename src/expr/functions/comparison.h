/* What the functions that compare values share. */
#pragma once

#include "expr/function.h"

/* Casts the arguments so that they compare as they are stored. DECIMALs that no one type holds are
 * the exception: they keep their own scales. */
weir_status comparison_align(call_site *site, weir_error *err);

/* The resolver of IN. */
weir_status resolve_in_list(call_site *site, weir_error *err);

/* Whether `size` bytes, from `part` to twice as many, are the same: two loads cover them. */
ALWAYS_INLINE bool ends_equal(const char *a, const char *b, size_t size, size_t part)
{
    uint64_t a_head = 0, a_tail = 0, b_head = 0, b_tail = 0;
    memcpy(&a_head, a, part);
    memcpy(&b_head, b, part);
    memcpy(&a_tail, a + size - part, part);
    memcpy(&b_tail, b + size - part, part);
    return ((a_head ^ b_head) | (a_tail ^ b_tail)) == 0;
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
