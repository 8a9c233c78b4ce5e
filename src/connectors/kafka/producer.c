/* Only failures are reported back, so a message that arrives costs nothing more. */
#include "connectors/kafka/producer.h"

#include <stdlib.h>

#include "connectors/kafka/cluster.h"
#include "partition/murmur2.h"

#define MOST_HELD_BYTES (32 * MIB)
#define QUEUE_BYTES (16 * MIB)
#define USUAL_REQUEST_BYTES "1000000" /* a little under what brokers take by default */
#define BATCH_OVERHEAD_BYTES 128
#define RUN_MESSAGES 1024
/* Grouping a run pays only if each partition gets several of its messages. */
#define MOST_GROUPED_PARTITIONS 128
#define END_TRANSACTION_REQUEST 26

/* ---- Opening ---- */

static void fail_message(kafka_client *c, const rd_kafka_topic_t *topic, rd_kafka_resp_err_t code)
{
    const char *name = rd.topic_name(topic);
    if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
        kafka_client_fail(c, code, "Kafka denies the permission Write on topic '%s'", name);
    else if (code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE)
        kafka_client_fail(c, code,
                          "a batch is too large for topic '%s'; set 'properties.max.request.size' "
                          "to the topic's max.message.bytes",
                          name);
    else if (code == RD_KAFKA_RESP_ERR_INVALID_RECORD)
        kafka_client_fail(
            c, code,
            "topic '%s' refuses a message as invalid; if it is compacted, each needs a key", name);
    else
        kafka_client_fail(c, code, "cannot write to topic '%s': %s", name, rd.err2str(code));
}

static void on_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *client)
{
    (void)handle;
    /* Messages are purged because of some other failure, which says more. */
    bool is_purged = message->err == RD_KAFKA_RESP_ERR__PURGE_QUEUE ||
                     message->err == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT;
    if (message->err && !is_purged) fail_message(client, message->rkt, message->err);
}

/* As Java's producer does, and for a windowed key as Kafka Streams does. */
static int32_t partition_of_key(const kafka_outlet *to, str key, int32_t count)
{
    return murmur2_partition(str_slice(key, 0, key.size - MIN(key.size, to->unhashed_key_bytes)),
                             count);
}

/* Of the topic for which librdkafka last asked this thread to choose. */
static _Thread_local int32_t known_partition_count;

static int32_t choose_partition(const rd_kafka_topic_t *topic, const void *key, size_t size,
                                int32_t count, void *topic_opaque, void *outlet)
{
    known_partition_count = count;
    if (key) return partition_of_key(outlet, (str){key, size}, count);
    return rd.msg_partitioner_murmur2_random(topic, key, size, count, topic_opaque, outlet);
}

