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

/* PURPOSE_CAPTURE: the match at the start of the text. The positions hold until the next call. */
verdict automaton_capture(automaton *a, const subject *in, tagged_positions *out);

/* The same from `*at`, which moves on to where that was decided. */
verdict automaton_capture_at(automaton *a, str text, size_t *at, tagged_positions *out);

/* PURPOSE_SEARCH: whether there may be a match anywhere. None starts before `*earliest`. */
verdict automaton_search(automaton *a, const subject *in, size_t *earliest);

/* PURPOSE_EXPLAIN: the part of the highest rank that is reached from the start of the text, or 0,
 * and the last place where it is. */
int automaton_explain(automaton *a, const subject *in, size_t *reached_at);
