/* Checks decimal.c against arithmetic on rows of digits, done as at school. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "data/decimal.h"

#define DIGITS 160
#define ROUNDS 3000

typedef struct digits {
    int8_t at[DIGITS]; /* the ones first */
} digits;

static digits digits_of(int128 number, int zeros)
{
    digits made = {0};
    for (int i = zeros; number; i++, number /= 10) made.at[i] = (int8_t)abs((int)(number % 10));
    return made;
}

static int order_of(const digits *a, const digits *b)
{
    for (int i = DIGITS - 1; i >= 0; i--)
        if (a->at[i] != b->at[i]) return a->at[i] < b->at[i] ? -1 : 1;
    return 0;
}

/* Adds `b` times `factor` times 10^`zeros`; the sum is not negative. */
static void add_to(digits *a, const digits *b, int factor, int zeros)
{
    int carry = 0;
    for (int i = zeros; i < DIGITS; i++) {
        int sum = a->at[i] + b->at[i - zeros] * factor + carry;
        a->at[i] = (int8_t)floor_mod(sum, 10);
        carry = (int)floor_div(sum, 10);
    }
    assert_int_equal(carry, 0);
}

static digits quotient_of(const digits *dividend, const digits *divisor, digits *rest)
{
    digits quotient = {0};
    *rest = quotient;
    for (int i = DIGITS - 1; i >= 0; i--) {
        memmove(rest->at + 1, rest->at, DIGITS - 1);
        rest->at[0] = dividend->at[i];
        for (; order_of(rest, divisor) >= 0; quotient.at[i]++) add_to(rest, divisor, -1, 0);
    }
    return quotient;
}

typedef struct example {
    int128 a, b;
    int a_scale, b_scale, precision, scale;
} example;

/* Numbers of every length, often with the runs of digits that carries and ties come from. */
static int128 random_number(uint64_t *seed)
{
    int128 number = 0;
    uint64_t style = random_below(seed, 6);
    if (style == 0)
        number = ((int128)1 << random_below(seed, 127)) - random_below(seed, 2);
    else
        for (uint64_t left = random_below(seed, 39); left; left--)
            number = 10 * number + (style == 1   ? 9
                                    : style == 2 ? 5 * random_below(seed, 2)
                                                 : random_below(seed, 10));
    return random_below(seed, 2) ? number : -number;
}

static example random_example(uint64_t *seed)
{
    example e = {.a = random_number(seed)};
    e.b = random_number(seed);
    e.a_scale = (int)random_below(seed, 39);
    e.b_scale = (int)random_below(seed, 39);
    e.precision = random_below(seed, 3) ? 38 : 1 + (int)random_below(seed, 38);
    e.scale = (int)random_below(seed, (uint64_t)e.precision + 1);
    return e;
}

typedef bool operation(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                       int128 *out);

/* The true result is `top` / `bottom`. */
static void check(operation *operate, example e, bool negative, digits top, digits bottom)
{
    digits scaled = {0}, rest, one = digits_of(1, 0), limit = digits_of(1, e.precision);
    add_to(&scaled, &top, 1, e.scale);
    digits expected = quotient_of(&scaled, &bottom, &rest);
    add_to(&rest, &rest, 1, 0);
    if (order_of(&rest, &bottom) >= 0) add_to(&expected, &one, 1, 0);

    int128 result;
    bool fits = operate(e.a, e.a_scale, e.b, e.b_scale, e.precision, e.scale, &result);
    assert_int_equal(fits, order_of(&expected, &limit) < 0);
    if (!fits) return;
    assert_memory_equal(digits_of(result, 0).at, expected.at, DIGITS);
    assert_true(result == 0 || (result < 0) == negative);
}

static void sums_and_orders_are_exact(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        example e = random_example(&seed);
        digits a = digits_of(e.a, e.b_scale), b = digits_of(e.b, e.a_scale);
        int order = order_of(&a, &b);
        bool same_sign = (e.a < 0) == (e.b < 0);
        assert_int_equal(decimal_compare(e.a, e.a_scale, e.b, e.b_scale),
                         (same_sign ? order : 1) * (e.a < 0 ? -1 : 1));
        digits sum = order < 0 ? b : a;
        add_to(&sum, order < 0 ? &a : &b, same_sign ? 1 : -1, 0);
        check(decimal_add, e, (order < 0 ? e.b : e.a) < 0, sum,
              digits_of(1, e.a_scale + e.b_scale));
    }
}

static void products_are_exact(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        example e = random_example(&seed);
        digits a = digits_of(e.a, 0), b = digits_of(e.b, 0), product = {0};
        for (int i = 0; i < 39; i++) add_to(&product, &a, b.at[i], i);
        check(decimal_multiply, e, (e.a < 0) != (e.b < 0), product,
              digits_of(1, e.a_scale + e.b_scale));
    }
}

static void quotients_and_remainders_are_exact(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        example e = random_example(&seed);
        if (e.b == 0) continue;
        digits a = digits_of(e.a, e.b_scale), b = digits_of(e.b, e.a_scale), rest;
        check(decimal_divide, e, (e.a < 0) != (e.b < 0), a, b);
        quotient_of(&a, &b, &rest);
        check(decimal_remainder, e, e.a < 0, rest, digits_of(1, e.a_scale + e.b_scale));
    }
}

static bool rescale_first(int128 a, int a_scale, int128 b, int b_scale, int precision, int scale,
                          int128 *out)
{
    (void)b, (void)b_scale;
    return decimal_rescale(a, a_scale, precision, scale, out);
}

static void conversions_round_to_nearest(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        example e = random_example(&seed);
        digits a = digits_of(e.a, 0);
        check(rescale_first, e, e.a < 0, a, digits_of(1, e.a_scale));
        char text[64] = {e.a < 0 ? '-' : '+'};
        for (int i = 0; i < 39; i++) text[39 - i] = (char)('0' + a.at[i]);
        snprintf(text + 40, sizeof text - 40, "e-%d", e.a_scale);
        assert_true(decimal_to_double(e.a, e.a_scale) == strtod(text, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_orders_are_exact),
        cmocka_unit_test(products_are_exact),
        cmocka_unit_test(quotients_and_remainders_are_exact),
        cmocka_unit_test(conversions_round_to_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
