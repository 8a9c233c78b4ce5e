/* The filesystem connector: its options, and the planning of its sources. */
#include "connectors/filesystem/filesystem.h"

#include <unistd.h>

#include "base/calendar.h"
#include "connectors/bytes/file_metadata.h"
#include "connectors/filesystem/manifest.h"

#define FOLLOW_INTERVAL_MS 50
/* A source waits at least this many times as long as its last look took. */
#define REST_PER_LOOK 5
#define USUAL_FIELD_BYTES 8
#define USUAL_PACKING_RATIO 4

#define FIELD(name) offsetof(filesystem_options, name)

static const option_spec OPTIONS[] = {
    {.key = "path",
     .kind = OPTION_IGNORED,
     .description = "A file, a folder, a glob, or - for standard input or output."},
    ENCODING_OPTION,
    {"source.monitor-interval", OPTION_DURATION, FIELD(look_interval_ms), NULL,
     "How often to look for new files. With it, the source never ends.", NULL},
    {"source.follow", OPTION_BOOL, FIELD(follows), "false",
     "Follows logs as they grow and are rotated. With it, the source never ends.", NULL},
    {.key = "source.path.regex-pattern",
     .kind = OPTION_IGNORED,
     .description = "Reads only the files whose whole absolute path matches."},
    {"sink.rolling-policy.file-size", OPTION_SIZE, FIELD(rolling.size_bytes), "128 mb",
     "A part file is closed when it is this large.", NULL},
    {"sink.rolling-policy.rollover-interval", OPTION_DURATION, FIELD(rolling.age_ms), "30 min",
     "Or at the first checkpoint at which it is this old.", NULL},
    {"sink.rolling-policy.inactivity-interval", OPTION_DURATION, FIELD(rolling.idle_ms), "30 min",
     "Or has had no row for this long.", NULL},
    {"partition.default-name", OPTION_TEXT, FIELD(null_partition), "__DEFAULT_PARTITION__",
     "What a partition's folder has for NULL or empty text.", NULL},
    {"sink.partition-commit.policy.kind", OPTION_TEXT, FIELD(success.policies), NULL,
     "success-file marks each partition that is complete with an empty file.", NULL},
    {"sink.partition-commit.success-file.name", OPTION_TEXT, FIELD(success.name), "_SUCCESS",
     "That file's name.", NULL},
    {"sink.partition-commit.trigger", OPTION_CHOICE, FIELD(success.trigger), "process-time",
     "Whether the clock or the watermark says that a partition is complete.",
     "process-time|partition-time"},
    {"sink.partition-commit.delay", OPTION_DURATION, FIELD(success.delay_ms), "0 s",
     "How long after its first row, or after its own time, that is.", NULL},
    {"sink.partition-commit.watermark-time-zone", OPTION_TEXT, FIELD(success.zone), "UTC",
     "The zone of the partitions' times, if the watermark is on a TIMESTAMP_LTZ.", NULL},
    {"partition.time-extractor.timestamp-pattern", OPTION_TEXT, FIELD(success.time_template), NULL,
     "A partition's time, as in '$day $hour:00:00'; otherwise its first column.", NULL},
    {"partition.time-extractor.timestamp-formatter", OPTION_TEXT, FIELD(success.time_format), NULL,
     "How that time is written, as in yyyyMMdd.", NULL},
    {"partition.time-extractor.kind", OPTION_CHOICE, FIELD(success.extractor), NULL, NULL,
     "default"},
    {.key = "auto-compaction", .kind = OPTION_IGNORED},
    {.key = "compaction.*", .kind = OPTION_IGNORED},
    {.key = "sink.rolling-policy.check-interval", .kind = OPTION_IGNORED},
    {.key = "sink.shuffle-by-partition.enable", .kind = OPTION_IGNORED},
    {.key = "source.report-statistics", .kind = OPTION_IGNORED},
    {0},
};

filesystem_options filesystem_read_options(const connector_request *request)
{
    filesystem_options options = {.path.text = ""};
    option_apply_all(OPTIONS, request->table->options, &options, request->found);
    const option *given = connector_require(request, "path");
    if (given)
        options.path = (local_path){option_local_path(given, request->found), given->value_at,
                                    strcmp(given->value, "-") == 0};
    options.partitions = partitioning_plan(request, options.null_partition);
    if (options.partitions && options.path.is_standard_stream)
        diagnostics_refuse(request->found, options.path.at,
                           "a partitioned table needs a folder for its 'path'");
    return options;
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
    return (file_search){a, planned->wanted, .may_be_missing = planned->look_interval_ms > 0,
                         .has_partitions = planned->base.partitions};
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

static void check_looking(const connector_request *request, const files_plan *planned)
{
    const option *given = connector_option(request, "source.monitor-interval");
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

static int64_t estimate_rows(const table_source *base, arena *a)
{
    const files_plan *planned = (const files_plan *)base;
    file_search search = filesystem_search(planned, a);
    weir_error ignored; /* it is reported when the source opens */
    if (planned->path.is_standard_stream ||
        file_search_add(&search, planned->path, &ignored) != WEIR_OK)
        return -1;
    int64_t text_bytes = 0;
    for (const found_file *f = search.files; f < search.files + search.count; f++) {
        bool is_packed = f->path[path_unpacked_size(f->path)];
        text_bytes += f->stamp.size * (is_packed ? USUAL_PACKING_RATIO : 1);
    }
    return text_bytes / USUAL_FIELD_BYTES / base->table->row->field_count;
}

static const table_source *plan_source(const connector_request *request)
{
    files_plan *planned = ARENA_NEW(request->arena, files_plan, 1);
    filesystem_options options = filesystem_read_options(request);
    local_path path = options.path;
    if (options.follows && !options.look_interval_ms) options.look_interval_ms = FOLLOW_INTERVAL_MS;
    const regex *wanted =
        connector_pattern(request, connector_option(request, "source.path.regex-pattern"));
    *planned =
        (files_plan){byte_plan_of(request, path.text), path, wanted, options.look_interval_ms};
    planned->base.partitions = options.partitions;
    table_source *base = &planned->base.base;
    base->bounded = !planned->look_interval_ms;
    base->replayable = true;
    base->estimate_rows = estimate_rows;
    base->open = options.follows ? log_source_open : file_source_open;
    note_path(base, path);
    for (const char *const *more = request->table->more_paths; more && *more; more++)
        note_path(base, filesystem_plain_path(*more));
    check_looking(request, planned);
    return base;
}

static weir_status retire_sink(const sink_env *env, weir_error *err)
{
    return manifest_retire(env->arena, env->job_id, env->saved, err);
}

const connector FILESYSTEM_CONNECTOR = {
    .name = "filesystem",
    .options = OPTIONS,
    .has_format = true,
    .can_overwrite = true,
    .has_partitions = true,
    .plan_source = plan_source,
    .plan_sink = filesystem_plan_sink,
    .retire_sink = retire_sink,
    .metadata = FILE_METADATA,
};
