/* Accumulators: totals that callbacks add to, and that the program reads when the job has run.
 *
 *     static const weir_accumulator SKIPPED = {"skipped", WEIR_COUNTER};
 *     weir_job_add_accumulator(job, &SKIPPED);  before it runs
 *     weir_counter_add(call, &SKIPPED, 1);      in a callback
 *     weir_counter_value(job, &SKIPPED);        afterwards
 *
 * Each worker has its own, so adding takes no lock. Checkpoints hold them, by name, so a job that
 * resumes counts each record once. weir_fail takes nothing back. Of a source's or a sink's
 * callbacks, only `poll` and `write` may add. A job that runs in a group can have none. */
#ifndef WEIR_ACCUMULATE_H
#define WEIR_ACCUMULATE_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

typedef enum weir_accumulator_kind {
    WEIR_COUNTER,   /* a sum of integers; one that overflows fails the job */
    WEIR_TOTAL,     /* a sum of doubles, whose rounding may differ from run to run */
    WEIR_HISTOGRAM, /* how often each integer was added */
    WEIR_CUSTOM_ACCUMULATOR,
} weir_accumulator_kind;

typedef struct weir_accumulator {
    const char *name; /* unique in the job */
    weir_accumulator_kind kind;

    /* A custom one is `size_bytes` that hold no pointer. It begins as `initial`, or zeroed, which
     * merging must leave any other as it is. The order of merges must not matter. */
    size_t size_bytes;
    const void *initial;
    void (*merge)(void *total, const void *other);
} weir_accumulator;

WEIR_API void weir_job_add_accumulator(weir_job *job, const weir_accumulator *accumulator);

/* ---- In a callback. One of another kind, or that the job was not given, fails the job ---- */

WEIR_API void weir_counter_add(weir_call *call, const weir_accumulator *counter, int64_t amount);
WEIR_API void weir_total_add(weir_call *call, const weir_accumulator *total, double amount);
WEIR_API void weir_histogram_add(weir_call *call, const weir_accumulator *histogram, int64_t value);

/* This worker's own, to change until the callback returns. */
WEIR_API void *weir_accumulator_edit(weir_call *call, const weir_accumulator *custom);

/* ---- Once the job has run, and has not failed; otherwise 0 or NULL. The job owns the results ----
 */

typedef struct weir_bucket {
    int64_t value, count;
} weir_bucket;

WEIR_API int64_t weir_counter_value(const weir_job *job, const weir_accumulator *counter);
WEIR_API double weir_total_value(const weir_job *job, const weir_accumulator *total);
/* By rising value. */
WEIR_API const weir_bucket *weir_histogram_value(const weir_job *job,
                                                 const weir_accumulator *histogram, size_t *count);
WEIR_API const void *weir_accumulator_value(const weir_job *job, const weir_accumulator *custom);

WEIR_END_DECLARATIONS

#endif
