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

#define BLOCK_BYTES (2 * CHUNK_BYTES)
static_assert(BLOCK_BYTES <= JSON_PADDING_BYTES, "a block may begin at the end of the line");

static inline uint64_t specials_in_block(const char *at)
{
    const chunk *halves = (const chunk *)at;
    return chunk_mask(json_mark_special(halves[0]), CHUNK_BYTES) |
           chunk_mask(json_mark_special(halves[1]), CHUNK_BYTES) << CHUNK_BYTES;
}

/* Goes through the inside of a string, up to its closing quote or what is wrong with it. With an
 * `out`, it writes the text there, and moves that to its end. One look at a block serves all the
 * escapes in it, so none waits for the one before. */
ALWAYS_INLINE const char *walk_string(const char *at, char **out, bool refuses_half_pairs)
{
    for (;;) {
        const char *block = at;
        for (uint64_t specials = specials_in_block(block);;) {
            const char *stop = block + __builtin_ctzll(specials | UINT64_C(1) << BLOCK_BYTES);
            if (out && stop > at) *out = (char *)memcpy(*out, at, BLOCK_BYTES) + (stop - at);
            at = MAX(at, stop);
            if (!specials) break;
            if (*at != '\\') return at;

            specials &= ~(UINT64_C(3) << (at - block));
            const char plain = UNESCAPED[(unsigned char)at[1]];
            if (LIKELY(plain)) {
                if (out) *(*out)++ = plain;
                at += 2;
                continue;
            }
            const int32_t unit = escaped_unit(at);
            if (unit < 0) return at;
            const int32_t code_point = take_code_point(&at);
            if (refuses_half_pairs && code_point == '?' && unit != '?') return stop;
            if (out) *out += utf8proc_encode_char(code_point, (uint8_t *)*out);
            specials &= UINT64_MAX << (at - block);
        }
    }
}

const char *json_pass_escapes(const char *at)
{
    return walk_string(at, NULL, false);
}

str json_unescape(arena *a, str inside)
{
    char *start = arena_bytes(a, inside.size + BLOCK_BYTES), *end = start;
    walk_string(inside.data, &end, false);
    arena_trim(a, end);
    return (str){start, (size_t)(end - start)};
}

const char *json_read_string(const char *quote, char *out, str *text)
{
    char *end = out;
    const char *stop = walk_string(quote + 1, &end, true);
    *text = (str){out, (size_t)(end - out)};
    return *stop == '"' ? stop + 1 : NULL;
}
