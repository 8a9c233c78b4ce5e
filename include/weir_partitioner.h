/* weir's load-aware partitioner, for any program that produces with librdkafka. It needs nothing of
 * the engine: link with -lweir-partitioner -lrdkafka. docs/partitioner.md lists the options.
 *
 * Ask it for a partition, give that to rd_kafka_producev, and pass delivery reports back. It is no
 * partitioner_cb, since by default librdkafka never shows those a record without a key.
 *
 * Arguments are borrowed for the call, and `err` may be NULL. Unless a call says otherwise, any
 * number of threads may make it at once, and it never waits for the network. */
#ifndef WEIR_PARTITIONER_H
#define WEIR_PARTITIONER_H

#include <stddef.h>
#include <stdint.h>

#include "weir/base.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rd_kafka_s;         /* rd_kafka_t */
struct rd_kafka_message_s; /* rd_kafka_message_t */

typedef struct weir_partitioner weir_partitioner;
typedef struct weir_topic weir_topic;
typedef struct weir_topic_group weir_topic_group;

typedef enum weir_strategy {
    WEIR_STRICT_COST, /* brokers get less as they cost more; by default, the cost is latency */
    WEIR_SMOOTH, /* steers toward equal load on the brokers, which it reads from their agents */
} weir_strategy;

/* What this producer has seen of a broker lately. A figure is NaN until it is known. */
typedef struct weir_broker_load {
    int32_t broker_id;
    double latency_ms;
    double bytes_per_second;
} weir_broker_load;

/* A cost function of the program's own. The option "cost.NAME" gives its weight. */
typedef struct weir_cost {
    const char *name;
    /* Higher is worse; NaN is taken as the highest of the others. It is called once a lease for
     * each topic and broker, one call at a time, on a thread that is choosing a partition. So it
     * must be quick, and must not call the partitioner. */
    double (*cost)(void *context, const char *topic, const weir_broker_load *broker);
    void *context;
} weir_cost;

/* All zero for strict-cost by latency. It is copied, with all that it points to but the contexts,
 * which must outlive the partitioner. */
typedef struct weir_partitioner_options {
    weir_strategy strategy;
    const char *const *settings; /* a key, its value, a key, its value, ..., NULL */
    const weir_cost *costs;
    size_t cost_count;
    /* Is told when a broker's metrics go missing or are back, on the partitioner's own threads,
     * maybe several at once. It must not call the partitioner. */
    void (*warn)(void *context, const char *message);
    void *context;
} weir_partitioner_options;

/* `producer` must outlive the partitioner. `options` may be NULL. The caller owns *out, which is
 * NULL on failure. It starts a thread, and later one for each broker whose metrics it reads. */
WEIR_API weir_status weir_partitioner_new(struct rd_kafka_s *producer,
                                          const weir_partitioner_options *options,
                                          weir_partitioner **out, weir_error *err);

/* Accepts NULL. Call it after the last rd_kafka_flush and before rd_kafka_destroy, when no other
 * thread uses the partitioner or its topics. If no broker answers, it may wait for 3 s. */
WEIR_API void weir_partitioner_free(weir_partitioner *p);

/* Waits up to `timeout_ms` for the topic's leaders, and follows them from then on. *out belongs to
 * the partitioner, and is the same each time for one name. If the topic is to have an
 * rd_kafka_topic_conf_t of its own, call rd_kafka_topic_new first. */
WEIR_API weir_status weir_partitioner_topic(weir_partitioner *p, const char *name, int timeout_ms,
                                            weir_topic **out, weir_error *err);

/* The partition for a record. One with a key, even an empty one, goes where Java's producer puts
 * it. If `key` is NULL, it goes by the brokers' load. Ask once for a record, even if it takes
 * several tries to produce it. */
WEIR_API int32_t weir_topic_choose(weir_topic *topic, const void *key, size_t key_bytes,
                                   size_t value_bytes);

/* The part of the topic's unkeyed records that the broker is meant to get, from 0 to 1. */
WEIR_API double weir_topic_share(weir_topic *topic, int32_t broker_id);

/* ---- Latency: use one of these two. Delivery reports show a stall sooner. ---- */

/* Call it from the producer's dr_msg_cb. */
WEIR_API void weir_partitioner_delivered(weir_partitioner *p,
                                         const struct rd_kafka_message_s *report);

/* Call it from the producer's stats_cb, with statistics.interval.ms at 1000; one thread at a time.
 */
WEIR_API weir_status weir_partitioner_statistics(weir_partitioner *p, const char *json,
                                                 size_t size_bytes, weir_error *err);

/* ---- Interdependent groups ----
 *
 * All records of a group go to one partition, whatever their keys, so a consumer reads them in the
 * order in which they were produced, given enable.idempotence. Other records may come between
 * them, and a group is not atomic. Any number of groups may be open. */

/* Chooses the group's partition, by the brokers' load. The caller owns *out, which is NULL on
 * failure, and must end it before the partitioner is freed. */
WEIR_API weir_status weir_topic_group_begin(weir_topic *topic, weir_topic_group **out,
                                            weir_error *err);

/* The partition for a record of the group that is bound for `topic`. Any topic but the group's own
 * is refused with WEIR_INVALID, and leaves *partition and the group as they were. */
WEIR_API weir_status weir_topic_group_choose(const weir_topic_group *group, const weir_topic *topic,
                                             int32_t *partition, weir_error *err);

/* Frees the group, which no other thread may be using. Accepts NULL. */
WEIR_API void weir_topic_group_end(weir_topic_group *group);

#ifdef __cplusplus
}
#endif

#endif
