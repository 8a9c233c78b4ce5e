/* A view of bytes that someone else owns. Not terminated; `data` may be NULL when `size` is 0. */
#pragma once

#include <string.h>

#include "base/common.h"

typedef struct str {
    const char *data;
    size_t size;
} str;

#define STR(literal) ((str){"" literal, sizeof(literal) - 1})

/* The two arguments of a "%.*s". */
#define STR_ARG(text) (int)(text).size, (text).data

static inline str str_of(const char *text)
{
    return (str){text, strlen(text)};
}

/* The bytes from `from` up to, but not including, `to`. */
static inline str str_slice(str text, size_t from, size_t to)
{
    return (str){text.data + from, to - from};
}

static inline bool str_equal(str a, str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Orders by byte, which for UTF-8 is by code point. */
static inline int str_compare(str a, str b)
{
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool str_starts_with(str text, str prefix)
{
    return text.size >= prefix.size && str_equal((str){text.data, prefix.size}, prefix);
}

/* Ignores the case of ASCII letters. */
static inline bool str_equal_nocase(str a, str b)
{
    return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}

/* Takes a byte, a code point or EOF. Only ASCII is found, and never the terminator. */
static inline bool char_is_one_of(int c, const char *characters)
{
    return c > 0 && c < 0x80 && strchr(characters, c);
}

/* Without the spaces and control characters at either end, as Java's trim() leaves it. */
static inline str str_trim(str text)
{
    while (text.size && (unsigned char)text.data[text.size - 1] <= ' ') text.size--;
    while (text.size && (unsigned char)text.data[0] <= ' ') text = str_slice(text, 1, text.size);
    return text;
}
