/* Values as compact bytes with no pointers, for keys and for rows that are kept in state. Equal
 * values have equal bytes. The bytes do not say their types. */
#pragma once

#include "data/column.h"

/* The result is the arena's latest allocation. */
str codec_encode(arena *a, const type *t, value v);
str codec_encode_row(arena *a, const column *columns, int column_count, uint32_t row);

/* Text points into `bytes`; the parts of nested values go to the arena. */
value codec_decode(arena *a, const type *t, const char *bytes);
/* Sets one row of nullable columns. */
void codec_decode_row(arena *a, const char *bytes, const column *columns, int column_count,
                      uint32_t row);
