/* States of one value: plain, reducing and aggregating. */
#include "operators/stream/state/stamped.h"

void states_tie_loose_ends(stream_call *c)
{
    state_access *access = &c->states;
    if (access->loose_count == access->outer_count) return;
    const loose_end *first = access->loose_ends + access->outer_count;
    const loose_end *end = access->loose_ends + access->loose_count;
    for (const loose_end *e = first; e < end; e++) {
        if (!e->edited || e->is_dropped) continue;
        HEAP_WRITE(e->slot.heap, cell_head, e->slot.at)->note = 0;
        cell_store(e->slot.heap, e->slot.at, e->slot.state->layout, e->edited);
    }
    /* Last, as it moves entries. */
    for (const loose_end *e = first; e < end; e++)
        if (UNLIKELY(!e->edited)) map_tidy(e->slot);
    access->loose_count = access->loose_room = access->outer_count;
}

/* ---- Folding ---- */

/* A function that fails leaves the total as it was. */
static void fold(slot s, void *total, weir_reduce_fn *function, const void *item)
{
    weir_call *base = &s.call->base;
    const char *earlier_failure = base->failure;
    function(base, total, item);
    if (base->failure == earlier_failure) stamped_write(s, total);
}

void folded_add(slot s, const void *item)
{
    const weir_state *described = s.state->described;
    const weir_aggregator *aggregator = described->aggregator;
    if (aggregator)
        fold(s, load_or_begin(s, aggregator->initial), aggregator->add, item);
    else if (stamped_is_visible(s))
        fold(s, load_or_begin(s, NULL), described->reduce, item);
    else
        stamped_write(s, item);
}

/* ---- Methods ---- */

static size_t bytes(const kept_state *state)
{
    return stamped_bytes(state);
}

static size_t count(slot s)
{
    return stamped_is_visible(s);
}

static void clear(slot s)
{
    stamped_clear(s);
}

static void sweep(slot s)
{
    if (cell_is_set(s.heap, s.at) && stamped_has_expired(s)) stamped_clear(s);
}

const slot_methods VALUE_METHODS = {bytes, count, clear, sweep};

/* ---- Public calls ---- */

const void *weir_state_get(weir_call *call, const weir_state *state)
{
    slot s;
    if (!slot_find(call, state, KIND(VALUE) | KIND(REDUCING) | KIND(AGGREGATING), TO_READ, __func__,
                   &s))
        return stand_in_for(call, state);
    const void *held = stamped_read(s);
    if (!held) return state->initial;
    if (!s.state->result) return held;
    void *result = arena_alloc_zeroed(call->arena, s.state->result->size);
    state->aggregator->result(call, held, result);
    return result;
}

void *weir_state_edit(weir_call *call, const weir_state *state)
{
    slot s;
    if (!slot_find(call, state, KIND(VALUE), TO_CHANGE, __func__, &s))
        return stand_in_for(call, state);
    return stamped_edit(s);
}

void weir_state_set(weir_call *call, const weir_state *state, const void *value)
{
    slot s;
    if (!slot_find(call, state, KIND(VALUE), TO_CHANGE, __func__, &s)) return;
    if (value)
        stamped_write(s, value);
    else
        stamped_clear(s);
}
