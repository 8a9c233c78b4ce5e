/* Functions of real numbers, as Java's Math has them. A result outside a function's domain is NaN.
 * The table also lists what rounding.c and random.c implement. */
#include "expr/functions/math.h"

#include <math.h>

/* A kernel that gives `result` for `x` and, if there is a second argument, `y`. */
#define DEFINE_REAL(name, result)                                                     \
    static void real_##name(call *c, const column *args, selection rows, column *out) \
    {                                                                                 \
        const double *xs = args[0].floats, *ys = args[c->expr->arg_count - 1].floats; \
        double *results = out->floats;                                                \
        FOR_EACH_ROW (row, rows) {                                                    \
            double x = xs[row], y = ys[row];                                          \
            (void)y;                                                                  \
            results[row] = (result);                                                  \
        }                                                                             \
    }

/* C gives 1 for these, and Java NaN. */
DEFINE_REAL(power, y == 2 ? (x * x) : fabs(x) == 1 && !isfinite(y) ? NAN : pow(x, y))
/* Flink takes the power of one half, which is never negative. */
DEFINE_REAL(sqrt, x == 0 || isinf(x) ? fabs(x) : sqrt(x))
DEFINE_REAL(exp, exp(x))
DEFINE_REAL(ln, log(x))
DEFINE_REAL(log, log(y) / log(x))
DEFINE_REAL(log2, log(x) / M_LN2)
DEFINE_REAL(log10, log10(x))
DEFINE_REAL(sin, sin(x))
DEFINE_REAL(cos, cos(x))
DEFINE_REAL(tan, tan(x))
DEFINE_REAL(cot, 1 / tan(x))
DEFINE_REAL(asin, asin(x))
DEFINE_REAL(acos, acos(x))
DEFINE_REAL(atan, atan(x))
DEFINE_REAL(atan2, atan2(x, y))
DEFINE_REAL(sinh, sinh(x))
DEFINE_REAL(cosh, cosh(x))
DEFINE_REAL(tanh, tanh(x))
DEFINE_REAL(degrees, (180 / M_PI) * x)
DEFINE_REAL(radians, (M_PI / 180) * x)

static weir_status resolve_constant(call_site *site, weir_error *err)
{
    (void)err;
    value number = {.as_float = site->function->name[0] == 'E' ? M_E : M_PI};
    site->replacement = expr_literal(site->env->arena, site->type, number);
    return WEIR_OK;
}

/* A negative number shows all 64 bits of its two's complement. */
static value binary_digits(call *c, const value *args)
{
    uint64_t bits = (uint64_t)args[0].as_int;
    size_t size = (size_t)(64 - __builtin_clzll(bits | 1));
    char *digits = arena_bytes(c->arena, size);
    for (size_t i = 0; i < size; i++) digits[i] = (char)('0' + (bits >> (size - 1 - i) & 1));
    return (value){.as_text = {digits, size}};
}

const function MATH_FUNCTIONS[] = {
    {"POWER", "ff", TYPE_DOUBLE, PER_BATCH(real_power)},
    {"SQRT", "f", TYPE_DOUBLE, PER_BATCH(real_sqrt)},
    {"EXP", "f", TYPE_DOUBLE, PER_BATCH(real_exp)},
    {"LN", "f", TYPE_DOUBLE, PER_BATCH(real_ln)},
    {"LOG", "f", TYPE_DOUBLE, PER_BATCH(real_ln)},
    {"LOG", "ff", TYPE_DOUBLE, PER_BATCH(real_log)},
    {"LOG2", "f", TYPE_DOUBLE, PER_BATCH(real_log2)},
    {"LOG10", "f", TYPE_DOUBLE, PER_BATCH(real_log10)},
    {"SIN", "f", TYPE_DOUBLE, PER_BATCH(real_sin)},
    {"COS", "f", TYPE_DOUBLE, PER_BATCH(real_cos)},
    {"TAN", "f", TYPE_DOUBLE, PER_BATCH(real_tan)},
    {"COT", "f", TYPE_DOUBLE, PER_BATCH(real_cot)},
    {"ASIN", "f", TYPE_DOUBLE, PER_BATCH(real_asin)},
    {"ACOS", "f", TYPE_DOUBLE, PER_BATCH(real_acos)},
    {"ATAN", "f", TYPE_DOUBLE, PER_BATCH(real_atan)},
    {"ATAN2", "ff", TYPE_DOUBLE, PER_BATCH(real_atan2)},
    {"SINH", "f", TYPE_DOUBLE, PER_BATCH(real_sinh)},
    {"COSH", "f", TYPE_DOUBLE, PER_BATCH(real_cosh)},
    {"TANH", "f", TYPE_DOUBLE, PER_BATCH(real_tanh)},
    {"DEGREES", "f", TYPE_DOUBLE, PER_BATCH(real_degrees)},
    {"RADIANS", "f", TYPE_DOUBLE, PER_BATCH(real_radians)},
    {"PI", "", TYPE_DOUBLE, .resolve = resolve_constant},
    {"E", "", TYPE_DOUBLE, .resolve = resolve_constant},
    {"BIN", "i", TYPE_STRING, PER_ROW(binary_digits)},

    {"FLOOR", "n", PER_BATCH(math_floor), .resolve = resolve_whole},
    {"CEIL", "n", PER_BATCH(math_ceil), .resolve = resolve_whole},
    {"CEILING", "n", PER_BATCH(math_ceil), .resolve = resolve_whole},
    {"ROUND", "n|i", PER_BATCH(math_round), .resolve = resolve_places},
    {"TRUNCATE", "n|i", PER_BATCH(math_truncate), .resolve = resolve_places},
    {"SIGN", "n", PER_ROW(math_sign), .resolve = resolve_signum},

    {"RAND", "|i", TYPE_DOUBLE, PER_BATCH(random_doubles), .resolve = resolve_seed,
     .is_volatile = true},
    {"RAND_INTEGER", "i|i", TYPE_INT, PER_BATCH(random_integers), .resolve = resolve_seed,
     .is_volatile = true},
    {"UUID", "", TYPE_STRING, PER_BATCH(random_uuids), .is_volatile = true},
    {0},
};
