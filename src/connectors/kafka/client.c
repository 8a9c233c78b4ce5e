/* librdkafka reconnects by itself, and reports each try that fails to a callback. */
#include "connectors/kafka/client.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/variables.h"

#define NANOS_BETWEEN_NOTICES (15 * NANOS_PER_MS * MS_PER_SECOND)
#define RETRY_PAUSE_MS 100
#define VERSION_2_6_1 0x020601ff

/* What librdkafka has said, made fit to be shown. */
typedef struct remark {
    char text[512];
} remark;

static remark remark_of(const kafka_client *c, const char *said)
{
    remark made;
    snprintf(made.text, sizeof made.text, "%s", said);
    kafka_properties_hide(c->properties, made.text, sizeof made.text);
    return made;
}

void kafka_client_fail(kafka_client *c, rd_kafka_resp_err_t code, const char *format, ...)
{
    pthread_mutex_lock(&c->lock);
    if (c->failure.code == WEIR_OK) {
        c->failure.code = WEIR_IO;
        c->failure_code = code;
        va_list args;
        va_start(args, format);
        vsnprintf(c->failure.message, sizeof c->failure.message, format, args);
        va_end(args);
        variables_hide(c->failure.message, sizeof c->failure.message);
    }
    pthread_mutex_unlock(&c->lock);
}

static void note_trouble(kafka_client *c, const char *why)
{
    pthread_mutex_lock(&c->lock);
    int64_t now = monotonic_nanos();
    snprintf(c->trouble, sizeof c->trouble, "%s", why);
    bool is_news = now >= c->quiet_until_nanos && !c->give_up_nanos;
    if (is_news) c->quiet_until_nanos = now + NANOS_BETWEEN_NOTICES;
    pthread_mutex_unlock(&c->lock);
    if (is_news) notify(&c->notifier, "waiting for Kafka at %s: %s", c->properties->servers, why);
}

/* An older librdkafka repeats a nonce, which newer brokers take for a wrong password. */
static const char *advice_on_login(const char *reason)
{
    bool may_be_nonce = strstr(reason, "invalid credentials with SASL mechanism SCRAM") &&
                        rd.version() < VERSION_2_6_1;
    return may_be_nonce
               ? "; Kafka 4 says that of a right password too, unless librdkafka is 2.6.1 or later"
               : "";
}

static void on_error(rd_kafka_t *handle, int code, const char *reason, void *opaque)
{
    kafka_client *c = opaque;
    char cause[256];
    /* A handshake also fails when a broker goes away in the middle of it. */
    bool is_refusal = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
    if (code == RD_KAFKA_RESP_ERR__FATAL) {
        rd_kafka_resp_err_t original = rd.fatal_error(handle, cause, sizeof cause);
        kafka_client_fail(c, original, "Kafka: %s", remark_of(c, cause).text);
    } else if (is_refusal && !c->has_connected && !strstr(reason, "transport failure")) {
        kafka_client_fail(c, code, "cannot connect to Kafka: %s%s", remark_of(c, reason).text,
                          advice_on_login(reason));
    } else if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        note_trouble(c, remark_of(c, reason).text);
    }
}

/* Without 'properties.debug', all that matters also comes as an error. */
static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *text)
{
    (void)level;
    const kafka_client *c = rd.opaque(handle);
    if (kafka_property(c->properties, "debug"))
        notify(&c->notifier, "%s: %s", facility, remark_of(c, text).text);
}

/* What a library of another version does not know is left as it has it. */
static void set_all(rd_kafka_conf_t *conf, const char *const (*pairs)[2])
{
    char why[256];
    for (; pairs && (*pairs)[0]; pairs++)
        if ((*pairs)[1]) rd.conf_set(conf, (*pairs)[0], (*pairs)[1], why, sizeof why);
}

