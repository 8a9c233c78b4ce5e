/* Sixteen bytes of text at a time, in the vector registers that every 64-bit processor has. */
#pragma once

#include "base/str.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define CHUNK_BYTES 16
#define SMALLEST_PAGE_BYTES 4096

/* Signed, so bytes outside ASCII are negative. A comparison gives -1 where it holds. */
typedef signed char chunk __attribute__((vector_size(CHUNK_BYTES), aligned(1), may_alias));

/* The first bytes of the `size` at `data`, followed by anything. Reading past the end of short text
 * is harmless within its page, and saves a loop whose length the processor cannot predict. */
__attribute__((no_sanitize("address", "thread"))) static inline chunk chunk_load(const char *data,
                                                                                 size_t size)
{
    size_t in_page = (uintptr_t)data % SMALLEST_PAGE_BYTES;
    if (LIKELY(size && in_page <= SMALLEST_PAGE_BYTES - CHUNK_BYTES)) return *(const chunk *)data;
    chunk copy = {0};
    if (size) memcpy(&copy, data, MIN(size, CHUNK_BYTES));
    return copy;
}

static inline void chunk_store(char *out, chunk bytes)
{
    memcpy(out, &bytes, CHUNK_BYTES);
}

/* Bit i is set if byte i is negative and i is below `size`. */
static inline unsigned chunk_mask(chunk bytes, size_t size)
{
#ifdef __SSE2__
    unsigned mask = (unsigned)_mm_movemask_epi8((__m128i)bytes);
#else
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    unsigned mask = 0;
    for (int i = 0; i < 2; i++) /* the product gathers the top bits in its top byte */
        mask |= (unsigned)((halves[i] & 0x8080808080808080) * 0x0002040810204081 >> 56) << (8 * i);
#endif
    return mask & ((1U << MIN(size, CHUNK_BYTES)) - 1);
}

#define CHUNK_BLOCK_BYTES 64

/* Bit i is set if `wanted` is byte i of the `size` at `data`, for the first CHUNK_BLOCK_BYTES. */
__attribute__((no_sanitize("address", "thread"))) static inline uint64_t
chunk_find_in_block(const char *data, size_t size, char wanted)
{
    char copy[CHUNK_BLOCK_BYTES];
    if (!size) return 0;
    if (UNLIKELY((uintptr_t)data % SMALLEST_PAGE_BYTES > SMALLEST_PAGE_BYTES - CHUNK_BLOCK_BYTES))
        data = memcpy(memset(copy, 0, sizeof copy), data, MIN(size, CHUNK_BLOCK_BYTES));
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int at = 0; at < CHUNK_BLOCK_BYTES; at += CHUNK_BYTES)
        mask |=
            (uint64_t)chunk_mask(*(const chunk *)(data + at) == (signed char)wanted, CHUNK_BYTES)
            << at;
    return size < CHUNK_BLOCK_BYTES ? mask & ((UINT64_C(1) << size) - 1) : mask;
}

/* Marks the bytes from `low` to `high`, which are ASCII. */
static inline chunk chunk_between(chunk bytes, signed char low, signed char high)
{
    return (bytes >= low) & (bytes <= high);
}

/* Copies text and returns its end. It may spoil the CHUNK_BYTES after that. */
static inline char *chunk_copy(char *out, str text)
{
    if (text.size <= CHUNK_BYTES)
        chunk_store(out, chunk_load(text.data, text.size));
    else
        memcpy(out, text.data, text.size);
    return out + text.size;
}

/* str_equal, with no call for short text. */
static inline bool chunk_equal(str a, str b)
{
    if (a.size != b.size) return false;
    if (a.size > CHUNK_BYTES) return memcmp(a.data, b.data, a.size) == 0;
    return !chunk_mask(chunk_load(a.data, a.size) != chunk_load(b.data, a.size), a.size);
}

static inline bool chunk_all_ascii(str text)
{
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES)
        if (chunk_mask(chunk_load(text.data + at, text.size - at), text.size - at)) return false;
    return true;
}

/* The offset of the first `needle` at or after `from`, or SIZE_MAX. */
static inline size_t chunk_find(str text, str needle, size_t from)
{
    if (from > text.size || needle.size > text.size - from) return SIZE_MAX;
    if (!needle.size) return from;
    size_t starts = text.size - needle.size + 1, last = needle.size - 1;
    if (needle.size > CHUNK_BYTES) { /* memmem is slow to start, but linear whatever the text */
        const char *found = memmem(text.data + from, text.size - from, needle.data, needle.size);
        return found ? (size_t)(found - text.data) : SIZE_MAX;
    }
    for (size_t at = from; at < starts; at += CHUNK_BYTES) {
        chunk firsts = chunk_load(text.data + at, starts - at) == (signed char)needle.data[0];
        chunk lasts =
            chunk_load(text.data + at + last, starts - at) == (signed char)needle.data[last];
        for (unsigned mask = chunk_mask(firsts & lasts, starts - at); mask; mask &= mask - 1) {
            size_t found = at + (size_t)__builtin_ctz(mask);
            if (last < 2 || memcmp(text.data + found, needle.data, last) == 0) return found;
        }
    }
    return SIZE_MAX;
}
