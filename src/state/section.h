/* One key group's part of a snapshot file:   [the numbers of its pages: 4 bytes each] [the pages]
 */
#pragma once

#include "base/arena.h"
#include "state/frozen_heap.h"

typedef struct snapshot_file {
    int fd;
    const char *name; /* for messages */
} snapshot_file;

/* Where a section is, and what is saved beside it. */
typedef struct section {
    heap_header header;
    int64_t offset;
    uint64_t page_count;
    uint64_t checksum;
} section;

static inline int64_t section_bytes(const section *s)
{
    return (int64_t)(s->page_count * (sizeof(uint32_t) + PAGE_BYTES));
}

/* Writes at `s->offset`, and sets the checksum. */
weir_status section_write(section *s, frozen_heap *from, snapshot_file to, weir_error *err);

/* Lays its pages over those of a heap that has its final header. After a failure, which includes a
 * wrong checksum, the heap is good only for releasing. */
weir_status section_load(const section *s, snapshot_file from, heap *into, arena *scratch,
                         weir_error *err);
