/* This is librdkafka's simple consumer: the other would ask a coordinator about a group, which a
 * table need not have. */
#include "connectors/kafka/fetcher.h"

#include <inttypes.h>
#include <sys/eventfd.h>

#include "base/file.h"

#define SHARED_FETCH_BYTES (4 * MIB)
#define LEAST_FETCH_BYTES (64 * KIB)
/* What librdkafka keeps beside each message. */
#define MESSAGE_OVERHEAD_BYTES 300
/* With fewer, the rest may be markers or an open transaction, and is not worth waiting for. */
#define LEAST_BACKLOG 1000

static const uint64_t ONE_EVENT = 1;

weir_status fetcher_open(arena *a, const kafka_properties *properties, int partition_count,
                         notifier user, fetcher *f, weir_error *err)
{
    file_close_with(a, &f->arrival_fd);
    f->arrival_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (f->arrival_fd < 0) return fail_errno(err, "cannot wait for Kafka");

    int64_t fetch_bytes =
        MAX(MIN(SHARED_FETCH_BYTES / MAX(partition_count, 1), MIB), LEAST_FETCH_BYTES);
    f->queue_bytes = fetch_bytes;
    f->queue_count = 2 * fetch_bytes / MESSAGE_OVERHEAD_BYTES;
    kafka_settings defaults = {
        {"max.partition.fetch.bytes", arena_printf(a, "%" PRId64, fetch_bytes)},
        {"fetch.max.bytes", "52428800"},
        /* While a fetch waits on quiet partitions, none is sent for the others. */
        {"fetch.wait.max.ms", "100"},
        {"fetch.error.backoff.ms", "100"},
        {"fetch.queue.backoff.ms", "10"},
        {0}};
    kafka_settings fixed = {
        {"queued.min.messages", arena_printf(a, "%" PRId64, f->queue_count)},
        {"queued.max.messages.kbytes", arena_printf(a, "%" PRId64, f->queue_bytes / KIB)},
        {"message.max.bytes",
         "1000000"}, /* the table's is for writing, but may not exceed a fetch */
        {"enable.partition.eof", "true"},
        {"auto.offset.reset", "error"},
        {"auto.commit.enable", "false"},
        {"enable.auto.offset.store", "false"},
        {"allow.auto.create.topics", "false"},
        {0}};
    client_spec spec = {RD_KAFKA_CONSUMER, properties, defaults, fixed, .notifier = user};
    TRY(kafka_client_open(a, &spec, &f->client, err));
    f->client.has_connected = true; /* the source has, with the same properties */
    rd_kafka_queue_t *errors = rd.queue_get_main(f->client.handle);
    rd.queue_io_event_enable(errors, f->arrival_fd, &ONE_EVENT, sizeof ONE_EVENT);
    rd.queue_destroy(errors);
    return WEIR_OK;
}

static void begin_fetching(const fetcher *f, fetched_partition *p)
{
    p->queue = rd.queue_new(f->client.handle);
    rd.queue_io_event_enable(p->queue, f->arrival_fd, &ONE_EVENT, sizeof ONE_EVENT);
    rd.consume_start_queue(p->topic, p->next.partition, p->next.offset - p->last.back, p->queue);
}

static void stop_fetching(void *object)
{
    fetched_partition *p = object;
    if (!p->queue) return;
    rd.consume_stop(p->topic, p->next.partition);
    rd.queue_destroy(p->queue);
    p->queue = NULL;
}

weir_status fetcher_start(arena *a, fetcher *f, fetched_partition *p, weir_error *err)
{
    if (p->next.offset >= p->end) return WEIR_OK;
    TRY(kafka_topic_open(a, &f->client, p->next.topic, &p->topic, err));
    arena_defer(a, stop_fetching, p);
    begin_fetching(f, p);
    return WEIR_OK;
}

void fetcher_leave(fetched_partition *p)
{
    stop_fetching(p);
    p->end = p->next.offset;
    p->is_left = true;
}

void fetcher_restart(fetcher *f, fetched_partition *p)
{
    p->last.back = 0;
    stop_fetching(p);
    begin_fetching(f, p);
}

/* Before 2.2, librdkafka looks only once a second whether a full queue has room again. Setting the
 * login, to what it is, is the one call that wakes a consumer's threads and changes nothing. */
static void announce_room(const fetcher *f, fetched_partition *p, const fetched *taken)
{
    p->unannounced_bytes += (int64_t)taken->bytes;
    p->unannounced_count += taken->count;
    if (p->unannounced_bytes < f->queue_bytes / 2 && p->unannounced_count < f->queue_count / 2)
        return;
    p->unannounced_bytes = p->unannounced_count = 0;
    const char *user = kafka_property(f->client.properties, "sasl.username");
    const char *password = kafka_property(f->client.properties, "sasl.password");
    rd_kafka_error_t *error =
        rd.sasl_set_credentials(f->client.handle, user ? user : "", password ? password : "");
    if (error) rd.error_destroy(error);
}

