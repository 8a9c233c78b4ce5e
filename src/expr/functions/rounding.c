/* FLOOR, CEIL, ROUND, TRUNCATE and SIGN. A double is rounded as the decimal number that it prints
 * as, so ROUND(1.005e0, 2) is 1.01 although the double lies a little below 1.005. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "data/decimal.h"
#include "data/text_write.h"
#include "expr/convert.h"
#include "expr/functions/math.h"

/* No number has a digit this far from the point. */
#define FARTHEST_PLACE 400

typedef enum rounding { TOWARD_ZERO, HALF_AWAY, DOWNWARD, UPWARD } rounding;

/* The number with its last `digits`, which are at least 1, rounded off and removed. */
ALWAYS_INLINE int128 drop_digits(int128 number, int digits, rounding mode)
{
    if (digits > DECIMAL_MAX_PRECISION) return 0;
    int128 unit = decimal_power_of_ten(digits);
    bool is_small = number == (int64_t)number && digits <= DECIMAL_SMALL_DIGITS;
    if (is_small && mode == HALF_AWAY) return decimal_divide_small((int64_t)number, (int64_t)unit);
    int128 kept = is_small ? (int64_t)number / (int64_t)unit : number / unit;
    int128 rest = number - kept * unit;
    switch (mode) {
    case HALF_AWAY: return kept + (rest >= unit / 2) - (rest <= -unit / 2);
    case DOWNWARD: return kept - (rest < 0);
    case UPWARD: return kept + (rest > 0);
    default: return kept;
    }
}

/* `size` is finite and above 0. */
static double round_by_spelling(double size, int places, rounding mode)
{
    char text[TEXT_MAX_SCALAR_BYTES + 1];
    *text_write_double(text, size) = '\0';
    int64_t digits = 0;
    const char *point = strchr(text, '.'), *at = text;
    for (; *at && *at != 'E'; at++)
        if (at != point) digits = 10 * digits + (*at - '0');
    long scale = at - point - 1 - (*at ? strtol(at + 1, NULL, 10) : 0);
    if (scale <= places) return size;
    long long kept = (long long)drop_digits(digits, (int)scale - places, mode);
    snprintf(text, sizeof text, "%llde%d", kept, -places);
    return strtod(text, NULL);
}

/* NaN unless it is a power of ten that the quick ways can use. */
static double factor_for(int places)
{
    return places >= 0 && places <= DECIMAL_SMALL_DIGITS
               ? (double)(int64_t)decimal_power_of_ten(places)
               : NAN;
}

ALWAYS_INLINE double round_double(double number, int places, double factor, rounding mode)
{
    if (mode >= DOWNWARD) return mode == DOWNWARD ? floor(number) : ceil(number);
    double size = fabs(number);
    int64_t kept;
    if (LIKELY(convert_round_scaled(size, factor, &kept)))
        size = (double)(kept - (mode == TOWARD_ZERO && size < (double)kept / factor)) / factor;
    else if (isfinite(size) && size > 0)
        size = round_by_spelling(size, places, mode);
    return copysign(size, number) + 0.0; /* a decimal has no negative zero */
}

/* For integers too. False if the result does not fit `to`. */
static bool round_exact(int128 number, int scale, int places, rounding mode, const type *to,
                        int128 *out)
{
    if (places < scale) {
        number = drop_digits(number, scale - places, mode);
        scale = number ? places : 0;
    }
    if (!decimal_rescale(number, scale, to->precision, to->scale, out)) return false;
    return to->kind == TYPE_DECIMAL || (*out >= type_min(to) && *out <= type_max(to));
}

ALWAYS_INLINE int places_at(const int64_t *places, uint32_t row)
{
    return places ? (int)MAX(-FARTHEST_PLACE, MIN(places[row], FARTHEST_PLACE)) : 0;
}

ALWAYS_INLINE void round_floats(const double *numbers, const int64_t *places, selection rows,
                                column out, rounding mode)
{
    int current = 0;
    double factor = 1;
    FOR_EACH_ROW (row, rows) {
        if (places && UNLIKELY(places[row] != current))
            factor = factor_for(current = places_at(places, row));
        out.floats[row] = round_double(numbers[row], current, factor, mode);
    }
    if (out.type->kind == TYPE_FLOAT)
        FOR_EACH_ROW (row, rows) out.floats[row] = (float)out.floats[row];
}

