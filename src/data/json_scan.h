/* The tokens of JSON, read straight from one line of text.
 *
 * A line ends in a newline, after which JSON_PADDING_BYTES more may be read. A newline is neither
 * space nor part of any token here, so nothing runs past it: there are no bounds to check, and
 * nothing on one line can affect the next. Each `skip` returns the end of what starts at `at`, or
 * NULL if that is malformed. Whether the text is UTF-8 is for the caller to check. */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/arena.h"
#include "data/swar.h"

#define JSON_PADDING_BYTES 32

/* A copy that can be scanned. Newlines within it become returns, which mean the same in JSON. */
const char *json_line_copy(arena *a, str text);

static inline const char *json_skip_space(const char *at)
{
    while (UNLIKELY((unsigned char)*at <= ' ') && (*at == ' ' || *at == '\t' || *at == '\r')) at++;
    return at;
}

/* The next quote, backslash or control character. */
static inline const char *json_find_special(const char *at)
{
#ifdef __SSE2__
    for (;; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)), bytes);
        __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        unsigned found = (unsigned)_mm_movemask_epi8(_mm_or_si128(controls, marks));
        if (LIKELY(found)) return at + (unsigned)__builtin_ctz(found);
    }
#else
    for (;; at += 8) {
        uint64_t word = swar_load(at);
        uint64_t found = swar_below(word, ' ') | swar_equal(word, '"') | swar_equal(word, '\\');
        if (found) return at + swar_first(found);
    }
#endif
}

/* From the first special character inside a string, goes on to its closing quote, or else to what
 * is wrong with it. */
const char *json_pass_escapes(const char *at);

static inline const char *json_skip_string(const char *at, bool *has_escapes)
{
    at = json_find_special(at + 1);
    *has_escapes = *at != '"';
    if (UNLIKELY(*has_escapes) && *(at = json_pass_escapes(at)) != '"') return NULL;
    return at + 1;
}

/* The text of a well-formed string, given what is between its quotes in a line. As in Flink, half
 * of a surrogate pair becomes a question mark. */
str json_unescape(arena *a, str inside);

/* Skips and unescapes in one pass, for which half a pair is malformed. `out` has room for the rest
 * of the line and JSON_PADDING_BYTES. */
const char *json_read_string(const char *quote, char *out, str *text);

/* One or more. Numbers differ in length, so a loop over single digits would often be mispredicted.
 */
static inline const char *json_skip_digits(const char *at)
{
    if (UNLIKELY(!is_digit(*at))) return NULL;
    for (;; at += 8) {
        uint64_t others = swar_above_nine(swar_load(at) ^ EACH_BYTE('0'));
        if (LIKELY(others)) return at + swar_first(others);
    }
}

static inline const char *json_skip_number(const char *at)
{
    const char *first = at + (*at == '-');
    at = json_skip_digits(first);
    if (UNLIKELY(!at || (*first == '0' && at - first > 1))) return NULL;
    if (*at == '.' && !(at = json_skip_digits(at + 1))) return NULL;
    if (LIKELY((*at | 0x20) != 'e')) return at;
    return json_skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
}

/* Anything but an object or an array. */
ALWAYS_INLINE const char *json_skip_scalar(const char *at)
{
    bool has_escapes;
    if (*at == '"') return json_skip_string(at, &has_escapes);
    if (*at < 'f') return json_skip_number(at);
    if (memcmp(at, "true", 4) == 0 || memcmp(at, "null", 4) == 0) return at + 4;
    return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

static inline bool json_opens(char first)
{
    return first == '{' || first == '[';
}
