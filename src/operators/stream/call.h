/* One worker's calls into the program, for one operator: what a callback may ask, and what it
 * emits.
 *
 * An operator sets `cause`, makes the callback with `&call->base`, and then calls call_settle. */
#pragma once

#include "expr/user/call.h"
#include "operators/stream/keys.h"
#include "operators/stream/state/access.h"
#include "plan/callback.h"

/* What a record that is emitted inherits. */
typedef struct cause {
    position position; /* if the call has a `from`, `major` is the row there */
    int64_t watermark; /* the last one before it */
    int64_t time;      /* its timestamp, or WEIR_NO_TIME */
} cause;

typedef struct emitted {
    const callback_output *output;
    buffer records;
    buffer causes; /* a cause for each; or, if the call has a `from`, only its row, a uint32_t */
    size_t settled_bytes; /* the records after these are taken back if the callback fails */
    size_t batch_bytes;   /* of as many as fill a batch */
    size_t plain_bytes;   /* of one, if it points nowhere; else 0 */
    bool has_own_text;    /* which must be checked */
} emitted;

typedef struct stream_call {
    weir_call base; /* its `arena` is emptied between batches */
    op *op;
    const callback_node *node;
    worker *worker; /* NULL in `open` and `close` */
    int worker_index, worker_count;
    void *context; /* what weir_context gives; at first, the node's */
    cause cause;
    /* What is set aside if the callback fails, unless there is a `from`; with none, the job fails.
     */
    const layout *record_layout;
    const void *record;

    /* For an operator that emits as it is pushed: the batch whose lineage its output keeps. */
    const batch *from;
    const callback_input *from_input;
    const char **row_failures; /* by row of `from`; or NULL */
    bool takes_batch;
    const void *lender; /* NULL, or the record of that row, whose text outlasts what is emitted */

    struct keyed_call *keyed; /* NULL unless there is a current key */
    const void *group_key;    /* in its place, for an operator that keeps nothing by key */
    void *extension;          /* for the kind of operator, such as the current window */
    state_access states;

    emitted *outputs;
    bool is_mute; /* the callback may not emit */
    void *spare;  /* room for a record of the main output */
    const wall_clock *clock;
    bool has_large_contents; /* so what is emitted is sent on before it fills a batch */
    weir_status job_failure; /* not WEIR_OK if `base.failure` is to end the job */
    bool is_open;
    arena lasting;  /* for `open` and `close` */
    arena contents; /* of what is emitted */
    char own_cache_line[CACHE_LINE_BYTES];
} stream_call;

/* One for each worker, released with the arena. Opens the node's lifecycle, and unwinds if that
 * fails. */
stream_call *stream_calls_new(const op_env *env, op *self);

/* An operator that has nothing but those. */
typedef struct calling_op {
    op op;
    stream_call *calls;
} calling_op;

op *calling_op_new(const op_env *env, const plan_node *node, const op_methods *methods);

/* Calls the node's `open`, and unwinds if that fails. */
void call_open(stream_call *c);

/* A worker's call, ready for callbacks that allocate in its scratch arena. */
static inline stream_call *call_begin(stream_call *calls, worker *w)
{
    stream_call *c = &calls[w->index];
    if (UNLIKELY(!c->is_open)) call_open(c);
    c->worker = w;
    c->base.arena = &w->scratch;
    return c;
}

/* For a public function, which passes its `__func__`. NULL, and the call fails, if it is a SQL
 * function's. */
stream_call *stream_call_of(weir_call *base, const char *function);

/* Fails the job with WEIR_INVALID when the callback returns. The message begins with the name of
 * the public function. */
PRINTF_LIKE(2, 3) void call_refuse(stream_call *c, const char *format, ...);

PRINTF_LIKE(3, 0)
void call_fail_job(stream_call *c, weir_status code, const char *format, va_list args);

/* The number of the side output, or -1 if nothing asked for it. The main one is 0. */
int call_find_output(const stream_call *c, const weir_tag *tag);

/* Emits a copy. */
void call_emit(stream_call *c, int output, const void *record);

/* Emits to the main output a record for each selected row of `from` that has not failed. */
void call_emit_for_each_row(stream_call *c, const char *records);

/* Emits to the main output what a weir_map_fn makes of the record. */
void call_map(stream_call *c, weir_map_fn *map, const void *record);

/* Sets aside the current record. */
void call_set_aside(stream_call *c, reject_cause why, const char *message);

weir_status call_settle_slowly(stream_call *c, weir_error *err);

/* After each callback, or after several that stand or fall together: deals with a failure, and
 * sends full batches on. */
static inline weir_status call_settle(stream_call *c, weir_error *err)
{
    emitted *out = c->outputs;
    if (UNLIKELY(c->base.failure || c->has_large_contents ||
                 out->records.size >= out->batch_bytes || c->node->output_count > 1))
        return call_settle_slowly(c, err);
    out->settled_bytes = out->records.size;
    return WEIR_OK;
}

/* Sends on all that has been emitted. */
weir_status call_flush(stream_call *c, weir_error *err);

/* ---- For `push` ---- */

/* The `push` of an operator that has `push_input`. */
weir_status push_first_input(op *self, worker *w, const batch *rows, weir_error *err);

/* The selected rows of a batch as an array of records in the scratch arena. Rows that do not fit
 * the type are set aside, and taken out of *selected. */
void *call_take_records(const op *self, int input, worker *w, const batch *rows,
                        selection *selected);

/* Sets aside the selected rows that have a message, by their place among those, and gives the rest.
 */
selection call_set_aside_misfits(worker *w, const batch *rows, const type *row_type,
                                 const char *const *failures);

static inline int64_t input_time(const callback_input *input, const batch *rows, uint32_t row)
{
    return input->has_time ? rows->columns[callback_time_column(input)].ints[row] : WEIR_NO_TIME;
}

/* Makes a row of `from` the cause of what follows. */
static inline void call_focus(stream_call *c, uint32_t row)
{
    c->cause.position.major = row;
    c->cause.time = input_time(c->from_input, c->from, row);
}
