/* A dataset keeps all the records of a bounded stream, for plans that run later: what a loop reads
 * in every round, what it carries from one to the next, and broadcast variables.
 *
 * Records are frozen a batch at a time into blocks in a store, so they spill as state does. */
#pragma once

#include "connectors/connector.h"
#include "operators/stream/call.h"

typedef struct placing {
    position position;
    size_t number; /* keeps those of one position in order */
} placing;

typedef struct dataset_block {
    placing first;
    int group;
    ref at;
    uint32_t count, size;
} dataset_block;

typedef struct dataset_contents {
    arena arena;
    store *store;
    int worker_count;
    struct dataset_writer *writers; /* by worker */
    /* These are set when it is sealed. */
    dataset_block *blocks; /* in the order of the input */
    size_t block_count, record_count;
    const void *records; /* of a variable */
} dataset_contents;

typedef struct dataset {
    const char *name;
    int number; /* unique in the job */
    const layout *layout;
    bool has_time;
    bool is_variable;
    bool is_constant;           /* the same in each round of a loop */
    dataset_contents *contents; /* NULL while it has none */
} dataset;

/* Gives it empty contents, in place of any that it has. */
void dataset_begin(dataset *d, memory *budget, const settings *chosen, int worker_count);

/* Up to BATCH_MAX_ROWS. `times` and `positions` are read only if the dataset keeps them. */
weir_status dataset_append(dataset *d, worker *w, const void *records, const int64_t *times,
                           const position *positions, uint32_t count, weir_error *err);

weir_status dataset_seal(dataset *d, weir_error *err);

/* Accepts one that has no contents. */
void dataset_release(dataset *d);

/* Whether the block can be read by any thread, rather than by one at a time. */
bool dataset_is_in_memory(const dataset *d, const dataset_block *block);

typedef struct thawed_block {
    const void *records;
    const int64_t *times;
    const position *positions;
} thawed_block;

weir_status dataset_read(const dataset *d, const dataset_block *block, arena *a, thawed_block *out,
                         weir_error *err);

/* The `make` of a node whose `spec` is the dataset that it fills. It emits nothing. */
op *dataset_writer_new(const op_env *env, const plan_node *node);

/* ---- dataset_source.c ---- */

typedef struct dataset_source {
    table_source base;
    const dataset *dataset;
    bool is_in_loop;
    bool is_spent;       /* it gives nothing, since a join has indexed it already */
    int64_t *read_count; /* is raised for each record that it gives */
} dataset_source;

/* The table has the stream's columns. */
dataset_source *dataset_source_new(arena *a, const dataset *d, const table_def *table,
                                   int64_t *read_count);

/* NULL if the node is no scan of a dataset. */
dataset_source *dataset_source_of(const plan_node *node);
