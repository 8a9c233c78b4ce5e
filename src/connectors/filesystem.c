/* The filesystem connector: its options, and the planning of its sources. */
#include "connectors/filesystem.h"

#include <unistd.h>

#include "base/calendar.h"

/* A source waits at least this many times as long as its last look took. */
#define REST_PER_LOOK 5

static const option_spec OPTIONS[] = {
    {.key = "path",
     .kind = OPTION_IGNORED,
     .description = "A file, a folder, a glob, or - for standard input or output."},
    ENCODING_OPTION,
    {"source.monitor-interval", OPTION_DURATION, offsetof(files_plan, look_interval_ms), NULL,
     "How often to look for new files. With it, the source never ends.", NULL},
    {.key = "source.path.regex-pattern",
     .kind = OPTION_IGNORED,
     .description = "Reads only the files whose whole absolute path matches."},
    {.key = "auto-compaction", .kind = OPTION_IGNORED},
    {.key = "compaction.*", .kind = OPTION_IGNORED},
    {.key = "partition.default-name", .kind = OPTION_IGNORED},
    {.key = "partition.time-extractor.*", .kind = OPTION_IGNORED},
    {.key = "sink.partition-commit.*", .kind = OPTION_IGNORED},
    {.key = "sink.rolling-policy.*", .kind = OPTION_IGNORED},
    {.key = "sink.shuffle-by-partition.enable", .kind = OPTION_IGNORED},
    {.key = "source.report-statistics", .kind = OPTION_IGNORED},
    {0},
};

local_path filesystem_path(const connector_request *request)
{
    const option *given = connector_require(request, "path");
    if (!given) return (local_path){.text = ""};
    const char *text = option_local_path(given, request->found);
    return (local_path){text, given->value_at, strcmp(given->value, "-") == 0};
}

local_path filesystem_plain_path(const char *text)
{
    return (local_path){text, NO_PLACE, strcmp(text, "-") == 0};
}

weir_status filesystem_refuse_state(const files_plan *planned, bool is_other_kind, weir_error *err)
{
    return refuse(err, NO_PLACE, "the checkpoint's positions in %s %s; --fresh starts again",
                  planned->path.text,
                  is_other_kind ? "are for another 'source.follow'" : "are damaged");
}

file_search filesystem_search(const files_plan *planned, arena *a)
{
    return (file_search){a, planned->wanted, .may_be_missing = planned->look_interval_ms > 0};
}

int64_t filesystem_next_look_ms(int64_t now_ms, int64_t wait_ms, int64_t look_began_nanos)
{
    int64_t took_ms = (monotonic_nanos() - look_began_nanos) / NANOS_PER_MS;
    return now_ms + MAX(MIN(wait_ms, LATEST_MS), (1 + REST_PER_LOOK) * took_ms);
}

/* A path that does not exist is not refused here: an earlier statement may be about to write it. */
static bool is_bounded(local_path path)
{
    struct stat status;
    bool exists =
        (path.is_standard_stream ? fstat(STDIN_FILENO, &status) : stat(path.text, &status)) == 0;
    return !exists || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

static const regex *plan_pattern(const connector_request *request)
{
    const option *given = option_find(request->table->options, "source.path.regex-pattern");
    if (!given) return NULL;
    const char *whole = arena_printf(request->arena, "\\A(?:%s)\\z", given->value);
    const regex *wanted = NULL;
    weir_error err;
    if (regex_compile(request->arena, str_of(whole), REGEX_JAVA, &wanted, &err) != WEIR_OK)
        diagnostics_refuse(request->found, given->value_at, "in '%s': %s", given->key, err.message);
    return wanted;
}

static void check_looking(const connector_request *request, const files_plan *planned)
{
    const option *given = option_find(request->table->options, "source.monitor-interval");
    int64_t interval_ms;
    if (given && option_parse_duration(given->value, &interval_ms) && !interval_ms)
        diagnostics_refuse(request->found, given->value_at, "'%s' cannot be 0", given->key);
    if (planned->look_interval_ms && !planned->base.base.replayable)
        diagnostics_refuse(request->found, planned->path.at,
                           "only files and folders can be monitored or followed; a pipe is read "
                           "as it is written, with neither option");
}

static void note_path(table_source *planned, local_path path)
{
    bool has_end = is_bounded(path);
    planned->bounded &= has_end;
    planned->single_use |= !has_end;
    planned->replayable &= has_end && !path.is_standard_stream;
}

static const table_source *plan_source(const connector_request *request)
{
    files_plan *planned = ARENA_NEW(request->arena, files_plan, 1);
    local_path path = filesystem_path(request);
    *planned = (files_plan){byte_plan_of(request, path.text), path, .wanted = plan_pattern(request)};
    option_apply_all(OPTIONS, request->table->options, planned, request->found);
    table_source *base = &planned->base.base;
    base->bounded = !planned->look_interval_ms;
    base->replayable = true;
    base->open = file_source_open;
    note_path(base, path);
    for (const char *const *more = request->table->more_paths; more && *more; more++)
        note_path(base, filesystem_plain_path(*more));
    check_looking(request, planned);
    return base;
}

const connector FILESYSTEM_CONNECTOR = {
    .name = "filesystem",
    .options = OPTIONS,
    .has_format = true,
    .can_overwrite = true,
    .plan_source = plan_source,
    .plan_sink = filesystem_plan_sink,
};
