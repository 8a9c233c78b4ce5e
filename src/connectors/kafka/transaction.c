/* A transaction that has failed is never gone on with. The job drops its state and opens again,
 * unless another copy of it has taken over: two would fence each other for ever. */
#include "connectors/kafka/transaction.h"

#include <inttypes.h>
#include <stdlib.h>

#include "connectors/kafka/topics.h"

/* Beyond the interval, for writing the checkpoint. Brokers allow 15 minutes in all. */
#define SPARE_MS (2 * MS_PER_MINUTE)
#define LONGEST_TIMEOUT_MS (15 * MS_PER_MINUTE)
/* Unlike the other calls, sending offsets spoils the transaction if it runs out of time. */
#define OFFSETS_MS (5 * KAFKA_TRY_MS)

#define AT_LEAST_ONCE_ADVICE                                      \
    "; exactly-once needs it. Grant it, choose other names with " \
    "'sink.transactional-id-prefix', or set 'sink.delivery-guarantee' to 'at-least-once'"

/* ---- Failures ---- */

/* What a time-out, a change of coordinator or being fenced can come out as. */
static bool has_lost_transaction(rd_kafka_resp_err_t code)
{
    switch (code) {
    case RD_KAFKA_RESP_ERR__FENCED:
    case RD_KAFKA_RESP_ERR__STATE:
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__INCONSISTENT:
    case RD_KAFKA_RESP_ERR__RETRY:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART: /* a topic of a pattern has been deleted */
    case RD_KAFKA_RESP_ERR_PRODUCER_FENCED:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_ID_MAPPING:
    case RD_KAFKA_RESP_ERR_INVALID_TXN_STATE:
    case RD_KAFKA_RESP_ERR_TRANSACTION_COORDINATOR_FENCED:
    case RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID:
    case RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER: return true;
    default: return kafka_error_passes(code);
    }
}

static weir_status explain(kafka_producer *p, rd_kafka_resp_err_t code, weir_error *err)
{
    kafka_transaction *t = (void *)((char *)p - offsetof(kafka_transaction, producer));
    if (code == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED)
        return fail(
            err, WEIR_IO,
            "Kafka denies the permission Write on transactional id '%s'" AT_LEAST_ONCE_ADVICE,
            t->id);
    if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
        return fail(err, WEIR_IO, "Kafka denies the permission Read on the source's group");
    if (code == RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT)
        error_append(err, "; lower 'properties.transaction.timeout.ms'");
    if (!has_lost_transaction(code)) return err->code;

    bool has_successor = false;
    /* Whether a slot is still its instance's is for the group to say. */
    if (t->is_open && !t->base.set_aside)
        TRY(control_has_successor(&t->control, &has_successor, err));
    if (has_successor)
        return fail(err, WEIR_IO,
                    "another copy of this job has taken over its transactional id '%s'", t->id);
    t->base.recovery = kafka_error_passes(code) ? RECOVERY_WILL_HELP : RECOVERY_MAY_HELP;
    return err->code;
}

/* Sets *is_done unless the call is to be made again. */
static weir_status settle(kafka_producer *p, rd_kafka_error_t *error, bool *is_done,
                          weir_error *err)
{
    *is_done = !error || !rd.error_is_retriable(error);
    if (*is_done) return kafka_producer_check(p, error, err);
    rd.error_destroy(error);
    weir_status status = kafka_client_await(&p->client, NULL, err);
    return p->client.failure.code ? explain(p, p->client.failure_code, err) : status;
}

#define UNTIL_SETTLED(p, call, err) \
    for (bool is_done = false; !is_done;) TRY(settle(p, call, &is_done, err))

/* ---- Committing ---- */

