/* Which partitions a source reads, and from where to where. */
#pragma once

#include "connectors/kafka/cluster.h"

typedef enum offset_mode {
    OFFSETS_NONE, /* no end */
    OFFSETS_EARLIEST,
    OFFSETS_LATEST,
    OFFSETS_OF_GROUP,
    OFFSETS_AT_TIME,
    OFFSETS_LISTED,
} offset_mode;

typedef struct offset_rule {
    offset_mode mode;
    int64_t time_ms;
    kafka_position *listed; /* with no topic */
    int listed_count;
} offset_rule;

/* 'topic' or 'topic-pattern'. */
typedef struct topic_choice {
    const char **names;
    int count;
    const regex *pattern;
    const char *text; /* as given */
} topic_choice;

typedef struct source_range {
    topic_choice topics;
    offset_rule start, end;
    offset_mode without_commit; /* where the group has no offset; OFFSETS_NONE to fail */
} source_range;

/* These two record what is wrong with the options. */
topic_choice kafka_topics_of(const connector_request *request);
source_range kafka_range_of(const connector_request *request, const kafka_properties *properties,
                            bool is_upsert);

bool kafka_topic_is_chosen(const topic_choice *topics, regex_matcher *matcher, const char *name);

/* Appends topic_facts, which for a listed topic hold only its name. */
weir_status kafka_list_topics(arena *a, kafka_client *c, const topic_choice *topics, buffer *out,
                              weir_error *err);

/* Appends a kafka_position for each partition that there is now. A listed topic must be there. */
weir_status kafka_list_partitions(arena *a, kafka_client *c, const topic_choice *topics,
                                  buffer *out, weir_error *err);

/* These two set each position's offset. */
weir_status kafka_find_starts(arena *a, kafka_client *c, const source_range *range, job_start how,
                              kafka_position *positions, int count, weir_error *err);
weir_status kafka_find_ends(arena *a, kafka_client *c, const source_range *range,
                            kafka_position *positions, int count, weir_error *err);
