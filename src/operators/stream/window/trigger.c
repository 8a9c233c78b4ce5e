/* The built-in triggers, and the calls of a custom one. */
#include "operators/stream/window/trigger.h"

#include "data/sortable.h"
#include "state/cell.h"
#include "state/sorted_list.h"

/* Followed by a cell, if the windowing has a `trigger_value`. */
typedef union trigger_state {
    struct {
        int64_t number; /* a count trigger's records; a continuous one's next time */
        bool has_number, awaits_number, awaits_end;
    };
    sorted_list timers[2]; /* a custom one's, by clock */
} trigger_state;

static const trigger_state *state_of(const visit *v)
{
    return HEAP_READ(v->heap, trigger_state, v->trigger);
}

static trigger_state *edit_state(visit *v)
{
    return HEAP_WRITE(v->heap, trigger_state, v->trigger);
}

static ref value_of(ref trigger)
{
    return trigger + (ref)(sizeof(trigger_state) / WORD_BYTES);
}

static ref timers_of(ref trigger, weir_clock clock)
{
    return trigger + (ref)(clock * sizeof(sorted_list) / WORD_BYTES);
}

size_t trigger_bytes(const windowing *spec)
{
    return sizeof(trigger_state) + (spec->trigger_value ? cell_bytes(spec->trigger_value) : 0);
}

static const weir_trigger *spec_of(const visit *v)
{
    return &v->spec->windows.trigger;
}

static weir_firing firing_if(const visit *v, bool fires)
{
    if (!fires) return WEIR_CONTINUE;
    return spec_of(v)->purges ? WEIR_FIRE_AND_PURGE : WEIR_FIRE;
}

/* Once the input has ended every timer is due, so a trigger that repeats would fire again and
 * again: through time that never comes, or for ever. */
static bool is_past_repeating(const visit *v, weir_clock clock)
{
    if (clock == WEIR_PROCESSING_TIME) return v->keyed->is_ending;
    return v->window.end_ms == WEIR_END_OF_TIME && v->keyed->watermark == END_OF_TIME;
}

/* ---- By time ---- */

static weir_clock clock_of(const weir_trigger *trigger)
{
    bool follows_clock = trigger->kind == WEIR_PROCESSING_TIME_TRIGGER ||
                         trigger->kind == WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER;
    return follows_clock ? WEIR_PROCESSING_TIME : WEIR_EVENT_TIME;
}

static bool is_continuous(const weir_trigger *trigger)
{
    return trigger->kind == WEIR_CONTINUOUS_EVENT_TIME_TRIGGER ||
           trigger->kind == WEIR_CONTINUOUS_PROCESSING_TIME_TRIGGER;
}

static void await_interval_after(visit *v, int64_t time)
{
    trigger_state *state = edit_state(v);
    state->number = MIN(time_after(time, spec_of(v)->interval_ms), window_last_ms(v->window));
    state->has_number = state->awaits_number = true;
}

static bool time_on_record(visit *v)
{
    const weir_trigger *trigger = spec_of(v);
    bool is_by_event_time = clock_of(trigger) == WEIR_EVENT_TIME;
    if (is_by_event_time && window_last_ms(v->window) <= v->keyed->watermark) return true;
    edit_state(v)->awaits_end = true;
    if (is_continuous(trigger) && !state_of(v)->has_number) {
        int64_t time = is_by_event_time ? v->call->cause.time : keyed_now_ms(v->keyed);
        time = MAX(time, -WINDOW_TIME_LIMIT);
        await_interval_after(v, time - floor_mod(time, trigger->interval_ms));
    }
    return false;
}

static bool time_on_timer(visit *v, int64_t time, weir_clock clock)
{
    if (clock != clock_of(spec_of(v))) return false;
    trigger_state *state = edit_state(v);
    bool is_interval = state->awaits_number && state->number == time;
    if (is_interval) state->awaits_number = false;
    if (time == window_last_ms(v->window)) {
        state->awaits_end = false;
        return true;
    }
    if (!is_interval || is_past_repeating(v, clock)) return false;
    await_interval_after(v, time);
    return true;
}

/* ---- By count, and by delta ---- */

static bool count_on_record(visit *v)
{
    trigger_state *state = edit_state(v);
    if (++state->number >= spec_of(v)->count) state->number = 0;
    state->has_number = state->number > 0;
    return !state->has_number;
}

static bool delta_on_record(visit *v, const void *record)
{
    const weir_trigger *trigger = spec_of(v);
    const layout *l = v->spec->trigger_value;
    bool had_record = cell_is_set(v->heap, value_of(v->trigger));
    if (had_record) {
        const void *earlier = cell_load(v->heap, value_of(v->trigger), l, v->arena);
        weir_call *call = visit_call(v, VISIT_FIRES, trigger->context);
        if (!(trigger->delta(call, earlier, record) > trigger->threshold)) return false;
    }
    cell_store(v->heap, value_of(v->trigger), l, record);
    return had_record;
}

/* ---- Custom ---- */

static void *load_value(visit *v, ref trigger)
{
    const layout *l = v->spec->trigger_value;
    if (!l) return NULL;
    if (!cell_is_set(v->heap, value_of(trigger))) return arena_alloc_zeroed(v->arena, l->size);
    return cell_load(v->heap, value_of(trigger), l, v->arena);
}

static weir_firing store_value(visit *v, const void *value, weir_firing firing)
{
    if (value) cell_store(v->heap, value_of(v->trigger), v->spec->trigger_value, value);
    return firing == WEIR_FIRE ? firing_if(v, true) : firing;
}

