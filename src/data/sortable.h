/* Values as bytes whose order under memcmp is the order of the values. No such string is the start
 * of another, so several can be joined into one sort key. */
#pragma once

#include "base/buffer.h"
#include "data/column.h"

/* The byte that each value begins with. A NULL is that byte alone. */
enum { SORTABLE_FIRST, SORTABLE_VALUE, SORTABLE_LAST };

void sortable_write(buffer *out, const type *t, value v, bool descending, bool nulls_first);

/* A word that rises with the value, which is not NULL. Different values may share one. */
uint64_t sortable_word(storage kind, value v);

static inline double float_of_sortable(uint64_t word)
{
    return (value){.as_int = (int64_t)(word >> 63 ? word & INT64_MAX : ~word)}.as_float;
}

static inline uint64_t sortable_int(int64_t number)
{
    return (uint64_t)number ^ UINT64_C(1) << 63;
}

static inline int64_t int_of_sortable(uint64_t word)
{
    return (int64_t)(word ^ UINT64_C(1) << 63);
}
