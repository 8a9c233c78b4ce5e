/* CAST and TRY_CAST as expressions: what is allowed where, and loops for the common pairs of types.
 * A row that such a loop cannot do goes to the general conversion. */
#include <math.h>
#include <stdlib.h>

#include "data/decimal.h"
#include "data/text_parse.h"
#include "expr/convert.h"
#include "expr/functions/encoding.h"

static const function CAST = {.name = "CAST"}, TRY_CAST = {.name = "TRY_CAST"};

static void convert_row(call *c, const column *from, uint32_t row, column *out)
{
    const conversion *how = c->expr->prepared;
    value v = column_get(from, row), converted = {.as_wide = 0};
    if (UNLIKELY(!how->convert(c, how, &v, &converted))) {
        converted = NULL_VALUE;
        if (c->expr->function == &TRY_CAST) {
            /* NULL is the answer. */
        } else if (type_is_text(how->from)) {
            call_fail_row(c, row, "%s", text_parse_failure(c->arena, how->to, v.as_text));
        } else {
            call_fail_row(c, row, "%s does not fit %s", call_show(c, how->from, v),
                          type_name(c->arena, how->to));
        }
    }
    column_set(out, row, converted);
}

static void convert_rows(call *c, const column *args, selection rows, column *out)
{
    FOR_EACH_ROW (row, rows) convert_row(c, args, row, out);
}

/* A loop that stores `result` in each row for which `fits` holds. Both may use `x`, the old value,
 * and what `setup` declares. */
#define DEFINE_CAST(name, from_member, to_member, setup, fits, result)         \
    static void name(call *c, const column *args, selection rows, column *out) \
    {                                                                          \
        const column from = args[0], to = *out;                                \
        setup;                                                                 \
        FOR_EACH_ROW (row, rows) {                                             \
            __auto_type x = from.from_member[row];                             \
            if (LIKELY(fits))                                                  \
                to.to_member[row] = (result);                                  \
            else                                                               \
                convert_row(c, args, row, out);                                \
        }                                                                      \
    }

#define INT_RANGE int64_t max = type_max(to.type), whole = 0
#define WITHIN_RANGE(n) ((n) <= max && (n) >= -max - 1)

/* For the 64-bit part of a DECIMAL's range: the loops leave the rest to the general conversion. */
static int64_t small_power(int exponent)
{
    return (int64_t)decimal_power_of_ten(MIN(exponent, DECIMAL_SMALL_DIGITS));
}

#define FROM_SCALE (c->expr->args[0]->type->scale)
#define IS_SMALL(n) ((n) == (int64_t)(n))
#define BELOW_LIMIT(n) ((n) < limit && (n) > -limit)

/* A number below `limit` fits once it is multiplied by `factor`. */
#define SCALING_UP                           \
    int added = to.type->scale - FROM_SCALE; \
    int64_t factor = small_power(added), limit = small_power(to.type->precision - added)
/* A number is rounded to `whole`, with `factor` between the two scales, and fits below `limit`. */
#define ROUNDING                                                    \
    int64_t factor = small_power(abs(to.type->scale - FROM_SCALE)), \
            limit = small_power(to.type->precision), whole = 0

DEFINE_CAST(int_to_int, ints, ints, INT_RANGE, WITHIN_RANGE(whole = x), whole)
DEFINE_CAST(float_to_int, floats, ints, INT_RANGE, convert_double_to_int(x, max, &whole), whole)
DEFINE_CAST(text_to_int, texts, ints, INT_RANGE, text_parse_int(x, &whole) && WITHIN_RANGE(whole),
            whole)
DEFINE_CAST(decimal_to_int, wides, ints, INT_RANGE;
            int64_t factor = small_power(FROM_SCALE),
            IS_SMALL(x) && (whole = (int64_t)x / factor, WITHIN_RANGE(whole)), whole)
DEFINE_CAST(bool_to_int, bools, ints, , true, x)
DEFINE_CAST(int_to_double, ints, floats, , true, (double)x)
DEFINE_CAST(int_to_float, ints, floats, , true, (float)x)
DEFINE_CAST(double_to_float, floats, floats, , fabs(x) < 0x1p127, (float)x)
DEFINE_CAST(decimal_to_real, wides, floats, double factor = (double)small_power(FROM_SCALE),
            IS_SMALL(x) && (uint64_t)x + (UINT64_C(1) << 53) < UINT64_C(1) << 54,
            (double)(int64_t)x / factor)
DEFINE_CAST(int_to_decimal, ints, wides, SCALING_UP, BELOW_LIMIT(x), (int128)x *factor)
DEFINE_CAST(decimal_to_finer, wides, wides, SCALING_UP, IS_SMALL(x) && BELOW_LIMIT((int64_t)x),
            (int128)(int64_t)x *factor)
DEFINE_CAST(decimal_to_coarser, wides, wides, ROUNDING,
            IS_SMALL(x) && (whole = decimal_divide_small((int64_t)x, factor), BELOW_LIMIT(whole)),
            whole)