static void take_event(fetcher *f, fetched_partition *p, const rd_kafka_message_t *m, fetched *out)
{
    switch (m->err) {
    case RD_KAFKA_RESP_ERR__PARTITION_EOF: {
        /* It may lie past markers, or before the next offset if that is out of range. */
        int64_t passed = MIN(m->offset, p->end) - p->next.offset;
        p->is_caught_up = true;
        out->is_out_of_range = passed < 0 && p->last.back;
        if (passed > 0 && p->last.back) p->last.back += passed;
        p->next.offset += MAX(passed, 0);
        break;
    }
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET: out->is_out_of_range = true; break;
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
        kafka_client_fail(&f->client, m->err, "Kafka denies the permission Read on topic '%s'",
                          p->next.topic);
        break;
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
        notify(&f->client.notifier, "waiting for %s, which the brokers do not know just now",
               p->name);
        break;
    default:
        /* librdkafka would go on past what it cannot read. */
        if (!kafka_error_passes(m->err))
            kafka_client_fail(&f->client, m->err, "cannot read %s at offset %" PRId64 ": %s",
                              p->name, p->next.offset, rd.message_errstr(m));
    }
}

static void pass_over(fetched_partition *p, const rd_kafka_message_t *m, fetched *out)
{
    if (m->offset >= p->end) p->next.offset = p->end;
    if (m->offset >= p->end) p->last.back = 0;
    if (p->last.back && m->offset == p->next.offset - p->last.back)
        out->is_replaced = rd.message_timestamp(m, NULL) != p->last.time_ms;
}

weir_status fetcher_take(fetcher *f, fetched_partition *p, size_t max_bytes, fetched *out,
                         weir_error *err)
{
    size_t wanted = p->mean_bytes ? MAX(MIN(max_bytes / p->mean_bytes, BATCH_MAX_ROWS), 1) : 1;
    bool has_met_event = false;
    for (ssize_t got = 1; got > 0 && !out->count && !out->is_replaced && !out->is_out_of_range &&
                          p->next.offset < p->end;) {
        got = rd.consume_batch_queue(p->queue, 0, out->messages, wanted);
        for (ssize_t i = 0; i < got; i++) {
            rd_kafka_message_t *m = out->messages[i];
            if (LIKELY(!m->err && m->offset >= p->next.offset && m->offset < p->end &&
                       !out->is_replaced)) {
                out->messages[out->count++] = m;
                out->bytes += m->len + m->key_len + 1;
                p->next.offset = m->offset + 1;
                p->is_caught_up = false;
                p->last.back = 1;
                continue;
            }
            if (!m->err && !out->is_replaced) pass_over(p, m, out);
            if (m->err && !out->is_replaced && p->next.offset < p->end) take_event(f, p, m, out);
            has_met_event |= m->err && m->err != RD_KAFKA_RESP_ERR__PARTITION_EOF;
            rd.message_destroy(m);
        }
    }
    if (out->count) {
        p->mean_bytes = MAX(out->bytes / out->count, 2);
        p->last.time_ms = rd.message_timestamp(out->messages[out->count - 1], NULL);
    }
    /* Only the landmark may be gone. */
    if (out->is_out_of_range && p->last.back) {
        out->is_out_of_range = false;
        fetcher_restart(f, p);
    }
    announce_room(f, p, out);
    return has_met_event ? kafka_client_poll(&f->client, 0, err) : WEIR_OK;
}

void fetched_clear(fetched *taken)
{
    for (uint32_t i = 0; i < taken->count; i++) rd.message_destroy(taken->messages[i]);
    taken->count = 0;
    taken->bytes = 0;
    taken->is_out_of_range = taken->is_replaced = false;
}

/* As the broker gave it with the last fetch; below 0 before the first. */
static int64_t known_end(const fetcher *f, const fetched_partition *p)
{
    int64_t low, high = NO_OFFSET;
    rd.get_watermark_offsets(f->client.handle, p->next.topic, p->next.partition, &low, &high);
    return high;
}

bool fetcher_has_backlog(const fetcher *f, const fetched_partition *p)
{
    if (p->is_caught_up) return false;
    int64_t high = known_end(f, p);
    return high < 0 || high - p->next.offset >= LEAST_BACKLOG;
}

backlog fetcher_backlog(const fetcher *f, const fetched_partition *p)
{
    int64_t end = p->end < INT64_MAX ? p->end : known_end(f, p);
    if (end < 0) return (backlog){0};
    return (backlog){BACKLOG_MESSAGES, MAX(end - p->next.offset, 0), p->is_caught_up};
}
