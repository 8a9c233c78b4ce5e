/* Counts and finds newlines, in text that is followed by DECODE_PADDING_BYTES. */
#pragma once

#include "base/str.h"

size_t lines_count(str text);

/* Stores the first lines of `text`, without their newlines, up to a `limit` of BATCH_MAX_ROWS at
 * most. Returns how many there are. A last line with no newline is left. */
uint32_t lines_split(str text, str *lines, uint32_t limit);

/* The same, but it takes them off `rest`, leaves out their returns too, and `at_end` takes a last
 * line that has no newline. */
uint32_t lines_take(str *rest, bool at_end, str *lines, uint32_t limit);

/* The size of `text` up to and with its first newline, or all of it. Needs no padding. */
static inline size_t lines_first_size(str text)
{
    const char *newline = text.size ? memchr(text.data, '\n', text.size) : NULL;
    return newline ? (size_t)(newline + 1 - text.data) : text.size;
}

/* The size of `text` up to and with its last newline, or 0. Needs no padding. */
static inline size_t lines_whole_size(str text)
{
    const char *newline = text.size ? memrchr(text.data, '\n', text.size) : NULL;
    return newline ? (size_t)(newline + 1 - text.data) : 0;
}
