/* Windows: runs of a key's records, and what is made of each run.
 *
 *     weir_windows last_hour = {.kind = WEIR_SLIDING, .size_ms = 3600000, .slide_ms = 300000};
 *     weir_stream *totals = weir_window_sum(weir_key_by(sales, "shop"), &last_hour, "amount");
 *
 * A stream that is not keyed is windowed as if all records had one key. A window's results have its
 * last millisecond as their timestamp. */
#ifndef WEIR_WINDOW_H
#define WEIR_WINDOW_H

#include "state.h"

WEIR_BEGIN_DECLARATIONS

/* The end is not in it. A global window is from WEIR_NO_TIME to WEIR_END_OF_TIME. */
typedef struct weir_window {
    int64_t start_ms, end_ms;
} weir_window;

/* How far apart two records are, for delta triggers and evictors. */
typedef double weir_delta_fn(weir_call *call, const void *earlier, const void *later);

/* ---- Triggers say when a window's function is called ---- */

typedef enum weir_trigger_kind {
    /* That of the windows' clock; for a global window, never. */
    WEIR_DEFAULT_TRIGGER,
    /* When the watermark reaches the window's last millisecond, and for each record after that. */
    WEIR_EVENT_TIME_TRIGGER,
    WEIR_PROCESSING_TIME_TRIGGER,
    /* These two also fire at each multiple of `interval_ms` after the window's first record. */
    WEIR_CONTINUOUS_EVENT_TIME_TRIGGER,
    WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER,
    /* For every `count` records, and not at the window's end. */
    WEIR_COUNT_TRIGGER,
    /* For a record more than `threshold` from the last one that fired, or from the first. */
    WEIR_DELTA_TRIGGER,
    WEIR_CUSTOM_TRIGGER,
} weir_trigger_kind;

/* Purging clears a window's records, and leaves its state and timers. */
typedef enum weir_firing { WEIR_CONTINUE, WEIR_FIRE, WEIR_PURGE, WEIR_FIRE_AND_PURGE } weir_firing;

typedef struct weir_trigger {
    weir_trigger_kind kind;
    bool purges; /* whenever it fires */
    int64_t interval_ms;
    int64_t count;
    double threshold;
    weir_delta_fn *delta;

    /* A custom trigger has one value of type `state`, if that is not NULL, for each window. It
     * begins zeroed, and is changed in place. weir_timer_set and weir_timer_delete work on the
     * window's own timers, which go when it does. */
    const weir_type *state;
    weir_firing (*on_record)(weir_call *call, void *state, const void *record);
    weir_firing (*on_timer)(weir_call *call, void *state, int64_t time_ms, weir_clock clock);
    /* Windows that merge need this. The merged one begins with no timers and a zeroed state, and it
     * is called with the state of each that goes into it. */
    void (*on_merge)(weir_call *call, void *state, const void *other);
    void *context;
} weir_trigger;

/* ---- Evictors take records out of a window for good, each time that it fires ---- */

typedef enum weir_evictor_kind {
    WEIR_NO_EVICTOR,
    WEIR_COUNT_EVICTOR, /* keeps the last `count` to arrive */
    WEIR_TIME_EVICTOR,  /* keeps those less than `size_ms` before the highest timestamp */
    WEIR_DELTA_EVICTOR, /* keeps those less than `threshold` from the last to arrive */
    WEIR_CUSTOM_EVICTOR,
} weir_evictor_kind;

/* Sets `evicted[i]`, which begins false, for each record that is to go. */
typedef void weir_evict_fn(weir_call *call, const void *records, const int64_t *timestamps_ms,
                           bool *evicted, size_t count);

typedef struct weir_evictor {
    weir_evictor_kind kind;
    bool evicts_after; /* the window's function, and not before it */
    int64_t count;
    int64_t size_ms;
    double threshold;
    weir_delta_fn *delta;
    weir_evict_fn *before, *after; /* a custom one has either or both */
    void *context;
} weir_evictor;

/* ---- Which windows a record is in ---- */

typedef enum weir_window_kind {
    WEIR_TUMBLING = 1, /* of `size_ms`, end to end; one starts at `offset_ms` */
    WEIR_SLIDING,      /* the same, with one starting every `slide_ms` */
    WEIR_SESSION,      /* until there has been no record for `gap_ms`, or for what `gap_of` gives */
    WEIR_GLOBAL,       /* one for ever, which only a trigger fires */
    WEIR_COUNTED,      /* every `count` records; or the last `count`, every `slide_count` */
    WEIR_CUSTOM_WINDOWS,
} weir_window_kind;

/* Sets `merged[i]`, which begins as `windows[i]`, to the window that this one is to become. Those
 * that become the same one are merged. The windows are a key's, ordered by start and then end. */
typedef void weir_merge_windows_fn(weir_call *call, const weir_window *windows, weir_window *merged,
                                   size_t count);

typedef struct weir_windows {
    weir_window_kind kind;
    weir_clock clock;
    int64_t size_ms, slide_ms, offset_ms;
    int64_t gap_ms;
    int64_t (*gap_of)(weir_call *call, const void *record);
    int64_t count, slide_count;

    /* Custom windows. `assign` calls weir_assign_window for each that the record is in. If they are
     * to merge, `merge` is weir_merge_overlapping or the program's own. */
    weir_record_fn *assign;
    weir_merge_windows_fn *merge;
    void *context; /* for those two and `gap_of` */

    weir_trigger trigger;
    weir_evictor evictor;

    /* A window stays until the watermark is this far past its last millisecond. A record that is
     * too late for all of its windows goes to the side output `late`; if nothing reads that, it is
     * set aside. `late_right` is for the second input of a join. */
    int64_t allowed_lateness_ms;
    const weir_tag *late, *late_right;
} weir_windows;

