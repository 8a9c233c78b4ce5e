/* Windows of any kind: each has a pane, which takes each of its records and asks its trigger. */
#include "operators/stream/state/scope.h"
#include "operators/stream/window/contents.h"
#include "operators/stream/window/panes.h"
#include "operators/stream/window/trigger.h"

/* A global window never expires, so it goes whenever there is nothing in it. */
static bool is_spent(const visit *v, ref p)
{
    return v->spec->windows.kind == WEIR_GLOBAL && contents_are_empty(v, pane_contents(v, p)) &&
           !v->spec->window_states->count && trigger_is_clear(v);
}

/* Does as the trigger has said, and leaves the pane armed or gone. */
static weir_status obey(visit *v, ref p, weir_firing firing, bool has_expired, weir_error *err)
{
    /* The record is in the window by now, so it cannot be set aside. */
    if (UNLIKELY(visit_has_failed(v))) {
        v->call->record = NULL;
        return call_settle(v->call, err);
    }
    if (firing & WEIR_FIRE) TRY(fire_contents(v, pane_contents(v, p), pane_states(v, p), err));
    if (firing & WEIR_PURGE) contents_clear(v, pane_contents(v, p));
    if (has_expired || is_spent(v, p))
        panes_drop(v, p);
    else
        pane_arm(v, p);
    return WEIR_OK;
}

static weir_status on_record(keyed_call *k, int input, const void *record, weir_error *err)
{
    visit v;
    visit_begin(&v, k);
    assign_windows(&v, record);
    bool has_joined = false;
    for (size_t i = 0; i < v.assigned_count && !visit_has_failed(&v); i++) {
        weir_window window = v.assigned[i];
        ref p = v.spec->windows.merge ? panes_merge(&v, window) : panes_open(&v, window);
        if (!p) continue;
        has_joined = true;
        pane_enter(&v, p);
        contents_add(&v, pane_contents(&v, p), input, record);
        if (visit_has_failed(&v))
            pane_arm(&v, p);
        else
            TRY(obey(&v, p, trigger_on_record(&v, record), false, err));
    }
    if (!has_joined && !visit_has_failed(&v)) turn_away_if_late(&v, input, record);
    return call_settle(v.call, err);
}

static weir_status on_timer(keyed_call *k, timer fired, weir_error *err)
{
    visit v;
    visit_begin(&v, k);
    ref p = fired.scope;
    pane_enter(&v, p);
    HEAP_WRITE(v.heap, pane, p)->armed[fired.clock] = NEVER;
    bool has_expired = fired.time == window_expiry(&v, fired.clock);
    bool is_due = has_expired || fired.time == trigger_next_due(&v, fired.clock);
    weir_firing firing = is_due ? trigger_on_timer(&v, fired.time, fired.clock) : WEIR_CONTINUE;
    return obey(&v, p, firing, has_expired, err);
}

static void sweep(keyed_call *k)
{
    visit v;
    visit_begin(&v, k);
    states_sweep(v.call, (state_scope){v.spec->key_states, v.heap, .at = k->entry});
    if (!v.spec->window_states->lifetime_ms) return;
    for (ref p = panes_last(&v, INT64_MAX); p; p = panes_before(&v, p))
        states_sweep(v.call,
                     (state_scope){v.spec->window_states, v.heap, .at = pane_states(&v, p)});
}

op *general_windows_new(const op_env *env, const plan_node *node)
{
    static const keyed_logic LOGIC = {on_record,
                                      on_timer,
                                      sweep,
                                      trigger_edit_timer,
                                      panes_prefetch,
                                      .offers_timers = true,
                                      .fires_clock_at_end = true};
    const windowing *spec = node->callback->spec;
    general_windows *self =
        keyed_op_new(env, node, &LOGIC, sizeof *self, spec->key_states->bytes + WORD_BYTES);
    size_t contents_at = sizeof(pane) + trigger_bytes(spec);
    size_t states_at = contents_at + contents_bytes(spec);
    self->contents_at = (ref)(contents_at / WORD_BYTES);
    self->states_at = (ref)(states_at / WORD_BYTES);
    self->pane_bytes = states_at + spec->window_states->bytes;

    int64_t of_key = spec->key_states->lifetime_ms, of_window = spec->window_states->lifetime_ms;
    self->keyed.lifetime_ms = of_key && of_window ? MIN(of_key, of_window) : MAX(of_key, of_window);
    return &self->keyed.op;
}
