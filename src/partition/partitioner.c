/* Routes, turns and feedback. The weights come from weighing.c. */
#include <math.h>

#include "partition/murmur2.h"
#include "partition/state.h"

/* A broker sits out once it is this far behind, on top of so many times the best one's latency. */
#define GRACE_NANOS (50 * NANOS_PER_MS)
#define SMOOTH_GRACE_NANOS (250 * NANOS_PER_MS) /* or each pause would undo the even load */
#define TOLERATED_SLOWNESS 3

/* A record that was given a partition may never have been sent, and then no answer comes. So a
 * broker that sits out is offered a single record this often. */
#define PROBE_INTERVAL_NANOS (5000 * NANOS_PER_MS)

/* The usual size of a chunk is the mean of about this many. No chunk counts as more turns. */
#define CHUNKS_REMEMBERED 16

/* Latencies are reported in whole microseconds. */
#define CLOCK_SLACK_NANOS 2000

static void release(void *object)
{
    partitioner *p = object;
    for (int i = 0; i < p->topic_count; i++) arena_deinit(&p->topics[i]->routing.arena);
    arena_deinit(&p->arena);
    pthread_mutex_destroy(&p->lock);
}

partitioner *partitioner_new(arena *a, const partitioner_config *config, uint32_t seed)
{
    partitioner *p = ARENA_NEW(a, partitioner, 1);
    *p = (partitioner){config,
                       seed,
                       PTHREAD_MUTEX_INITIALIZER,
                       {.budget = a->budget},
                       .lease_start_nanos = NEVER,
                       .heard_at_nanos = NEVER};
    arena_defer(a, release, p);
    return p;
}

/* ---- The cluster ---- */

