/* Functions that choose among their arguments, and tests of what text looks like. */
#include "base/utf8.h"
#include "data/text_parse.h"
#include "expr/function.h"
#include "expr/rows.h"

/* ---- CASE and IF ---- */

static void take_result(call *c, const expr *result, const batch *input, selection rows,
                        column *out)
{
    if (rows.count == 0) return;
    column values = expr_eval(c->ev, result, input, rows);
    rows_copy(c->arena, out, input->size, &values, rows);
}

static column eval_case(call *c, const batch *input, selection rows)
{
    const expr **args = c->expr->args, **otherwise = args + c->expr->arg_count - 1;
    column out = column_new(c->arena, c->expr->type, input->size);
    /* An ELSE that cannot fail is given to every row first, which saves finding its own. */
    bool is_prefilled = (*otherwise)->kind != EXPR_CALL;
    if (is_prefilled) take_result(c, *otherwise, input, rows, &out);
    for (; args < otherwise; args += 2) {
        selection taken = expr_select(c->ev, args[0], input, rows);
        take_result(c, args[1], input, taken, &out);
        if (is_prefilled && args + 2 == otherwise) return out;
        rows = rows_without(c->arena, rows, taken);
    }
    take_result(c, *otherwise, input, rows, &out);
    return out;
}

static weir_status resolve_case(call_site *site, weir_error *err)
{
    arena *a = site->env->arena;
    int last = site->arg_count - 1;
    if (last % 2)
        return call_site_refuse(site, "pairs of a condition and a result, then a result", err);
    call_site results = *site;
    results.args = ARENA_ARRAY(a, const expr *, last / 2 + 1);
    results.arg_count = last / 2 + 1;
    for (int i = 0; i <= last; i += 2) results.args[i / 2] = site->args[MIN(i + 1, last)];
    TRY(call_site_unify(&results, 0, 1, &site->type, err));
    for (int i = 0; i <= last; i += 2) site->args[MIN(i + 1, last)] = results.args[i / 2];
    for (int i = 0; i < last; i += 2) {
        const type *t = site->args[i]->type;
        if (t->kind > TYPE_BOOLEAN)
            return refuse(err, NO_PLACE, "a WHEN condition must be BOOLEAN, not %s",
                          type_name(a, t));
    }
    return WEIR_OK;
}

/* ---- NULLs ---- */

static column eval_coalesce(call *c, const batch *input, selection rows)
{
    const expr *e = c->expr;
    column next = expr_eval(c->ev, e->args[0], input, rows);
    if (e->arg_count == 1 || !rows_may_be_null(&next, rows)) return next;
    column out = column_new(c->arena, e->type, input->size);
    for (int i = 1; i < e->arg_count && rows_may_be_null(&next, rows); i++) {
        /* The NULLs come along as values, and the next argument replaces them. */
        rows_copy(c->arena, &out, input->size, &(column){e->type, .values = next.values}, rows);
        rows = rows_where(c->arena, rows, next.nulls, true);
        next = expr_eval(c->ev, e->args[i], input, rows);
    }
    rows_copy(c->arena, &out, input->size, &next, rows);
    return out;
}

static bool has_argument_of(const call_site *site, type_kind kind)
{
    for (int i = 0; i < site->arg_count; i++)
        if (site->args[i]->type->kind == kind) return true;
    return false;
}

/* Unlike CASE, these functions let a leading DECIMAL join FLOATs, and prefer TIMESTAMP_LTZ. */
static weir_status resolve_alike(call_site *site, weir_error *err)
{
    bool in_floats = site->args[0]->type->kind == TYPE_DECIMAL &&
                     has_argument_of(site, TYPE_FLOAT) && !has_argument_of(site, TYPE_DOUBLE);
    bool in_instants = has_argument_of(site, TYPE_TIMESTAMP_LTZ);
    for (int i = 0; i < site->arg_count; i++) {
        const type *t = site->args[i]->type;
        if (in_floats && t->kind == TYPE_DECIMAL) t = type_simple(TYPE_FLOAT);
        if (in_instants && t->kind == TYPE_TIMESTAMP)
            t = type_temporal(TYPE_TIMESTAMP_LTZ, t->precision);
        TRY(call_site_cast(site, i, t, err));
    }
    return call_site_unify(site, 0, 1, &site->type, err);
}

/* What is prepared is a comparison of two columns, so that each argument is evaluated once. */
static column eval_nullif(call *c, const batch *input, selection rows)
{
    column pair[2];
    for (int i = 0; i < 2; i++) pair[i] = expr_eval(c->ev, c->expr->args[i], input, rows);
    batch both = {.columns = pair, .column_count = 2, .size = input->size};
    selection equal = expr_select(c->ev, c->expr->prepared, &both, rows);
    column out = pair[0];
    out.nulls = ARENA_NEW(c->arena, bool, input->size);
    if (pair[0].nulls)
        FOR_EACH_ROW (row, rows) out.nulls[row] = pair[0].nulls[row];
    FOR_EACH_ROW (row, equal) out.nulls[row] = true;
    if (out.type->storage == STORAGE_NESTED) { /* whose NULLs must be empty */
        out.values = ARENA_ARRAY(c->arena, nested, input->size);
        FOR_EACH_ROW (row, rows)
            out.nesteds[row] = out.nulls[row] ? (nested){0} : pair[0].nesteds[row];
    }
    return out;
}

