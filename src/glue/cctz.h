/* The system's time zone database, through cctz. */
#pragma once

#include "glue/linkage.h"

/* A stretch of time with one offset from UTC. It lasts until the next one starts. */
typedef struct zone_span {
    int64_t start_ms;
    int64_t offset_ms;
    const char *abbreviation; /* lasts as long as the process */
} zone_span;

enum { CCTZ_UNKNOWN_ZONE = -1, CCTZ_NO_MEMORY = -2 };

/* Stores the first `capacity` spans of a region (NULL for the machine's own) and returns how many
 * it has. The first starts at INT64_MIN. A yearly rule is spelt out for 400 years. */
GLUE int cctz_list_spans(const char *region, zone_span *spans, int capacity);
