/* Where other threads leave their answers for an async operator. It belongs to the job, not to one
 * run of it, so an answer that comes too late finds it still there. */
#pragma once

#include <pthread.h>

#include "operators/operator.h"
#include "record/layout.h"
#include "weir/async.h"

/* From malloc, as the threads that make these have no guard to unwind to. */
typedef struct answer {
    struct answer *next;
    uint32_t seat;
    bool is_failure;
    size_t count;
    /* The reason for a failure; or for each result its size, in 16 bytes, and then itself, frozen.
     */
    _Alignas(16) char bytes[];
} answer;

typedef struct weir_async_mailbox {
    const layout *result;
    pthread_mutex_t lock; /* for all that follows */
    op *reader;           /* NULL unless the job is running */
    int wake_fd;
    bool is_watched; /* the reader is at work, and will look again before it rests */
    bool has_run_out;
    uint32_t last_serial;
    uint32_t seat_count;
    uint32_t *awaited; /* by seat: the serial of the attempt that may answer, or 0 */
    answer *first, *last;
    int slot;
    struct weir_async_mailbox *sibling; /* that of another slot of a group; from malloc */
} mailbox;

/* Released with the arena. */
mailbox *mailbox_new(arena *a, const layout *result, uint32_t seat_count);

/* For one run, until the arena of `env` is released. Returns the mailbox of that run's slot. */
mailbox *mailbox_open(mailbox *first, const op_env *env, op *reader);

/* A new attempt for the seat, which is the only one that may answer. */
weir_request mailbox_await(mailbox *box, uint32_t seat);

/* False if it is too late for that, as the answer has come. */
bool mailbox_give_up(mailbox *box, uint32_t seat);

/* The answers so far, oldest first, which the caller frees. Until a call that has `will_rest` and
 * returns NULL, answers do not wake the job. */
answer *mailbox_take(mailbox *box, bool will_rest);

void answers_free(answer *first);

/* Makes a record of the result at *offset, which begins as 0, and moves that on. */
const void *answer_next_result(answer *a, const layout *result, size_t *offset);
