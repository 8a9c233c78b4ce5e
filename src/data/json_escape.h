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

static inline chunk json_mark_special(chunk bytes)
{
    return ((bytes & -' ') == 0) | (bytes == '"') | (bytes == '\\');
}

ALWAYS_INLINE char *json_escape(char *out, str text)
{
    for (;;) {
        chunk bytes = chunk_load(text.data, text.size);
        chunk_store(out, bytes);
        unsigned special = chunk_mask(json_mark_special(bytes), text.size);
        if (LIKELY(!special && text.size <= CHUNK_BYTES)) return out + text.size;
        size_t plain = (size_t)__builtin_ctz(special | 1U << CHUNK_BYTES);
        out = special ? json_escape_byte(out + plain, text.data[plain]) : out + plain;
        text = str_slice(text, plain + (special != 0), text.size);
    }
}

#ifdef __x86_64__
/* Puts a backslash before each of the bytes, and squeezes out those that `marks` does not ask for.
 */
SIMD_WIDEST_TARGET ALWAYS_INLINE char *json_add_backslashes(char *out, __m256i bytes,
                                                            uint32_t within, uint32_t marks)
{
    const uint64_t firsts = UINT64_C(0x5555555555555555);
    __m512i pairs =
        _mm512_or_si512(_mm512_slli_epi16(_mm512_cvtepu8_epi16(bytes), 8), _mm512_set1_epi16('\\'));
    uint64_t kept = _pdep_u64(marks, firsts) | _pdep_u64(within, ~firsts);
    _mm512_storeu_si512(out, _mm512_mask_compress_epi8(pairs, kept, pairs));
    return out + __builtin_popcountll(kept);
}

SIMD_WIDEST_TARGET ALWAYS_INLINE char *json_escape_widest(char *out, str text)
{
    for (;; text = str_slice(text, SIMD_BLOCK_BYTES, text.size)) {
        size_t size = MIN(text.size, SIMD_BLOCK_BYTES);
        uint64_t within = _bzhi_u64(UINT64_MAX, (unsigned)size);
        __m512i bytes = _mm512_maskz_loadu_epi8(within, text.data);
        if (UNLIKELY(_mm512_mask_cmplt_epu8_mask(within, bytes, _mm512_set1_epi8(' '))))
            return json_escape(out, text);
        uint64_t marks = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')) |
                         _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\'));
        if (LIKELY(!marks && size == text.size)) {
            _mm512_storeu_si512(out, bytes);
            return out + size;
        }
        out = json_add_backslashes(out, _mm512_castsi512_si256(bytes), (uint32_t)within,
                                   (uint32_t)marks);
        out = json_add_backslashes(out, _mm512_extracti64x4_epi64(bytes, 1),
                                   (uint32_t)(within >> 32), (uint32_t)(marks >> 32));
        if (size == text.size) return out;
    }
}
#else
#define json_escape_widest json_escape
#endif
