/* The vector scanner: finds the ends of CSV fields, 64 bytes at a time, as bits of a word.
 *
 *   text      1,"a,""b",x\n
 *   quotes    ..1..11.1...
 *   inside    ..111.11....     the running parity of the quotes
 *   ends      .1.......1.1     separators and newlines that are not inside
 *
 * Parity is right only while each quote that opens follows an end or a quote, and each that closes
 * comes before one. The scan stops where that fails. */
#include "base/simd.h"
#include "formats/csv/csv.h"

/* What one block tells the next. Each but the first is a lowest bit. */
typedef struct carries {
    uint64_t inside; /* all ones, or none */
    uint64_t after_end, after_closer, after_closer_return;
} carries;

/* Bit i of the result is the parity of bits 0 to i. */
typedef uint64_t parity_fn(uint64_t bits);

ALWAYS_INLINE uint64_t parity_by_shifts(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* The places just after `bits`. */
ALWAYS_INLINE uint64_t following(uint64_t bits, uint64_t *carry)
{
    uint64_t shifted = bits << 1 | *carry;
    *carry = bits >> 63;
    return shifted;
}

/* Removes the quoted places from `ends`, and returns those where the quoting is irregular. */
ALWAYS_INLINE uint64_t apply_quotes(parity_fn *running_parity, uint64_t quotes, uint64_t returns,
                                    uint64_t newlines, uint64_t *ends, uint64_t *doubled,
                                    carries *carry)
{
    uint64_t inside = running_parity(quotes) ^ carry->inside;
    carry->inside = -(inside >> 63);
    *ends &= ~inside;
    uint64_t after_end = *ends << 1 | carry->after_end;
    uint64_t after_closer = following(quotes & ~inside, &carry->after_closer);
    uint64_t after_return = following(after_closer & returns, &carry->after_closer_return);
    *doubled |= after_closer & quotes;
    return (quotes & inside & ~(after_end | after_closer)) |
           (after_closer & ~(*ends | quotes | returns)) | (after_return & ~newlines);
}

/* Where a scan has got to. */
typedef struct cursor {
    uint32_t *marks, *line_ends;
    uint32_t mark_count, line_count;
    uint32_t usual_count; /* of marks in a block */
} cursor;

/* Stores the marks and line ends of the block at `at`, and may leave scraps after them. */
typedef void store_fn(cursor *to, uint32_t at, uint64_t ends, uint64_t newlines);

/* The stores go in groups, whether or not the bits exist. Using as many groups as the densest block
 * so far makes the loop's branch predictable. */
ALWAYS_INLINE void store_bit_by_bit(cursor *to, uint32_t at, uint64_t ends, uint64_t newlines)
{
    enum { MOST_USUAL_MARKS = 24 };
    uint32_t *next = to->line_ends + to->line_count;
    do {
        for (int i = 0; i < 2; i++, newlines &= newlines - 1)
            *next++ = to->mark_count + __builtin_popcountll(ends & (newlines - 1) & ~newlines);
    } while (newlines);

    uint32_t count = __builtin_popcountll(ends);
    to->usual_count = MAX(MIN(to->usual_count, MOST_USUAL_MARKS), count);
    next = to->marks + to->mark_count;
    const uint32_t *enough = next + to->usual_count;
    do {
        *next++ = at + bits_take(&ends);
        *next++ = at + bits_take(&ends);
        *next++ = at + bits_take(&ends);
        *next++ = at + bits_take(&ends);
    } while (next < enough);
}

ALWAYS_INLINE uint32_t scan_blocks(match_fn *match, parity_fn *parity, store_fn *store,
                                   const csv_syntax *syntax, str text, uint32_t at, csv_scan *scan)
{
    const csv_syntax s = *syntax;
    const uint32_t line_limit = scan->line_limit, mark_limit = scan->mark_limit;
    const char separator = s.separator.data[0];
    const uint64_t quotes_count = s.quote == CSV_NO_BYTE ? 0 : UINT64_MAX;
    const bool has_specials = s.escape != CSV_NO_BYTE || s.allows_comments;
    carries carry = {.after_end = 1};
    uint64_t any_quotes = 0, any_returns = 0, doubled = 0;
    cursor to = {.marks = scan->marks, .line_ends = scan->line_ends};

    for (uint64_t irregular = 0;
         !irregular && to.line_count < line_limit && to.mark_count < mark_limit;
         at += SIMD_BLOCK_BYTES) {
        const char *block = text.data + at;
        uint64_t newlines = match(block, '\n'), ends = match(block, separator) | newlines;
        uint64_t quotes = match(block, (char)s.quote) & quotes_count;
        uint64_t returns = match(block, '\r');
        any_quotes |= quotes;
        any_returns |= returns;
        if (any_quotes)
            irregular = apply_quotes(parity, quotes, returns, newlines, &ends, &doubled, &carry);
        carry.after_end = ends >> 63;
        if (UNLIKELY(has_specials)) {
            if (s.escape != CSV_NO_BYTE) irregular |= match(block, (char)s.escape);
            if (s.allows_comments) irregular |= match(block, '#');
        }
        if (UNLIKELY(irregular || text.size - at < SIMD_BLOCK_BYTES)) {
            irregular |= ~bits_within(text.size - at);
            ends &= (irregular - 1) & ~irregular;
        }
        newlines &= ends;

        store(&to, at, ends, newlines);
        to.mark_count += __builtin_popcountll(ends);
        to.line_count += __builtin_popcountll(newlines);
    }
    scan->saw_quote = any_quotes != 0;
    scan->saw_doubled_quote = doubled != 0;
    scan->saw_return = any_returns != 0;
    return MIN(to.line_count, line_limit);
}

static uint32_t scan_baseline(const csv_syntax *syntax, str text, uint32_t from, csv_scan *scan)
{
    return scan_blocks(match_baseline, parity_by_shifts, store_bit_by_bit, syntax, text, from,
                       scan);
}

#if defined(__x86_64__)

SIMD_WIDE_TARGET ALWAYS_INLINE uint64_t parity_by_product(uint64_t bits)
{
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

SIMD_WIDE_TARGET static uint32_t scan_wide(const csv_syntax *syntax, str text, uint32_t from,
                                           csv_scan *scan)
{
    return scan_blocks(match_wide, parity_by_product, store_bit_by_bit, syntax, text, from, scan);
}

SIMD_WIDEST_TARGET ALWAYS_INLINE void store_compressed(cursor *to, uint32_t at, uint64_t ends,
                                                       uint64_t newlines)
{
    bits_store_widest(to->marks + to->mark_count, at, ends);
    bits_store_widest(to->line_ends + to->line_count, to->mark_count, _pext_u64(newlines, ends));
}

SIMD_WIDEST_TARGET static uint32_t scan_widest(const csv_syntax *syntax, str text, uint32_t from,
                                               csv_scan *scan)
{
    return scan_blocks(match_widest, parity_by_product, store_compressed, syntax, text, from, scan);
}

#endif

csv_scanner *csv_scanner_for(simd_level level)
{
#if defined(__x86_64__)
    if (level != SIMD_BASELINE) return level == SIMD_WIDEST ? scan_widest : scan_wide;
#endif
    (void)level;
    return scan_baseline;
}
