/* Each thing that holds a watermark back is reported once. */
#include "runtime/watch.h"

#include "data/text_write.h"

#define SILENCE_WORTH_REPORTING_MS 10000

#define NOTIFY(w, ...)                                                 \
    do {                                                               \
        weir_error notice_;                                            \
        error_set(&notice_, WEIR_OK, NO_PLACE, __VA_ARGS__);           \
        if ((w)->notifier->notify) (w)->notifier->notify((w)->notifier->context, notice_.message); \
    } while (0)

static void report_guards(const watch *w, partition *p)
{
    if (p->time.overruled_count && !p->has_reported_jump) {
        p->has_reported_jump = true;
        char time[TEXT_MAX_SCALAR_BYTES];
        const type *t = p->scan->event_time->type;
        moment m = value_to_moment(t, (value){.as_int = p->time.overruled_time});
        *text_write_timestamp(time, m, ' ', 3) = '\0';
        NOTIFY(w, "%s: a row dated %s%s is far ahead of the next one, so it has not moved the "
               "watermark ('weir.watermark.max-jump')",
               p->identity.name, time, t->kind == TYPE_TIMESTAMP_LTZ ? " UTC" : "");
    }
    if (p->time.has_met_ceiling && !p->has_reported_ceiling) {
        p->has_reported_ceiling = true;
        NOTIFY(w, "%s: its rows are ahead of this machine's clock, so the watermark is held back "
               "('weir.watermark.max-jump')", p->identity.name);
    }
}

/* Whether the partition has been quiet for this long. If not, asks to be woken when it has. */
static bool has_been_quiet(watch *w, const partition *p, int64_t duration_ms)
{
    if (w->now_ms - p->last_input_ms >= duration_ms) return true;
    if (duration_ms < LATEST_MS) w->look_again_ms = MIN(w->look_again_ms, p->last_input_ms + duration_ms);
    return false;
}

static void check_silence(watch *w, partition *p)
{
    if (w->idle_timeout_ms) {
        p->is_idle = has_been_quiet(w, p, w->idle_timeout_ms);
    } else if (!p->has_reported_silence && p->watermark < w->leading_watermark &&
               has_been_quiet(w, p, SILENCE_WORTH_REPORTING_MS)) {
        p->has_reported_silence = true;
        NOTIFY(w, "%s is quiet, and holds the watermark back; set "
               "'table.exec.source.idle-timeout' to go on without it", p->identity.name);
    }
}

static progress progress_of(const watch *w, const partition *p)
{
    if (p->is_ended) return PROGRESS_ENDED;
    bool holds_back = p->scan->is_live && !p->is_idle;
    return (progress){p->is_idle ? STREAM_IDLE : STREAM_ACTIVE, p->watermark, w->now_ms - 1,
                      holds_back ? p->watermark : END_OF_TIME};
}

void watch_scan(watch *w, scan *s)
{
    partition *end = s->partitions + s->source->partition_count;
    lowest_two live = LOWEST_OF_NONE;
    s->progress = PROGRESS_ENDED;
    for (partition *p = s->partitions; p < end; p++) {
        if (s->event_time) report_guards(w, p);
        if (s->event_time && s->is_live && !p->is_ended) check_silence(w, p);
        w->leading_watermark = MAX(w->leading_watermark, p->watermark);
        progress own = progress_of(w, p);
        lowest_two_add(&live, own.live_watermark);
        s->progress = progress_merge(s->progress, own);
    }
    for (partition *p = s->partitions; p < end; p++)
        p->watermark_cap = lowest_besides(live, progress_of(w, p).live_watermark);
}
