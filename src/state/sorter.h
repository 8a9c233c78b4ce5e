/* Sorts packed rows. A sorter in a heap is given them a handful at a time, sorts each handful while
 * it is in the cache, and merges those runs as rows are taken. It reads and writes each run from
 * front to back, which suits a heap that is being evicted. */
#pragma once

#include "state/packed_row.h"
#include "state/queue.h"
#include "state/store.h"

typedef struct sort_item {
    uint64_t word;
    union {
        const packed_row *row;
        int64_t times; /* for those that are only sorted by their words */
    };
} sort_item;

/* By the words alone, keeping the order of equals. */
void sort_by_word(sort_item *items, size_t count, arena *scratch);

/* By the rows. Changes the words. */
void sort_rows(sort_item *items, size_t count, arena *scratch);

/* A sorter is a queue of runs, and is known by its ref. Reorders `items`. */
void sorter_add(heap *h, ref sorter, sort_item *items, size_t count, arena *scratch);

/* The packed_priority of its first row, or INT64_MAX. */
static inline int64_t sorter_due(const heap *h, ref sorter)
{
    return queue_peek(h, sorter).priority;
}

/* NULL if it is empty. */
const packed_row *sorter_peek(const heap *h, ref sorter);

/* Moves the first row to the arena. There must be one. */
packed_row *sorter_take(heap *h, ref sorter, arena *a);

/* The same in a heap that is about to be discarded. It frees nothing, so the pages that it has read
 * need not be written again. */
packed_row *sorter_take_for_good(heap *h, ref sorter, arena *a);

/* Moves up to `room` rows whose priority is at most `due` to the arena, and returns how many. It is
 * quicker where rows of one run follow each other, and does not set `ends_group`. */
uint32_t sorter_take_due(heap *h, ref sorter, int64_t due, arena *a, const packed_row **rows,
                         uint32_t room);

/* In a heap that is about to be discarded, merges runs until their fronts fit in memory together,
 * or every row would have to be fetched. Up to `sorter_count` sorters are read at one time. */
weir_status sorter_narrow(store *s, heap *h, ref sorter, int sorter_count, arena *scratch,
                          weir_error *err);
