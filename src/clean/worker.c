/* Takes one input through the stages. */
#include "clean/record_json.h"
#include "clean/stage.h"
#include "data/text_write.h"

/* A stage with one thread's part of it. */
typedef struct step {
    weir_outcome (*filter)(const void *state, void *local, weir_record *record);
    const void *state;
    void *local;
    const condition *when;
} step;

struct cleaner_worker {
    const cleaner *cleaner;
    record *record;
    step *steps, *end;
    grok_local record_start;
};

cleaner_worker *cleaner_worker_new(arena *a, const cleaner *c)
{
    cleaner_worker *w = ARENA_NEW(a, cleaner_worker, 1);
    w->cleaner = c;
    w->record = record_new(a, &c->keys);
    w->steps = w->end = ARENA_NEW(a, step, c->stage_count);
    for (const stage *s = c->stages; s < c->stages + c->stage_count; s++) {
        void *local = arena_alloc_zeroed(a, s->plugin->local_bytes);
        if (s->plugin->release_local) arena_defer(a, s->plugin->release_local, local);
        *w->end++ = (step){s->plugin->filter, s->state, local, s->when};
    }
    return w;
}

record *cleaner_record(const cleaner_worker *w)
{
    return w->record;
}

bool cleaner_starts_record(cleaner_worker *w, str line)
{
    /* A line that is too hard to judge starts a record, so that it spoils no other. */
    return grok_test(w->cleaner->record_start, &w->record_start, w->record, line) !=
           REGEX_NOT_FOUND;
}

static const char *name_of(const cleaner_worker *w, const step *s)
{
    return w->cleaner->stages[s - w->steps].name;
}

static weir_outcome blame(const cleaner_worker *w, const step *s)
{
    record *r = w->record;
    const char *name = name_of(w, s);
    str cause = r->failure.size ? r->failure : STR("the record was refused");
    size_t size = strlen(name) + strlen(": ") + cause.size;
    char *text = arena_bytes(&r->scratch, size + 1);
    *(char *)mempcpy(stpcpy(stpcpy(text, name), ": "), cause.data, cause.size) = '\0';
    r->failure = (str){text, size};
    return WEIR_RECORD_FAILED;
}

static void show(const cleaner_worker *w, const step *s, weir_outcome outcome, bool is_skipped,
                 buffer *trace)
{
    buffer_printf(trace, "  %s: ", name_of(w, s));
    if (outcome == WEIR_RECORD_FAILED) {
        buffer_append_str(trace, STR("failed: "));
        text_write_json_string(trace, w->record->failure);
    } else if (outcome == WEIR_RECORD_DROPPED || is_skipped) {
        buffer_append_str(trace, is_skipped ? STR("skipped") : STR("filtered out"));
    } else {
        record_write_json(w->record, trace);
    }
    buffer_append_char(trace, '\n');
}

ALWAYS_INLINE weir_outcome run(cleaner_worker *w, str text, buffer *trace)
{
    record *r = w->record;
    record_restart(r);
    const step *s = w->steps;
    weir_outcome outcome =
        w->cleaner->stages->plugin->decode(s->state, s->local, text.data, text.size, r);
    if (trace) show(w, s, outcome, false, trace);
    while (LIKELY(outcome == WEIR_RECORD_OK) && ++s < w->end) {
        weir_outcome applies = UNLIKELY(s->when) ? condition_test(s->when, r) : WEIR_RECORD_OK;
        if (LIKELY(applies == WEIR_RECORD_OK)) {
            outcome = s->filter(s->state, s->local, r);
            if (UNLIKELY(record_is_empty(r)) && outcome == WEIR_RECORD_OK)
                outcome = WEIR_RECORD_DROPPED;
        } else if (applies == WEIR_RECORD_FAILED) {
            outcome = applies;
        }
        if (trace) show(w, s, outcome, applies == WEIR_RECORD_DROPPED, trace);
    }
    return LIKELY(outcome <= WEIR_RECORD_DROPPED) ? outcome : blame(w, s);
}

static void set_input(record *r, const str *texts, size_t line_count)
{
    r->input = (subject){texts, line_count, r->input.serial + 1};
}

weir_outcome cleaner_run(cleaner_worker *w, str text)
{
    set_input(w->record, &text, 0);
    return run(w, text, NULL);
}

weir_outcome cleaner_run_lines(cleaner_worker *w, const str *lines, size_t count)
{
    set_input(w->record, lines, count);
    return run(w, *lines, NULL);
}

weir_outcome cleaner_trace(cleaner_worker *w, str text, buffer *trace)
{
    buffer_append_str(trace, STR("input: "));
    text_write_json_string(trace, text);
    buffer_append_char(trace, '\n');
    set_input(w->record, &text, 0);
    return run(w, text, trace);
}
