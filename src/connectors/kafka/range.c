/* Every start and end becomes a number when the job first opens, so that a restart cannot move it.
 */
#include "connectors/kafka/range.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define LONGEST_TOPIC_NAME 249

/* ---- Options ---- */

static bool is_topic_name(str name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && !char_is_one_of(name.data[i], "._-"))
            return false;
    return name.size && name.size <= LONGEST_TOPIC_NAME;
}

static void add_topics(const connector_request *request, const option *listed, topic_choice *out)
{
    for (const char *at = listed->value; *at || !out->count;) {
        size_t size = strcspn(at, ";");
        const char *name = arena_cstring(request->arena, str_trim((str){at, size}));
        at += size + (at[size] == ';');
        if (!is_topic_name(str_of(name)))
            diagnostics_refuse(
                request->found, listed->value_at,
                "'%s' cannot be a topic's name; separate names with ';', or use 'topic-pattern'",
                name);
        if (!kafka_topic_is_chosen(out, NULL, name))
            ARENA_PUSH(request->arena, out->names, out->count, name);
    }
}

topic_choice kafka_topics_of(const connector_request *request)
{
    const option *pattern = connector_option(request, "topic-pattern");
    const option *listed =
        pattern ? connector_option(request, "topic") : connector_require(request, "topic");
    topic_choice out = {.text = pattern ? pattern->value : listed ? listed->value : ""};
    if (listed && pattern)
        diagnostics_refuse(request->found, pattern->key_at,
                           "give 'topic' or 'topic-pattern', not both");
    else if (listed)
        add_topics(request, listed, &out);
    else
        out.pattern = connector_pattern(request, pattern);
    return out;
}

bool kafka_topic_is_chosen(const topic_choice *topics, regex_matcher *matcher, const char *name)
{
    for (int i = 0; i < topics->count; i++)
        if (strcmp(topics->names[i], name) == 0) return true;
    return topics->pattern && regex_find(matcher, topics->pattern, str_of(name)) == REGEX_FOUND;
}

/* Passes `word`, a colon and a number. */
static bool take_number(const char **at, const char *word, int64_t *number)
{
    *at += strspn(*at, " ,;");
    if (!str_starts_with(str_of(*at), str_of(word))) return false;
    char *end;
    *number = strtoll(*at + strlen(word), &end, 10);
    bool has_digits = end > *at + strlen(word);
    *at = end;
    return has_digits && *number >= 0;
}

static void read_listed(const connector_request *request, const option *listed, offset_rule *out)
{
    for (const char *at = listed->value; at[strspn(at, " ;")] || !out->listed_count;) {
        int64_t partition, offset;
        if (!take_number(&at, "partition:", &partition) || !take_number(&at, "offset:", &offset) ||
            partition > INT32_MAX) {
            diagnostics_refuse(
                request->found, listed->value_at,
                "'%s' takes a list like 'partition:0,offset:42;partition:1,offset:300'",
                listed->key);
            return;
        }
        ARENA_PUSH(request->arena, out->listed, out->listed_count,
                   (kafka_position){NULL, (int32_t)partition, offset});
    }
}

/* `stem` is "scan.startup" or "scan.bounded". */
static offset_rule read_rule(const connector_request *request, const char *stem,
                             const char *choices, offset_mode usual, const topic_choice *topics)
{
    arena *a = request->arena;
    struct chosen {
        int mode;
        int64_t time_ms;
    } chosen = {.mode = (int)usual};
    const option_spec specs[] = {{arena_printf(a, "%s.mode", stem), OPTION_CHOICE,
                                  offsetof(struct chosen, mode), .choices = choices},
                                 {arena_printf(a, "%s.timestamp-millis", stem), OPTION_INT,
                                  .offset = offsetof(struct chosen, time_ms)},
                                 {0}};
    option_apply_all(specs, request->table->options, &chosen, request->found);
    offset_rule rule = {(offset_mode)chosen.mode, .time_ms = chosen.time_ms};
    if (rule.mode == OFFSETS_AT_TIME) connector_require(request, specs[1].key);
    if (rule.mode != OFFSETS_LISTED) return rule;
    const option *listed = connector_require(request, arena_printf(a, "%s.specific-offsets", stem));
    if (listed) read_listed(request, listed, &rule);
    if (listed && topics->count != 1)
        diagnostics_refuse(request->found, listed->key_at, "'%s' goes with a single topic",
                           listed->key);
    return rule;
}

