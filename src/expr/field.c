/* Reads one field of a ROW. */
#include "expr/function.h"

/* Returns whether any is NULL. The rows of a batch nearly always have their parts in common. */
ALWAYS_INLINE bool copy_field(column whole, int index, selection rows, column out, size_t width)
{
    const column *parts = NULL;
    column from = {0};
    bool has_null = false;
    FOR_EACH_ROW (row, rows) {
        nested n = whole.nesteds[row];
        char *slot = (char *)out.values + row * width;
        if (UNLIKELY(column_is_null(&whole, row))) {
            memset(slot, 0, width);
            has_null = out.nulls[row] = true;
            continue;
        }
        if (UNLIKELY(!from.values || n.parts != parts)) {
            parts = n.parts;
            from = parts[index];
        }
        memcpy(slot, (const char *)from.values + n.offset * width, width);
        has_null |= out.nulls[row] = column_is_null(&from, n.offset);
    }
    return has_null;
}

/* A field is a call on the row and the field's index. */
static column field_of_row(call *c, const batch *input, selection rows)
{
    column whole = expr_eval(c->ev, c->expr->args[0], input, rows);
    int index = (int)c->expr->args[1]->literal.as_int;
    column out = column_new_nullable(c->arena, c->expr->type, input->size);
    size_t width = type_width(out.type);
    bool has_null = width == 1   ? copy_field(whole, index, rows, out, 1)
                    : width == 8 ? copy_field(whole, index, rows, out, 8)
                                 : copy_field(whole, index, rows, out, 16);
    if (!has_null) out.nulls = NULL;
    return out;
}

const expr *expr_field(arena *a, const expr *row, int index)
{
    static const kernel KERNEL = {.lazy = field_of_row};
    static const function FIELD = {.name = ".", .kernel = &KERNEL};
    const type *t = row->type->fields[index].type;
    if (expr_calls(row, "ROW")) return row->args[index];
    if (row->kind == EXPR_LITERAL) {
        value whole = row->literal;
        return expr_literal(a, t, whole.is_null ? whole : nested_get(whole.as_nested, index, 0));
    }
    return expr_inner_call(a, &FIELD, t, row,
                           expr_literal(a, type_simple(TYPE_INT), (value){.as_int = index}));
}
