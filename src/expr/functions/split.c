/* Cutting text at separators. The pieces are views of the text. */
#include <stdlib.h>

#include "base/chunk.h"
#include "base/utf8.h"
#include "data/java_map.h"
#include "expr/functions/regex_call.h"
#include "expr/functions/text_result.h"

/* ---- SPLIT ---- */

/* All rows of a batch keep their pieces in one column, in row order, which UNNEST passes on. */
static column *new_pieces(call *c, size_t count)
{
    if (count > UINT32_MAX) memory_exhausted();
    column *pieces = ARENA_ARRAY(c->arena, column, 1);
    *pieces = column_new(c->arena, c->expr->type->fields[0].type, (uint32_t)count);
    return pieces;
}

/* __builtin_popcountll is a library call where the processor is not known to count bits. */
static inline uint64_t count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

/* First marks where each piece ends, a bit for each byte, and then makes the pieces. */
static void split_at_byte(call *c, const column *args, selection rows, column *out)
{
    const str *texts = args[0].texts;
    char separator = c->expr->args[1]->literal.as_text.data[0];
    size_t mask_count = rows.count, piece_count = 0;
    FOR_EACH_ROW (row, rows) mask_count += texts[row].size / CHUNK_BLOCK_BYTES;
    uint64_t *masks = ARENA_ARRAY(c->arena, uint64_t, mask_count), *mask = masks;
    FOR_EACH_ROW (row, rows) {
        str text = texts[row];
        for (size_t at = 0; at <= text.size; at += CHUNK_BLOCK_BYTES) {
            size_t left = text.size - at;
            uint64_t ends = chunk_find_in_block(text.data + at, left, separator);
            if (left < CHUNK_BLOCK_BYTES) ends |= (uint64_t)(text.size > 0) << left;
            piece_count += count_bits(ends);
            *mask++ = ends;
        }
    }

    const column *pieces = new_pieces(c, piece_count);
    str *all = pieces->texts, *piece = all;
    FOR_EACH_ROW (row, rows) {
        str text = texts[row], *first = piece;
        const char *start = text.data;
        for (size_t at = 0; at <= text.size; at += CHUNK_BLOCK_BYTES) {
            for (uint64_t ends = *masks++; ends; ends &= ends - 1) {
                const char *end = text.data + at + (unsigned)__builtin_ctzll(ends);
                *piece++ = (str){start, (size_t)(end - start)};
                start = end + 1;
            }
        }
        out->nesteds[row] = (nested){pieces, (uint32_t)(first - all), (uint32_t)(piece - first)};
    }
}

/* The piece at `*at`, which starts at 0. Empty text has none; with no separator, each character is
 * one. */
static bool next_piece(str text, str separator, size_t *at, str *piece)
{
    if (!text.size || *at + !separator.size > text.size) return false;
    size_t end =
        separator.size ? chunk_find(text, separator, *at) : *at + utf8_char_size(text.data[*at]);
    *piece = str_slice(text, *at, MIN(end, text.size));
    *at += piece->size + separator.size;
    return true;
}

static void split(call *c, const column *args, selection rows, column *out)
{
    buffer *found = call_scratch(c);
    column *pieces = new_pieces(c, 0);
    FOR_EACH_ROW (row, rows) {
        size_t first = BUFFER_COUNT(found, str);
        str piece;
        for (size_t at = 0; next_piece(args[0].texts[row], args[1].texts[row], &at, &piece);)
            *BUFFER_PUSH(found, str) = piece;
        if (BUFFER_COUNT(found, str) > UINT32_MAX) memory_exhausted();
        out->nesteds[row] =
            (nested){pieces, (uint32_t)first, (uint32_t)(BUFFER_COUNT(found, str) - first)};
    }
    pieces->texts = arena_copy(c->arena, found->data, found->size);
}

static weir_status resolve_split(call_site *site, weir_error *err)
{
    (void)err;
    static const kernel AT_BYTE = {.per_batch = split_at_byte};
    value separator;
    if (call_site_literal(site, 1, &separator) && separator.as_text.size == 1)
        site->kernel = &AT_BYTE;
    site->type = type_array(site->env->arena, type_simple(TYPE_STRING));
    return WEIR_OK;
}

/* ---- SPLIT_INDEX ---- */

static value piece_between_spaces(str text, int64_t index)
{
    for (size_t start = 0, at = 0; text.size && at <= text.size; at++) {
        if (at < text.size && !memchr(" \t\n\v\f\r", text.data[at], 6)) continue;
        if (index-- == 0) return text_value(str_slice(text, start, at));
        start = at + 1;
    }
    return NULL_VALUE;
}

static value piece_at(str text, str separator, int64_t index)
{
    if (index < 0) return NULL_VALUE;
    if (!separator.size) return piece_between_spaces(text, index);
    str piece;
    for (size_t at = 0; next_piece(text, separator, &at, &piece);)
        if (index-- == 0) return text_value(piece);
    return NULL_VALUE;
}

static void split_index(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) {
        value piece = piece_at(args[0].texts[row], args[1].texts[row], args[2].ints[row]);
        out->texts[row] = piece.as_text;
        out->nulls[row] = piece.is_null;
    }
}

