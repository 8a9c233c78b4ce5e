/* No message shows a secret: librdkafka quotes only numbers and choices that it refuses. */
#include "connectors/kafka/properties.h"

#include <ctype.h>

#include "base/variables.h"
#include "connectors/kafka/rd.h"

#define PREFIX "properties."

typedef struct translation {
    const connector_request *request;
    kafka_properties out;
} translation;

static const struct {
    const char *java, *ours;
} RENAMED[] = {
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"max.request.size", "message.max.bytes"},
    {"send.buffer.bytes", "socket.send.buffer.bytes"},
    {"receive.buffer.bytes", "socket.receive.buffer.bytes"},
    {"metadata.max.age.ms", "topic.metadata.refresh.interval.ms"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
};

/* They tune what librdkafka does otherwise, or name Java classes for what a format does. */
static const char *const IGNORED[] = {
    "buffer.memory",
    "client.dns.lookup",
    "default.api.timeout.ms",
    "exclude.internal.topics",
    "key.deserializer",
    "key.serializer",
    "value.deserializer",
    "value.serializer",
    "max.block.ms",
    "max.poll.records",
    "max.poll.interval.ms",
    "session.timeout.ms",
    "heartbeat.interval.ms",
    "retries",
    "max.in.flight.requests.per.connection",
    "zookeeper.connect",
    "metadata.max.idle.ms",
    "partition.assignment.strategy",
    "partition.discovery.interval.ms",
    "flink.partition-discovery.interval-millis",
    "commit.offsets.on.checkpoint",
    "register.consumer.metrics",
    "client.id.prefix",
    "auto.commit.interval.ms",
    "partitioner.adaptive.partitioning.enable",
    "partitioner.availability.timeout.ms",
    "retry.backoff.max.ms",
    "socket.connection.setup.timeout.max.ms",
    "ssl.protocol",
    "ssl.enabled.protocols",
    "ssl.truststore.type",
    "ssl.truststore.password",
    "ssl.keystore.type",
};

static bool is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

static void put(translation *t, const option *given, const char *name, const char *value)
{
    option_list *list = &t->out.given;
    ARENA_PUSH(t->request->arena, list->items, list->count,
               (option){name, value, given->key_at, .value_at = given->value_at});
}

/* The value of `name=...` in a JAAS line, which may be quoted and hold escapes; or NULL. */
static const char *jaas_value(arena *a, const char *line, const char *name)
{
    for (const char *at = line; (at = strchr(at, '='));) {
        str before = str_trim((str){line, (size_t)(at++ - line)});
        size_t word = before.size;
        while (word && isalnum((unsigned char)before.data[word - 1])) word--;
        while (isspace((unsigned char)*at)) at++;
        const char *enders = *at == '"' ? "\"" : *at == '\'' ? "'" : " \t\r\n;";
        at += char_is_one_of(*at, "\"'");
        char *value = arena_bytes(a, strlen(at) + 1), *end = value;
        for (; *at && !strchr(enders, *at); at++) *end++ = *(at += *at == '\\' && at[1]);
        *end = '\0';
        if (str_equal(str_slice(before, word, before.size), str_of(name))) return value;
    }
    return NULL;
}

static void put_login(translation *t, const option *given)
{
    arena *a = t->request->arena;
    const char *user = jaas_value(a, given->value, "username");
    const char *password = jaas_value(a, given->value, "password");
    if (!user || !password) {
        diagnostics_refuse(t->request->found, given->value_at,
                           "weir takes a username and a password from '%s'; for other ways to log "
                           "in, use librdkafka's 'properties.sasl.*'",
                           given->key);
        return;
    }
    t->out.login = given->value;
    put(t, given, "sasl.username", user);
    put(t, given, "sasl.password", password);
}

static bool has_store_type(const translation *t, const option *location, const char *store,
                           const char *wanted, const char *endings)
{
    arena *a = t->request->arena;
    const option *given =
        connector_option(t->request, arena_printf(a, PREFIX "ssl.%s.type", store));
    const char *ending = strrchr(location->value, '.');
    if (given) return strcasecmp(given->value, wanted) == 0;
    return ending && strcasestr(endings, arena_printf(a, "%s ", ending));
}

