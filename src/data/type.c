/* Makes, compares and names types. */
#include "data/type.h"

#include "base/join.h"

#define TIME_OF(kind, digits)                                                    \
    {                                                                            \
        kind, (kind) == TYPE_TIME || (digits) <= 3 ? STORAGE_INT : STORAGE_WIDE, \
            .precision = (digits)                                                \
    }
#define EVERY_PRECISION(kind)                                                                     \
    {                                                                                             \
        TIME_OF(kind, 0), TIME_OF(kind, 1), TIME_OF(kind, 2), TIME_OF(kind, 3), TIME_OF(kind, 4), \
            TIME_OF(kind, 5), TIME_OF(kind, 6), TIME_OF(kind, 7), TIME_OF(kind, 8),               \
            TIME_OF(kind, 9)                                                                      \
    }

static const type TEMPORAL[][10] = {
    EVERY_PRECISION(TYPE_TIME),
    EVERY_PRECISION(TYPE_TIMESTAMP),
    EVERY_PRECISION(TYPE_TIMESTAMP_LTZ),
};

static const struct {
    const char *name;
    type plain;
} KINDS[] = {
    [TYPE_NULL] = {"NULL", {TYPE_NULL, .storage = STORAGE_BOOL}},
    [TYPE_BOOLEAN] = {"BOOLEAN", {TYPE_BOOLEAN, .storage = STORAGE_BOOL}},
    [TYPE_TINYINT] = {"TINYINT", {TYPE_TINYINT, STORAGE_INT, .precision = 3}},
    [TYPE_SMALLINT] = {"SMALLINT", {TYPE_SMALLINT, STORAGE_INT, .precision = 5}},
    [TYPE_INT] = {"INT", {TYPE_INT, STORAGE_INT, .precision = 10}},
    [TYPE_BIGINT] = {"BIGINT", {TYPE_BIGINT, STORAGE_INT, .precision = 19}},
    [TYPE_DECIMAL] = {"DECIMAL", {TYPE_DECIMAL, STORAGE_WIDE, .precision = 10}},
    [TYPE_FLOAT] = {"FLOAT", {TYPE_FLOAT, .storage = STORAGE_FLOAT}},
    [TYPE_DOUBLE] = {"DOUBLE", {TYPE_DOUBLE, .storage = STORAGE_FLOAT}},
    [TYPE_CHAR] = {"CHAR", {TYPE_CHAR, STORAGE_TEXT, .precision = 1}},
    [TYPE_STRING] = {"STRING", {TYPE_STRING, STORAGE_TEXT, .precision = LENGTH_UNLIMITED}},
    [TYPE_BYTES] = {"BYTES", {TYPE_BYTES, STORAGE_TEXT, .precision = LENGTH_UNLIMITED}},
    [TYPE_DATE] = {"DATE", {TYPE_DATE, .storage = STORAGE_INT}},
    [TYPE_TIME] = {"TIME", TIME_OF(TYPE_TIME, 0)},
    [TYPE_TIMESTAMP] = {"TIMESTAMP", TIME_OF(TYPE_TIMESTAMP, 6)},
    [TYPE_TIMESTAMP_LTZ] = {"TIMESTAMP_LTZ", TIME_OF(TYPE_TIMESTAMP_LTZ, 6)},
    [TYPE_INTERVAL_MONTHS] = {"INTERVAL MONTH", {TYPE_INTERVAL_MONTHS, .storage = STORAGE_INT}},
    [TYPE_INTERVAL_MS] = {"INTERVAL SECOND", {TYPE_INTERVAL_MS, .storage = STORAGE_INT}},
    [TYPE_ARRAY] = {.name = "ARRAY"},
    [TYPE_MAP] = {.name = "MAP"},
    [TYPE_MULTISET] = {.name = "MULTISET"},
    [TYPE_ROW] = {.name = "ROW"},
};

const type *type_simple(type_kind kind)
{
    assert(kind < TYPE_ARRAY);
    return &KINDS[kind].plain;
}

