/* The workers of a job, and the phases that they run. Between phases only the caller runs. */
#pragma once

#include "operators/output.h"
#include "runtime/pool.h"

typedef struct crew {
    worker *workers;
    int worker_count;
    int core_count; /* how many of them can run at once */
    pool *pool;
    /* What one worker may leave in exchanges and the output before its phase ends early. */
    size_t max_pending_bytes;
    op **outputs;
    int output_count;
    size_t unwritten_bytes; /* sealed in the output */
    atomic_bool has_failed;
    struct observer *observer; /* or NULL */
} crew;

/* What each worker that joins a phase does. */
typedef weir_status phase_fn(void *context, worker *w, weir_error *err);

/* Released with the arena. The caller sets the outputs. */
crew *crew_new(arena *a, int worker_count);

/* Runs a phase, and writes the sealed output while it does. Returns the first failure. */
weir_status crew_run(crew *c, phase_fn *work, void *context, weir_error *err);

/* Says that the phase is worth sharing. Only the first worker's word counts. */
static inline void crew_recruit(crew *c, const worker *w)
{
    if (w->index == 0) pool_recruit(c->pool);
}

/* Whether a worker should take no more work in this phase. */
bool crew_should_pause(const crew *c, const worker *w);

/* Writes what is sealed. */
weir_status crew_write_output(crew *c, weir_error *err);

/* Seals all output so far. The next phase writes it. */
weir_status crew_seal_output(crew *c, weir_error *err);

/* Adds the operator that ran out, and a way out, to a failure for lack of memory. */
void crew_explain_exhaustion(const op *current, weir_error *err);
