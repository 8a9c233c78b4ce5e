/* Writes values as JSON, in the notation of Flink's json format. */
#pragma once

#include "base/buffer.h"
#include "data/batch.h"

/* All zero is Flink's default. */
typedef struct json_style {
    bool iso_timestamps; /* a 'T' between date and time, not a space */
    bool plain_decimals; /* 100.00, not 1E+2 */
    bool widens_floats;  /* a FLOAT with the digits of a DOUBLE */
    bool drops_null_fields;
    bool drops_null_keys; /* of a MAP */
    const char *null_key; /* what stands for such a key otherwise; NULL for "null" */
} json_style;

/* `style` may be NULL. */
void json_write_value(buffer *out, const type *t, value v, const json_style *style);

/* The same for a row of a column, and faster. There must be a style. */
void json_write_cell(buffer *out, const column *c, uint32_t row, const json_style *style);

/* Ends an object or array in which every item is followed by a comma. */
static inline void json_write_close(buffer *out, char bracket)
{
    out->size -= out->data[out->size - 1] == ',';
    buffer_append_char(out, bracket);
}
