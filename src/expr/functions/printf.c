/* PRINTF, which follows java.util.Formatter in the US locale. As in Flink, a format that is not
 * valid, or does not suit its arguments, gives NULL. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "data/text_write.h"
#include "expr/functions/text_result.h"
#include "glue/floats.h"

#define FLAGS "-#+ 0,(<"

/* %[index$][flags][width][.precision]conversion; a number that is left out is -1. */
typedef struct specifier {
    int index, width, precision;
    char flags[sizeof FLAGS];
    char conversion; /* in lower case */
    bool is_upper;
} specifier;

static bool has_flag(const specifier *s, char flag)
{
    return strchr(s->flags, flag);
}

static bool has_only_flags(const specifier *s, const char *allowed)
{
    return !s->flags[strspn(s->flags, allowed)];
}

/* One that is too large for any result stays too large. */
static int read_number(str format, size_t *at)
{
    int number = -1;
    for (; *at < format.size && isdigit((unsigned char)format.data[*at]); ++*at)
        number = MIN(MAX(number, 0) * 10 + format.data[*at] - '0', (int)MAX_TEXT_BYTES + 1);
    return number;
}

static bool read_char(str format, size_t *at, char wanted)
{
    bool found = *at < format.size && format.data[*at] == wanted;
    *at += found;
    return found;
}

/* Reads what follows a %. */
static bool read_specifier(str format, size_t *at, specifier *s)
{
    size_t start = *at;
    *s = (specifier){.index = read_number(format, at), .precision = -1};
    if (s->index < 1 || !read_char(format, at, '$')) {
        s->index = -1;
        *at = start;
    }
    for (; *at < format.size && char_is_one_of(format.data[*at], FLAGS); ++*at) {
        if (has_flag(s, format.data[*at])) return false;
        s->flags[strlen(s->flags)] = format.data[*at];
    }
    s->width = read_number(format, at);
    if (read_char(format, at, '.') && (s->precision = read_number(format, at)) < 0) return false;
    if (*at == format.size) return false;
    char letter = format.data[(*at)++];
    s->is_upper = char_is_one_of(letter, "BCEGSX");
    s->conversion = (char)(s->is_upper ? tolower(letter) : letter);
    int paddings = has_flag(s, '-') + has_flag(s, '0');
    return paddings <= (s->width > 0) && !(has_flag(s, '+') && has_flag(s, ' '));
}

static void insert_run(buffer *out, size_t at, char filler, int64_t count)
{
    if (count <= 0) return;
    buffer_extend(out, (size_t)count);
    memmove(out->data + at + count, out->data + at, out->size - at - (size_t)count);
    memset(out->data + at, filler, (size_t)count);
}

/* ---- Numbers ---- */

/* A magnitude in decimal. Java rounds a double from its shortest digits, not its exact value. */
typedef struct digits {
    char text[TEXT_MAX_SCALAR_BYTES];
    int count;
    int point; /* how many come before the point */
} digits;

static digits digits_of(const type *t, value v)
{
    digits d;
    if (t->storage != STORAGE_FLOAT) {
        int128 number = t->kind == TYPE_DECIMAL ? v.as_wide : v.as_int;
        d.count = (int)(text_write_decimal(d.text, number < 0 ? -number : number, 0) - d.text);
        d.point = number ? d.count - t->scale : 1;
        return d;
    }
    char shortest[GLUE_FLOAT_MAX_BYTES + 1], *at = shortest;
    *glue_write_double(shortest, fabs(v.as_float)) = '\0';
    for (d.count = 0; *at != 'e'; at++)
        if (*at != '.') d.text[d.count++] = *at;
    d.point = (int)strtol(at + 1, NULL, 10) + 1;
    return d;
}

static char digit_at(const digits *d, int place)
{
    return (char)(place >= 0 && place < d->count ? d->text[place] : '0');
}

static void round_half_up(digits *d, int kept)
{
    bool carries = digit_at(d, kept) >= '5';
    d->count = MAX(MIN(d->count, kept), 0);
    if (!carries) return;
    while (d->count && d->text[d->count - 1] == '9') d->count--;
    if (d->count)
        d->text[d->count - 1]++;
    else
        *d = (digits){"1", 1, d->point + 1};
}

static void write_plain(buffer *out, const specifier *s, const digits *d, int places)
{
    for (int i = MIN(d->point - 1, 0); i < d->point; i++) {
        if (i > 0 && (d->point - i) % 3 == 0 && has_flag(s, ',')) buffer_append_char(out, ',');
        buffer_append_char(out, digit_at(d, i));
    }
    if (places || has_flag(s, '#')) buffer_append_char(out, '.');
    for (int i = 0; i < places; i++) buffer_append_char(out, digit_at(d, d->point + i));
}

static void write_magnitude(buffer *out, const specifier *s, digits d)
{
    int places = s->conversion == 'd' ? 0 : s->precision < 0 ? 6 : s->precision;
    if (s->conversion == 'g') places = MAX(places - 1, 0);
    bool is_plain = s->conversion == 'd' || s->conversion == 'f';
    round_half_up(&d, places + (is_plain ? d.point : 1));
    int exponent = d.point - 1;
    if (is_plain) {
        write_plain(out, s, &d, places);
    } else if (s->conversion == 'g' && exponent >= -4 && exponent <= places) {
        write_plain(out, s, &d, places - exponent);
    } else {
        d.point = 1;
        write_plain(out, s, &d, places);
        buffer_printf(out, "e%+03d", exponent);
    }
}

