/* COUNT, SUM, AVG, MIN, MAX and the variances of fixed-size values. Integers are summed in 128
 * bits, so only the final result can overflow. */
#include <math.h>

#include "data/decimal.h"
#include "operators/aggregate/accumulator.h"

typedef int128 packed_int128 __attribute__((aligned(WORD_BYTES)));
typedef uint128 packed_uint128 __attribute__((aligned(WORD_BYTES)));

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
                                      uint32_t count, const column *out)                          \
    {                                                                                             \
        const size_t at = acc->offset;                                                            \
        const column own = *out;                                                                  \
        for (uint32_t i = 0; i < count; i++)                                                      \
            if (!NAME##_result(acc->call, (const void *)(states[i] + at), &own, i)) return i;     \
        return count;                                                                             \
    }                                                                                             \
    static const flat_methods METHODS = {sizeof(NAME##_state), NAME##_add_all, NAME##_merge_all,  \
                                         NAME##_result_all, is_exact}

static inline bool set_null(const column *out, uint32_t row)
{
    column_set(out, row, NULL_VALUE);
    return true;
}

static inline bool set_int(const column *out, uint32_t row, int128 number)
{
    out->ints[row] = (int64_t)number;
    if (out->type->kind == TYPE_BIGINT) return number == (int64_t)number;
    return number >= type_min(out->type) && number <= type_max(out->type);
}

static inline bool set_float(const column *out, uint32_t row, double number)
{
    out->floats[row] = out->type->kind == TYPE_FLOAT ? (float)number : number;
    return true;
}

/* ---- COUNT ---- */

typedef int64_t count_state;

static inline count_state count_of(const aggregate_call *call, const column *values, uint32_t row)
{
    (void)call, (void)values, (void)row;
    return 1;
}

static inline void count_merge(count_state *into, const count_state *from, int sign)
{
    *into += sign * *from;
}

static inline bool count_result(const aggregate_call *call, const count_state *count,
                                const column *out, uint32_t row)
{
    (void)call;
    out->ints[row] = *count;
    return true;
}

DEFINE_FLAT(COUNT, count, true);

/* ---- SUM and AVG ---- */

typedef struct int_sum_state {
    packed_int128 sum;
    int64_t count;
} int_sum_state;

static inline int_sum_state int_sum_of(const aggregate_call *call, const column *values,
                                       uint32_t row)
{
    (void)call;
    return (int_sum_state){values->ints[row], 1};
}

static inline void int_sum_merge(int_sum_state *into, const int_sum_state *from, int sign)
{
    into->sum += sign > 0 ? from->sum : -from->sum;
    into->count += sign * from->count;
}

static inline bool int_sum_result(const aggregate_call *call, const int_sum_state *state,
                                  const column *out, uint32_t row)
{
    if (!state->count && call->kind != AGGREGATE_SUM0) return set_null(out, row);
    if (call->kind != AGGREGATE_AVG) return set_int(out, row, state->sum);
    bool is_narrow = state->sum == (int64_t)state->sum && state->count > 0;
    return set_int(out, row,
                   is_narrow ? (int64_t)state->sum / state->count : state->sum / state->count);
}

DEFINE_FLAT(INT_SUM, int_sum, true);

/* 128 bits that may wrap around, and how often they have on balance: a sum that comes back into
 * range is still right. */
typedef struct wrapping_sum {
    packed_int128 low;
    int64_t wraps;
} wrapping_sum;

static inline void wrapping_merge(wrapping_sum *into, const wrapping_sum *from, int sign)
{
    int128 low, other = from->low;
    bool wrapped = sign > 0 ? __builtin_add_overflow(into->low, other, &low)
                            : __builtin_sub_overflow(into->low, other, &low);
    into->low = low;
    into->wraps += sign * (from->wraps + (wrapped ? (other > 0 ? 1 : -1) : 0));
}

typedef struct decimal_sum_state {
    wrapping_sum sum;
    int64_t count;
} decimal_sum_state;

static inline decimal_sum_state decimal_sum_of(const aggregate_call *call, const column *values,
                                               uint32_t row)
{
    (void)call;
    return (decimal_sum_state){{values->wides[row], 0}, 1};
}

static inline void decimal_sum_merge(decimal_sum_state *into, const decimal_sum_state *from,
                                     int sign)
{
    wrapping_merge(&into->sum, &from->sum, sign);
    into->count += sign * from->count;
}

static inline bool decimal_sum_result(const aggregate_call *call, const decimal_sum_state *state,
                                      const column *out, uint32_t row)
{
    if (!state->count && call->kind != AGGREGATE_SUM0) return set_null(out, row);
    out->wides[row] = state->sum.low;
    if (state->sum.wraps || !decimal_fits(state->sum.low, DECIMAL_MAX_PRECISION)) return false;
    return call->kind != AGGREGATE_AVG ||
           decimal_divide(state->sum.low, call->argument->type->scale, state->count, 0,
                          out->type->precision, out->type->scale, &out->wides[row]);
}

DEFINE_FLAT(DECIMAL_SUM, decimal_sum, true);

typedef struct float_sum_state {
    double sum;
    int64_t count;
} float_sum_state;

static inline float_sum_state float_sum_of(const aggregate_call *call, const column *values,
                                           uint32_t row)
{
    (void)call;
    return (float_sum_state){values->floats[row], 1};
}

static inline void float_sum_merge(float_sum_state *into, const float_sum_state *from, int sign)
{
    into->sum += sign * from->sum;
    into->count += sign * from->count;
}

static inline bool float_sum_result(const aggregate_call *call, const float_sum_state *state,
                                    const column *out, uint32_t row)
{
    if (!state->count)
        return call->kind == AGGREGATE_SUM0 ? set_float(out, row, 0) : set_null(out, row);
    return set_float(out, row,
                     call->kind == AGGREGATE_AVG ? state->sum / (double)state->count : state->sum);
}

DEFINE_FLAT(FLOAT_SUM, float_sum, false);

/* ---- MIN and MAX ----
 *
 * A value is held as a number that is higher the better it is, and never 0, so both are a maximum,
 * and an empty state loses to any value. */

typedef struct extreme_state {
    packed_uint128 merit;
} extreme_state;

#define WIDE_SIGN ((uint128)1 << 127)

/* Orders the bits of doubles as signed integers; it is its own inverse. */
static inline int64_t order_float_bits(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline extreme_state extreme_of(const aggregate_call *call, const column *values,
                                       uint32_t row)
{
    int128 ordered;
    switch (values->type->storage) {
    case STORAGE_BOOL: ordered = values->bools[row]; break;
    case STORAGE_INT: ordered = values->ints[row]; break;
    case STORAGE_FLOAT: {
        value number = {.as_float = isnan(values->floats[row]) ? NAN : values->floats[row]};
        ordered = order_float_bits(number.as_int);
        break;
    }
    default: ordered = values->wides[row]; break;
    }
    return (extreme_state){(uint128)(call->kind == AGGREGATE_MIN ? -ordered : ordered) ^ WIDE_SIGN};
}

static inline void extreme_merge(extreme_state *into, const extreme_state *from, int sign)
{
    (void)sign;
    into->merit = MAX(into->merit, from->merit);
}

static inline bool extreme_result(const aggregate_call *call, const extreme_state *state,
                                  const column *out, uint32_t row)
{
    if (!state->merit) return set_null(out, row);
    int128 ordered = (int128)(state->merit ^ WIDE_SIGN);
    value best = {.as_wide = call->kind == AGGREGATE_MIN ? -ordered : ordered};
    if (out->type->storage == STORAGE_FLOAT) best.as_int = order_float_bits(best.as_int);
    column_set(out, row, best);
    return true;
}

DEFINE_FLAT(EXTREME, extreme, false);

/* ---- Variance and standard deviation ----
 *
 * From the sums of the values and of their squares, in the arithmetic of the argument's type, as
 * Flink has it. */

static inline int64_t degrees_of_freedom(const aggregate_call *call, int64_t count)
{
    return count - (call->kind == AGGREGATE_VAR_SAMP || call->kind == AGGREGATE_STDDEV_SAMP);
}

static inline bool is_deviation(const aggregate_call *call)
{
    return call->kind == AGGREGATE_STDDEV_POP || call->kind == AGGREGATE_STDDEV_SAMP;
}

typedef struct float_spread_state {
    float_sum_state values;
    double squares;
} float_spread_state;

static inline float_spread_state float_spread_of(const aggregate_call *call, const column *values,
                                                 uint32_t row)
{
    double number = values->floats[row];
    return (float_spread_state){float_sum_of(call, values, row), number * number};
}

static inline void float_spread_merge(float_spread_state *into, const float_spread_state *from,
                                      int sign)
{
    float_sum_merge(&into->values, &from->values, sign);
    into->squares += sign * from->squares;
}

static inline bool float_spread_result(const aggregate_call *call, const float_spread_state *state,
                                       const column *out, uint32_t row)
{
    int64_t freedom = degrees_of_freedom(call, state->values.count);
    if (freedom <= 0) return set_null(out, row);
    double sum = state->values.sum;
    double variance = (state->squares - sum * sum / (double)state->values.count) / (double)freedom;
    if (variance < 0) variance = 0;
    return set_float(out, row, is_deviation(call) ? sqrt(variance) : variance);
}

DEFINE_FLAT(FLOAT_SPREAD, float_spread, false);

typedef struct exact_spread_state {
    decimal_sum_state values;
    wrapping_sum squares;
} exact_spread_state;

static inline exact_spread_state exact_spread_of(const aggregate_call *call, const column *values,
                                                 uint32_t row)
{
    (void)call;
    int128 number = values->type->storage == STORAGE_INT ? values->ints[row] : values->wides[row];
    int128 square;
    bool too_large = __builtin_mul_overflow(number, number, &square);
    return (exact_spread_state){{{number, 0}, 1}, {too_large ? 0 : square, too_large}};
}

static inline void exact_spread_merge(exact_spread_state *into, const exact_spread_state *from,
                                      int sign)
{
    decimal_sum_merge(&into->values, &from->values, sign);
    wrapping_merge(&into->squares, &from->squares, sign);
}

static bool set_decimal_spread(const aggregate_call *call, const column *out, uint32_t row,
                               int128 numerator, int128 denominator)
{
    int input_scale = call->argument->type->scale;
    if (!is_deviation(call)) {
        return decimal_divide(numerator, 2 * input_scale, denominator, 0, out->type->precision,
                              out->type->scale, &out->wides[row]);
    }
    long double deviation = sqrtl((long double)numerator / (long double)denominator);
    out->wides[row] = (int128)roundl(
        deviation * (long double)decimal_power_of_ten(out->type->scale - input_scale));
    return true;
}

static inline bool exact_spread_result(const aggregate_call *call, const exact_spread_state *state,
                                       const column *out, uint32_t row)
{
    int64_t count = state->values.count, freedom = degrees_of_freedom(call, count);
    if (freedom <= 0) return set_null(out, row);
    int128 sum = state->values.sum.low, squares = state->squares.low, sum_squared;
    if (state->squares.wraps || __builtin_mul_overflow(sum, sum, &sum_squared)) return false;
    if (out->type->kind == TYPE_DECIMAL) {
        return !__builtin_mul_overflow(squares, count, &squares) &&
               decimal_fits(squares, DECIMAL_MAX_PRECISION) &&
               set_decimal_spread(call, out, row, squares - sum_squared, (int128)count * freedom);
    }
    int128 variance = (squares - sum_squared / count) / freedom;
    return set_int(out, row, is_deviation(call) ? (int128)sqrt((double)variance) : variance);
}

DEFINE_FLAT(EXACT_SPREAD, exact_spread, true);

const flat_methods *flat_methods_for(const aggregate_call *call)
{
    if (call->kind == AGGREGATE_COUNT) return &COUNT;
    storage input = call->argument->type->storage;
    switch (call->kind) {
    case AGGREGATE_SUM:
    case AGGREGATE_SUM0:
    case AGGREGATE_AVG:
        return input == STORAGE_INT ? &INT_SUM : input == STORAGE_WIDE ? &DECIMAL_SUM : &FLOAT_SUM;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX: return input < STORAGE_TEXT ? &EXTREME : NULL;
    case AGGREGATE_VAR_POP:
    case AGGREGATE_VAR_SAMP:
    case AGGREGATE_STDDEV_POP:
    case AGGREGATE_STDDEV_SAMP: return input == STORAGE_FLOAT ? &FLOAT_SPREAD : &EXACT_SPREAD;
    default: return NULL;
    }
}
