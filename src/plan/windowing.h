/* The C API's windows and interval joins: the `spec` of their callback nodes. */
#pragma once

#include "plan/reduction.h"
#include "plan/state_set.h"
#include "plan/stream_window.h"
#include "weir/window.h"

/* So that no sum of a time and a few lengths overflows. */
#define WINDOW_LENGTH_LIMIT (WINDOW_TIME_LIMIT / 4)

/* A reduce function, an aggregator or a built-in function. */
typedef struct window_fold {
    const reduction *reduction;
    weir_aggregator aggregator; /* if that is NULL */
    const layout *total, *gives;
    bool is_associative; /* totals may be merged where windows are not */
    void *context;
} window_fold;

/* It has a fold, one of the three functions, or a fold and `on_window`. */
typedef struct windowing {
    /* Counted windows have become global ones, tumbling ones have a slide, sessions have a `merge`,
     * and the default trigger is left only where it means never. */
    weir_windows windows;
    int64_t max_windows_per_record;
    const layout *trigger_value; /* a custom trigger's state, or a delta trigger's record */
    const window_fold *fold;
    weir_window_fn *on_window;
    weir_pair_fn *on_pair;
    weir_window_co_group_fn *on_groups;
    const state_set *key_states, *window_states;
} windowing;

/* Whether a window holds a total, and not its records. */
static inline bool windowing_folds_early(const windowing *w)
{
    return w->fold && w->windows.evictor.kind == WEIR_NO_EVICTOR;
}

/* Whether each window fires once, as it ends, on all of its records. */
static inline bool windowing_is_plain(const windowing *w)
{
    bool is_by_event_time = w->windows.clock == WEIR_EVENT_TIME;
    return w->windows.trigger.kind ==
               (is_by_event_time ? WEIR_EVENT_TIME_TRIGGER : WEIR_PROCESSING_TIME_TRIGGER) &&
           w->windows.kind != WEIR_GLOBAL && w->windows.evictor.kind == WEIR_NO_EVICTOR &&
           !w->windows.allowed_lateness_ms && !w->window_states->count;
}

/* Whether a record can update one total for all of its windows. */
static inline bool windowing_is_sliced(const windowing *w)
{
    return windowing_is_plain(w) && w->windows.slide_ms < w->windows.size_ms && w->fold &&
           w->fold->is_associative;
}

typedef struct interval_joining {
    int64_t lower_ms, upper_ms; /* both are within the interval */
    const weir_tag *late[2];
    weir_pair_fn *on_pair;
} interval_joining;
