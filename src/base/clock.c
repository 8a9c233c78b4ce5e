/* The system's clocks. */
#include "base/clock.h"

#include <time.h>

static int64_t read_nanos(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t wall_clock_now_ms(const wall_clock *clock)
{
    return clock->now_ms ? clock->now_ms(clock->context) : read_nanos(CLOCK_REALTIME) / 1000000;
}

int64_t monotonic_nanos(void)
{
    return read_nanos(CLOCK_MONOTONIC);
}

int64_t process_busy_nanos(void)
{
    return read_nanos(CLOCK_PROCESS_CPUTIME_ID);
}
