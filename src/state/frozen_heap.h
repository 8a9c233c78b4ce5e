/* Pages of a heap as they were at one moment, readable from another thread while the owner goes on
 * changing them. Freezing copies nothing. The owner copies a page the first time it writes to one
 * that the reader has not reached. */
#pragma once

#include "state/heap.h"

typedef struct frozen_heap frozen_heap;

/* These two are for the heap's owner. It freezes the pages that have changed since it last did, or
 * `all`, and thaws once the reader is done. Thawing twice is harmless. */
frozen_heap *heap_freeze(heap *h, bool all);
void heap_thaw(heap *h);

/* How many pages heap_freeze would take. */
size_t heap_changed_page_count(const heap *h);

/* The numbers of its pages, in rising order. */
const uint32_t *frozen_heap_pages(const frozen_heap *frozen, uint32_t *count);

/* Copies out one of them, once. The part of a last page that was not in use is zero. */
weir_status frozen_heap_read(frozen_heap *frozen, uint32_t page, char *into, weir_error *err);

/* For the owner: before it writes to any page, and around moving the heap's bytes. */
void frozen_heap_preserve(frozen_heap *frozen, size_t page);
void frozen_heap_lock(frozen_heap *frozen);
void frozen_heap_unlock(frozen_heap *frozen);
