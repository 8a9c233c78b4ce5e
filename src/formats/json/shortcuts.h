/* Short ways to read the commonest types from their usual spelling in JSON. Each stores a row of a
 * column and returns the end of the value, or returns NULL to leave it to the general way. */
#pragma once

#include "data/json_scan.h"
#include "data/text_parse.h"
#include "data/text_parse_plain.h"

typedef enum shortcut {
    SHORTCUT_UNWANTED,
    SHORTCUT_TEXT,
    SHORTCUT_TIMESTAMP,
    SHORTCUT_INTEGER,
    SHORTCUT_DOUBLE,
    SHORTCUT_BOOLEAN,
    SHORTCUT_NONE,
} shortcut;

static inline shortcut shortcut_for(const type *t)
{
    if (type_is_text(t)) return SHORTCUT_TEXT;
    if (t->kind == TYPE_INT || t->kind == TYPE_BIGINT) return SHORTCUT_INTEGER;
    if (t->kind == TYPE_DOUBLE) return SHORTCUT_DOUBLE;
    if (t->kind == TYPE_BOOLEAN) return SHORTCUT_BOOLEAN;
    return t->kind == TYPE_TIMESTAMP && t->precision == 3 ? SHORTCUT_TIMESTAMP : SHORTCUT_NONE;
}

/* With no escapes. */
ALWAYS_INLINE const char *shortcut_text(const column *to, const char *at, uint32_t row)
{
    if (UNLIKELY(*at++ != '"')) return NULL;
    const char *end = json_find_special(at);
    if (UNLIKELY(*end != '"')) return NULL;
    to->texts[row] = (str){at, (size_t)(end - at)};
    return end + 1;
}

ALWAYS_INLINE const char *shortcut_timestamp(const column *to, date_memo *last, const char *at,
                                             uint32_t row)
{
    static_assert(JSON_PADDING_BYTES > PLAIN_MILLIS_BYTES, "it may lie past the end of the line");
    if (UNLIKELY(*at++ != '"')) return NULL;
    size_t size = at[PLAIN_SECONDS_BYTES] == '"' ? PLAIN_SECONDS_BYTES : PLAIN_MILLIS_BYTES;
    if (UNLIKELY(at[size] != '"')) return NULL;
    return text_parse_plain_timestamp((str){at, size}, last, &to->ints[row]) ? at + size + 1 : NULL;
}

/* Up to fifteen digits that are the whole number. */
ALWAYS_INLINE const char *shortcut_integer(const column *to, const char *at, uint32_t row)
{
    bool negative = *at == '-';
    at += negative;
    uint64_t digits = swar_load(at) ^ EACH_BYTE('0'), others = swar_above_nine(digits), magnitude;
    unsigned size = others ? swar_first(others) : 8;
    if (UNLIKELY(size == 0 || (*at == '0' && size > 1))) return NULL;
    if (LIKELY(others)) {
        magnitude = swar_number(digits << (8 - size) * 8);
    } else {
        if (!(others = swar_above_nine(swar_load(at + 8) ^ EACH_BYTE('0')))) return NULL;
        size += swar_first(others);
        magnitude = swar_number(digits << (15 - size) * 8 << 8) * 100000000 +
                    swar_number(swar_load(at + size - 8) ^ EACH_BYTE('0'));
        if (to->type->kind == TYPE_INT && magnitude > INT32_MAX) return NULL;
    }
    if (UNLIKELY(at[size] == '.' || (at[size] | 0x20) == 'e')) return NULL;
    to->ints[row] = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return at + size;
}

ALWAYS_INLINE const char *shortcut_double(const column *to, const char *at, uint32_t row)
{
    const char *end = json_skip_number(at);
    return end && text_parse_double((str){at, (size_t)(end - at)}, &to->floats[row]) ? end : NULL;
}

/* With no branch on which it is. */
ALWAYS_INLINE const char *shortcut_boolean(const column *to, const char *at, uint32_t row)
{
    bool is_true = memcmp(at, "true", 4) == 0;
    bool is_false = swar_load(at) << 24 == swar_load("\0\0\0false");
    to->bools[row] = is_true;
    return is_true != is_false ? at + 4 + is_false : NULL;
}

ALWAYS_INLINE const char *shortcut_read(shortcut way, const column *to, date_memo *last_date,
                                        const char *at, uint32_t row)
{
    if (way == SHORTCUT_UNWANTED) return json_skip_scalar(at);
    const char *end = way == SHORTCUT_TEXT        ? shortcut_text(to, at, row)
                      : way == SHORTCUT_INTEGER   ? shortcut_integer(to, at, row)
                      : way == SHORTCUT_TIMESTAMP ? shortcut_timestamp(to, last_date, at, row)
                      : way == SHORTCUT_DOUBLE    ? shortcut_double(to, at, row)
                      : way == SHORTCUT_BOOLEAN   ? shortcut_boolean(to, at, row)
                                                  : NULL;
    if (LIKELY(end)) to->nulls[row] = false;
    return end;
}
