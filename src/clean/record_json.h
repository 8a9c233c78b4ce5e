/* Records from JSON text, and back. */
#pragma once

#include "clean/record.h"

/* Stages the members of the one object that `text` holds, or fails the record. `source` is the
 * field that it comes from, if any. `is_line` promises that the text is followed by a line end and
 * JSON_PADDING_BYTES, which saves a copy. */
weir_outcome record_stage_json(record *r, weir_key source, str text, bool is_line);

/* Appends the record as one line, without its end. */
void record_write_json(const record *r, buffer *out);

/* The same, in an arena other than the record's. */
str record_json_in(record *r, arena *a);

void json_write_tree(const key_table *keys, weir_json v, buffer *out);
