/* Sends the lines of standard input to a topic, more of them to the brokers that answer quickly or
 * are near. A line "KEY<tab>VALUE" goes by its key. The lines between BEGIN and END stay together.
 *
 *   cc send_lines.c -lweir-partitioner -lrdkafka -o send_lines
 *   ./send_lines localhost:9092 events 1 < lines.txt */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir_partitioner.h>

enum { TIMEOUT_MS = 30000 };

static _Noreturn void die(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(1);
}

static void take_report(rd_kafka_t *producer, const rd_kafka_message_t *report, void *context)
{
    (void)producer;
    if (report->err) die(rd_kafka_err2str(report->err));
    weir_partitioner_delivered(*(weir_partitioner **)context, report);
}

static rd_kafka_t *producer_new(const char *brokers, weir_partitioner **partitioner)
{
    char cause[512];
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", brokers, NULL, 0);
    rd_kafka_conf_set(conf, "enable.idempotence", "true", NULL, 0);
    rd_kafka_conf_set_dr_msg_cb(conf, take_report);
    rd_kafka_conf_set_opaque(conf, partitioner);
    rd_kafka_t *producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, cause, sizeof cause);
    if (!producer) die(cause);
    return producer;
}

/* A cost of our own: all brokers but one are in another zone. */
static double distance(void *near_id, const char *topic, const weir_broker_load *broker)
{
    (void)topic;
    return broker->broker_id == *(const long *)near_id ? 0 : 1;
}

static void send_lines(rd_kafka_t *producer, const char *name, weir_topic *topic)
{
    weir_error err;
    weir_topic_group *group = NULL;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0; rd_kafka_poll(producer, 0)) {
        line[strcspn(line, "\n")] = '\0';
        if (strcmp(line, "BEGIN") == 0 || strcmp(line, "END") == 0) {
            weir_topic_group_end(group);
            group = NULL;
            if (*line == 'B' && weir_topic_group_begin(topic, &group, &err) != WEIR_OK)
                die(err.message);
            continue;
        }
        char *tab = strchr(line, '\t'), *key = tab ? line : NULL, *value = tab ? tab + 1 : line;
        size_t key_bytes = tab ? (size_t)(tab - line) : 0, value_bytes = strlen(value);

        int32_t partition;
        if (!group)
            partition = weir_topic_choose(topic, key, key_bytes, value_bytes);
        else if (weir_topic_group_choose(group, topic, &partition, &err) != WEIR_OK)
            die(err.message);

        rd_kafka_resp_err_t failure;
        while ((failure = rd_kafka_producev(
                    producer, RD_KAFKA_V_TOPIC(name), RD_KAFKA_V_PARTITION(partition),
                    RD_KAFKA_V_KEY(key, key_bytes), RD_KAFKA_V_VALUE(value, value_bytes),
                    RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_END))) {
            if (failure != RD_KAFKA_RESP_ERR__QUEUE_FULL) die(rd_kafka_err2str(failure));
            rd_kafka_poll(producer, 10);
        }
    }
    weir_topic_group_end(group);
    free(line);
}

int main(int argc, char **argv)
{
    if (argc != 4) die("usage: send_lines BROKERS TOPIC NEAREST_BROKER_ID");
    weir_partitioner *partitioner;
    rd_kafka_t *producer = producer_new(argv[1], &partitioner);

    long near_id = strtol(argv[3], NULL, 10);
    weir_partitioner_options options = {
        .strategy = WEIR_STRICT_COST,
        .settings = (const char *[]){"cost.latency", "2", "cost.distance", "1", NULL},
        .costs = &(weir_cost){"distance", distance, &near_id},
        .cost_count = 1,
    };
    weir_error err;
    weir_topic *topic;
    if (weir_partitioner_new(producer, &options, &partitioner, &err) != WEIR_OK ||
        weir_partitioner_topic(partitioner, argv[2], TIMEOUT_MS, &topic, &err) != WEIR_OK)
        die(err.message);

    send_lines(producer, argv[2], topic);
    if (rd_kafka_flush(producer, TIMEOUT_MS)) die("not all lines were delivered");
    weir_partitioner_free(partitioner);
    rd_kafka_destroy(producer);
    return 0;
}
