/* Chooses partitions by the brokers' load. It is told who leads them and how the brokers are doing,
 * and it has no clock, thread or connection of its own. Any thread may make any call; times are
 * those of monotonic_nanos.
 *
 * Records without a key go in chunks, so that batches fill. Each chunk goes to the broker whose
 * turn it is, and there to the next of the partitions that it leads. Weights are set once a lease.
 * As that is too slow for a broker that stalls, one that is far behind with its answers also sits
 * out until it has caught up. */
#pragma once

#include "partition/config.h"

typedef struct partitioner partitioner;
typedef struct weir_topic partitioner_topic;

/* It lives as long as the arena, as the config must. `seed` picks where each topic begins, so that
 * short-lived producers do not all write to one partition; with 0, at the first. */
partitioner *partitioner_new(arena *a, const partitioner_config *config, uint32_t seed);

/* ---- The cluster ---- */

typedef struct topic_leaders {
    const char *topic;
    const int32_t *leaders;  /* by partition: a broker's id, or -1 */
    int32_t partition_count; /* at least 1 */
} topic_leaders;

/* Finds or adds the topic, which lives as long as the partitioner, and sets its leaders. */
weir_status partitioner_set_leaders(partitioner *p, topic_leaders given, partitioner_topic **out,
                                    weir_error *err);

/* How many partitions of all topics the broker leads. */
void partitioner_set_leader_count(partitioner *p, int32_t broker_id, int32_t count);

/* ---- Choosing. These allocate nothing. ---- */

/* Where Java's producer puts the key, whatever the state of that partition. */
int32_t partitioner_choose_keyed(const partitioner_topic *t, str key);

int32_t partitioner_choose(partitioner_topic *t, size_t record_bytes, int64_t now_nanos);

/* Records that must stay together. */
typedef struct weir_topic_group {
    const partitioner_topic *topic;
    int32_t partition;
} partition_group;

/* Takes a turn of its own, and leaves the present chunk open. */
partition_group partition_group_begin(partitioner_topic *t, int64_t now_nanos);

/* Refuses any topic but the group's. */
weir_status partition_group_choose(const partition_group *group, const partitioner_topic *t,
                                   int32_t *out, weir_error *err);

/* The part of the chunks that the broker gets while none sits out, from 0 to 1. */
double partitioner_share(partitioner_topic *t, int32_t broker_id);

/* ---- Feedback. Brokers that have never led a partition here are passed over. ---- */

typedef struct broker_answer {
    int32_t broker_id;
    int64_t latency_nanos; /* from handing the record over until now */
    size_t bytes;
    int64_t now_nanos;
} broker_answer;

void partitioner_hear(partitioner *p, broker_answer answer);

/* The broker is connected, and owes no answer. */
void partitioner_hear_idle(partitioner *p, int32_t broker_id, int64_t now_nanos);

/* A number for each metric of the config's query; NaN keeps the one before until that is stale. */
void partitioner_set_metrics(partitioner *p, int32_t broker_id, const double *values,
                             int64_t now_nanos);
