/* Bytes in a heap that grow at their end. A vector is known by the ref of its header, and a zeroed
 * header is an empty vector. */
#pragma once

#include "base/str.h"
#include "state/heap.h"

typedef struct vector {
    _Alignas(WORD_BYTES) ref bytes;
    uint32_t size;
    uint32_t capacity;
} vector;

/* Keeps the contents, as far as they fit. */
void vector_resize(heap *h, ref v, size_t size);

/* `bytes` must not be in the heap. */
void vector_append(heap *h, ref v, str bytes);

/* Frees the bytes and leaves the vector empty. */
void vector_clear(heap *h, ref v);

static inline str vector_bytes(const heap *h, ref v)
{
    const vector *header = HEAP_READ(h, vector, v);
    return (str){heap_read(h, header->bytes, header->size), header->size};
}

/* Starts loading its last bytes, and the room after them. */
static inline void vector_prefetch_end(const heap *h, ref v)
{
    const vector *header = HEAP_READ(h, vector, v);
    const size_t before_bytes = MIN(header->size, CACHE_LINE_BYTES);
    heap_prefetch_bytes(h, header->bytes + (ref)((header->size - before_bytes) / WORD_BYTES),
                        before_bytes + (size_t)2 * WORD_BYTES);
}

/* A vector used as an array of T. */
#define VECTOR_COUNT(h, T, v) (HEAP_READ(h, vector, v)->size / sizeof(T))
#define VECTOR_READ(h, T, v, index) \
    ((const T *)heap_read_at(h, HEAP_READ(h, vector, v)->bytes, (index) * sizeof(T), sizeof(T)))
#define VECTOR_WRITE(h, T, v, index) \
    ((T *)heap_write_at(h, HEAP_READ(h, vector, v)->bytes, (index) * sizeof(T), sizeof(T)))
