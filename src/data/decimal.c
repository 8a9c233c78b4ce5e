/* Each operation works out its exact result as a sign and a magnitude of 256 bits, which holds the
 * product of any two DECIMALs, and then rounds it once. */
#include "data/decimal.h"

#include <stdio.h>
#include <stdlib.h>

#define LARGEST_POWER 38

#define TEN_POWERS(from)                                                                     \
    (from), (from)*10, (from)*100, (from)*1000, (from)*10000, (from)*100000, (from)*1000000, \
        (from)*10000000, (from)*100000000
#define E9 ((uint128)1000000000)

static const uint128 POWERS[LARGEST_POWER + 1] = {
    TEN_POWERS((uint128)1), TEN_POWERS(E9),      TEN_POWERS(E9 *E9),   TEN_POWERS(E9 *E9 *E9),
    E9 *E9 *E9 *E9,         E9 *E9 *E9 *E9 * 10, E9 *E9 *E9 *E9 * 100,
};

ALWAYS_INLINE uint128 magnitude(int128 number)
{
    return number < 0 ? -(uint128)number : (uint128)number;
}

ALWAYS_INLINE uint256 product(uint128 a, uint128 b)
{
    uint64_t a_low = (uint64_t)a, a_high = (uint64_t)(a >> 64);
    uint64_t b_low = (uint64_t)b, b_high = (uint64_t)(b >> 64);
    uint128 low = (uint128)a_low * b_low;
    if (LIKELY(!(a_high | b_high))) return (uint256){0, low};
    uint128 left = (uint128)a_high * b_low + (low >> 64);
    uint128 right = (uint128)a_low * b_high + (uint64_t)left;
    return (uint256){(uint128)a_high * b_high + (left >> 64) + (right >> 64),
                     right << 64 | (uint64_t)low};
}

ALWAYS_INLINE uint256 aligned(int128 unscaled, int from_scale, int scale)
{
    return product(magnitude(unscaled), POWERS[scale - from_scale]);
}

