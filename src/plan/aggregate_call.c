/* The table of aggregate functions, with Flink's rules for their types. */
#include "plan/aggregate_call.h"

#include "base/hash_index.h"
#include "expr/user/user_function.h"

typedef enum takes { TAKES_ANYTHING, TAKES_ORDERED, TAKES_NUMBER, TAKES_TEXT } takes;

typedef struct aggregate_function {
    const char *name;
    aggregate_kind kind;
    takes takes;
} aggregate_function;

static const aggregate_function FUNCTIONS[] = {
    {"COUNT", AGGREGATE_COUNT, TAKES_ANYTHING},
    {"APPROX_COUNT_DISTINCT", AGGREGATE_COUNT, TAKES_ANYTHING},
    {"SUM", AGGREGATE_SUM, TAKES_NUMBER},
    {"$SUM0", AGGREGATE_SUM0, TAKES_NUMBER},
    {"AVG", AGGREGATE_AVG, TAKES_NUMBER},
    {"MIN", AGGREGATE_MIN, TAKES_ORDERED},
    {"MAX", AGGREGATE_MAX, TAKES_ORDERED},
    {"VAR_POP", AGGREGATE_VAR_POP, TAKES_NUMBER},
    {"VAR_SAMP", AGGREGATE_VAR_SAMP, TAKES_NUMBER},
    {"VARIANCE", AGGREGATE_VAR_SAMP, TAKES_NUMBER},
    {"STDDEV_POP", AGGREGATE_STDDEV_POP, TAKES_NUMBER},
    {"STDDEV_SAMP", AGGREGATE_STDDEV_SAMP, TAKES_NUMBER},
    {"STDDEV", AGGREGATE_STDDEV_SAMP, TAKES_NUMBER},
    {"FIRST_VALUE", AGGREGATE_FIRST_VALUE, TAKES_ANYTHING},
    {"LAST_VALUE", AGGREGATE_LAST_VALUE, TAKES_ANYTHING},
    {"LISTAGG", AGGREGATE_LISTAGG, TAKES_TEXT},
    {"ARRAY_AGG", AGGREGATE_ARRAY_AGG, TAKES_ANYTHING},
    {"COLLECT", AGGREGATE_COLLECT, TAKES_ANYTHING},
    {"PERCENTILE", AGGREGATE_PERCENTILE, TAKES_NUMBER},
    {"JSON_ARRAYAGG", AGGREGATE_JSON_ARRAYAGG, TAKES_ANYTHING},
    {"JSON_OBJECTAGG", AGGREGATE_JSON_OBJECTAGG, TAKES_ANYTHING},
};

const char *aggregate_name(int index)
{
    return (size_t)index < COUNT_OF(FUNCTIONS) ? FUNCTIONS[index].name : NULL;
}

static const aggregate_function *find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (strcasecmp(FUNCTIONS[i].name, name) == 0) return &FUNCTIONS[i];
    return NULL;
}

bool aggregate_exists(const char *name)
{
    return find(name) != NULL;
}

static const type *result_type(arena *a, const aggregate_call *call)
{
    if (call->kind == AGGREGATE_COUNT) return type_simple(TYPE_BIGINT);
    const type *input = call->argument->type;
    bool is_decimal = input->kind == TYPE_DECIMAL;
    switch (call->kind) {
    case AGGREGATE_SUM:
    case AGGREGATE_SUM0:
        return is_decimal ? type_decimal(a, DECIMAL_MAX_PRECISION, input->scale) : input;
    case AGGREGATE_AVG:
    case AGGREGATE_VAR_POP:
    case AGGREGATE_VAR_SAMP:
    case AGGREGATE_STDDEV_POP:
    case AGGREGATE_STDDEV_SAMP:
        return is_decimal ? type_decimal(a, DECIMAL_MAX_PRECISION, MAX(input->scale, 6)) : input;
    case AGGREGATE_JSON_ARRAYAGG:
    case AGGREGATE_JSON_OBJECTAGG:
    case AGGREGATE_LISTAGG: return type_simple(TYPE_STRING);
    case AGGREGATE_ARRAY_AGG: return type_array(a, input);
    case AGGREGATE_COLLECT: return type_multiset(a, input);
    case AGGREGATE_PERCENTILE: {
        const type *number = type_simple(TYPE_DOUBLE);
        return call->parameter->type->kind == TYPE_ARRAY ? type_array(a, number) : number;
    }
    default: return input;
    }
}

