/* What the program may ask and do within any callback of a stream. */
#include "operators/stream/keyed.h"

void *weir_context(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    return c ? c->context : NULL;
}

int weir_worker_index(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    return c ? c->worker_index : 0;
}

int weir_worker_count(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    return c ? c->worker_count : 1;
}

int64_t weir_timestamp(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    return c ? time_for_user(c->cause.time) : WEIR_NO_TIME;
}

int64_t weir_watermark(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    if (!c) return WEIR_NO_TIME;
    if (c->from) return time_for_user(batch_watermark(c->from, (uint32_t)c->cause.position.major));
    return time_for_user(c->keyed ? c->keyed->watermark : c->cause.watermark);
}

int64_t weir_processing_time(weir_call *call)
{
    const stream_call *c = stream_call_of(call, __func__);
    if (!c) return 0;
    return c->worker ? c->worker->ev->now_ms : wall_clock_now_ms(c->clock);
}

void weir_focus(weir_call *call, size_t index)
{
    stream_call *c = stream_call_of(call, __func__);
    if (!c) return;
    if (!c->takes_batch)
        call_refuse(c, "weir_focus: this callback is given no batch");
    else if (index >= c->from->selected.count)
        call_refuse(c, "weir_focus: the batch has no record %zu", index);
    else
        call_focus(c, c->from->selected.rows[index]);
}

void weir_emit_to(weir_call *call, const weir_tag *tag, const void *record)
{
    stream_call *c = stream_call_of(call, __func__);
    if (!c) return;
    if (c->is_mute || !tag || !tag->name || !record) {
        call_refuse(c, "weir_emit_to: %s",
                    c->is_mute ? "this callback cannot emit" : "it needs a named tag and a record");
        return;
    }
    int output = call_find_output(c, tag);
    if (output < 0) return;
    if (tag->type && tag->type->size_bytes == c->node->outputs[output].layout->size)
        call_emit(c, output, record);
    else
        call_refuse(c, "weir_emit_to: two tags that are named '%s' have different types",
                    tag->name);
}

void weir_fail_job(weir_call *call, const char *format, ...)
{
    stream_call *c = stream_call_of(call, __func__);
    if (!c) return;
    va_list args;
    va_start(args, format);
    call_fail_job(c, WEIR_BAD_DATA, format, args);
    va_end(args);
}

/* ---- With a key ---- */

/* NULL, and the job fails, if there is no key. */
static keyed_call *keyed_call_of(weir_call *base, const char *function)
{
    stream_call *c = stream_call_of(base, function);
    if (LIKELY(c && c->keyed)) return c->keyed;
    if (c)
        call_refuse(c,
                    "%s: there is no key here; it is for weir_process, windows and the like, after "
                    "weir_key_by",
                    function);
    return NULL;
}

static const void *key_as_record(const keyed_call *k)
{
    return entry_key_record(k->heap, keyed_table_entry(k->op, k->entry), k->call->node->key,
                            k->call->base.arena);
}

const void *weir_current_key(weir_call *call)
{
    /* What a callback reads on its way to failing the job. */
    static const max_align_t NO_KEY[64];
    const stream_call *c = stream_call_of(call, __func__);
    if (c && c->group_key) return c->group_key;
    keyed_call *k = keyed_call_of(call, __func__);
    if (!k) return NO_KEY;
    if (!k->key) k->key = key_as_record(k);
    return k->key;
}

static void change_timer(weir_call *call, const char *function, weir_clock clock, int64_t time_ms,
                         void (*change)(keyed_call *k, timer t))
{
    keyed_call *k = keyed_call_of(call, function);
    if (!k) return;
    if (!k->op->logic->offers_timers)
        call_refuse(k->call, "%s: only a processor that has `on_timer` has timers", function);
    else if (clock != WEIR_EVENT_TIME && clock != WEIR_PROCESSING_TIME)
        call_refuse(k->call, "%s: %d is no weir_clock", function, (int)clock);
    else if (k->op->logic->edit_timer)
        k->op->logic->edit_timer(k, (timer){time_ms, clock, 0}, change == keyed_set_timer);
    else
        change(k, (timer){time_ms, clock, 0});
}

void weir_timer_set(weir_call *call, weir_clock clock, int64_t time_ms)
{
    change_timer(call, __func__, clock, time_ms, keyed_set_timer);
}

void weir_timer_delete(weir_call *call, weir_clock clock, int64_t time_ms)
{
    change_timer(call, __func__, clock, time_ms, keyed_delete_timer);
}
