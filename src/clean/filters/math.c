/* The math filter: the functions of java.lang.Math, which fail where Java's give NaN or wrap. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/random.h>

#include "clean/setup.h"

#define MAX_ARGUMENTS 2

/* A function has a form for integers, for floats, or both. The first is false on overflow. */
typedef struct method {
    const char *name;
    int argument_count;
    bool gives_integer; /* from floats too */
    bool (*of_integers)(int64_t a, int64_t b, int64_t *out);
    double (*of_one)(double a);
    double (*of_two)(double a, double b);
} method;

#define INTEGER_FORM(name, fits, result)                 \
    static bool name(int64_t a, int64_t b, int64_t *out) \
    {                                                    \
        (void)b;                                         \
        int128 wide = (result);                          \
        *out = (int64_t)wide;                            \
        return (fits) && *out == wide;                   \
    }

static int128 floor_quotient(int128 a, int128 b)
{
    return b ? a / b - (a % b && (a < 0) != (b < 0)) : 0;
}

INTEGER_FORM(same, true, a)
INTEGER_FORM(absolute, true, a < 0 ? -(int128)a : a)
INTEGER_FORM(greater, true, MAX(a, b))
INTEGER_FORM(lesser, true, MIN(a, b))
INTEGER_FORM(add, true, (int128)a + b)
INTEGER_FORM(subtract, true, (int128)a - b)
INTEGER_FORM(multiply, true, (int128)a *b)
INTEGER_FORM(increment, true, (int128)a + 1)
INTEGER_FORM(decrement, true, (int128)a - 1)
INTEGER_FORM(negate, true, -(int128)a)
INTEGER_FORM(to_int, a == (int32_t)a, a)
INTEGER_FORM(divide, b != 0, floor_quotient(a, b))
INTEGER_FORM(modulo, b != 0, a - floor_quotient(a, b) * b)

#define FLOAT_FORM(name, result) \
    static double name(double a) \
    {                            \
        return (result);         \
    }

FLOAT_FORM(exponent_of, fabs(a) < DBL_MIN ? DBL_MIN_EXP - 2 : logb(a))
FLOAT_FORM(signum, a == 0 ? a : copysign(1, a))
FLOAT_FORM(cube_root, (double)cbrtl(a)) /* cbrt can miss a whole root by its last bit */
FLOAT_FORM(to_radians, a * 0.017453292519943295)
FLOAT_FORM(to_degrees, a * 57.29577951308232)
FLOAT_FORM(next_up, nextafter(a, INFINITY))
FLOAT_FORM(next_down, nextafter(a, -INFINITY))
FLOAT_FORM(ulp, ldexp(1, (int)fmax(exponent_of(a), DBL_MIN_EXP - 1) - (DBL_MANT_DIG - 1)))

static double scale_by(double a, double power)
{
    return power == trunc(power) ? ldexp(a, (int)fmax(fmin(power, 1e5), -1e5)) : NAN;
}

static const method METHODS[] = {
    {"abs", 1, .of_integers = absolute, .of_one = fabs},
    {"max", 2, .of_integers = greater, .of_two = number_max},
    {"min", 2, .of_integers = lesser, .of_two = number_min},
    {"addExact", 2, .of_integers = add},
    {"subtractExact", 2, .of_integers = subtract},
    {"multiplyExact", 2, .of_integers = multiply},
    {"incrementExact", 1, .of_integers = increment},
    {"decrementExact", 1, .of_integers = decrement},
    {"negateExact", 1, .of_integers = negate},
    {"toIntExact", 1, .of_integers = to_int},
    {"floorDiv", 2, .of_integers = divide},
    {"floorMod", 2, .of_integers = modulo},
    {"round", 1, .gives_integer = true, .of_integers = same, .of_one = number_round},
    {"getExponent", 1, .of_one = exponent_of, .gives_integer = true},
    {"ceil", 1, .of_one = ceil},
    {"floor", 1, .of_one = floor},
    {"rint", 1, .of_one = rint},
    {"signum", 1, .of_one = signum},
    {"sqrt", 1, .of_one = sqrt},
    {"cbrt", 1, .of_one = cube_root},
    {"pow", 2, .of_two = pow},
    {"exp", 1, .of_one = exp},
    {"expm1", 1, .of_one = expm1},
    {"log", 1, .of_one = log},
    {"log10", 1, .of_one = log10},
    {"log1p", 1, .of_one = log1p},
    {"hypot", 2, .of_two = hypot},
    {"sin", 1, .of_one = sin},
    {"cos", 1, .of_one = cos},
    {"tan", 1, .of_one = tan},
    {"asin", 1, .of_one = asin},
    {"acos", 1, .of_one = acos},
    {"atan", 1, .of_one = atan},
    {"atan2", 2, .of_two = atan2},
    {"sinh", 1, .of_one = sinh},
    {"cosh", 1, .of_one = cosh},
    {"tanh", 1, .of_one = tanh},
    {"toRadians", 1, .of_one = to_radians},
    {"toDegrees", 1, .of_one = to_degrees},
    {"IEEEremainder", 2, .of_two = remainder},
    {"copySign", 2, .of_two = copysign},
    {"nextUp", 1, .of_one = next_up},
    {"nextDown", 1, .of_one = next_down},
    {"nextAfter", 2, .of_two = nextafter},
    {"scalb", 2, .of_two = scale_by},
    {"ulp", 1, .of_one = ulp},
    {"random", .argument_count = 0},
};

