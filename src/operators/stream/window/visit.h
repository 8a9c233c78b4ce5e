/* A visit: the work that one record or one timer causes in one key's windows. */
#pragma once

#include "operators/stream/keyed.h"
#include "operators/stream/window/operators.h"

#define GLOBAL_WINDOW ((weir_window){WEIR_NO_TIME, WEIR_END_OF_TIME})

/* Which of the program's functions may be running, for those calls that only some may make. */
typedef enum visit_stage {
    VISIT_ASSIGNS,
    VISIT_FOLDS,
    VISIT_TRIGGERS,
    VISIT_FIRES,
    VISIT_EMITS
} visit_stage;

typedef struct visit {
    const windowing *spec;
    keyed_call *keyed;
    stream_call *call; /* whose `extension` is the visit */
    heap *heap;
    arena *arena;
    visit_stage stage;
    weir_window window;
    ref trigger; /* the window's, while it triggers */
    weir_window *assigned;
    size_t assigned_count;
} visit;

static inline void visit_begin(visit *v, keyed_call *k)
{
    stream_call *c = k->call;
    *v = (visit){c->node->spec, k, c, k->heap, c->base.arena, .stage = VISIT_ASSIGNS};
    c->extension = v;
}

/* What to call one of the program's functions with. */
static inline weir_call *visit_call(visit *v, visit_stage stage, void *context)
{
    v->stage = stage;
    v->call->context = context;
    v->call->is_mute = stage != VISIT_EMITS;
    return &v->call->base;
}

static inline bool visit_has_failed(const visit *v)
{
    return v->call->base.failure != NULL;
}

/* For a public function, which passes its `__func__`. NULL, and the job fails, unless a window
 * operator is in a stage from `first` to `last`. `where` says so, as in "an assigner". */
visit *visit_of(weir_call *base, const char *function, visit_stage first, visit_stage last,
                const char *where);

/* END_OF_TIME for a global window. */
static inline int64_t window_last_ms(weir_window w)
{
    return w.end_ms - 1;
}

static inline bool window_equal(weir_window a, weir_window b)
{
    return a.start_ms == b.start_ms && a.end_ms == b.end_ms;
}

/* A time plus a length that is not negative, up to END_OF_TIME. */
static inline int64_t time_after(int64_t time, int64_t length_ms)
{
    return time > END_OF_TIME - length_ms ? END_OF_TIME : time + length_ms;
}

/* For an owner that has one timer set on a clock, at *armed or NEVER, and that looks for itself
 * what is due when it fires. Putting work off then costs nothing. */
static inline void timer_arm(keyed_call *k, int64_t *armed, timer wanted)
{
    int64_t before = *armed;
    if (wanted.time >= before) return;
    *armed = wanted.time; /* first, as it may be in the heap */
    if (before != NEVER) keyed_delete_timer(k, (timer){before, wanted.clock, wanted.scope});
    keyed_set_timer(k, wanted);
}

/* Fails the current record, and returns false, if its time is past WINDOW_TIME_LIMIT. */
bool check_window_time(stream_call *c, int64_t time);

/* ---- assign.c ---- */

/* The time that places the current record in windows. */
static inline int64_t visit_time(const visit *v)
{
    return v->spec->windows.clock == WEIR_EVENT_TIME ? v->call->cause.time : keyed_now_ms(v->keyed);
}

/* The start of the latest sliding window that begins by that time. */
static inline int64_t latest_window_start(const weir_windows *windows, int64_t time)
{
    return time - floor_mod(time - windows->offset_ms, windows->slide_ms);
}

/* Sets the visit's `assigned`. A sliding window comes before those that start earlier. */
void assign_windows(visit *v, const void *record);

/* Whether the watermark has passed the end of the window and its lateness. */
static inline bool window_is_over(const visit *v, int64_t last_ms)
{
    const weir_windows *windows = &v->spec->windows;
    return windows->clock == WEIR_EVENT_TIME && windows->kind != WEIR_GLOBAL &&
           time_after(last_ms, windows->allowed_lateness_ms) <= v->keyed->watermark;
}

/* For a record that has joined no window. */
void turn_away_if_late(visit *v, int input, const void *record);
