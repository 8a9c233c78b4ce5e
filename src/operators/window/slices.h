/* The slices in a heap: for each span that has rows, a table by key. They are sparse, so a stray
 * timestamp costs one slice. */
#pragma once

#include "operators/window/assign.h"
#include "state/queue.h"
#include "state/table.h"

/* Zeroed when empty. */
typedef struct slices {
    table by_span;
    vector waiting; /* a queue of slices, by their first window */
} slices;

typedef struct slice {
    table by_key; /* first, so that a slice's ref is also its table's */
    span span;
} slice;

/* As table_upsert, with each key in the slice of its span. NULL spans stand for WHOLE_INPUT. */
uint32_t slices_upsert(heap *h, ref all, size_t payload_bytes, const span *spans, const key *keys,
                       uint32_t count, ref *entries);

/* The earliest first window of a waiting slice, or INT64_MAX. */
static inline int64_t slices_next_window(const heap *h, ref all)
{
    return queue_peek(h, FIELD_REF(all, slices, waiting)).priority;
}

/* The slice of an operator that has no window, and so only one. */
static inline ref slices_only(const heap *h, ref all)
{
    return queue_peek(h, FIELD_REF(all, slices, waiting)).item;
}

/* Stops that slice waiting. No row may be added to it any more. */
static inline ref slices_take_next(heap *h, ref all)
{
    return queue_pop(h, FIELD_REF(all, slices, waiting), NULL).item;
}

/* As table_reshape, for every slice. */
void slices_reshape(heap *h, ref all, const reshaping *how, arena *scratch);

/* Frees a slice that was taken, with its table. */
void slices_drop(heap *h, ref all, ref taken);
