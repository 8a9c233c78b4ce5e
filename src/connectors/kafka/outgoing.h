/* Messages on their way to a producer, packed one after another. */
#pragma once

#include "base/buffer.h"
#include "connectors/kafka/rd.h"

#define ANY_PARTITION RD_KAFKA_PARTITION_UA

/* A text with NULL data is Kafka's null. */
typedef struct outgoing {
    const struct kafka_outlet *outlet;
    int32_t partition;
    int64_t time_ms; /* 0 for now */
    str key, value;
    str headers; /* from kafka_pack_header */
} outgoing;

size_t kafka_packed_size(const outgoing *m);

/* Returns the end. */
char *kafka_pack(char *out, const outgoing *m);

void kafka_pack_header(buffer *out, str name, str value);

/* Takes the message at *at, which moves past it. Its texts point into the packed bytes. */
outgoing kafka_unpack(const char **at);

/* The caller owns the result. */
rd_kafka_headers_t *kafka_unpack_headers(str packed);
