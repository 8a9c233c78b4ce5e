/* Which partitions a source has, and where each stands: at its start, in a checkpoint, and as the
 * brokers' topics change. A partition keeps its number, even once it is read no more. */
#pragma once

#include "connectors/kafka/fetcher.h"
#include "connectors/kafka/layout.h"
#include "connectors/kafka/range.h"
#include "connectors/kafka/reporter.h"

typedef struct source_plan {
    table_source base;
    kafka_properties properties;
    message_layout layout;
    source_range range;
    int64_t discovery_ms, idle_timeout_ms;
    const char *dead_letter_topic;
    bool skips_lost_offsets, has_stream_time;
} source_plan;

typedef struct kafka_source {
    source base;
    const source_plan *plan;
    source_env env;
    kafka_client *admin;
    const char *cluster_id;
    fetcher fetcher;
    fetched_partition **partitions;
    reporter *reporter;
    int64_t discover_at_ms;
} kafka_source;

/* Takes them from the checkpoint, or else from the table's options. Fetches none yet. */
weir_status kafka_partitions_open(kafka_source *s, weir_error *err);

/* As a source's `save`. */
void kafka_partitions_save(const source *base, buffer *out);

/* Starts to fetch those that are new, and appends their numbers to `begun`. */
weir_status kafka_partitions_discover(kafka_source *s, buffer *begun, weir_error *err);

/* For one that lacks what the job has come to. Fails with the cause, unless the table says to go
 * on. */
weir_status kafka_partition_meet_loss(kafka_source *s, fetched_partition *p, weir_error *err);
