/* Room for one record in a heap. A zeroed cell is empty.
 *
 *   [ is_set | note ] [ the record, or a blob of its frozen form if it points elsewhere ]
 */
#pragma once

#include "record/layout.h"
#include "state/blob.h"

typedef struct cell_head {
    _Alignas(WORD_BYTES) uint32_t is_set;
    uint32_t note; /* for the owner's use */
} cell_head;

/* Whole words. */
static inline size_t cell_bytes(const layout *l)
{
    return sizeof(cell_head) + (l->points_elsewhere ? sizeof(blob) : round_up(l->size, WORD_BYTES));
}

static inline ref cell_body(ref cell)
{
    return cell + sizeof(cell_head) / WORD_BYTES;
}

static inline bool cell_is_set(const heap *h, ref cell)
{
    return HEAP_READ(h, cell_head, cell)->is_set;
}

static inline void *zero_small(void *bytes, size_t size)
{
    if (size < 8 || size > 16) return memset(bytes, 0, size);
    memset((char *)bytes + size - 8, 0, 8);
    return memset(bytes, 0, 8);
}

/* A copy, in the arena, of the record in a cell that is set. */
static inline void *cell_load(const heap *h, ref cell, const layout *l, arena *a)
{
    if (l->points_elsewhere) return record_thaw(l, blob_get(h, cell_body(cell)), a);
    return copy_small(arena_alloc(a, l->size), heap_read(h, cell_body(cell), l->size), l->size);
}

/* The record must not be in the heap. */
static inline void cell_store(heap *h, ref cell, const layout *l, const void *record)
{
    HEAP_WRITE(h, cell_head, cell)->is_set = true;
    if (l->points_elsewhere)
        record_freeze(l, record, blob_resize(h, cell_body(cell), record_frozen_size(l, record)));
    else
        copy_small(heap_write(h, cell_body(cell), l->size), record, l->size);
}

static inline void cell_clear(heap *h, ref cell, const layout *l)
{
    if (l->points_elsewhere) blob_set(h, cell_body(cell), STR(""));
    zero_small(heap_write(h, cell, cell_bytes(l)), cell_bytes(l));
}
