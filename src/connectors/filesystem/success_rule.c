/* The triggers and the time extractor are Flink's. */
#include "connectors/filesystem/success_rule.h"

#include <limits.h>

#include "data/text_parse.h"

static void refuse_option(const connector_request *request, const char *key, const char *why)
{
    const option *given = connector_option(request, key);
    diagnostics_refuse(request->found, given ? given->value_at : request->table->at, "'%s' %s", key,
                       why);
}

static void check_policies(const connector_request *request, const char *list)
{
    for (const char *end;; list = end + 1) {
        end = strchrnul(list, ',');
        if (!str_equal_nocase(str_trim((str){list, (size_t)(end - list)}), STR("success-file")))
            refuse_option(request, "sink.partition-commit.policy.kind",
                          "can only be 'success-file': weir has no metastore or custom policies");
        if (!*end) return;
    }
}

const success_rule *success_rule_plan(const connector_request *request, success_options options,
                                      const partitioning *partitions)
{
    arena *a = request->arena;
    if (!options.policies) return NULL;
    check_policies(request, options.policies);
    const char *name = options.name;
    if (!name[strspn(name, ".")] || strchr(name, '/') || strlen(name) > NAME_MAX)
        refuse_option(request, "sink.partition-commit.success-file.name",
                      "must be the name of a file, with no folder");
    success_rule rule = {options, partitions, zone_load(a, options.zone), NULL};
    if (!rule.zone)
        refuse_option(request, "sink.partition-commit.watermark-time-zone",
                      "is no known time zone");
    weir_error err;
    if (options.time_format && (time_pattern_compile(a, str_of(options.time_format), TIME_FORMATTER,
                                                     &rule.time_format, &err) ||
                                time_pattern_check_readable(rule.time_format, &err)))
        refuse_option(request, "partition.time-extractor.timestamp-formatter",
                      arena_printf(a, "is not a pattern: %s", err.message));
    return arena_copy(a, &rule, sizeof rule);
}

/* The partition column with the longest name that `text` begins with, or -1. */
static int key_named_at(const table_def *table, const char *text, size_t *name_size)
{
    int best = -1;
    *name_size = 0;
    for (int key = 0; key < table->partition_count; key++) {
        str name = str_of(table->row->fields[table->partition_columns[key]].name);
        if (name.size <= *name_size || !str_starts_with(str_of(text), name)) continue;
        best = key;
        *name_size = name.size;
    }
    return best;
}

/* The template with each $column replaced, or else the first column. */
static const char *time_text(const success_rule *rule, arena *a, const char *folder)
{
    const char *rest = rule->options.time_template, *text = "";
    str found = STR("");
    if (!rest) {
        partitioning_find(rule->partitions, a, folder, 0, &found);
        return arena_cstring(a, found);
    }
    for (const char *dollar; (dollar = strchr(rest, '$'));) {
        size_t name_size;
        int key = key_named_at(rule->partitions->table, dollar + 1, &name_size);
        if (key < 0 || !partitioning_find(rule->partitions, a, folder, key, &found))
            found = STR("$");
        text = arena_printf(a, "%s%.*s%.*s", text, (int)(dollar - rest), rest, STR_ARG(found));
        rest = dollar + 1 + name_size;
    }
    return arena_printf(a, "%s%s", text, rest);
}

static bool parse_time(const success_rule *rule, str text, int64_t *local_ms)
{
    if (rule->time_format) {
        time_parts parts;
        if (!time_pattern_parse(rule->time_format, text, &parts) ||
            !time_parts_has(&parts, TIME_YEAR))
            return false;
        *local_ms = time_parts_wall(&parts).ms;
        return true;
    }
    parsed_timestamp parsed;
    if (!text_parse_timestamp(text, &parsed)) return false;
    *local_ms = parsed.wall.ms;
    return true;
}

bool success_is_due(const success_rule *rule, arena *a, const char *folder, int64_t since_ms,
                    sink_moment at, const char **unreadable)
{
    if (at.occasion == SINK_END || !rule->partitions) return at.occasion == SINK_END;
    int64_t delay_ms = MIN(rule->options.delay_ms, LATEST_MS), local_ms;
    if (rule->options.trigger == TRIGGER_PROCESS_TIME)
        return !delay_ms || at.now_ms - delay_ms > since_ms;
    const char *text = time_text(rule, a, folder);
    if (parse_time(rule, str_of(text), &local_ms))
        return at.watermark > zone_to_instant(rule->zone, local_ms) + delay_ms;
    *unreadable = text;
    return false;
}
