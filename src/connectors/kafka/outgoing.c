#include "connectors/kafka/outgoing.h"

#define NULL_SIZE UINT32_MAX

/* The key, the value and the headers follow. */
typedef struct packed_head {
    const struct kafka_outlet *outlet;
    int64_t time_ms;
    int32_t partition;
    uint32_t key_size, value_size, headers_size;
} packed_head;

static uint32_t size_or_null(str text)
{
    return text.data ? (uint32_t)text.size : NULL_SIZE;
}

static char *put(char *out, str text)
{
    return text.size ? mempcpy(out, text.data, text.size) : out;
}

static str take(const char **at, uint32_t size)
{
    if (size == NULL_SIZE) return (str){0};
    *at += size;
    return (str){*at - size, size};
}

size_t kafka_packed_size(const outgoing *m)
{
    return sizeof(packed_head) + m->key.size + m->value.size + m->headers.size;
}

char *kafka_pack(char *out, const outgoing *m)
{
    packed_head head = {m->outlet,
                        m->time_ms,
                        m->partition,
                        size_or_null(m->key),
                        size_or_null(m->value),
                        (uint32_t)m->headers.size};
    return put(put(put(mempcpy(out, &head, sizeof head), m->key), m->value), m->headers);
}

outgoing kafka_unpack(const char **at)
{
    packed_head head;
    memcpy(&head, take(at, sizeof head).data, sizeof head);
    outgoing m = {head.outlet, head.partition, .time_ms = head.time_ms};
    m.key = take(at, head.key_size);
    m.value = take(at, head.value_size);
    m.headers = take(at, head.headers_size);
    return m;
}

void kafka_pack_header(buffer *out, str name, str value)
{
    const uint32_t sizes[] = {(uint32_t)name.size, size_or_null(value)};
    buffer_append(out, sizes, sizeof sizes);
    buffer_append_str(out, name);
    buffer_append_str(out, value);
}

rd_kafka_headers_t *kafka_unpack_headers(str packed)
{
    rd_kafka_headers_t *headers = rd.headers_new(4);
    for (const char *at = packed.data; at < packed.data + packed.size;) {
        uint32_t sizes[2];
        memcpy(sizes, take(&at, sizeof sizes).data, sizeof sizes);
        str name = take(&at, sizes[0]), value = take(&at, sizes[1]);
        rd.header_add(headers, name.data, (ssize_t)name.size, value.data, (ssize_t)value.size);
    }
    return headers;
}
