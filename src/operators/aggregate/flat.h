/* What the files of flat accumulators share. */
#pragma once

#include "operators/aggregate/accumulator.h"

extern const flat_methods FLAT_FLOAT_SUM, FLAT_FLOAT_SPREAD, FLAT_UNDOABLE_SUM,
    FLAT_UNDOABLE_SPREAD;

static inline int sign_of(const uint8_t *kinds, uint32_t row)
{
    return kinds && row_kind_retracts(kinds[row]) ? -1 : 1;
}

/* Stamps out the batch loops of a `NAME_state` around three inline functions:
 *
 *   NAME_of(call, values, row)        the state of one row
 *   NAME_merge(into, from, sign)
 *   NAME_result(call, state, out)     false if it does not fit
 */
#define DEFINE_FLAT(METHODS, NAME, is_exact)                                                      \
    static void NAME##_add_all(const accumulator *acc, char *const *states, const column *values, \
                               selection rows, const uint8_t *kinds)                              \
    {                                                                                             \
        const size_t at = acc->offset;                                                            \
        const column own = *values;                                                               \
        FOR_EACH_ROW (row, rows) {                                                                \
            NAME##_state one = NAME##_of(acc->call, &own, row);                                   \
            if (LIKELY(!kinds))                                                                   \
                NAME##_merge((void *)(states[row] + at), &one, 1);                                \
            else                                                                                  \
                NAME##_merge((void *)(states[row] + at), &one, sign_of(kinds, row));              \
        }                                                                                         \
    }                                                                                             \
    static void NAME##_merge_all(const accumulator *acc, char *const *into,                       \
                                 const char *const *from, uint32_t count, int sign)               \
    {                                                                                             \
        const size_t at = acc->offset;                                                            \
        for (uint32_t i = 0; i < count; i++)                                                      \
            NAME##_merge((void *)(into[i] + at), (const void *)(from[i] + at), sign);             \
    }                                                                                             \
    static uint32_t NAME##_result_all(const accumulator *acc, const char *const *states,          \
                                      uint32_t count, const column *out, arena *a)                \
    {                                                                                             \
        const size_t at = acc->offset;                                                            \
        (void)a;                                                                                  \
        const column own = *out;                                                                  \
        for (uint32_t i = 0; i < count; i++)                                                      \
            if (!NAME##_result(acc->call, (const void *)(states[i] + at), &own, i)) return i;     \
        return count;                                                                             \
    }                                                                                             \
    const flat_methods METHODS = {sizeof(NAME##_state), NAME##_add_all, NAME##_merge_all,         \
                                  NAME##_result_all, is_exact}

static inline bool set_null(const column *out, uint32_t row)
{
    column_set(out, row, NULL_VALUE);
    return true;
}

/* Orders the bits of doubles as signed integers; it is its own inverse. */
static inline int64_t order_float_bits(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline int64_t degrees_of_freedom(const aggregate_call *call, int64_t count)
{
    return count - (call->kind == AGGREGATE_VAR_SAMP || call->kind == AGGREGATE_STDDEV_SAMP);
}

static inline bool is_deviation(const aggregate_call *call)
{
    return call->kind == AGGREGATE_STDDEV_POP || call->kind == AGGREGATE_STDDEV_SAMP;
}