ALWAYS_INLINE void round_rows(call *c, const column *args, selection rows, column out,
                              rounding mode)
{
    const type *from = c->expr->args[0]->type;
    const int64_t *places = mode < DOWNWARD && c->expr->arg_count > 1 ? args[1].ints : NULL;
    if (from->storage == STORAGE_FLOAT) {
        round_floats(args[0].floats, places, rows, out, mode);
        return;
    }
    bool is_wide = from->storage == STORAGE_WIDE;
    /* Rounding to the result's own scale drops a digit, which leaves room for any carry. */
    int dropped = from->scale - out.type->scale;
    FOR_EACH_ROW (row, rows) {
        int128 number = is_wide ? args[0].wides[row] : args[0].ints[row], rounded;
        if (dropped && places_at(places, row) == out.type->scale) {
            out.wides[row] = drop_digits(number, dropped, mode);
            continue;
        }
        if (!round_exact(number, from->scale, places_at(places, row), mode, out.type, &rounded)) {
            call_fail_row(c, row, "%s(%s, %d) overflows %s", c->expr->function->name,
                          call_show(c, from, column_get(args, row)), places_at(places, row),
                          type_name(c->arena, out.type));
            rounded = 0;
        }
        column_set(&out, row,
                   is_wide ? (value){.as_wide = rounded} : (value){.as_int = (int64_t)rounded});
    }
}

void math_floor(call *c, const column *args, selection rows, column *out)
{
    round_rows(c, args, rows, *out, DOWNWARD);
}

void math_ceil(call *c, const column *args, selection rows, column *out)
{
    round_rows(c, args, rows, *out, UPWARD);
}

void math_round(call *c, const column *args, selection rows, column *out)
{
    round_rows(c, args, rows, *out, HALF_AWAY);
}

void math_truncate(call *c, const column *args, selection rows, column *out)
{
    round_rows(c, args, rows, *out, TOWARD_ZERO);
}

weir_status resolve_whole(call_site *site, weir_error *err)
{
    (void)err;
    const type *t = site->args[0]->type;
    site->type = t->kind == TYPE_DECIMAL ? type_decimal(site->env->arena, t->precision, 0) : t;
    if (type_is_integer(t)) site->replacement = site->args[0];
    return WEIR_OK;
}

/* A DECIMAL loses the places that a constant rounds off, and gains a digit for the carry. */
weir_status resolve_places(call_site *site, weir_error *err)
{
    (void)err;
    const type *t = site->type = site->args[0]->type;
    value places = {.as_int = 0};
    bool is_constant = site->arg_count == 1 || call_site_literal(site, 1, &places);
    if (t->kind == TYPE_DECIMAL && is_constant && places.as_int < t->scale) {
        int scale = (int)MAX(places.as_int, 0), precision = t->precision - t->scale + 1 + scale;
        site->type = type_decimal(site->env->arena, MIN(precision, DECIMAL_MAX_PRECISION), scale);
    }
    return WEIR_OK;
}

value math_sign(call *c, const value *args)
{
    const type *t = c->expr->type;
    value v = args[0];
    if (t->storage == STORAGE_INT) return (value){.as_int = (v.as_int > 0) - (v.as_int < 0)};
    if (t->storage == STORAGE_FLOAT)
        return fabs(v.as_float) > 0 ? (value){.as_float = copysign(1, v.as_float)} : v;
    if (v.as_wide && t->scale == t->precision)
        return call_fail(c, "SIGN(%s) overflows %s", call_show(c, t, v), type_name(c->arena, t));
    return (value){.as_wide = ((v.as_wide > 0) - (v.as_wide < 0)) * decimal_power_of_ten(t->scale)};
}

weir_status resolve_signum(call_site *site, weir_error *err)
{
    const type *t = site->type = site->args[0]->type;
    if (t->kind != TYPE_DECIMAL || t->scale < t->precision || t->scale == DECIMAL_MAX_PRECISION)
        return WEIR_OK;
    site->type = type_decimal(site->env->arena, t->precision + 1, t->scale); /* room for a 1 */
    return call_site_cast(site, 0, site->type, err);
}
