/* Makes the leaves of expressions, and compares, searches and copies their trees. */
#include "expr/function.h"

const expr *expr_column(arena *a, int index, const type *t)
{
    return arena_copy(a, &(expr){.kind = EXPR_COLUMN, .type = t, .column = index}, sizeof(expr));
}

const expr *expr_literal(arena *a, const type *t, value v)
{
    expr literal = {.kind = EXPR_LITERAL, .type = t, .literal = v.is_null ? NULL_VALUE : v};
    return arena_copy(a, &literal, sizeof literal);
}

static bool literal_equal(const type *t, value a, value b)
{
    /* 0.0 and -0.0 are equal, but cannot stand for each other. */
    if (t->storage == STORAGE_FLOAT) return a.is_null == b.is_null && a.as_int == b.as_int;
    return value_compare(t, a, b) == 0;
}

bool expr_equal(const expr *a, const expr *b)
{
    if (a == b) return true;
    if (a->kind != b->kind || !type_equal(a->type, b->type)) return false;
    if (a->kind == EXPR_COLUMN) return a->column == b->column;
    if (a->kind == EXPR_LITERAL) return literal_equal(a->type, a->literal, b->literal);
    if (a->function != b->function || a->arg_count != b->arg_count) return false;
    for (int i = 0; i < a->arg_count; i++)
        if (!expr_equal(a->args[i], b->args[i])) return false;
    return true;
}

bool expr_is_deterministic(const expr *e)
{
    if (e->kind != EXPR_CALL) return true;
    for (int i = 0; i < e->arg_count; i++)
        if (!expr_is_deterministic(e->args[i])) return false;
    return !e->function->is_volatile;
}

void expr_mark_columns(const expr *e, bool *used)
{
    if (e->kind == EXPR_COLUMN) used[e->column] = true;
    for (int i = 0; i < e->arg_count; i++) expr_mark_columns(e->args[i], used);
}

/* Types and literals stay as they are, so the kernel and what it prepared still hold. */
const expr *expr_substitute(arena *a, const expr *e, const expr *const *replacements)
{
    if (e->kind == EXPR_COLUMN) return replacements[e->column];
    if (e->arg_count == 0) return e;
    expr *copy = arena_copy(a, e, sizeof *e);
    copy->args = ARENA_ARRAY(a, const expr *, e->arg_count);
    for (int i = 0; i < e->arg_count; i++)
        copy->args[i] = expr_substitute(a, e->args[i], replacements);
    return copy;
}

bool expr_is_row_constructor(const expr *e)
{
    return e->kind == EXPR_CALL && strcmp(e->function->name, "ROW") == 0;
}

/* A field is a call on the row and the field's index. */
static void field_of_row(call *c, const column *args, selection rows, column *out)
{
    int index = (int)c->expr->args[1]->literal.as_int;
    const column fields = *out;
    FOR_EACH_ROW (row, rows) column_set(&fields, row, nested_get(args[0].nesteds[row], index, 0));
}

const expr *expr_field(arena *a, const expr *row, int index)
{
    static const kernel KERNEL = {.per_batch = field_of_row, .makes_nulls = true};
    static const function FIELD = {.name = "."};
    const type *t = row->type->fields[index].type;
    if (expr_is_row_constructor(row)) return row->args[index];
    if (row->kind == EXPR_LITERAL) {
        value whole = row->literal;
        return expr_literal(a, t, whole.is_null ? whole : nested_get(whole.as_nested, index, 0));
    }
    const expr *args[] = {row, expr_literal(a, type_simple(TYPE_INT), (value){.as_int = index})};
    expr made = {.kind = EXPR_CALL,
                 .type = t,
                 .function = &FIELD,
                 .kernel = &KERNEL,
                 .args = arena_copy(a, args, sizeof args),
                 .arg_count = 2};
    return arena_copy(a, &made, sizeof made);
}
