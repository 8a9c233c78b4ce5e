/* One operator's state: a heap for each key group, in memory or evicted to a file.
 *
 * A thread pins a group, works on its heap and unpins it. Different threads may pin different
 * groups at once. The other calls are for the times between, except where they say otherwise. */
#pragma once

#include "base/arena.h"
#include "state/heap.h"
#include "state/key.h"

typedef struct store store;

/* With a `spill_folder`, groups are evicted there while the budget is nearly used up. The store is
 * released with the arena. */
store *store_new(arena *a, const char *spill_folder);

weir_status store_pin(store *s, int group, heap **out, weir_error *err);
weir_status store_unpin(store *s, int group, weir_error *err);

/* Frees a pinned group's state, in place of store_unpin. Not while a snapshot is under way. */
void store_discard(store *s, int group);

/* The `due` of a group that is not pinned, and the earliest of all. */
int64_t store_due(const store *s, int group);
int64_t store_earliest_due(const store *s);

bool store_has_evicted(const store *s);

/* A snapshot goes to `fd` in three calls. `begin` fixes its contents, and copies nothing. `write`
 * may run on another thread while groups are pinned and changed. `end` follows it. */
void store_snapshot_begin(store *s, int fd);
weir_status store_snapshot_write(store *s, weir_error *err);
void store_snapshot_end(store *s);

/* Fills a new store from a snapshot, evicting as it goes if it must. */
weir_status store_restore(store *s, int fd, weir_error *err);
