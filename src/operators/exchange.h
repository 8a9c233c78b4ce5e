/* Carries records from the workers that make them to whichever worker takes their key group.
 * Each worker has a lane for each group, so posting needs no lock. Records have one size and begin
 * with their key. Posting and collecting happen in different phases of a step. */
#pragma once

#include "operators/worker.h"
#include "state/key.h"

typedef struct exchange_lanes {
    buffer groups[KEY_GROUP_COUNT];
    arena arena; /* what the records point to */
} exchange_lanes;

typedef struct exchange {
    size_t record_bytes;
    bool is_ordered; /* records begin with an ordered_record, and are collected by position */
    int worker_count;
    exchange_lanes *lanes;
    buffer put_back[KEY_GROUP_COUNT]; /* pointers to records */
    const position *limit;            /* if not NULL, only the records before it are collected */
    struct {
        buffer records; /* pointers to those that a limit has kept back */
        size_t first;
    } kept_back[KEY_GROUP_COUNT];
} exchange;

typedef struct ordered_record {
    key key;
    position position;
} ordered_record;

/* Released with the arena. */
exchange *exchange_new(arena *a, int worker_count, size_t record_bytes, bool is_ordered);

/* For what a record points to. Add its size to the worker's pending bytes. */
static inline arena *exchange_arena(exchange *x, const worker *w)
{
    return &x->lanes[w->index].arena;
}

/* Posts a record for each key, and sets records[i] to it. All but the key is zero. The pointers
 * hold until this worker posts again. */
void exchange_post(exchange *x, worker *w, const key *keys, uint32_t count, char **records);

/* Makes room for about this many more of the worker's, so that its lanes are not moved as they
 * grow. */
void exchange_expect(exchange *x, const worker *w, size_t count);

bool exchange_has_mail(const exchange *x, int group);
size_t exchange_held_bytes(const exchange *x);

/* Takes a group's records, which last until exchange_reset. */
size_t exchange_collect(exchange *x, int group, arena *a, const char ***records);

/* Makes some of a group's records, just collected, the ones that are collected next. */
void exchange_put_back(exchange *x, const void *const *records, size_t count);

/* Once every group has been collected. It does nothing while there is a limit. */
void exchange_reset(exchange *x);

/* After a reset: gives back the memory that is kept for the next records. */
void exchange_shrink(exchange *x);
