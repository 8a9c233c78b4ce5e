/* What the writers of rows share. Cells go straight from the column to the output: handing a
 * `value` to a function stalls the processor for longer than writing a number takes. */
#pragma once

#include "base/chunk.h"
#include "data/text_write.h"

/* Each appends one cell in its writer's notation, which `style` describes. */
typedef void cell_text_fn(buffer *out, str text, const void *style);
typedef void cell_value_fn(buffer *out, const column *c, uint32_t row, const void *style);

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
        append_value(out, c, row, style);
}

/* As buffer_append_str, but short text takes no call, and no branch on its size. */
ALWAYS_INLINE void cell_append_bytes(buffer *out, str text)
{
    buffer_commit(out, chunk_copy(buffer_reserve(out, text.size + CHUNK_BYTES), text));
}
