/* A pane is all that is kept for one window of one key. A key's panes are in a tree by start, and
 * those with the same start hang from it in a chain, by falling end. */
#pragma once

#include "operators/stream/window/visit.h"
#include "state/tree.h"

/* Followed by its trigger, its contents and the program's states. */
typedef struct pane {
    tree_node node; /* its key is the start */
    int64_t end_ms;
    int64_t armed[2]; /* its one timer on each clock, or NEVER */
    ref shorter;
} pane;

/* A key's entry is the program's states, and then the root of that tree. */
typedef struct general_windows {
    keyed_op keyed;
    size_t pane_bytes;
    ref contents_at, states_at; /* within a pane */
} general_windows;

static inline const general_windows *general_of(const visit *v)
{
    return (const general_windows *)v->keyed->op;
}

static inline ref pane_trigger(ref p)
{
    return p + (ref)(sizeof(pane) / WORD_BYTES);
}

static inline ref pane_contents(const visit *v, ref p)
{
    return p + general_of(v)->contents_at;
}

static inline ref pane_states(const visit *v, ref p)
{
    return p + general_of(v)->states_at;
}

static inline weir_window pane_window(const visit *v, ref p)
{
    const pane *found = HEAP_READ(v->heap, pane, p);
    return (weir_window){found->node.key, found->end_ms};
}

/* Points the visit at the pane. */
static inline void pane_enter(visit *v, ref p)
{
    v->window = pane_window(v, p);
    v->trigger = pane_trigger(p);
}

/* The last of those that start by that time, or 0; and the one before another, or 0. */
ref panes_last(const visit *v, int64_t latest_start);
ref panes_before(const visit *v, ref p);

/* Starts loading a pane of each key. Most keys have only the one. */
void panes_prefetch(const keyed_call *k, const ref *entries, uint32_t count);

/* The pane of a window, which is made if there is none; 0 if the window is over. */
ref panes_open(visit *v, weir_window window);

/* Gives a pane a window that no other has. */
void panes_move(visit *v, ref p, weir_window window);

/* When the visit's window goes, if that is by this clock; else NEVER. */
static inline int64_t window_expiry(const visit *v, weir_clock clock)
{
    const weir_windows *windows = &v->spec->windows;
    if (clock != windows->clock || windows->kind == WEIR_GLOBAL) return NEVER;
    return time_after(window_last_ms(v->window), windows->allowed_lateness_ms);
}

/* Has the pane, which the visit has entered, woken for its trigger and its expiry. */
void pane_arm(visit *v, ref p);

/* Frees a pane, with all that is in it and its timers. */
void panes_drop(visit *v, ref p);

/* ---- merge.c ---- */

/* As panes_open, for windows that merge. It is 0 too if the call has failed. */
ref panes_merge(visit *v, weir_window added);
