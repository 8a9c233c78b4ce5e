/* A job's accumulators. Each is the sum of parts: one for each worker and for each instance of a
 * source or a sink, and one that was restored. A source that has no rows saves and restores them,
 * so checkpoints need know nothing of them. */
#pragma once

#include "connectors/connector.h"
#include "operators/worker.h"
#include "weir/accumulate.h"

/* Those of one owner. */
typedef struct accumulator_parts {
    struct accumulators *all;
    arena arena;
    struct accumulator_part *parts; /* by accumulator; NULL until one is used */
} accumulator_parts;

typedef struct accumulators {
    const weir_accumulator **listed;
    int count;
    accumulator_parts **owned; /* by any worker or instance */
    int owner_count;
    accumulator_parts *by_worker, restored;
    bool has_begun, has_restored;
    str *results; /* NULL until the job has run */
} accumulators;

/* Its parts are released with the arena. */
accumulators *accumulators_new(arena *a);

/* An array, for so many more owners. Before the job runs. */
accumulator_parts *accumulators_add_owners(accumulators *all, arena *a, int count);

/* -1 if it is not listed, or is of another kind. */
int accumulators_find(const accumulators *all, const weir_accumulator *wanted,
                      weir_accumulator_kind kind);

const table_source *accumulators_source(arena *a, accumulators *all, const table_def *table);

/* Forgets what the owners have added. */
void accumulators_clear_owned(accumulators *all);

/* Sets `results`: an int128, a double, weir_buckets or the custom bytes. */
weir_status accumulators_finish(accumulators *all, arena *a, weir_error *err);
