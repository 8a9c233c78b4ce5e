/* A heap as it was at one moment, readable from another thread while the owner goes on changing it.
 * Freezing copies nothing. The owner copies a page the first time it writes to one that the reader
 * has not reached. */
#pragma once

#include "state/heap.h"

#define FROZEN_PAGE_BYTES 4096

typedef struct frozen_heap frozen_heap;

/* These two are for the heap's owner; thaw once the reader is done. Thawing twice is harmless. */
void heap_freeze(heap *h);
void heap_thaw(heap *h);

/* Copies out the bytes from `offset`, which is a multiple of the page size. A page is read once. */
void frozen_heap_read(frozen_heap *frozen, size_t offset, size_t size, char *into);

/* Keeps the reader away while the heap's bytes move. */
void frozen_heap_lock(frozen_heap *frozen);
void frozen_heap_unlock(frozen_heap *frozen);
