/* A counter that threads wait on. A wait spins for a moment first, because the thread that it waits
 * for is usually microseconds away, and being woken takes far longer. */
#pragma once

#include <stdatomic.h>

#include "base/common.h"

/* Starts zeroed. */
typedef struct gate {
    atomic_uint count;
    atomic_uint sleepers;
} gate;

void gate_advance(gate *g);

/* Returns the count once it is not `seen`. */
unsigned gate_wait_past(gate *g, unsigned seen);

void gate_wait_for(gate *g, unsigned count);
