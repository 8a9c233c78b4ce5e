/* Writes rows as JSON objects, for the json format and for a bare SELECT. */
#pragma once

#include "data/json_write.h"

/* "name": for each column. */
const str *json_lines_labels(arena *a, const type *row);

/* Appends the members of a row's object, its closing brace and a newline. The caller has opened
 * the object, and follows each member of its own with a comma. */
void json_lines_finish_row(buffer *out, const str *labels, const json_style *style,
                           const batch *rows, uint32_t row);
