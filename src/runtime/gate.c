/* Gates, on the kernel's futex. */
#include "runtime/gate.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

#define SPIN_NANOS 200000

void gate_advance(gate *g)
{
    g->count++;
    if (g->sleepers) syscall(SYS_futex, &g->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

unsigned gate_wait_past(gate *g, unsigned seen)
{
    /* Yielding, so that spinning costs little when threads outnumber cores. */
    for (int64_t end = monotonic_nanos() + SPIN_NANOS; g->count == seen && monotonic_nanos() < end;)
        sched_yield();
    while (g->count == seen) {
        g->sleepers++;
        syscall(SYS_futex, &g->count, FUTEX_WAIT_PRIVATE, seen, NULL);
        g->sleepers--;
    }
    return g->count;
}

void gate_wait_for(gate *g, unsigned count)
{
    for (unsigned seen = g->count; seen != count;) seen = gate_wait_past(g, seen);
}