static rd_kafka_resp_err_t on_request(rd_kafka_t *handle, int socket, const char *broker,
                                      int32_t broker_id, int16_t kind, int16_t version,
                                      int32_t correlation, size_t size, void *opaque)
{
    (void)socket, (void)broker, (void)broker_id, (void)version, (void)correlation, (void)size,
        (void)opaque;
    if (kind == END_TRANSACTION_REQUEST)
        ((kafka_producer *)rd.opaque(handle))->commit_request_count++;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is librdkafka's */
static rd_kafka_resp_err_t on_new(rd_kafka_t *handle, const rd_kafka_conf_t *conf, void *opaque,
                                  char *why, size_t why_size)
{
    (void)conf, (void)why, (void)why_size;
    kafka_producer *p = rd.opaque(handle);
    rd.interceptor_add_on_acknowledgement(handle, "weir", kafka_balancers_hear, &p->balancers);
    return rd.interceptor_add_on_request_sent(handle, "weir", on_request, opaque);
}

static void configure(rd_kafka_conf_t *conf)
{
    rd.conf_set_dr_msg_cb(conf, on_delivery);
    rd.topic_conf_set_partitioner_cb(rd.conf_get_default_topic_conf(conf), choose_partition);
    rd.conf_interceptor_add_on_new(conf, "weir", on_new, NULL);
}

static void release(void *object)
{
    kafka_producer *p = object;
    rd_kafka_t *handle = p->client.handle;
    /* An open transaction would hold its topics' readers up until it timed out. */
    if (p->is_in_transaction) {
        rd_kafka_error_t *error = rd.abort_transaction(handle, KAFKA_TRY_MS);
        if (error) rd.error_destroy(error);
    }
    rd.purge(handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd.poll(handle, 0);
    buffer_deinit(&p->held);
    pthread_cond_destroy(&p->has_committed);
    pthread_mutex_destroy(&p->lock);
}

size_t kafka_max_packed_size(const kafka_properties *properties)
{
    const char *limit = kafka_property(properties, "message.max.bytes");
    return strtoull(limit ? limit : USUAL_REQUEST_BYTES, NULL, 0) - BATCH_OVERHEAD_BYTES;
}

weir_status kafka_producer_open(arena *a, const producer_spec *spec, kafka_producer *p,
                                weir_error *err)
{
    const char *id = spec->transactional_id, *acks = kafka_property(spec->properties, "acks");
    bool waits_for_all = !acks || strcmp(acks, "all") == 0 || strcmp(acks, "-1") == 0;
    const char *timeout = arena_printf(a, "%lld", (long long)spec->transaction_timeout_ms);
    /* A message that is larger than the queue would wait for room for ever. */
    size_t request_bytes = kafka_max_packed_size(spec->properties) + BATCH_OVERHEAD_BYTES;
    size_t message_bytes = MAX(request_bytes, spec->own_message_bytes);
    size_t queue_bytes = MAX(message_bytes + KIB, (size_t)QUEUE_BYTES);
    const char *batch_bytes = kafka_property(spec->properties, "batch.size");
    if (!batch_bytes) batch_bytes = USUAL_REQUEST_BYTES;
    kafka_settings defaults = {
        {"partitioner", "murmur2_random"}, /* also makes the settings of topics, for `configure` */
        {"enable.idempotence", waits_for_all ? "true" : NULL}, /* or a retry could reorder */
        {"linger.ms", id ? "50" : "1"},                        /* a commit does not wait for it */
        {"message.timeout.ms", id ? NULL : "0"},
        {"transaction.timeout.ms", id ? timeout : NULL},
        /* librdkafka spins while a full batch waits for the one before it. */
        {"batch.num.messages", "100000"},
        {"queue.buffering.max.kbytes", arena_printf(a, "%zu", queue_bytes / KIB)},
        {"queue.buffering.max.messages", "50000"},
        {0}};
    kafka_settings fixed = {
        {"delivery.report.only.error", "true"},
        {"transactional.id", id},
        {"message.max.bytes", arena_printf(a, "%zu", message_bytes)},
        {"batch.size",
         arena_printf(a, "%zu", MIN((size_t)strtoull(batch_bytes, NULL, 0), request_bytes))},
        /* A script that was written for at-least-once may ask for less. */
        {"acks", id ? "all" : NULL},
        {"enable.idempotence", id ? "true" : NULL},
        {0}};
    client_spec client = {RD_KAFKA_PRODUCER, spec->properties, defaults,         fixed,
                          configure,         spec->notifier,   spec->is_stopping};
    p->balancers.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    TRY(kafka_client_open(a, &client, &p->client, err));
    p->is_transactional = id;
    p->held.budget = a->budget;
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->has_committed, NULL);
    arena_defer(a, release, p);
    return WEIR_OK;
}

weir_status kafka_outlet_open(arena *a, kafka_producer *p, const char *topic, kafka_outlet *out,
                              int *partition_count, weir_error *err)
{
    topic_facts facts;
    out->producer = p;
    TRY(kafka_topic_open(a, &p->client, topic, &out->topic, err));
    TRY(kafka_require_topic(&p->client, topic, &facts, err));
    *partition_count = facts.partition_count;
    return WEIR_OK;
}

/* ---- Failures ---- */

static weir_status look_for_failure(kafka_producer *p, int wait_ms, weir_error *err)
{
    weir_status status = kafka_client_poll(&p->client, wait_ms, err);
    return status != WEIR_OK && p->explain ? p->explain(p, p->client.failure_code, err) : status;
}

weir_status kafka_producer_check(kafka_producer *p, rd_kafka_error_t *error, weir_error *err)
{
    if (!error) return WEIR_OK;
    rd.poll(p->client.handle, 0);
    kafka_client_fail(&p->client, rd.error_code(error), "Kafka: %s", rd.error_string(error));
    rd.error_destroy(error);
    return look_for_failure(p, 0, err);
}

/* Returns WEIR_OK if the message is to be tried again. */
static weir_status on_refusal(kafka_producer *p, const kafka_outlet *to, rd_kafka_resp_err_t code,
                              weir_error *err)
{
    if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) return look_for_failure(p, 1, err);
    rd.poll(p->client.handle, 0);
    fail_message(&p->client, to->topic, code);
    return look_for_failure(p, 0, err);
}

