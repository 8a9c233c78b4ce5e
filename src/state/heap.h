/* A heap holds all that one operator knows about one key group, in one run of bytes with no
 * pointers in it. So it can be moved, written out, read back or handed to another thread as it is.
 *
 * Things in a heap refer to each other by `ref`. A C pointer into it is good only until the next
 * allocation. Every access goes through heap_read or heap_write, which fetch a page that has been
 * evicted, and let a snapshot keep the old one. If fetching fails, they unwind as allocation does.
 */
#pragma once

#include "base/arena.h"

/* An offset in words; 0 is no block. */
typedef uint32_t ref;

#define WORD_BYTES 8
#define PAGE_BYTES ((size_t)4096)
#define HEAP_SIZE_CLASSES 124
#define HEAP_MAX_BYTES ((size_t)WORD_BYTES << 31)

/* The ref of a field, which must be aligned to a word, of the T at `at`. */
#define FIELD_REF(at, T, field) ((ref)((at) + offsetof(T, field) / WORD_BYTES))

/* What must be saved beside the bytes. */
typedef struct heap_header {
    int64_t due;       /* when the owner wants to be woken; INT64_MAX for never */
    int64_t key_count; /* in the tables that say they hold keys; for people to read */
    ref root;          /* the owner's first block */
    ref top;           /* nothing is allocated from here on */
    ref free_lists[HEAP_SIZE_CLASSES];
} heap_header;

typedef struct heap {
    char *bytes;
    struct pages *pages; /* NULL until a snapshot or an eviction needs them */
    bool is_paged;       /* pages may be absent */
    size_t capacity;
    size_t charged_bytes;
    memory *budget;
    heap_header header;
    ref lately_freed[8]; /* a ring */
    unsigned free_count;
} heap;

void heap_init(heap *h, memory *budget);
/* The same for one that stays in place, and is released with the arena. */
void heap_init_in(heap *h, arena *a);
/* Frees the bytes, and leaves the header as it is. */
void heap_release(heap *h);
/* Forgets every block, and keeps the memory. */
void heap_clear(heap *h);
/* Makes room for `size` bytes in all. */
void heap_reserve(heap *h, size_t size);

static inline size_t heap_size(const heap *h)
{
    return (size_t)h->header.top * WORD_BYTES;
}

/* Uninitialised. heap_free is given the same size. */
ref heap_alloc(heap *h, size_t size);
ref heap_alloc_zeroed(heap *h, size_t size);
void heap_free(heap *h, ref block, size_t size);
/* The same, but if no block of `wanted_size` is free, it may be cut into such. */
void heap_free_for(heap *h, ref block, size_t size, size_t wanted_size);
/* For a block that is never freed, and so need not be rounded up. */
ref heap_alloc_lasting(heap *h, size_t size);

/* The owner's first block, which is made, zeroed, on first use. */
ref heap_root(heap *h, size_t size);

void heap_prepare_read(const heap *h, size_t offset, size_t size);
void heap_prepare_write(heap *h, size_t offset, size_t size);

/* For reading, or changing, `size` bytes that begin `offset` bytes into the block. */
static inline const void *heap_read_at(const heap *h, ref at, size_t offset, size_t size)
{
    offset += (size_t)at * WORD_BYTES;
    if (UNLIKELY(h->is_paged)) heap_prepare_read(h, offset, size);
    return h->bytes + offset;
}

static inline void *heap_write_at(heap *h, ref at, size_t offset, size_t size)
{
    offset += (size_t)at * WORD_BYTES;
    if (UNLIKELY(h->pages)) heap_prepare_write(h, offset, size);
    return h->bytes + offset;
}

static inline const void *heap_read(const heap *h, ref at, size_t size)
{
    return heap_read_at(h, at, 0, size);
}

/* Whether reading there would have to fetch a page. */
bool heap_has_evicted(const heap *h, ref at);

static inline void heap_prefetch(const heap *h, ref at)
{
    __builtin_prefetch(h->bytes + (size_t)at * WORD_BYTES);
}

static inline void heap_prefetch_bytes(const heap *h, ref at, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        heap_prefetch(h, at + (ref)(offset / WORD_BYTES));
    heap_prefetch(h, at + (ref)((size - 1) / WORD_BYTES));
}

static inline void *heap_write(heap *h, ref at, size_t size)
{
    return heap_write_at(h, at, 0, size);
}

#define HEAP_READ(h, T, at) ((const T *)heap_read(h, at, sizeof(T)))
#define HEAP_WRITE(h, T, at) ((T *)heap_write(h, at, sizeof(T)))
