/* Asynchronous I/O: asks a service about each record, and goes on while the answers are on their
 * way.
 *
 * Checkpoints hold the records that have no answer yet, and a job that resumes asks about them
 * again. So a request may be made twice, but its results are emitted once. */
#ifndef WEIR_ASYNC_H
#define WEIR_ASYNC_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* Names one attempt. It is a plain value, to be copied and kept until the job is freed. */
typedef struct weir_request {
    struct weir_async_mailbox *mailbox;
    uint64_t number;
} weir_request;

/* The wait after attempt n is delay_ms * multiplier^(n - 1), up to `max_delay_ms`. */
typedef struct weir_retries {
    int count; /* attempts after the first */
    int64_t delay_ms;
    double multiplier;    /* 1 by default */
    int64_t max_delay_ms; /* none by default */
    bool if_empty;        /* an answer with no results is tried again too */
} weir_retries;

/* The callbacks of one operator never overlap. */
typedef struct weir_async_options {
    const weir_type *gives;

    /* Starts the work, and returns at once. It copies what it needs of the record, and may not
     * emit. weir_fail sets the record aside. */
    void (*on_request)(weir_call *call, const void *record, weir_request request);

    /* For a record whose last attempt has failed or, with a `reason` of NULL, whose time is up. It
     * may emit a stand-in, or set the record aside. Without it, the job fails with WEIR_IO. */
    void (*on_failure)(weir_call *call, const void *record, const char *reason);

    /* Results leave in the order of their records. With this they leave as they come, but never
     * pass a watermark. Either way they have their record's timestamp. */
    bool is_unordered;

    /* How many records may be between their request and their output; 100 by default. The job reads
     * no input while more are waiting. */
    int capacity;
    int64_t timeout_ms; /* for all of a record's attempts together; 3 minutes by default */
    weir_retries retries;
    void *context;
} weir_async_options;

WEIR_API weir_stream *weir_async(weir_stream *input, const weir_async_options *options);

/* Any thread may call these two, and so may `on_request` itself. They copy what they are given,
 * never wait for the job, and wake it at once. They do nothing, and return false, if the request
 * has been answered already, has timed out, or belongs to a job that has ended. */
WEIR_API bool weir_request_complete(weir_request request, const void *results, size_t count);
WEIR_API WEIR_FUNCTION_PRINTF bool weir_request_fail(weir_request request, const char *format, ...);

WEIR_END_DECLARATIONS

#endif
