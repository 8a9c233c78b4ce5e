#include "partition/cluster_watch.h"

#include <stdlib.h>
#include <time.h>

#include "base/calendar.h"
#include "base/chore.h"
#include "base/clock.h"
#include "partition/scraper.h"

/* Stale leaders do little harm: librdkafka still finds the new one, and the old one sits out. */
#define REFRESH_MS 5000
#define WHOLE_CLUSTER_REFRESH_MS 15000
#define METADATA_TIMEOUT_MS 3000
#define RETRY_PAUSE_NANOS 50000000

typedef struct watched_topic {
    const char *name;
    rd_kafka_topic_t *handle; /* keeps it among the topics that the producer asks about */
} watched_topic;

typedef struct scraped_broker {
    int32_t id;
    const char *host; /* NULL while it is not scraped */
    arena arena;      /* holds the scraper and the host */
} scraped_broker;

struct cluster_watch {
    watch_setup setup;
    partitioner *partitioner;
    bool counts_leaders; /* which takes the metadata of every topic */
    chore refresher;

    pthread_mutex_t lock; /* guards what follows; choosing never takes it */
    arena arena;
    watched_topic *topics;
    int topic_count;
    scraped_broker **brokers;
    int broker_count;
};

/* ---- Taking in metadata, under the lock ---- */

typedef struct update {
    cluster_watch *watch;
    const rd_kafka_metadata_t *metadata;
    watched_topic added; /* all zero for a refresh; the watch takes the handle by clearing it */
    partitioner_topic *topic;
    arena scratch;
} update;

static bool is_watched(const cluster_watch *w, const char *name)
{
    for (int i = 0; i < w->topic_count; i++)
        if (strcmp(w->topics[i].name, name) == 0) return true;
    return false;
}

static bool is_usable(const rd_kafka_metadata_topic_t *topic)
{
    return !topic->err && topic->partition_cnt > 0;
}

/* NULL if the broker is not alive. */
static const char *host_of(const rd_kafka_metadata_t *metadata, int32_t id)
{
    for (int i = 0; i < metadata->broker_cnt; i++)
        if (metadata->brokers[i].id == id) return metadata->brokers[i].host;
    return NULL;
}

static scraped_broker *find_or_add_broker(cluster_watch *w, int32_t id)
{
    for (int i = 0; i < w->broker_count; i++)
        if (w->brokers[i]->id == id) return w->brokers[i];
    scraped_broker *b = ARENA_NEW(&w->arena, scraped_broker, 1);
    *b = (scraped_broker){id, .arena = {.budget = w->arena.budget}};
    ARENA_PUSH(&w->arena, w->brokers, w->broker_count, b);
    return b;
}

/* Starts, moves or stops the broker's scraper. */
static weir_status follow_host(cluster_watch *w, scraped_broker *b, const char *host,
                               weir_error *err)
{
    if (host && b->host && strcmp(host, b->host) == 0) return WEIR_OK;
    b->host = NULL;
    arena_deinit(&b->arena);
    if (!host) return WEIR_OK;
    TRY(scraper_start(
        &b->arena,
        &(scraper_setup){w->partitioner, w->setup.config, w->setup.notifier, b->id, host}, err));
    b->host = arena_cstring(&b->arena, str_of(host));
    return WEIR_OK;
}

static weir_status take_topic(update *u, const rd_kafka_metadata_topic_t *topic, weir_error *err)
{
    int32_t count = topic->partition_cnt, *leaders = ARENA_ARRAY(&u->scratch, int32_t, count);
    for (int32_t i = 0; i < count; i++) leaders[i] = -1;
    for (int32_t i = 0; i < count; i++) { /* they come in any order */
        const rd_kafka_metadata_partition_t *partition = &topic->partitions[i];
        if (partition->id < 0 || partition->id >= count || partition->leader < 0) continue;
        leaders[partition->id] = partition->leader;
        if (u->watch->setup.config->query.metric_count)
            find_or_add_broker(u->watch, partition->leader);
    }
    partitioner_topic *taken;
    TRY(partitioner_set_leaders(u->watch->partitioner,
                                (topic_leaders){topic->topic, leaders, count}, &taken, err));
    if (u->added.name && strcmp(u->added.name, topic->topic) == 0) u->topic = taken;
    return WEIR_OK;
}

static void count_leaders(const cluster_watch *w, const rd_kafka_metadata_t *metadata)
{
    for (int b = 0; b < metadata->broker_cnt; b++) {
        int32_t id = metadata->brokers[b].id, count = 0;
        for (int t = 0; t < metadata->topic_cnt; t++) {
            const rd_kafka_metadata_topic_t *topic = &metadata->topics[t];
            for (int i = 0; i < topic->partition_cnt; i++)
                count += topic->partitions[i].leader == id;
        }
        partitioner_set_leader_count(w->partitioner, id, count);
    }
}

static weir_status take_metadata(void *context, weir_error *err)
{
    update *u = context;
    cluster_watch *w = u->watch;
    if (u->added.name && !is_watched(w, u->added.name)) {
        const char *name = arena_cstring(&w->arena, str_of(u->added.name));
        ARENA_PUSH(&w->arena, w->topics, w->topic_count, (watched_topic){name, u->added.handle});
        u->added.handle = NULL;
    }
    for (int i = 0; i < u->metadata->topic_cnt; i++) {
        const rd_kafka_metadata_topic_t *topic = &u->metadata->topics[i];
        if (is_usable(topic) && is_watched(w, topic->topic)) TRY(take_topic(u, topic, err));
    }
    if (w->counts_leaders && !u->added.name) count_leaders(w, u->metadata);
    for (int i = 0; i < w->broker_count; i++)
        TRY(follow_host(w, w->brokers[i], host_of(u->metadata, w->brokers[i]->id), err));
    return WEIR_OK;
}

