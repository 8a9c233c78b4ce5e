/* The partitioner's methods. weir.LoadAwarePartitioner makes one call at a time. */
#include <math.h>

#include "base/clock.h"
#include "calls.h"
#include "partition/request_counts.h"
#include "partition/scraper.h"

#define PREFIX "partitioner."

typedef struct placement {
    owned memory;
    const partitioner_config *config;
    partitioner *partitioner;
    arena scratch;

    /* Of the call that is under way. */
    call call;
    jobject costs;
} placement;

typedef struct java_cost {
    placement *owner;
    jint index;
} java_cost;

/* The partitioner holds its lock, so this must not unwind. */
static double ask_cost(void *context, const char *topic, const weir_broker_load *broker)
{
    const java_cost *function = context;
    JNIEnv *env = function->owner->call.env;
    if ((*env)->ExceptionCheck(env)) return NAN;
    jbyteArray name = jni_array(env, str_of(topic));
    if (!name) return NAN;
    double cost =
        (*env)->CallDoubleMethod(env, function->owner->costs, callbacks.cost, function->index, name,
                                 broker->broker_id, broker->latency_ms, broker->bytes_per_second);
    (*env)->DeleteLocalRef(env, name);
    return (*env)->ExceptionCheck(env) ? NAN : cost;
}

/* ---- Making one ---- */

typedef struct placing {
    call call;
    weir_strategy strategy;
    jobjectArray settings, functions;
    uint32_t seed;
} placing;

static const char *text_at(call c, jobjectArray texts, jsize index, arena *a)
{
    jbyteArray item = (*c.env)->GetObjectArrayElement(c.env, texts, index);
    const char *text = jni_text(c, item, a).data;
    (*c.env)->DeleteLocalRef(c.env, item);
    return text;
}

static weir_status make(void *made, void *context, weir_error *err)
{
    (void)err;
    placement *p = made;
    const placing *given = context;
    call c = given->call;
    arena *a = &p->memory.arena;
    jsize function_count = (*c.env)->GetArrayLength(c.env, given->functions);
    weir_cost *functions = ARENA_ARRAY(a, weir_cost, function_count);
    for (jsize i = 0; i < function_count; i++)
        functions[i] = (weir_cost){text_at(c, given->functions, i, a), ask_cost,
                                   arena_copy(a, &(java_cost){p, i}, sizeof(java_cost))};
    partitioner_choices choices = {given->strategy, .prefix = PREFIX, .functions = functions,
                                   .function_count = (size_t)function_count, .reads_jmx = true};
    for (jsize i = 0; i < (*c.env)->GetArrayLength(c.env, given->settings); i += 2) {
        option setting = {.key = text_at(c, given->settings, i, a),
                          .value = text_at(c, given->settings, i + 1, a)};
        ARENA_PUSH(a, choices.options.items, choices.options.count, setting);
    }
    diagnostics found = {.arena = a};
    p->config = partitioner_config_read(a, &choices, &found);
    jni_report(c, &found);
    p->partitioner = partitioner_new(a, p->config, given->seed);
    arena_adopt(a, &p->scratch);
    return WEIR_OK;
}

NATIVE(jlong, newPartitioner, jboolean is_smooth, jobjectArray settings, jobjectArray functions,
       jint seed)
{
    placing given = {THIS_CALL, is_smooth ? WEIR_SMOOTH : WEIR_STRICT_COST, settings, functions,
                     (uint32_t)seed};
    return jni_make(THIS_CALL, sizeof(placement), make, &given);
}

/* Notes the call, for the cost functions and warnings that it may lead to. */
static placement *enter(call c, jlong handle, jobject costs)
{
    placement *p = object_of(handle);
    p->call = c;
    p->costs = costs;
    return p;
}

/* ---- The cluster ---- */

typedef struct routing {
    placement *placement;
    jbyteArray name;
    jintArray leaders;
    partitioner_topic *topic;
} routing;

static weir_status route(void *context, weir_error *err)
{
    routing *r = context;
    placement *p = r->placement;
    JNIEnv *env = p->call.env;
    arena_reset(&p->scratch);
    jsize count = (*env)->GetArrayLength(env, r->leaders);
    jint *leaders = ARENA_ARRAY(&p->scratch, jint, count);
    (*env)->GetIntArrayRegion(env, r->leaders, 0, count, leaders);
    topic_leaders given = {jni_text(p->call, r->name, &p->scratch).data, leaders, count};
    return partitioner_set_leaders(p->partitioner, given, &r->topic, err);
}

NATIVE(jlong, setLeaders, jlong handle, jbyteArray topic, jintArray leaders)
{
    routing r = {enter(THIS_CALL, handle, NULL), topic, leaders, NULL};
    jni_run(THIS_CALL, route, &r);
    return handle_of(r.topic);
}

NATIVE(void, setLeaderCount, jlong handle, jint broker, jint count)
{
    partitioner_set_leader_count(((placement *)object_of(handle))->partitioner, broker, count);
}

