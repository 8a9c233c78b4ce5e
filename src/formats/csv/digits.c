/* Reads integers eight digits at a time or, with AVX2, four fields at a time. */
#include "formats/csv/digits.h"

#include "data/swar.h"

#define MOST_BYTES 16

/* The value of the first 1 to 8 bytes at `text`. Sets bits of *faults unless they are digits. */
ALWAYS_INLINE uint64_t parse_word(const char *text, size_t count, uint64_t *faults)
{
    uint64_t digits = (swar_load(text) ^ EACH_BYTE('0')) << (64 - 8 * count); /* leading zeros */
    *faults |= swar_above_nine(digits);
    return swar_number(digits);
}

ALWAYS_INLINE bool parse_field(str field, int64_t largest, int64_t *out)
{
    bool negative = field.data[0] == '-';
    if (field.size <= negative || field.size > MOST_BYTES) return false;
    str text = str_slice(field, negative, field.size);
    uint64_t faults = 0, magnitude = 0;
    if (text.size > 8) {
        magnitude = parse_word(text.data, text.size - 8, &faults) * 100000000;
        text = str_slice(text, text.size - 8, text.size);
    }
    magnitude += parse_word(text.data, text.size, &faults);
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return !faults && magnitude <= (uint64_t)largest;
}

#if defined(__x86_64__)

/* Two fields, one in each half of the vectors. */
typedef struct field_pair {
    __m256i fours;  /* the numbers that each four digits spell, right-aligned */
    __m256i faults; /* not zero where a byte is no digit */
    __m256i minus;  /* the first byte is all ones if it is a minus sign */
} field_pair;

/* Each byte of a half of `sizes` is the size of that half's field. */
SIMD_WIDE_TARGET ALWAYS_INLINE field_pair read_pair(const char *low, const char *high,
                                                    __m256i sizes)
{
    const __m256i first_byte = _mm256_set_epi64x(0, 0xff, 0, 0xff);
    const __m256i from_end = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(-16, -15, -14, -13, -12, -11, -10, -9, -8, -7, -6, -5, -4, -3, -2, -1));
    field_pair pair;
    __m256i text = _mm256_loadu2_m128i((const void *)high, (const void *)low);
    pair.minus = _mm256_and_si256(_mm256_cmpeq_epi8(text, _mm256_set1_epi8('-')), first_byte);
    __m256i digits = _mm256_andnot_si256(pair.minus, _mm256_xor_si256(text, _mm256_set1_epi8('0')));
    /* A shuffle gives zero for a negative index, which supplies the leading zeros. */
    digits = _mm256_shuffle_epi8(digits, _mm256_add_epi8(sizes, from_end));
    pair.faults = _mm256_subs_epu8(digits, _mm256_set1_epi8(9));
    __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    pair.fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
    return pair;
}

/* Reads four fields, and returns a bit for each that it could not. */
SIMD_WIDE_TARGET ALWAYS_INLINE unsigned parse_four(const char *text, const span *fields,
                                                   __m256i largest, int64_t *out)
{
    const __m256i zero = _mm256_setzero_si256(), spans = _mm256_loadu_si256((const void *)fields);
    __m256i sizes = _mm256_srli_epi64(_mm256_sub_epi32(spans, _mm256_slli_epi64(spans, 32)), 32);
    /* Merging these pairs leaves one field in each quarter, in order. */
    field_pair a =
        read_pair(text + fields[0].start, text + fields[2].start, _mm256_shuffle_epi8(sizes, zero));
    field_pair b = read_pair(text + fields[1].start, text + fields[3].start,
                             _mm256_shuffle_epi8(sizes, _mm256_set1_epi8(8)));
    __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(a.fours, b.fours),
                                       _mm256_set1_epi32(1 << 16 | 10000));
    __m256i magnitudes = _mm256_add_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)),
                                          _mm256_srli_epi64(eights, 32));
    __m256i signs = _mm256_cmpgt_epi64(_mm256_unpacklo_epi64(a.minus, b.minus), zero); /* -1 or 0 */
    __m256i numbers = _mm256_sub_epi64(_mm256_xor_si256(magnitudes, signs), signs);
    _mm256_storeu_si256((void *)out, numbers);

    __m256i faults = _mm256_or_si256(_mm256_unpacklo_epi64(a.faults, b.faults),
                                     _mm256_unpackhi_epi64(a.faults, b.faults));
    __m256i is_number = _mm256_and_si256(_mm256_cmpeq_epi64(faults, zero),
                                         _mm256_cmpgt_epi64(_mm256_add_epi64(sizes, signs), zero));
    __m256i is_too_large =
        _mm256_or_si256(_mm256_cmpgt_epi64(sizes, _mm256_set1_epi64x(MOST_BYTES)),
                        _mm256_cmpgt_epi64(magnitudes, largest));
    __m256i is_read = _mm256_andnot_si256(is_too_large, is_number);
    return (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(is_read)) ^ 15;
}

/* `count` is a multiple of four. */
SIMD_WIDE_TARGET static uint32_t parse_wide(const char *text, const span *fields, uint32_t count,
                                            int64_t largest, int64_t *out, uint32_t *missed)
{
    uint32_t missed_count = 0;
    for (uint32_t i = 0; i < count; i += 4) {
        unsigned misses = parse_four(text, fields + i, _mm256_set1_epi64x(largest), out + i);
        if (LIKELY(!(misses | missed_count))) continue; /* after one miss, expect more */
        for (uint32_t j = 0; j < 4; j++) {
            missed[missed_count] = i + j;
            missed_count += misses >> j & 1;
        }
    }
    return missed_count;
}

#endif

uint32_t digits_parse_all(simd_level level, const char *text, const span *fields, uint32_t count,
                          int64_t largest, int64_t *out, uint32_t *missed)
{
    uint32_t done = 0, missed_count = 0;
#if defined(__x86_64__)
    if (level >= SIMD_WIDE) {
        done = count / 4 * 4;
        missed_count = parse_wide(text, fields, done, largest, out, missed);
    }
#endif
    (void)level;
    for (; done < count; done++)
        if (!parse_field(span_text(text, fields[done]), largest, &out[done]))
            missed[missed_count++] = done;
    return missed_count;
}
