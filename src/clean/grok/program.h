/* A tree compiled to a nondeterministic automaton: steps that take a character, test one, fork, or
 * note the position. Where a fork has two ways, backtracking would try `next` first. */
#pragma once

#include "clean/grok/tree.h"

typedef enum program_purpose {
    /* Matches at one place, and notes where each capture starts and ends. What it cannot do exactly
     * as PCRE2 would is a STEP_UNSURE. */
    PURPOSE_CAPTURE,
    /* These two match all that the pattern does, and perhaps more. */
    PURPOSE_SEARCH,
    PURPOSE_EXPLAIN, /* notes the parts that it reaches */
} program_purpose;

typedef enum step_kind {
    STEP_MATCH,
    STEP_UNSURE,
    STEP_TAKE,
    STEP_AHEAD,
    STEP_BEHIND,
    STEP_FORK,
    STEP_TAG, /* capture n, from 0, starts at tag 2n and ends at 2n + 1 */
    STEP_PART,
} step_kind;

/* Each program begins with these steps. */
enum { MATCH_STEP, UNSURE_STEP };

typedef struct program_step {
    step_kind kind;
    uint16_t next;
    uint16_t operand; /* a fork's other way, a tag or a part */
    bool is_negated;
    bool looks_behind; /* it may come to a STEP_BEHIND before it takes anything */
    const char_set *set;
} program_step;

/* The bytes that no step tells apart are one symbol. A character outside ASCII is its first byte.
 */
enum { SYMBOL_EDGE, SYMBOL_CONTINUATION, SYMBOL_WIDE, MAX_SYMBOLS = 3 + 128 };

typedef struct program {
    program_purpose purpose;
    program_step *steps;
    int step_count;
    uint16_t start;
    int tag_count;
    const int *part_ranks; /* by part */

    int symbol_count;
    uint8_t symbols[256];           /* by byte */
    uint8_t examples[MAX_SYMBOLS];  /* a byte of each symbol */
    uint8_t as_behind[MAX_SYMBOLS]; /* the first symbol that every look behind takes for the same */
} program;

/* NULL if it would be too large. */
program *program_compile(arena *a, const grok_tree *tree, program_purpose purpose);

/* Whether a step's set has the symbol. SYMBOL_EDGE, the text's start or end, is in none. */
static inline membership program_test(const program *p, const program_step *step, int symbol)
{
    return symbol == SYMBOL_EDGE ? MEMBER_NO : char_set_has(step->set, p->examples[symbol]);
}
