/* libweir-partitioner on a real producer, with librdkafka's mock brokers. */
#include "support.h"

#include <arpa/inet.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "weir_partitioner.h"

enum { PARTITIONS = 6, PATIENCE_MS = 30000, SENDERS = 3, RECORDS_EACH = 2000 };

/* Broker 1 + N % 3 leads partition N of the topics "a" and "b". */
typedef struct rig {
    rd_kafka_t *producer;
    rd_kafka_mock_cluster_t *cluster;
    weir_partitioner *partitioner;
    weir_topic *topic;
    bool uses_statistics;
    atomic_int delivered[PARTITIONS], warning_count;
} rig;

static void take_report(rd_kafka_t *producer, const rd_kafka_message_t *report, void *context)
{
    (void)producer;
    rig *r = context;
    if (!r->uses_statistics) weir_partitioner_delivered(r->partitioner, report);
    if (!report->err) r->delivered[report->partition]++;
}

static int take_statistics(rd_kafka_t *producer, char *json, size_t size, void *context)
{
    (void)producer;
    rig *r = context;
    assert_int_equal(weir_partitioner_statistics(r->partitioner, json, size, NULL), WEIR_OK);
    return 0;
}

static void take_warning(void *context, const char *message)
{
    ((rig *)context)->warning_count += strstr(message, "metrics") != NULL;
}

static void start(rig *r, weir_strategy strategy, const char *const *settings)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "test.mock.num.brokers", "3", NULL, 0);
    rd_kafka_conf_set(conf, "log_level", "0", NULL, 0);
    rd_kafka_conf_set(conf, "statistics.interval.ms", r->uses_statistics ? "100" : "0", NULL, 0);
    rd_kafka_conf_set_dr_msg_cb(conf, take_report);
    rd_kafka_conf_set_stats_cb(conf, take_statistics);
    rd_kafka_conf_set_opaque(conf, r);
    r->producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    r->cluster = rd_kafka_handle_mock_cluster(r->producer);
    for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++) {
        rd_kafka_mock_topic_create(r->cluster, *name, PARTITIONS, 1);
        for (int i = 0; i < PARTITIONS; i++)
            rd_kafka_mock_partition_set_leader(r->cluster, *name, i, 1 + i % 3);
    }
    weir_partitioner_options options = {strategy, settings, .warn = take_warning, .context = r};
    assert_int_equal(weir_partitioner_new(r->producer, &options, &r->partitioner, NULL), WEIR_OK);
    assert_int_equal(weir_partitioner_topic(r->partitioner, "a", PATIENCE_MS, &r->topic, NULL),
                     WEIR_OK);
}

static void stop(rig *r)
{
    weir_partitioner_free(r->partitioner);
    rd_kafka_destroy(r->producer);
}

static void send_one(const rig *r)
{
    rd_kafka_producev(r->producer, RD_KAFKA_V_TOPIC("a"),
                      RD_KAFKA_V_PARTITION(weir_topic_choose(r->topic, NULL, 0, 1)),
                      RD_KAFKA_V_VALUE("x", 1), RD_KAFKA_V_END);
}

#define SEND_UNTIL(r, condition)                                                \
    for (int64_t began_nanos = monotonic_nanos(); !(condition); send_one(r)) {  \
        assert_true((monotonic_nanos() - began_nanos) / 1000000 < PATIENCE_MS); \
        rd_kafka_poll((r)->producer, 2);                                        \
    }

static void shun_a_slow_broker(rig *r)
{
    rd_kafka_mock_broker_set_rtt(r->cluster, 2, 300);
    SEND_UNTIL(r, weir_topic_share(r->topic, 2) < 0.1);
}

static void a_slow_broker_is_shunned_by_reports_or_by_statistics(void **state)
{
    (void)state;
    for (int way = 0; way < 2; way++) {
        rig r = {.uses_statistics = way};
        start(&r, WEIR_STRICT_COST, (const char *[]){"lease", "50 ms", NULL});
        shun_a_slow_broker(&r);
        stop(&r);
    }
}

