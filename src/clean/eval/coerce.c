/* JavaScript's conversions, less those that would turn a gap in the data into a wrong number. */
#include <ctype.h>
#include <math.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "clean/eval/tree.h"
#include "data/text_parse.h"
#include "data/text_write.h"

#define LARGEST_EXACT (INT64_C(1) << 53)

weir_json script_fail(record *r, weir_json v, const char *complaint)
{
    weir_record_fail(r, "%s %s", json_describe(&r->scratch, v), complaint);
    return SCRIPT_FAILED;
}

static bool is_space(int32_t c)
{
    if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0xFEFF || c == 0x2028 || c == 0x2029 ||
           utf8proc_category(c) == UTF8PROC_CATEGORY_ZS;
}

str script_trim(str text)
{
    for (size_t after = 0; text.size && is_space(utf8_read(text, &after)); after = 0)
        text = str_slice(text, after, text.size);
    while (text.size) {
        size_t last = text.size - utf8_tail_size(text, 1);
        if (!is_space(utf8_read(text, &(size_t){last}))) break;
        text.size = last;
    }
    return text;
}

double script_leading_decimal(str text, size_t *size)
{
    size_t sign = text.size && (text.data[0] == '-' || text.data[0] == '+');
    bool is_infinite = str_starts_with(str_slice(text, sign, text.size), STR("Infinity"));
    *size = is_infinite ? sign + strlen("Infinity") : json_number_size(text);
    double number;
    if (!*size) return NAN;
    if (text_parse_double(str_slice(text, 0, *size), &number)) return number;
    return text.data[0] == '-' ? -INFINITY : INFINITY;
}

double script_leading_integer(str text, int radix, size_t *size)
{
    long double number = 0;
    for (*size = 0; *size < text.size; ++*size) {
        int c = (unsigned char)text.data[*size];
        int digit = isdigit(c) ? c - '0' : c < 0x80 && isalpha(c) ? (c | 0x20) - 'a' + 10 : radix;
        if (digit >= radix) break;
        number = number * radix + digit;
    }
    return *size ? (double)number : NAN;
}

static double number_of_string(str text)
{
    text = script_trim(text);
    if (!text.size) return 0;
    bool is_hex = text.size > 2 && strncasecmp(text.data, "0x", 2) == 0;
    if (is_hex) text = str_slice(text, 2, text.size);
    size_t size;
    double number =
        is_hex ? script_leading_integer(text, 16, &size) : script_leading_decimal(text, &size);
    return size == text.size ? number : NAN;
}

bool script_other_number(record *r, weir_json v, double *out)
{
    if (v.kind == WEIR_JSON_STRING || v.kind == WEIR_JSON_BOOL) {
        *out = v.kind == WEIR_JSON_BOOL ? v.boolean : number_of_string(json_str(v));
        return true;
    }
    weir_json number = json_number(v);
    *out = json_double(number);
    if (number.kind == WEIR_JSON_INTEGER
            ? number.integer >= -LARGEST_EXACT && number.integer <= LARGEST_EXACT
            : number.kind == WEIR_JSON_FLOAT)
        return true;
    bool is_number = v.kind == WEIR_JSON_INTEGER || v.kind == WEIR_JSON_DIGITS;
    script_fail(r, v, is_number ? "is too large to calculate with exactly" : "is not a number");
    return false;
}

static bool join_items(record *r, weir_json array, str *out)
{
    str *texts = ARENA_NEW(&r->scratch, str, array.size);
    for (uint32_t i = 0; i < array.size; i++)
        if (array.items[i].kind != WEIR_JSON_NULL && !script_text(r, array.items[i], &texts[i]))
            return false;
    r->text.size = 0;
    for (uint32_t i = 0; i < array.size; i++) {
        if (i) buffer_append_char(&r->text, ',');
        buffer_append_str(&r->text, texts[i]);
    }
    *out = arena_str(&r->scratch, buffer_str(&r->text));
    return true;
}

bool script_text(record *r, weir_json v, str *out)
{
    if (v.kind == WEIR_JSON_ARRAY) return join_items(r, v, out);
    if (v.kind == WEIR_JSON_STRING || v.kind <= WEIR_JSON_BOOL || v.kind == WEIR_JSON_OBJECT) {
        *out =
            v.kind == WEIR_JSON_OBJECT ? STR("[object Object]") : json_scalar_text(&r->scratch, v);
        return true;
    }
    double number;
    if (!script_number(r, v, &number)) return false;
    char *start = arena_bytes(&r->scratch, TEXT_MAX_SCALAR_BYTES);
    char *end = isfinite(number) ? text_write_script_double(start, number, false)
                                 : text_write_double(start, number);
    *out = (str){start, (size_t)(end - start)};
    return true;
}

bool script_is_true(weir_json v)
{
    switch (v.kind) {
    case WEIR_JSON_NULL: return false;
    case WEIR_JSON_BOOL: return v.boolean;
    case WEIR_JSON_STRING: return v.size;
    default: v = weir_json_number(v);
    }
    return v.kind == WEIR_JSON_MISSING || fabs(json_double(v)) > 0;
}
