/* A request's latency leaves out the wait to be sent, which is most of it when small batches meet a
 * slow link. Records wait like that while the most requests are in flight, so that time is added.
 */
#include "partition/request_counts.h"

#include <math.h>

#include "base/calendar.h"

/* A single reading may fall between a response and the request that takes its place. */
#define FREE_READINGS_NEEDED 2

void request_watch_read(request_watch *w, partitioner *p, request_counts now, int64_t now_nanos)
{
    int64_t unanswered = now.requests - now.responses;
    w->lost = MIN(MAX(w->lost, unanswered - w->most_in_flight), unanswered);
    int64_t in_flight = unanswered - w->lost;
    if (in_flight == w->most_in_flight) {
        w->free_readings = 0;
        if (!w->full_since_nanos) w->full_since_nanos = now_nanos;
    } else if (w->full_since_nanos && (!in_flight || ++w->free_readings == FREE_READINGS_NEEDED)) {
        w->full_since_nanos = 0;
    }

    if (now.responses == w->last.responses) return;
    if (!isnan(now.latency_ms)) {
        int64_t waited_nanos = w->full_since_nanos ? now_nanos - w->full_since_nanos : 0;
        size_t bytes = (size_t)MAX(now.bytes - w->last.bytes, 0);
        partitioner_hear(p, (broker_answer){w->broker_id,
                                            (int64_t)(now.latency_ms * NANOS_PER_MS) + waited_nanos,
                                            bytes, now_nanos});
    }
    if (!in_flight) partitioner_hear_idle(p, w->broker_id, now_nanos);
    w->last = now;
}
