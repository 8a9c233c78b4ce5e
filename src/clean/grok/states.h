/* The states of an automaton: states.c builds them, and automaton.c follows them.
 *
 * A state lists the threads that a backtracking search would still have to try, in its order. Each
 * is a step of the program and, for each tag, the slot that holds its position. Entering a state
 * stores the position in one slot, which all the tags that were just passed share, and which no
 * thread needs for anything else. So nothing is ever copied, and a byte costs a load and a store.
 */
#pragma once

#include "base/chunk.h"
#include "base/simd.h"
#include "clean/grok/automaton.h"

enum { SLOT_UNUSED, SLOT_NO_POSITION, FIRST_SLOT, SLOT_COUNT = 256 };

typedef enum state_action {
    ACTION_GO_ON,
    /* The rest have one bit in common, so that several states can be tested at once. */
    ACTION_STOPS = 8,
    ACTION_SKIP = ACTION_STOPS, /* most bytes lead back here, so look for one that does not */
    ACTION_BUILD,               /* stands in for a state that is not built yet */
    ACTION_FOUND,
    ACTION_NONE,
    ACTION_UNSURE,
} state_action;

#define STOP_BYTES 3

/* Includes every byte that leads out of a state. */
typedef struct stop_set {
    chunk listed[STOP_BYTES];
    chunk shift, limit; /* and the range for which byte + shift < limit */
} stop_set;

/* What makes a state what it is. The threads follow it. */
typedef struct state_key {
    uint16_t slot;   /* that entering it stores to */
    uint16_t behind; /* the symbol before, if a thread may look at it */
    uint16_t part;   /* the furthest reached, or 0; reaching it stores to FIRST_SLOT */
    uint16_t thread_count;
    uint16_t is_over; /* the text has ended */
    uint16_t threads[];
} state_key;

typedef struct state {
    const state_key *key;
    struct state *next_in_bucket;
    const stop_set *stops; /* of ACTION_SKIP */
    bool is_loop_examined;
    uint16_t slot;
    uint16_t action;
    struct state *after[]; /* by symbol; from ACTION_BUILD on, nothing leads elsewhere or stores */
} state;

/* One of the lines that are matched side by side. */
typedef struct lane {
    const state *last; /* NULL if it must be matched again, alone */
    uint32_t positions[SLOT_COUNT];
} lane;

#define LANE_COUNT 4

struct automaton {
    const program *program;     /* or NULL */
    state *starts[MAX_SYMBOLS]; /* by the symbol before; NULL until built */
    uint32_t positions[SLOT_COUNT];
    uint64_t run_count; /* since the states were last forgotten */
    struct state_builder *builder;
    simd_level simd;

    lane lanes[LANE_COUNT];
    uint64_t first_serial,
        last_serial;              /* of the first lane's line, and of the last one asked for */
    uint8_t line_symbols[2][256]; /* for lines that end at a newline, and at a return */
};

/* These two give a state with ACTION_UNSURE when there is no room, and then forget all others. */
state *state_build_start(automaton *a, int symbol_before);
state *state_build_next(automaton *a, state *from, int symbol);
