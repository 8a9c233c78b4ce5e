/* The escapes of JSON strings. */
#include "data/json_scan.h"

#include <utf8proc.h>

#include "data/json_escape.h"

/* What each letter after a backslash stands for, but for 'u'. */
static const char UNESCAPED[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

const char *json_line_copy(arena *a, str text)
{
    char *line = arena_bytes(a, text.size + 1 + JSON_PADDING_BYTES), *end = line + text.size;
    if (text.size) memcpy(line, text.data, text.size);
    memset(end, '\n', 1 + JSON_PADDING_BYTES);
    for (char *at = line; (at = memchr(at, '\n', (size_t)(end - at)));) *at = '\r';
    return line;
}

/* The UTF-16 unit of a \uXXXX, or -1 if there is none at `at`. */
static inline int32_t escaped_unit(const char *at)
{
    static const uint8_t WORTH_PLUS_ONE[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    if (at[0] != '\\' || at[1] != 'u') return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int worth = WORTH_PLUS_ONE[(unsigned char)at[i]] - 1;
        if (worth < 0) return -1;
        unit = unit * 16 + worth;
    }
    return unit;
}

const char *json_pass_escapes(const char *at)
{
    while (*at == '\\') {
        if (UNESCAPED[(unsigned char)at[1]])
            at += 2;
        else if (escaped_unit(at) >= 0)
            at += 6;
        else
            break;
        if (*at != '\\') at = json_find_special(at);
    }
    return at;
}

/* Reads one \uXXXX, or a pair of them. */
static int32_t take_code_point(const char **at)
{
    int32_t unit = escaped_unit(*at);
    *at += 6;
    if ((unit & 0xf800) != 0xd800) return unit;
    int32_t low = escaped_unit(*at);
    if (unit >= 0xdc00 || (low & 0xfc00) != 0xdc00) return '?';
    *at += 6;
    return 0x10000 + (unit - 0xd800) * 0x400 + (low - 0xdc00);
}

str json_unescape(arena *a, str inside)
{
    char *start = arena_bytes(a, inside.size + 8), *out = start;
    const char *at = inside.data, *end = at + inside.size;
    while (at < end) {
        if (*at != '\\') {
            uint64_t word = swar_load(at), backslashes = swar_equal(word, '\\');
            size_t plain = MIN(backslashes ? swar_first(backslashes) : 8, (size_t)(end - at));
            memcpy(out, &word, 8);
            out += plain;
            at += plain;
        } else if (at[1] == 'u') {
            out += utf8proc_encode_char(take_code_point(&at), (uint8_t *)out);
        } else {
            *out++ = UNESCAPED[(unsigned char)at[1]];
            at += 2;
        }
    }
    arena_trim(a, out);
    return (str){start, (size_t)(out - start)};
}

const char *json_read_string(const char *quote, char *out, str *text)
{
    const char *start = out;
    for (const char *at = quote + 1;;) {
        chunk bytes = *(const chunk *)at;
        chunk_store(out, bytes);
        unsigned special = chunk_mask(json_mark_special(bytes), CHUNK_BYTES);
        unsigned plain = (unsigned)__builtin_ctz(special | 1U << CHUNK_BYTES);
        out += plain;
        at += plain;
        if (!special) continue;
        if (*at != '\\') {
            *text = (str){start, (size_t)(out - start)};
            return *at == '"' ? at + 1 : NULL;
        }
        *out = UNESCAPED[(unsigned char)at[1]];
        if (LIKELY(*out)) {
            out++;
            at += 2;
            continue;
        }
        int32_t unit = escaped_unit(at), code_point = unit < 0 ? '?' : take_code_point(&at);
        if (code_point == '?' && unit != '?') return NULL;
        out += utf8proc_encode_char(code_point, (uint8_t *)out);
    }
}
