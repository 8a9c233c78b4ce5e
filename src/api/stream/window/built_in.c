/* Builds windows that count their records, or reduce them by a field. */
#include "api/stream/reduction.h"
#include "api/stream/window/windows.h"

static weir_stream *fold_windows(weir_stream *keyed, const weir_windows *windows, window_fold fold)
{
    windowing *w = windowing_new(windows, &keyed, 1);
    fold.is_associative = true;
    w->fold = arena_copy(&keyed->job->arena, &fold, sizeof fold);
    return windowed_stream_new(w, fold.gives, NULL, &keyed, 1);
}

static weir_stream *reduce_by_field(weir_stream *input, const weir_windows *windows,
                                    reduction_kind kind, const char *field)
{
    arena *a = &input->job->arena;
    const layout *l = input->layout;
    input = keyed_or_whole(input);
    reduction r = reduction_by_field(input, kind, field);
    weir_stream *results = fold_windows(
        input, windows, (window_fold){arena_copy(a, &r, sizeof r), .total = l, .gives = l});

    int reduced = reduction_column_beside_key(input, &r);
    if (reduced == NO_COLUMN) return results;
    int *holds = ARENA_ARRAY(a, int, l->member_count);
    for (int i = 0; i < l->member_count; i++)
        holds[i] = i == reduced ? HOLDS_TOTAL : key_place_of(&input->key, i);
    leave_to_sql_if_possible(results, holds);
    return results;
}

#define DEFINE_REDUCTION(name, kind)                                                      \
    weir_stream *name(weir_stream *input, const weir_windows *windows, const char *field) \
    {                                                                                     \
        BUILDING(job_of(input), NULL);                                                    \
        return reduce_by_field(input, windows, kind, field);                              \
    }
DEFINE_REDUCTION(weir_window_sum, REDUCE_SUM)
DEFINE_REDUCTION(weir_window_min, REDUCE_MIN)
DEFINE_REDUCTION(weir_window_max, REDUCE_MAX)
DEFINE_REDUCTION(weir_window_min_by, REDUCE_MIN_BY)
DEFINE_REDUCTION(weir_window_max_by, REDUCE_MAX_BY)

/* ---- Counting is an aggregator like any other, with this as its context ---- */

typedef struct counting {
    const layout *gives, *key;
    int *holds;
} counting;

static void count_record(weir_call *call, void *count, const void *record)
{
    (void)call, (void)record;
    ++*(int64_t *)count;
}

static void add_counts(weir_call *call, void *count, const void *other)
{
    (void)call;
    *(int64_t *)count += *(const int64_t *)other;
}

static void report_count(weir_call *call, const void *count, void *out)
{
    const counting *c = weir_context(call);
    const char *key = weir_current_key(call);
    weir_window window = weir_current_window(call);
    for (int i = 0; i < c->gives->member_count; i++) {
        const void *from;
        switch (c->holds[i]) {
        case HOLDS_TOTAL: from = count; break;
        case HOLDS_START: from = &window.start_ms; break;
        case HOLDS_END: from = &window.end_ms; break;
        case HOLDS_WHOLE_KEY: from = key; break;
        default: from = key + c->key->members[c->holds[i]].offset;
        }
        const member *m = &c->gives->members[i];
        memcpy((char *)out + m->offset, from, m->layout->size);
    }
}

static int require_int64(weir_job *job, const member *m, int holds)
{
    const type *t = m->layout->type;
    bool fits = t->kind == TYPE_BIGINT ||
                (holds != HOLDS_TOTAL && type_is_timestamp(t) && t->precision == 3);
    if (!fits || m->layout->kind != WEIR_KIND_SCALAR)
        job_refuse(job, "the field '%s' must be a BIGINT%s", m->name,
                   holds == HOLDS_TOTAL ? "" : " or a TIMESTAMP");
    return holds;
}

static int require_same(weir_job *job, const member *m, const layout *of_key, int holds)
{
    if (!layout_equal(m->layout, of_key))
        job_refuse(job, "the field '%s' must be declared as the key's is, which is %s", m->name,
                   type_name(&job->arena, of_key->type));
    return holds;
}

static int what_field_holds(const weir_stream *keyed, const member *m)
{
    weir_job *job = keyed->job;
    const stream_key *key = &keyed->key;
    int part = layout_find_member(key->layout, m->name);
    if (part != NO_COLUMN) return require_same(job, m, key->layout->members[part].layout, part);
    if (strcmp(m->name, "window_start") == 0) return require_int64(job, m, HOLDS_START);
    if (strcmp(m->name, "window_end") == 0) return require_int64(job, m, HOLDS_END);
    if (strcmp(m->name, "key") != 0)
        job_refuse(job,
                   "nothing goes into the field '%s'; name it after a field of the key, or 'key', "
                   "'window_start' or 'window_end'",
                   m->name);
    if (key->layout->member_count == 1 && layout_equal(m->layout, key->layout->members->layout))
        return 0;
    return require_same(job, m, key->layout, HOLDS_WHOLE_KEY);
}

static counting *counting_of(const weir_stream *keyed, const layout *gives, const char *field)
{
    weir_job *job = keyed->job;
    counting *c = ARENA_NEW(&job->arena, counting, 1);
    *c = (counting){gives, keyed->key.layout, ARENA_ARRAY(&job->arena, int, gives->member_count)};
    bool is_whole = gives->kind != WEIR_KIND_ROW && strcmp(field, "*") == 0;
    int total = is_whole ? 0 : layout_find_member(gives, field);
    if (total == NO_COLUMN)
        job_refuse(job, "%s has no field '%s'", type_name(&job->arena, gives->type), field);
    for (int i = 0; i < gives->member_count; i++) {
        const member *m = &gives->members[i];
        c->holds[i] = i == total ? require_int64(job, m, HOLDS_TOTAL) : what_field_holds(keyed, m);
    }
    return c;
}

static weir_stream *count(weir_stream *keyed, const weir_windows *windows, const layout *gives,
                          const char *field)
{
    counting *c = counting_of(keyed, gives, field);
    window_fold fold = {
        .aggregator = {.add = count_record, .result = report_count, .merge = add_counts},
        .total = layout_of(keyed->job, WEIR_TYPE(BIGINT)),
        .gives = gives,
        .context = c,
    };
    weir_stream *results = fold_windows(keyed, windows, fold);
    leave_to_sql_if_possible(results, c->holds);
    return results;
}

weir_stream *weir_window_count(weir_stream *input, const weir_windows *windows,
                               const weir_type *gives, const char *field)
{
    BUILDING(job_of(input), NULL);
    REQUIRE(input->job, field);
    return count(keyed_or_whole(input), windows, layout_or_same(gives, input), field);
}
