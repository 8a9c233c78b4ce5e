/* Relational operators. They spill to disk what does not fit the job's memory budget.
 *
 * All but weir_project wait for the end of their input, so they take only bounded streams, in a job
 * that runs in batch mode. What they give has no timestamps and no key.
 *
 * An `order` names fields, as in "revenue DESC, day". NULL is the least value, and records that tie
 * stay in the order of the input. */
#ifndef WEIR_RELATIONAL_H
#define WEIR_RELATIONAL_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* Fills the fields of `gives` in turn from those that are named, as in "price, item"; or, if
 * `fields` is NULL, each from the one of its own name. */
WEIR_API weir_stream *weir_project(weir_stream *input, const weir_type *gives, const char *fields);

/* The first record of each key or, with no key, one of each different record. */
WEIR_API weir_stream *weir_distinct(weir_stream *input);

/* All records in one order, which maps, filters and sinks keep. */
WEIR_API weir_stream *weir_sort(weir_stream *input, const char *order);

/* The first `count` records of each key or, with no key, of all. `order` may be NULL. */
WEIR_API weir_stream *weir_first(weir_stream *input, int64_t count, const char *order);

/* ---- Pairs ----
 *
 * `on_pair` emits any number of records. If it is NULL, a pair gives one record, whose fields come
 * from those of the same names on either side. That is faster: other fields are never read. */

typedef enum weir_join_kind {
    WEIR_INNER_JOIN,
    /* These also give each record of that side which has no partner, with NULL for the other. */
    WEIR_LEFT_JOIN,
    WEIR_RIGHT_JOIN,
    WEIR_FULL_JOIN,
} weir_join_kind;

/* The pairs with equal keys, of two streams that are keyed alike. A NULL in a key equals nothing.
 */
WEIR_API weir_stream *weir_join(weir_stream *left, weir_stream *right, weir_join_kind kind,
                                const weir_type *gives, weir_pair_fn *on_pair, void *context);

/* Every pair. */
WEIR_API weir_stream *weir_cross(weir_stream *left, weir_stream *right, const weir_type *gives,
                                 weir_pair_fn *on_pair, void *context);

/* ---- Groups ----
 *
 * The callback is made once for each key, which weir_current_key gives, and emits any number of
 * records. A group may be larger than memory, but what one callback emits may not. */

typedef struct weir_records weir_records;

/* NULL after the last. It lasts until the callback returns, which need not take them all. */
WEIR_API const void *weir_records_next(weir_records *records);

/* All that are left, as an array that lasts as long, and that the caller may change. */
WEIR_API void *weir_records_take_all(weir_records *records, size_t *count);

typedef void weir_group_fn(weir_call *call, weir_records *records);
typedef void weir_co_group_fn(weir_call *call, weir_records *lefts, weir_records *rights);

/* A stream with no key is one group, if it has any record. `order` may be NULL. */
WEIR_API weir_stream *weir_group_reduce(weir_stream *input, const char *order,
                                        const weir_type *gives, weir_group_fn *reduce,
                                        void *context);

/* For two streams that are keyed alike. One side may have no records, and either order be NULL. */
WEIR_API weir_stream *weir_co_group(weir_stream *left, weir_stream *right, const char *left_order,
                                    const char *right_order, const weir_type *gives,
                                    weir_co_group_fn *reduce, void *context);

WEIR_END_DECLARATIONS

#endif
