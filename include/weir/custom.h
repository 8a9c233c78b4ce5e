/* Sources and sinks that the program writes itself, and records that its own threads push.
 *
 * A source or a sink has instances. The calls of one instance never overlap, and may come from any
 * thread. In them, weir_worker_index and weir_worker_count speak of instances, and weir_local gives
 * the instance's `local_bytes`, which begin zeroed and which no checkpoint holds. `close` follows
 * each `open` that succeeded, however the job ends. weir_fail fails the job. */
#ifndef WEIR_CUSTOM_H
#define WEIR_CUSTOM_H

#include "io.h"

WEIR_BEGIN_DECLARATIONS

/* ---- Sources ---- */

typedef enum weir_polled {
    WEIR_HAS_MORE,
    WEIR_WAITING, /* for what weir_wake_at or weir_wake_on says; or else for 10 ms */
    WEIR_IDLE,    /* the same, and its watermark holds no other back until it emits again */
    WEIR_FINISHED,
} weir_polled;

typedef struct weir_source {
    const weir_type *gives;
    const char *name;      /* for messages, and to find its state again */
    int parallelism;       /* the number of instances; 1, by default */
    bool is_bounded;       /* it is sure to finish, so the job may run in batch mode */
    bool gives_timestamps; /* by weir_emit_at */

    /* Emits what is at hand, from one record to a few thousand, and should not block. */
    weir_polled (*poll)(weir_call *call, void *state);

    /* Each instance's `state` begins zeroed. A checkpoint falls between two polls, and holds the
     * state as it is, so it has no pointer. A source that has none cannot be replayed. */
    size_t state_bytes;

    /* With these, a checkpoint holds a list of items instead, which `snapshot` emits, and the job
     * can resume with another parallelism. `restore` comes before `open`. It is given the
     * instance's own items or, if the parallelism has changed, a share of all; or all, if
     * `is_union`. */
    const weir_type *item;
    bool is_union;
    void (*snapshot)(weir_call *call, const void *state);
    void (*restore)(weir_call *call, void *state, const void *items, size_t count);

    /* Is given a copy of the state once all that was emitted before it is committed. */
    void (*acknowledge)(weir_call *call, const void *state);

    size_t local_bytes;
    void (*open)(weir_call *call, void *state);
    void (*close)(weir_call *call, void *state);
    void *context;
} weir_source;

WEIR_API weir_stream *weir_from_source(weir_job *job, const weir_source *source);

/* These four are for `poll`. Each instance has a watermark of its own, which never falls. */
WEIR_API void weir_emit_at(weir_call *call, const void *record, int64_t timestamp_ms);
WEIR_API void weir_emit_watermark(weir_call *call, int64_t watermark_ms);
WEIR_API void weir_wake_at(weir_call *call, int64_t processing_time_ms);
WEIR_API void weir_wake_on(weir_call *call, int readable_fd);

/* ---- Records from the program's own threads ---- */

typedef struct weir_inbox weir_inbox;

/* The job owns it. It holds up to `capacity` unread records, or 16,384 for 0. */
WEIR_API weir_inbox *weir_inbox_new(weir_job *job, const weir_type *type, size_t capacity);

/* Its records, in the order of their pushes. It is unbounded, and cannot be replayed. */
WEIR_API weir_stream *weir_from_inbox(weir_inbox *inbox);

/* Any thread may make these three calls, before the job runs too, but not once it is freed.
 *
 * This copies the records, and waits for room as long as it must. It returns WEIR_CLOSED if the
 * inbox is closed or the job has ended. */
WEIR_API weir_status weir_inbox_push(weir_inbox *inbox, const void *records, size_t count);

/* The same, but it never waits, and sets *taken_count to how many there was room for. */
WEIR_API weir_status weir_inbox_try_push(weir_inbox *inbox, const void *records, size_t count,
                                         size_t *taken_count);

/* The stream ends after what has been pushed. */
WEIR_API void weir_inbox_close(weir_inbox *inbox);

/* ---- Sinks ---- */

typedef struct weir_transaction {
    const char *id; /* of letters, digits and '-'; no other that is ever committed has it */
    void *state;    /* `transaction_bytes`, which begin zeroed and are checkpointed as they are */
} weir_transaction;

typedef struct weir_sink {
    const char *name; /* for messages, and to find its state again */

    /* One instance, the default, takes the records in order. Several take them side by side. */
    int parallelism;
    weir_record_fn *write;
    weir_batch_fn *write_batch; /* in its place, with up to 1,024 records and no timestamps */

    /* At least once: makes all that was written durable, for each checkpoint and at the end. */
    void (*flush)(weir_call *call);

    /* Exactly once. An instance's first write after a checkpoint begins a transaction. The next
     * checkpoint prepares it, which must make it durable, and commits it once that is complete.
     *
     * A job that resumes commits again what its checkpoint had prepared, and aborts any transaction
     * that may have followed, with a zeroed state. So `commit` must accept one that is committed
     * already, and `abort` one that never began. Only `begin` may be NULL. */
    size_t transaction_bytes;
    void (*begin)(weir_call *call, const weir_transaction *transaction);
    void (*prepare)(weir_call *call, const weir_transaction *transaction);
    void (*commit)(weir_call *call, const weir_transaction *transaction);
    void (*abort)(weir_call *call, const weir_transaction *transaction);

    size_t local_bytes;
    void (*open)(weir_call *call);
    void (*close)(weir_call *call);
    void *context;
} weir_sink;

/* A sink that flushes or commits has the job take checkpoints, as a file's or Kafka's does. */
WEIR_API void weir_to_sink(weir_stream *stream, const weir_sink *sink);

/* For `write`: the one that the record belongs to. */
WEIR_API const weir_transaction *weir_current_transaction(weir_call *call);

WEIR_END_DECLARATIONS

#endif