/* ---- Choosing ---- */

NATIVE(jint, chooseKeyed, jlong topic, jbyteArray key)
{
    jsize size = (*env)->GetArrayLength(env, key);
    char *bytes = (*env)->GetPrimitiveArrayCritical(env, key, NULL);
    if (!bytes) return 0; /* an exception is pending */
    int32_t partition = partitioner_choose_keyed(object_of(topic), (str){bytes, (size_t)size});
    (*env)->ReleasePrimitiveArrayCritical(env, key, bytes, JNI_ABORT);
    return partition;
}

NATIVE(jint, choose, jlong handle, jobject costs, jlong topic, jint size)
{
    enter(THIS_CALL, handle, costs);
    return partitioner_choose(object_of(topic), (size_t)size, monotonic_nanos());
}

NATIVE(jint, beginGroup, jlong handle, jobject costs, jlong topic)
{
    enter(THIS_CALL, handle, costs);
    return partition_group_begin(object_of(topic), monotonic_nanos()).partition;
}

/* ---- The producer's own metrics ---- */

typedef struct watched {
    owned memory;
    request_watch watch;
} watched;

static weir_status make_watch(void *made, void *context, weir_error *err)
{
    (void)err;
    ((watched *)made)->watch = *(request_watch *)context;
    return WEIR_OK;
}

NATIVE(jlong, newWatch, jint broker, jint most_in_flight)
{
    request_watch watch = {.broker_id = broker, .most_in_flight = most_in_flight};
    return jni_make(THIS_CALL, sizeof(watched), make_watch, &watch);
}

NATIVE(void, readCounts, jlong handle, jlong watch, jlong requests, jlong responses, jlong bytes,
       jdouble latency_ms)
{
    request_watch_read(&((watched *)object_of(watch))->watch,
                       ((placement *)object_of(handle))->partitioner,
                       (request_counts){requests, responses, bytes, latency_ms}, monotonic_nanos());
}

NATIVE(void, hearIdle, jlong handle, jint broker)
{
    partitioner_hear_idle(((placement *)object_of(handle))->partitioner, broker, monotonic_nanos());
}

/* ---- The brokers' metrics ---- */

typedef struct scraped {
    owned memory;
    scraper *scraper;
} scraped;

typedef struct scraping {
    placement *placement;
    jint broker;
    jbyteArray host;
    jobjectArray request; /* for the URL, the JSON, the user and the password */
} scraping;

static void pass_on(void *context, const char *message)
{
    jni_warn(((placement *)context)->call, message);
}

static weir_status make_scraper(void *made, void *context, weir_error *err)
{
    (void)err;
    scraped *s = made;
    const scraping *given = context;
    placement *p = given->placement;
    arena *a = &s->memory.arena;
    scraper_setup setup = {p->partitioner,
                           p->config,
                           {pass_on, p},
                           given->broker,
                           jni_text(p->call, given->host, a).data};
    if (!p->config->query.metric_count || !(s->scraper = scraper_new(a, &setup))) return WEIR_OK;
    http_request request = scraper_request(s->scraper);
    const char *parts[] = {request.url, arena_cstring(a, request.body), p->config->http.user,
                           p->config->http.password};
    for (jsize i = 0; i < (jsize)COUNT_OF(parts); i++)
        if (parts[i])
            (*p->call.env)
                ->SetObjectArrayElement(p->call.env, given->request, i,
                                        jni_bytes(p->call, str_of(parts[i])));
    return WEIR_OK;
}

NATIVE(jlong, newScraper, jlong handle, jint broker, jbyteArray host, jobjectArray request)
{
    scraping given = {enter(THIS_CALL, handle, NULL), broker, host, request};
    return jni_make(THIS_CALL, sizeof(scraped), make_scraper, &given);
}

NATIVE(jlong, metricsTimeoutMillis, jlong handle)
{
    return ((placement *)object_of(handle))->config->http.timeout_ms;
}

typedef struct replying {
    placement *placement;
    scraper *scraper;
    jbyteArray reply, failure;
    int64_t began_nanos, pause_ms;
} replying;

static weir_status take_reply(void *context, weir_error *err)
{
    (void)err;
    replying *r = context;
    placement *p = r->placement;
    arena_reset(&p->scratch);
    r->pause_ms = scraper_take(r->scraper, jni_text(p->call, r->reply, &p->scratch),
                               jni_text(p->call, r->failure, &p->scratch).data, r->began_nanos);
    return WEIR_OK;
}

NATIVE(jlong, takeReply, jlong handle, jlong scraper, jbyteArray reply, jbyteArray failure,
       jlong took_nanos)
{
    replying r = {enter(THIS_CALL, handle, NULL), ((scraped *)object_of(scraper))->scraper, reply,
                  failure, .began_nanos = monotonic_nanos() - took_nanos};
    jni_run(THIS_CALL, take_reply, &r);
    return r.pause_ms;
}
