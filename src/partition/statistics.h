/* Latencies from librdkafka's statistics, for programs that take no delivery reports. */
#pragma once

#include "partition/partitioner.h"

/* What it remembers from one report to the next. Start one as all zero but for the arena, which
 * must not be rewound. One thread at a time. */
typedef struct statistics_reader {
    arena *arena;
    struct broker_traffic *traffic;
    int broker_count;
} statistics_reader;

weir_status statistics_read(statistics_reader *reader, partitioner *p, str json, int64_t now_nanos,
                            weir_error *err);
