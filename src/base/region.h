/* Large blocks that grow without being copied, and go back to the system when freed. They are not
 * counted: the caller charges them to its budget. */
#pragma once

#include "base/common.h"

/* The size to ask for when at least `size` bytes are needed. */
size_t region_size(size_t size);

/* Grows a region, or makes one from NULL. Returns NULL, with the old one untouched, on failure. */
void *region_resize(void *region, size_t old_size, size_t new_size);
void region_free(void *region, size_t size);