static void write_number(buffer *out, const specifier *s, const type *t, value v)
{
    bool is_float = t->storage == STORAGE_FLOAT;
    if (is_float && isnan(v.as_float)) {
        buffer_append_str(out, STR("NaN"));
        return;
    }
    bool is_negative = is_float                  ? signbit(v.as_float)
                       : t->kind == TYPE_DECIMAL ? v.as_wide < 0
                                                 : v.as_int < 0;
    bool is_bracketed = is_negative && has_flag(s, '('),
         is_infinite = is_float && isinf(v.as_float);
    size_t start = out->size;
    if (is_negative)
        buffer_append_char(out, is_bracketed ? '(' : '-');
    else if (has_flag(s, '+') || has_flag(s, ' '))
        buffer_append_char(out, has_flag(s, '+') ? '+' : ' ');
    size_t after_sign = out->size;
    if (is_infinite)
        buffer_append_str(out, STR("Infinity"));
    else
        write_magnitude(out, s, digits_of(t, v));
    if (is_bracketed) buffer_append_char(out, ')');
    if (has_flag(s, '0') && !is_infinite)
        insert_run(out, after_sign, '0', s->width - (int64_t)(out->size - start));
}

/* A negative number shows the two's complement of its own type. */
static void write_bits(buffer *out, const specifier *s, const type *t, value v)
{
    uint64_t bits = (uint64_t)v.as_int & ((uint64_t)type_max(t) * 2 + 1);
    const char *prefix = !has_flag(s, '#') ? "" : s->conversion == 'x' ? "0x" : "0";
    int least = has_flag(s, '0') ? MAX(s->width - (int)strlen(prefix), 1) : 1;
    buffer_printf(out, s->conversion == 'x' ? "%s%.*" PRIx64 : "%s%.*" PRIo64, prefix, least, bits);
}

/* ---- Conversions ---- */

static bool suits(const specifier *s, const type *t, value v)
{
    bool is_whole = s->precision < 0 && (v.is_null || type_is_integer(t));
    bool is_real = v.is_null || (type_is_numeric(t) && !type_is_integer(t));
    switch (s->conversion) {
    case 's':
    case 'b': return has_only_flags(s, "<-");
    case 'c':
        return is_whole && has_only_flags(s, "<-") &&
               (v.is_null || (t->kind != TYPE_BIGINT && v.as_int >= 0 && v.as_int <= 0x10FFFF));
    case 'd': return is_whole && !has_flag(s, '#');
    case 'o':
    case 'x': return is_whole && has_only_flags(s, "<-#0");
    case 'e': return is_real && !has_flag(s, ',');
    case 'g': return is_real && !has_flag(s, '#');
    case 'f': return is_real;
    default: return false;
    }
}

static void write_argument(buffer *out, const specifier *s, const type *t, value v)
{
    size_t start = out->size;
    if (s->conversion == 'b') {
        bool holds = !v.is_null && (t->kind != TYPE_BOOLEAN || v.as_bool);
        buffer_append_str(out, holds ? STR("true") : STR("false"));
    } else if (s->conversion == 's' || v.is_null) {
        text_write_printed(out, t, v);
    } else if (s->conversion == 'c') {
        int32_t point = (v.as_int & ~0x7FF) == 0xD800 ? '?' : (int32_t)v.as_int;
        buffer_commit(out, utf8_write(buffer_reserve(out, UTF8_MAX_BYTES), point));
    } else {
        (s->conversion == 'o' || s->conversion == 'x' ? write_bits : write_number)(out, s, t, v);
        return;
    }
    if (s->precision < 0) return;
    str written = str_slice(buffer_str(out), start, out->size);
    out->size = start + utf8_head_size(written, (size_t)s->precision);
}

/* Gives what was written from `start` on its case and width. */
static void finish_field(arena *a, buffer *out, size_t start, const specifier *s)
{
    if (s->is_upper) {
        str upper = arena_str(a, utf8_upper(a, str_slice(buffer_str(out), start, out->size)));
        out->size = start;
        buffer_append_str(out, upper);
    }
    int64_t length = (int64_t)utf8_length(str_slice(buffer_str(out), start, out->size));
    insert_run(out, has_flag(s, '-') ? out->size : start, ' ', s->width - length);
}

static value format(call *c, const value *args)
{
    if (args[0].is_null) return NULL_VALUE;
    str text = args[0].as_text;
    buffer *out = call_scratch(c);
    buffer_reserve(out, text.size);
    int ordinary = 0, index = 0;
    for (size_t at = 0; at < text.size && out->size <= MAX_TEXT_BYTES;) {
        if (!read_char(text, &at, '%')) {
            buffer_append_char(out, text.data[at++]);
            continue;
        }
        specifier s;
        if (!read_specifier(text, &at, &s)) return NULL_VALUE;
        size_t start = out->size;
        if (s.conversion == '%' || s.conversion == 'n') {
            buffer_append_char(out, s.conversion == 'n' ? '\n' : '%');
        } else {
            if (!has_flag(&s, '<')) index = s.index > 0 ? s.index : ++ordinary;
            if (index < 1 || index >= c->expr->arg_count) return NULL_VALUE;
            const type *t = c->expr->args[index]->type;
            if (!suits(&s, t, args[index])) return NULL_VALUE;
            write_argument(out, &s, t, args[index]);
        }
        finish_field(c->arena, out, start, &s);
    }
    return out->size > MAX_TEXT_BYTES ? fail_too_long(c) : text_value_of(c, out);
}

const function PRINTF_FUNCTIONS[] = {
    {"PRINTF", "s|x*", TYPE_STRING, SEEING_NULLS(format)},
    {0},
};
