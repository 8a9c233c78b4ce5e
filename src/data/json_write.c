/* Writes values of each type as JSON. */
#include "data/json_write.h"

#include <math.h>

#include "base/base64.h"
#include "data/text_write.h"

#define SCALAR_MAX_BYTES (TEXT_MAX_SCALAR_BYTES + 2) /* with quotes */

static const json_style DEFAULT_STYLE;

static char *write_floating(char *out, double number, bool single)
{
    bool quoted = !isfinite(number);
    if (quoted) *out++ = '"';
    out = single ? text_write_float(out, (float)number) : text_write_double(out, number);
    if (quoted) *out++ = '"';
    return out;
}

ALWAYS_INLINE char *write_temporal(char *out, const type *t, value v, const json_style *style)
{
    *out++ = '"';
    if (t->kind == TYPE_DATE)
        out = text_write_date(out, v.as_int);
    else if (t->kind == TYPE_TIME)
        out = text_write_time(out, (moment){v.as_int, 0}, FRACTION_TRIMMED);
    else
        out = text_write_timestamp(out, value_to_moment(t, v), style->iso_timestamps ? 'T' : ' ',
                                   FRACTION_TRIMMED);
    if (t->kind == TYPE_TIMESTAMP_LTZ) *out++ = 'Z';
    *out++ = '"';
    return out;
}

ALWAYS_INLINE char *write_scalar(char *out, const type *t, value v, const json_style *style)
{
    switch (t->kind) {
    case TYPE_BOOLEAN: return stpcpy(out, v.as_bool ? "true" : "false");
    case TYPE_DECIMAL:
        return style->plain_decimals ? text_write_decimal(out, v.as_wide, t->scale)
                                     : text_write_short_decimal(out, v.as_wide, t->scale);
    case TYPE_FLOAT: return write_floating(out, v.as_float, !style->widens_floats);
    case TYPE_DOUBLE: return write_floating(out, v.as_float, false);
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: return write_temporal(out, t, v, style);
    default: return text_write_int(out, v.as_int);
    }
}

static void write_bytes(buffer *out, str bytes)
{
    buffer_append_char(out, '"');
    buffer_commit(out, base64_encode(buffer_reserve(out, base64_encoded_size(bytes.size)), bytes));
    buffer_append_char(out, '"');
}

static void write_array(buffer *out, const type *t, nested array, const json_style *style)
{
    buffer_append_char(out, '[');
    for (uint32_t i = 0; i < array.count; i++) {
        json_write_value(out, t->fields[0].type, nested_get(array, 0, i), style);
        buffer_append_char(out, ',');
    }
    json_write_close(out, ']');
}

/* A key that is not a string in JSON is written as a string that holds its JSON. */
static void write_key(buffer *out, const type *t, value key, const json_style *style)
{
    size_t start = out->size;
    json_write_value(out, t, key, style);
    if (out->data[start] == '"') return;
    size_t size = out->size - start;
    buffer_reserve(out, 3 * size + 16); /* so that the text stays put while it is escaped */
    text_write_json_string(out, (str){out->data + start, size});
    out->size -= size;
    memmove(out->data + start, out->data + start + size, out->size - start);
}

static void write_map(buffer *out, const type *t, nested map, const json_style *style)
{
    buffer_append_char(out, '{');
    for (uint32_t i = 0; i < map.count; i++) {
        value key = nested_get(map, 0, i);
        if (key.is_null && style->drops_null_keys) continue;
        if (key.is_null && style->null_key)
            text_write_json_string(out, str_of(style->null_key));
        else
            write_key(out, t->fields[0].type, key, style);
        buffer_append_char(out, ':');
        json_write_value(out, t->fields[1].type, nested_get(map, 1, i), style);
        buffer_append_char(out, ',');
    }
    json_write_close(out, '}');
}

static void write_object(buffer *out, const type *t, nested row, const json_style *style)
{
    buffer_append_char(out, '{');
    for (int i = 0; i < t->field_count; i++) {
        value v = nested_get(row, i, 0);
        if (v.is_null && style->drops_null_fields) continue;
        text_write_json_string(out, str_of(t->fields[i].name));
        buffer_append_char(out, ':');
        json_write_value(out, t->fields[i].type, v, style);
        buffer_append_char(out, ',');
    }
    json_write_close(out, '}');
}

void json_write_value(buffer *out, const type *t, value v, const json_style *style)
{
    if (!style) style = &DEFAULT_STYLE;
    if (v.is_null)
        buffer_append_str(out, STR("null"));
    else if (t->storage < STORAGE_TEXT)
        buffer_commit(out, write_scalar(buffer_reserve(out, SCALAR_MAX_BYTES), t, v, style));
    else if (type_is_text(t))
        text_write_json_string(out, v.as_text);
    else if (t->kind == TYPE_BYTES)
        write_bytes(out, v.as_text);
    else if (t->kind == TYPE_ARRAY)
        write_array(out, t, v.as_nested, style);
    else if (t->kind == TYPE_ROW)
        write_object(out, t, v.as_nested, style);
    else
        write_map(out, t, v.as_nested, style);
}

void json_write_cell(buffer *out, const column *c, uint32_t row, const json_style *style)
{
    if (column_is_null(c, row))
        buffer_append_str(out, STR("null"));
    else if (c->type->storage >= STORAGE_TEXT)
        json_write_value(out, c->type, column_get(c, row), style);
    else
        buffer_commit(out, write_scalar(buffer_reserve(out, SCALAR_MAX_BYTES), c->type,
                                        column_get(c, row), style));
}
