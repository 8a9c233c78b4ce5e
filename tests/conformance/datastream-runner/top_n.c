/* Kind `top-n`. */
#include <stdlib.h>

#include "kinds.h"

WEIR_RECORD(key_count, (BIGINT, window_end), (STRING, key), (BIGINT, count));

static const weir_state COUNTS = {"counts", WEIR_TYPE(key_count), WEIR_LIST_STATE};

static void keep(weir_call *call, const void *record)
{
    weir_state_add(call, &COUNTS, record);
    weir_timer_set(call, WEIR_EVENT_TIME, ((const key_count *)record)->window_end + 1);
}

static int by_rank(const void *first, const void *second)
{
    const key_count *a = first, *b = second;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    int order =
        memcmp(a->key.data, b->key.data, a->key.size < b->key.size ? a->key.size : b->key.size);
    return order ? order : (a->key.size > b->key.size) - (a->key.size < b->key.size);
}

static void rank(weir_call *call, int64_t time_ms, weir_clock clock)
{
    size_t count, most = (size_t)json_number(weir_context(call), "n");
    key_count *counts = weir_state_items(call, &COUNTS, &count);
    qsort(counts, count, sizeof *counts, by_rank);
    const char *top = "";
    for (size_t i = 0; i < count && i < most; i++)
        top = TEXT_PRINTF(call, "%s%s[\"%.*s\",%" PRId64 "]", top, i ? "," : "",
                          WEIR_TEXT_ARGS(counts[i].key), counts[i].count);
    EMIT_LINE(call, weir_text_of(""), "\"end\":%" PRId64 ",\"top\":[%s]",
              *(const int64_t *)weir_current_key(call), top);
    weir_state_clear(call, &COUNTS);
}

weir_stream *top_n_job(case_job *job)
{
    weir_windows windows = windows_of(job);
    weir_stream *counts = weir_window_count(job->input, &windows, WEIR_TYPE(key_count), "count");
    weir_processor ranking = {WEIR_TYPE(line), keep, .on_timer = rank, .states = {&COUNTS},
                              .context = (void *)job->spec};
    return weir_process(weir_key_by(counts, "window_end"), &ranking);
}