static value split_index_by_code(call *c, const value *args)
{
    (void)c;
    if (args[1].as_int < 1 || args[1].as_int > 255) return NULL_VALUE;
    char separator[UTF8_MAX_BYTES], *end = utf8_write(separator, (int32_t)args[1].as_int);
    return piece_at(args[0].as_text, (str){separator, (size_t)(end - separator)}, args[2].as_int);
}

/* ---- STR_TO_MAP ---- */

typedef struct entry {
    str key;
    value text;
    uint32_t bucket, arrival;
} entry;

/* Whether the match just found, or the next, separates; as in Java, an empty one at the start does
 * not. */
static bool find_separator(call *c, regex_matcher *m, regex_outcome outcome, str text)
{
    if (!call_found(c, outcome)) return false;
    str match = regex_match(m);
    return match.size || match.data != text.data || call_found(c, regex_find_next(m));
}

/* Each entry's key is at first the whole pair. Empty pairs at the end are dropped. */
static uint32_t cut_into_pairs(call *c, const regex *separator, str text, buffer *entries)
{
    if (!text.size) return 0;
    regex_matcher *m = call_matcher(c);
    const char *start = text.data;
    uint32_t kept = 0;
    for (regex_outcome outcome = regex_find(m, separator, text);; outcome = regex_find_next(m)) {
        bool found = find_separator(c, m, outcome, text);
        str match = found ? regex_match(m) : str_slice(text, text.size, text.size);
        uint32_t arrival = (uint32_t)BUFFER_COUNT(entries, entry);
        *BUFFER_PUSH(entries, entry) =
            (entry){{start, (size_t)(match.data - start)}, NULL_VALUE, .arrival = arrival};
        if (match.data > start) kept = arrival + 1;
        if (!found) return kept;
        start = match.data + match.size;
    }
}

static void cut_pair(call *c, const regex *separator, entry *e)
{
    regex_matcher *m = call_matcher(c);
    if (!e->key.size || !find_separator(c, m, regex_find(m, separator, e->key), e->key)) return;
    str match = regex_match(m);
    size_t at = (size_t)(match.data - e->key.data);
    e->text = text_value(str_slice(e->key, at + match.size, e->key.size));
    e->key.size = at;
}

/* Where Java's HashMap keeps a key, which decides the order in which Flink shows a map. */
static uint32_t java_bucket(str key, uint32_t pair_count)
{
    uint32_t hash = java_hash_code(type_simple(TYPE_STRING), text_value(key)), buckets = 2;
    while (buckets / 4 * 3 + (buckets == 2) < pair_count) buckets *= 2;
    return (hash ^ hash >> 16) & (buckets - 1);
}

static int by_bucket(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->bucket != b->bucket) return a->bucket < b->bucket ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static int by_key(const void *left, const void *right)
{
    int order = str_compare(((const entry *)left)->key, ((const entry *)right)->key);
    return order ? order : by_bucket(left, right);
}

/* A key that repeats keeps its first place and its last value. */
static uint32_t merge_repeated_keys(entry *entries, uint32_t count)
{
    if (count < 2) return count;
    qsort(entries, count, sizeof *entries, by_key);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (str_equal(entries[i].key, entries[kept - 1].key))
            entries[kept - 1].text = entries[i].text;
        else
            entries[kept++] = entries[i];
    }
    qsort(entries, kept, sizeof *entries, by_bucket);
    return kept;
}

static value str_to_map(call *c, const value *args)
{
    const regex *between = call_compiled_arg(c, 1, &REGEX_COMPILER, args[1].as_text, true);
    const regex *within = call_compiled_arg(c, 2, &REGEX_COMPILER, args[2].as_text, true);
    if (!between || !within) return NULL_VALUE;
    buffer *found = call_scratch(c);
    uint32_t count = cut_into_pairs(c, between, args[0].as_text, found);
    entry *entries = BUFFER_ITEMS(found, entry);
    for (uint32_t i = 0; i < count && !c->ev->failed[c->row]; i++) {
        cut_pair(c, within, &entries[i]);
        entries[i].bucket = java_bucket(entries[i].key, count);
    }
    count = merge_repeated_keys(entries, count);
    column *parts = column_new_parts(c->arena, c->expr->type, count);
    for (uint32_t i = 0; i < count; i++) {
        column_set(&parts[0], i, text_value(entries[i].key));
        column_set(&parts[1], i, entries[i].text);
    }
    return (value){.as_nested = {parts, 0, count}};
}

static weir_status resolve_str_to_map(call_site *site, weir_error *err)
{
    call_site_default(site, 1, TYPE_STRING, text_value(STR(",")));
    call_site_default(site, 2, TYPE_STRING, text_value(STR("=")));
    site->type = type_map(site->env->arena, type_simple(TYPE_STRING), type_simple(TYPE_STRING));
    TRY(call_site_compile(site, 1, &REGEX_COMPILER, err));
    return call_site_compile(site, 2, &REGEX_COMPILER, err);
}

const function SPLIT_FUNCTIONS[] = {
    {"SPLIT", "ss", PER_BATCH(split), resolve_split},
    {"SPLIT_INDEX", "ssi", TYPE_STRING, WITH_KERNEL(.per_batch = split_index, .makes_nulls = true)},
    {"SPLIT_INDEX", "sii", TYPE_STRING, PER_ROW(split_index_by_code)},
    {"STR_TO_MAP", "s|ss", PER_ROW(str_to_map), resolve_str_to_map},
    {0},
};
