/* Escapes the inside of a JSON string, a vector at a time. A writer is stamped out with
 * json_escape and, under SIMD_WIDEST_TARGET, with json_escape_widest. */
#pragma once

#include "base/chunk.h"
#include "base/simd.h"

/* One byte becomes at most this many. */
#define JSON_ESCAPE_GROWTH 6

/* Needs room for the text at its most grown, and SIMD_BLOCK_BYTES more. Returns the end. */
typedef char *json_escape_fn(char *out, str text);

/* A quote, a backslash or a control character. Returns the end. */
static inline char *json_escape_byte(char *out, char byte)
{
    static const char LETTERS[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char HEX[] = "0123456789ABCDEF";
    char letter = LETTERS[(unsigned char)byte];
    out[0] = '\\';
    out[1] = letter;
    if (LIKELY(letter)) return out + 2;
    memcpy(out + 1, (char[]){'u', '0', '0', HEX[byte >> 4], HEX[byte & 15]}, 5);
    return out + 6;
}

/* Copies one vector of the text, and marks the bytes in it that need an escape. */
typedef uint64_t json_copy_fn(char *out, str text);

ALWAYS_INLINE char *json_escape_by(json_copy_fn *copy, size_t width, char *out, str text)
{
    for (;;) {
        uint64_t special = copy(out, text);
        if (LIKELY(!special && text.size <= width)) return out + text.size;
        size_t plain = special ? (size_t)__builtin_ctzll(special) : width;
        out = special ? json_escape_byte(out + plain, text.data[plain]) : out + plain;
        text = str_slice(text, plain + (special != 0), text.size);
    }
}

static inline chunk json_mark_special(chunk bytes)
{
    return ((bytes & -' ') == 0) | (bytes == '"') | (bytes == '\\');
}

ALWAYS_INLINE uint64_t json_copy_chunk(char *out, str text)
{
    chunk bytes = chunk_load(text.data, text.size);
    chunk_store(out, bytes);
    return chunk_mask(json_mark_special(bytes), text.size);
}

ALWAYS_INLINE char *json_escape(char *out, str text)
{
    return json_escape_by(json_copy_chunk, CHUNK_BYTES, out, text);
}

#ifdef __x86_64__
SIMD_WIDEST_TARGET ALWAYS_INLINE uint64_t json_copy_widest(char *out, str text)
{
    uint64_t within = _bzhi_u64(UINT64_MAX, (unsigned)MIN(text.size, SIMD_BLOCK_BYTES));
    __m512i bytes = _mm512_maskz_loadu_epi8(within, text.data);
    _mm512_storeu_si512(out, bytes);
    return _mm512_mask_cmplt_epu8_mask(within, bytes, _mm512_set1_epi8(' ')) |
           _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
           _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\'));
}

SIMD_WIDEST_TARGET ALWAYS_INLINE char *json_escape_widest(char *out, str text)
{
    return json_escape_by(json_copy_widest, SIMD_BLOCK_BYTES, out, text);
}
#else
#define json_escape_widest json_escape
#endif
