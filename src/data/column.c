/* Makes and rearranges columns, and compares values. */
#include "data/column.h"

#include <math.h>

column column_new(arena *a, const type *t, uint32_t size)
{
    return (column){.type = t, .values = arena_alloc(a, size * type_width(t))};
}

column column_new_nullable(arena *a, const type *t, uint32_t size)
{
    column made = column_new(a, t, size);
    made.nulls = ARENA_NEW(a, bool, size);
    return made;
}

column column_repeat(arena *a, const type *t, value repeated, uint32_t size)
{
    column made = repeated.is_null ? column_new_nullable(a, t, size) : column_new(a, t, size);
    for (uint32_t row = 0; row < size; row++) column_set(&made, row, repeated);
    return made;
}

column *column_new_parts(arena *a, const type *t, uint32_t size)
{
    column *parts = ARENA_ARRAY(a, column, t->field_count);
    for (int i = 0; i < t->field_count; i++)
        parts[i] = column_new_nullable(a, t->fields[i].type, size);
    return parts;
}

ALWAYS_INLINE void gather(void *restrict into, const void *restrict from, size_t width,
                          const uint32_t *rows, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy((char *)into + i * width, (const char *)from + rows[i] * width, width);
}

column column_gather(arena *a, const column *from, const uint32_t *rows, uint32_t count)
{
    column made = column_new(a, from->type, count);
    switch (type_width(from->type)) {
    case 1: gather(made.values, from->values, 1, rows, count); break;
    case 8: gather(made.values, from->values, 8, rows, count); break;
    default: gather(made.values, from->values, 16, rows, count); break;
    }
    if (from->nulls) {
        made.nulls = ARENA_ARRAY(a, bool, count);
        gather(made.nulls, from->nulls, 1, rows, count);
    }
    return made;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_nested(const type *t, nested a, nested b)
{
    for (uint32_t i = 0; i < MIN(a.count, b.count); i++) {
        for (int part = 0; part < t->field_count; part++) {
            int order =
                value_compare(t->fields[part].type, nested_get(a, part, i), nested_get(b, part, i));
            if (order) return order;
        }
    }
    return ORDER(a.count, b.count);
}

int value_compare(const type *t, value a, value b)
{
    if (a.is_null || b.is_null) return b.is_null - a.is_null;
    switch (t->storage) {
    case STORAGE_BOOL: return a.as_bool - b.as_bool;
    case STORAGE_INT: return ORDER(a.as_int, b.as_int);
    case STORAGE_FLOAT:
        if (isnan(a.as_float) || isnan(b.as_float)) return !isnan(b.as_float) - !isnan(a.as_float);
        return ORDER(a.as_float, b.as_float);
    case STORAGE_WIDE: return ORDER(a.as_wide, b.as_wide);
    case STORAGE_TEXT: return str_compare(a.as_text, b.as_text);
    case STORAGE_NESTED: break;
    }
    return compare_nested(t, a.as_nested, b.as_nested);
}

value value_from_moment(const type *t, moment m)
{
    static const int32_t LAST_DIGIT[] = {1000, 100, 10, 1, 100000, 10000, 1000, 100, 10, 1};
    int32_t step = LAST_DIGIT[t->precision];
    if (t->storage == STORAGE_INT)
        return (value){.as_int = step == 1 ? m.ms : m.ms - floor_mod(m.ms, step)};
    return (value){.as_wide = (int128)m.ms * NANOS_PER_MS + m.nanos - m.nanos % step};
}
