/* The narrowest type that holds the values of two others, by Flink's rules. */
#include "expr/expr.h"

/* `x` is of the earlier kind. An integer type's precision is its digits, as a DECIMAL's is. */
static const type *common_number(arena *a, const type *x, const type *y)
{
    if (y->kind != TYPE_DECIMAL) return x->kind == TYPE_DECIMAL ? type_simple(TYPE_DOUBLE) : y;
    int whole_digits = MAX(x->precision - x->scale, y->precision - y->scale);
    int scale = MIN(MAX(x->scale, y->scale), DECIMAL_MAX_PRECISION - whole_digits);
    return type_decimal(a, whole_digits + scale, scale);
}

static const type *common_nested(arena *a, const type *x, const type *y)
{
    if (x->field_count != y->field_count) return NULL;
    field *fields = ARENA_ARRAY(a, field, x->field_count);
    for (int i = 0; i < x->field_count; i++) {
        fields[i] =
            (field){x->fields[i].name, type_common(a, x->fields[i].type, y->fields[i].type)};
        if (!fields[i].type) return NULL;
    }
    type *common = arena_copy(a, x, sizeof *x);
    common->fields = fields;
    return common;
}

const type *type_common(arena *a, const type *x, const type *y)
{
    int precision = MAX(x->precision, y->precision);
    if (type_is_timestamp(x) && type_is_timestamp(y)) return type_temporal(x->kind, precision);
    if (x->kind > y->kind) return type_common(a, y, x);
    if (x->kind == TYPE_NULL) return y;
    if (type_equal(x, y)) return x;
    if (type_is_numeric(x) && type_is_numeric(y)) return common_number(a, x, y);
    /* CHARs of two lengths make a VARCHAR, so that neither is padded. */
    if (type_is_text(x) && type_is_text(y))
        return y->kind == TYPE_STRING && y->precision == precision
                   ? y
                   : type_sized(a, TYPE_STRING, precision);
    if (x->kind == TYPE_DATE && type_is_timestamp(y)) return y;
    if (x->kind != y->kind) return NULL;
    if (x->kind == TYPE_BYTES) return type_sized(a, TYPE_BYTES, precision);
    if (x->storage == STORAGE_NESTED) return common_nested(a, x, y);
    return x->precision == precision ? x : y;
}
