/* Where each partition stands is kept in the job's checkpoints. The group's offsets only follow. */
#include "connectors/kafka/source.h"

#include <sys/eventfd.h>

#include "connectors/kafka/group/host.h"
#include "connectors/kafka/partitions.h"
#include "connectors/kafka/trial.h"
#include "connectors/kafka/unpacker.h"

#define AT(field) offsetof(source_plan, field)

const option_spec KAFKA_SOURCE_OPTIONS[] = {
    {"scan.topic-partition-discovery.interval", OPTION_DURATION, AT(discovery_ms), "5 min",
     .description = "How often to look for new partitions and topics; 0 for never."},
    {"scan.dead-letter-topic", OPTION_TEXT, AT(dead_letter_topic),
     .description = "Gets a copy of each message that is malformed or fails."},
    {"scan.stream-time", OPTION_BOOL, AT(has_stream_time), "false",
     .description = "A row is late by its own partition's watermark, as in Kafka Streams."},
    {.key = "scan.keyed-by", .kind = OPTION_IGNORED}, /* read by plan_keys */
    {"scan.skip-lost-offsets", OPTION_BOOL, AT(skips_lost_offsets), "false",
     .description = "Go on when messages were deleted before they were read."},
    {"scan.watermark.idle-timeout", OPTION_DURATION, AT(idle_timeout_ms),
     .description = "This table's 'table.exec.source.idle-timeout'."},
    {.key = "scan.watermark.emit.strategy", .kind = OPTION_IGNORED},
    {.key = "scan.watermark.alignment.*", .kind = OPTION_IGNORED},
    {0},
};

typedef struct kafka_reader {
    unpacker *unpacker;
    fetched taken;
    chunk_piece rows;
} kafka_reader;

/* ---- Reading ---- */

static const char *partition_name(const source *base, int index)
{
    return ((const kafka_source *)base)->partitions[index]->name;
}

static void release_reader(void *object)
{
    fetched_clear(&((kafka_reader *)object)->taken);
}

static void *reader_new(source *base, arena *a)
{
    const kafka_source *s = (const kafka_source *)base;
    kafka_reader *r = ARENA_NEW(a, kafka_reader, 1);
    r->unpacker = unpacker_new(a, &s->plan->layout, s->env.wanted, s->env.max_record_bytes);
    arena_defer(a, release_reader, r);
    return r;
}

static weir_status claim_messages(source *base, void *reader, int index, size_t max_bytes,
                                  claim *out, weir_error *err)
{
    kafka_source *s = (kafka_source *)base;
    fetched_partition *p = s->partitions[index];
    fetched *taken = &((kafka_reader *)reader)->taken;
    fetched_clear(taken);
    TRY(fetcher_take(&s->fetcher, p, max_bytes, taken, err));
    if (taken->is_out_of_range || taken->is_replaced) TRY(kafka_partition_meet_loss(s, p, err));
    bool is_last = p->next.offset >= p->end;
    *out = (claim){taken->count || is_last, is_last, .bytes = MAX(taken->bytes, 1)};
    if (!out->taken && !p->is_caught_up)
        out->outlook = fetcher_has_backlog(&s->fetcher, p) ? OUTLOOK_BACKLOG : OUTLOOK_UNSURE;
    return WEIR_OK;
}

static weir_status load(source *base, void *reader, weir_error *err)
{
    (void)base;
    kafka_reader *r = reader;
    return unpacker_run(r->unpacker, r->taken.messages, r->taken.count, &r->rows, err);
}

static weir_status settle(source *base, void *reader, source_chunk *out, weir_error *err)
{
    (void)base, (void)err;
    *out = (source_chunk){{((kafka_reader *)reader)->rows}, 1};
    return WEIR_OK;
}

static wake_up wake_up_of(const source *base, int index)
{
    (void)index;
    return (wake_up){((const kafka_source *)base)->fetcher.arrival_fd, INT64_MAX};
}