/* COUNT(a, b) counts the rows where neither is NULL: it is a count of their ROW, or of NULL. */
static weir_status combine_counted(const expr_env *env, const expr *const *args, int arg_count,
                                   const expr **out, weir_error *err)
{
    const expr **tests = ARENA_ARRAY(env->arena, const expr *, arg_count), *choice[3];
    for (int i = 0; i < arg_count; i++) TRY(expr_call(env, "IS NULL", &args[i], 1, &tests[i], err));
    TRY(expr_call(env, "OR", tests, arg_count, &choice[0], err));
    TRY(expr_call(env, "ROW", args, arg_count, &choice[2], err));
    choice[1] = expr_literal(env->arena, choice[2]->type, NULL_VALUE);
    return expr_call(env, "CASE", choice, 3, out, err);
}

static bool is_fraction(value v)
{
    return !v.is_null && v.as_float >= 0 && v.as_float <= 1;
}

static weir_status take_fractions(const expr_env *env, const expr *given, aggregate_call *call,
                                  weir_error *err)
{
    const type *number = type_simple(TYPE_DOUBLE);
    bool is_array = given->type->kind == TYPE_ARRAY;
    TRY(expr_cast(env, call->argument, number, CAST_EXPLICIT, &call->argument, err));
    TRY(expr_cast(env, given, is_array ? type_array(env->arena, number) : number, CAST_EXPLICIT,
                  &call->parameter, err));
    value wanted = call->parameter->literal;
    bool valid = call->parameter->kind == EXPR_LITERAL && !wanted.is_null;
    if (valid && !is_array) valid = is_fraction(wanted);
    for (uint32_t i = 0; valid && is_array && i < wanted.as_nested.count; i++)
        valid = is_fraction(nested_get(wanted.as_nested, 0, i));
    if (valid) return WEIR_OK;
    return refuse(err, NO_PLACE, "PERCENTILE takes a constant from 0 to 1, or an ARRAY of them");
}

static weir_status take_separator(const expr *given, aggregate_call *call, weir_error *err)
{
    if (given->kind != EXPR_LITERAL || !type_is_text(given->type) || given->literal.is_null)
        return refuse(err, NO_PLACE, "the separator of LISTAGG must be constant text");
    call->parameter = given;
    return WEIR_OK;
}

static weir_status take_frequency(const expr_env *env, const expr *given, aggregate_call *call,
                                  weir_error *err)
{
    if (!type_is_integer(given->type))
        return refuse(err, NO_PLACE, "the frequency of PERCENTILE must be an integer, not %s",
                      type_name(env->arena, given->type));
    return expr_call(env, "ROW", (const expr *[]){call->argument, given}, 2, &call->argument, err);
}

/* The arguments are those of the scalar function, with one element or member. */
static weir_status take_json(const expr_env *env, const expr *const *args, int arg_count,
                             aggregate_call *call, weir_error *err)
{
    bool is_array = call->kind == AGGREGATE_JSON_ARRAYAGG;
    if (arg_count != (is_array ? 2 : 3))
        return refuse(err, NO_PLACE, "%s takes %s", call->name,
                      is_array ? "one value" : "one key and its VALUE");
    if (is_array) return expr_call(env, "JSON_ARRAY", args, arg_count, &call->argument, err);
    const expr *member[2] = {args[1]};
    TRY(expr_call(env, "JSON_OBJECT", args, arg_count, &member[1], err));
    return expr_call(env, "ROW", member, 2, &call->argument, err);
}

static weir_status check_type(const expr_env *env, const aggregate_function *function,
                              const type *given, weir_error *err)
{
    const char *wanted = NULL;
    if (function->takes == TAKES_ORDERED && !type_has_order(given))
        wanted = "a value with an order";
    if (function->takes == TAKES_NUMBER && !type_is_numeric(given)) wanted = "a number";
    if (function->takes == TAKES_TEXT && !type_is_text(given)) wanted = "text";
    if (!wanted) return WEIR_OK;
    return refuse(err, NO_PLACE, "%s takes %s, not %s; CAST the argument", function->name, wanted,
                  type_name(env->arena, given));
}

