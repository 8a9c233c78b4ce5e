/* The values of a record's fields, and how they are read as numbers and as text. */
#pragma once

#include "base/arena.h"
#include "base/chunk.h"
#include "data/swar.h"
#include "weir_plugin.h"

/* No filter makes a longer text. */
#define JSON_MAX_TEXT_BYTES ((size_t)256 << 20)

#define JSON_MISSING ((weir_json){.kind = WEIR_JSON_MISSING})
#define JSON_NULL ((weir_json){.kind = WEIR_JSON_NULL})

static inline weir_json json_of_bool(bool truth)
{
    return (weir_json){WEIR_JSON_BOOL, 0, {.boolean = truth}};
}

static inline weir_json json_of_integer(int64_t number)
{
    return (weir_json){WEIR_JSON_INTEGER, 0, {.integer = number}};
}

static inline weir_json json_of_float(double number)
{
    return (weir_json){WEIR_JSON_FLOAT, 0, {.real = number}};
}

static inline weir_json json_of_string(str text)
{
    return (weir_json){WEIR_JSON_STRING, (uint32_t)text.size, {.text = text.data}};
}

static inline weir_json json_of_array(const weir_json *items, size_t count)
{
    return (weir_json){WEIR_JSON_ARRAY, (uint32_t)count, {.items = items}};
}

static inline weir_json json_of_object(const weir_member *members, size_t count)
{
    return (weir_json){WEIR_JSON_OBJECT, (uint32_t)count, {.members = members}};
}

/* Of a STRING or DIGITS. */
static inline str json_str(weir_json v)
{
    return (str){v.text, v.size};
}

/* Missing or null. */
static inline bool json_is_absent(weir_json v)
{
    return v.kind <= WEIR_JSON_NULL;
}

static inline bool json_is_nested(weir_json v)
{
    return v.kind >= WEIR_JSON_ARRAY;
}

/* Of an INTEGER or a FLOAT. */
static inline double json_double(weir_json number)
{
    return number.kind == WEIR_JSON_INTEGER ? (double)number.integer : number.real;
}

/* How long the number is that `text` starts with: a sign, digits, a fraction and an exponent, of
 * which only some digit is needed. */
size_t json_number_size(str text);

/* A numeric string as an INTEGER or a FLOAT; MISSING if it is none, or is too large. */
weir_json json_parse_any_number(str text);

/* One to eight bytes of digits, with perhaps a point among them; else MISSING. Numbers vary in
 * length, so no branch depends on that. */
ALWAYS_INLINE weir_json json_parse_short_number(str text)
{
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    chunk bytes = chunk_load(text.data, text.size);
    uint64_t digits = (swar_load((const char *)&bytes) ^ EACH_BYTE('0')) << (8 - text.size) * 8;
    uint64_t others = swar_above_nine(digits);
    if (!others) return json_of_integer((int64_t)swar_number(digits));
    unsigned point = swar_first(others);
    uint64_t before = (UINT64_C(1) << point * 8) - 1;
    bool is_point = (uint8_t)(digits >> point * 8) == ('.' ^ '0');
    digits = (digits & before) << 8 | (digits & ~before << 8);
    if (!is_point || swar_above_nine(digits) || text.size == 1) return JSON_MISSING;
    return json_of_float((double)(int64_t)swar_number(digits) / POWERS[7 - point]);
}

ALWAYS_INLINE weir_json json_parse_number(str text)
{
    weir_json number = LIKELY(text.size - 1 < 8) ? json_parse_short_number(text) : JSON_MISSING;
    return LIKELY(number.kind != WEIR_JSON_MISSING) ? number : json_parse_any_number(text);
}

/* As weir_json_number. */
ALWAYS_INLINE weir_json json_number(weir_json v)
{
    if (v.kind == WEIR_JSON_DIGITS || v.kind == WEIR_JSON_STRING)
        return json_parse_number(json_str(v));
    return v.kind == WEIR_JSON_INTEGER || v.kind == WEIR_JSON_FLOAT ? v : JSON_MISSING;
}

/* The INTEGER in a number or numeric string, its fraction cut off; MISSING if it does not fit. */
weir_json json_whole_part(weir_json v);

/* "true" or "false" in any letter case as a BOOL, and anything else as MISSING. */
weir_json json_parse_bool(str text);

/* The JSON text of a number, a boolean or null. Needs TEXT_MAX_SCALAR_BYTES; not for DIGITS. */
char *json_write_scalar(char *out, weir_json v);

/* A string as it is, and the JSON text of anything else that is not nested. */
str json_scalar_text(arena *a, weir_json v);

/* For messages, as in "an array" or "'abc'". */
const char *json_describe(arena *a, weir_json v);

/* As Java and JavaScript have them: NaN spreads, -0 is below 0, and a tie is rounded up. */
double number_max(double a, double b);
double number_min(double a, double b);
double number_round(double a);