static weir_status end_transaction(kafka_producer *p, weir_error *err)
{
    p->commit_request_count = 0;
    UNTIL_SETTLED(p, rd.commit_transaction(p->client.handle, KAFKA_TRY_MS), err);
    p->is_in_transaction = false;
    /* librdkafka gives all of a producer's transactions one epoch, so a request that was delayed,
     * and sent again, could yet commit part of the next. Opening again raises the epoch. */
    if (p->commit_request_count > 1)
        kafka_client_fail(&p->client, RD_KAFKA_RESP_ERR__RETRY, "a commit had to be sent twice");
    return WEIR_OK;
}

static rd_kafka_error_t *send_offsets(const kafka_producer *p, const group_offsets *moved)
{
    rd_kafka_consumer_group_metadata_t *group = rd.consumer_group_metadata_new(moved->group);
    rd_kafka_error_t *error =
        rd.send_offsets_to_transaction(p->client.handle, moved->offsets, group, OFFSETS_MS);
    rd.consumer_group_metadata_destroy(group);
    return error;
}

static weir_status commit(commit_point *base, commit_mark mark, weir_error *err)
{
    kafka_transaction *t = (kafka_transaction *)base;
    kafka_producer *p = &t->producer;
    TRY(control_write_commit(&t->control, mark, err));
    for (int i = 0; i < t->group_count; i++)
        if (t->groups[i]->offsets) UNTIL_SETTLED(p, send_offsets(p, t->groups[i]), err);
    return end_transaction(p, err);
}

static weir_status cut(commit_point *base, weir_error *err)
{
    return kafka_producer_hold(&((kafka_transaction *)base)->producer, err);
}

static void resume(commit_point *base, const weir_error *failure)
{
    kafka_producer *p = &((kafka_transaction *)base)->producer;
    if (failure)
        kafka_client_fail(&p->client, RD_KAFKA_RESP_ERR__FAIL, "a checkpoint failed: %s",
                          failure->message);
    kafka_producer_release(p);
}

/* ---- For slots ---- */

static weir_status set_aside(commit_point *base, str lines, weir_error *err)
{
    kafka_transaction *t = (kafka_transaction *)base;
    t->packed->size = 0;
    for (const char *at = lines.data, *end = at + lines.size; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        outgoing m = {&t->rejects, .partition = 0, .value = {at, (size_t)(newline - at)}};
        kafka_pack(buffer_extend(t->packed, kafka_packed_size(&m)), &m);
        at = newline + 1;
    }
    return kafka_producer_send(&t->producer, buffer_str(t->packed), err);
}

/* ---- Opening ---- */

static weir_status make_control_topic(arena *a, const kafka_transaction *t, const char *like_topic,
                                      bool only_tries, weir_error *err)
{
    /* A producer would have the broker make the topic, without compaction. */
    const kafka_client *own = &t->producer.client;
    kafka_client *admin;
    topic_spec topic = {t->control.name, 1, .config = CONTROL_TOPIC_CONFIG};
    TRY(kafka_admin_open(a, own->properties, own->notifier, own->is_stopping, &admin, err));
    admin->give_up_nanos = own->give_up_nanos;
    TRY(kafka_replica_count(admin, like_topic, &topic.replica_count, err));
    weir_status status = kafka_topic_make(a, admin, &topic, only_tries, err);
    if (status == WEIR_IO) error_append(err, AT_LEAST_ONCE_ADVICE);
    return status;
}

static weir_status begin_run(kafka_transaction *t, const producer_spec *spec, int64_t give_up_nanos,
                             weir_error *err)
{
    kafka_producer *p = &t->producer;
    TRY(kafka_producer_open(t->arena, spec, p, err));
    p->explain = explain;
    p->client.give_up_nanos = give_up_nanos;
    UNTIL_SETTLED(p, rd.init_transactions(p->client.handle, KAFKA_TRY_MS), err);
    p->client.has_connected = true;
    return WEIR_OK;
}

typedef struct making {
    arena arena;
    const kafka_transaction *transaction;
    const char *like_topic;
} making;

static weir_status make_for_good(void *context, weir_error *err)
{
    making *m = context;
    return make_control_topic(&m->arena, m->transaction, m->like_topic, false, err);
}

