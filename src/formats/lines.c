/* The newline scanners, for each kind of processor. */
#include "formats/lines.h"

#include "base/simd.h"
#include "data/batch.h"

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

SIMD_WIDEST_TARGET static size_t count_widest(str text)
{
    return count(match_widest, text);
}

size_t lines_count(str text)
{
    if (!text.size) return 0;
    switch (simd_best_level()) {
    case SIMD_WIDEST: return count_widest(text);
    case SIMD_WIDE: return count_wide(text);
    default: return count(match_baseline, text);
    }
}

ALWAYS_INLINE uint32_t split(match_fn *match, bits_store_fn *store, str text, str *lines,
                             uint32_t limit)
{
    assert(limit <= BATCH_MAX_ROWS && text.size < UINT32_MAX);
    uint32_t ends[BATCH_MAX_ROWS + SIMD_BLOCK_BYTES], found = 0;
    for (size_t at = 0; at < text.size && found < limit; at += SIMD_BLOCK_BYTES) {
        uint64_t newlines = match(text.data + at, '\n');
        store(ends + found, (uint32_t)at, newlines);
        found += __builtin_popcountll(newlines);
    }
    while (found && ends[found - 1] >= text.size) found--; /* in the padding */
    found = MIN(found, limit);
    for (size_t i = 0, start = 0; i < found; start = ends[i++] + 1)
        lines[i] = str_slice(text, start, ends[i]);
    return found;
}

SIMD_WIDE_TARGET static uint32_t split_wide(str text, str *lines, uint32_t limit)
{
    return split(match_wide, bits_store, text, lines, limit);
}

SIMD_WIDEST_TARGET static uint32_t split_widest(str text, str *lines, uint32_t limit)
{
    return split(match_widest, bits_store_widest, text, lines, limit);
}

uint32_t lines_split(str text, str *lines, uint32_t limit)
{
    switch (simd_best_level()) {
    case SIMD_WIDEST: return split_widest(text, lines, limit);
    case SIMD_WIDE: return split_wide(text, lines, limit);
    default: return split(match_baseline, bits_store, text, lines, limit);
    }
}

uint32_t lines_take(str *rest, bool at_end, str *lines, uint32_t limit)
{
    uint32_t count = lines_split(*rest, lines, limit);
    size_t used =
        count ? (size_t)(lines[count - 1].data - rest->data) + lines[count - 1].size + 1 : 0;
    if (at_end && count < limit && used < rest->size) {
        lines[count++] = str_slice(*rest, used, rest->size);
        used = rest->size;
    }
    *rest = str_slice(*rest, used, rest->size);
    for (str *line = lines; line < lines + count; line++)
        line->size -= line->size && line->data[line->size - 1] == '\r';
    return count;
}