static weir_status resolve_nullif(call_site *site, weir_error *err)
{
    const expr *pair[2], *test;
    for (int i = 0; i < 2; i++) pair[i] = expr_column(site->env->arena, i, site->args[i]->type);
    if (site->args[1]->kind == EXPR_LITERAL) pair[1] = site->args[1];
    TRY(expr_call(site->env, "=", pair, 2, &test, err));
    site->type = site->args[0]->type;
    site->prepared = test;
    return WEIR_OK;
}

static column eval_not_null(call *c, const batch *input, selection rows)
{
    column values = expr_eval(c->ev, c->expr->args[0], input, rows);
    if (!rows_may_be_null(&values, rows)) return values;
    str name = c->expr->args[1]->literal.as_text;
    FOR_EACH_ROW (row, rows)
        if (values.nulls[row])
            call_fail_row(c, row, "column '%.*s' is NOT NULL, but its value is NULL",
                          STR_ARG(name));
    return values;
}

static weir_status resolve_not_null(call_site *site, weir_error *err)
{
    value name;
    if (!call_site_literal(site, 1, &name))
        return call_site_refuse(site, "a value and a literal name", err);
    site->type = site->args[0]->type;
    return WEIR_OK;
}

/* ---- GREATEST and LEAST ---- */

ALWAYS_INLINE void extreme(call *c, const column *args, selection rows, column *out, int sign)
{
    column first = args[0];
    first.nulls = NULL;
    rows_copy(c->arena, out, 0, &first, rows);
    const column best = *out;
    for (int i = 1; i < c->expr->arg_count; i++) {
        const column next = args[i];
        if (best.type->storage == STORAGE_INT) {
            FOR_EACH_ROW (row, rows) {
                int64_t a = best.ints[row], b = next.ints[row];
                best.ints[row] = sign > 0 ? MAX(a, b) : MIN(a, b);
            }
            continue;
        }
        FOR_EACH_ROW (row, rows) {
            value v = column_get(&next, row);
            if (sign * value_compare(best.type, v, column_get(&best, row)) > 0)
                column_set(&best, row, v);
        }
    }
}

static void greatest(call *c, const column *args, selection rows, column *out)
{
    extreme(c, args, rows, out, 1);
}

static void least(call *c, const column *args, selection rows, column *out)
{
    extreme(c, args, rows, out, -1);
}

/* ---- What text looks like. NULL looks like nothing. ---- */

static bool consists_of(const call *c, value v, bool (*is_wanted)(int32_t code_point))
{
    if (v.is_null || !type_is_text(c->expr->args[0]->type)) return false;
    for (size_t at = 0; at < v.as_text.size;)
        if (!is_wanted(utf8_read(v.as_text, &at))) return false;
    return v.as_text.size > 0;
}

static value is_alpha(call *c, const value *args)
{
    return (value){.as_bool = consists_of(c, args[0], utf8_is_letter)};
}

static value is_digit(call *c, const value *args)
{
    if (type_is_integer(c->expr->args[0]->type)) return (value){.as_bool = !args[0].is_null};
    return (value){.as_bool = consists_of(c, args[0], utf8_is_digit)};
}

static value is_decimal(call *c, const value *args)
{
    const type *t = c->expr->args[0]->type;
    double number;
    if (args[0].is_null || !type_is_text(t))
        return (value){.as_bool = !args[0].is_null && type_is_numeric(t)};
    return (value){.as_bool = text_parse_double(str_trim(args[0].as_text), &number)};
}

static weir_status resolve_typeof(call_site *site, weir_error *err)
{
    (void)err;
    arena *a = site->env->arena;
    value constant;
    const char *suffix = call_site_literal(site, 0, &constant) ? " NOT NULL" : "";
    value name = {.as_text =
                      str_of(arena_printf(a, "%s%s", type_name(a, site->args[0]->type), suffix))};
    site->replacement = expr_literal(a, site->type, name);
    return WEIR_OK;
}

#define LAZY(fn) WITH_KERNEL(.lazy = (fn))

const function CONDITIONAL_FUNCTIONS[] = {
    {"CASE", "xxx*", TYPE_NULL, LAZY(eval_case), .resolve = resolve_case},
    {"IF", "bxx", TYPE_NULL, LAZY(eval_case), .resolve = resolve_case},
    {"COALESCE", "x*", TYPE_NULL, LAZY(eval_coalesce), .resolve = resolve_alike},
    {"IFNULL", "xx", TYPE_NULL, LAZY(eval_coalesce), .resolve = resolve_alike},
    {"NULLIF", "xx", TYPE_NULL, LAZY(eval_nullif), .resolve = resolve_nullif},
    {"$NOT_NULL", "xs", TYPE_NULL, LAZY(eval_not_null), .resolve = resolve_not_null},
    {"GREATEST", "x*", TYPE_NULL, PER_BATCH(greatest), .resolve = resolve_alike},
    {"LEAST", "x*", TYPE_NULL, PER_BATCH(least), .resolve = resolve_alike},
    {"IS_ALPHA", "x", TYPE_BOOLEAN, SEEING_NULLS(is_alpha)},
    {"IS_DIGIT", "x", TYPE_BOOLEAN, SEEING_NULLS(is_digit)},
    {"IS_DECIMAL", "x", TYPE_BOOLEAN, SEEING_NULLS(is_decimal)},
    {"TYPEOF", "x|b", TYPE_STRING, .resolve = resolve_typeof},
    {0},
};