weir_status kafka_transaction_open(const transaction_spec *spec, const commit_env *env,
                                   commit_point **out, weir_error *err)
{
    arena *a = env->arena;
    const char *prefix =
        spec->prefix ? spec->prefix : arena_printf(a, "weir-%016" PRIx64, env->job_id);
    kafka_transaction *t = ARENA_NEW(a, kafka_transaction, 1);
    *t = (kafka_transaction){.base = {cut, commit, .resume = resume},
                             .id = arena_printf(a, "%s-%d", prefix, env->job.slot),
                             .control = {control_topic_name(a, prefix), &t->producer.client,
                                         a->budget, env->job.slot,
                                         .layout = spec->slot ? spec->slot->layout : 0},
                             .arena = a,
                             .packed = buffer_new_in(a)};
    if (spec->slot) t->base.set_aside = set_aside;
    t->base.name = arena_printf(a, "topic '%s'", t->control.name);
    *out = &t->base;
    arc4random_buf(&t->control.run_id, sizeof t->control.run_id);
    int64_t timeout_ms = MIN(env->interval_ms + SPARE_MS, LONGEST_TIMEOUT_MS);
    if (env->interval_ms >= timeout_ms &&
        !kafka_property(spec->properties, "transaction.timeout.ms"))
        return refuse(err, NO_PLACE,
                      "a Kafka transaction lasts 15 minutes at most, so "
                      "'execution.checkpointing.interval' must be shorter");
    TRY(begin_run(t,
                  &(producer_spec){spec->properties, t->id, timeout_ms, env->notifier,
                                   env->job.is_stopping,
                                   spec->slot ? spec->slot->max_message_bytes : 0},
                  0, err));

    making m = {{.budget = a->budget}, t, spec->like_topic};
    weir_status status = spec->slot ? WEIR_OK : memory_guard(make_for_good, &m, err);
    arena_deinit(&m.arena);
    TRY(status);
    /* What a reader finds before this run's own probe is settled, whatever the end of the topic. */
    int partition_count;
    TRY(kafka_outlet_open(a, &t->producer, t->control.name, &t->control.outlet, &partition_count,
                          err));
    TRY(control_write_probe(&t->control, err));
    TRY(end_transaction(&t->producer, err));
    TRY(control_read_last_commit(&t->control, &t->base.last, err));
    if (spec->slot)
        TRY(kafka_outlet_open(a, &t->producer, spec->slot->rejects_topic, &t->rejects,
                              &partition_count, err));
    t->cluster_id = kafka_cluster_id(a, &t->producer.client);
    t->producer.client.is_stopping = NULL; /* a job that stops still commits */
    t->is_open = true;
    return WEIR_OK;
}

weir_status kafka_transaction_try(arena *a, const transaction_spec *spec, int64_t give_up_nanos,
                                  weir_error *err)
{
    const char *prefix = spec->prefix ? spec->prefix : "weir-check";
    kafka_transaction *t = ARENA_NEW(a, kafka_transaction, 1);
    *t = (kafka_transaction){.id = arena_printf(a, "%s-check", prefix),
                             .control.name = control_topic_name(a, prefix),
                             .arena = a};
    TRY(begin_run(t, &(producer_spec){spec->properties, t->id, .transaction_timeout_ms = SPARE_MS},
                  give_up_nanos, err));
    return make_control_topic(a, t, spec->like_topic, true, err);
}

kafka_transaction *kafka_transaction_beside(arena *a, const job_context *job, const kafka_client *c)
{
    kafka_transaction *t = (kafka_transaction *)job->commit_point;
    return t && t->base.cut == cut && strcmp(t->cluster_id, kafka_cluster_id(a, c)) == 0 ? t : NULL;
}

void kafka_transaction_add_group(kafka_transaction *t, const group_offsets *group)
{
    ARENA_PUSH(t->arena, t->groups, t->group_count, group);
}
