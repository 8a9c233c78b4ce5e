/* Takes conditions apart, and reasons about them without running them. */
#include "expr/condition.h"

#include "expr/function.h"

/* ---- Parts ---- */

void expr_list_add_operands(arena *a, expr_list *list, const char *junction, const expr *e)
{
    if (!expr_calls(e, junction)) {
        expr_list_add(a, list, e);
        return;
    }
    for (int i = 0; i < e->arg_count; i++) expr_list_add_operands(a, list, junction, e->args[i]);
}

/* Its arguments are BOOLEAN, so the call cannot be refused. */
static const expr *logic_call(arena *a, const char *function, const expr *const *args, int count)
{
    const expr *made = NULL;
    weir_error never;
    expr_call(&(expr_env){.arena = a}, function, args, count, &made, &never);
    assert(made);
    return made;
}

static void add_parts(arena *a, expr_list *parts, const expr *e, bool is_negated)
{
    if (expr_calls(e, is_negated ? "OR" : "AND") || expr_calls(e, "NOT")) {
        for (int i = 0; i < e->arg_count; i++)
            add_parts(a, parts, e->args[i], is_negated != expr_calls(e, "NOT"));
        return;
    }
    if (is_negated) e = logic_call(a, "NOT", &e, 1);
    if (e->kind != EXPR_LITERAL || e->literal.is_null || !e->literal.as_bool)
        expr_list_add(a, parts, e);
}

expr_list condition_parts(arena *a, const expr *condition)
{
    expr_list parts = {0};
    if (condition) add_parts(a, &parts, condition, false);
    return parts;
}

const expr *condition_join(arena *a, const char *junction, expr_list parts)
{
    if (parts.count <= 1) return parts.count ? parts.items[0] : NULL;
    return logic_call(a, junction, parts.items, parts.count);
}

const expr *condition_and(arena *a, const expr *x, const expr *y)
{
    expr_list parts = condition_parts(a, x);
    if (y) expr_list_add_operands(a, &parts, "AND", y);
    return condition_join(a, "AND", parts);
}

const expr *condition_all(arena *a, expr_list conditions)
{
    expr_list parts = {0};
    for (int i = 0; i < conditions.count; i++)
        if (conditions.items[i]) add_parts(a, &parts, conditions.items[i], false);
    return condition_join(a, "AND", parts);
}

/* ---- Columns ---- */

bool expr_reads_any(const expr *e, column_range columns)
{
    if (e->kind == EXPR_COLUMN) return e->column >= columns.first && e->column < columns.end;
    for (int i = 0; i < e->arg_count; i++)
        if (expr_reads_any(e->args[i], columns)) return true;
    return false;
}

static const expr *shifted(arena *a, const expr *e, const void *shift)
{
    return e->kind == EXPR_COLUMN ? expr_column(a, e->column + *(const int *)shift, e->type) : NULL;
}

const expr *expr_shift_columns(arena *a, const expr *e, int shift)
{
    return shift ? expr_rewrite(a, e, shifted, &shift) : e;
}

/* ---- NULLs ---- */

static bool is_null_with(const expr *e, column_range columns)
{
    if (e->kind != EXPR_CALL) return expr_reads_any(e, columns);
    if (expr_calls(e, "CAST") || expr_calls(e, "IN")) return is_null_with(e->args[0], columns);
    if (e->kernel->lazy || e->kernel->sees_nulls) return false;
    for (int i = 0; i < e->arg_count; i++)
        if (is_null_with(e->args[i], columns)) return true;
    return false;
}

bool condition_rejects_nulls(const expr *condition, column_range columns)
{
    const expr *const *args = condition->args;
    if (expr_calls(condition, "AND") || expr_calls(condition, "OR")) {
        int count = 0;
        for (int i = 0; i < condition->arg_count; i++)
            count += condition_rejects_nulls(args[i], columns);
        return expr_calls(condition, "OR") ? count == condition->arg_count : count > 0;
    }
    if (expr_calls(condition, "IS TRUE")) return condition_rejects_nulls(args[0], columns);
    if (expr_calls(condition, "NOT") && expr_calls(args[0], "IS NULL"))
        return is_null_with(args[0]->args[0], columns);
    return is_null_with(condition, columns);
}

/* ---- Failures ---- */

static bool cast_can_fail(const type *from, const type *to)
{
    if (type_is_text(to) && from->kind != TYPE_BYTES) return from->storage == STORAGE_NESTED;
    if (to->kind == TYPE_DOUBLE) return !type_is_numeric(from);
    if (to->kind == TYPE_DECIMAL && type_is_numeric(from))
        return from->kind > TYPE_DECIMAL || to->scale < from->scale ||
               to->precision - to->scale < from->precision - from->scale;
    if (type_is_numeric(to)) return !type_is_integer(from) || to->kind < from->kind;
    if (from->kind == TYPE_DATE || from->kind == TYPE_TIMESTAMP)
        return to->kind != TYPE_DATE && to->kind != TYPE_TIMESTAMP;
    return from->kind != TYPE_TIMESTAMP_LTZ || to->kind != TYPE_TIMESTAMP_LTZ;
}

static bool call_can_fail(const expr *e)
{
    static const char *const SAFE[] = {
        "=",           "<>",          "<",        "<=",         ">",        ">=",
        "IN",          "AND",         "OR",       "NOT",        "IS NULL",  "IS DISTINCT FROM",
        "IS TRUE",     "IS FALSE",    "CASE",     "IF",         "COALESCE", "IFNULL",
        "NULLIF",      "GREATEST",    "LEAST",    "TRY_CAST",   ".",        "ROW",
        "CHAR_LENGTH", "UPPER",       "LOWER",    "BTRIM",      "LTRIM",    "RTRIM",
        "EXTRACT",     "CARDINALITY", "IS_DIGIT", "STARTSWITH", "ENDSWITH",
    };
    for (size_t i = 0; i < COUNT_OF(SAFE); i++)
        if (expr_calls(e, SAFE[i])) return false;
    if (expr_calls(e, "CAST")) return cast_can_fail(e->args[0]->type, e->type);

    /* These fail only by what follows their first argument. */
    for (int i = 1; i < e->arg_count; i++)
        if (e->args[i]->kind != EXPR_LITERAL) return true;
    if (expr_calls(e, "MOD") || expr_calls(e, "%"))
        return !type_is_integer(e->args[1]->type) || e->args[1]->literal.as_int <= 0;
    return !expr_calls(e, "LIKE") && !expr_calls(e, "SUBSTRING") && !expr_calls(e, "SUBSTR");
}

bool expr_can_fail(const expr *e)
{
    for (int i = 0; i < e->arg_count; i++)
        if (expr_can_fail(e->args[i])) return true;
    return e->kind == EXPR_CALL && call_can_fail(e);
}
