/* Latencies from a client's running counts of requests, which is all that Java's producer tells of
 * its brokers. They are to be read about a hundred times a second. */
#pragma once

#include "partition/partitioner.h"

/* Of one broker, since the client began. */
typedef struct request_counts {
    int64_t requests, responses, bytes;
    double latency_ms; /* the recent mean from sending a request to its response; NaN if unknown */
} request_counts;

/* What is remembered of one broker. Start one with its first two members. One thread at a time. */
typedef struct request_watch {
    int32_t broker_id;
    int32_t most_in_flight;
    request_counts last;
    int64_t lost;             /* requests whose connection broke, as far as is known */
    int free_readings;        /* in a row, in which the client could have sent more */
    int64_t full_since_nanos; /* 0 unless records are queueing for the broker */
} request_watch;

void request_watch_read(request_watch *w, partitioner *p, request_counts now, int64_t now_nanos);
