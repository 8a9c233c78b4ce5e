/* Exact arithmetic on the unscaled values of DECIMALs. Rounding is half away from zero. A call
 * that returns false has a result of more than `precision` digits. */
#pragma once

#include "base/common.h"

/* The largest power of ten that fits 64 bits, with a sign. */
#define DECIMAL_SMALL_DIGITS 18

/* For an exponent of 0 to 38. */
int128 decimal_power_of_ten(int exponent);

bool decimal_fits(int128 unscaled, int precision);

/* `from_scale` and `scale` are at most 76 apart. */
bool decimal_rescale(int128 unscaled, int from_scale, int precision, int scale, int128 *out);

bool decimal_add(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                 int128 *out);

bool decimal_multiply(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                      int128 *out);

/* In these two, `divisor` is not 0. A remainder has the sign of the dividend. */
bool decimal_divide(int128 dividend, int dividend_scale, int128 divisor, int divisor_scale,
                    int precision, int scale, int128 *out);
bool decimal_remainder(int128 dividend, int dividend_scale, int128 divisor, int divisor_scale,
                       int precision, int scale, int128 *out);

/* Less than, equal to or greater than 0, as `a` is to `b`. */
int decimal_compare(int128 a, int a_scale, int128 b, int b_scale);

/* ---- For variances, whose squares take twice the digits ---- */

typedef struct uint256 {
    uint128 high, low;
} uint256;

uint256 decimal_square(int128 unscaled);

/* `count` times the sum of some numbers' squares, less the square of their sum. */
bool decimal_spread(int128 sum, uint256 squares, int64_t count, uint256 *out);

/* `divisor` is positive. */
bool decimal_divide_wide(uint256 dividend, int dividend_scale, int128 divisor, int precision,
                         int scale, int128 *out);

/* A quotient of 64-bit numbers; `divisor` is positive. */
static inline int64_t decimal_divide_small(int64_t dividend, int64_t divisor)
{
    int64_t rest = dividend % divisor, half = divisor - divisor / 2;
    return dividend / divisor + (rest >= half) - (rest <= -half);
}

/* The nearest double. */
double decimal_to_double(int128 unscaled, int scale);
