/* + - * / % on numbers and intervals. An exact result that does not fit its type fails the row, as
 * does an exact division by zero; FLOAT and DOUBLE follow IEEE 754. */
#include <math.h>
#include <stdlib.h>

#include "data/decimal.h"
#include "expr/convert.h"
#include "expr/rows.h"

/* The digits after the point that Flink gives a quotient, and keeps when it has to cut a scale. */
#define LEAST_SCALE 6

typedef enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER } operation;

static const char SYMBOLS[] = "+-*/%";

__attribute__((cold)) static void fail_operation(call *c, operation op, const column *args,
                                                 uint32_t row, column *out)
{
    const type *x = c->expr->args[0]->type, *y = c->expr->args[1]->type;
    value a = column_get(&args[0], row), b = column_get(&args[1], row);
    const char *shown =
        arena_printf(c->arena, "%s %c %s", call_show(c, x, a), SYMBOLS[op], call_show(c, y, b));
    if (op >= DIVIDE && value_compare(y, b, (value){.as_wide = 0}) == 0)
        call_fail_row(c, row, "division by zero in %s", shown);
    else
        call_fail_row(c, row, "%s overflows %s", shown, type_name(c->arena, out->type));
    column_set(out, row, (value){.as_wide = 0});
}

/* ---- Kernels, each for a constant `op` ---- */

ALWAYS_INLINE bool operate_on_ints(operation op, int64_t a, int64_t b, int64_t *out)
{
    switch (op) {
    case ADD: return !__builtin_add_overflow(a, b, out);
    case SUBTRACT: return !__builtin_sub_overflow(a, b, out);
    case MULTIPLY: return !__builtin_mul_overflow(a, b, out);
    default: break;
    }
    if (UNLIKELY(b == 0)) return false;
    if (!((uint64_t)(a | b) >> 32)) /* many processors divide 32 bits much faster */
        *out = op == DIVIDE ? (uint32_t)a / (uint32_t)b : (uint32_t)a % (uint32_t)b;
    else if (b == -1)
        return !__builtin_sub_overflow(0, op == DIVIDE ? a : 0, out);
    else
        *out = op == DIVIDE ? a / b : a % b;
    return true;
}

ALWAYS_INLINE void on_ints(operation op, call *c, const column *args, selection rows, column *out)
{
    const int64_t *a = args[0].ints, *b = args[1].ints;
    int64_t *results = out->ints;
    uint64_t min = (uint64_t)type_min(out->type), span = (uint64_t)type_max(out->type) - min;
    FOR_EACH_ROW (row, rows) {
        int64_t result;
        if (LIKELY(operate_on_ints(op, a[row], b[row], &result) && (uint64_t)result - min <= span))
            results[row] = result;
        else
            fail_operation(c, op, args, row, out);
    }
}

ALWAYS_INLINE double operate_on_doubles(operation op, double a, double b)
{
    switch (op) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    default: return fmod(a, b);
    }
}

ALWAYS_INLINE void on_floats(operation op, call *c, const column *args, selection rows, column *out)
{
    (void)c;
    const double *a = args[0].floats, *b = args[1].floats;
    double *results = out->floats;
    UNROLLED FOR_EACH_ROW (row, rows) results[row] = operate_on_doubles(op, a[row], b[row]);
    /* A double has digits enough that rounding twice gives what float arithmetic would. */
    if (out->type->kind == TYPE_FLOAT)
        FOR_EACH_ROW (row, rows) results[row] = (float)results[row];
}

ALWAYS_INLINE bool operate_on_decimals(operation op, int128 a, int a_scale, int128 b, int b_scale,
                                       const type *t, int128 *out)
{
    switch (op) {
    case ADD: return decimal_add(a, a_scale, b, b_scale, t->precision, t->scale, out);
    case SUBTRACT: return decimal_add(a, a_scale, -b, b_scale, t->precision, t->scale, out);
    case MULTIPLY: return decimal_multiply(a, a_scale, b, b_scale, t->precision, t->scale, out);
    case DIVIDE: return b && decimal_divide(a, a_scale, b, b_scale, t->precision, t->scale, out);
    default: return b && decimal_remainder(a, a_scale, b, b_scale, t->precision, t->scale, out);
    }
}

