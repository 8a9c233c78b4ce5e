/* Complex event processing: finds the runs of a key's records that fit a pattern.
 *
 *     weir_pattern theft = {
 *         .steps = {{"probe", .where = is_small}, {"haul", WEIR_NEXT, is_large}},
 *         .within_ms = 60000,
 *         .gives = WEIR_TYPE(alert),
 *         .on_match = raise_alert,
 *     };
 *     weir_stream *alerts = weir_find_matches(weir_key_by(payments, "account"), &theft);
 *
 * Every record may begin an attempt, which takes later records step by step. In event time, records
 * wait for the watermark and are then matched by timestamp, and those that tie by arrival. */
#ifndef WEIR_CEP_H
#define WEIR_CEP_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* The records that an attempt has taken. A callback borrows it until it returns. */
typedef struct weir_match weir_match;

typedef bool weir_so_far_fn(weir_call *call, const void *record, const weir_match *so_far);
typedef void weir_match_fn(weir_call *call, const weir_match *match);

/* How a record may follow the one that was taken before it. */
typedef enum weir_link {
    WEIR_FOLLOWED_BY,     /* after any records that do not fit */
    WEIR_NEXT,            /* at once */
    WEIR_FOLLOWED_BY_ANY, /* after any records at all, so that each that fits gives a match */
    /* A step with one of these takes no record, and ends the attempt if one fits it: */
    WEIR_NOT_NEXT,
    WEIR_NOT_FOLLOWED_BY, /* before a later step takes one or, as the last step, `within_ms` ends */
} weir_link;

#define WEIR_UNLIMITED INT32_MAX

typedef struct weir_step {
    const char *name; /* unique in the pattern */
    weir_link link;   /* to the step before */

    /* A record fits if both hold, and NULL always does. `where` is asked once for each record, in
     * any order. `where_so_far` is asked for each attempt, and is shown what that has taken.
     * Neither may emit, and a record for which one calls weir_fail does not fit. */
    weir_filter_fn *where;
    weir_so_far_fn *where_so_far;

    /* How many records it takes. A `least` of 0 stands for 1, and a `most` of 0 for `least`. */
    int32_t least, most;
    weir_link inner_link; /* between those */
    bool is_optional;     /* it may also take none */
    bool is_greedy;       /* the next step can neither take nor pass over a record that fits this */

    /* A record for which one or both are given, and hold, closes a WEIR_UNLIMITED loop. */
    weir_filter_fn *until;
    weir_so_far_fn *until_so_far;

    void *context; /* for its conditions; NULL for the pattern's */
} weir_step;

/* Which other attempts a match ends. It waits for those that began before it. */
typedef enum weir_skip {
    WEIR_NO_SKIP,
    WEIR_SKIP_TO_NEXT,   /* those with the same first record */
    WEIR_SKIP_PAST_LAST, /* those begun at or before its last record */
    WEIR_SKIP_TO_FIRST,  /* those begun before the first record of `skip_step`, if it has one */
    WEIR_SKIP_TO_LAST,   /* the same for the last */
} weir_skip;

#define WEIR_MAX_STEPS 32

typedef struct weir_pattern {
    weir_step steps[WEIR_MAX_STEPS]; /* up to the first that has no name */
    int64_t within_ms; /* an attempt ends this long after its first record; 0 for never */
    weir_skip skip;
    const char *skip_step;
    weir_clock clock; /* in processing time, records are matched as they arrive */

    /* These emit. weir_timestamp is that of the record, or the end of `within_ms`, that decided the
     * attempt. weir_fail sets its last record aside. */
    const weir_type *gives;
    weir_match_fn *on_match;
    weir_match_fn *on_timeout; /* may be NULL; it usually emits to a side output */

    /* The side output for records at or behind the watermark. If nothing reads it they are set
     * aside. */
    const weir_tag *late;
    void *context;
} weir_pattern;

/* A stream that is not keyed is matched as if all records had one key. */
WEIR_API weir_stream *weir_find_matches(weir_stream *input, const weir_pattern *pattern);

/* ---- Within a callback, on its thread. What these return lasts until it returns. A name that no
 * step has fails the job ---- */

WEIR_API size_t weir_match_count(const weir_match *match, const char *step);

/* NULL if the step has taken nothing. They cost the same however much it has. */
WEIR_API const void *weir_match_first(const weir_match *match, const char *step);
WEIR_API const void *weir_match_last(const weir_match *match, const char *step);

/* A copy of them all, as an array in the order in which they were taken. */
WEIR_API void *weir_match_records(const weir_match *match, const char *step, size_t *count);

WEIR_END_DECLARATIONS

#endif