/* ---- Sending ---- */

static weir_status begin(kafka_producer *p, weir_error *err)
{
    if (!p->is_transactional || p->is_in_transaction) return WEIR_OK;
    TRY(kafka_producer_check(p, rd.begin_transaction(p->client.handle), err));
    p->is_in_transaction = true;
    return WEIR_OK;
}

static rd_kafka_resp_err_t try_one(const kafka_producer *p, const outgoing *m)
{
    rd_kafka_headers_t *headers = m->headers.size ? kafka_unpack_headers(m->headers) : NULL;
    const rd_kafka_vu_t parts[] = {
        {RD_KAFKA_VTYPE_RKT, .u.rkt = m->outlet->topic},
        {RD_KAFKA_VTYPE_PARTITION, .u.i32 = m->partition},
        {RD_KAFKA_VTYPE_MSGFLAGS, .u.i = RD_KAFKA_MSG_F_COPY},
        {RD_KAFKA_VTYPE_OPAQUE, .u.ptr = (void *)m->outlet},
        {RD_KAFKA_VTYPE_TIMESTAMP, .u.i64 = m->time_ms},
        {RD_KAFKA_VTYPE_KEY, .u.mem = {(void *)m->key.data, m->key.size}},
        {RD_KAFKA_VTYPE_VALUE, .u.mem = {(void *)m->value.data, m->value.size}},
        {RD_KAFKA_VTYPE_HEADERS, .u.headers = headers},
    };
    rd_kafka_error_t *error = rd.produceva(p->client.handle, parts, COUNT_OF(parts) - !headers);
    if (!error) return RD_KAFKA_RESP_ERR_NO_ERROR;
    rd_kafka_resp_err_t code = rd.error_code(error);
    rd.error_destroy(error);
    if (headers) rd.headers_destroy(headers);
    return code;
}

weir_status kafka_producer_send_now(kafka_producer *p, const outgoing *m, weir_error *err)
{
    TRY(begin(p, err));
    for (rd_kafka_resp_err_t code; (code = try_one(p, m));)
        TRY(on_refusal(p, m->outlet, code, err));
    return WEIR_OK;
}

/* Messages for one topic with no time or headers, which librdkafka takes under one lock. */
typedef struct plain_run {
    const kafka_outlet *outlet;
    rd_kafka_message_t messages[RUN_MESSAGES];
    int count;
    bool has_keyless; /* some message is not to be placed by a key */
} plain_run;

/* With ANY_PARTITION, each message says where it goes. */
static weir_status send_batch(kafka_producer *p, const kafka_outlet *to, int32_t partition,
                              rd_kafka_message_t *next, int count, weir_error *err)
{
    int flags = RD_KAFKA_MSG_F_COPY | (partition == ANY_PARTITION ? RD_KAFKA_MSG_F_PARTITION : 0);
    /* Once the queue is full it takes none of the rest, so the order holds. */
    for (rd_kafka_message_t *end = next + count; next < end;) {
        rd.produce_batch(to->topic, partition, flags, next, (int)(end - next));
        while (next < end && !next->err) next++;
        if (next < end) TRY(on_refusal(p, to, next->err, err));
        for (rd_kafka_message_t *m = next; m < end; m++) m->err = RD_KAFKA_RESP_ERR_NO_ERROR;
    }
    return WEIR_OK;
}

/* Messages that are known to share a partition cost librdkafka far less. */
static weir_status send_grouped(kafka_producer *p, const kafka_outlet *to,
                                rd_kafka_message_t *messages, int count, int32_t partition_count,
                                weir_error *err)
{
    int starts[MOST_GROUPED_PARTITIONS + 1] = {0};
    for (rd_kafka_message_t *m = messages; m < messages + count; m++) {
        m->partition = partition_of_key(to, (str){m->key, m->key_len}, partition_count);
        starts[m->partition]++;
    }
    for (int32_t i = 0; i < partition_count; i++) starts[i + 1] += starts[i];
    rd_kafka_message_t grouped[RUN_MESSAGES];
    for (int i = count - 1; i >= 0; i--) grouped[--starts[messages[i].partition]] = messages[i];
    for (int32_t i = 0; i < partition_count; i++)
        TRY(send_batch(p, to, i, grouped + starts[i], starts[i + 1] - starts[i], err));
    return WEIR_OK;
}

