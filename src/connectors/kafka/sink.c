/* Workers pack whole messages, and the one thread that writes hands them to the producer. */
#include "connectors/kafka/sink.h"

#include "base/wire.h"
#include "connectors/kafka/group/host.h"
#include "connectors/kafka/packer.h"
#include "connectors/kafka/trial.h"
#include "formats/messages.h"

enum { GUARANTEE_NONE, AT_LEAST_ONCE, EXACTLY_ONCE, BEST_GUARANTEE };
enum {
    PARTITION_AS_JAVA,
    PARTITION_ROUND_ROBIN,
    PARTITION_FIXED,
    PARTITION_STRICT_COST,
    PARTITION_SMOOTH
};

typedef struct sink_plan {
    table_sink base;
    kafka_properties properties;
    message_layout layout;
    topic_choice topics;
    transaction_spec transaction;
    int guarantee, partitioner;
    const partitioner_config *by_load; /* or NULL */
} sink_plan;

#define AT(field) offsetof(sink_plan, field)
#define PARTITIONER_PREFIX "sink.partitioner."
#define GUARANTEES "none|at-least-once|exactly-once"

const option_spec KAFKA_SINK_OPTIONS[] = {
    {"sink.delivery-guarantee", OPTION_CHOICE, AT(guarantee), NULL,
     "By default exactly-once if the job takes checkpoints, and else at-least-once.", GUARANTEES},
    {"sink.semantic", OPTION_CHOICE, AT(guarantee), .choices = GUARANTEES},
    {"sink.transactional-id-prefix", OPTION_TEXT, AT(transaction.prefix),
     .description = "Begins the names of the transactional id and the control topic."},
    {"sink.partitioner", OPTION_CHOICE, AT(partitioner), "default",
     "Where messages with no key go.", "default|round-robin|fixed|strict-cost|smooth"},
    {.key = PARTITIONER_PREFIX "*", .kind = OPTION_IGNORED}, /* read by plan_partitioner */
    {.key = "sink.transaction-naming-strategy", .kind = OPTION_IGNORED},
    {.key = "sink.buffer-flush.max-rows", .kind = OPTION_IGNORED},
    {.key = "sink.buffer-flush.interval", .kind = OPTION_IGNORED},
    {0},
};

typedef struct kafka_sink {
    sink base;
    kafka_producer *producer;
    packer packer;
    int64_t written_bytes; /* tells the job that it has something to commit */
} kafka_sink;

static void encode(const sink *base, const batch *rows, buffer *out, size_t *ends)
{
    packer_run(&((const kafka_sink *)base)->packer, rows, out, ends);
}

static const char *check_row(const sink *base, const batch *rows, uint32_t row)
{
    return packer_check_row(&((const kafka_sink *)base)->packer, rows, row);
}

static weir_status write_messages(sink *base, str bytes, weir_error *err)
{
    kafka_sink *s = (kafka_sink *)base;
    s->written_bytes += (int64_t)bytes.size;
    return kafka_producer_send(s->producer, bytes, err);
}

static weir_status prepare(sink *base, sink_moment at, buffer *state, weir_error *err)
{
    (void)at;
    kafka_sink *s = (kafka_sink *)base;
    wire_put_int(state, s->written_bytes);
    /* A transaction that is not open can fail too, and then must not be left to the next row. */
    return s->producer->is_transactional ? kafka_producer_send(s->producer, STR(""), err)
                                         : kafka_producer_flush(s->producer, err);
}