/* Uses the metadata up. */
static weir_status apply(update *u, weir_error *err)
{
    cluster_watch *w = u->watch;
    pthread_mutex_lock(&w->lock);
    u->scratch.budget = w->arena.budget;
    weir_status status = memory_guard(take_metadata, u, err);
    pthread_mutex_unlock(&w->lock);
    arena_deinit(&u->scratch);
    w->setup.rd.metadata_destroy(u->metadata);
    return status;
}

/* ---- Asking for it ---- */

/* A cluster that cannot be reached is the producer's to report. */
static int64_t refresh(void *context)
{
    cluster_watch *w = context;
    pthread_mutex_lock(&w->lock);
    bool has_topics = w->topic_count > 0;
    pthread_mutex_unlock(&w->lock);
    update u = {.watch = w};
    if (!has_topics || w->setup.rd.metadata(w->setup.producer, w->counts_leaders, NULL, &u.metadata,
                                            METADATA_TIMEOUT_MS))
        return REFRESH_MS;
    weir_error err;
    if (apply(&u, &err) != WEIR_OK)
        notify(&w->setup.notifier, "the partitioner cannot follow the cluster: %s", err.message);
    return w->counts_leaders ? WHOLE_CLUSTER_REFRESH_MS : REFRESH_MS;
}

/* A topic that is being created is unknown at first. */
static rd_kafka_resp_err_t await_topic(update *u, int timeout_ms)
{
    const watch_setup *s = &u->watch->setup;
    int64_t deadline_ms = monotonic_nanos() / NANOS_PER_MS + timeout_ms;
    for (rd_kafka_resp_err_t cause = 0;;) {
        int left_ms = (int)MAX(deadline_ms - monotonic_nanos() / NANOS_PER_MS, 1);
        rd_kafka_resp_err_t unanswered =
            s->rd.metadata(s->producer, false, u->added.handle, &u->metadata, left_ms);
        if (!unanswered) {
            const rd_kafka_metadata_topic_t *topic =
                u->metadata->topic_cnt ? u->metadata->topics : NULL;
            if (topic && is_usable(topic)) return RD_KAFKA_RESP_ERR_NO_ERROR;
            cause = topic && topic->err ? topic->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
            s->rd.metadata_destroy(u->metadata);
            if (cause != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART &&
                cause != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE)
                return cause;
        }
        if ((monotonic_nanos() + RETRY_PAUSE_NANOS) / NANOS_PER_MS >= deadline_ms)
            return cause ? cause : unanswered;
        nanosleep(&(struct timespec){.tv_nsec = RETRY_PAUSE_NANOS}, NULL);
    }
}

weir_status cluster_watch_topic(cluster_watch *w, const char *name, int timeout_ms,
                                partitioner_topic **out, weir_error *err)
{
    const watch_functions *rd = &w->setup.rd;
    update u = {w, .added = {name, rd->topic_new(w->setup.producer, name, NULL)}};
    rd_kafka_resp_err_t cause = u.added.handle ? await_topic(&u, timeout_ms) : rd->last_error();
    weir_status status = cause ? fail(err, WEIR_IO, "cannot find the partitions of topic '%s': %s",
                                      name, rd->err2str(cause))
                               : apply(&u, err);
    if (u.added.handle) rd->topic_destroy(u.added.handle);
    if (status == WEIR_OK && w->counts_leaders) refresh(w);
    *out = status == WEIR_OK ? u.topic : NULL;
    return status;
}

/* ---- The whole ---- */

static void release(void *object)
{
    cluster_watch *w = object;
    chore_stop(&w->refresher);
    for (int i = 0; i < w->broker_count; i++) arena_deinit(&w->brokers[i]->arena);
    for (int i = 0; i < w->topic_count; i++) w->setup.rd.topic_destroy(w->topics[i].handle);
    arena_deinit(&w->arena);
    pthread_mutex_destroy(&w->lock);
}

weir_status cluster_watch_new(arena *a, const watch_setup *setup, cluster_watch **out,
                              weir_error *err)
{
    const partitioner_config *config = setup->config;
    /* If HTTP is not to be had, the user should know now. */
    if (config->query.metric_count)
        TRY(http_client_new(a, &config->http, &(http_client *){0}, err));
    cluster_watch *w = ARENA_NEW(a, cluster_watch, 1);
    *w = (cluster_watch){*setup, partitioner_new(a, config, arc4random()),
                         .lock = PTHREAD_MUTEX_INITIALIZER, .arena = {.budget = a->budget}};
    for (int i = 0; i < config->cost_count; i++)
        w->counts_leaders |= config->costs[i].kind == COST_LEADERS;
    arena_defer(a, release, w);
    *out = w;
    return chore_start(&w->refresher, refresh, w, err);
}

partitioner *cluster_watch_partitioner(const cluster_watch *w)
{
    return w->partitioner;
}

/* A failure is no answer: a broker that refuses records quickly must not look fast. */
void cluster_watch_delivered(const cluster_watch *w, const rd_kafka_message_t *report)
{
    int64_t latency_us = report->err ? -1 : w->setup.rd.message_latency(report);
    if (latency_us < 0) return;
    partitioner_hear(w->partitioner,
                     (broker_answer){w->setup.rd.message_broker_id(report), latency_us * 1000,
                                     report->len + report->key_len, monotonic_nanos()});
}
