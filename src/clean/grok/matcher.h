/* Searches with one expression. Automata answer nearly every text, and PCRE2 the rest; whichever
 * does, the answer is the one that PCRE2 would give. */
#pragma once

#include "clean/grok/automaton.h"
#include "clean/grok/explain.h"

typedef struct grok_pattern {
    grok_tree tree;
    grok_tree
        tail; /* the pattern from its first rare character on; it has no root if there is none */
    grok_parts parts;
    const regex *regex;
    bool may_run_away;
} grok_pattern;

/* A refusal has the place of the definition at fault, or `at`. */
weir_status grok_pattern_compile(arena *a, const grok_library *library, str source, place at,
                                 grok_pattern *out, weir_error *err);

/* One thread's. Start one as `(grok_matcher){pattern, owner}`; the arena releases what it makes. */
typedef struct grok_matcher {
    const grok_pattern *pattern;
    arena *owner;
    automaton *capture, *tail_search, *search, *explain; /* each is made when first needed */
    regex_matcher *backtracker;
    uint16_t *slots;
    uint32_t *positions;
} grok_matcher;

/* The first match. The positions hold until the next call. */
regex_outcome grok_match(grok_matcher *m, const subject *in, tagged_positions *out);

/* Its two halves: with the automata alone, and with PCRE2 alone. */
verdict grok_match_quickly(grok_matcher *m, const subject *in, tagged_positions *out);
regex_outcome grok_match_plainly(grok_matcher *m, str text, tagged_positions *out);

/* The part that fails on a text which does not match, or 0 if that is not known. */
int grok_find_fault(grok_matcher *m, const subject *in, size_t *reached_at);