static weir_status take_arguments(const expr_env *env, const aggregate_function *function,
                                  const expr *const *args, int arg_count, aggregate_call *call,
                                  weir_error *err)
{
    if (call->kind == AGGREGATE_COUNT && arg_count == 0 && !call->distinct) return WEIR_OK;
    if (call->kind == AGGREGATE_COUNT && arg_count > 1)
        return combine_counted(env, args, arg_count, &call->argument, err);
    if (call->kind == AGGREGATE_JSON_ARRAYAGG || call->kind == AGGREGATE_JSON_OBJECTAGG)
        return take_json(env, args, arg_count, call, err);

    int least = call->kind == AGGREGATE_PERCENTILE ? 2 : 1;
    int most = least + (call->kind == AGGREGATE_LISTAGG || call->kind == AGGREGATE_PERCENTILE);
    if (arg_count < least || arg_count > most) {
        return refuse(err, NO_PLACE, "%s takes %s", call->name,
                      most == 1   ? "one argument"
                      : most == 2 ? "one or two arguments"
                                  : "two or three arguments");
    }
    call->argument = args[0];
    TRY(check_type(env, function, args[0]->type, err));
    if (arg_count == 1) return WEIR_OK;
    if (call->kind == AGGREGATE_LISTAGG) return take_separator(args[1], call, err);
    TRY(take_fractions(env, args[1], call, err));
    return arg_count == 3 ? take_frequency(env, args[2], call, err) : WEIR_OK;
}

weir_status aggregate_call_init(const expr_env *env, const char *name, const expr *const *args,
                                int arg_count, bool distinct, aggregate_call *out, weir_error *err)
{
    const aggregate_function *function = find(name);
    assert(function);
    *out = (aggregate_call){
        .kind = function->kind,
        .name = function->name,
        .distinct = distinct || strcmp(function->name, "APPROX_COUNT_DISTINCT") == 0,
        .keeps_nulls = function->kind == AGGREGATE_ARRAY_AGG,
    };
    if (out->kind == AGGREGATE_MIN || out->kind == AGGREGATE_MAX) out->distinct = false;
    TRY(take_arguments(env, function, args, arg_count, out, err));
    out->type = result_type(env->arena, out);
    return WEIR_OK;
}

weir_status aggregate_call_init_user(const expr_env *env, const user_function *f,
                                     const expr *const *args, int arg_count, bool distinct,
                                     aggregate_call *out, weir_error *err)
{
    const expr **cast;
    TRY(user_function_fit(env, &f, args, arg_count, &cast, err));
    *out = (aggregate_call){AGGREGATE_USER,       f->base.name,
                            .distinct = distinct, .keeps_nulls = f->definition->takes_nulls,
                            .type = f->gives,     .user = f};
    if (arg_count > 1)
        return out->keeps_nulls ? expr_call(env, "ROW", cast, arg_count, &out->argument, err)
                                : combine_counted(env, cast, arg_count, &out->argument, err);
    out->argument =
        arg_count ? cast[0]
                  : expr_literal(env->arena, type_simple(TYPE_BOOLEAN), (value){.as_bool = true});
    return WEIR_OK;
}

static bool same_or_absent(const expr *a, const expr *b)
{
    return a && b ? expr_equal(a, b) : a == b;
}

bool aggregate_call_equal(const aggregate_call *a, const aggregate_call *b)
{
    return a->kind == b->kind && a->user == b->user && a->distinct == b->distinct &&
           a->keeps_nulls == b->keeps_nulls && same_or_absent(a->argument, b->argument) &&
           same_or_absent(a->parameter, b->parameter) && same_or_absent(a->filter, b->filter);
}

uint64_t aggregate_call_hash(const aggregate_call *call)
{
    uint64_t hash = hash_mix(call->kind, (uintptr_t)call->user);
    const expr *parts[] = {call->argument, call->parameter, call->filter};
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_mix(hash, expr_hash(parts[i]));
    return hash;
}

/* ---- In two steps ---- */

/* What puts the results for the parts of a group together; NULL if nothing does. */
static const char *merging_function(aggregate_kind kind)
{
    switch (kind) {
    case AGGREGATE_COUNT:
    case AGGREGATE_SUM0: return "$SUM0";
    case AGGREGATE_SUM: return "SUM";
    case AGGREGATE_MIN: return "MIN";
    case AGGREGATE_MAX: return "MAX";
    default: return NULL;
    }
}

bool aggregate_call_merges(const aggregate_call *call)
{
    return !call->distinct && merging_function(call->kind);
}

/* A part of a sum may lie outside the type that the whole fits. */
aggregate_call aggregate_call_for_part(arena *a, aggregate_call whole)
{
    bool is_sum = whole.kind == AGGREGATE_SUM || whole.kind == AGGREGATE_SUM0;
    if (is_sum && type_is_integer(whole.type))
        whole.type = type_decimal(a, DECIMAL_MAX_PRECISION, 0);
    return whole;
}

aggregate_call aggregate_call_merging(const aggregate_call *whole, const expr *results)
{
    const aggregate_function *merging = find(merging_function(whole->kind));
    return (aggregate_call){merging->kind, merging->name, results, .type = whole->type};
}
