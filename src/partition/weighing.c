/* The two strategies: how what is known of the brokers becomes their shares of a topic. */
#include <math.h>

#include "partition/formulas.h"
#include "partition/state.h"

#define LEAST_FRESH_MS 10000

/* Sending less to a dear broker makes it cheap, so shares that followed the costs at once would
 * swing from lease to lease. They go this part of the way. */
#define FOLLOWING 0.5

/* No cost is allowed so large that its square is infinite. */
#define LARGEST_COST 1e100

typedef struct weighing {
    const partitioner *owner;
    partitioner_topic *topic;
    routing *routing;
    int count;
    int64_t now_nanos;
    double *free_scratch;
} weighing;

static double *take_zeroes(weighing *w)
{
    w->free_scratch += w->count;
    assert(w->free_scratch <= w->routing->scratch + SCRATCH_ARRAYS * w->count);
    return memset(w->free_scratch - w->count, 0, sizeof(double) * (size_t)w->count);
}

/* ---- The brokers' metrics ---- */

/* False if any broker's is missing or stale, as the others then have nothing to be compared with.
 */
static bool read_metric(const weighing *w, int metric, double *values)
{
    int64_t fresh_ms = MAX(LEAST_FRESH_MS, 3 * w->owner->config->metrics_interval_ms);
    for (int i = 0; i < w->count; i++) {
        metric_reading reading = w->routing->routes[i].broker->metrics[metric];
        if (reading.at_nanos < w->now_nanos - fresh_ms * NANOS_PER_MS) return false;
        values[i] = fmin(fmax(reading.value, -LARGEST_COST), LARGEST_COST);
    }
    return true;
}

/* Only the bytes in are a must; another kind that is missing counts as equal everywhere. */
static bool score_loads(weighing *w, broker_loads *loads, double *scores)
{
    loads->count = w->count;
    for (int kind = 0; kind < LOAD_KINDS; kind++) {
        double *values = take_zeroes(w);
        loads->of_kind[kind] = values;
        if (read_metric(w, kind, values)) continue;
        if (kind == LOAD_BYTES_IN) return false;
        memset(values, 0, sizeof(double) * (size_t)w->count);
    }
    double importance[LOAD_KINDS];
    load_importance(loads, importance);
    load_scores(loads, importance, scores);
    return true;
}

/* ---- strict-cost ---- */

static double client_cost(const weighing *w, const cost_term *term, const broker *b)
{
    double delay_ms = (double)broker_delay_nanos(w->owner, b) / NANOS_PER_MS;
    weir_broker_load load = {b->id, delay_ms > b->latency_ms ? delay_ms : b->latency_ms,
                             b->bytes_per_second};
    switch (term->kind) {
    case COST_LATENCY: return load.latency_ms;
    case COST_THROUGHPUT: return load.bytes_per_second;
    case COST_LEADERS: return b->leader_count;
    default: return term->function->cost(term->function->context, w->topic->name, &load);
    }
}

/* False if the costs are not known. A broker whose own alone is unknown gets the highest. */
static bool read_costs(weighing w, const cost_term *term, double *costs)
{
    if (term->kind == COST_METRIC) return read_metric(&w, term->metric, costs);
    if (term->kind == COST_INTEGRATED) return score_loads(&w, &(broker_loads){0}, costs);
    double highest = NAN;
    for (int i = 0; i < w.count; i++) {
        double cost = client_cost(&w, term, w.routing->routes[i].broker);
        costs[i] = isnan(cost) ? cost : fmin(fmax(cost, -LARGEST_COST), LARGEST_COST);
        highest = fmax(highest, costs[i]);
    }
    for (int i = 0; i < w.count; i++) costs[i] = fmin(costs[i], highest);
    return !isnan(highest);
}

/* One cost is taken as it is. Several have different units, and meet as T-scores. */
static bool weigh_by_cost(weighing w, const cost_term *terms, int term_count, double *weights)
{
    double *costs = take_zeroes(&w), *sums = take_zeroes(&w);
    int known = 0;
    for (int i = 0; i < term_count; i++) {
        if (!read_costs(w, &terms[i], costs)) continue;
        add_t_scores(costs, w.count, terms[i].weight, sums);
        memcpy(weights, costs, sizeof(double) * (size_t)w.count);
        known++;
    }
    if (!known) return false;
    if (known > 1) {
        memset(weights, 0, sizeof(double) * (size_t)w.count);
        add_t_scores(sums, w.count, 1, weights);
    }
    costs_to_weights(weights, w.count);
    return true;
}

/* ---- smooth ---- */

static bool steer(weighing w, double *weights)
{
    broker_loads loads;
    double *scores = take_zeroes(&w);
    if (!score_loads(&w, &loads, scores)) return false;
    route *routes = w.routing->routes;
    int64_t oldest_nanos = INT64_MAX, newest_nanos = NEVER;
    for (int i = 0; i < w.count; i++) {
        weights[i] = routes[i].steered_weight;
        oldest_nanos = MIN(oldest_nanos, routes[i].broker->metrics[LOAD_BYTES_IN].at_nanos);
        newest_nanos = MAX(newest_nanos, routes[i].broker->metrics[LOAD_BYTES_IN].at_nanos);
    }
    if (oldest_nanos <= w.topic->steered_at_nanos) return true; /* these loads have been acted on */
    w.topic->steered_at_nanos = newest_nanos;
    steer_weights(scores, w.count, load_unevenness(&loads), weights);
    rescale_weights(weights, w.count);
    for (int i = 0; i < w.count; i++) routes[i].steered_weight = weights[i];
    return true;
}

/* ---- Leases ---- */

static void weigh(const partitioner *p, partitioner_topic *t, int64_t now_nanos)
{
    static const cost_term LATENCY = {COST_LATENCY, .weight = 1};
    routing *r = &t->routing;
    weighing w = {p, t, r, r->count, now_nanos, r->scratch};
    double *weights = take_zeroes(&w);
    bool is_steered = p->config->strategy == WEIR_SMOOTH && steer(w, weights);
    if (!is_steered && !weigh_by_cost(w, p->config->costs, p->config->cost_count, weights) &&
        !weigh_by_cost(w, &LATENCY, 1, weights))
        return;
    weights_to_shares(weights, r->count);
    double following = r->is_weighed && !is_steered ? FOLLOWING : 1;
    for (int i = 0; i < r->count; i++)
        r->contenders[i].weight =
            following * weights[i] + (1 - following) * r->contenders[i].weight;
    r->is_weighed = true;
}

void partitioner_renew_lease(partitioner *p, int64_t now_nanos)
{
    for (int i = 0; i < p->broker_count; i++) {
        broker *b = p->brokers[i];
        if (b->answer_count) b->latency_ms = b->latency_sum_ms / (double)b->answer_count;
        if (p->lease_start_nanos != NEVER)
            b->bytes_per_second =
                (double)b->answered_bytes * 1e9 / (double)(now_nanos - p->lease_start_nanos);
        b->latency_sum_ms = 0;
        b->answer_count = b->answered_bytes = 0;
    }
    p->lease_start_nanos = now_nanos;
    for (int i = 0; i < p->topic_count; i++)
        if (p->topics[i]->routing.count) weigh(p, p->topics[i], now_nanos);
}