/* Where the broker is, or belongs. */
static int broker_index(const partitioner *p, int32_t id)
{
    int low = 0;
    for (int high = p->broker_count; low < high;) {
        int middle = (low + high) / 2;
        if (p->brokers[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static broker *find_broker(const partitioner *p, int32_t id)
{
    int at = broker_index(p, id);
    return at < p->broker_count && p->brokers[at]->id == id ? p->brokers[at] : NULL;
}

static void add_broker(partitioner *p, int32_t id)
{
    int metric_count = p->config->query.metric_count, at = broker_index(p, id);
    broker *b = ARENA_NEW(&p->arena, broker, 1);
    *b = (broker){id,
                  .latency_ms = NAN,
                  .bytes_per_second = NAN,
                  .owes_since_nanos = NEVER,
                  .last_chunk_nanos = NEVER,
                  .metrics = ARENA_ARRAY(&p->arena, metric_reading, metric_count)};
    for (int i = 0; i < metric_count; i++) b->metrics[i] = (metric_reading){NAN, NEVER};
    ARENA_PUSH(&p->arena, p->brokers, p->broker_count, b);
    memmove(p->brokers + at + 1, p->brokers + at, sizeof b * (size_t)(p->broker_count - 1 - at));
    p->brokers[at] = b;
}

static int route_index(const routing *r, int32_t broker_id)
{
    for (int i = 0; i < r->count; i++)
        if (r->routes[i].broker->id == broker_id) return i;
    return -1;
}

static void make_routes(partitioner *p, topic_leaders given, routing *r)
{
    arena *a = &r->arena;
    r->leaders = arena_copy(a, given.leaders, sizeof(int32_t) * (size_t)given.partition_count);
    for (int32_t i = 0; i < given.partition_count; i++)
        if (given.leaders[i] >= 0 && !find_broker(p, given.leaders[i]))
            add_broker(p, given.leaders[i]);
    r->routes = ARENA_NEW(a, route, p->broker_count);
    for (int32_t i = 0; i < given.partition_count; i++) {
        if (given.leaders[i] < 0) continue;
        route *to = &r->routes[broker_index(p, given.leaders[i])];
        ARENA_PUSH(a, to->partitions, to->partition_count, i);
    }
    for (int i = 0; i < p->broker_count; i++) {
        route all = r->routes[i];
        if (all.partition_count)
            r->routes[r->count++] =
                (route){p->brokers[i], all.partitions, all.partition_count, .steered_weight = 1};
    }
    r->contenders = ARENA_NEW(a, contender, r->count);
    r->scratch = ARENA_ARRAY(a, double, SCRATCH_ARRAYS * r->count);
}

/* Brokers that stay keep their standing, and new ones begin with an even share. */
static void carry_over(const partitioner *p, const routing *before, routing *r)
{
    double sum = 0;
    for (int i = 0; i < r->count; i++) {
        int old = route_index(before, r->routes[i].broker->id);
        r->contenders[i].weight = old < 0 ? 1.0 / r->count : before->contenders[old].weight;
        r->routes[i].turn = old < 0 ? p->seed / (uint32_t)r->count : before->routes[old].turn;
        if (old >= 0) r->routes[i].steered_weight = before->routes[old].steered_weight;
        sum += r->contenders[i].weight;
    }
    for (int i = 0; i < r->count; i++) r->contenders[i].weight /= sum;
    for (uint32_t i = 0; r->count && i < p->seed % (uint32_t)r->count; i++)
        round_robin_pick(r->contenders, r->count);
    r->is_weighed = before->is_weighed;
}

static partitioner_topic *find_or_add_topic(partitioner *p, const char *name)
{
    for (int i = 0; i < p->topic_count; i++)
        if (strcmp(p->topics[i]->name, name) == 0) return p->topics[i];
    partitioner_topic *t = ARENA_NEW(&p->arena, partitioner_topic, 1);
    t->owner = p;
    t->name = arena_cstring(&p->arena, str_of(name));
    t->leaderless_turn = p->seed;
    t->steered_at_nanos = NEVER;
    ARENA_PUSH(&p->arena, p->topics, p->topic_count, t);
    return t;
}

typedef struct rerouting {
    partitioner *owner;
    topic_leaders given;
    partitioner_topic *topic;
    routing spare; /* half made, or else the one that was replaced */
} rerouting;

static weir_status reroute(void *context, weir_error *err)
{
    (void)err;
    rerouting *r = context;
    partitioner_topic *t = r->topic = find_or_add_topic(r->owner, r->given.topic);
    if (t->partition_count == r->given.partition_count &&
        memcmp(t->routing.leaders, r->given.leaders,
               sizeof(int32_t) * (size_t)r->given.partition_count) == 0)
        return WEIR_OK;
    make_routes(r->owner, r->given, &r->spare);
    carry_over(r->owner, &t->routing, &r->spare);
    routing before = t->routing;
    t->routing = r->spare;
    r->spare = before;
    t->partition_count = r->given.partition_count;
    t->chunk.route = -1; /* which ends it */
    return WEIR_OK;
}

weir_status partitioner_set_leaders(partitioner *p, topic_leaders given, partitioner_topic **out,
                                    weir_error *err)
{
    rerouting r = {p, given, NULL, {.arena = {.budget = p->arena.budget}}};
    pthread_mutex_lock(&p->lock);
    weir_status status = memory_guard(reroute, &r, err);
    pthread_mutex_unlock(&p->lock);
    arena_deinit(&r.spare.arena);
    *out = status == WEIR_OK ? r.topic : NULL;
    return status;
}

void partitioner_set_leader_count(partitioner *p, int32_t broker_id, int32_t count)
{
    pthread_mutex_lock(&p->lock);
    broker *b = find_broker(p, broker_id);
    if (b) b->leader_count = count;
    pthread_mutex_unlock(&p->lock);
}

/* ---- Choosing ---- */

/* The best broker is never behind itself, so one always stays in. */
static int64_t tolerated_delay_nanos(const partitioner *p, const routing *r)
{
    int64_t best_nanos = INT64_MAX;
    for (int i = 0; i < r->count; i++) {
        const broker *b = r->routes[i].broker;
        best_nanos = MIN(best_nanos, MAX(b->last_latency_nanos, broker_delay_nanos(p, b)));
    }
    return (p->config->strategy == WEIR_SMOOTH ? SMOOTH_GRACE_NANOS : GRACE_NANOS) +
           TOLERATED_SLOWNESS * best_nanos;
}

static turn take_turn(partitioner_topic *t, bool may_probe, int64_t now_nanos)
{
    partitioner *p = t->owner;
    routing *r = &t->routing;
    if (p->lease_start_nanos <= now_nanos - p->config->lease_ms * NANOS_PER_MS)
        partitioner_renew_lease(p, now_nanos);
    if (!r->count)
        return (turn){(int32_t)(t->leaderless_turn++ % (uint32_t)t->partition_count), -1};

    int64_t tolerated_nanos = tolerated_delay_nanos(p, r);
    route *probed = NULL;
    for (int i = 0; i < r->count; i++) {
        const broker *b = r->routes[i].broker;
        r->contenders[i].sits_out = broker_delay_nanos(p, b) > tolerated_nanos;
        if (may_probe && r->contenders[i].sits_out &&
            b->last_chunk_nanos <= now_nanos - PROBE_INTERVAL_NANOS)
            probed = &r->routes[i];
    }
    int picked = probed ? -1 : round_robin_pick(r->contenders, r->count);
    route *chosen = probed ? probed : &r->routes[picked];
    chosen->broker->last_chunk_nanos = now_nanos;
    if (chosen->broker->owes_since_nanos == NEVER) chosen->broker->owes_since_nanos = now_nanos;
    return (turn){chosen->partitions[chosen->turn++ % (uint32_t)chosen->partition_count], picked};
}

/* A chunk counts as more or less than the one turn that it took, by its size. Or else bursts that
 * come in step with the turns would all fall on one broker. */
static void charge_chunk(partitioner_topic *t)
{
    double bytes = (double)t->chunk_bytes, *usual = &t->usual_chunk_bytes;
    *usual = *usual > 0 ? *usual + (bytes - *usual) / CHUNKS_REMEMBERED : bytes;
    round_robin_charge(t->routing.contenders, t->routing.count, t->chunk.route, bytes / *usual - 1);
}

int32_t partitioner_choose_keyed(const partitioner_topic *t, str key)
{
    return murmur2_partition(key, atomic_load_explicit(&t->partition_count, memory_order_relaxed));
}

int32_t partitioner_choose(partitioner_topic *t, size_t record_bytes, int64_t now_nanos)
{
    partitioner *p = t->owner;
    pthread_mutex_lock(&p->lock);
    bool is_in_turn = t->chunk.route >= 0; /* if not, the chunk is one record */
    if (UNLIKELY(!is_in_turn || t->chunk_bytes >= p->config->chunk_bytes ||
                 now_nanos >= t->chunk_end_nanos)) {
        if (is_in_turn) charge_chunk(t);
        t->chunk = take_turn(t, true, now_nanos);
        t->chunk_bytes = 0;
        t->chunk_end_nanos = now_nanos + p->config->chunk_ms * NANOS_PER_MS;
    }
    t->chunk_bytes += (int64_t)MIN(MAX(record_bytes, 1), INT32_MAX);
    int32_t partition = t->chunk.partition;
    pthread_mutex_unlock(&p->lock);
    return partition;
}

partition_group partition_group_begin(partitioner_topic *t, int64_t now_nanos)
{
    pthread_mutex_lock(&t->owner->lock);
    int32_t partition = take_turn(t, false, now_nanos).partition;
    pthread_mutex_unlock(&t->owner->lock);
    return (partition_group){t, partition};
}

weir_status partition_group_choose(const partition_group *group, const partitioner_topic *t,
                                   int32_t *out, weir_error *err)
{
    if (t != group->topic)
        return refuse(err, NO_PLACE,
                      "a group keeps to one partition, so one that began on topic '%s' cannot go "
                      "on to topic '%s'",
                      group->topic->name, t->name);
    *out = group->partition;
    return WEIR_OK;
}

double partitioner_share(partitioner_topic *t, int32_t broker_id)
{
    pthread_mutex_lock(&t->owner->lock);
    int at = route_index(&t->routing, broker_id);
    double share = at < 0 ? 0 : t->routing.contenders[at].weight;
    pthread_mutex_unlock(&t->owner->lock);
    return share;
}

/* ---- Feedback ---- */

/* The broker has answered all that it was given by `sent_nanos`. */
static void settle(partitioner *p, broker *b, int64_t sent_nanos, int64_t now_nanos)
{
    p->heard_at_nanos = MAX(p->heard_at_nanos, now_nanos);
    if (sent_nanos + CLOCK_SLACK_NANOS >= b->last_chunk_nanos)
        b->owes_since_nanos = NEVER;
    else if (b->owes_since_nanos != NEVER)
        b->owes_since_nanos = MAX(b->owes_since_nanos, sent_nanos);
}

void partitioner_hear(partitioner *p, broker_answer answer)
{
    pthread_mutex_lock(&p->lock);
    broker *b = find_broker(p, answer.broker_id);
    if (b) {
        b->latency_sum_ms += (double)answer.latency_nanos * (1.0 / NANOS_PER_MS);
        b->answer_count++;
        b->answered_bytes += (int64_t)answer.bytes;
        b->last_latency_nanos = answer.latency_nanos;
        settle(p, b, answer.now_nanos - answer.latency_nanos, answer.now_nanos);
    }
    pthread_mutex_unlock(&p->lock);
}

void partitioner_hear_idle(partitioner *p, int32_t broker_id, int64_t now_nanos)
{
    pthread_mutex_lock(&p->lock);
    broker *b = find_broker(p, broker_id);
    if (b) settle(p, b, now_nanos, now_nanos);
    pthread_mutex_unlock(&p->lock);
}

void partitioner_set_metrics(partitioner *p, int32_t broker_id, const double *values,
                             int64_t now_nanos)
{
    pthread_mutex_lock(&p->lock);
    broker *b = find_broker(p, broker_id);
    for (int i = 0; b && i < p->config->query.metric_count; i++)
        if (!isnan(values[i])) b->metrics[i] = (metric_reading){values[i], now_nanos};
    pthread_mutex_unlock(&p->lock);
}
