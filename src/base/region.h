/* Large blocks that grow without being copied, and go back to the system when freed. They are not
 * counted: the caller charges them to its budget. */
#pragma once

#include "base/common.h"

/* A region of this size or more is whole pages of its own, and may be made sparse. */
#define REGION_LEAST_MAPPED_BYTES ((size_t)64 << 10)

/* The size to ask for when at least `size` bytes are needed. */
size_t region_size(size_t size);

/* Grows a region, or makes one from NULL. Returns NULL, with the old one untouched, on failure. */
void *region_resize(void *region, size_t old_size, size_t new_size, bool is_sparse);
void region_free(void *region, size_t size);

/* In a sparse region a page takes memory only from when it is touched until it is discarded. */
void region_make_sparse(void *region, size_t size);
void region_discard(void *start, size_t size);

/* Touches pages all at once, which costs far less than a fault for each. */
void region_populate(void *start, size_t size);
