/* The calls of weir_partitioner.h. They are a library of their own, and the only code that links
 * with librdkafka. */
#include <stdlib.h>

#include "base/clock.h"
#include "partition/cluster_watch.h"
#include "partition/statistics.h"

#define LINKED_FUNCTION(prefix, name) prefix##name,

struct weir_partitioner {
    memory budget;
    arena arena;
    cluster_watch *watch;
    statistics_reader statistics;
};

typedef struct making {
    weir_partitioner *made;
    rd_kafka_t *producer;
    weir_partitioner_options options;
} making;

static weir_status copy_choices(arena *a, const weir_partitioner_options *given,
                                partitioner_choices *out, weir_error *err)
{
    if (given->strategy != WEIR_STRICT_COST && given->strategy != WEIR_SMOOTH)
        return refuse(err, NO_PLACE, "there is no strategy %d", (int)given->strategy);
    weir_cost *functions = ARENA_ARRAY(a, weir_cost, given->cost_count);
    for (size_t i = 0; i < given->cost_count; i++) {
        functions[i] = given->costs[i];
        if (!functions[i].name || !functions[i].cost)
            return refuse(err, NO_PLACE, "a cost needs a name and a function");
        functions[i].name = arena_cstring(a, str_of(functions[i].name));
    }
    *out = (partitioner_choices){given->strategy, .prefix = "", .functions = functions,
                                 .function_count = given->cost_count};
    for (const char *const *pair = given->settings; pair && pair[0]; pair += 2) {
        if (!pair[1]) return refuse(err, NO_PLACE, "'%s' has no value", pair[0]);
        option copy = {.key = arena_cstring(a, str_of(pair[0])),
                       .value = arena_cstring(a, str_of(pair[1]))};
        ARENA_PUSH(a, out->options.items, out->options.count, copy);
    }
    return WEIR_OK;
}

static weir_status make(void *context, weir_error *err)
{
    const making *m = context;
    arena *a = &m->made->arena;
    if (!m->producer || rd_kafka_type(m->producer) != RD_KAFKA_PRODUCER)
        return refuse(err, NO_PLACE, "a partitioner needs a producer");
    partitioner_choices choices;
    TRY(copy_choices(a, &m->options, &choices, err));
    diagnostics found = {.arena = a};
    watch_setup setup = {{WATCH_FUNCTIONS(LINKED_FUNCTION)},
                         m->producer,
                         partitioner_config_read(a, &choices, &found),
                         {m->options.warn, m->options.context}};
    for (int i = 0; i < found.count; i++) {
        if (found.items[i].code != WEIR_OK) return (*err = found.items[i]).code;
        notify(&setup.notifier, "%s", found.items[i].message);
    }
    return cluster_watch_new(a, &setup, &m->made->watch, err);
}

weir_status weir_partitioner_new(rd_kafka_t *producer, const weir_partitioner_options *options,
                                 weir_partitioner **out, weir_error *err)
{
    weir_error unwanted;
    if (!err) err = &unwanted;
    *out = NULL;
    weir_partitioner *made = calloc(1, sizeof *made);
    if (!made) return fail(err, WEIR_NOMEM, "out of memory");
    made->arena.budget = &made->budget;
    made->statistics.arena = &made->arena;
    weir_status status = memory_guard(
        make, &(making){made, producer, options ? *options : (weir_partitioner_options){0}}, err);
    if (status == WEIR_OK)
        *out = made;
    else
        weir_partitioner_free(made);
    return status;
}

void weir_partitioner_free(weir_partitioner *p)
{
    if (p) arena_deinit(&p->arena);
    free(p);
}

weir_status weir_partitioner_topic(weir_partitioner *p, const char *name, int timeout_ms,
                                   weir_topic **out, weir_error *err)
{
    return cluster_watch_topic(p->watch, name, timeout_ms, out, err ? err : &(weir_error){0});
}

int32_t weir_topic_choose(weir_topic *topic, const void *key, size_t key_bytes, size_t value_bytes)
{
    if (key) return partitioner_choose_keyed(topic, (str){key, key_bytes});
    return partitioner_choose(topic, value_bytes, monotonic_nanos());
}

double weir_topic_share(weir_topic *topic, int32_t broker_id)
{
    return partitioner_share(topic, broker_id);
}

void weir_partitioner_delivered(weir_partitioner *p, const rd_kafka_message_t *report)
{
    cluster_watch_delivered(p->watch, report);
}

weir_status weir_partitioner_statistics(weir_partitioner *p, const char *json, size_t size_bytes,
                                        weir_error *err)
{
    return statistics_read(&p->statistics, cluster_watch_partitioner(p->watch),
                           (str){json, size_bytes}, monotonic_nanos(),
                           err ? err : &(weir_error){0});
}

weir_status weir_topic_group_begin(weir_topic *topic, weir_topic_group **out, weir_error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return fail(err ? err : &(weir_error){0}, WEIR_NOMEM, "out of memory");
    **out = partition_group_begin(topic, monotonic_nanos());
    return WEIR_OK;
}

weir_status weir_topic_group_choose(const weir_topic_group *group, const weir_topic *topic,
                                    int32_t *partition, weir_error *err)
{
    weir_error unwanted;
    return partition_group_choose(group, topic, partition, err ? err : &unwanted);
}

void weir_topic_group_end(weir_topic_group *group)
{
    free(group);
}
