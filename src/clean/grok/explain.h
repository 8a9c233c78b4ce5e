/* Says why a text does not match. A pattern is cut into parts: the captures, groups and runs of
 * plain characters that its author wrote one after another. The part at fault is the last one
 * reached. */
#pragma once

#include "clean/grok/tree.h"

typedef struct grok_parts {
    str *labels; /* by part; there is no part 0 */
    int *ranks;  /* how many come before it, and itself */
    int count;
} grok_parts;

/* Marks in the tree where each part starts. */
grok_parts grok_find_parts(arena *a, grok_tree *tree);

/* Appends as in "at character 12, expected '%{INT:status}' but found 'abc'". */
void grok_write_fault(const grok_parts *parts, int part, str text, size_t reached_at, buffer *out);