DEFINE_CAST(float_to_decimal, floats, wides, ROUNDING,
            convert_round_scaled(fabs(x), (double)factor, &whole) && whole < limit,
            x < 0 ? -whole : whole)

#define LOOP(fn)                                                               \
    do {                                                                       \
        static const kernel KERNEL = {.per_batch = (fn), .makes_nulls = true}; \
        return &KERNEL;                                                        \
    } while (0)

static column relabel(call *c, const batch *input, selection rows)
{
    column same = expr_eval(c->ev, c->expr->args[0], input, rows);
    same.type = c->expr->type;
    return same;
}

static const kernel *cast_kernel(const conversion *how)
{
    static const kernel RELABEL = {.lazy = relabel};
    const type *from = how->from, *to = how->to;
    if (!how->convert) return &RELABEL;
    if (abs(to->scale - from->scale) > DECIMAL_SMALL_DIGITS) LOOP(convert_rows);
    if (type_is_integer(to)) {
        if (type_is_integer(from)) LOOP(int_to_int);
        if (from->storage == STORAGE_FLOAT) LOOP(float_to_int);
        if (from->kind == TYPE_DECIMAL) LOOP(decimal_to_int);
        if (from->kind == TYPE_BOOLEAN) LOOP(bool_to_int);
        if (type_is_text(from)) LOOP(text_to_int);
    } else if (to->kind == TYPE_DECIMAL) {
        if (type_is_integer(from)) LOOP(int_to_decimal);
        if (from->storage == STORAGE_FLOAT) LOOP(float_to_decimal);
        if (from->kind == TYPE_DECIMAL && to->scale >= from->scale) LOOP(decimal_to_finer);
        if (from->kind == TYPE_DECIMAL) LOOP(decimal_to_coarser);
    } else if (to->kind == TYPE_DOUBLE) {
        if (type_is_integer(from)) LOOP(int_to_double);
        if (from->kind == TYPE_DECIMAL) LOOP(decimal_to_real);
    } else if (to->kind == TYPE_FLOAT) {
        if (type_is_integer(from)) LOOP(int_to_float);
        if (from->kind == TYPE_DOUBLE) LOOP(double_to_float);
    }
    LOOP(convert_rows);
}

/* Whether Flink makes a conversion, which exists, without being asked to. */
static bool is_implicit(const type *from, const type *to)
{
    if (from->kind == TYPE_NULL) return true;
    if (type_is_text(to)) return type_is_text(from);
    if (type_is_numeric(to))
        return type_is_numeric(from) && (from->kind <= to->kind || to->kind == TYPE_DECIMAL);
    if (type_is_timestamp(from)) return from->kind == TYPE_TIMESTAMP || type_is_timestamp(to);
    if (from->kind != to->kind) return false;
    for (int i = 0; i < to->field_count; i++)
        if (!is_implicit(from->fields[i].type, to->fields[i].type)) return false;
    return true;
}

/* Unlike type_equal, minds the names of fields. */
static bool is_same_type(const type *a, const type *b)
{
    if (!type_equal(a, b)) return false;
    for (int i = 0; i < a->field_count; i++)
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !is_same_type(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

static weir_status refuse_cast(arena *a, const type *from, const type *to, weir_error *err)
{
    const char *advice = "";
    if (type_is_numeric(from) && type_is_timestamp(to))
        advice = "; use TO_TIMESTAMP_LTZ(seconds, 0) or TO_TIMESTAMP_LTZ(milliseconds, 3)";
    if (type_is_timestamp(from) && type_is_numeric(to))
        advice = "; use UNIX_TIMESTAMP(CAST(timestamp AS STRING))";
    return refuse(err, NO_PLACE, "cannot cast %s to %s%s", type_name(a, from), type_name(a, to),
                  advice);
}

weir_status expr_cast(const expr_env *env, const expr *from, const type *to, cast_mode mode,
                      const expr **out, weir_error *err)
{
    arena *a = env->arena;
    if (to->kind == TYPE_BYTES) from = expr_with_raw_bytes(a, from);
    if (is_same_type(from->type, to)) {
        *out = from;
        return WEIR_OK;
    }
    if (from->type->kind == TYPE_NULL) {
        *out = expr_literal(a, to, NULL_VALUE);
        return WEIR_OK;
    }
    const conversion *how = conversion_new(env, from->type, to);
    if (!how) return refuse_cast(a, from->type, to, err);
    if (mode == CAST_ASSIGN && !is_implicit(from->type, to))
        return refuse(err, NO_PLACE, "%s does not become %s without a CAST",
                      type_name(a, from->type), type_name(a, to));
    if (!how->convert && from->kind == EXPR_LITERAL) {
        *out = expr_literal(a, to, from->literal);
        return WEIR_OK;
    }
    call_site site = {.env = env,
                      .function = mode == CAST_TRY ? &TRY_CAST : &CAST,
                      .args = arena_copy(a, &from, sizeof from),
                      .arg_count = 1,
                      .type = to,
                      .kernel = cast_kernel(how),
                      .prepared = how};
    return call_site_finish(&site, out, err);
}
