/* Loops over bounded streams, and variables that every worker reads whole.
 *
 *     weir_loop *loop = weir_iterate(first_guess, 100);
 *     weir_stream *better = ... weir_loop_input(loop) ...;
 *     weir_stream *result = weir_loop_close(loop, better, NULL);
 *
 * Whatever is made of a loop's input is part of the loop, and runs afresh in each round, in batch
 * mode. A stream from outside is computed once and kept, and a join indexes it once. Loops do not
 * nest. The records that go round have no timestamps, and no order.
 *
 * A job whose sinks depend on a loop, other than through a variable, is bounded and takes no
 * checkpoints: if it is stopped, it starts over. */
#ifndef WEIR_ITERATE_H
#define WEIR_ITERATE_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* The job owns it. */
typedef struct weir_loop weir_loop;

/* ---- Bulk loops: each round replaces all the records ---- */

WEIR_API weir_loop *weir_iterate(weir_stream *initial, int max_rounds);

/* The records as a round begins. */
WEIR_API weir_stream *weir_loop_input(weir_loop *loop);

/* Gives the `next` of the last round. The loop has converged, and ends, after a round in which
 * `unsettled` has no record; if that is NULL, it runs all of its rounds. */
WEIR_API weir_stream *weir_loop_close(weir_loop *loop, weir_stream *next, weir_stream *unsettled);

/* ---- Delta loops: each round changes some records of a solution ---- */

/* The solution has one record for each of its keys, and stays in memory. `work` is the loop's input
 * in the first round. */
WEIR_API weir_loop *weir_iterate_delta(weir_stream *keyed_solution, weir_stream *work,
                                       int max_rounds);

/* `solved` is the solution's record for the same key as the round began, or NULL. */
typedef void weir_solution_fn(weir_call *call, const void *record, const void *solved);

/* Calls `look` for each record of a stream that is keyed like the solution. It emits any number. */
WEIR_API weir_stream *weir_loop_join_solution(weir_loop *loop, weir_stream *keyed,
                                              const weir_type *gives, weir_solution_fn *look,
                                              void *context);

/* Gives the final solution. After each round, `changes` take the place of the records that have
 * their keys, or are added. The loop has converged, and ends, when there is no work for the next.
 */
WEIR_API weir_stream *weir_loop_close_delta(weir_loop *loop, weir_stream *changes,
                                            weir_stream *next_work);

/* ---- Either kind ---- */

typedef struct weir_convergence {
    int round_count;
    bool has_converged; /* if not, it has reached its limit, or the job has ended before that */
} weir_convergence;

/* Once the job has run. A loop that was to converge and has not is told to `notify` too. */
WEIR_API weir_convergence weir_loop_report(const weir_loop *loop);

/* In a callback: the round, from 1; or 0 outside a loop. */
WEIR_API int weir_current_round(weir_call *call);

/* ---- Broadcast variables ---- */

/* Lets the operator that made `stream` read all the records of `set`, a bounded stream of the tag's
 * type, and returns `stream`. Call it before anything reads that. The set is computed first:
 * whenever the job starts or, if it is part of a loop, in each round. The operator is then part of
 * that loop. */
WEIR_API weir_stream *weir_with_variable(weir_stream *stream, const weir_tag *tag,
                                         weir_stream *set);

/* In that operator's callbacks, `open` among them: the records as an array, which all workers share
 * and which lasts as long as the round or the job. Their order is the same on every run. */
WEIR_API const void *weir_variable(weir_call *call, const weir_tag *tag, size_t *count);

WEIR_END_DECLARATIONS

#endif