static void release(void *object)
{
    kafka_client *c = object;
    if (c->handle) rd.destroy_flags(c->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    pthread_mutex_destroy(&c->lock);
}

weir_status kafka_client_open(arena *a, const client_spec *spec, kafka_client *c, weir_error *err)
{
    static kafka_settings COMMON = {{"client.id", "weir"},
                                    {"socket.nagle.disable", "true"},
                                    {"socket.keepalive.enable", "true"},
                                    {"log.connection.close", "false"},
                                    {"reconnect.backoff.max.ms", "1000"},
                                    {0}};
    c->properties = spec->properties;
    c->notifier = spec->notifier;
    c->is_stopping = spec->is_stopping;
    pthread_mutex_init(&c->lock, NULL);
    arena_defer(a, release, c);

    rd_kafka_conf_t *conf = rd.conf_new();
    set_all(conf, COMMON);
    set_all(conf, spec->defaults);
    option_list given = spec->properties->given;
    for (const option *o = given.items; o < given.items + given.count; o++)
        set_all(conf, (kafka_settings){{o->key, o->value}, {0}});
    set_all(conf, spec->fixed);
    rd.conf_set_opaque(conf, c);
    rd.conf_set_error_cb(conf, on_error);
    rd.conf_set_log_cb(conf, on_log);
    if (spec->configure) spec->configure(conf);

    char why[400];
    c->handle = rd.new(spec->type, conf, why, sizeof why);
    if (c->handle) return WEIR_OK;
    rd.conf_destroy(conf);
    return refuse(err, NO_PLACE, "librdkafka refuses the table's properties: %s",
                  remark_of(c, why).text);
}

weir_status kafka_client_poll(kafka_client *c, int wait_ms, weir_error *err)
{
    rd.poll(c->handle, wait_ms);
    pthread_mutex_lock(&c->lock);
    weir_status status = c->failure.code;
    if (status != WEIR_OK) *err = c->failure;
    pthread_mutex_unlock(&c->lock);
    return status;
}

weir_status kafka_client_await(kafka_client *c, const char *why, weir_error *err)
{
    TRY(kafka_client_poll(c, RETRY_PAUSE_MS, err));
    if (c->is_stopping && *c->is_stopping)
        return fail(err, WEIR_CLOSED, "stopped while waiting for Kafka");
    if (c->give_up_nanos && monotonic_nanos() > c->give_up_nanos)
        return fail(err, WEIR_IO, "cannot reach Kafka at %s: %s", c->properties->servers,
                    *c->trouble || !why ? c->trouble : why);
    if (why && !c->give_up_nanos) note_trouble(c, why);
    return WEIR_OK;
}

bool kafka_error_passes(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT:
    case RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE:
    case RD_KAFKA_RESP_ERR__MSG_TIMED_OUT:
    case RD_KAFKA_RESP_ERR__RESOLVE:
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
    case RD_KAFKA_RESP_ERR__WAIT_COORD:
    case RD_KAFKA_RESP_ERR__WAIT_CACHE:
    case RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION:
    case RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT:
    case RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_REPLICA_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NETWORK_EXCEPTION:
    case RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS:
    case RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_NOT_COORDINATOR:
    case RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS:
    case RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS_AFTER_APPEND:
    case RD_KAFKA_RESP_ERR_NOT_CONTROLLER:
    case RD_KAFKA_RESP_ERR_CONCURRENT_TRANSACTIONS:
    case RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR:
    case RD_KAFKA_RESP_ERR_FENCED_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_UNKNOWN_LEADER_EPOCH:
    case RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE:
    case RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT: return true;
    default: return false;
    }
}

static void release_topic(void *topic)
{
    rd.topic_destroy(topic);
}

weir_status kafka_topic_open(arena *a, kafka_client *c, const char *name, rd_kafka_topic_t **out,
                             weir_error *err)
{
    *out = rd.topic_new(c->handle, name, NULL);
    if (!*out)
        return fail(err, WEIR_IO, "cannot open topic '%s': %s", name, rd.err2str(rd.last_error()));
    arena_defer(a, release_topic, *out);
    return WEIR_OK;
}

const char *kafka_cluster_id(arena *a, const kafka_client *c)
{
    char id[128] = "", *given = rd.clusterid(c->handle, KAFKA_TRY_MS);
    if (given) snprintf(id, sizeof id, "%s", given);
    if (given) rd.mem_free(c->handle, given);
    return arena_cstring(a, str_of(id));
}
