/* Random records through each way of running a window, against a model that keeps every window in
 * an array. Results must agree in value, in order within a key, and in the watermark before them.
 */
#include "support.h"

#define RECORD_COUNT 150
#define MAX_RESULTS 8192
#define LATE INT64_MIN /* as the `window_start` of a late record */

WEIR_RECORD(event, (STRING, key), (BIGINT, time), (BIGINT, number));
WEIR_RECORD(result, (STRING, key), (BIGINT, window_start), (BIGINT, window_end), (BIGINT, total));
/* A polynomial hash: associative, and different for any other order. */
WEIR_RECORD(digest, (BIGINT, hash), (BIGINT, power));

typedef struct line {
    int64_t key, start, end, total, watermark, order;
} line;

typedef struct lines {
    line items[MAX_RESULTS];
    size_t count;
} lines;

typedef enum way { COUNTS, PROCESSES, AGGREGATES, AGGREGATES_UNMERGED, ALL_CUSTOM, WAY_COUNT } way;

typedef struct trial {
    event events[RECORD_COUNT];
    weir_windows windows;
    int64_t disorder_ms;
    way way;
    bool is_batch, reads_late;
} trial;

static const char *const KEYS[] = {"a", "b", "c, whose name is too long for two words"};
static const weir_tag LATE_TAG = {"late", WEIR_TYPE(event)};

static uint64_t seed;

static int64_t random_below(int64_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)(seed >> 33) % limit;
}

/* Sessions that are bridged promise no order, so theirs is a plain sum. */
static void merge_digests(const trial *t, digest *d, digest later)
{
    uint64_t power = t->windows.kind == WEIR_SESSION ? 1 : (uint64_t)later.power;
    d->hash = (int64_t)((uint64_t)d->hash * power + (uint64_t)later.hash);
    d->power = (int64_t)((uint64_t)d->power * power);
}

static void add_line(lines *all, line added)
{
    assert_true(all->count < MAX_RESULTS);
    added.order = (int64_t)all->count;
    all->items[all->count++] = added;
}

/* ---- The model ---- */

typedef struct model_window {
    int64_t key, start, end, count;
    digest digest;
} model_window;

typedef struct model {
    const trial *trial;
    model_window windows[MAX_RESULTS];
    size_t count;
    int64_t watermark;
    lines *out;
} model;

static void model_fire(model *m, const model_window *w)
{
    int64_t total = m->trial->way == COUNTS ? w->count : w->digest.hash;
    add_line(m->out, (line){w->key, w->start, w->end, total, m->watermark});
}

static bool model_is_over(const model *m, int64_t last)
{
    return last + m->trial->windows.allowed_lateness_ms <= m->watermark;
}

static bool model_add(model *m, model_window added, const event *e)
{
    bool merges = m->trial->windows.kind == WEIR_SESSION;
    for (size_t i = m->count; i-- > 0;) {
        model_window w = m->windows[i];
        if (w.key != added.key || model_is_over(m, w.end - 1)) continue;
        if (merges ? w.end < added.start || w.start > added.end : w.start != added.start) continue;
        added.start = w.start < added.start ? w.start : added.start;
        added.end = w.end > added.end ? w.end : added.end;
        added.count += w.count;
        merge_digests(m->trial, &added.digest, w.digest);
        m->windows[i] = m->windows[--m->count];
    }
    if (model_is_over(m, added.end - 1)) return false;
    added.count++;
    merge_digests(m->trial, &added.digest, (digest){e->number, 31});
    m->windows[m->count++] = added;
    if (added.end - 1 <= m->watermark) model_fire(m, &added);
    return true;
}

static void model_take(model *m, const event *e)
{
    const weir_windows *w = &m->trial->windows;
    model_window added = {*e->key.data, e->time, e->time + w->gap_ms, .digest = {0, 1}};
    bool has_joined = w->gap_ms && model_add(m, added, e);
    for (int64_t start = e->time; start > e->time - w->size_ms; start--) {
        if ((start - w->offset_ms) % (w->slide_ms ? w->slide_ms : w->size_ms)) continue;
        added.start = start;
        added.end = start + w->size_ms;
        has_joined |= model_add(m, added, e);
    }
    if (!has_joined && model_is_over(m, e->time))
        add_line(m->out, (line){-*e->key.data, LATE, 0, e->number, m->watermark});
}

static int compare_ends(const void *a, const void *b)
{
    return (int)(((const model_window *)a)->end - ((const model_window *)b)->end);
}

