/* Finds a byte in a block of 64, with the best instructions that the processor has.
 *
 * A scanner is written once, as an inlined function that takes a `match_fn`, and stamped out with
 * match_baseline, under SIMD_WIDE_TARGET with match_wide and, where that pays, under
 * SIMD_WIDEST_TARGET with match_widest. simd_best_level() picks one. */
#pragma once

#include "base/common.h"

#define SIMD_BLOCK_BYTES 64

typedef enum simd_level { SIMD_BASELINE, SIMD_WIDE, SIMD_WIDEST } simd_level;

/* Bit i of the result says whether block[i] is `byte`. */
typedef uint64_t match_fn(const char *block, char byte);

#if defined(__x86_64__)
#include <immintrin.h>

#define SIMD_WIDE_TARGET __attribute__((target("avx2,bmi,pclmul,popcnt")))

SIMD_WIDE_TARGET static inline uint64_t match_wide(const char *block, char byte)
{
    const __m256i *halves = (const void *)block, wanted = _mm256_set1_epi8(byte);
    uint64_t low =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted));
    uint64_t high =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted));
    return low | high << 32;
}

#define SIMD_WIDEST_TARGET __attribute__((target("avx512bw,avx512vbmi2,bmi,bmi2,pclmul,popcnt")))

static inline simd_level simd_best_level(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("pclmul"))
        return SIMD_BASELINE;
    bool has_widest = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2") &&
                      __builtin_cpu_supports("bmi2");
    return has_widest ? SIMD_WIDEST : SIMD_WIDE;
}

SIMD_WIDEST_TARGET static inline uint64_t match_widest(const char *block, char byte)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
}

/* Stores `base` plus the number of each set bit, sixteen at a time. */
SIMD_WIDEST_TARGET ALWAYS_INLINE void bits_store_widest(uint32_t *into, uint32_t base,
                                                        uint64_t bits)
{
    const __m512i byte_numbers = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    /* The form that zeroes the rest waits for its register's old value on AMD's processors. */
    __m512i places = _mm512_mask_compress_epi8(byte_numbers, bits, byte_numbers);
    const uint32_t *end = into + __builtin_popcountll(bits);
    do {
        __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(into, _mm512_add_epi32(widened, _mm512_set1_epi32((int)base)));
        places = _mm512_alignr_epi32(places, places, 4);
        into += 16;
    } while (UNLIKELY(into < end));
}

static inline uint64_t match_quarter(const char *quarter, char byte)
{
    __m128i bytes = _mm_loadu_si128((const void *)quarter);
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

static inline uint64_t match_baseline(const char *block, char byte)
{
    return match_quarter(block, byte) | match_quarter(block + 16, byte) << 16 |
           match_quarter(block + 32, byte) << 32 | match_quarter(block + 48, byte) << 48;
}

#else

#define SIMD_WIDE_TARGET
#define SIMD_WIDEST_TARGET
#define match_wide match_baseline
#define match_widest match_baseline
#define bits_store_widest bits_store

static inline simd_level simd_best_level(void)
{
    return SIMD_BASELINE;
}

#if defined(__aarch64__)
#include <arm_neon.h>

static inline uint64_t match_baseline(const char *block, char byte)
{
    /* Each byte that matches keeps its own bit, and three rounds of pairwise sums pack them. */
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t found[4];
    for (int i = 0; i < 4; i++) {
        uint8x16_t bytes = vld1q_u8((const uint8_t *)block + 16 * i);
        found[i] = vandq_u8(vceqq_u8(bytes, vdupq_n_u8((uint8_t)byte)), bits);
    }
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#else

static inline uint64_t match_baseline(const char *block, char byte)
{
    uint64_t found = 0;
    for (int i = 0; i < SIMD_BLOCK_BYTES; i++) found |= (uint64_t)(block[i] == byte) << i;
    return found;
}

#endif
#endif

/* The bits of a block that lie within the `left` bytes which remain of a text. */
static inline uint64_t bits_within(size_t left)
{
    return left >= SIMD_BLOCK_BYTES ? UINT64_MAX : (UINT64_C(1) << left) - 1;
}

/* Removes the lowest set bit and returns its number, or some number if there is none. */
ALWAYS_INLINE uint32_t bits_take(uint64_t *bits)
{
    uint32_t lowest = (uint32_t)__builtin_ctzll(*bits | UINT64_C(1) << 63);
    *bits &= *bits - 1;
    return lowest;
}

/* Stores `base` plus the number of each set bit, and may leave up to 16 scraps after them. */
typedef void bits_store_fn(uint32_t *into, uint32_t base, uint64_t bits);

/* Two at a time, whether or not they exist, which spares a branch that could not be predicted. */
ALWAYS_INLINE void bits_store(uint32_t *into, uint32_t base, uint64_t bits)
{
    do {
        *into++ = base + bits_take(&bits);
        *into++ = base + bits_take(&bits);
    } while (bits);
}
