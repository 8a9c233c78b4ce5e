/* The jobs of the kinds of case, and what they share. */
#pragma once

#include <inttypes.h>

#include "case.h"

/* What every job emits. `fields` are those of its kind, as JSON without the braces. */
WEIR_RECORD(line, (STRING, key), (STRING, fields));

extern const weir_tag LATE, TIMEOUT; /* of events, and of lines */

/* Each gives a stream of lines. The inputs are keyed and have timestamps; only joins have two. */
typedef struct case_job {
    test_case *c;
    const json *spec;
    weir_stream *input, *right;
    weir_stream *source_of_late; /* a job sets these to the streams that have such side outputs */
    weir_stream *source_of_timeouts;
} case_job;

weir_stream *window_job(case_job *job);
weir_stream *top_n_job(case_job *job);
weir_stream *process_job(case_job *job);
weir_stream *window_join_job(case_job *job);
weir_stream *interval_join_job(case_job *job);
weir_stream *cep_job(case_job *job);

/* ---- assigner.c ---- */

/* With the case's assigner, trigger, evictor and lateness. */
weir_windows windows_of(case_job *job);

/* ---- line.c. The text lasts until the callback returns ---- */

#define TEXT_PRINTF(call, ...) (weir_printf(call, __VA_ARGS__).text.data)

/* A number, or "min" or "max" in quotes. */
const char *time_text(weir_call *call, int64_t time_ms);

/* The events' row numbers, as an array. */
const char *rows_text(weir_call *call, const event *events, size_t count);

void sort_by_row(event *events, size_t count);

#define EMIT_LINE(call, key, ...) weir_emit(call, &(line){key, weir_printf(call, __VA_ARGS__).text})

/* A weir_map_fn from an event to a line with its `row`. */
void line_of_row(weir_call *call, const void *record, void *out);
