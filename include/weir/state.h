/* State: what callbacks remember from one record to the next, and what checkpoints keep.
 *
 * A state is described once, listed in the `states` of each operator that uses it, and then named
 * by its address. Each of those operators has its own, and has one for each key:
 *
 *     static const weir_state SEEN = {"seen", WEIR_TYPE(BIGINT)};
 *     ...
 *     int64_t *seen = weir_state_edit(call, &SEEN);
 *     ++*seen;
 *
 * These calls are for callbacks, on their thread. They copy what they are given, with all that it
 * points to, and what they return lasts until the callback returns. A call that does not suit its
 * state, or whose state is not listed, fails the job by name. weir_fail takes no change back. */
#ifndef WEIR_STATE_H
#define WEIR_STATE_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* ---- Folding records, for states, rolling totals and windows ---- */

/* Changes `total`, which began as a copy of the first record. It may come to point into `record`,
 * or to weir_alloc's memory. */
typedef void weir_reduce_fn(weir_call *call, void *total, const void *record);

typedef struct weir_aggregator {
    const weir_type *accumulator;
    const weir_type *gives; /* NULL, with no `result`, for the accumulator itself */
    const void *initial;    /* an accumulator with nothing in it; NULL for all zero */
    weir_reduce_fn *add;
    weir_map_fn *result;   /* of an accumulator */
    weir_reduce_fn *merge; /* adds another accumulator; needed only where windows merge */
} weir_aggregator;

/* ---- Describing a state ---- */

typedef enum weir_state_kind {
    WEIR_VALUE_STATE,
    WEIR_LIST_STATE,
    WEIR_MAP_STATE,
    WEIR_REDUCING_STATE,
    WEIR_AGGREGATING_STATE,

    /* Operator state, for a stream that is not keyed: a list for each worker. A job that resumes,
     * on any number of threads, deals the items of the first kind out evenly, and gives every
     * worker all those of the second. See weir_processor's `on_snapshot`. */
    WEIR_SPLIT_LIST_STATE,
    WEIR_UNION_LIST_STATE,

    /* One map for all keys and workers: see weir_connect_broadcast. */
    WEIR_BROADCAST_STATE,
} weir_state_kind;

/* A value, an item of a list or an entry of a map expires when `ms` of processing time have passed
 * since it was written. Its memory is freed within half that time again. */
typedef struct weir_ttl {
    int64_t ms;           /* 0 for never */
    bool renews_on_read;  /* reading counts as writing */
    bool returns_expired; /* what has expired and is not yet freed is read once more */
} weir_ttl;

typedef struct weir_state {
    const char *name;      /* unique in the operator */
    const weir_type *type; /* of the value, the list's items or the map's values */
    weir_state_kind kind;
    const weir_type *key; /* of a map */
    const void *initial;  /* stands in for a value, or a map's value, that is not there */
    weir_reduce_fn *reduce;
    const weir_aggregator *aggregator; /* in place of `type` */
    weir_ttl ttl;
} weir_state;

/* ---- Any kind ---- */

WEIR_API void weir_state_clear(weir_call *call, const weir_state *state);

/* The items or entries; for the other kinds, 1 if there is a value and else 0. */
WEIR_API size_t weir_state_count(weir_call *call, const weir_state *state);

/* ---- Values ---- */

/* The value, total or result. If there is none: `initial`, which may be NULL. */
WEIR_API const void *weir_state_get(weir_call *call, const weir_state *state);

/* The value, to change in place. If there is none it begins as `initial`, or zeroed; so this is
 * never NULL. It is stored when the callback returns, so it must not point to the stack. */
WEIR_API void *weir_state_edit(weir_call *call, const weir_state *state);

/* A `value` of NULL clears it. */
WEIR_API void weir_state_set(weir_call *call, const weir_state *state, const void *value);

/* ---- Lists, and the two kinds that fold ---- */

/* Appends to a list, without reading it; or reduces; or aggregates. */
WEIR_API void weir_state_add(weir_call *call, const weir_state *state, const void *item);

/* A copy of the list as an array, oldest first, which the caller may sort or change. */
WEIR_API void *weir_state_items(weir_call *call, const weir_state *state, size_t *count);

/* Replaces the list. */
WEIR_API void weir_state_set_items(weir_call *call, const weir_state *state, const void *items,
                                   size_t count);

/* ---- Maps. These three are as for a value; setting NULL removes the entry ---- */

WEIR_API const void *weir_state_get_at(weir_call *call, const weir_state *state, const void *key);
WEIR_API void *weir_state_edit_at(weir_call *call, const weir_state *state, const void *key);
WEIR_API void weir_state_set_at(weir_call *call, const weir_state *state, const void *key,
                                const void *value);

WEIR_API bool weir_state_has_at(weir_call *call, const weir_state *state, const void *key);

/* Begins zeroed. */
typedef struct weir_entry {
    const void *key, *value;
    uint32_t reserved[6];
} weir_entry;

/* Walks a map, in an order that is arbitrary but the same on every run:
 *
 *     for (weir_entry e = {0}; weir_state_next(call, &PRICES, &e);) ...
 *
 * The map may be changed on the way. An entry that is added may or may not be met. */
WEIR_API bool weir_state_next(weir_call *call, const weir_state *state, weir_entry *entry);

/* ---- Broadcast state ---- */

/* As weir_connect, but `on_second` is called once for each record of `broadcast`, with no key and
 * with no other callback under way. It alone may change the broadcast states. The other callbacks
 * read them as the records before theirs have left them; in batch mode, all of `broadcast` comes
 * first.
 *
 * `input` may be keyed or not. If `broadcast` has no timestamps, it holds no watermark back. */
WEIR_API weir_stream *weir_connect_broadcast(weir_stream *input, weir_stream *broadcast,
                                             const weir_processor *processor);

/* Within that `on_second`: calls `visit` with `argument` for each key that has state, in no
 * particular order. It may use the key's states and timers, and emit. */
WEIR_API void weir_for_each_key(weir_call *call, weir_record_fn *visit, const void *argument);

WEIR_END_DECLARATIONS

#endif
