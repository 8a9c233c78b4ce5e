/* The running state of one aggregate call. It lies at a fixed offset in a group's state, is aligned
 * to a word, and is all zero before the first row.
 *
 * A flat accumulator is a few numbers, so it can be built anywhere, sent and merged. A boxed one
 * owns blocks in a heap, and is sent each value instead. */
#pragma once

#include "data/codec.h"
#include "operators/lineage.h"
#include "plan/aggregate_call.h"
#include "state/heap.h"

/* The most states that one call takes. */
#define AGGREGATE_CHUNK 256

typedef struct accumulator accumulator;

/* Each takes pointers to the groups' whole states. */
typedef struct flat_methods {
    size_t size;
    /* Adds each of `rows`, none of them NULL, to states[row]; or takes it out, by its kind. */
    void (*add)(const accumulator *acc, char *const *states, const column *values, selection rows,
                const uint8_t *kinds);
    /* Adds from[i] to into[i], or with a `sign` of -1 takes it out. */
    void (*merge)(const accumulator *acc, char *const *into, const char *const *from,
                  uint32_t count, int sign);
    /* Sets row i of nullable `out`. Returns the first i whose result does not fit, or `count`. */
    uint32_t (*result)(const accumulator *acc, const char *const *states, uint32_t count,
                       const column *out, arena *a);
    bool subtracts_exactly;
} flat_methods;

/* A value for a boxed accumulator, in the codec's form. */
typedef struct boxed_value {
    str encoded;
    position position;
    int64_t times; /* negative to take it out */
} boxed_value;

/* Each takes the ref of the accumulator's own part of the state. */
typedef struct boxed_methods {
    size_t size;
    /* Adds added[i] to states[i]. */
    void (*add)(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                uint32_t count, arena *scratch);
    /* All that it holds, copied to the arena, in no order. Adding these to another merges the two.
     */
    size_t (*values)(const accumulator *acc, const heap *h, ref state, arena *a, boxed_value **out);
    /* Returns false if the result does not fit. */
    bool (*result)(const accumulator *acc, const heap *h, ref state, arena *a, value *out);
    void (*release)(heap *h, ref state);
    /* Starts loading what the state points to. May be NULL. */
    void (*prefetch)(const heap *h, ref state);
    /* For one that holds a single value, and so can be built anywhere; else NULL. Adds each of
     * `rows` to states[row]. */
    void (*offer)(const accumulator *acc, heap *h, const ref *states, const batch *source,
                  const column *values, selection rows, arena *scratch);
} boxed_methods;

/* A boxed accumulator's part of a contribution. */
typedef struct sent_value {
    str encoded; /* empty if there is none */
    position position;
} sent_value;

struct accumulator {
    const aggregate_call *call;
    size_t offset;
    const flat_methods *flat;   /* one of these two, */
    const boxed_methods *boxed; /* or both for a DISTINCT whose flat part follows its set */
    size_t value_offset;        /* of a boxed one's sent_value */
    bool is_tallied;            /* a count that a tally keeps */
};

static inline size_t accumulator_size(const accumulator *acc)
{
    return (acc->flat ? acc->flat->size : 0) + (acc->boxed ? acc->boxed->size : 0);
}

static inline value boxed_decode(const aggregate_call *call, str encoded, arena *a)
{
    return codec_decode(a, call->argument->type, encoded.data);
}

/* For a call that has one, DISTINCT or not; else NULL. */
const flat_methods *flat_methods_for(const aggregate_call *call);

const boxed_methods *boxed_methods_for(const aggregate_call *call);

/* For a GROUP BY whose input `retracts` rows or not, and whose result is asked for many times if
 * it `updates`. */
accumulator accumulator_for(const aggregate_call *call, bool retracts, bool updates);

/* The same as flat_methods_for, but NULL unless a row can be taken out again. */
const flat_methods *retracting_flat_methods_for(const aggregate_call *call);

/* sorted.c. The last two ignore a retraction of what they do not hold; the last cannot merge. */
extern const boxed_methods BY_VALUE, BY_POSITION, BY_RANK;

/* extremes.c */
extern const boxed_methods EXTREMES;
bool extremes_can_hold(const type *t);

/* Whether it is a PERCENTILE with neither DISTINCT nor frequencies, which BY_RANK can keep. */
static inline bool can_go_by_rank(const aggregate_call *call)
{
    return call->kind == AGGREGATE_PERCENTILE && !call->distinct &&
           call->argument->type->kind != TYPE_ROW;
}

/* The `result` of a boxed accumulator that has no quicker way than its `values`. */
bool boxed_result_of_values(const accumulator *acc, const heap *h, ref state, arena *a, value *out);

/* The result of a call that keeps all its values, which it may reorder. False if JSON_OBJECTAGG has
 * a key twice. */
bool gathered_result(const aggregate_call *call, boxed_value *values, size_t count, arena *a,
                     value *out);

/* The number at a place in the order, which counts from 1. */
typedef double number_at_fn(const void *numbers, double rank);

/* PERCENTILE of `count` sorted numbers, of which there is at least one. */
value percentile_result(const aggregate_call *call, double count, number_at_fn *number_at,
                        const void *numbers, arena *a);
