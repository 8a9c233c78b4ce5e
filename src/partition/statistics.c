#include "partition/statistics.h"

#include "data/json_walk.h"

typedef struct broker_traffic {
    int32_t broker_id;
    double total_bytes;
} broker_traffic;

typedef struct report {
    statistics_reader *reader;
    partitioner *partitioner;
    str json;
    int64_t now_nanos;
    arena scratch;
} report;

/* 0 for what is missing or out of range. */
static double amount_in(const json_node *object, const char *key)
{
    double amount = json_number_in(object, key);
    return amount > 0 && amount < 1e15 ? amount : 0;
}

static size_t new_bytes(statistics_reader *r, int32_t broker_id, double total_bytes)
{
    int at = 0;
    while (at < r->broker_count && r->traffic[at].broker_id != broker_id) at++;
    if (at == r->broker_count)
        ARENA_PUSH(r->arena, r->traffic, r->broker_count, (broker_traffic){broker_id, 0});
    double growth = total_bytes - r->traffic[at].total_bytes;
    r->traffic[at].total_bytes = total_bytes;
    return (size_t)fmax(growth, 0);
}

static void read_broker(const report *r, int32_t id, const json_node *broker)
{
    /* Each report has windows of its own, so an average of no requests is unknown, not fast. */
    const json_node *round_trips = json_member(broker, "rtt");
    if (amount_in(round_trips, "cnt") > 0) {
        double latency_us = amount_in(json_member(broker, "int_latency"), "avg") +
                            amount_in(json_member(broker, "outbuf_latency"), "avg") +
                            amount_in(round_trips, "avg");
        size_t bytes =
            new_bytes(r->reader, id, amount_in(broker, "txbytes") + amount_in(broker, "rxbytes"));
        partitioner_hear(r->partitioner,
                         (broker_answer){id, (int64_t)(latency_us * 1000), bytes, r->now_nanos});
    }
    const json_node *state = json_member(broker, "state");
    if (state && str_equal((str){state->start, state->size}, STR("\"UP\"")) &&
        amount_in(broker, "outbuf_msg_cnt") + amount_in(broker, "waitresp_msg_cnt") == 0)
        partitioner_hear_idle(r->partitioner, id, r->now_nanos);
}

static weir_status read_report(void *context, weir_error *err)
{
    report *r = context;
    const json_node *brokers = json_member(json_document(&r->scratch, r->json), "brokers");
    if (!brokers) return fail(err, WEIR_BAD_DATA, "the text is not librdkafka's statistics");
    for (const json_node *broker = brokers + 1; broker < json_after(brokers);
         broker = json_after(broker)) {
        double id = json_number_in(broker, "nodeid"); /* -1 for a bootstrap address */
        const json_node *source = json_member(broker, "source");
        bool is_coordinator =
            source && str_equal((str){source->start, source->size}, STR("\"logical\""));
        if (id >= 0 && id <= INT32_MAX && !is_coordinator) read_broker(r, (int32_t)id, broker);
    }
    return WEIR_OK;
}

weir_status statistics_read(statistics_reader *reader, partitioner *p, str json, int64_t now_nanos,
                            weir_error *err)
{
    report r = {reader, p, json, now_nanos, {.budget = reader->arena->budget}};
    weir_status status = memory_guard(read_report, &r, err);
    arena_deinit(&r.scratch);
    return status;
}
