/* The wall clock, behind an interface so that a test can set the time. */
#pragma once

#include "base/common.h"

/* All zero for the system's clock. */
typedef struct wall_clock {
    int64_t (*now_ms)(void *context);
    void *context;
} wall_clock;

/* Milliseconds since 1970. */
int64_t wall_clock_now_ms(const wall_clock *clock);

/* Nanoseconds from some fixed moment; never goes back. */
int64_t monotonic_nanos(void);

/* The processor time that all threads of the process have used. */
int64_t process_busy_nanos(void);
