/* Writes rows as JSON objects. */
#include "formats/json/encode.h"

#include "formats/cells.h"

const str *json_lines_labels(arena *a, const type *row)
{
    str *labels = ARENA_ARRAY(a, str, row->field_count);
    buffer *text = buffer_new_in(a);
    for (int i = 0; i < row->field_count; i++) {
        text->size = 0;
        text_write_json_string(text, str_of(row->fields[i].name));
        buffer_append_char(text, ':');
        labels[i] = arena_str(a, buffer_str(text));
    }
    return labels;
}

ALWAYS_INLINE void append_text(buffer *out, str text, const void *style)
{
    (void)style;
    text_write_json_string(out, text);
}

ALWAYS_INLINE void append_value(buffer *out, const column *c, uint32_t row, const void *style)
{
    json_write_cell(out, c, row, style);
}

void json_lines_finish_row(buffer *out, const str *labels, const json_style *style,
                           const batch *rows, uint32_t row)
{
    for (const column *c = rows->columns, *end = c + rows->column_count; c < end; c++, labels++) {
        if (style->drops_null_fields && column_is_null(c, row)) continue;
        cell_append_bytes(out, *labels);
        cell_append(out, c, row, append_text, append_value, style);
        buffer_append_char(out, ',');
    }
    json_write_close(out, '}');
    buffer_append_char(out, '\n');
}
