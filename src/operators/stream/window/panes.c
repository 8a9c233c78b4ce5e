/* Finds, makes and frees a key's panes. */
#include "operators/stream/window/panes.h"

#include "operators/stream/state/scope.h"
#include "operators/stream/window/contents.h"
#include "operators/stream/window/trigger.h"

static ref root_in(const windowing *spec, ref entry)
{
    return entry + (ref)(spec->key_states->bytes / WORD_BYTES);
}

static ref root_at(const visit *v)
{
    return root_in(v->spec, v->keyed->entry);
}

void panes_prefetch(const keyed_call *k, const ref *entries, uint32_t count)
{
    const size_t pane_bytes = ((const general_windows *)k->op)->pane_bytes;
    for (uint32_t i = 0; i < count; i++) {
        ref root = *HEAP_READ(k->heap, ref, root_in(k->call->node->spec, entries[i]));
        heap_prefetch_bytes(k->heap, root, MIN(pane_bytes, 2 * CACHE_LINE_BYTES));
    }
}

static const pane *pane_at(const visit *v, ref p)
{
    return HEAP_READ(v->heap, pane, p);
}

ref panes_last(const visit *v, int64_t latest_start)
{
    return tree_floor(v->heap, *HEAP_READ(v->heap, ref, root_at(v)), latest_start);
}

ref panes_before(const visit *v, ref p)
{
    const pane *later = pane_at(v, p);
    if (later->shorter || later->node.key == INT64_MIN) return later->shorter;
    return panes_last(v, later->node.key - 1);
}

/* The first pane with that start whose end is no later, and the one before it in the chain. */
typedef struct chain_place {
    ref longer, at;
} chain_place;

static chain_place find_place(const visit *v, weir_window window)
{
    chain_place place = {0, panes_last(v, window.start_ms)};
    if (place.at && pane_at(v, place.at)->node.key != window.start_ms) place.at = 0;
    while (place.at && pane_at(v, place.at)->end_ms > window.end_ms)
        place = (chain_place){place.at, pane_at(v, place.at)->shorter};
    return place;
}

/* Puts `p` there in place of what was. Either may be 0. */
static void relink(visit *v, chain_place place, ref p)
{
    if (place.longer) {
        HEAP_WRITE(v->heap, pane, place.longer)->shorter = p;
        return;
    }
    ref root = *HEAP_READ(v->heap, ref, root_at(v));
    if (place.at) root = tree_remove(v->heap, root, place.at);
    if (p) root = tree_insert(v->heap, root, p);
    *HEAP_WRITE(v->heap, ref, root_at(v)) = root;
}

static void link_pane(visit *v, chain_place place, ref p, weir_window window)
{
    pane *linked = HEAP_WRITE(v->heap, pane, p);
    linked->node.key = window.start_ms;
    linked->end_ms = window.end_ms;
    linked->shorter = place.at;
    relink(v, place, p);
}

static void unlink_pane(visit *v, ref p)
{
    relink(v, find_place(v, pane_window(v, p)), pane_at(v, p)->shorter);
}

ref panes_open(visit *v, weir_window window)
{
    if (window_is_over(v, window_last_ms(window))) return 0;
    chain_place place = find_place(v, window);
    if (place.at && pane_at(v, place.at)->end_ms == window.end_ms) return place.at;
    ref p = heap_alloc_zeroed(v->heap, general_of(v)->pane_bytes);
    *HEAP_WRITE(v->heap, pane, p) = (pane){.armed = {NEVER, NEVER}};
    link_pane(v, place, p, window);
    return p;
}

void panes_move(visit *v, ref p, weir_window window)
{
    /* Sessions mostly grow at their end, and no two have one start. */
    if (v->spec->windows.merge == weir_merge_overlapping &&
        pane_at(v, p)->node.key == window.start_ms) {
        HEAP_WRITE(v->heap, pane, p)->end_ms = window.end_ms;
        return;
    }
    unlink_pane(v, p);
    link_pane(v, find_place(v, window), p, window);
}

void pane_arm(visit *v, ref p)
{
    for (weir_clock clock = WEIR_EVENT_TIME; clock <= WEIR_PROCESSING_TIME; clock++) {
        int64_t due = trigger_next_due(v, clock), expiry = window_expiry(v, clock);
        timer_arm(v->keyed, &HEAP_WRITE(v->heap, pane, p)->armed[clock],
                  (timer){MIN(due, expiry), clock, p});
    }
}

void panes_drop(visit *v, ref p)
{
    for (weir_clock clock = WEIR_EVENT_TIME; clock <= WEIR_PROCESSING_TIME; clock++) {
        int64_t armed = pane_at(v, p)->armed[clock];
        if (armed != NEVER) keyed_delete_timer(v->keyed, (timer){armed, clock, p});
    }
    trigger_clear(v, pane_trigger(p));
    contents_clear(v, pane_contents(v, p));
    if (v->spec->window_states->count)
        states_clear(v->call,
                     (state_scope){v->spec->window_states, v->heap, .at = pane_states(v, p)});
    unlink_pane(v, p);
    heap_free(v->heap, p, general_of(v)->pane_bytes);
}