static void put_store(translation *t, const option *given, const char *store)
{
    bool is_trust = is(store, "truststore");
    if (has_store_type(t, given, store, "PEM", ".pem .crt .cer ")) {
        put(t, given, is_trust ? "ssl.ca.location" : "ssl.certificate.location", given->value);
        if (!is_trust) put(t, given, "ssl.key.location", given->value);
    } else if (!is_trust && has_store_type(t, given, store, "PKCS12", ".p12 .pfx ")) {
        put(t, given, "ssl.keystore.location", given->value);
    } else {
        diagnostics_refuse(
            t->request->found, given->value_at,
            "weir cannot read a Java %s; export it as PEM (keytool -%s), and set "
            "'" PREFIX "ssl.%s.type' to 'PEM'",
            store, is_trust ? "exportcert -rfc" : "importkeystore, then openssl pkcs12", store);
    }
}

/* Returns whether it is one that weir acts on. */
static bool keep_for_weir(translation *t, const option *given, const char *name)
{
    if (is(name, "group.id"))
        t->out.group = given->value;
    else if (is(name, "transactional.id"))
        t->out.transactional_id = given->value;
    else if (is(name, "auto.offset.reset"))
        t->out.offset_reset = given;
    else if (is(name, "enable.auto.commit"))
        t->out.commits_unasked = strcasecmp(given->value, "true") == 0;
    else
        return false;
    return true;
}

static void translate(translation *t, const option *given)
{
    const char *name = given->key + strlen(PREFIX), *value = given->value;
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        if (is(name, IGNORED[i])) return;
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
        if (is(name, RENAMED[i].java)) name = RENAMED[i].ours;
    if (keep_for_weir(t, given, name)) return;
    if (is(name, "ssl.endpoint.identification.algorithm") && !*value) value = "none";
    if (str_starts_with(str_of(name), STR("socket.")) && is(value, "-1")) value = "0";

    if (is(name, "sasl.jaas.config"))
        put_login(t, given);
    else if (is(name, "ssl.truststore.location"))
        put_store(t, given, "truststore");
    else if (is(name, "ssl.keystore.location"))
        put_store(t, given, "keystore");
    else
        put(t, given, name, value);
}

static void try_all(const kafka_properties *p, diagnostics *found)
{
    for (const option *o = p->given.items; o < p->given.items + p->given.count; o++) {
        char why[256];
        rd_kafka_conf_t *trial = rd.conf_new();
        rd_kafka_conf_res_t result = rd.conf_set(trial, o->key, o->value, why, sizeof why);
        rd.conf_destroy(trial);
        if (result == RD_KAFKA_CONF_UNKNOWN)
            diagnostics_refuse(found, o->key_at, "unknown Kafka property '%s'", o->key);
        else if (result != RD_KAFKA_CONF_OK)
            diagnostics_refuse(found, o->value_at, "librdkafka refuses this: %s", why);
    }
}

kafka_properties kafka_properties_of(const connector_request *request)
{
    translation t = {.request = request};
    option_list all = request->table->options;
    for (const option *o = all.items; o < all.items + all.count; o++)
        if (str_starts_with(str_of(o->key), STR(PREFIX))) translate(&t, o);
    const option *servers = connector_require(request, PREFIX "bootstrap.servers");
    t.out.servers = servers ? servers->value : "";
    if (servers && !str_trim(str_of(servers->value)).size)
        diagnostics_refuse(request->found, servers->value_at, "'%s' is empty", servers->key);
    weir_error err;
    if (rd_load(&err) == WEIR_OK)
        try_all(&t.out, request->found);
    else
        diagnostics_refuse(request->found, request->table->at, "%s", err.message);
    return t.out;
}

const char *kafka_property(const kafka_properties *p, const char *name)
{
    const option *given = option_find(p->given, name);
    return given ? given->value : NULL;
}

void kafka_properties_hide(const kafka_properties *p, char *text, size_t capacity)
{
    variables_hide(text, capacity);
    for (const option *o = p->given.items; o < p->given.items + p->given.count; o++) {
        if (p->login && (is(o->key, "sasl.username") || is(o->key, "sasl.password")))
            variables_hide_part(text, capacity, p->login, str_of(o->value));
        variables_hide_parts(text, capacity, o->value);
    }
}