static void model_advance(model *m, int64_t watermark)
{
    if (watermark <= m->watermark) return;
    qsort(m->windows, m->count, sizeof *m->windows, compare_ends);
    for (const model_window *w = m->windows; w < m->windows + m->count; w++)
        if (w->end - 1 > m->watermark && w->end - 1 <= watermark) model_fire(m, w);
    m->watermark = watermark;
}

static int compare_times(const void *left, const void *right)
{
    const event *a = left, *b = right;
    return (int)(a->time != b->time ? a->time - b->time : a->number - b->number);
}

static void run_model(trial t, lines *out)
{
    static model m;
    m.trial = &t, m.out = out, m.count = 0, m.watermark = INT64_MIN;
    if (t.is_batch) qsort(t.events, RECORD_COUNT, sizeof *t.events, compare_times);
    for (const event *e = t.events; e < t.events + RECORD_COUNT; e++) {
        model_take(&m, e);
        if (!t.is_batch) model_advance(&m, e->time - t.disorder_ms - 1);
    }
    model_advance(&m, INT64_MAX);
}

/* ---- The job ---- */

static void add_event(weir_call *call, void *total, const void *record)
{
    merge_digests(weir_context(call), total, (digest){((const event *)record)->number, 31});
}

static void add_digest(weir_call *call, void *total, const void *other)
{
    merge_digests(weir_context(call), total, *(const digest *)other);
}

static void report_digest(weir_call *call, const void *total, void *out)
{
    weir_window window = weir_current_window(call);
    *(result *)out = (result){*(const weir_text *)weir_current_key(call), window.start_ms,
                              window.end_ms, ((const digest *)total)->hash};
}

static void report_records(weir_call *call, weir_window window, void *records, size_t count)
{
    digest total = {0, 1};
    for (size_t i = 0; i < count; i++) add_event(call, &total, (const event *)records + i);
    weir_emit(call,
              &(result){((const event *)records)->key, window.start_ms, window.end_ms, total.hash});
}

static void assign_alike(weir_call *call, const void *record)
{
    const weir_windows *w = &((const trial *)weir_context(call))->windows;
    int64_t time = weir_timestamp(call), slide = w->slide_ms ? w->slide_ms : w->size_ms;
    if (w->gap_ms) weir_assign_window(call, time, time + w->gap_ms);
    for (int64_t start = time; start > time - w->size_ms; start--)
        if ((start - w->offset_ms) % slide == 0)
            weir_assign_window(call, start, start + w->size_ms);
}

/* Another function than the built-in one, so it is really called. */
static void merge_alike(weir_call *call, const weir_window *windows, weir_window *merged,
                        size_t count)
{
    weir_merge_overlapping(call, windows, merged, count);
}

static weir_firing await_end(weir_call *call, void *state, const void *record)
{
    int64_t last = weir_current_window(call).end_ms - 1;
    if (last <= weir_watermark(call)) return WEIR_FIRE;
    weir_timer_set(call, WEIR_EVENT_TIME, last);
    return WEIR_CONTINUE;
}

static weir_firing fire_at_end(weir_call *call, void *state, int64_t time_ms, weir_clock clock)
{
    return time_ms == weir_current_window(call).end_ms - 1 ? WEIR_FIRE : WEIR_CONTINUE;
}

static void merge_nothing(weir_call *call, void *state, const void *other)
{
}

static weir_stream *apply_windows(weir_stream *keyed, trial *t)
{
    weir_windows w = t->windows;
    if (t->way == ALL_CUSTOM) {
        w = (weir_windows){WEIR_CUSTOM_WINDOWS,
                           .assign = assign_alike,
                           .merge = w.gap_ms ? merge_alike : NULL,
                           .context = t,
                           .trigger = {WEIR_CUSTOM_TRIGGER, .on_record = await_end,
                                       .on_timer = fire_at_end, .on_merge = merge_nothing},
                           .allowed_lateness_ms = w.allowed_lateness_ms};
    }
    if (t->reads_late) w.late = &LATE_TAG;
    static const digest EMPTY = {0, 1};
    weir_aggregator digests = {
        WEIR_TYPE(digest), WEIR_TYPE(result), &EMPTY,
        add_event,         report_digest,     t->way == AGGREGATES || w.gap_ms ? add_digest : NULL};
    if (t->way == COUNTS) return weir_window_count(keyed, &w, WEIR_TYPE(result), "total");
    if (t->way == AGGREGATES || t->way == AGGREGATES_UNMERGED)
        return weir_window_aggregate(keyed, &w, &digests, t);
    return weir_window_process(
        keyed, &w,
        &(weir_window_processor){WEIR_TYPE(result), .on_window = report_records, .context = t});
}