/* Within `assign`. */
WEIR_API void weir_assign_window(weir_call *call, int64_t start_ms, int64_t end_ms);

/* Merges windows that overlap or touch, as sessions do. */
WEIR_API void weir_merge_overlapping(weir_call *call, const weir_window *windows,
                                     weir_window *merged, size_t count);

/* Within a trigger, an evictor, an aggregator's `result`, or the function of a window or a window
 * join. */
WEIR_API weir_window weir_current_window(weir_call *call);

/* ---- Built-in functions, which are the fastest ---- */

/* The window's first record, with the sum, the least or the greatest in that field. */
WEIR_API weir_stream *weir_window_sum(weir_stream *input, const weir_windows *windows,
                                      const char *field);
WEIR_API weir_stream *weir_window_min(weir_stream *input, const weir_windows *windows,
                                      const char *field);
WEIR_API weir_stream *weir_window_max(weir_stream *input, const weir_windows *windows,
                                      const char *field);

/* The first record that has the least, or the greatest, in that field. */
WEIR_API weir_stream *weir_window_min_by(weir_stream *input, const weir_windows *windows,
                                         const char *field);
WEIR_API weir_stream *weir_window_max_by(weir_stream *input, const weir_windows *windows,
                                         const char *field);

/* A record of type `gives`, with the number of the window's records in that field, a BIGINT. Each
 * of its other fields is named after a field of the key, or is `key`, `window_start` or
 * `window_end`. */
WEIR_API weir_stream *weir_window_count(weir_stream *input, const weir_windows *windows,
                                        const weir_type *gives, const char *field);

/* Of the records that share a timestamp, as the results of one window do, the first `count` in an
 * order such as "views DESC, item"; for each key, if the stream is keyed. They are emitted in that
 * order when the watermark reaches the timestamp. */
WEIR_API weir_stream *weir_window_top(weir_stream *results, int64_t count, const char *order);

/* ---- The program's own functions ---- */

WEIR_API weir_stream *weir_window_reduce(weir_stream *input, const weir_windows *windows,
                                         weir_reduce_fn *reduce, void *context);
WEIR_API weir_stream *weir_window_aggregate(weir_stream *input, const weir_windows *windows,
                                            const weir_aggregator *aggregator, void *context);

/* `records` is an array, in order of arrival, which the function may change and reorder. */
typedef void weir_window_fn(weir_call *call, weir_window window, void *records, size_t count);

typedef struct weir_window_processor {
    const weir_type *gives;
    /* With one of these the window keeps only a total, and its result is the one record that
     * `on_window` is given. */
    weir_reduce_fn *reduce;
    const weir_aggregator *aggregator;
    /* Says that `reduce` gives the same for a record and a total of records, as a sum does. Sliding
     * windows then reduce each record once. */
    bool is_associative;
    weir_window_fn *on_window; /* NULL to emit that result */
    /* What `on_window` keeps for the key, and for the key and window until the window goes. Windows
     * that merge cannot have the latter. */
    const struct weir_state *states[WEIR_MAX_STATES];
    const struct weir_state *window_states[WEIR_MAX_STATES];
    void *context;
} weir_window_processor;

WEIR_API weir_stream *weir_window_process(weir_stream *input, const weir_windows *windows,
                                          const weir_window_processor *processor);

/* ---- Joins, of two streams that are keyed alike. Their functions emit ---- */

typedef void weir_window_co_group_fn(weir_call *call, void *lefts, size_t left_count, void *rights,
                                     size_t right_count);

/* Each pair of records that share a window; and all of a window's records, of which either side may
 * have none. An assigner, trigger or evictor that reads records needs inputs of one type. */
WEIR_API weir_stream *weir_window_join(weir_stream *left, weir_stream *right,
                                       const weir_windows *windows, const weir_type *gives,
                                       weir_pair_fn *on_pair, void *context);
WEIR_API weir_stream *weir_window_co_group(weir_stream *left, weir_stream *right,
                                           const weir_windows *windows, const weir_type *gives,
                                           weir_window_co_group_fn *on_window, void *context);

/* Bounds on the right record's timestamp minus the left one's. A record that is behind the
 * watermark is late, and goes to its side output or is set aside. */
typedef struct weir_interval {
    int64_t lower_ms, upper_ms;
    bool excludes_lower, excludes_upper;
    const weir_tag *late_left, *late_right;
} weir_interval;

/* Each pair within the interval, as soon as both have come, with the later timestamp of the two. */
WEIR_API weir_stream *weir_interval_join(weir_stream *left, weir_stream *right,
                                         const weir_interval *interval, const weir_type *gives,
                                         weir_pair_fn *on_pair, void *context);

/* Within its `on_pair`. */
WEIR_API int64_t weir_left_timestamp(weir_call *call);
WEIR_API int64_t weir_right_timestamp(weir_call *call);

WEIR_END_DECLARATIONS

#endif