/* ---- Between steps ---- */

static backlog backlog_of(const source *base, int index)
{
    const kafka_source *s = (const kafka_source *)base;
    return fetcher_backlog(&s->fetcher, s->partitions[index]);
}

static weir_status prepare(source *base, bool is_final, weir_error *err)
{
    const kafka_source *s = (const kafka_source *)base;
    return reporter_prepare(s->reporter, s->partitions, s->base.partition_count,
                            !is_final && s->env.job.is_checkpointed, err);
}

static void commit(source *base)
{
    reporter_commit(((kafka_source *)base)->reporter);
}

static weir_status refresh(source *base, int64_t now_ms, buffer *begun, int64_t *again_ms,
                           weir_error *err)
{
    kafka_source *s = (kafka_source *)base;
    eventfd_read(s->fetcher.arrival_fd, &(eventfd_t){0});
    TRY(kafka_client_poll(&s->fetcher.client, 0, err));
    if (now_ms >= s->discover_at_ms) {
        s->discover_at_ms = now_ms + MIN(s->plan->discovery_ms, LATEST_MS);
        TRY(kafka_partitions_discover(s, begun, err));
    }
    *again_ms = s->discover_at_ms;
    return WEIR_OK;
}

static weir_status set_aside(source *base, int index, const message_origin *message,
                             const char *why, weir_error *err)
{
    const kafka_source *s = (const kafka_source *)base;
    return reporter_send_dead_letter(s->reporter, s->partitions[index]->next, message, why, err);
}

/* ---- Opening ---- */

static weir_status open_source(const table_source *base, const source_env *env, source **out,
                               weir_error *err)
{
    static const source_methods METHODS = {partition_name,
                                           reader_new,
                                           claim_messages,
                                           load,
                                           settle,
                                           wake_up_of,
                                           kafka_partitions_save,
                                           refresh,
                                           .prepare = prepare,
                                           .commit = commit,
                                           .set_aside = set_aside,
                                           .backlog = backlog_of};
    const source_plan *plan = (const source_plan *)base;
    arena *a = env->arena;
    kafka_source *s = ARENA_NEW(a, kafka_source, 1);
    *s = (kafka_source){{.methods = &METHODS}, plan, *env, .discover_at_ms = INT64_MAX};
    *out = &s->base;
    TRY(kafka_admin_open(a, &plan->properties, env->notifier, env->job.is_stopping, &s->admin,
                         err));
    TRY(kafka_partitions_open(s, err));
    const char *cluster_id = kafka_cluster_id(a, s->admin);
    if (s->cluster_id && *s->cluster_id && *cluster_id && strcmp(s->cluster_id, cluster_id) != 0)
        return refuse(
            err, base->table->at,
            "the saved offsets of '%s' are those of another Kafka cluster; --fresh starts again",
            base->table->name);
    s->cluster_id = cluster_id;

    TRY(fetcher_open(a, &plan->properties, s->base.partition_count, env->notifier, &s->fetcher,
                     err));
    for (int i = 0; i < s->base.partition_count; i++)
        TRY(fetcher_start(a, &s->fetcher, s->partitions[i], err));
    int64_t now_ms = wall_clock_now_ms(env->clock);
    if (plan->discovery_ms && !base->bounded)
        s->discover_at_ms = now_ms + MIN(plan->discovery_ms, LATEST_MS);
    return reporter_open(env, s->admin,
                         plan->properties.commits_unasked || env->job.is_checkpointed,
                         plan->dead_letter_topic, &s->reporter, err);
}

static void try_connecting(const table_source *base, diagnostics *found)
{
    const source_plan *plan = (const source_plan *)base;
    kafka_try_reading(&plan->properties, &plan->range, base->table->at, found);
    if (plan->dead_letter_topic)
        kafka_try_writing(&plan->properties, &plan->dead_letter_topic, 1, base->table->at, found);
}

