/* What one thread carries through the operators. */
#pragma once

#include "expr/eval.h"
#include "operators/reject.h"

#define MAX_WORKERS 128

typedef struct worker {
    int index;
    arena scratch; /* taken back when the operator that allocated returns */
    evaluator *ev;
    reject_list rejects;
    /* What it has left in exchanges and sinks since they were last drained. */
    size_t pending_bytes;
    const struct op *current; /* to name when memory runs out */
    char own_cache_line[CACHE_LINE_BYTES];
} worker;

static inline size_t worker_pending_bytes(const worker *w)
{
    return w->pending_bytes + w->rejects.added_bytes;
}
