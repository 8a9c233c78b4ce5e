/* Splits selections and merges columns, for kernels that send different rows different ways.
 * Nothing here branches on a row's value. */
#pragma once

#include "data/batch.h"

/* Goes before a loop whose body is only a few instructions. */
#define UNROLLED _Pragma("GCC unroll 4")

/* Returns, from a function with `kept` for its output, how many of `rows` pass a test of `row`. */
#define RETURN_KEPT(rows, kept, row, ...) \
    do {                                  \
        size_t count_ = 0;                \
        UNROLLED FOR_EACH_ROW (row, rows) \
        {                                 \
            bool passes_ = (__VA_ARGS__); \
            (kept)[count_] = row;         \
            count_ += passes_;            \
        }                                 \
        return (uint32_t)count_;          \
    } while (0)

/* Those of `rows` whose flag is as `wanted`. */
selection rows_where(arena *a, selection rows, const bool *flags, bool wanted);

/* Those of `rows` that are not in `part`, which is a subset of them. */
selection rows_without(arena *a, selection rows, selection part);

/* False only if none of `rows` is NULL. */
bool rows_may_be_null(const column *c, selection rows);

/* Those of `rows` that are NULL in none of the columns. */
selection rows_not_null(arena *a, selection rows, const column *columns, int count);

/* Copies `rows` of `from` to the same rows of `into`, which has `size` rows and is made nullable if
 * it has to be.  */
void rows_copy(arena *a, column *into, uint32_t size, const column *from, selection rows);
