/* Runs a program with one table lookup for each byte, and no backtracking. The table is built as
 * the text calls for it, so an automaton belongs to one thread. */
#pragma once

#include "clean/grok/program.h"

typedef struct automaton automaton;

typedef enum verdict {
    VERDICT_FOUND,
    VERDICT_NONE,
    VERDICT_UNSURE, /* only PCRE2 can tell */
} verdict;

/* Tag t is at positions[slots[t]], which is NO_POSITION if its group took no part. */
typedef struct tagged_positions {
    const uint16_t *slots;
    const uint32_t *positions;
} tagged_positions;

#define NO_POSITION UINT32_MAX

/* It is released with the arena. With no program, it is always unsure. */
automaton *automaton_new(arena *owner, const program *p);

/* PURPOSE_CAPTURE: the match that starts at `*at`, which moves on to where that was decided. The
 * positions hold until the next call. */
verdict automaton_capture(automaton *a, str text, size_t *at, tagged_positions *out);

/* The same at the start of lines[0], under the terms of cleaner_run_lines. Each lookup must wait
 * for the one before, so this matches several lines side by side, and keeps the answers. */
verdict automaton_capture_lines(automaton *a, const str *lines, size_t count,
                                tagged_positions *out);

/* PURPOSE_SEARCH: whether there may be a match anywhere. None starts before `*earliest`. */
verdict automaton_search(automaton *a, str text, size_t *earliest);

/* PURPOSE_EXPLAIN: the part of the highest rank that is reached from the start of the text, or 0,
 * and the last place where it is. */
int automaton_explain(automaton *a, str text, size_t *reached_at);
