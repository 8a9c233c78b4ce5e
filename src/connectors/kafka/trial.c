/* Brokers do not list what a user may do, so each permission is tried by a request that has no
 * effect. */
#include "connectors/kafka/trial.h"

#include "connectors/kafka/fetcher.h"

#define PATIENCE_NANOS (3 * NANOS_PER_MS * MS_PER_SECOND)

static int64_t deadline(void)
{
    return monotonic_nanos() + PATIENCE_NANOS;
}

/* Returns whether it went well. */
static bool record(weir_status status, const weir_error *err, place at, diagnostics *found)
{
    if (status != WEIR_OK) diagnostics_refuse(found, at, "%s", err->message);
    return status == WEIR_OK;
}

static weir_status connect_to(arena *a, const kafka_properties *properties, kafka_client **admin,
                              weir_error *err)
{
    TRY(kafka_admin_open(a, properties, (notifier){0}, NULL, admin, err));
    (*admin)->give_up_nanos = deadline();
    return kafka_client_connect(*admin, err);
}

static weir_status find_topic(kafka_client *admin, const char *name, topic_facts *facts,
                              weir_error *err)
{
    admin->give_up_nanos = deadline();
    TRY(kafka_describe_topic(admin, name, facts, err));
    return facts->partition_count ? WEIR_OK
                                  : fail(err, WEIR_IO, "there is no topic '%s' at %s", name,
                                         admin->properties->servers);
}

/* ---- Reading ---- */

static weir_status fetch_at_end(arena *a, kafka_client *admin, const char *topic, weir_error *err)
{
    fetcher *f = ARENA_NEW(a, fetcher, 1);
    fetched_partition *p = ARENA_NEW(a, fetched_partition, 1);
    *p = (fetched_partition){{.topic = topic}, INT64_MAX, .name = topic};
    TRY(kafka_find_offsets(a, admin, RD_KAFKA_OFFSET_END, &p->next, 1, err));
    TRY(fetcher_open(a, admin->properties, 1, (notifier){0}, f, err));
    TRY(fetcher_start(a, f, p, err));
    f->client.give_up_nanos = deadline();
    for (fetched *taken = ARENA_NEW(a, fetched, 1); !p->is_caught_up && !p->mean_bytes;) {
        TRY(kafka_client_await(&f->client, "no answer to a fetch", err));
        weir_status status = fetcher_take(f, p, 1, taken, err);
        fetched_clear(taken);
        TRY(status);
    }
    return WEIR_OK;
}

static weir_status list_topics(arena *a, kafka_client *admin, const topic_choice *topics,
                               buffer *out, weir_error *err)
{
    TRY(kafka_list_topics(a, admin, topics, out, err));
    return out->size
               ? WEIR_OK
               : fail(err, WEIR_IO, "no topic that this user may see matches '%s'", topics->text);
}

static weir_status try_range(arena *a, kafka_client *admin, const source_range *range,
                             weir_error *err)
{
    buffer *list = buffer_new_in(a);
    admin->give_up_nanos = deadline();
    TRY(kafka_list_partitions(a, admin, &range->topics, list, err));
    kafka_position *positions = BUFFER_ITEMS(list, kafka_position);
    int count = (int)BUFFER_COUNT(list, kafka_position);
    TRY(kafka_group_offsets(a, admin, positions, count, &(bool){false}, err));
    return kafka_find_starts(a, admin, range, START_ANYHOW, positions, count, err);
}

void kafka_try_reading(const kafka_properties *properties, const source_range *range, place at,
                       diagnostics *found)
{
    arena *a = found->arena;
    weir_error err;
    kafka_client *admin;
    buffer *topics = buffer_new_in(a);
    if (!record(connect_to(a, properties, &admin, &err), &err, at, found) ||
        !record(list_topics(a, admin, &range->topics, topics, &err), &err, at, found))
        return;
    bool are_all_there = true;
    for (size_t i = 0; i < BUFFER_COUNT(topics, topic_facts); i++) {
        topic_facts *t = BUFFER_ITEMS(topics, topic_facts) + i;
        if (record(find_topic(admin, t->name, t, &err), &err, at, found))
            record(fetch_at_end(a, admin, t->name, &err), &err, at, found);
        else
            are_all_there = false;
    }
    if (are_all_there) record(try_range(a, admin, range, &err), &err, at, found);
}

/* ---- Writing ---- */

/* A broker looks at the permission first, and then refuses a message that asks for two
 * acknowledgements. So this one is never stored. */
static weir_status send_unacceptable(arena *a, const kafka_properties *properties,
                                     const char *topic, weir_error *err)
{
    kafka_properties *own = arena_copy(a, properties, sizeof *properties);
    option changes[] = {{"acks", .value = "2"},
                        {"enable.idempotence", .value = "false"},
                        {"message.timeout.ms", .value = "5000"}};
    own->given = options_merge(a, properties->given, (option_list){changes, COUNT_OF(changes)});
    kafka_producer *p = ARENA_NEW(a, kafka_producer, 1);
    kafka_outlet *to = ARENA_NEW(a, kafka_outlet, 1);
    TRY(kafka_producer_open(a, &(producer_spec){.properties = own}, p, err));
    p->client.give_up_nanos = deadline();
    TRY(kafka_outlet_open(a, p, topic, to, &(int){0}, err));
    TRY(kafka_producer_send_now(p, &(outgoing){to, .partition = 0}, err));
    weir_status status = kafka_producer_flush(p, err);
    return p->client.failure_code == RD_KAFKA_RESP_ERR_INVALID_REQUIRED_ACKS ? WEIR_OK : status;
}

bool kafka_try_writing(const kafka_properties *properties, const char *const *topics, int count,
                       place at, diagnostics *found)
{
    arena *a = found->arena;
    weir_error err;
    kafka_client *admin;
    if (!record(connect_to(a, properties, &admin, &err), &err, at, found)) return false;
    for (int i = 0; i < count; i++)
        if (record(find_topic(admin, topics[i], &(topic_facts){0}, &err), &err, at, found))
            record(send_unacceptable(a, properties, topics[i], &err), &err, at, found);
    return true;
}

void kafka_try_transactions(const transaction_spec *spec, place at, diagnostics *found)
{
    weir_error err;
    record(kafka_transaction_try(found->arena, spec, deadline() + PATIENCE_NANOS, &err), &err, at,
           found);
}
