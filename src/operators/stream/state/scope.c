/* What is done to states of any kind. */
#include "operators/stream/state/slot.h"

static const slot_methods *methods_of(const kept_state *state)
{
    unsigned kind = 1U << state->described->kind;
    return kind & LIST_KINDS ? &LIST_METHODS : kind & MAP_KINDS ? &MAP_METHODS : &VALUE_METHODS;
}

size_t kept_state_bytes(const kept_state *state)
{
    return methods_of(state)->bytes(state);
}

void states_clear(stream_call *c, state_scope s)
{
    for (const kept_state *k = s.set->states; k < s.set->states + s.set->count; k++)
        methods_of(k)->clear(slot_in(c, s, k));
    states_tie_loose_ends(c);
}

void states_sweep(stream_call *c, state_scope s)
{
    for (const kept_state *k = s.set->states; k < s.set->states + s.set->count; k++)
        if (k->described->ttl.ms) methods_of(k)->sweep(slot_in(c, s, k));
    states_tie_loose_ends(c);
}

/* ---- Refusals ---- */

static const state_scope *scope_having(const state_access *access, const weir_state *state)
{
    for (const state_scope *s = access->scopes; s < access->scopes + access->scope_count; s++)
        for (int i = 0; i < s->set->count; i++)
            if (s->set->states[i].described == state) return s;
    return NULL;
}

void slot_refuse(weir_call *base, const weir_state *state, unsigned kinds, const char *function)
{
    stream_call *c = stream_call_of(base, function);
    if (!c) return;
    if (!state)
        call_refuse(c, "%s: `state` is NULL", function);
    else if (!scope_having(&c->states, state))
        call_refuse(c,
                    "%s: the state '%s' is not listed in the `states` that this callback can use",
                    function, state->name ? state->name : "");
    else if (kinds >> state->kind & 1)
        call_refuse(c, "%s: only `on_second` itself may change the state '%s'", function,
                    state->name);
    else
        call_refuse(c, "%s: it does not apply to the %s state '%s'", function,
                    state_kind_name(state->kind), state->name);
}

static size_t size_of(const weir_type *t)
{
    return t ? t->size_bytes : 0;
}

void *stand_in_for(weir_call *base, const weir_state *state)
{
    const weir_aggregator *aggregator = state ? state->aggregator : NULL;
    size_t size = state ? size_of(state->type) : 4 * KIB;
    if (aggregator) size += size_of(aggregator->accumulator) + size_of(aggregator->gives);
    return arena_alloc_zeroed(base->arena, size);
}

/* ---- Public calls ---- */

void weir_state_clear(weir_call *call, const weir_state *state)
{
    slot s;
    if (slot_find(call, state, ANY_KIND, TO_CHANGE, __func__, &s)) methods_of(s.state)->clear(s);
}

size_t weir_state_count(weir_call *call, const weir_state *state)
{
    slot s;
    return slot_find(call, state, ANY_KIND, TO_READ, __func__, &s) ? methods_of(s.state)->count(s)
                                                                   : 0;
}

void weir_state_add(weir_call *call, const weir_state *state, const void *item)
{
    slot s;
    if (!slot_find(call, state, LIST_KINDS | KIND(REDUCING) | KIND(AGGREGATING), TO_CHANGE,
                   __func__, &s) ||
        !slot_requires(s, item, "item", __func__))
        return;
    if (methods_of(s.state) == &LIST_METHODS)
        list_add(s, item);
    else
        folded_add(s, item);
}
