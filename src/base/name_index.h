/* Finds names among many. */
#pragma once

#include "base/hash_index.h"

#define NO_NAME (-1)

/* Starts zeroed. */
typedef struct name_index {
    str *names; /* numbered as they were added */
    int count;
    hash_index hashes;
} name_index;

/* Borrows the name. */
void name_index_add(arena *a, name_index *index, str name);

/* Moves `*number`, which starts as NO_NAME, to each name that is this one but for the case of ASCII
 * letters, the latest first. */
bool name_index_next(const name_index *index, str name, int *number);

/* The first that is exactly this name, or NO_NAME. */
int name_index_find(const name_index *index, str name);