ALWAYS_INLINE bool is_less(uint256 a, uint256 b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* Multiplies by a power of ten; false if that takes more than 256 bits. */
ALWAYS_INLINE bool shift_up(uint256 *n, int digits)
{
    for (; digits > 0; digits -= LARGEST_POWER) {
        uint128 factor = POWERS[MIN(digits, LARGEST_POWER)], carried = 0;
        if (n->high && __builtin_mul_overflow(n->high, factor, &carried)) return false;
        *n = product(n->low, factor);
        if (__builtin_add_overflow(n->high, carried, &n->high)) return false;
    }
    return true;
}

/* Long division, in the largest steps that the divisor, which is below 2^127, leaves room for. */
static uint128 divide_long(uint256 *n, uint128 divisor)
{
    int room = divisor >> 64 ? __builtin_clzll((uint64_t)(divisor >> 64)) : 64;
    uint128 rest = n->high % divisor;
    n->high /= divisor;
    for (int left = 128; left > 0; left -= room) {
        int bits = MIN(room, left);
        rest = rest << bits | n->low >> (128 - bits);
        n->low = n->low << bits | rest / divisor;
        rest %= divisor;
    }
    return rest;
}

/* Leaves the quotient in `n`, and returns the remainder. */
ALWAYS_INLINE uint128 divide(uint256 *n, uint128 divisor)
{
    if (UNLIKELY(n->high)) return divide_long(n, divisor);
    uint128 dividend = n->low;
    n->low =
        (dividend | divisor) >> 64 ? dividend / divisor : (uint64_t)dividend / (uint64_t)divisor;
    return dividend - n->low * divisor;
}

ALWAYS_INLINE void divide_rounding(uint256 *n, uint128 divisor)
{
    uint128 rest = divide(n, divisor);
    bool up = rest >= divisor - rest;
    n->low += up;
    n->high += up && n->low == 0;
}

/* Rounds an exact result, which has `exact_scale`, to its type. */
ALWAYS_INLINE bool finish(bool negative, uint256 exact, int exact_scale, int precision, int scale,
                          int128 *out)
{
    int excess = exact_scale - scale;
    for (; excess > LARGEST_POWER; excess -= LARGEST_POWER) divide(&exact, POWERS[LARGEST_POWER]);
    if (excess > 0) divide_rounding(&exact, POWERS[excess]);
    if (!shift_up(&exact, -excess) || exact.high || exact.low >= POWERS[precision]) return false;
    *out = negative ? -(int128)exact.low : (int128)exact.low;
    return true;
}

int128 decimal_power_of_ten(int exponent)
{
    assert(exponent >= 0 && exponent <= LARGEST_POWER);
    return (int128)POWERS[exponent];
}

bool decimal_fits(int128 unscaled, int precision)
{
    return magnitude(unscaled) < POWERS[precision];
}

bool decimal_rescale(int128 unscaled, int from_scale, int precision, int scale, int128 *out)
{
    return finish(unscaled < 0, (uint256){0, magnitude(unscaled)}, from_scale, precision, scale,
                  out);
}

bool decimal_add(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                 int128 *out)
{
    int exact_scale = MAX(a_scale, b_scale);
    uint256 x = aligned(a, a_scale, exact_scale), y = aligned(b, b_scale, exact_scale);
    bool b_leads = is_less(x, y);
    uint256 sum = b_leads ? y : x, other = b_leads ? x : y;
    if ((a < 0) == (b < 0))
        sum.high += other.high + __builtin_add_overflow(sum.low, other.low, &sum.low);
    else
        sum.high -= other.high + __builtin_sub_overflow(sum.low, other.low, &sum.low);
    return finish((b_leads ? b : a) < 0, sum, exact_scale, precision, scale, out);
}

bool decimal_multiply(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                      int128 *out)
{
    return finish((a < 0) != (b < 0), product(magnitude(a), magnitude(b)), a_scale + b_scale,
                  precision, scale, out);
}

bool decimal_divide(int128 dividend, int dividend_scale, int128 divisor, int divisor_scale,
                    int precision, int scale, int128 *out)
{
    int quotient_scale = dividend_scale - divisor_scale, added = scale - quotient_scale;
    int64_t small = 0;
    if (added >= 0 && added <= DECIMAL_SMALL_DIGITS && divisor > 0 && divisor <= INT64_MAX &&
        dividend == (int64_t)dividend &&
        !__builtin_mul_overflow((int64_t)dividend, (int64_t)POWERS[added], &small)) {
        *out = decimal_divide_small(small, (int64_t)divisor);
        return decimal_fits(*out, precision);
    }
    uint256 quotient = {0, magnitude(dividend)};
    if (added < 0) {
        /* It has digits to spare, and those further on cannot change how they round. */
        divide(&quotient, magnitude(divisor));
    } else {
        if (!shift_up(&quotient, added)) return false;
        divide_rounding(&quotient, magnitude(divisor));
        quotient_scale = scale;
    }
    return finish((dividend < 0) != (divisor < 0), quotient, quotient_scale, precision, scale, out);
}

bool decimal_remainder(int128 dividend, int dividend_scale, int128 divisor, int divisor_scale,
                       int precision, int scale, int128 *out)
{
    int exact_scale = MAX(dividend_scale, divisor_scale);
    uint256 rest = aligned(dividend, dividend_scale, exact_scale);
    uint256 by = aligned(divisor, divisor_scale, exact_scale);
    /* Only one of the two grew, so a divisor that is not the larger still has at most 38 digits. */
    if (!is_less(rest, by)) rest = (uint256){0, divide(&rest, by.low)};
    return finish(dividend < 0, rest, exact_scale, precision, scale, out);
}

int decimal_compare(int128 a, int a_scale, int128 b, int b_scale)
{
    if ((a < 0) != (b < 0)) return a < 0 ? -1 : 1;
    int scale = MAX(a_scale, b_scale);
    uint256 x = aligned(a, a_scale, scale), y = aligned(b, b_scale, scale);
    int order = is_less(y, x) - is_less(x, y);
    return a < 0 ? -order : order;
}

double decimal_to_double(int128 unscaled, int scale)
{
    /* Where a double holds both exactly, their quotient is rounded correctly. */
    uint128 digits = magnitude(unscaled);
    if (LIKELY(!(digits >> 53) && scale <= DECIMAL_SMALL_DIGITS))
        return (double)(int64_t)unscaled / (double)(int64_t)POWERS[scale];
    char text[64];
    snprintf(text, sizeof text, "%s%llu%019llue-%d", unscaled < 0 ? "-" : "",
             (unsigned long long)(digits / POWERS[19]), (unsigned long long)(digits % POWERS[19]),
             scale);
    return strtod(text, NULL);
}

uint256 decimal_square(int128 unscaled)
{
    return product(magnitude(unscaled), magnitude(unscaled));
}

bool decimal_spread(int128 sum, uint256 squares, int64_t count, uint256 *out)
{
    uint128 carried;
    *out = product(squares.low, (uint128)count);
    if (__builtin_mul_overflow(squares.high, (uint128)count, &carried) ||
        __builtin_add_overflow(out->high, carried, &out->high))
        return false;
    uint256 less = decimal_square(sum);
    out->high -= less.high + __builtin_sub_overflow(out->low, less.low, &out->low);
    return true;
}

bool decimal_divide_wide(uint256 dividend, int dividend_scale, int128 divisor, int precision,
                         int scale, int128 *out)
{
    int added = MAX(scale + 1 - dividend_scale, 0); /* leaves a digit to round by */
    if (!shift_up(&dividend, added)) return false;
    divide(&dividend, (uint128)divisor);
    return finish(false, dividend, dividend_scale + added, precision, scale, out);
}
