/* COUNT, MIN, MAX, and the sums and variances of exact numbers. Integers are summed in 128
 * bits, so only the final result can overflow. */
#include "operators/aggregate/flat.h"

#include <math.h>

#include "data/decimal.h"
#include "data/text_parse.h"
#include "data/text_write.h"
#include "expr/user/call.h"
#include "operators/aggregate/user.h"

typedef int128 packed_int128 __attribute__((aligned(WORD_BYTES)));
typedef uint128 packed_uint128 __attribute__((aligned(WORD_BYTES)));

static inline bool set_int(const column *out, uint32_t row, int128 number)
{
    out->ints[row] = (int64_t)number;
    if (out->type->kind == TYPE_BIGINT) return number == (int64_t)number;
    return number >= type_min(out->type) && number <= type_max(out->type);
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

DEFINE_FLAT(FLAT_COUNT, count, true);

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
    if (out->type->storage == STORAGE_WIDE) { /* a part of a sum, see aggregate_call_for_part */
        out->wides[row] = state->sum;
        return true;
    }
    if (call->kind != AGGREGATE_AVG) return set_int(out, row, state->sum);
    bool is_narrow = state->sum == (int64_t)state->sum && state->count > 0;
    return set_int(out, row,
                   is_narrow ? (int64_t)state->sum / state->count : state->sum / state->count);
}

DEFINE_FLAT(FLAT_INT_SUM, int_sum, true);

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
    if (out->type->storage == STORAGE_INT) /* such parts, put together */
        return !state->sum.wraps && set_int(out, row, state->sum.low);
    out->wides[row] = state->sum.low;
    if (state->sum.wraps || !decimal_fits(state->sum.low, out->type->precision)) return false;
    return call->kind != AGGREGATE_AVG ||
           decimal_divide(state->sum.low, call->argument->type->scale, state->count, 0,
                          out->type->precision, out->type->scale, &out->wides[row]);
}

DEFINE_FLAT(FLAT_DECIMAL_SUM, decimal_sum, true);

/* ---- MIN and MAX ----
 *
 * A value is held as a number that is higher the better it is, and never 0, so both are a maximum,
 * and an empty state loses to any value. */

typedef struct extreme_state {
    packed_uint128 merit;
} extreme_state;

#define WIDE_SIGN ((uint128)1 << 127)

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

DEFINE_FLAT(FLAT_EXTREME, extreme, false);

/* ---- Variance and standard deviation ----
 *
 * From the sums of the values and of their squares, in the arithmetic of the argument's type, as
 * Flink has it. */

typedef struct exact_spread_state {
    decimal_sum_state values;
    packed_uint128 squares_low;
    wrapping_sum squares_high;
} exact_spread_state;

static inline exact_spread_state exact_spread_of(const aggregate_call *call, const column *values,
                                                 uint32_t row)
{
    (void)call;
    int128 number = values->type->storage == STORAGE_INT ? values->ints[row] : values->wides[row];
    uint256 square = decimal_square(number);
    return (exact_spread_state){{{number, 0}, 1}, square.low, {(int128)square.high, 0}};
}

static inline void exact_spread_merge(exact_spread_state *into, const exact_spread_state *from,
                                      int sign)
{
    decimal_sum_merge(&into->values, &from->values, sign);
    uint128 low;
    bool carries = sign > 0 ? __builtin_add_overflow(into->squares_low, from->squares_low, &low)
                            : __builtin_sub_overflow(into->squares_low, from->squares_low, &low);
    into->squares_low = low;
    wrapping_merge(&into->squares_high, &from->squares_high, sign);
    if (carries) wrapping_merge(&into->squares_high, &(wrapping_sum){1, 0}, sign);
}

static long double approximate(uint256 number)
{
    return ldexpl((long double)number.high, 128) + (long double)number.low;
}

static bool set_decimal_spread(const aggregate_call *call, const column *out, uint32_t row,
                               uint256 spread, int128 divisor)
{
    const type *t = out->type;
    int input_scale = call->argument->type->scale;
    if (!is_deviation(call))
        return decimal_divide_wide(spread, 2 * input_scale, divisor, t->precision, t->scale,
                                   &out->wides[row]);
    /* Flink takes the root of a DOUBLE, and keeps the digits that it would print. */
    long double one = (long double)decimal_power_of_ten(input_scale);
    double variance = (double)(approximate(spread) / (long double)divisor / one / one);
    char text[TEXT_MAX_SCALAR_BYTES];
    size_t size = (size_t)(text_write_double(text, sqrt(variance)) - text);
    return text_parse_decimal((str){text, size}, t->precision, t->scale, &out->wides[row]);
}

/* Both of Flink's divisions drop the fraction, and the first one's quotient is subtracted. */
static bool set_int_spread(const aggregate_call *call, const column *out, uint32_t row,
                           uint256 spread, uint128 count, uint128 freedom)
{
    uint128 whole = (spread.low / count + (spread.low % count != 0)) / freedom;
    if (!is_deviation(call))
        return !spread.high && whole <= INT64_MAX && set_int(out, row, (int128)whole);
    long double variance = spread.high ? approximate(spread) / (count * freedom) : whole;
    return set_int(out, row, (int128)sqrt((double)variance));
}

static inline bool exact_spread_result(const aggregate_call *call, const exact_spread_state *state,
                                       const column *out, uint32_t row)
{
    int64_t count = state->values.count, freedom = degrees_of_freedom(call, count);
    if (freedom <= 0) return set_null(out, row);
    uint256 squares = {(uint128)state->squares_high.low, state->squares_low}, spread;
    if (state->values.sum.wraps || state->squares_high.wraps ||
        !decimal_spread(state->values.sum.low, squares, count, &spread))
        return false;
    return out->type->kind == TYPE_DECIMAL
               ? set_decimal_spread(call, out, row, spread, (int128)count * freedom)
               : set_int_spread(call, out, row, spread, (uint128)count, (uint128)freedom);
}

DEFINE_FLAT(FLAT_EXACT_SPREAD, exact_spread, true);

const flat_methods *flat_methods_for(const aggregate_call *call)
{
    if (call->kind == AGGREGATE_COUNT) return &FLAT_COUNT;
    if (call->user) return user_flat_methods(call);
    storage input = call->argument->type->storage;
    switch (call->kind) {
    case AGGREGATE_SUM:
    case AGGREGATE_SUM0:
    case AGGREGATE_AVG:
        return input == STORAGE_INT    ? &FLAT_INT_SUM
               : input == STORAGE_WIDE ? &FLAT_DECIMAL_SUM
                                       : &FLAT_FLOAT_SUM;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX: return input < STORAGE_TEXT ? &FLAT_EXTREME : NULL;
    case AGGREGATE_VAR_POP:
    case AGGREGATE_VAR_SAMP:
    case AGGREGATE_STDDEV_POP:
    case AGGREGATE_STDDEV_SAMP:
        return input == STORAGE_FLOAT ? &FLAT_FLOAT_SPREAD : &FLAT_EXACT_SPREAD;
    default: return NULL;
    }
}

const flat_methods *retracting_flat_methods_for(const aggregate_call *call)
{
    const flat_methods *plain = flat_methods_for(call);
    if (plain == &FLAT_FLOAT_SUM) return &FLAT_UNDOABLE_SUM;
    if (plain == &FLAT_FLOAT_SPREAD) return &FLAT_UNDOABLE_SPREAD;
    return plain == &FLAT_EXTREME || (call->user && !call->user->definition->retract) ? NULL
                                                                                      : plain;
}
