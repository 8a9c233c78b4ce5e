/* Reads Kafka topics. */
#pragma once

#include "connectors/group.h"
#include "connectors/kinds.h"

const table_source *kafka_plan_source(const connector_request *request, bool is_upsert);

/* Among a table's topics; both 0 if it has none yet. */
typedef struct partition_counts {
    int least, most;
} partition_counts;

/* These two are for an instance that joins a group. `name` is that of its consumer group. */
weir_status kafka_source_count_partitions(const table_source *base, const joining *how,
                                          partition_counts *out, weir_error *err);
weir_status kafka_source_check_group(const table_source *base, const char *name, weir_error *err);

extern const option_spec KAFKA_SOURCE_OPTIONS[];
