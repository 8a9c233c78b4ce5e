/* Each value begins with a number: one byte that counts the bytes after it (or says NULL), then
 * those bytes, least significant first.
 *
 *   bool, int   the number, zigzagged so that small negatives are short
 *   float       its bits
 *   wide        its low word, then a second number for its high word
 *   text        its length, then the bytes
 *   nested      its count, then the values, element by element
 *
 * An ARRAY of ints or floats that has no NULL is its count, WORDS_MARK and its words as they lie.
 */
#include "data/codec.h"

#include <math.h>

#include "base/chunk.h"

#define NULL_MARK 0xff
#define WORDS_MARK 0xfe
#define LEAST_WORDS 2
#define NUMBER_MAX_BYTES 9

static uint64_t zigzag(int64_t number)
{
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static int64_t unzigzag(uint64_t bits)
{
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

static char *put_number(char *out, uint64_t number)
{
    int size = number ? 8 - __builtin_clzll(number) / 8 : 0;
    *out = (char)size;
    memcpy(out + 1, &number, sizeof number);
    return out + 1 + size;
}

static uint64_t take_number(const char **in)
{
    const unsigned char *bytes = (const unsigned char *)*in;
    uint64_t number = 0;
    for (int i = bytes[0]; i > 0; i--) number = number << 8 | bytes[i];
    *in += 1 + bytes[0];
    return number;
}

static bool is_array_of_words(const type *t)
{
    return t->kind == TYPE_ARRAY && type_width(t->fields->type) == sizeof(uint64_t);
}

static bool goes_as_words(const type *t, nested n)
{
    if (n.count < LEAST_WORDS || !is_array_of_words(t)) return false;
    if (n.parts->nulls && memchr(n.parts->nulls + n.offset, true, n.count)) return false;
    bool has_nan = false; /* which has many spellings */
    for (uint32_t i = 0; n.parts->type->storage == STORAGE_FLOAT && i < n.count; i++)
        has_nan |= isnan(n.parts->floats[n.offset + i]);
    return !has_nan;
}

static inline size_t size_bound(const type *t, value v)
{
    size_t size = (size_t)2 * NUMBER_MAX_BYTES;
    if (v.is_null || t->storage < STORAGE_TEXT) return size;
    if (t->storage == STORAGE_TEXT) return size + v.as_text.size;
    if (is_array_of_words(t)) return size + (size_t)v.as_nested.count * NUMBER_MAX_BYTES;
    for (uint32_t i = 0; i < v.as_nested.count; i++)
        for (int part = 0; part < t->field_count; part++)
            size += size_bound(t->fields[part].type, nested_get(v.as_nested, part, i));
    return size;
}

static char *put_value(char *out, const type *t, value v)
{
    if (v.is_null) {
        *out = (char)NULL_MARK;
        return out + 1;
    }
    switch (t->storage) {
    case STORAGE_BOOL: return put_number(out, v.as_bool);
    case STORAGE_INT: return put_number(out, zigzag(v.as_int));
    case STORAGE_FLOAT:
        if (isnan(v.as_float)) v.as_float = NAN;
        return put_number(out, (uint64_t)v.as_int);
    case STORAGE_WIDE:
        return put_number(put_number(out, (uint64_t)v.as_wide), zigzag((int64_t)(v.as_wide >> 64)));
    case STORAGE_TEXT:
        out = put_number(out, v.as_text.size);
        return v.as_text.size ? mempcpy(out, v.as_text.data, v.as_text.size) : out;
    case STORAGE_NESTED: break;
    }
    out = put_number(out, v.as_nested.count);
    if (goes_as_words(t, v.as_nested)) {
        *out = (char)WORDS_MARK;
        return mempcpy(out + 1, v.as_nested.parts->ints + v.as_nested.offset,
                       v.as_nested.count * sizeof(uint64_t));
    }
    for (uint32_t i = 0; i < v.as_nested.count; i++)
        for (int part = 0; part < t->field_count; part++)
            out = put_value(out, t->fields[part].type, nested_get(v.as_nested, part, i));
    return out;
}

static value take_value(arena *a, const type *t, const char **in)
{
    if ((unsigned char)**in == NULL_MARK) {
        ++*in;
        return NULL_VALUE;
    }
    uint64_t number = take_number(in);
    switch (t->storage) {
    case STORAGE_BOOL: return (value){.as_bool = number != 0};
    case STORAGE_INT: return (value){.as_int = unzigzag(number)};
    case STORAGE_FLOAT: return (value){.as_int = (int64_t)number};
    case STORAGE_WIDE:
        return (value){.as_wide = (int128)((uint128)unzigzag(take_number(in)) << 64 | number)};
    case STORAGE_TEXT: *in += number; return (value){.as_text = {*in - number, number}};
    case STORAGE_NESTED: break;
    }
    if (number && is_array_of_words(t) && (unsigned char)**in == WORDS_MARK) {
        column words = {t->fields->type,
                        .values = arena_copy(a, *in + 1, number * sizeof(uint64_t))};
        *in += 1 + number * sizeof(uint64_t);
        return (value){.as_nested = {arena_copy(a, &words, sizeof words), 0, (uint32_t)number}};
    }
    column *parts = column_new_parts(a, t, (uint32_t)number);
    for (uint32_t i = 0; i < number; i++)
        for (int part = 0; part < t->field_count; part++)
            column_set(&parts[part], i, take_value(a, parts[part].type, in));
    return (value){.as_nested = {parts, 0, (uint32_t)number}};
}

static str finish(arena *a, const char *start, char *end)
{
    arena_trim(a, end);
    return (str){start, (size_t)(end - start)};
}

str codec_encode(arena *a, const type *t, value v)
{
    char *start = arena_bytes(a, size_bound(t, v));
    return finish(a, start, put_value(start, t, v));
}

str codec_encode_row(arena *a, const column *columns, int column_count, uint32_t row)
{
    const column *const last = columns + column_count;
    size_t bound = (size_t)column_count * 2 * NUMBER_MAX_BYTES;
    for (const column *c = columns; c < last; c++)
        if (c->type->storage >= STORAGE_TEXT) bound += size_bound(c->type, column_get(c, row));
    char *start = arena_bytes(a, bound), *end = start;
    for (const column *c = columns; c < last; c++) {
        bool is_plain_int = c->type->storage == STORAGE_INT && !column_is_null(c, row);
        end = is_plain_int ? put_number(end, zigzag(c->ints[row]))
                           : put_value(end, c->type, column_get(c, row));
    }
    return finish(a, start, end);
}

static void put_column(const column *c, selection rows, char **ends)
{
    const column own = *c;
    for (uint32_t i = 0; i < rows.count; i++) {
        const uint32_t row = rows.rows[i];
        char *const start = ends[i], *end;
        if (own.type->storage == STORAGE_INT)
            end = put_number(start, zigzag(own.ints[row]));
        else if (own.type->storage == STORAGE_TEXT)
            end = chunk_copy(put_number(start, own.texts[row].size), own.texts[row]);
        else
            end = put_value(start, own.type, column_get(&own, row));
        /* NULLs are hard to predict, so a value is written all the same, and then kept or not. */
        const size_t keeps = (size_t)column_is_null(&own, row) - 1;
        *start = (char)(*start | ~keeps);
        ends[i] = start + 1 + ((size_t)(end - start - 1) & keeps);
    }
}

void codec_encode_rows(arena *a, const column *columns, int column_count, selection rows, str *out)
{
    static_assert(NULL_MARK == UINT8_MAX, "put_column sets its bits");
    const column *const last = columns + column_count;
    size_t scalar_bytes = sizeof(uint64_t) + CHUNK_BYTES, total_bytes = 0;
    for (const column *c = columns; c < last; c++)
        scalar_bytes += (size_t)NUMBER_MAX_BYTES * (c->type->storage == STORAGE_WIDE ? 2 : 1);
    for (uint32_t i = 0; i < rows.count; i++) out[i].size = scalar_bytes;
    for (const column *c = columns; c < last; c++)
        for (uint32_t i = 0; c->type->storage >= STORAGE_TEXT && i < rows.count; i++)
            out[i].size += c->type->storage == STORAGE_TEXT
                               ? c->texts[rows.rows[i]].size
                               : size_bound(c->type, column_get(c, rows.rows[i]));
    for (uint32_t i = 0; i < rows.count; i++)
        total_bytes += out[i].size = round_up(out[i].size, sizeof(uint64_t));

    char *ends[BATCH_MAX_ROWS], *next = arena_alloc(a, total_bytes);
    for (uint32_t i = 0; i < rows.count; next += out[i++].size)
        out[i].data = ends[i] = next + sizeof(uint64_t);
    for (const column *c = columns; c < last; c++) put_column(c, rows, ends);
    for (uint32_t i = 0; i < rows.count; i++) out[i].size = (size_t)(ends[i] - out[i].data);
}

value codec_decode(arena *a, const type *t, const char *bytes)
{
    return take_value(a, t, &bytes);
}

void codec_decode_row(arena *a, const char *bytes, const column *columns, int column_count,
                      uint32_t row)
{
    for (int i = 0; i < column_count; i++)
        column_set(&columns[i], row, take_value(a, columns[i].type, &bytes));
}
