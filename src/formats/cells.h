/* What the writers of rows share. Integers and text fill most cells, so they go straight from the
 * column to the output, without a `value` in between. */
#pragma once

#include "data/text_write.h"

/* Each appends one cell in its writer's notation, which `style` describes. */
typedef void cell_text_fn(buffer *out, str text, const void *style);
typedef void cell_value_fn(buffer *out, const type *t, value v, const void *style);

/* For notations in which an integer is just its digits. */
ALWAYS_INLINE void cell_append(buffer *out, const column *c, uint32_t row,
                               cell_text_fn *append_text, cell_value_fn *append_value,
                               const void *style)
{
    bool has_value = !column_is_null(c, row);
    if (has_value && type_is_integer(c->type))
        buffer_commit(out,
                      text_write_int(buffer_reserve(out, TEXT_MAX_SCALAR_BYTES), c->ints[row]));
    else if (has_value && type_is_text(c->type))
        append_text(out, c->texts[row], style);
    else
        append_value(out, c->type, column_get(c, row), style);
}

/* As buffer_append_str, but text of up to 16 bytes takes no call. */
ALWAYS_INLINE void cell_append_bytes(buffer *out, str text)
{
    char *to = buffer_extend(out, text.size);
    const char *from = text.data;
    size_t size = text.size;
    if (size > 16) {
        memcpy(to, from, size);
    } else if (size >= 4) { /* four pieces, which overlap as much as they must */
        size_t middle = size / 8 * 4;
        memcpy(to, from, 4);
        memcpy(to + middle, from + middle, 4);
        memcpy(to + size - 4 - middle, from + size - 4 - middle, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}