/* The agent takes connections and never answers. */
static void a_hung_agent_holds_nothing_up(void **state)
{
    (void)state;
    int agent = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(bind(agent, (struct sockaddr *)&address, sizeof address) | listen(agent, 64),
                     0);
    getsockname(agent, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    char url[64];
    snprintf(url, sizeof url, "http://{host}:%d/{id}", ntohs(address.sin_port));
    for (int gives_up = 0; gives_up < 2; gives_up++) {
        rig r = {0};
        start(&r, WEIR_SMOOTH,
              (const char *[]){"lease", "50 ms", "metrics.url", url, "metrics.interval", "20 ms",
                               "metrics.timeout", gives_up ? "20 ms" : "1 h", NULL});
        shun_a_slow_broker(&r);
        SEND_UNTIL(&r, r.warning_count >= 3 * gives_up);
        stop(&r);
        assert_int_equal(r.warning_count, 3 * gives_up);
    }
    close(agent);
}

static void keys_go_where_murmur2_puts_them(void **state)
{
    (void)state;
    rig r = {0};
    start(&r, WEIR_STRICT_COST, NULL);
    uint64_t seed = 4;
    for (size_t round = 0; round < 2000; round++) {
        char key[40];
        size_t size = round % sizeof key;
        for (size_t i = 0; i < sizeof key; i++) key[i] = (char)random_below(&seed, 256);
        assert_int_equal(weir_topic_choose(r.topic, key, size, 1),
                         rd_kafka_msg_partitioner_murmur2(NULL, key, size, PARTITIONS, NULL, NULL));
    }
    stop(&r);
}

static void groups_are_apart_and_refuse_a_second_topic(void **state)
{
    (void)state;
    rig r = {0};
    start(&r, WEIR_STRICT_COST, NULL);
    weir_topic *again, *other;
    assert_int_equal(weir_partitioner_topic(r.partitioner, "a", PATIENCE_MS, &again, NULL),
                     WEIR_OK);
    assert_int_equal(weir_partitioner_topic(r.partitioner, "b", PATIENCE_MS, &other, NULL),
                     WEIR_OK);
    weir_topic_group *groups[2];
    int32_t partitions[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(weir_topic_group_begin(r.topic, &groups[i], NULL), WEIR_OK);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(weir_topic_group_choose(groups[i], again, &partitions[i], NULL), WEIR_OK);
        assert_int_equal(weir_topic_group_choose(groups[i], other, &partitions[i], NULL),
                         WEIR_INVALID);
        weir_topic_group_end(groups[i]);
    }
    assert_int_not_equal(partitions[0], partitions[1]);
    stop(&r);
}

static void leaders_are_followed_and_counted(void **state)
{
    (void)state;
    rig r = {0};
    start(&r, WEIR_STRICT_COST, (const char *[]){"cost.leaders", "1", "lease", "1 ms", NULL});
    rd_kafka_mock_partition_set_leader(r.cluster, "b", 1, 1);
    rd_kafka_mock_partition_set_leader(r.cluster, "a", 2, 1);
    rd_kafka_mock_partition_set_leader(r.cluster, "a", 5, 1);
    assert_int_equal(weir_partitioner_topic(r.partitioner, "a", PATIENCE_MS, &r.topic, NULL),
                     WEIR_OK);
    assert_true(weir_topic_share(r.topic, 3) == 0);
    SEND_UNTIL(&r, weir_topic_share(r.topic, 2) > 0.699); /* 3 partitions against 7 */
    stop(&r);
}

static void *send_many(void *context)
{
    const rig *r = context;
    for (int i = 0; i < RECORDS_EACH; i++) {
        send_one(r);
        rd_kafka_poll(r->producer, 0);
    }
    return NULL;
}

static void threads_share_a_partitioner(void **state)
{
    (void)state;
    rig r = {0};
    start(&r, WEIR_STRICT_COST, (const char *[]){"chunk.size", "5", "lease", "1 ms", NULL});
    pthread_t threads[SENDERS];
    for (int i = 0; i < SENDERS; i++) pthread_create(&threads[i], NULL, send_many, &r);
    rd_kafka_mock_partition_set_leader(r.cluster, "a", 0, 2);
    weir_partitioner_topic(r.partitioner, "a", PATIENCE_MS, &(weir_topic *){0}, NULL);
    for (int i = 0; i < SENDERS; i++) pthread_join(threads[i], NULL);
    rd_kafka_flush(r.producer, PATIENCE_MS);
    int total = 0;
    for (int i = 0; i < PARTITIONS; total += r.delivered[i++]) assert_true(r.delivered[i] > 0);
    assert_int_equal(total, SENDERS * RECORDS_EACH);
    stop(&r);
}

static void failures_say_why(void **state)
{
    (void)state;
    rig r = {0};
    start(&r, WEIR_STRICT_COST, NULL);
    weir_error err;
    weir_topic *topic;
    rd_kafka_mock_topic_set_error(r.cluster, "b", RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
    assert_int_equal(weir_partitioner_topic(r.partitioner, "b", PATIENCE_MS, &topic, &err),
                     WEIR_IO);
    assert_string_equal(
        err.message, "cannot find the partitions of topic 'b': Broker: Topic authorization failed");
    rd_kafka_mock_topic_set_error(r.cluster, "b", RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
    assert_int_equal(weir_partitioner_topic(r.partitioner, "b", 100, &topic, &err), WEIR_IO);
    assert_null(topic);

    weir_partitioner *refused;
    weir_partitioner_options options = {.settings = (const char *[]){"lease", NULL}};
    assert_int_equal(weir_partitioner_new(r.producer, &options, &refused, &err), WEIR_INVALID);
    assert_string_equal(err.message, "'lease' has no value");
    assert_int_equal(weir_partitioner_new(NULL, NULL, &refused, NULL), WEIR_INVALID);
    assert_null(refused);
    stop(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_broker_is_shunned_by_reports_or_by_statistics),
        cmocka_unit_test(a_hung_agent_holds_nothing_up),
        cmocka_unit_test(keys_go_where_murmur2_puts_them),
        cmocka_unit_test(groups_are_apart_and_refuse_a_second_topic),
        cmocka_unit_test(leaders_are_followed_and_counted),
        cmocka_unit_test(threads_share_a_partitioner),
        cmocka_unit_test(failures_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