static void take_result(weir_call *call, const void *record)
{
    const result *r = record;
    int64_t end = weir_timestamp(call) + 1 == r->window_end ? r->window_end : 0;
    add_line(weir_context(call),
             (line){*r->key.data, r->window_start, end, r->total, weir_watermark(call)});
}

static void take_late(weir_call *call, const void *record)
{
    const event *e = record;
    add_line(weir_context(call), (line){-*e->key.data, LATE, 0, e->number, weir_watermark(call)});
}

/* Returns how many records were set aside as late. */
static int64_t run_trial(trial *t, lines *out)
{
    static lines late;
    late.count = 0;
    weir_job *job =
        weir_job_new(&(weir_job_options){.mode = t->is_batch ? WEIR_BATCH : WEIR_STREAMING,
                                         .threads = 1 + (int)random_below(3),
                                         .backend = WEIR_BACKEND_MEMORY});
    weir_job_set(job, "weir.rejects.path", "/dev/null");
    if (random_below(2)) weir_job_set(job, "weir.step.size", random_below(2) ? "1" : "500");
    weir_stream *events = weir_from_array(job, WEIR_TYPE(event), t->events, RECORD_COUNT);
    events =
        weir_with_timestamps(events, &(weir_time){"time", .out_of_orderness_ms = t->disorder_ms});
    weir_stream *results = apply_windows(weir_key_by(events, "key"), t);
    weir_for_each(results, take_result, out);
    if (t->reads_late) weir_for_each(weir_side_output(results, &LATE_TAG), take_late, &late);
    run_job(job);
    for (size_t i = 0; i < late.count; i++) add_line(out, late.items[i]);
    int64_t late_count = weir_job_report(job)->late_count;
    weir_job_free(job);
    return late_count;
}

/* ---- Trials ---- */

static trial random_trial(void)
{
    trial t = {.disorder_ms = random_below(8),
               .way = (way)random_below(WAY_COUNT),
               .is_batch = !random_below(5),
               .reads_late = !random_below(3)};
    int64_t size = 1 + random_below(20), time = random_below(100) - 150,
            jitter = 1 + random_below(30);
    switch (random_below(4)) {
    case 0:
        t.windows =
            (weir_windows){WEIR_TUMBLING, .size_ms = size, .offset_ms = random_below(9) - 4};
        break;
    case 1: t.windows = (weir_windows){WEIR_SESSION, .gap_ms = size}; break;
    default:
        t.windows = (weir_windows){WEIR_SLIDING, .size_ms = size, .slide_ms = 1 + random_below(9),
                                   .offset_ms = random_below(9) - 4};
    }
    if (!random_below(4)) t.windows.allowed_lateness_ms = random_below(15);
    for (int64_t i = 0; i < RECORD_COUNT; i++) {
        time += random_below(20) ? random_below(4) : random_below(60);
        t.events[i] =
            (event){weir_text_of(KEYS[random_below(3)]), time - random_below(jitter), i + 1};
    }
    return t;
}

static int compare_lines(const void *left, const void *right)
{
    const line *a = left, *b = right;
    return (int)(a->key != b->key ? a->key - b->key : a->order - b->order);
}

static void check_trial(int number)
{
    static lines expected, got;
    expected.count = got.count = 0;
    seed = (uint64_t)number;
    trial t = random_trial();
    run_model(t, &expected);
    size_t set_aside_count = (size_t)run_trial(&t, &got);
    qsort(expected.items, expected.count, sizeof(line), compare_lines);
    qsort(got.items, got.count, sizeof(line), compare_lines);

    /* Late records sort first. */
    if (got.count + set_aside_count != expected.count || (t.reads_late && set_aside_count))
        fail_msg("trial %d: %zu + %zu results, not %zu", number, got.count, set_aside_count,
                 expected.count);
    for (size_t i = 0; i < got.count; i++) {
        const line *want = &expected.items[set_aside_count + i], *have = &got.items[i];
        if (memcmp(want, have, offsetof(line, order)) == 0) continue;
        fail_msg("trial %d, way %d: [%lld, %lld) = %lld at %lld, not [%lld, %lld) = %lld at %lld",
                 number, t.way, (long long)have->start, (long long)have->end,
                 (long long)have->total, (long long)have->watermark, (long long)want->start,
                 (long long)want->end, (long long)want->total, (long long)want->watermark);
    }
}

static void every_way_agrees_with_the_model(void **state)
{
    const char *seeds = getenv("WEIR_SEEDS");
    for (int number = 0; number < (seeds ? strtol(seeds, NULL, 10) : 200); number++)
        check_trial(number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_agrees_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