static weir_status choose_producer(const sink_plan *plan, const sink_env *env, kafka_producer **out,
                                   weir_error *err)
{
    arena *a = env->arena;
    const table_def *table = plan->base.table;
    if (plan->guarantee == EXACTLY_ONCE && !env->job.is_checkpointed)
        return refuse(err, table->at,
                      "exactly-once needs checkpoints, and so a source that can be read again; for "
                      "'%s', set 'sink.delivery-guarantee' to 'at-least-once'",
                      table->name);
    if (plan->guarantee < EXACTLY_ONCE || !env->job.is_checkpointed) {
        producer_spec spec = {&plan->properties, .notifier = env->notifier,
                              .is_stopping = env->job.is_stopping};
        return kafka_producer_open(a, &spec, *out = ARENA_NEW(a, kafka_producer, 1), err);
    }
    kafka_transaction *t = (kafka_transaction *)env->job.commit_point;
    if (strcmp(t->producer.client.properties->servers, plan->properties.servers) != 0) {
        kafka_client *admin;
        TRY(kafka_admin_open(a, &plan->properties, env->notifier, env->job.is_stopping, &admin,
                             err));
        TRY(kafka_client_connect(admin, err));
        t = kafka_transaction_beside(a, &env->job, admin);
    }
    if (!t)
        return refuse(err, table->at,
                      "a job has one transaction, so its exactly-once topics must be in one "
                      "cluster; for '%s', set 'sink.delivery-guarantee' to 'at-least-once'",
                      table->name);
    if (plan->base.max_row_bytes > kafka_max_packed_size(t->producer.client.properties))
        return refuse(
            err, table->at,
            "a job's exactly-once topics are written with the properties of the first, so "
            "give that one the 'properties.max.request.size' of '%s'",
            table->name);
    *out = &t->producer;
    return WEIR_OK;
}

/* All that a pattern allows, and is there as the job starts. */
static weir_status open_outlets(const sink_plan *plan, const sink_env *env, kafka_sink *s,
                                weir_error *err)
{
    arena *a = env->arena;
    buffer *topics = buffer_new_in(a);
    TRY(kafka_list_topics(a, &s->producer->client, &plan->topics, topics, err));
    int count = s->packer.outlet_count = (int)BUFFER_COUNT(topics, topic_facts);
    if (!count) return fail(err, WEIR_IO, "no topic matches '%s'", plan->topics.text);
    s->packer.outlets = ARENA_NEW(a, kafka_outlet, count);
    const format *key = plan->layout.key.format.format;
    for (int i = 0; i < count; i++) {
        kafka_outlet *to = &s->packer.outlets[i];
        TRY(kafka_outlet_open(a, s->producer, BUFFER_ITEMS(topics, topic_facts)[i].name, to,
                              &(int){0}, err));
        if (key && key->messages) to->unhashed_key_bytes = key->messages->unhashed_key_bytes;
    }
    return WEIR_OK;
}

static weir_status balance_outlets(const sink_plan *plan, const sink_env *env, kafka_sink *s,
                                   weir_error *err)
{
    kafka_balancer *balancer;
    TRY(kafka_balancer_open(env->arena, plan->by_load, &s->producer->client,
                            &s->producer->balancers, &balancer, err));
    for (kafka_outlet *to = s->packer.outlets; to < s->packer.outlets + s->packer.outlet_count;
         to++)
        TRY(kafka_balancer_topic(balancer, rd.topic_name(to->topic), &to->by_load, err));
    return WEIR_OK;
}

static weir_status begin_writing(const message_part *part, arena *a, weir_error *err)
{
    const message_methods *methods = part->format.format ? part->format.format->messages : NULL;
    return methods && methods->begin_writing ? methods->begin_writing(part->format.config, a, err)
                                             : WEIR_OK;
}

static weir_status open_sink(const table_sink *base, const sink_env *env, sink **out,
                             weir_error *err)
{
    static const sink_methods PLAIN = {encode, write_messages, .prepare = prepare};
    static const sink_methods CHECKING = {encode, write_messages, prepare, .check_row = check_row};
    const sink_plan *plan = (const sink_plan *)base;
    const message_layout *layout = &plan->layout;
    kafka_sink *s = ARENA_NEW(env->arena, kafka_sink, 1);
    s->base.methods = packer_checks_rows(layout) ? &CHECKING : &PLAIN;
    /* With no key to keep the changes of one row together, they keep their order in one partition.
     */
    bool needs_order = env->is_changelog && !layout->key.format.format;
    s->packer = (packer){layout, .is_fixed = needs_order || plan->partitioner == PARTITION_FIXED};
    *out = &s->base;
    TRY(choose_producer(plan, env, &s->producer, err));
    TRY(open_outlets(plan, env, s, err));
    if (plan->by_load) TRY(balance_outlets(plan, env, s, err));
    TRY(begin_writing(&layout->key, env->arena, err));
    return begin_writing(&layout->value, env->arena, err);
}

