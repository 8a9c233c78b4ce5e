/* A table's 'properties.*', which may have the names of Java's client or of librdkafka. */
#pragma once

#include "connectors/kinds.h"

typedef struct kafka_properties {
    option_list given; /* in librdkafka's terms */
    const char *servers;
    const char *login; /* the JAAS line that the user and the password came from, or NULL */

    /* What weir acts on itself. Each text may be NULL. */
    const char *group, *transactional_id;
    const option *offset_reset;
    bool commits_unasked; /* enable.auto.commit */
} kafka_properties;

/* Loads librdkafka, and records each property that it would not take. */
kafka_properties kafka_properties_of(const connector_request *request);

/* NULL if it is not given. */
const char *kafka_property(const kafka_properties *p, const char *name);

/* In a message of librdkafka's, hides what variables have given, and the parts of that. */
void kafka_properties_hide(const kafka_properties *p, char *text, size_t capacity);