ALWAYS_INLINE void on_decimals(operation op, call *c, const column *args, selection rows,
                               column *out)
{
    const type *x = c->expr->args[0]->type, *y = c->expr->args[1]->type, *t = out->type;
    const int128 *a = args[0].wides, *b = args[1].wides;
    int128 *results = out->wides;
    /* Where no digit is dropped, operands of 64 bits give a result that needs no check: the type
     * was made to hold it, and it has fewer than 39 digits. */
    int exact_scale = op == MULTIPLY ? x->scale + y->scale : MAX(x->scale, y->scale);
    bool is_simple = op <= MULTIPLY && t->scale == exact_scale &&
                     abs(x->scale - y->scale) <= DECIMAL_SMALL_DIGITS;
    bool aligns = is_simple && op != MULTIPLY;
    int64_t a_factor = aligns ? (int64_t)decimal_power_of_ten(exact_scale - x->scale) : 1;
    int64_t b_factor = aligns ? (int64_t)decimal_power_of_ten(exact_scale - y->scale) : 1;
    if (op == SUBTRACT) b_factor = -b_factor;
    FOR_EACH_ROW (row, rows) {
        int64_t a_low = (int64_t)a[row], b_low = (int64_t)b[row];
        if (is_simple && LIKELY(a_low == a[row] && b_low == b[row]))
            results[row] = op == MULTIPLY ? (int128)a_low * b_low
                                          : (int128)a_low * a_factor + (int128)b_low * b_factor;
        else if (!operate_on_decimals(op, a[row], x->scale, b[row], y->scale, t, &results[row]))
            fail_operation(c, op, args, row, out);
    }
}

/* An interval times, or divided by, a number with a fraction. The result is cut toward zero. */
ALWAYS_INLINE void on_interval(operation op, call *c, const column *args, selection rows,
                               column *out)
{
    const type *t = c->expr->args[1]->type;
    FOR_EACH_ROW (row, rows) {
        int64_t length = args[0].ints[row];
        bool fits;
        if (t->kind == TYPE_DECIMAL) {
            int128 factor = args[1].wides[row], unit = decimal_power_of_ten(t->scale), result;
            int128 divisor = op == DIVIDE ? factor : unit;
            fits = divisor &&
                   !__builtin_mul_overflow(length, op == DIVIDE ? unit : factor, &result) &&
                   !__builtin_add_overflow(result / divisor, 0, &out->ints[row]);
        } else {
            double result = operate_on_doubles(op, (double)length, args[1].floats[row]);
            fits = convert_double_to_int(result, INT64_MAX, &out->ints[row]);
        }
        if (!fits) fail_operation(c, op, args, row, out);
    }
}

#define DEFINE_KERNEL(op, loop)                                                       \
    static void op##_##loop(call *c, const column *args, selection rows, column *out) \
    {                                                                                 \
        loop(op, c, args, rows, out);                                                 \
    }
#define DEFINE_KERNELS(op) \
    DEFINE_KERNEL(op, on_ints) DEFINE_KERNEL(op, on_floats) DEFINE_KERNEL(op, on_decimals)