/* ---- In a group ---- */

typedef struct counting {
    const source_plan *plan;
    const joining *how;
    partition_counts *out;
    arena scratch;
} counting;

static weir_status count_partitions(void *context, weir_error *err)
{
    counting *c = context;
    arena *a = &c->scratch;
    kafka_client *admin;
    buffer *list = buffer_new_in(a);
    TRY(kafka_admin_open(a, &c->plan->properties, c->how->notifier, c->how->is_stopping, &admin,
                         err));
    TRY(kafka_list_partitions(a, admin, &c->plan->range.topics, list, err));
    const kafka_position *all = BUFFER_ITEMS(list, kafka_position);
    *c->out = (partition_counts){list->size ? INT32_MAX : 0, 0};
    for (size_t i = 0, count = BUFFER_COUNT(list, kafka_position); i < count; i++) {
        if (i + 1 < count && all[i + 1].partition) continue;
        c->out->least = MIN(c->out->least, all[i].partition + 1);
        c->out->most = MAX(c->out->most, all[i].partition + 1);
    }
    return WEIR_OK;
}

weir_status kafka_source_count_partitions(const table_source *base, const joining *how,
                                          partition_counts *out, weir_error *err)
{
    counting c = {(const source_plan *)base, how, out, {.budget = how->arena->budget}};
    weir_status status = memory_guard(count_partitions, &c, err);
    arena_deinit(&c.scratch);
    return status;
}

/* Brokers take offsets for a group that has members only from those. */
weir_status kafka_source_check_group(const table_source *base, const char *name, weir_error *err)
{
    const char *own = ((const source_plan *)base)->properties.group;
    if (!own || strcmp(own, name) != 0) return WEIR_OK;
    return refuse(err, base->table->at,
                  "the instances meet in the consumer group '%s', so '%s' needs another "
                  "'properties.group.id'",
                  name, base->table->name);
}

/* ---- Planning ---- */

static void plan_keys(const connector_request *request, table_source *out)
{
    const option *given = connector_option(request, "scan.keyed-by");
    if (given) out->keyed_by = kafka_columns_named(request, given, &out->keyed_by_count);
}

const table_source *kafka_plan_source(const connector_request *request, bool is_upsert)
{
    source_plan *plan = ARENA_NEW(request->arena, source_plan, 1);
    option_apply_all(KAFKA_SOURCE_OPTIONS, request->table->options, plan, request->found);
    plan->properties = kafka_properties_of(request);
    plan->layout = kafka_layout_of(request, is_upsert, false, NULL);
    plan->range = kafka_range_of(request, &plan->properties, is_upsert);
    if (plan->dead_letter_topic &&
        kafka_topic_is_chosen(&plan->range.topics, regex_matcher_new(request->arena),
                              plan->dead_letter_topic))
        diagnostics_refuse(request->found,
                           connector_option(request, "scan.dead-letter-topic")->value_at,
                           "the table also reads '%s', so its dead letters would go round for ever",
                           plan->dead_letter_topic);
    const format *f = plan->layout.value.format.format;
    plan->base = (table_source){
        request->table,
        plan->range.end.mode != OFFSETS_NONE,
        .description = arena_printf(request->arena, "%skafka %s, %s", is_upsert ? "upsert-" : "",
                                    plan->range.topics.text, f ? f->name : ""),
        .open = open_source,
        .replayable = true,
        .shape = arena_printf(request->arena, "kafka topics of %s", request->table->name),
        .idle_timeout_ms = plan->idle_timeout_ms,
        .has_stream_time = plan->has_stream_time,
        .is_changelog = is_upsert || (f && f->is_changelog),
        .is_upsert = is_upsert,
        .try_connecting = try_connecting,
        .host = kafka_host_new(request->arena, &plan->properties,
                               plan->range.topics.count ? plan->range.topics.names[0] : NULL)};
    plan_keys(request, &plan->base);
    return &plan->base;
}
