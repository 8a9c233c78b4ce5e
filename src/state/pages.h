/* What is known of each page of a heap: whether it is in memory, and who has yet to see its latest
 * change. A heap has this only once a snapshot or an eviction needs it. All is for its owner. */
#pragma once

#include "state/backing.h"
#include "state/heap.h"

typedef struct pages {
    uint8_t *flags;
    size_t count;        /* for the heap's capacity */
    size_t absent_count; /* of those that the backing has */
    size_t miss_count;   /* since the heap was pinned */
    backing *backing;    /* once the heap is paged */
    int group;
    struct frozen_heap *frozen; /* a snapshot that may still need the old pages, or NULL */
} pages;

enum {
    PAGE_PRESENT = 1,
    PAGE_STORED = 2,       /* the backing has some version of it */
    PAGE_UNSTORED = 4,     /* changed since it was last evicted */
    PAGE_UNSAVED = 8,      /* changed since the last snapshot */
    PAGE_USED = 16,        /* since the heap was pinned */
    PAGE_USED_BEFORE = 32, /* the time before */
};

static inline size_t pages_holding(size_t size)
{
    return (size + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* Starts keeping track, if it has not. Every page counts as changed. */
void pages_track(heap *h);

/* From now on, pages may be evicted to `to`, and come back when they are touched. */
void pages_allow_eviction(heap *h, backing *to, int group);

/* Evicts the pages that have none of the flags `spared`. Not while the heap is frozen. */
weir_status pages_evict(heap *h, uint8_t spared, weir_error *err);

/* Marks the start of a visit, for PAGE_USED. */
void pages_age(heap *h);

/* For heap.c: before the heap grows, and before its bytes are freed. */
void pages_extend(heap *h, size_t capacity);
void pages_release(heap *h);

/* Tells AddressSanitizer which pages are absent, or before they move, that none is. */
void pages_mark_absent(const heap *h, bool is_marked);
