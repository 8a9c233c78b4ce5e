/* What a partitioner knows. One lock guards it all. */
#pragma once

#include <pthread.h>

#include "base/calendar.h"
#include "partition/partitioner.h"
#include "partition/round_robin.h"

#define NEVER INT64_MIN

typedef struct metric_reading {
    double value;
    int64_t at_nanos;
} metric_reading;

typedef struct broker {
    int32_t id;
    int32_t leader_count;

    /* The answers of this lease. */
    double latency_sum_ms;
    int64_t answer_count, answered_bytes;
    /* Those of the lease before. */
    double latency_ms; /* NaN until it has answered; kept through a lease with no answer */
    double bytes_per_second;

    /* Answers come roughly in order, so two times say what it owes, and no count can drift. */
    int64_t owes_since_nanos; /* no later than its oldest unanswered chunk began; or NEVER */
    int64_t last_chunk_nanos;
    int64_t last_latency_nanos;

    metric_reading *metrics;
} broker;

/* A broker's part in one topic. */
typedef struct route {
    broker *broker;
    int32_t *partitions;
    int32_t partition_count;
    uint32_t turn;
    double steered_weight; /* the smooth strategy's, which lasts from lease to lease */
} route;

/* How many arrays of a number for each route the weighing needs at once. */
enum { SCRATCH_ARRAYS = 8 };

/* Made anew when a leader changes. */
typedef struct routing {
    arena arena;
    int32_t *leaders;
    route *routes;         /* by broker id */
    contender *contenders; /* one for each route; the weights add up to 1 */
    int count;             /* 0 if no partition has a leader */
    double *scratch;
    bool is_weighed; /* the weights are more than a guess */
} routing;

typedef struct turn {
    int32_t partition;
    int route; /* whose turn it was; -1 if it was out of turn */
} turn;

struct weir_topic {
    partitioner *owner;
    const char *name;
    _Atomic int32_t partition_count;
    routing routing;
    uint32_t leaderless_turn;
    int64_t steered_at_nanos; /* the newest reading by which it has been steered */

    turn chunk;
    int64_t chunk_bytes, chunk_end_nanos;
    double usual_chunk_bytes; /* a moving mean; 0 before the first */
};

struct partitioner {
    const partitioner_config *config;
    uint32_t seed;
    pthread_mutex_t lock;
    arena arena;
    broker **brokers; /* by id */
    int broker_count;
    partitioner_topic **topics;
    int topic_count;
    int64_t lease_start_nanos; /* or NEVER */
    int64_t heard_at_nanos;    /* the latest answer from any broker */
};

/* For how long the broker has been known to owe an answer. This time passes only as other answers
 * come in, so no broker is blamed when the program is slow to collect them. */
static inline int64_t broker_delay_nanos(const partitioner *p, const broker *b)
{
    return b->owes_since_nanos == NEVER || p->heard_at_nanos < b->owes_since_nanos
               ? 0
               : p->heard_at_nanos - b->owes_since_nanos;
}

/* Sums up the lease that has ended, and weighs the brokers of every topic for the next. */
void partitioner_renew_lease(partitioner *p, int64_t now_nanos);
