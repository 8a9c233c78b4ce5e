/* Finds the function that a call means, by its name and the types of its arguments. */
#include <ctype.h>

#include "expr/function.h"

static const function *const FAMILIES[] = {
    LOGIC_FUNCTIONS,
    COMPARISON_FUNCTIONS,
    ARITHMETIC_FUNCTIONS,
    CONDITIONAL_FUNCTIONS,
    MATH_FUNCTIONS,
    COLLECTION_FUNCTIONS,
    STRING_FUNCTIONS,
    SPLIT_FUNCTIONS,
    REGEXP_FUNCTIONS,
    ENCODING_FUNCTIONS,
    TIME_ARITHMETIC_FUNCTIONS,
    TIME_FIELD_FUNCTIONS,
    TIME_TEXT_FUNCTIONS,
    JSON_QUERY_FUNCTIONS,
    JSON_BUILD_FUNCTIONS,
    STRING_BUILD_FUNCTIONS,
    LIKE_FUNCTIONS,
    HASH_FUNCTIONS,
    URL_FUNCTIONS,
    PRINTF_FUNCTIONS,
};

/* Runs a statement with `f` set to each function. */
#define FOR_EACH_FUNCTION                                             \
    for (size_t family_ = 0; family_ < COUNT_OF(FAMILIES); family_++) \
        for (const function *f = FAMILIES[family_]; f->name; f++)

/* What a letter of a signature stands for: the kinds from `first` to `last`. */
typedef struct parameter {
    const char *description;
    type_kind first, last;
    type_kind usual; /* what a bare NULL becomes */
    bool converts;   /* and every other kind too */
} parameter;

static const parameter PARAMETERS['z' + 1] = {
    ['s'] = {"text", TYPE_CHAR, TYPE_STRING, TYPE_STRING, false},
    ['y'] = {"text or bytes", TYPE_CHAR, TYPE_BYTES, TYPE_BYTES, true},
    ['b'] = {"BOOLEAN", TYPE_BOOLEAN, TYPE_BOOLEAN, TYPE_BOOLEAN, false},
    ['i'] = {"integer", TYPE_TINYINT, TYPE_BIGINT, TYPE_INT, false},
    ['f'] = {"number", TYPE_TINYINT, TYPE_DOUBLE, TYPE_DOUBLE, true},
    ['n'] = {"number", TYPE_TINYINT, TYPE_DOUBLE, TYPE_INT, false},
    ['d'] = {"DATE", TYPE_DATE, TYPE_DATE, TYPE_DATE, false},
    ['t'] = {"timestamp", TYPE_TIMESTAMP, TYPE_TIMESTAMP_LTZ, TYPE_TIMESTAMP, false},
    ['v'] = {"INTERVAL", TYPE_INTERVAL_MONTHS, TYPE_INTERVAL_MS, TYPE_INTERVAL_MS, false},
    ['a'] = {"ARRAY", TYPE_ARRAY, TYPE_ARRAY, TYPE_ARRAY, false},
    ['m'] = {"MAP", TYPE_MAP, TYPE_MAP, TYPE_MAP, false},
    ['x'] = {"value", TYPE_NULL, TYPE_ROW, TYPE_NULL, false},
};

/* The parameter for the next argument, or NULL if the signature takes no more. */
static const parameter *next_parameter(const char **signature)
{
    if (**signature == '|') ++*signature;
    if (**signature == '*') return &PARAMETERS[(int)(*signature)[-1]];
    return **signature ? &PARAMETERS[(int)*(*signature)++] : NULL;
}

static bool fits(const char *signature, const expr *const *args, int count)
{
    bool rest_optional = false;
    for (int i = 0; i < count; i++) {
        rest_optional |= *signature == '|';
        const parameter *p = next_parameter(&signature);
        type_kind kind = args[i]->type->kind;
        if (!p || (kind != TYPE_NULL && (kind < p->first || kind > p->last))) return false;
    }
    return rest_optional || !islower(*signature);
}

static const type *usual_type(arena *a, const parameter *p)
{
    const type *unknown = type_simple(TYPE_NULL);
    if (p->usual == TYPE_ARRAY) return type_array(a, unknown);
    return p->usual == TYPE_MAP ? type_map(a, unknown, unknown) : type_simple(p->usual);
}

static weir_status build(const expr_env *env, const function *f, const expr *const *args, int count,
                         const expr **out, weir_error *err)
{
    call_site site = {.env = env,
                      .function = f,
                      .arg_count = count,
                      .kernel = f->kernel,
                      .args = ARENA_ARRAY(env->arena, const expr *, count),
                      .type = type_simple(f->result)};
    const char *signature = f->signature;
    for (int i = 0; i < count; i++) {
        site.args[i] = args[i];
        const parameter *p = next_parameter(&signature);
        type_kind kind = args[i]->type->kind;
        if (kind != p->usual && (p->converts || kind == TYPE_NULL))
            TRY(call_site_cast(&site, i, usual_type(env->arena, p), err));
    }
    if (f->resolve) TRY(f->resolve(&site, err));
    return call_site_finish(&site, out, err);
}

/* As in "(text, integer [, integer])". */
static const char *describe(arena *a, const char *signature)
{
    const char *text = "(";
    for (const char *at = signature; *at; at++) {
        bool first = at == signature || (at == signature + 1 && *signature == '|');
        const char *item = *at == '*' ? "..." : PARAMETERS[*at == '|' ? 0 : *at].description;
        text = *at == '|' ? arena_printf(a, "%s%s[", text, first ? "" : " ")
                          : arena_printf(a, "%s%s%s", text, first ? "" : ", ", item);
    }
    return arena_printf(a, "%s%s)", text, strchr(signature, '|') ? "]" : "");
}

static weir_status refuse_call(const expr_env *env, const char *name, const expr *const *args,
                               int count, weir_error *err)
{
    call_site site = {.env = env, .args = (const expr **)args, .arg_count = count};
    const char *wanted = NULL;
    FOR_EACH_FUNCTION {
        if (strcasecmp(f->name, name) != 0) continue;
        const char *form = describe(env->arena, f->signature);
        wanted = wanted ? arena_printf(env->arena, "%s or %s", wanted, form) : form;
        site.function = f;
    }
    if (wanted) return call_site_refuse(&site, wanted, err);
    return refuse(err, NO_PLACE, "unknown function '%s'", name);
}

weir_status expr_call(const expr_env *env, const char *name, const expr *const *args, int arg_count,
                      const expr **out, weir_error *err)
{
    FOR_EACH_FUNCTION {
        if (strcasecmp(f->name, name) == 0 && fits(f->signature, args, arg_count))
            return build(env, f, args, arg_count, out, err);
    }
    return refuse_call(env, name, args, arg_count, err);
}

const char *expr_function_name(int index)
{
    FOR_EACH_FUNCTION {
        if (index-- == 0) return f->name;
    }
    return NULL;
}

bool expr_function_exists(const char *name)
{
    FOR_EACH_FUNCTION {
        if (strcasecmp(f->name, name) == 0) return true;
    }
    return false;
}
