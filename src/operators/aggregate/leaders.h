/* Spares a Top-N the groups that cannot win. Each worker remembers the best results that it has
 * seen in a window, across key groups, and drops a group that falls below the N-th of them. */
#pragma once

#include "operators/aggregate/aggregator.h"

typedef struct leaders leaders;

/* For an aggregate whose `leader_count` is set. */
leaders *leaders_new(const op_env *env, const aggregator *g);

/* Narrows `entries`, whose payloads are states, to those that may be among the first in the window
 * that ends at `end`. */
weir_status leaders_keep(leaders *l, worker *w, const heap *h, int64_t end, ref *entries,
                         uint32_t *count, weir_error *err);
