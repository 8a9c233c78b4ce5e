/* The newline scanners, for each kind of processor. */
#include "formats/lines.h"

#include "formats/simd.h"

ALWAYS_INLINE size_t count(match_fn *match, str text)
{
    size_t total = 0, at = 0;
    for (; at + SIMD_BLOCK_BYTES < text.size; at += SIMD_BLOCK_BYTES)
        total += __builtin_popcountll(match(text.data + at, '\n'));
    return total + __builtin_popcountll(match(text.data + at, '\n') & bits_within(text.size - at));
}

SIMD_WIDE_TARGET static size_t count_wide(str text)
{
    return count(match_wide, text);
}

size_t lines_count(str text)
{
    if (!text.size) return 0;
    return simd_has_wide() ? count_wide(text) : count(match_baseline, text);
}

ALWAYS_INLINE uint32_t split(match_fn *match, str text, str *lines, uint32_t limit)
{
    /* First each line's size holds the place of its newline. Storing two at a time, whether or not
     * they exist, spares a branch that could not be predicted. */
    uint32_t found = 0;
    for (size_t at = 0; at < text.size && found < limit; at += SIMD_BLOCK_BYTES) {
        uint64_t newlines = match(text.data + at, '\n') & bits_within(text.size - at);
        str *next = lines + found;
        found += __builtin_popcountll(newlines);
        do {
            next++->size = at + bits_take(&newlines);
            next++->size = at + bits_take(&newlines);
        } while (newlines);
    }
    found = MIN(found, limit);
    size_t start = 0;
    for (uint32_t i = 0; i < found; i++) {
        size_t end = lines[i].size;
        lines[i] = str_slice(text, start, end);
        start = end + 1;
    }
    return found;
}

SIMD_WIDE_TARGET static uint32_t split_wide(str text, str *lines, uint32_t limit)
{
    return split(match_wide, text, lines, limit);
}

uint32_t lines_split(str text, str *lines, uint32_t limit)
{
    return simd_has_wide() ? split_wide(text, lines, limit)
                           : split(match_baseline, text, lines, limit);
}
