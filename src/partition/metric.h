/* Which numbers to read from a broker's metrics agent, and reading them from its reply.
 *
 * A metric is written `SERIES`, `rate(SERIES)` or `SERIES / SERIES`. How a series is named is up to
 * the kind of agent. One that matches several numbers stands for their sum. */
#pragma once

#include "base/buffer.h"

typedef enum metric_shape { METRIC_GAUGE, METRIC_RATE, METRIC_RATIO } metric_shape;

typedef struct metric {
    const char *name;
    const char *written;
    metric_shape shape;
    int series; /* its place in the query; the divisor of a ratio is next */
} metric;

typedef struct metric_query {
    const struct metrics_agent *agent;
    metric *metrics;
    int metric_count;
    str *series;
    int series_count;
} metric_query;

typedef struct metrics_agent {
    const char *series_example;
    bool (*is_series)(str text);
    /* Writes the JSON to POST. NULL for an agent that takes a GET. */
    void (*write_request)(const metric_query *query, buffer *out);
    /* Sets a number for each series, or NaN. Fails if this is no reply of such an agent. */
    weir_status (*read_reply)(const metric_query *query, str reply, arena *scratch, double *numbers,
                              weir_error *err);
} metrics_agent;

extern const metrics_agent JOLOKIA_AGENT, PROMETHEUS_AGENT;

/* Borrows both texts. False if `written` is malformed. */
bool metric_query_add(arena *a, metric_query *query, const char *name, const char *written);

/* The series as they were at one moment. */
typedef struct metric_sample {
    double *numbers;
    int64_t at_nanos;
} metric_sample;

/* NaN if a series is missing or a counter has started again. */
double metric_value(const metric *m, metric_sample before, metric_sample now);

/* Adds to a sum that is NaN while it is empty. */
void metric_sum_add(double *sum, str number);
