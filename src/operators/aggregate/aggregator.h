/* All the calls of one GROUP BY, working on groups' states, whatever windows those belong to.
 *
 *   a state          [rows] [flat accumulators] [boxed ones, and tallies]
 *   a contribution   [rows] [flat accumulators] [a value for each of those]
 *
 * Rows become contributions before the exchange, and are absorbed into states after it. */
#pragma once

#include "operators/aggregate/tally.h"
#include "operators/outbox.h"

typedef struct aggregator {
    const plan_node *node;
    accumulator *accumulators;
    int count;
    tally *tallies;
    int tally_count;
    size_t state_bytes;
    size_t contribution_bytes;
    size_t flat_bytes;        /* with which both begin */
    bool is_flat;             /* so a state is also a contribution */
    bool combines;            /* a state can be made into one */
    bool subtracts_exactly;   /* a state that was merged in can be taken out again */
    bool needs_inserts_first; /* a row that is taken back must have been absorbed before */
} aggregator;

/* A batch with its expressions evaluated. */
typedef struct aggregate_input {
    const batch *rows;
    column *keys;
    column *arguments; /* by call */
    selection *taken;  /* by call: the rows that pass its filter and are not NULL */
} aggregate_input;

/* One call's argument. Returns those of `taken` that pass its filter and are not NULL. */
selection aggregate_evaluate(const aggregate_call *call, worker *w, const batch *rows,
                             selection taken, column *argument);

/* Why a call has no result. `where` follows the cause. */
const char *aggregate_failure(arena *a, const aggregate_call *call, str where);
/* Fails the job on a result that does not fit, naming the key in row 0 of `keys`. */
weir_status aggregate_fail(const aggregate_call *call, place at, const field *key_fields,
                           const column *keys, int key_count, arena *a, weir_error *err);

void aggregator_init(aggregator *g, arena *a, const plan_node *node);

/* NULL if the call is in none. */
const tally *aggregator_tally_of(const aggregator *g, int call);

/* Failures are left in the worker's evaluator. */
aggregate_input aggregator_evaluate(const aggregator *g, worker *w, const batch *rows);

key *aggregator_keys(const aggregator *g, worker *w, const aggregate_input *input, selection rows);

/* Adds the i-th of `rows` to the contribution at targets[i] + offset, which is zeroed or, if the
 * aggregator is flat, any state. Boxed values go to `a`. */
void aggregator_contribute(const aggregator *g, worker *w, const aggregate_input *input,
                           selection rows, char *const *targets, size_t offset, arena *a);

/* For one that combines. The first adds the i-th of `rows` to states[i]. The second makes those
 * into the contributions at targets[i] + offset, which are zeroed, with their values in `a`. */
void aggregator_combine(const aggregator *g, worker *w, const aggregate_input *input,
                        selection rows, heap *h, const ref *states);
void aggregator_send(const aggregator *g, worker *w, const heap *h, const ref *states,
                     uint32_t count, char *const *targets, size_t offset, arena *a);

/* In these, the states that change must have been through table_upsert or heap_write. */
void aggregator_absorb(const aggregator *g, worker *w, heap *h, const ref *states,
                       const char *const *contributions, uint32_t count);
void aggregator_merge(const aggregator *g, worker *w, heap *h, const ref *into, const ref *from,
                      uint32_t count, int sign);

/* Frees what the states own. */
void aggregator_release(const aggregator *g, heap *h, const ref *states, uint32_t count);

static inline int64_t aggregator_row_count(const heap *h, ref state)
{
    return *HEAP_READ(h, int64_t, state);
}

/* Sets row i of nullable `out` to the result of one call for states[i]. A result that does not fit
 * fails the job, naming the key of entries[i]. */
weir_status aggregator_result(const aggregator *g, int call, const heap *h, const ref *entries,
                              const ref *states, uint32_t count, const column *out, arena *a,
                              weir_error *err);

/* Adds a row of keys and results for each group to the operator's outbox, at the position `time`.
 * The caller fills in any further columns. */
weir_status aggregator_emit(const aggregator *g, op *self, worker *w, const heap *h,
                            const ref *entries, const ref *states, uint32_t count, int64_t time,
                            outbox_rows *out, weir_error *err);