typedef struct calculation {
    const method *method;
    key_list arguments;
    weir_key result;
} calculation;

typedef struct dice {
    bool is_seeded;
    unsigned short state[3];
} dice;

static void *init(setup *s)
{
    const char *names[COUNT_OF(METHODS) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) names[i] = METHODS[i].name;
    const config_node *name = setup_required(s, "method", CONFIG_SCALAR);
    calculation made = {&METHODS[setup_choice(s, name, names)], .result = setup_new_field(s)};
    const config_node *given = config_find(s->params, "args");
    int wanted = made.method->argument_count;
    if (wanted || (given && !config_is_null(given))) made.arguments = setup_fields(s, "args");
    if (name && given && strcmp(name->text.data, made.method->name) == 0 &&
        made.arguments.count != wanted)
        setup_refuse(s, given->at, "%s takes %d argument%s, not %d", made.method->name, wanted,
                     wanted == 1 ? "" : "s", made.arguments.count);
    return arena_copy(s->arena, &made, sizeof made);
}

static double roll(dice *d)
{
    if (!d->is_seeded) d->is_seeded = getrandom(d->state, sizeof d->state, 0) > 0;
    return erand48(d->state);
}

/* MISSING if there is no result that JSON can hold. */
static weir_json calculate(const method *m, weir_json a, weir_json b, dice *d)
{
    int64_t whole;
    if (m->of_integers && a.kind == WEIR_JSON_INTEGER && b.kind == WEIR_JSON_INTEGER)
        return m->of_integers(a.integer, b.integer, &whole) ? json_of_integer(whole) : JSON_MISSING;
    double real = m->of_one   ? m->of_one(json_double(a))
                  : m->of_two ? m->of_two(json_double(a), json_double(b))
                              : roll(d);
    if (!isfinite(real)) return JSON_MISSING;
    return m->gives_integer ? json_whole_part(json_of_float(real)) : json_of_float(real);
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    const calculation *c = state;
    const method *m = c->method;
    weir_json values[MAX_ARGUMENTS] = {json_of_integer(0), json_of_integer(0)};
    for (int i = 0; i < c->arguments.count; i++) {
        weir_key key = c->arguments.keys[i];
        values[i] = json_number(record_get(r, key));
        if (values[i].kind == WEIR_JSON_MISSING) return record_fail_field(r, key, "not a number");
        if (values[i].kind == WEIR_JSON_FLOAT && !m->of_one && !m->of_two)
            return record_fail_field(r, key, "not an integer");
    }
    weir_json result = calculate(m, values[0], values[1], local);
    if (result.kind == WEIR_JSON_MISSING)
        return weir_record_fail(r, "%s(%s%s%s) is undefined or too large", m->name,
                                json_describe(&r->scratch, values[0]),
                                m->argument_count > 1 ? ", " : "",
                                m->argument_count > 1 ? json_describe(&r->scratch, values[1]) : "");
    record_set(r, c->result, result);
    return WEIR_RECORD_OK;
}

const weir_plugin MATH_FILTER = {BUILT_IN("math", "method", "args", "new_field", "newField"), init,
                                 .filter = filter, .local_bytes = sizeof(dice)};
