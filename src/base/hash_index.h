/* Finds items among many by their hashes. The items are the caller's, who numbers them from 0 as
 * they are added, and tells apart those that hash alike. */
#pragma once

#include "base/arena.h"

/* Starts zeroed. A copy goes on finding what it had, while the original grows. */
typedef struct hash_index {
    struct hash_link *links; /* by item */
    int *buckets;            /* the latest item of each, or -1 */
    int count, room;
} hash_index;

void hash_index_add(arena *a, hash_index *index, uint64_t hash);

/* Forgets all but the first `count` items. */
void hash_index_truncate(hash_index *index, int count);

/* The latest item with that hash, and the one with the same hash before an item; or -1. */
int hash_index_latest(const hash_index *index, uint64_t hash);
int hash_index_earlier(const hash_index *index, int item);

#define FOR_EACH_HASHED(item, index, hash)                        \
    for (int(item) = hash_index_latest(index, hash); (item) >= 0; \
         (item) = hash_index_earlier(index, item))

/* Takes one more part into a hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t part)
{
    return ((hash << 23 | hash >> 41) + part) * 0x9E3779B97F4A7C15;
}

/* Ignores the case of ASCII letters. */
uint64_t hash_name(str name);
