/* Streams of records, and the callbacks that make one from another.
 *
 * A callback borrows its `weir_call`, its record and all that the record points to until it
 * returns. It may use these calls of weir_function.h:
 *
 *     weir_emit(call, &record)    adds a record to the output, with a copy of what it points to
 *     weir_fail(call, ...)        sets the record aside, and takes back what it has emitted for it
 *     weir_alloc, weir_printf     memory, and terminated `.text`, until the callback returns
 *     weir_local(call)            this worker's own bytes: see weir_with_lifecycle
 *
 * What is emitted has the timestamp of the record or timer that caused it. */
#ifndef WEIR_STREAM_H
#define WEIR_STREAM_H

#include "job.h"

WEIR_BEGIN_DECLARATIONS

/* Any number of operators may read one stream. */
typedef struct weir_stream weir_stream;

/* ---- Record by record ---- */

/* `out` begins zeroed, and is emitted once the callback has returned. So it may point into the
 * record or to weir_alloc's memory, but not to the callback's stack. */
typedef void weir_map_fn(weir_call *call, const void *record, void *out);
typedef void weir_record_fn(weir_call *call, const void *record);
typedef bool weir_filter_fn(weir_call *call, const void *record);
typedef void weir_pair_fn(weir_call *call, const void *left, const void *right); /* for joins */

/* In these calls, as in all others, a `gives` of NULL stands for the type of the input. */
WEIR_API weir_stream *weir_map(weir_stream *input, const weir_type *gives, weir_map_fn *map,
                               void *context);
WEIR_API weir_stream *weir_flat_map(weir_stream *input, const weir_type *gives,
                                    weir_record_fn *emit_any, void *context);
/* A keyed stream stays keyed. */
WEIR_API weir_stream *weir_filter(weir_stream *input, weir_filter_fn *keeps, void *context);

/* The records of both, which have one type. Its watermark is the slower one's. */
WEIR_API weir_stream *weir_union(weir_stream *first, weir_stream *second);

/* ---- Batch by batch: arrays of up to 1,024 records ---- */

/* weir_fail sets all of a batch aside, and weir_fail_row one record of it. */
typedef void weir_map_batch_fn(weir_call *call, const void *records, void *out, size_t count);
typedef void weir_batch_fn(weir_call *call, const void *records, size_t count);

WEIR_API weir_stream *weir_map_batch(weir_stream *input, const weir_type *gives,
                                     weir_map_batch_fn *map, void *context);

/* Says which record of the batch is the cause of what follows; at first, it is number 0. */
WEIR_API void weir_focus(weir_call *call, size_t index);

/* ---- Keys ---- */

/* A key's records stay in order. A sink may be given those of different keys in another order
 * than the input's, even on one thread.
 *
 * `fields` names fields of the record, as in "shop, item.id". "*" is the whole record, and "" gives
 * all records one key. The key's type is that of the field or, for several, a struct of them in
 * this order. */
WEIR_API weir_stream *weir_key_by(weir_stream *input, const char *fields);
WEIR_API weir_stream *weir_key_by_function(weir_stream *input, const weir_type *key,
                                           weir_map_fn *key_of, void *context);

/* ---- Process functions: keyed state, timers, two inputs, side outputs ---- */

typedef enum weir_clock { WEIR_EVENT_TIME, WEIR_PROCESSING_TIME } weir_clock;

typedef void weir_timer_fn(weir_call *call, int64_t time_ms, weir_clock clock);

#define WEIR_MAX_STATES 16

typedef struct weir_processor {
    const weir_type *gives;
    weir_record_fn *on_record;
    weir_batch_fn *on_batch;   /* in its place, for a stream that is not keyed */
    weir_record_fn *on_second; /* for the second input of weir_connect */
    weir_timer_fn *on_timer;
    /* For a stream that is not keyed, each worker has these called: before each checkpoint, to
     * bring its operator state up to date; when the job has resumed; and, free to emit, when the
     * input ends. */
    void (*on_snapshot)(weir_call *call);
    void (*on_restore)(weir_call *call);
    void (*on_end)(weir_call *call);
    const struct weir_state *states[WEIR_MAX_STATES]; /* all that it uses */
    void *context;
} weir_processor;

/* Timers and keyed state need a keyed stream. A key's records come in the order of the input. */
WEIR_API weir_stream *weir_process(weir_stream *input, const weir_processor *processor);

/* Two inputs, which share state and timers if they are keyed alike. */
WEIR_API weir_stream *weir_connect(weir_stream *first, weir_stream *second,
                                   const weir_processor *processor);

/* Names a side output, and is usually a static constant. */
typedef struct weir_tag {
    const char *name;
    const weir_type *type;
} weir_tag;

/* What the operator that made `main` emits to this tag. */
WEIR_API weir_stream *weir_side_output(weir_stream *main, const weir_tag *tag);

/* ---- About the operator that made a stream. These return the stream ---- */

/* The name stands in plans and messages, and tells its state from that of a similar operator. */
WEIR_API weir_stream *weir_with_name(weir_stream *stream, const char *name);

/* Each worker has `local_bytes` of its own, which begin zeroed and which no checkpoint holds.
 * `open` is called for each before any record; if it fails, so does the job. `close` is called for
 * each that was opened, however the job ends. Neither may emit. */
typedef struct weir_lifecycle {
    size_t local_bytes;
    void (*open)(weir_call *call);
    void (*close)(weir_call *call);
} weir_lifecycle;

WEIR_API weir_stream *weir_with_lifecycle(weir_stream *stream, const weir_lifecycle *lifecycle);

/* The type of its records, and the same as SQL spells it. The job owns them. */
WEIR_API const weir_type *weir_stream_type(const weir_stream *stream);
WEIR_API const char *weir_stream_sql_type(const weir_stream *stream);

/* ---- Within a callback, on its thread. One that is out of place fails the job, by name ---- */

#define WEIR_NO_TIME INT64_MIN     /* a record's that has none; the first watermark */
#define WEIR_END_OF_TIME INT64_MAX /* the watermark once the input has ended */

/* The `context` that came with the callback. */
WEIR_API void *weir_context(weir_call *call);

/* From 0, and how many there are. */
WEIR_API int weir_worker_index(weir_call *call);
WEIR_API int weir_worker_count(weir_call *call);

/* Each is in milliseconds from 1970. Processing time stands still within a step. */
WEIR_API int64_t weir_timestamp(weir_call *call);
WEIR_API int64_t weir_watermark(weir_call *call);
WEIR_API int64_t weir_processing_time(weir_call *call);

/* Lasts until the callback returns. */
WEIR_API const void *weir_current_key(weir_call *call);

/* A key has one timer for each clock and time. An event-time timer fires when the watermark rises
 * to its time or past it, and the other kind when the clock passes it. */
WEIR_API void weir_timer_set(weir_call *call, weir_clock clock, int64_t time_ms);
WEIR_API void weir_timer_delete(weir_call *call, weir_clock clock, int64_t time_ms);

/* As weir_emit. The record is dropped if weir_side_output was not called for the tag. */
WEIR_API void weir_emit_to(weir_call *call, const weir_tag *tag, const void *record);

/* Ends the job when the callback returns, with WEIR_BAD_DATA and without committing. */
WEIR_API WEIR_FUNCTION_PRINTF void weir_fail_job(weir_call *call, const char *format, ...);

WEIR_END_DECLARATIONS

#endif
