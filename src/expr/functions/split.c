/* Cutting text at separators. The pieces are views of the text. */
#include "base/chunk.h"
#include "base/utf8.h"
#include "data/java_map.h"
#include "expr/functions/regex_call.h"
#include "expr/functions/text_result.h"
#include "expr/value_set.h"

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
        if (at < text.size && !char_is_one_of(text.data[at], " \t\n\v\f\r")) continue;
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
} entry;

/* Searches one text for a regex or, which is much quicker, for a character that means itself. */
typedef struct separator_search {
    const regex *re;
    str source, text;
    str match; /* the latest; its data is NULL before the first */
} separator_search;

static bool is_plain_character(str source)
{
    return source.size == 1 && !char_is_one_of(source.data[0], "\\^$.|?*+()[]{}");
}

/* As in Java, an empty match at the start does not separate. */
static bool find_separator(call *c, separator_search *s)
{
    if (is_plain_character(s->source)) {
        size_t from = s->match.data ? (size_t)(s->match.data - s->text.data) + 1 : 0;
        size_t at = chunk_find(s->text, s->source, from);
        if (at != SIZE_MAX) s->match = str_slice(s->text, at, at + 1);
        return at != SIZE_MAX;
    }
    regex_matcher *m = call_matcher(c);
    if (!call_found(c, s->match.data ? regex_find_next(m) : regex_find(m, s->re, s->text)))
        return false;
    s->match = regex_match(m);
    return s->match.size || s->match.data != s->text.data || find_separator(c, s);
}

/* Each entry's key is at first the whole pair. Empty pairs at the end are dropped. */
static uint32_t cut_into_pairs(call *c, separator_search s, buffer *entries)
{
    if (!s.text.size) return 0;
    const char *start = s.text.data;
    for (uint32_t arrival = 0, kept = 0;; arrival++) {
        bool found = find_separator(c, &s);
        const char *end = found ? s.match.data : s.text.data + s.text.size;
        *BUFFER_PUSH(entries, entry) = (entry){{start, (size_t)(end - start)}, NULL_VALUE};
        if (end > start) kept = arrival + 1;
        if (!found) return kept;
        start = end + s.match.size;
    }
}

static void cut_pair(call *c, separator_search s, entry *e)
{
    if (!e->key.size || !find_separator(c, &s)) return;
    size_t at = (size_t)(s.match.data - e->key.data);
    e->text = text_value(str_slice(e->key, at + s.match.size, e->key.size));
    e->key.size = at;
}

/* Where Java's HashMap keeps a key, which decides the order in which Flink shows a map. */
static uint32_t java_bucket(value key, uint32_t buckets)
{
    uint32_t hash = java_hash_code(type_simple(TYPE_STRING), key);
    return (hash ^ hash >> 16) & (buckets - 1);
}

/* Puts the entries in that order. A key that repeats keeps its first place and its last value. */
static nested make_map(call *c, const entry *entries, uint32_t count)
{
    uint32_t buckets = 2;
    while (buckets / 4 * 3 + (buckets == 2) < count) buckets *= 2;
    uint32_t *starts = ARENA_NEW(c->arena, uint32_t, buckets + 1);
    uint32_t *homes = ARENA_ARRAY(c->arena, uint32_t, count);
    value *texts = ARENA_ARRAY(c->arena, value, count);
    value_set keys = value_set_new(c->arena, type_simple(TYPE_STRING), count);
    for (uint32_t i = 0; i < count; i++)
        texts[value_set_add(&keys, text_value(entries[i].key))] = entries[i].text;
    for (uint32_t i = 0; i < keys.count; i++) {
        homes[i] = java_bucket(keys.members[i], buckets);
        starts[homes[i] + 1]++;
    }
    for (uint32_t i = 1; i < buckets; i++) starts[i] += starts[i - 1];
    column *parts = column_new_parts(c->arena, c->expr->type, keys.count);
    for (uint32_t i = 0; i < keys.count; i++) {
        uint32_t at = starts[homes[i]]++;
        column_set(&parts[0], at, keys.members[i]);
        column_set(&parts[1], at, texts[i]);
    }
    return (nested){parts, 0, keys.count};
}

static value str_to_map(call *c, const value *args)
{
    const regex *between = call_compiled_arg(c, 1, &REGEX_COMPILER, args[1].as_text, true);
    const regex *within = call_compiled_arg(c, 2, &REGEX_COMPILER, args[2].as_text, true);
    if (!between || !within) return NULL_VALUE;
    buffer *found = call_scratch(c);
    uint32_t count = cut_into_pairs(
        c, (separator_search){between, args[1].as_text, .text = args[0].as_text}, found);
    entry *entries = BUFFER_ITEMS(found, entry);
    for (uint32_t i = 0; i < count && !c->ev->failed[c->row]; i++)
        cut_pair(c, (separator_search){within, args[2].as_text, .text = entries[i].key},
                 &entries[i]);
    return (value){.as_nested = make_map(c, entries, count)};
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