static offset_mode read_reset(const connector_request *request, const option *reset)
{
    static const char *const NAMES[] = {[OFFSETS_NONE] = " none error ",
                                        [OFFSETS_EARLIEST] = " earliest smallest beginning ",
                                        [OFFSETS_LATEST] = " latest largest end "};
    if (!reset) return OFFSETS_NONE;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcasestr(NAMES[i], arena_printf(request->arena, " %s ", reset->value)))
            return (offset_mode)i;
    diagnostics_refuse(request->found, reset->value_at, "'%s' takes earliest, latest or none",
                       reset->key);
    return OFFSETS_NONE;
}

source_range kafka_range_of(const connector_request *request, const kafka_properties *properties,
                            bool is_upsert)
{
#define MODES "unbounded|earliest-offset|latest-offset|group-offsets|timestamp|specific-offsets"
    source_range r = {kafka_topics_of(request),
                      .without_commit = read_reset(request, properties->offset_reset)};
    r.start = read_rule(request, "scan.startup", MODES,
                        is_upsert ? OFFSETS_EARLIEST : OFFSETS_OF_GROUP, &r.topics);
    r.end = read_rule(request, "scan.bounded", MODES, OFFSETS_NONE, &r.topics);
    place at = request->table->at;
    if (r.start.mode == OFFSETS_NONE || r.end.mode == OFFSETS_EARLIEST)
        diagnostics_refuse(request->found, at,
                           "'unbounded' is only for 'scan.bounded.mode', and 'earliest-offset' "
                           "only for 'scan.startup.mode'");
    if (!properties->group && (r.start.mode == OFFSETS_OF_GROUP || r.end.mode == OFFSETS_OF_GROUP))
        diagnostics_refuse(request->found, at,
                           "'%s' reads by its group's offsets, so it needs 'properties.group.id'; "
                           "or set 'scan.startup.mode' to 'earliest-offset' or 'latest-offset'",
                           request->table->name);
    return r;
}

/* ---- Asking the brokers ---- */

weir_status kafka_list_topics(arena *a, kafka_client *c, const topic_choice *topics, buffer *out,
                              weir_error *err)
{
    for (int i = 0; i < topics->count; i++)
        *BUFFER_PUSH(out, topic_facts) = (topic_facts){.name = topics->names[i]};
    return topics->pattern ? kafka_match_topics(a, c, topics->pattern, out, err) : WEIR_OK;
}

weir_status kafka_list_partitions(arena *a, kafka_client *c, const topic_choice *topics,
                                  buffer *out, weir_error *err)
{
    buffer *found = buffer_new_in(a);
    if (topics->pattern) TRY(kafka_match_topics(a, c, topics->pattern, found, err));
    for (int i = 0; i < topics->count; i++)
        TRY(kafka_require_topic(c, topics->names[i], BUFFER_PUSH(found, topic_facts), err));
    for (size_t i = 0; i < BUFFER_COUNT(found, topic_facts); i++) {
        topic_facts t = BUFFER_ITEMS(found, topic_facts)[i];
        for (int32_t partition = 0; partition < t.partition_count; partition++)
            *BUFFER_PUSH(out, kafka_position) = (kafka_position){t.name, partition, NO_OFFSET};
    }
    return WEIR_OK;
}

/* The positions may be those of one slot of a group. */
static weir_status apply_listed(kafka_client *c, const offset_rule *rule, kafka_position *positions,
                                int count, weir_error *err)
{
    if (!rule->listed_count || !count) return WEIR_OK;
    topic_facts topic;
    TRY(kafka_require_topic(c, positions->topic, &topic, err));
    for (const kafka_position *p = rule->listed; p < rule->listed + rule->listed_count; p++) {
        if (p->partition >= topic.partition_count)
            return refuse(err, NO_PLACE,
                          "an offset is given for partition %" PRId32 ", but '%s' has only %d",
                          p->partition, topic.name, topic.partition_count);
        for (int i = 0; i < count; i++)
            if (positions[i].partition == p->partition) positions[i].offset = p->offset;
    }
    return WEIR_OK;
}

