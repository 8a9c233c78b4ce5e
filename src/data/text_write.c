/* Writes whole values in Flink's two notations: that of CAST, and that of the print connector,
 * which is Java's toString. */
#include "data/text_write.h"

#include <inttypes.h>

#include "data/java_map.h"

static char *scalar_room(buffer *out)
{
    return buffer_reserve(out, TEXT_MAX_SCALAR_BYTES);
}

/* The types that both notations write alike. */
ALWAYS_INLINE char *write_common(char *out, const type *t, value v)
{
    switch (t->kind) {
    case TYPE_FLOAT: return text_write_float(out, (float)v.as_float);
    case TYPE_DOUBLE: return text_write_double(out, v.as_float);
    case TYPE_DATE: return text_write_date(out, v.as_int);
    default: return text_write_int(out, v.as_int);
    }
}

static uint64_t magnitude_of(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static void write_separator(buffer *out, size_t index)
{
    if (index) buffer_append_str(out, STR(", "));
}

/* ---- CAST ---- */

static void cast_nested(buffer *out, const type *t, nested n, const zone *local)
{
    const char *brackets = t->kind == TYPE_ROW ? "()" : t->kind == TYPE_ARRAY ? "[]" : "{}";
    buffer_append_char(out, brackets[0]);
    for (uint32_t i = 0; i < n.count; i++) {
        write_separator(out, i);
        for (int part = 0; part < t->field_count; part++) {
            if (part) buffer_append_str(out, t->kind == TYPE_ROW ? STR(", ") : STR("="));
            text_write_cast(out, t->fields[part].type, nested_get(n, part, i), local);
        }
    }
    buffer_append_char(out, brackets[1]);
}

static void cast_interval(buffer *out, const type *t, int64_t amount)
{
    uint64_t size = magnitude_of(amount);
    buffer_append_char(out, amount < 0 ? '-' : '+');
    if (t->kind == TYPE_INTERVAL_MONTHS) {
        buffer_printf(out, "%" PRIu64 "-%02" PRIu64, size / 12, size % 12);
        return;
    }
    buffer_printf(out, "%" PRIu64 " ", size / MS_PER_DAY);
    moment time = {(int64_t)(size % MS_PER_DAY), 0};
    buffer_commit(out, text_write_time(scalar_room(out), time, 3));
}

static char *cast_scalar(char *out, const type *t, value v, const zone *local)
{
    switch (t->kind) {
    case TYPE_BOOLEAN: return stpcpy(out, v.as_bool ? "TRUE" : "FALSE");
    case TYPE_DECIMAL: return text_write_decimal(out, v.as_wide, t->scale);
    case TYPE_TIME: return text_write_time(out, (moment){v.as_int, 0}, t->precision);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: {
        moment m = value_to_moment(t, v);
        if (t->kind == TYPE_TIMESTAMP_LTZ && local) m.ms = zone_to_local(local, m.ms);
        return text_write_timestamp(out, m, ' ', t->precision);
    }
    default: return write_common(out, t, v);
    }
}

void text_write_cast(buffer *out, const type *t, value v, const zone *local)
{
    if (v.is_null)
        buffer_append_str(out, STR("NULL"));
    else if (type_is_text(t))
        buffer_append_str(out, v.as_text);
    else if (t->kind == TYPE_BYTES)
        text_write_utf8(out, v.as_text);
    else if (t->storage == STORAGE_NESTED)
        cast_nested(out, t, v.as_nested, local);
    else if (t->kind == TYPE_INTERVAL_MONTHS || t->kind == TYPE_INTERVAL_MS)
        cast_interval(out, t, v.as_int);
    else
        buffer_commit(out, cast_scalar(scalar_room(out), t, v, local));
}

/* ---- The print connector ---- */

static void print_bytes(buffer *out, str bytes)
{
    buffer_append_char(out, '[');
    for (size_t i = 0; i < bytes.size; i++) {
        write_separator(out, i);
        buffer_commit(out, text_write_int(scalar_room(out), (int8_t)bytes.data[i]));
    }
    buffer_append_char(out, ']');
}

static void print_map(buffer *out, const type *t, nested n)
{
    java_map_order order = java_map_order_of(t->fields[0].type, n);
    buffer_append_char(out, '{');
    for (uint32_t i = 0; i < n.count; i++) {
        uint32_t entry = java_map_entry(&order, i);
        write_separator(out, i);
        text_write_printed(out, t->fields[0].type, nested_get(n, 0, entry));
        buffer_append_char(out, '=');
        text_write_printed(out, t->fields[1].type, nested_get(n, 1, entry));
    }
    buffer_append_char(out, '}');
}

static void print_row_or_array(buffer *out, const type *t, nested n)
{
    buffer_append_str(out, t->kind == TYPE_ROW ? STR("+I[") : STR("["));
    for (uint32_t i = 0; i < n.count; i++) {
        for (int part = 0; part < t->field_count; part++) {
            write_separator(out, i + (size_t)part);
            text_write_printed(out, t->fields[part].type, nested_get(n, part, i));
        }
    }
    buffer_append_char(out, ']');
}

/* Leaves out an amount of zero. */
static char *print_amount(char *out, int64_t amount, char unit)
{
    if (amount == 0) return out;
    out = text_write_int(out, amount);
    *out++ = unit;
    return out;
}

/* As a Duration: PT1H2M3.5S, with a sign on each part. */
static char *print_duration(char *out, int64_t ms)
{
    out = print_amount(stpcpy(out, "PT"), ms / MS_PER_HOUR, 'H');
    out = print_amount(out, ms % MS_PER_HOUR / MS_PER_MINUTE, 'M');
    if (ms != 0 && ms % MS_PER_MINUTE == 0) return out;
    out = text_write_decimal(out, ms % MS_PER_MINUTE, 3);
    while (out[-1] == '0') out--;
    return stpcpy(out - (out[-1] == '.'), "S");
}

/* A local time has no seconds when they and the fraction are zero. */
static inline char *without_zero_seconds(char *end, moment m)
{
    return m.ms % MS_PER_MINUTE == 0 && m.nanos == 0 ? end - 3 : end;
}

ALWAYS_INLINE char *print_scalar(char *out, const type *t, value v)
{
    switch (t->kind) {
    case TYPE_BOOLEAN: return stpcpy(out, v.as_bool ? "true" : "false");
    case TYPE_DECIMAL: return text_write_big_decimal(out, v.as_wide, t->scale);
    case TYPE_TIME: {
        moment m = {v.as_int, 0};
        return without_zero_seconds(text_write_time(out, m, FRACTION_IN_THREES), m);
    }
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: {
        moment m = value_to_moment(t, v);
        out = text_write_timestamp(out, m, 'T', FRACTION_IN_THREES);
        return t->kind == TYPE_TIMESTAMP ? without_zero_seconds(out, m) : stpcpy(out, "Z");
    }
    case TYPE_INTERVAL_MONTHS:
        return v.as_int ? print_amount(stpcpy(out, "P"), v.as_int, 'M') : stpcpy(out, "P0D");
    case TYPE_INTERVAL_MS: return print_duration(out, v.as_int);
    default: return write_common(out, t, v);
    }
}

void text_write_printed(buffer *out, const type *t, value v)
{
    if (v.is_null)
        buffer_append_str(out, STR("null"));
    else if (t->storage < STORAGE_TEXT)
        buffer_commit(out, print_scalar(scalar_room(out), t, v));
    else if (type_is_text(t))
        buffer_append_str(out, v.as_text);
    else if (t->kind == TYPE_BYTES)
        print_bytes(out, v.as_text);
    else if (t->kind == TYPE_ROW || t->kind == TYPE_ARRAY)
        print_row_or_array(out, t, v.as_nested);
    else
        print_map(out, t, v.as_nested);
}

void text_write_printed_cell(buffer *out, const column *c, uint32_t row)
{
    if (column_is_null(c, row) || c->type->storage >= STORAGE_TEXT)
        text_write_printed(out, c->type, column_get(c, row));
    else
        buffer_commit(out, print_scalar(scalar_room(out), c->type, column_get(c, row)));
}