#define LIST_KERNELS(op)                                     \
    [op] = {[STORAGE_INT] = {.per_batch = op##_on_ints},     \
            [STORAGE_FLOAT] = {.per_batch = op##_on_floats}, \
            [STORAGE_WIDE] = {.per_batch = op##_on_decimals}},
#define OPERATIONS(X) X(ADD) X(SUBTRACT) X(MULTIPLY) X(DIVIDE) X(REMAINDER)

OPERATIONS(DEFINE_KERNELS)
DEFINE_KERNEL(MULTIPLY, on_interval)
DEFINE_KERNEL(DIVIDE, on_interval)

static const kernel KERNELS[][STORAGE_WIDE + 1] = {OPERATIONS(LIST_KERNELS)};

/* ---- Types ---- */

static operation operation_of(const call_site *site)
{
    const char *symbol = strchr(SYMBOLS, site->function->name[0]);
    return symbol ? (operation)(symbol - SYMBOLS) : REMAINDER; /* MOD */
}

static const type *decimal_result(arena *a, operation op, const type *x, const type *y)
{
    int x_whole = x->precision - x->scale, y_whole = y->precision - y->scale;
    int whole, scale = MAX(x->scale, y->scale);
    if (op == MULTIPLY) {
        whole = x_whole + y_whole + 1;
        scale = x->scale + y->scale;
    } else if (op == DIVIDE) {
        whole = x_whole + y->scale;
        scale = MAX(LEAST_SCALE, x->scale + y->precision + 1);
    } else {
        whole = op == REMAINDER ? MIN(x_whole, y_whole) : MAX(x_whole, y_whole) + 1;
    }
    if (whole + scale <= DECIMAL_MAX_PRECISION) return type_decimal(a, whole + scale, scale);
    scale = MAX(DECIMAL_MAX_PRECISION - whole, MIN(scale, LEAST_SCALE));
    return type_decimal(a, DECIMAL_MAX_PRECISION, scale);
}

static weir_status resolve_numbers(call_site *site, weir_error *err)
{
    arena *a = site->env->arena;
    operation op = operation_of(site);
    const type *x = site->args[0]->type, *y = site->args[1]->type;
    const type *t = type_common(a, x, y);
    for (int i = 0; i < 2; i++) {
        const type *own = site->args[i]->type;
        if (own->storage == t->storage) continue;
        TRY(call_site_cast(site, i,
                           t->kind == TYPE_DECIMAL ? type_decimal(a, own->precision, 0) : t, err));
    }
    site->kernel = &KERNELS[op][t->storage];
    site->type = t->kind == TYPE_DECIMAL ? decimal_result(a, op, x, y) : t;
    if (op != REMAINDER || t->storage == STORAGE_FLOAT || x->scale || y->scale) return WEIR_OK;
    /* The remainder of whole numbers has the divisor's type. */
    site->type = y->storage == t->storage ? y : site->args[1]->type;
    const expr *remainder;
    TRY(call_site_finish(site, &remainder, err));
    return expr_cast(site->env, remainder, y, CAST_EXPLICIT, &site->replacement, err);
}

static weir_status resolve_intervals(call_site *site, weir_error *err)
{
    site->type = site->args[0]->type;
    if (site->type->kind != site->args[1]->type->kind)
        return call_site_refuse(site, "two intervals of months, or two of days and time", err);
    site->kernel = &KERNELS[operation_of(site)][STORAGE_INT];
    return WEIR_OK;
}

static weir_status resolve_scaled_interval(call_site *site, weir_error *err)
{
    static const kernel TIMES = {.per_batch = MULTIPLY_on_interval},
                        OVER = {.per_batch = DIVIDE_on_interval};
    (void)err;
    const expr *first = site->args[0];
    if (type_is_numeric(first->type)) {
        site->args[0] = site->args[1];
        site->args[1] = first;
    }
    operation op = operation_of(site);
    site->type = site->args[0]->type;
    site->kernel = type_is_integer(site->args[1]->type) ? &KERNELS[op][STORAGE_INT]
                   : op == MULTIPLY                     ? &TIMES
                                                        : &OVER;
    return WEIR_OK;
}

/* ---- Signs ---- */

ALWAYS_INLINE void change_sign(call *c, column from, selection rows, column to, bool of_positives)
{
    if (to.type->storage == STORAGE_FLOAT) {
        FOR_EACH_ROW (row, rows)
            to.floats[row] = of_positives ? -from.floats[row] : fabs(from.floats[row]);
    } else if (to.type->storage == STORAGE_WIDE) {
        FOR_EACH_ROW (row, rows)
            to.wides[row] =
                of_positives || from.wides[row] < 0 ? -from.wides[row] : from.wides[row];
    } else {
        int64_t min = type_min(to.type);
        FOR_EACH_ROW (row, rows) {
            int64_t number = from.ints[row];
            if (UNLIKELY(number == min)) {
                call_fail_row(c, row, "%s(%lld) overflows %s", c->expr->function->name,
                              (long long)number, type_name(c->arena, to.type));
                number = 0;
            }
            to.ints[row] = of_positives || number < 0 ? -number : number;
        }
    }
}

static void negate(call *c, const column *args, selection rows, column *out)
{
    change_sign(c, args[0], rows, *out, true);
}

static void absolute(call *c, const column *args, selection rows, column *out)
{
    change_sign(c, args[0], rows, *out, false);
}

static weir_status resolve_sign(call_site *site, weir_error *err)
{
    (void)err;
    site->type = site->args[0]->type;
    if (!site->kernel) site->replacement = site->args[0];
    return WEIR_OK;
}

const function ARITHMETIC_FUNCTIONS[] = {
    {"+", "nn", .resolve = resolve_numbers},
    {"-", "nn", .resolve = resolve_numbers},
    {"*", "nn", .resolve = resolve_numbers},
    {"/", "nn", .resolve = resolve_numbers},
    {"%", "nn", .resolve = resolve_numbers},
    {"MOD", "nn", .resolve = resolve_numbers},
    {"+", "vv", .resolve = resolve_intervals},
    {"-", "vv", .resolve = resolve_intervals},
    {"*", "vn", .resolve = resolve_scaled_interval},
    {"*", "nv", .resolve = resolve_scaled_interval},
    {"/", "vn", .resolve = resolve_scaled_interval},
    {"+", "n", .resolve = resolve_sign},
    {"+", "v", .resolve = resolve_sign},
    {"-", "n", PER_BATCH(negate), .resolve = resolve_sign},
    {"-", "v", PER_BATCH(negate), .resolve = resolve_sign},
    {"ABS", "n", PER_BATCH(absolute), .resolve = resolve_sign},
    {"ABS", "v", PER_BATCH(absolute), .resolve = resolve_sign},
    {0},
};