static weir_status open_commit_point(const table_sink *base, const commit_env *env,
                                     commit_point **out, weir_error *err)
{
    return kafka_transaction_open(&((const sink_plan *)base)->transaction, env, out, err);
}

static void try_connecting(const table_sink *base, bool is_checkpointed, diagnostics *found)
{
    const sink_plan *plan = (const sink_plan *)base;
    place at = base->table->at;
    if (kafka_try_writing(&plan->properties, plan->topics.names, plan->topics.count, at, found) &&
        is_checkpointed && base->open_commit_point)
        kafka_try_transactions(&plan->transaction, at, found);
}

static void plan_partitioner(const connector_request *request, bool is_upsert, sink_plan *plan)
{
    option_list options = request->table->options;
    if (plan->partitioner < PARTITION_STRICT_COST) {
        for (const option *o = options.items; o < options.items + options.count; o++) {
            if (str_starts_with(str_of(o->key), STR(PARTITIONER_PREFIX)))
                diagnostics_refuse(request->found, o->key_at,
                                   "'%s' needs 'sink.partitioner' = 'strict-cost' or 'smooth'",
                                   o->key);
        }
        return;
    }
    place at = option_find(options, "sink.partitioner")->value_at;
    if (is_upsert)
        diagnostics_refuse(
            request->found, at,
            "every message of upsert-kafka has a key, and only those without one can go by load");
    weir_strategy strategy = plan->partitioner == PARTITION_SMOOTH ? WEIR_SMOOTH : WEIR_STRICT_COST;
    partitioner_choices choices = {strategy, at, options, .prefix = PARTITIONER_PREFIX};
    plan->by_load = partitioner_config_read(request->arena, &choices, request->found);
}

const table_sink *kafka_plan_sink(const connector_request *request, bool is_upsert)
{
    sink_plan *plan = ARENA_NEW(request->arena, sink_plan, 1);
    const table_def *table = request->table;
    plan->guarantee = BEST_GUARANTEE;
    option_apply_all(KAFKA_SINK_OPTIONS, table->options, plan, request->found);
    plan_partitioner(request, is_upsert, plan);
    plan->properties = kafka_properties_of(request);
    plan->topics = kafka_topics_of(request);
    const char *only_topic = plan->topics.count == 1 ? plan->topics.names[0] : NULL;
    plan->layout = kafka_layout_of(request, is_upsert, true, only_topic);
    plan->transaction.properties = &plan->properties;
    plan->transaction.like_topic = plan->topics.count ? plan->topics.names[0] : NULL;
    if (!plan->transaction.prefix) plan->transaction.prefix = plan->properties.transactional_id;
    if ((plan->topics.count > 1 || plan->topics.pattern) && plan->layout.facts[FACT_TOPIC] < 0)
        diagnostics_refuse(
            request->found, table->at,
            "'%s' may write several topics, so it needs a column `topic` STRING METADATA",
            table->name);

    const format *f = plan->layout.value.format.format;
    plan->base = (table_sink){
        table,
        is_upsert              ? SINK_UPSERT
        : f && f->is_changelog ? SINK_RETRACT
                               : SINK_APPEND,
        arena_printf(request->arena, "%skafka %s, %s", is_upsert ? "upsert-" : "",
                     plan->topics.text, f ? f->name : ""),
        open_sink,
        .is_durable = true,
        .needs_checkpoints = plan->guarantee == EXACTLY_ONCE,
        .open_commit_point = plan->guarantee >= EXACTLY_ONCE ? open_commit_point : NULL,
        .try_connecting = try_connecting,
        .too_large = "its message is larger than 'properties.max.request.size' allows",
        .max_row_bytes = kafka_max_packed_size(&plan->properties),
        .host = kafka_host_new(request->arena, &plan->properties, plan->transaction.like_topic)};
    return &plan->base;
}