/* Gives those that have no offset yet the one that `mode` finds. */
static weir_status fill_in(arena *a, kafka_client *c, offset_mode mode, int64_t time_ms,
                           kafka_position *positions, int count, weir_error *err)
{
    if (!count) return WEIR_OK;
    kafka_position *found = arena_copy(a, positions, sizeof *positions * (size_t)count);
    int64_t when = mode == OFFSETS_EARLIEST ? RD_KAFKA_OFFSET_BEGINNING
                   : mode == OFFSETS_LATEST ? RD_KAFKA_OFFSET_END
                                            : time_ms;
    TRY(kafka_find_offsets(a, c, when, found, count, err));
    for (int i = 0; i < count; i++)
        if (positions[i].offset == NO_OFFSET) positions[i].offset = found[i].offset;
    return WEIR_OK;
}

static const kafka_position *first_without_offset(const kafka_position *positions, int count)
{
    for (int i = 0; i < count; i++)
        if (positions[i].offset == NO_OFFSET) return &positions[i];
    return NULL;
}

weir_status kafka_find_starts(arena *a, kafka_client *c, const source_range *range, job_start how,
                              kafka_position *positions, int count, weir_error *err)
{
    const char *group = c->properties->group;
    offset_mode mode = range->start.mode;
    bool reads_group =
             how == START_FROM_OFFSETS || mode == OFFSETS_OF_GROUP || mode == OFFSETS_LISTED,
         has_state = false;
    if (how == START_FROM_OFFSETS && !group)
        return refuse(err, NO_PLACE,
                      "--from-offsets needs a 'properties.group.id' for each Kafka source");
    if (reads_group || how == START_UNASKED)
        TRY(kafka_group_offsets(a, c, positions, count, &has_state, err));
    if (has_state && how == START_UNASKED)
        return refuse(err, NO_PLACE,
                      "the state of this job is lost: group '%s' was last moved by a job that took "
                      "checkpoints, but there is none here. " LOST_STATE_ADVICE,
                      group);
    for (int i = 0; !reads_group && i < count; i++) positions[i].offset = NO_OFFSET;

    if (how == START_FROM_OFFSETS) {
        mode = OFFSETS_EARLIEST; /* for partitions that the job had not yet seen */
    } else if (mode == OFFSETS_LISTED) {
        TRY(apply_listed(c, &range->start, positions, count, err));
        mode = OFFSETS_EARLIEST;
    } else if (mode == OFFSETS_OF_GROUP) {
        mode = range->without_commit;
    }
    const kafka_position *lacking = first_without_offset(positions, count);
    if (!lacking) return WEIR_OK;
    if (mode != OFFSETS_NONE)
        return fill_in(a, c, mode, range->start.time_ms, positions, count, err);
    return refuse(err, NO_PLACE,
                  "group '%s' has no offset for %s/%" PRId32
                  "; set 'scan.startup.mode' to 'earliest-offset' or 'latest-offset', or "
                  "'properties.auto.offset.reset' to 'earliest' or 'latest'",
                  group, lacking->topic, lacking->partition);
}

weir_status kafka_find_ends(arena *a, kafka_client *c, const source_range *range,
                            kafka_position *positions, int count, weir_error *err)
{
    const offset_rule *rule = &range->end;
    for (int i = 0; i < count; i++)
        positions[i].offset = rule->mode == OFFSETS_NONE ? INT64_MAX : NO_OFFSET;
    if (rule->mode == OFFSETS_LATEST || rule->mode == OFFSETS_AT_TIME)
        return fill_in(a, c, rule->mode, rule->time_ms, positions, count, err);
    if (rule->mode == OFFSETS_OF_GROUP)
        TRY(kafka_group_offsets(a, c, positions, count, &(bool){false}, err));
    TRY(apply_listed(c, rule, positions, count, err));
    const kafka_position *lacking = first_without_offset(positions, count);
    if (!lacking) return WEIR_OK;
    return refuse(err, NO_PLACE, "'scan.bounded.mode' gives no end for %s/%" PRId32, lacking->topic,
                  lacking->partition);
}
