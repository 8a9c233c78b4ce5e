/* Gives callbacks their states. A scope is one state_set at one place in a heap.
 *
 *     states_enter(call, (state_scope){of_key, h, entry});
 *     states_enter(call, (state_scope){of_window, h, window + STATES_AT});
 *     ... callbacks ...
 *     states_leave(call);
 *     TRY(call_settle(call, err));
 */
#pragma once

#include "operators/stream/call.h"

static inline void states_enter(stream_call *c, state_scope entered)
{
    assert(c->states.scope_count < MAX_SCOPES);
    c->states.scopes[c->states.scope_count++] = entered;
}

void states_tie_loose_ends(stream_call *c);

/* Leaves every scope, and stores what has been edited. That is in the call's arena until then. */
static inline void states_leave(stream_call *c)
{
    if (c->states.loose_count) states_tie_loose_ends(c);
    c->states.scope_count = 0;
}

/* ---- For a scope that is not entered ---- */

/* Frees all that is in it, and leaves its bytes zero. */
void states_clear(stream_call *c, state_scope s);

/* Frees what has expired. */
void states_sweep(stream_call *c, state_scope s);

/* What one takes of a scope: whole words. */
size_t kept_state_bytes(const kept_state *state);
