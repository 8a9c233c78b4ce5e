/* Conversions between the kinds of value. */
#include "clean/value.h"

#include <math.h>

#include "base/utf8.h"
#include "data/text_parse.h"
#include "data/text_write.h"

#define DESCRIBED_CHARACTERS 60

static size_t skip_digits(str text, size_t at)
{
    while (at < text.size && is_digit(text.data[at])) at++;
    return at;
}

static size_t skip_sign(str text, size_t at)
{
    return at + (at < text.size && (text.data[at] == '-' || text.data[at] == '+'));
}

size_t json_number_size(str text)
{
    size_t first = skip_sign(text, 0), end = skip_digits(text, first);
    bool has_point = end < text.size && text.data[end] == '.';
    if (has_point) end = skip_digits(text, end + 1);
    if (end - first == has_point) return 0;
    if (end == text.size || (text.data[end] | 0x20) != 'e') return end;
    size_t exponent = skip_sign(text, end + 1), after = skip_digits(text, exponent);
    return after > exponent ? after : end;
}

weir_json json_parse_any_number(str text)
{
    int64_t integer;
    double real;
    if (text_parse_int(text, &integer)) return json_of_integer(integer);
    /* Java's notation also has NaN, Infinity and 1.5d, none of which ends like a number. */
    bool ends_well =
        text.size && (is_digit(text.data[text.size - 1]) || text.data[text.size - 1] == '.');
    return ends_well && text_parse_double(text, &real) ? json_of_float(real) : JSON_MISSING;
}

weir_json weir_json_number(weir_json value)
{
    return json_number(value);
}

weir_json json_whole_part(weir_json v)
{
    weir_json number = json_number(v);
    if (number.kind != WEIR_JSON_FLOAT) return number;
    if (v.kind != WEIR_JSON_FLOAT) { /* the digits before the point are exact; the double is not */
        str text = json_str(v);
        size_t point = skip_digits(text, skip_sign(text, 0));
        bool is_plain = point == text.size ||
                        (text.data[point] == '.' && skip_digits(text, point + 1) == text.size);
        int64_t whole;
        if (is_plain && fabs(number.real) >= 1)
            return text_parse_int(str_slice(text, 0, point), &whole) ? json_of_integer(whole)
                                                                     : JSON_MISSING;
    }
    bool fits = number.real >= -0x1p63 && number.real < 0x1p63;
    return fits ? json_of_integer((int64_t)number.real) : JSON_MISSING;
}

weir_json json_parse_bool(str text)
{
    bool truth = str_equal_nocase(text, STR("true"));
    return truth || str_equal_nocase(text, STR("false")) ? json_of_bool(truth) : JSON_MISSING;
}

char *json_write_scalar(char *out, weir_json v)
{
    switch (v.kind) {
    case WEIR_JSON_INTEGER: return text_write_int(out, v.integer);
    case WEIR_JSON_FLOAT: return text_write_script_double(out, v.real, true);
    case WEIR_JSON_BOOL: return stpcpy(out, v.boolean ? "true" : "false");
    default: return stpcpy(out, "null");
    }
}

str json_scalar_text(arena *a, weir_json v)
{
    if (v.kind == WEIR_JSON_STRING || v.kind == WEIR_JSON_DIGITS) return json_str(v);
    char *start = arena_bytes(a, TEXT_MAX_SCALAR_BYTES), *end = json_write_scalar(start, v);
    arena_trim(a, end);
    return (str){start, (size_t)(end - start)};
}

const char *json_describe(arena *a, weir_json v)
{
    if (v.kind == WEIR_JSON_MISSING) return "missing";
    if (json_is_nested(v)) return v.kind == WEIR_JSON_ARRAY ? "an array" : "an object";
    str text = json_scalar_text(a, v);
    size_t shown = utf8_head_size(text, DESCRIBED_CHARACTERS);
    const char *quote = v.kind == WEIR_JSON_STRING ? "'" : "";
    return arena_printf(a, "%s%.*s%s%s", quote, (int)shown, shown ? text.data : "",
                        shown < text.size ? "..." : "", quote);
}

double number_max(double a, double b)
{
    return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
}

double number_min(double a, double b)
{
    return -number_max(-a, -b);
}

double number_round(double a)
{
    double below = floor(a);
    return a - below >= 0.5 ? below + 1 : below;
}
