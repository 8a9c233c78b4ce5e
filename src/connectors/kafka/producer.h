/* Sends messages. One thread at a time sends, while another may commit. */
#pragma once

#include "connectors/kafka/balancer.h"
#include "connectors/kafka/outgoing.h"

typedef struct kafka_producer {
    kafka_client client;
    bool is_transactional;
    balancer_list balancers;

    /* For a transactional one. While a commit is under way, what is sent is held for the next. */
    pthread_mutex_t lock;
    pthread_cond_t has_committed;
    bool is_committing, is_in_transaction;
    buffer held;
    atomic_int commit_request_count;
    /* Looks at a failure that is in `err`, and may reword it. */
    weir_status (*explain)(struct kafka_producer *self, rd_kafka_resp_err_t code, weir_error *err);
} kafka_producer;

typedef struct producer_spec {
    const kafka_properties *properties;
    const char *transactional_id; /* or NULL */
    int64_t transaction_timeout_ms;
    notifier notifier;
    const atomic_bool *is_stopping;
    /* For weir's own topics, which may take larger messages than the properties allow; or 0. */
    size_t own_message_bytes;
} producer_spec;

/* `p` is zeroed, and stays in place. It is closed with the arena, and drops what it has not sent.
 */
weir_status kafka_producer_open(arena *a, const producer_spec *spec, kafka_producer *p,
                                weir_error *err);

/* A way into one topic. */
typedef struct kafka_outlet {
    kafka_producer *producer;
    rd_kafka_topic_t *topic;
    size_t unhashed_key_bytes;  /* at the end of each key */
    partitioner_topic *by_load; /* places the messages that have no key; or NULL */
} kafka_outlet;

/* Waits until the topic is there, and says how many partitions it has. */
weir_status kafka_outlet_open(arena *a, kafka_producer *p, const char *topic, kafka_outlet *out,
                              int *partition_count, weir_error *err);

/* ---- Sending ---- */

/* The most that a producer with these properties takes. */
size_t kafka_max_packed_size(const kafka_properties *properties);

/* Waits while the queue is full, as it is when a broker is away. */
weir_status kafka_producer_send(kafka_producer *p, str packed, weir_error *err);

/* The same for one message, which is not held even during a commit. */
weir_status kafka_producer_send_now(kafka_producer *p, const outgoing *m, weir_error *err);

/* Waits until the brokers have all that was sent. */
weir_status kafka_producer_flush(kafka_producer *p, weir_error *err);

/* These two stand around a commit. */
weir_status kafka_producer_hold(kafka_producer *p, weir_error *err);
void kafka_producer_release(kafka_producer *p);

/* Takes a call's error, which may be NULL, and fails with it or with what has caused it. */
weir_status kafka_producer_check(kafka_producer *p, rd_kafka_error_t *error, weir_error *err);