/* Placing the first message shows how many partitions the topic has just now. */
static weir_status send_run(kafka_producer *p, plain_run *run, weir_error *err)
{
    int count = run->count;
    bool goes_by_keys = !run->has_keyless;
    run->count = 0;
    run->has_keyless = false;
    if (!count) return WEIR_OK;
    known_partition_count = 0;
    TRY(send_batch(p, run->outlet, ANY_PARTITION, run->messages, 1, err));
    int32_t partition_count = known_partition_count;
    if (goes_by_keys && partition_count && partition_count <= MOST_GROUPED_PARTITIONS)
        return send_grouped(p, run->outlet, run->messages + 1, count - 1, partition_count, err);
    return send_batch(p, run->outlet, ANY_PARTITION, run->messages + 1, count - 1, err);
}

static weir_status send_all(kafka_producer *p, str packed, weir_error *err)
{
    if (!packed.size) return WEIR_OK;
    TRY(begin(p, err));
    plain_run run;
    run.count = 0;
    run.has_keyless = false;
    for (const char *at = packed.data; at < packed.data + packed.size;) {
        outgoing m = kafka_unpack(&at);
        if (m.outlet->by_load && !m.key.data && m.partition == ANY_PARTITION)
            m.partition = partitioner_choose(m.outlet->by_load, m.value.size + m.headers.size,
                                             monotonic_nanos());
        bool is_plain = !m.time_ms && !m.headers.size;
        if (run.count && (!is_plain || m.outlet != run.outlet || run.count == RUN_MESSAGES))
            TRY(send_run(p, &run, err));
        if (!is_plain) {
            TRY(kafka_producer_send_now(p, &m, err));
            continue;
        }
        run.outlet = m.outlet;
        run.has_keyless |= !m.key.data || m.partition != ANY_PARTITION;
        run.messages[run.count++] = (rd_kafka_message_t){.partition = m.partition,
                                                         .payload = (void *)m.value.data,
                                                         .len = m.value.size,
                                                         .key = (void *)m.key.data,
                                                         .key_len = m.key.size,
                                                         ._private = (void *)m.outlet};
    }
    TRY(send_run(p, &run, err));
    return look_for_failure(p, 0, err);
}

static weir_status send_held(kafka_producer *p, weir_error *err)
{
    str held = buffer_str(&p->held);
    p->held.size = 0;
    return send_all(p, held, err);
}

weir_status kafka_producer_send(kafka_producer *p, str packed, weir_error *err)
{
    pthread_mutex_lock(&p->lock);
    while (p->is_committing && p->held.size >= MOST_HELD_BYTES)
        pthread_cond_wait(&p->has_committed, &p->lock);
    bool must_hold = p->is_committing;
    pthread_mutex_unlock(&p->lock);
    if (must_hold) {
        buffer_append_str(&p->held, packed);
        return WEIR_OK;
    }
    if (p->is_transactional) TRY(look_for_failure(p, 0, err)); /* of the commit, say */
    TRY(send_held(p, err));
    return send_all(p, packed, err);
}

weir_status kafka_producer_flush(kafka_producer *p, weir_error *err)
{
    while (rd.flush(p->client.handle, KAFKA_TRY_MS) == RD_KAFKA_RESP_ERR__TIMED_OUT)
        TRY(look_for_failure(p, 0, err));
    return look_for_failure(p, 0, err);
}

weir_status kafka_producer_hold(kafka_producer *p, weir_error *err)
{
    TRY(look_for_failure(p, 0, err));
    TRY(send_held(p, err));
    p->is_committing = true; /* no commit is under way, so no other thread looks */
    return WEIR_OK;
}

void kafka_producer_release(kafka_producer *p)
{
    pthread_mutex_lock(&p->lock);
    p->is_committing = false;
    pthread_cond_broadcast(&p->has_committed);
    pthread_mutex_unlock(&p->lock);
}
