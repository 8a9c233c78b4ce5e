/* When a partition is complete enough for its success file: 'sink.partition-commit.*'. */
#pragma once

#include "base/time_pattern.h"
#include "connectors/bytes/partitioning.h"

typedef enum success_trigger { TRIGGER_PROCESS_TIME, TRIGGER_PARTITION_TIME } success_trigger;

typedef struct success_options {
    const char *policies, *name;
    int trigger;
    int64_t delay_ms;
    const char *zone, *time_template, *time_format;
    int extractor;
} success_options;

typedef struct success_rule {
    success_options options;
    const partitioning *partitions; /* or NULL */
    const zone *zone;
    const time_pattern *time_format; /* or NULL */
} success_rule;

/* NULL if the table asks for no success files. */
const success_rule *success_rule_plan(const connector_request *request, success_options options,
                                      const partitioning *partitions);

/* `since_ms` is when the folder got its first row. Sets *unreadable to a partition's time that is
 * none, which is then not due. Allocates in `a`. */
bool success_is_due(const success_rule *rule, arena *a, const char *folder, int64_t since_ms,
                    sink_moment at, const char **unreadable);