const type *type_temporal(type_kind kind, int precision)
{
    assert(kind >= TYPE_TIME && kind <= TYPE_TIMESTAMP_LTZ && precision >= 0 && precision <= 9);
    return &TEMPORAL[kind - TYPE_TIME][precision];
}

const type *type_sized(arena *a, type_kind kind, int length)
{
    return arena_copy(a, &(type){kind, STORAGE_TEXT, .precision = length}, sizeof(type));
}

const type *type_binary(arena *a, int length)
{
    type binary = {TYPE_BYTES, STORAGE_TEXT, .precision = length, .is_binary = true};
    return arena_copy(a, &binary, sizeof binary);
}

const type *type_decimal(arena *a, int precision, int scale)
{
    type decimal = {TYPE_DECIMAL, STORAGE_WIDE, .precision = precision, .scale = scale};
    return arena_copy(a, &decimal, sizeof decimal);
}

static const type *nested_type(arena *a, type_kind kind, const field *fields, int count)
{
    fields = arena_copy(a, fields, sizeof *fields * (size_t)count);
    type made = {kind, STORAGE_NESTED, .fields = fields, .field_count = count};
    return arena_copy(a, &made, sizeof made);
}

const type *type_array(arena *a, const type *element)
{
    return nested_type(a, TYPE_ARRAY, &(field){"element", element}, 1);
}

const type *type_map(arena *a, const type *key, const type *value)
{
    return nested_type(a, TYPE_MAP, (field[]){{"key", key}, {"value", value}}, 2);
}

const type *type_multiset(arena *a, const type *element)
{
    field fields[] = {{"element", element}, {"count", type_simple(TYPE_INT)}};
    return nested_type(a, TYPE_MULTISET, fields, 2);
}

const type *type_row(arena *a, const field *fields, int count)
{
    return nested_type(a, TYPE_ROW, fields, count);
}

bool type_equal(const type *a, const type *b)
{
    if (a == b) return true;
    if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->field_count != b->field_count || a->is_binary != b->is_binary)
        return false;
    for (int i = 0; i < a->field_count; i++)
        if (!type_equal(a->fields[i].type, b->fields[i].type)) return false;
    return true;
}

static const char *nested_name(arena *a, const type *t)
{
    int shown = t->kind == TYPE_MULTISET ? 1 : t->field_count;
    const char **parts = ARENA_ARRAY(a, const char *, shown);
    for (int i = 0; i < shown; i++) {
        parts[i] = type_name(a, t->fields[i].type);
        if (t->kind == TYPE_ROW) parts[i] = arena_printf(a, "%s %s", t->fields[i].name, parts[i]);
    }
    return arena_printf(a, "%s<%s>", KINDS[t->kind].name, join_texts(a, parts, shown, ", "));
}

const char *type_name(arena *a, const type *t)
{
    const char *name = KINDS[t->kind].name;
    switch (t->kind) {
    case TYPE_DECIMAL: return arena_printf(a, "DECIMAL(%d, %d)", t->precision, t->scale);
    case TYPE_STRING:
    case TYPE_BYTES:
        if (t->is_binary) return arena_printf(a, "BINARY(%d)", t->precision);
        if (t->precision == LENGTH_UNLIMITED) return name;
        return arena_printf(a, "VAR%s(%d)", t->kind == TYPE_STRING ? "CHAR" : "BINARY",
                            t->precision);
    case TYPE_CHAR:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: return arena_printf(a, "%s(%d)", name, t->precision);
    default: return t->storage == STORAGE_NESTED ? nested_name(a, t) : name;
    }
}

int64_t type_max(const type *t)
{
    switch (t->kind) {
    case TYPE_TINYINT: return INT8_MAX;
    case TYPE_SMALLINT: return INT16_MAX;
    case TYPE_INT: return INT32_MAX;
    default: return INT64_MAX;
    }
}

bool type_has_order(const type *t)
{
    if (t->kind == TYPE_MAP || t->kind == TYPE_MULTISET) return false;
    for (int i = 0; i < t->field_count; i++)
        if (!type_has_order(t->fields[i].type)) return false;
    return true;
}

int64_t type_min(const type *t)
{
    return -type_max(t) - 1;
}
