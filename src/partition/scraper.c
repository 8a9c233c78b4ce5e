#include "partition/scraper.h"

#include <ctype.h>
#include <math.h>

#include "base/calendar.h"
#include "base/chore.h"
#include "base/clock.h"

struct scraper {
    scraper_setup setup;
    http_request request;
    str reply;
    arena scratch;
    metric_sample before, latest;
    double *values;
    bool is_failing;

    /* If it has a thread. */
    http_client *client;
    chore chore;
    atomic_bool stops;
};

/* The host's name comes from the cluster, so it must not be able to change the rest of the URL. */
static void append_host(buffer *url, const char *host)
{
    bool is_ipv6 = strchr(host, ':') && !host[strspn(host, "0123456789abcdefABCDEF:.")];
    if (is_ipv6) return buffer_printf(url, "[%s]", host);
    for (; *host; host++) {
        bool is_plain = isalnum((unsigned char)*host) || char_is_one_of(*host, ".-_");
        buffer_printf(url, is_plain ? "%c" : "%%%02X", (unsigned char)*host);
    }
}

/* NULL if the broker has none. */
static const char *url_of(arena *a, const scraper_setup *setup)
{
    const char *pattern = setup->config->url;
    for (int i = 0; i < setup->config->url_count; i++)
        if (setup->config->urls[i].broker_id == setup->broker_id)
            pattern = setup->config->urls[i].url;
    if (!pattern) return NULL;
    buffer *url = buffer_new_in(a);
    for (str rest = str_of(pattern); rest.size;) {
        size_t taken = 1;
        if (str_starts_with(rest, STR("{host}"))) {
            append_host(url, setup->host);
            taken = strlen("{host}");
        } else if (str_starts_with(rest, STR("{id}"))) {
            buffer_printf(url, "%d", setup->broker_id);
            taken = strlen("{id}");
        } else {
            buffer_append_char(url, *rest.data);
        }
        rest = str_slice(rest, taken, rest.size);
    }
    return arena_cstring(a, buffer_str(url));
}

/* Passes on what there is, and fails if that is not all. */
static weir_status read_reply(void *context, weir_error *err)
{
    scraper *s = context;
    const metric_query *query = &s->setup.config->query;
    metric_sample fresh = {s->before.numbers, monotonic_nanos()};
    TRY(query->agent->read_reply(query, s->reply, &s->scratch, fresh.numbers, err));
    s->before = s->latest;
    s->latest = fresh;
    for (int i = 0; i < query->metric_count; i++)
        s->values[i] = metric_value(&query->metrics[i], s->before, s->latest);
    partitioner_set_metrics(s->setup.partitioner, s->setup.broker_id, s->values, fresh.at_nanos);

    for (int i = 0; i < query->metric_count; i++) {
        const metric *m = &query->metrics[i];
        if (isnan(m->shape == METRIC_RATE ? fresh.numbers[m->series] : s->values[i]))
            return fail(err, WEIR_IO, "the agent has no number for %s, which is %s", m->name,
                        m->written);
    }
    return WEIR_OK;
}

int64_t scraper_take(scraper *s, str reply, const char *failure, int64_t began_nanos)
{
    weir_error err;
    s->reply = reply;
    if (!failure && memory_guard(read_reply, s, &err) != WEIR_OK) failure = err.message;
    arena_deinit(&s->scratch);
    if (failure && !s->is_failing && !s->stops) {
        notify(&s->setup.notifier,
               "cannot read broker %d's metrics: %s. Until it can, the partitioner goes by what "
               "is left, or else by latency",
               s->setup.broker_id, failure);
    }
    if (!failure && s->is_failing)
        notify(&s->setup.notifier, "broker %d's metrics can be read again", s->setup.broker_id);
    s->is_failing = failure;
    /* A slow agent is left alone for half of the time. */
    int64_t took_ms = (monotonic_nanos() - began_nanos) / NANOS_PER_MS;
    return MAX(s->setup.config->metrics_interval_ms - took_ms, took_ms);
}

static double *unknown_numbers(arena *a, int count)
{
    double *numbers = ARENA_ARRAY(a, double, count);
    for (int i = 0; i < count; i++) numbers[i] = NAN;
    return numbers;
}

scraper *scraper_new(arena *a, const scraper_setup *setup)
{
    const metric_query *query = &setup->config->query;
    scraper *s = ARENA_NEW(a, scraper, 1);
    s->setup = *setup;
    if (!(s->request.url = url_of(a, setup))) {
        notify(&setup->notifier,
               "no URL is set for broker %d's metrics, so the partitioner does without the "
               "brokers' metrics",
               setup->broker_id);
        return NULL;
    }
    if (query->agent->write_request) {
        buffer *body = buffer_new_in(a);
        query->agent->write_request(query, body);
        s->request.content_type = "application/json";
        s->request.body = buffer_str(body);
    }
    s->scratch.budget = a->budget;
    s->before.numbers = unknown_numbers(a, query->series_count);
    s->latest.numbers = unknown_numbers(a, query->series_count);
    s->values = unknown_numbers(a, query->metric_count);
    return s;
}

http_request scraper_request(const scraper *s)
{
    return s->request;
}

/* ---- Over HTTP ---- */

static weir_status fetch(void *context, weir_error *err)
{
    scraper *s = context;
    http_reply reply;
    TRY(http_send(s->client, s->request, &reply, err));
    if (reply.status != 200)
        return fail(err, WEIR_IO, "the agent answered with the HTTP status %d", reply.status);
    s->reply = reply.body;
    return WEIR_OK;
}

static int64_t scrape(void *context)
{
    scraper *s = context;
    int64_t began_nanos = monotonic_nanos();
    weir_error err;
    bool fails = memory_guard(fetch, s, &err) != WEIR_OK;
    return scraper_take(s, s->reply, fails ? err.message : NULL, began_nanos);
}

static void stop(void *object)
{
    scraper *s = object;
    s->stops = true;
    http_client_cancel(s->client);
    chore_stop(&s->chore);
}

weir_status scraper_start(arena *a, const scraper_setup *setup, weir_error *err)
{
    scraper *s = scraper_new(a, setup);
    if (!s) return WEIR_OK;
    TRY(http_client_new(a, &setup->config->http, &s->client, err));
    arena_defer(a, stop, s);
    return chore_start(&s->chore, scrape, s, err);
}