static weir_call *custom_call(visit *v)
{
    return visit_call(v, VISIT_TRIGGERS, spec_of(v)->context);
}

static weir_firing custom_on_record(visit *v, const void *record)
{
    void *value = load_value(v, v->trigger);
    return store_value(v, value, spec_of(v)->on_record(custom_call(v), value, record));
}

static weir_firing custom_on_timer(visit *v, int64_t time, weir_clock clock)
{
    if (trigger_next_due(v, clock) == time) list_remove(v->heap, timers_of(v->trigger, clock), 0);
    if (!spec_of(v)->on_timer) return WEIR_CONTINUE;
    void *value = load_value(v, v->trigger);
    weir_firing firing = spec_of(v)->on_timer(custom_call(v), value, time_for_user(time), clock);
    return store_value(v, value, firing);
}

static void custom_merge(visit *v, const ref *merged, size_t count)
{
    void **others = ARENA_ARRAY(v->arena, void *, count);
    for (size_t i = 0; i < count; i++) {
        others[i] = load_value(v, merged[i]);
        trigger_clear(v, merged[i]);
    }
    void *value = load_value(v, v->trigger);
    for (size_t i = 0; i < count; i++) spec_of(v)->on_merge(custom_call(v), value, others[i]);
    store_value(v, value, WEIR_CONTINUE);
}

void trigger_edit_timer(keyed_call *k, timer edited, bool sets)
{
    visit *v = visit_of(&k->call->base, sets ? "weir_timer_set" : "weir_timer_delete",
                        VISIT_TRIGGERS, VISIT_TRIGGERS, "the trigger of a window");
    if (!v) return;
    ref timers = timers_of(v->trigger, edited.clock);
    uint64_t lead = sortable_int(MIN(edited.time, END_OF_TIME));
    uint32_t at = list_seek_lead(v->heap, timers, lead);
    bool is_there = at < list_count(v->heap, timers) &&
                    list_get(v->heap, &(list_cursor){.list = timers}, at).lead == lead;
    if (sets && !is_there && !is_past_repeating(v, edited.clock))
        list_insert(v->heap, timers, at, (list_slot){.lead = lead});
    if (!sets && is_there) list_remove(v->heap, timers, at);
}

/* ---- Any ---- */

weir_firing trigger_on_record(visit *v, const void *record)
{
    switch (spec_of(v)->kind) {
    case WEIR_DEFAULT_TRIGGER: return WEIR_CONTINUE;
    case WEIR_COUNT_TRIGGER: return firing_if(v, count_on_record(v));
    case WEIR_DELTA_TRIGGER: return firing_if(v, delta_on_record(v, record));
    case WEIR_CUSTOM_TRIGGER: return custom_on_record(v, record);
    default: return firing_if(v, time_on_record(v));
    }
}

weir_firing trigger_on_timer(visit *v, int64_t time, weir_clock clock)
{
    switch (spec_of(v)->kind) {
    case WEIR_DEFAULT_TRIGGER:
    case WEIR_COUNT_TRIGGER:
    case WEIR_DELTA_TRIGGER: return WEIR_CONTINUE;
    case WEIR_CUSTOM_TRIGGER: return custom_on_timer(v, time, clock);
    default: return firing_if(v, time_on_timer(v, time, clock));
    }
}

int64_t trigger_next_due(const visit *v, weir_clock clock)
{
    if (spec_of(v)->kind == WEIR_CUSTOM_TRIGGER) {
        ref timers = timers_of(v->trigger, clock);
        if (!list_count(v->heap, timers)) return NEVER;
        return int_of_sortable(list_get(v->heap, &(list_cursor){.list = timers}, 0).lead);
    }
    const trigger_state *state = state_of(v);
    if (clock != clock_of(spec_of(v))) return NEVER;
    if (state->awaits_number) return state->number;
    return state->awaits_end ? window_last_ms(v->window) : NEVER;
}

void trigger_merge(visit *v, const ref *merged, size_t count)
{
    if (spec_of(v)->kind == WEIR_CUSTOM_TRIGGER) {
        custom_merge(v, merged, count);
        return;
    }
    /* The record that has caused the merge comes next, and awaits the end if that is ahead. */
    bool adds = spec_of(v)->kind == WEIR_COUNT_TRIGGER;
    trigger_state sum = {0};
    for (size_t i = 0; i < count; i++) {
        const trigger_state *other = HEAP_READ(v->heap, trigger_state, merged[i]);
        if (!other->has_number) continue;
        if (adds || !sum.has_number)
            sum.number += other->number;
        else
            sum.number = MIN(sum.number, other->number);
        sum.has_number = true;
        sum.awaits_number = !adds;
    }
    *edit_state(v) = sum;
}

bool trigger_is_clear(const visit *v)
{
    size_t size = trigger_bytes(v->spec);
    const char *bytes = heap_read(v->heap, v->trigger, size);
    return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

void trigger_clear(visit *v, ref trigger)
{
    if (v->spec->trigger_value) cell_clear(v->heap, value_of(trigger), v->spec->trigger_value);
    if (spec_of(v)->kind != WEIR_CUSTOM_TRIGGER) return;
    list_clear(v->heap, timers_of(trigger, WEIR_EVENT_TIME));
    list_clear(v->heap, timers_of(trigger, WEIR_PROCESSING_TIME));
}
