/* Writes CSV byte for byte as Flink does, which quotes more than it must. */
#include "base/base64.h"
#include "data/text_write.h"
#include "formats/csv/csv.h"

/* Longer text is quoted without a look at it. Counted in UTF-16 units. */
#define LONGEST_UNQUOTED 24

/* The digits of a second's fraction, down to the last that is not zero. */
static char *write_fraction(char *out, int64_t nanos)
{
    if (!nanos) return out;
    char *end = text_write_int(out, 1000000000 + nanos);
    *out = '.';
    while (end[-1] == '0') end--;
    return end;
}

static char *write_time(char *out, int64_t ms_of_day, int32_t nanos)
{
    int64_t seconds = ms_of_day / MS_PER_SECOND,
            parts[] = {seconds / 3600, seconds / 60 % 60, seconds % 60};
    for (int i = 0; i < 3; i++) {
        if (i) *out++ = ':';
        *out++ = (char)('0' + parts[i] / 10);
        *out++ = (char)('0' + parts[i] % 10);
    }
    return write_fraction(out, ms_of_day % MS_PER_SECOND * NANOS_PER_MS + nanos);
}

static char *write_timestamp(char *out, const type *t, value v)
{
    moment m = value_to_moment(t, v);
    out = text_write_date(out, floor_div(m.ms, MS_PER_DAY));
    *out++ = ' ';
    out = write_time(out, floor_mod(m.ms, MS_PER_DAY), m.nanos);
    if (t->kind == TYPE_TIMESTAMP_LTZ) *out++ = 'Z';
    return out;
}

/* As Java prints a BigDecimal whose trailing zeros are stripped: 1E+2, 12.5, 1.2E-7. */
static char *write_scientific(char *out, int128 unscaled, int scale)
{
    if (!unscaled) return text_write_int(out, 0);
    for (; unscaled % 10 == 0; unscaled /= 10) scale--;
    int digit_count = (int)(text_write_decimal(out, unscaled, 0) - out) - (unscaled < 0);
    int exponent = digit_count - 1 - scale;
    if (scale >= 0 && exponent >= -6) return text_write_decimal(out, unscaled, scale);
    out = text_write_decimal(out, unscaled, digit_count - 1);
    *out++ = 'E';
    if (exponent > 0) *out++ = '+';
    return text_write_int(out, exponent);
}

static char *write_scalar(char *out, const csv_config *config, const type *t, value v)
{
    switch (t->kind) {
    case TYPE_BOOLEAN: return stpcpy(out, v.as_bool ? "true" : "false");
    case TYPE_FLOAT: return text_write_float(out, (float)v.as_float);
    case TYPE_DOUBLE: return text_write_double(out, v.as_float);
    case TYPE_DECIMAL:
        return config->writes_scientific_decimals ? write_scientific(out, v.as_wide, t->scale)
                                                  : text_write_decimal(out, v.as_wide, t->scale);
    case TYPE_DATE: return text_write_date(out, v.as_int);
    case TYPE_TIME: return write_time(out, v.as_int, 0);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: return write_timestamp(out, t, v);
    default: return text_write_int(out, v.as_int);
    }
}

static void write_bare(buffer *out, const csv_config *config, const type *t, value v)
{
    if (v.is_null) {
        if (config->null_literal) buffer_append_str(out, str_of(config->null_literal));
    } else if (t->kind == TYPE_BYTES) {
        buffer_commit(out, base64_encode(buffer_reserve(out, base64_encoded_size(v.as_text.size)),
                                         v.as_text));
    } else if (t->storage == STORAGE_TEXT) {
        buffer_append_str(out, v.as_text);
    } else if (t->storage == STORAGE_NESTED) {
        for (uint32_t i = 0; i < v.as_nested.count; i++) {
            for (int part = 0; part < t->field_count; part++) {
                if (i || part) buffer_append_str(out, config->element_separator);
                write_bare(out, config, t->fields[part].type, nested_get(v.as_nested, part, i));
            }
        }
    } else {
        buffer_commit(out, write_scalar(buffer_reserve(out, TEXT_MAX_SCALAR_BYTES), config, t, v));
    }
}

static bool holds_separator(const csv_syntax *syntax, str text)
{
    return text.size &&
           memmem(text.data, text.size, syntax->separator.data, syntax->separator.size);
}

/* Any character up to the separator or the quote, in code order, brings quotes. */
static bool needs_quotes(const csv_syntax *syntax, str text)
{
    int separator = (unsigned char)syntax->separator.data[0];
    int highest_unsafe = MAX(MAX(separator, syntax->quote), '\n');
    size_t units = 0;
    for (size_t i = 0; i < text.size && units <= LONGEST_UNQUOTED; i++) {
        int byte = (unsigned char)text.data[i];
        if (byte <= highest_unsafe || byte == syntax->escape || byte == '\r') return true;
        units += ((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return units > LONGEST_UNQUOTED ||
           (text.size && text.data[0] == '#' && syntax->allows_comments);
}

/* Whether the byte is written after an escape or, for a quote, after another quote. */
static bool is_special(const csv_syntax *syntax, int byte)
{
    if (byte == syntax->quote || byte == syntax->escape) return true;
    return syntax->quote == CSV_NO_BYTE &&
           (byte == (unsigned char)syntax->separator.data[0] || byte == '\n');
}

/* Rewrites all from `start` on, back to front, with quotes if there are any, or else escapes. */
static void protect(buffer *out, size_t start, const csv_syntax *syntax)
{
    bool has_quotes = syntax->quote != CSV_NO_BYTE;
    size_t from = out->size, extra = has_quotes ? 2 : 0;
    for (size_t i = start; i < from; i++) extra += is_special(syntax, (unsigned char)out->data[i]);
    char *to = (char *)buffer_extend(out, extra) + extra;
    if (has_quotes) *--to = (char)syntax->quote;
    while (from > start) {
        int byte = (unsigned char)out->data[--from];
        *--to = (char)byte;
        if (is_special(syntax, byte)) *--to = (char)(byte == syntax->quote ? byte : syntax->escape);
    }
    if (has_quotes) *--to = (char)syntax->quote;
}

static void write_field(buffer *out, const csv_config *config, const type *t, value v)
{
    const csv_syntax *syntax = &config->dialect.syntax;
    size_t start = out->size;
    write_bare(out, config, t, v);
    if (v.is_null || out->size == start) return;
    str text = str_slice(buffer_str(out), start, out->size);
    bool is_protected;
    if (syntax->quote == CSV_NO_BYTE)
        is_protected = syntax->escape != CSV_NO_BYTE;
    else if (type_is_numeric(t) || t->kind == TYPE_BOOLEAN)
        is_protected = syntax->separator.data[0] != ',' && holds_separator(syntax, text);
    else
        is_protected = needs_quotes(syntax, text);
    if (is_protected) protect(out, start, syntax);
}

void csv_encode(const void *config, const batch *rows, buffer *out, size_t *ends)
{
    const csv_syntax *syntax = &((const csv_config *)config)->dialect.syntax;
    FOR_EACH_ROW (row, rows->selected) {
        size_t start = out->size;
        for (const column *c = rows->columns; c < rows->columns + rows->column_count; c++) {
            if (c > rows->columns) buffer_append_str(out, syntax->separator);
            write_field(out, config, c->type, column_get(c, row));
        }
        if (out->size == start) protect(out, start, syntax); /* a blank line would be no record */
        buffer_append_char(out, '\n');
        *ends++ = out->size;
    }
}
