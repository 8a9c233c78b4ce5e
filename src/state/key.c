/* Packs columns into keys and back. One word-sized column is the key itself, one text column is its
 * bytes, and anything else is its values in the codec's form. */
#include "state/key.h"

#include <xxhash.h>

#include "base/chunk.h"
#include "data/codec.h"

static const key NULL_KEY = {0, (uint64_t)KEY_TAG_NULL << KEY_TAG_SHIFT};

#define ONES(bytes) ((bytes) >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * ((bytes)&7)) - 1)
#define MASK(bytes)                                    \
    {                                                  \
        ONES(bytes), (bytes) > 8 ? ONES((bytes)-8) : 0 \
    }
static const key SHORT_MASKS[] = {MASK(0),  MASK(1),  MASK(2),  MASK(3), MASK(4),  MASK(5),
                                  MASK(6),  MASK(7),  MASK(8),  MASK(9), MASK(10), MASK(11),
                                  MASK(12), MASK(13), MASK(14), MASK(15)};

typedef uint64_t loose_word __attribute__((aligned(1), may_alias));

/* Loads 16 bytes whatever the length, since a branch on the length of words is mispredicted. That
 * is safe within a page, and the excess is masked off. */
__attribute__((no_sanitize("address", "thread"))) static inline key short_key(str bytes)
{
    key k = {0, 0};
    if (LIKELY(bytes.size &&
               (uintptr_t)bytes.data % SMALLEST_PAGE_BYTES <= SMALLEST_PAGE_BYTES - sizeof k)) {
        k.low = ((const loose_word *)bytes.data)[0] & SHORT_MASKS[bytes.size].low;
        k.high = ((const loose_word *)bytes.data)[1] & SHORT_MASKS[bytes.size].high;
    } else if (bytes.size) {
        key copied = {0, 0};
        memcpy(&copied, bytes.data, bytes.size);
        k = copied;
    }
    k.high |= (uint64_t)bytes.size << KEY_TAG_SHIFT;
    return k;
}

static key place_long(arena *a, uint64_t hash, str bytes)
{
    long_key *copy = arena_alloc(a, sizeof *copy + bytes.size);
    copy->size = bytes.size;
    memcpy(copy->bytes, bytes.data, bytes.size);
    return key_located_at((key){hash, 0}, (uintptr_t)copy);
}

key key_copy_long(arena *a, key k, const long_key *from)
{
    return place_long(a, k.low, (str){from->bytes, from->size});
}

static inline key pack_bytes(arena *a, str bytes)
{
    if (LIKELY(bytes.size <= KEY_SHORT_BYTES)) return short_key(bytes);
    return place_long(a, XXH3_64bits(bytes.data, bytes.size), bytes);
}

key key_of_bytes(arena *a, str bytes)
{
    return pack_bytes(a, bytes);
}

str key_bytes(const key *k)
{
    if (key_is_long(*k)) return (str){key_long_part(*k)->bytes, key_long_part(*k)->size};
    return (str){(const char *)k, k->high >> KEY_TAG_SHIFT & KEY_SHORT_BYTES};
}

static bool is_lone(const column *columns, int column_count, storage wanted)
{
    return column_count == 1 && columns->type->storage == wanted;
}

/* A long one stays where it was encoded, with its size in the spare word before it. */
static void composite_keys(arena *a, const column *columns, int column_count, selection rows,
                           key *keys)
{
    const arena_mark mark = arena_save(a);
    str encoded[BATCH_MAX_ROWS];
    codec_encode_rows(a, columns, column_count, rows, encoded);
    bool has_long = false;
    for (uint32_t i = 0; i < rows.count; i++) {
        if (encoded[i].size <= KEY_SHORT_BYTES) {
            keys[i] = short_key(encoded[i]);
            continue;
        }
        long_key *whole = (long_key *)(void *)encoded[i].data - 1;
        whole->size = encoded[i].size;
        keys[i] =
            key_located_at((key){XXH3_64bits(whole->bytes, whole->size), 0}, (uintptr_t)whole);
        has_long = true;
    }
    if (!has_long) arena_rewind(a, mark);
}

void keys_from_columns(arena *a, const column *columns, int column_count, selection rows, key *keys)
{
    if (column_count == 0) {
        memset(keys, 0, rows.count * sizeof *keys);
        return;
    }
    if (is_lone(columns, column_count, STORAGE_INT)) {
        const int64_t *ints = columns->ints;
        for (uint32_t i = 0; i < rows.count; i++) keys[i] = (key){(uint64_t)ints[rows.rows[i]], 0};
    } else if (is_lone(columns, column_count, STORAGE_TEXT)) {
        const str *texts = columns->texts;
        for (uint32_t i = 0; i < rows.count; i++) keys[i] = pack_bytes(a, texts[rows.rows[i]]);
    } else {
        composite_keys(a, columns, column_count, rows, keys);
        return;
    }
    for (uint32_t i = 0; columns->nulls && i < rows.count; i++)
        if (columns->nulls[rows.rows[i]]) keys[i] = NULL_KEY;
}

void keys_to_columns(arena *a, const key *keys, uint32_t count, const column *columns,
                     int column_count)
{
    if (is_lone(columns, column_count, STORAGE_INT)) {
        for (uint32_t i = 0; i < count; i++) columns->ints[i] = (int64_t)keys[i].low;
    } else if (is_lone(columns, column_count, STORAGE_TEXT)) {
        for (uint32_t i = 0; i < count; i++) columns->texts[i] = key_bytes(&keys[i]);
    } else {
        for (uint32_t i = 0; i < count; i++)
            codec_decode_row(a, key_bytes(&keys[i]).data, columns, column_count, i);
        return;
    }
    for (uint32_t i = 0; i < count; i++) columns->nulls[i] = keys[i].high == NULL_KEY.high;
}
