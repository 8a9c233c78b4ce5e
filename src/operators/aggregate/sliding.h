/* The total, by key, of the slices that make up the next window to close. A slice enters when its
 * first window closes, and leaves after its last. */
#pragma once

#include "operators/aggregate/aggregator.h"
#include "operators/window/slices.h"

/* In a heap; zeroed when empty. */
typedef struct live_slices {
    table totals; /* first, so that its ref is also this table's. Payloads begin with a state */
    vector queue; /* by their last window */
    vector remainders;
} live_slices;

/* What its calls work on. */
typedef struct sliding {
    const aggregator *aggregator;
    const window_spec *window;
    worker *worker;
    heap *heap;
    ref all;  /* the `slices` */
    ref live; /* the `live_slices` */
} sliding;

static inline bool sliding_is_empty(const heap *h, ref live)
{
    return !queue_count(h, FIELD_REF(live, live_slices, queue));
}

/* For a slice that has been taken from those that wait. */
void sliding_enter(const sliding *s, ref entering);

/* Drops the slices whose last window ends at `end`. */
void sliding_leave(const sliding *s, int64_t end);

/* After the slices have been reshaped. */
void sliding_reshape(const sliding *s, const reshaping *how);

/* These two are for any slice. */
void sliding_merge_shelves(const sliding *s, ref slice);
void sliding_drop(const sliding *s, ref taken);
