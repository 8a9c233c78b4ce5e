/* Values as compact bytes with no pointers, for keys and for rows that are kept in state. Equal
 * values have equal bytes. The bytes do not say their types. */
#pragma once

#include "data/batch.h"

/* The result is the arena's latest allocation. */
str codec_encode(arena *a, const type *t, value v);
str codec_encode_row(arena *a, const column *columns, int column_count, uint32_t row);

/* The same for each of `rows`, far faster. Each is aligned to a word, and has a spare one before
 * it.
 */
void codec_encode_rows(arena *a, const column *columns, int column_count, selection rows, str *out);

/* Text points into `bytes`; the parts of nested values go to the arena. */
value codec_decode(arena *a, const type *t, const char *bytes);
/* Sets one row of nullable columns. */
void codec_decode_row(arena *a, const char *bytes, const column *columns, int column_count,
                      uint32_t row);

/* The same for text that is not NULL. */
static inline str codec_text(const char *bytes)
{
    size_t size = 0;
    for (int i = (uint8_t)bytes[0]; i > 0; i--) size = size << 8 | (uint8_t)bytes[i];
    return (str){bytes + 1 + bytes[0], size};
}

/* The same value, with all that it points to copied to the arena. */
static inline value value_detach(arena *a, const type *t, value v)
{
    if (v.is_null || t->storage < STORAGE_TEXT) return v;
    if (t->storage == STORAGE_NESTED) return codec_decode(a, t, codec_encode(a, t, v).data);
    v.as_text = arena_str(a, v.as_text);
    return v;
}
