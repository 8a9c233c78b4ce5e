/* How far a stream has got in time, and how that combines where streams meet. */
#pragma once

#include "operators/lineage.h"

typedef enum liveness { STREAM_ACTIVE, STREAM_IDLE, STREAM_ENDED } liveness;

typedef struct progress {
    liveness liveness;
    int64_t watermark;
    int64_t clock; /* the same, for processing time */
    /* That of its active live partitions alone. Bounded ones are replayed as if merged row by row
     * in time, so they hold no other partition's rows back, and lateness never depends on steps. */
    int64_t live_watermark;
} progress;

#define PROGRESS_ENDED ((progress){STREAM_ENDED, END_OF_TIME, END_OF_TIME, END_OF_TIME})

/* The slower of two active streams. An idle one counts only if nothing is active. */
static inline progress progress_merge(progress a, progress b)
{
    progress merged = a.liveness <= b.liveness ? a : b;
    if (a.liveness == b.liveness) {
        merged.watermark = a.liveness == STREAM_IDLE ? MAX(a.watermark, b.watermark)
                                                     : MIN(a.watermark, b.watermark);
    }
    merged.clock = MIN(a.clock, b.clock);
    merged.live_watermark = MIN(a.live_watermark, b.live_watermark);
    return merged;
}

/* The two lowest of some watermarks, which tell each owner the lowest of the others. */
typedef struct lowest_two {
    int64_t lowest, second;
} lowest_two;

#define LOWEST_OF_NONE ((lowest_two){END_OF_TIME, END_OF_TIME})

static inline void lowest_two_add(lowest_two *seen, int64_t watermark)
{
    seen->second = MIN(seen->second, MAX(seen->lowest, watermark));
    seen->lowest = MIN(seen->lowest, watermark);
}

static inline int64_t lowest_besides(lowest_two seen, int64_t own)
{
    return own == seen.lowest ? seen.second : seen.lowest;
}
