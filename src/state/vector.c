/* Vectors double when they are full. */
#include "state/vector.h"

void vector_resize(heap *h, ref v, size_t size)
{
    vector header = *HEAP_READ(h, vector, v);
    if (size > header.capacity) {
        if (size > INT32_MAX) memory_exhausted();
        size_t capacity = round_up(MAX(size, (size_t)header.capacity * 2), WORD_BYTES);
        ref grown = heap_alloc(h, capacity);
        memcpy(heap_write(h, grown, header.size), heap_read(h, header.bytes, header.size),
               header.size);
        heap_free(h, header.bytes, header.capacity);
        header.bytes = grown;
        header.capacity = (uint32_t)capacity;
    }
    header.size = (uint32_t)size;
    *HEAP_WRITE(h, vector, v) = header;
}

void vector_append(heap *h, ref v, str bytes)
{
    if (!bytes.size) return;
    size_t end = VECTOR_COUNT(h, char, v);
    vector_resize(h, v, end + bytes.size);
    memcpy(heap_write_at(h, HEAP_READ(h, vector, v)->bytes, end, bytes.size), bytes.data,
           bytes.size);
}

void vector_clear(heap *h, ref v)
{
    vector *header = HEAP_WRITE(h, vector, v);
    heap_free(h, header->bytes, header->capacity);
    *header = (vector){0};
}
