/* What the program may ask of a visit, and records that are too far out in time for one. */
#include "operators/stream/window/visit.h"

#include "operators/window/assign.h"

visit *visit_of(weir_call *base, const char *function, visit_stage first, visit_stage last,
                const char *where)
{
    stream_call *c = stream_call_of(base, function);
    if (!c) return NULL;
    bool has_windows = c->node->make == general_windows_new || c->node->make == sliced_windows_new;
    visit *v = has_windows && c->worker ? c->extension : NULL;
    if (v && v->stage >= first && v->stage <= last) return v;
    call_refuse(c, "%s: only %s can call it", function, where);
    return NULL;
}

weir_window weir_current_window(weir_call *call)
{
    const visit *v = visit_of(call, __func__, VISIT_TRIGGERS, VISIT_EMITS,
                              "a trigger, an evictor or what makes a window's result");
    return v ? v->window : GLOBAL_WINDOW;
}

bool check_window_time(stream_call *c, int64_t time)
{
    if (LIKELY(window_takes_time(time))) return true;
    weir_fail(&c->base, WINDOW_TIME_REFUSAL);
    return false;
}
