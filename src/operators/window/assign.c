/* The arithmetic of windows. */
#include "operators/window/assign.h"

#include "data/text_write.h"
#include "plan/stream_window.h"

/* The times from `from` up to `until` all have this span. */
typedef struct stretch {
    int64_t from, until;
    span span;
} stretch;

int64_t window_due(const window_spec *window, int64_t end)
{
    if (end == END_OF_TIME) return END_OF_TIME;
    return window->zone ? zone_last_instant(window->zone, end - 1) : end - 1;
}

static int64_t align_down(const window_spec *window, int64_t time, int64_t period)
{
    return time - floor_mod(time - window->offset_ms % period, period);
}

int64_t window_start(const window_spec *window, int64_t end)
{
    if (window->kind == WINDOW_CUMULATE) return align_down(window, end - 1, window->size_ms);
    return end - window->size_ms;
}

void window_set_columns(const window_spec *window, int64_t start, int64_t end,
                        const column *columns, uint32_t row, uint32_t count)
{
    int64_t last = window->zone ? zone_to_instant(window->zone, end - 1) : end - 1;
    for (uint32_t i = row; i < row + count; i++) {
        columns[WINDOW_START].ints[i] = start;
        columns[WINDOW_END].ints[i] = end;
        columns[WINDOW_TIME].ints[i] = last;
    }
}

/* A hop that slides further than its size leaves gaps; a time in one has `first` after `last`. */
static stretch stretch_around(const window_spec *window, int64_t time)
{
    int64_t slide = window->slide_ms;
    if (window->kind == WINDOW_ATTACHED) return (stretch){time, time + 1, {time, time}};
    if (window->kind == WINDOW_CUMULATE) {
        int64_t start = align_down(window, time, window->size_ms);
        int64_t from = time - (time - start) % slide;
        return (stretch){from, from + slide, {from + slide, start + window->size_ms}};
    }
    int64_t latest_start = align_down(window, time, slide);
    int64_t last = latest_start + window->size_ms;
    int64_t first = last - floor_div(last - time - 1, slide) * slide;
    return (stretch){
        MAX(latest_start, first - slide), MIN(latest_start + slide, first), {first, last}};
}

static void set_aside_vast_times(const op *self, worker *w, const batch *rows, const int64_t *times,
                                 selection *selected)
{
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, selected->count), count = 0;
    FOR_EACH_ROW (row, *selected) {
        if (LIKELY(window_takes_time(times[row])))
            kept[count++] = row;
        else
            reject_row(&w->rejects, rows, op_input_type(self), row, REJECT_FAILED,
                       WINDOW_TIME_REFUSAL);
    }
    if (count < selected->count) *selected = (selection){kept, count};
}

weir_status window_times(const op *self, const window_spec *window, worker *w, const batch *rows,
                         selection *selected, const int64_t **times, weir_error *err)
{
    column given = expr_eval(w->ev, window->time, rows, *selected);
    TRY(op_set_aside_failures(self, w, rows, selected, err));
    worker_set_aside_nulls(w, rows, op_input_type(self), &given,
                           "its time is NULL, so it falls in no window", selected);
    *times = given.ints;
    if (window_is_of_stream(window) && window->kind != WINDOW_ATTACHED)
        set_aside_vast_times(self, w, rows, given.ints, selected);

    int64_t offset_ms = 0;
    if (!window->zone || window->kind == WINDOW_ATTACHED) return WEIR_OK;
    if (zone_is_fixed(window->zone, &offset_ms) && offset_ms == 0) return WEIR_OK;
    int64_t *local = ARENA_ARRAY(&w->scratch, int64_t, rows->size);
    FOR_EACH_ROW (row, *selected) local[row] = zone_to_local(window->zone, given.ints[row]);
    *times = local;
    return WEIR_OK;
}

/* The operator that keeps the windows can be ahead of an input that it has stopped waiting for. */
static int64_t at_least_closed(op *self, int64_t watermark)
{
    const op *keyed = op_next_keyed(self);
    if (!keyed) return self->follows_clock ? START_OF_TIME : watermark; /* a shuffle is between */
    return keyed->follows_clock ? keyed->watermark : MAX(watermark, keyed->watermark);
}

int64_t window_watermark(op *self, const batch *rows, uint32_t row)
{
    return at_least_closed(self, batch_watermark(rows, row));
}

int64_t window_watermark_bound(op *self, const batch *rows)
{
    return at_least_closed(self, rows->lineage->watermark_cap);
}

/* `s` without the windows that `watermark` has closed. The last one is open. */
static span open_part(const window_spec *window, span s, int64_t watermark)
{
    for (int64_t open = s.last; s.first < open;) {
        int64_t middle = s.first + (open - s.first) / window->slide_ms / 2 * window->slide_ms;
        if (window_due(window, middle) > watermark)
            open = middle;
        else
            s.first = middle + window->slide_ms;
    }
    return s;
}

const char *window_time_text(arena *a, int64_t ms)
{
    char *text = arena_bytes(a, TEXT_MAX_SCALAR_BYTES);
    *text_write_timestamp(text, (moment){MAX(MIN(ms, LATEST_MS), EARLIEST_MS), 0}, ' ', 3) = '\0';
    return text;
}

const char *window_late_message(arena *a, const window_spec *window, int64_t end, int64_t watermark)
{
    watermark = MAX(MIN(watermark, LATEST_MS) + window->firing.lateness_ms, EARLIEST_MS);
    if (window->zone) watermark = zone_to_local(window->zone, watermark);
    return arena_printf(a, "late: its window ended at %s, and the watermark had reached %s",
                        window_time_text(a, end), window_time_text(a, watermark));
}

bool window_keep_open(op *self, const window_spec *window, worker *w, const batch *rows,
                      uint32_t row, span *s)
{
    int64_t watermark = window_less_lateness(window, window_watermark(self, rows, row));
    if (window_due(window, s->first) > watermark) return true;
    if (window_due(window, s->last) > watermark) {
        *s = open_part(window, *s, watermark);
        return true;
    }
    reject_row(&w->rejects, rows, op_input_type(self), row, REJECT_LATE,
               window_late_message(&w->scratch, window, s->last, watermark));
    return false;
}

weir_status window_assign(op *self, const window_spec *window, bool drops_late, worker *w,
                          const batch *rows, selection *selected, span **spans, weir_error *err)
{
    if (window->kind == WINDOW_NONE) {
        *spans = NULL;
        return op_set_aside_failures(self, w, rows, selected, err);
    }
    const int64_t *times;
    TRY(window_times(self, window, w, rows, selected, &times, err));
    int64_t bound = drops_late ? window_less_lateness(window, window_watermark_bound(self, rows))
                               : START_OF_TIME;
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, selected->count), count = 0;
    span *out = ARENA_ARRAY(&w->scratch, span, selected->count);

    stretch current = {0};
    bool is_plain = false; /* whether its rows have windows, all of them open */
    FOR_EACH_ROW (row, *selected) {
        if (UNLIKELY(times[row] < current.from || times[row] >= current.until)) {
            current = stretch_around(window, times[row]);
            is_plain = current.span.first <= current.span.last &&
                       (bound == START_OF_TIME || window_due(window, current.span.first) > bound);
        }
        out[count] = current.span;
        kept[count] = row;
        count += LIKELY(is_plain) || (current.span.first <= current.span.last &&
                                      window_keep_open(self, window, w, rows, row, &out[count]));
    }
    *selected = (selection){kept, count};
    *spans = out;
    return WEIR_OK;
}
