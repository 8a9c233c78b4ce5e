/* The one table of settings. */
#include "plan/settings.h"

#include "base/suggest.h"
#include "base/variables.h"
#include "storage/storage.h"

#define AT(field) offsetof(settings, field)
#define IGNORED(pattern)                         \
    {                                            \
        .key = (pattern), .kind = OPTION_IGNORED \
    }

const option_spec SETTING_SPECS[] = {
    {"execution.runtime-mode", OPTION_CHOICE, AT(runtime_mode), "automatic",
     "automatic runs in batch mode if every source is bounded, so no row is late and only final "
     "rows come out. streaming replays files as if they were live.",
     "automatic|streaming|batch"},
    {"table.local-time-zone", OPTION_TEXT, AT(local_time_zone), "default",
     .description = "The zone in which TIMESTAMP_LTZ is read, shown and cut into windows. The "
                    "default is the machine's."},
    {"table.exec.source.idle-timeout", OPTION_DURATION, AT(source_idle_timeout_ms), "0 ms",
     .description = "A live source that is quiet for this long stops holding the watermark back. "
                    "0 waits for ever."},
    {"table.exec.source.cdc-events-duplicate", OPTION_BOOL, AT(has_duplicate_changes), "false",
     .description = "Changelogs may repeat changes, so keep the last row of each primary key."},
    {"table.exec.sink.upsert-materialize", OPTION_CHOICE, AT(materializing), "AUTO",
     "Whether to keep the rows of each key before an upsert sink. AUTO does where that is needed.",
     "NONE|AUTO|FORCE"},
    {"weir.threads", OPTION_INT, AT(threads), "0",
     .description = "Worker threads, up to 128. 0 is one for each core; any more run only while "
                    "others block."},
    {"weir.group", OPTION_TEXT, AT(group.name), NULL,
     .description = "Share the job with the other instances that have this name (--group)."},
    {"weir.group.slots", OPTION_INT, AT(group.slot_count), "0",
     .description = "How many shares a new group's work is cut into, for good. 0 is one for each "
                    "partition of its widest topic, up to 32."},
    {"weir.group.timeout", OPTION_DURATION, AT(group.timeout_ms), "10 s",
     .description = "The slots of an instance that is silent for this long go to the others."},
    {"weir.memory.budget", OPTION_SIZE, AT(memory_budget_bytes), "0",
     .description = "The most memory for state and buffers. 0 is half of the machine's or the "
                    "container's."},
    {"weir.memory.spill-folder", OPTION_TEXT, AT(spill_folder), "/var/tmp",
     .description = "Where a job on bounded input keeps the state that does not fit the budget. "
                    "Empty turns spilling off."},
    {"weir.step.size", OPTION_SIZE, AT(step_bytes), "0",
     .description = "The most input that one step takes. 0 is 4 mb for each core; 1 b gives "
                    "steps of one row."},
    {"weir.step.chunk-size", OPTION_SIZE, AT(chunk_bytes), "128 kb",
     .description = "The input that a worker takes at a time."},
    {"weir.step.limit", OPTION_INT, AT(step_limit), "0",
     .description = "Stop, as on a signal, after this many steps that read input. 0 never does."},
    {"weir.stats", OPTION_BOOL, AT(shows_stats), "false",
     .description = "At the end, sum up the job and each of its operators (--stats)."},
    {"weir.progress", OPTION_BOOL, AT(monitor.shows_progress), "true",
     .description = "On a terminal, show a line of progress after the first second."},
    {"weir.ui", OPTION_TEXT, AT(monitor.address), NULL,
     .description = "Serve the dashboard, /metrics and /healthz at this PORT of the loopback "
                    "address, or at HOST:PORT (--ui). Port 0 is any that is free."},
    {"weir.ui.hosts", OPTION_TEXT, AT(monitor.host_names), "",
     .description = "More names by which the dashboard may be asked for, as in "
                    "'jobs.example.org, *.svc.cluster.local'."},
    {"weir.ui.rows", OPTION_CHOICE, AT(monitor.rows), "local",
     "Whom the dashboard shows recent rejects and results. local is browsers on this machine.",
     "local|all|none"},
    {"weir.health.timeout", OPTION_DURATION, AT(monitor.stall_ms), "1 min",
     .description = "/healthz fails once the job, or a checkpoint, has been stuck for this long."},
    {"weir.limit.record-size", OPTION_SIZE, AT(max_record_bytes), "16 mb",
     .description = "A longer input record is set aside."},
    {"weir.limit.windows-per-row", OPTION_INT, AT(max_windows_per_row), "100000",
     .description = "A HOP or CUMULATE that puts one row in more windows is refused."},
    {"weir.limit.partial-matches", OPTION_INT, AT(max_partial_matches), "10000",
     .description = "A pattern that has more of them for one key stops the job."},
    {"weir.watermark.max-jump", OPTION_DURATION, AT(max_time_jump_ms), "1 h",
     .description = "A row this far ahead moves the watermark only if the next row agrees, and a "
                    "live source's watermark leads the clock by no more. 0 trusts every row."},
    {"weir.rejects.path", OPTION_TEXT, AT(rejects_path), NULL,
     .description = "Where records that are set aside go. The default is JOB.rejects.jsonl."},
    {"weir.rejects.max-size", OPTION_SIZE, AT(rejects_rotation.max_bytes), "64 mb",
     .description = "A rejects file that is full is renamed to FILE.000001, FILE.000002 and so on. "
                    "0 lets it grow."},
    {"weir.rejects.max-files", OPTION_INT, AT(rejects_rotation.max_files), "0",
     .description = "How many full ones are kept; older ones are removed. 0 keeps all."},
    {"weir.rejects.max-in-a-row", OPTION_INT, AT(max_consecutive_rejects), "1000",
     .description = "The job stops when this many records of one input fail in a row, late ones "
                    "apart. 0 never stops."},
    {"weir.rejects.strict", OPTION_BOOL, AT(strict), "false",
     .description = "Stop at the first record that would be set aside."},

    {"table.exec.emit.early-fire.enabled", OPTION_BOOL, AT(firing.is_early), "false",
     .description = "A streaming window aggregate also emits before the window closes."},
    {"table.exec.emit.early-fire.delay", OPTION_DURATION, AT(firing.early_delay_ms), "0 ms",
     .description = "How long, by the clock, a change to an open window may wait to be emitted."},
    {"table.exec.emit.late-fire.enabled", OPTION_BOOL, AT(firing.is_late), "false",
     .description = "A streaming window aggregate corrects its result when late rows come."},
    {"table.exec.emit.late-fire.delay", OPTION_DURATION, AT(firing.late_delay_ms), "0 ms",
     .description = "How long, by the clock, such a correction may wait to be emitted."},
    {"table.exec.emit.allow-lateness", OPTION_DURATION, AT(firing.lateness_ms), NULL,
     .description = "With late firing, how far the watermark may be past a window that still takes "
                    "rows. The default is the state's TTL."},

    {"state.backend.type", OPTION_CHOICE, AT(checkpoints.backend), "filesystem",
     "filesystem (or hashmap) keeps state in memory and checkpoints on disk. rocksdb (or forst) "
     "also moves what exceeds the memory budget to RocksDB. memory takes no checkpoints.",
     "filesystem|rocksdb|memory|hashmap|forst"},
    {"table.exec.state.ttl", OPTION_DURATION, AT(state_ttl_ms), "0 ms",
     .description = "A streaming GROUP BY forgets a key that has had no row for this long. 0 never "
                    "forgets."},
    {"execution.checkpointing.dir", OPTION_TEXT, AT(checkpoints.folder), NULL,
     .description = "Take checkpoints in this folder, and resume from them. Without it, a job that "
                    "needs them uses JOB.state."},
    {"execution.checkpointing.interval", OPTION_DURATION, AT(checkpoints.interval_ms), NULL,
     .description =
         "From the start of one checkpoint to the next: 10 s unless it is set. Setting it "
         "has a job with bounded input and a durable sink take them too."},
    {"execution.checkpointing.min-pause", OPTION_DURATION, AT(checkpoints.min_pause_ms), "0 ms",
     .description = "From the end of one checkpoint to the start of the next, at least."},
    {"execution.checkpointing.timeout", OPTION_DURATION, AT(checkpoints.timeout_ms), "10 min",
     .description = "A checkpoint that takes longer is not committed, and fails the job."},
    {"execution.checkpointing.num-retained", OPTION_INT, AT(checkpoints.retained_count), "1",
     .description = "How many checkpoints are kept."},
    {"execution.checkpointing.externalized-checkpoint-retention", OPTION_CHOICE,
     AT(checkpoints.on_stop), "RETAIN_ON_CANCELLATION",
     "Whether a job that is stopped by a signal keeps its checkpoints, and so can resume.",
     "RETAIN_ON_CANCELLATION|DELETE_ON_CANCELLATION|NO_EXTERNALIZED_CHECKPOINTS"},
    {"execution.checkpointing.savepoint-dir", OPTION_TEXT, AT(checkpoints.savepoint_folder), NULL,
     .description = "Where SIGUSR1 puts a savepoint. The default is beside the checkpoints."},
    {"execution.state-recovery.path", OPTION_TEXT, AT(checkpoints.start_from), NULL,
     .description = "Start from this savepoint, checkpoint or state folder (--from)."},
    {"weir.state.keep", OPTION_BOOL, AT(checkpoints.keeps_state), "false",
     .description = "After an edit, carry over all the state that still fits (--keep-state)."},
    {"weir.state.from-offsets", OPTION_BOOL, AT(checkpoints.starts_from_offsets), "false",
     .description = "Start with no state, from the offsets of the Kafka groups (--from-offsets)."},
    {"weir.state.fresh", OPTION_BOOL, AT(checkpoints.starts_fresh), "false",
     .description = "Start from the beginning, whatever checkpoints there are (--fresh)."},
    {"weir.state.drain", OPTION_BOOL, AT(checkpoints.drains), "false",
     .description = "Close the open windows when the job is stopped (--drain)."},

    {"s3.endpoint", OPTION_TEXT, AT(storage.s3.endpoint), NULL,
     .description = "The server of s3:// folders. The default is AWS_ENDPOINT_URL, or Amazon's."},
    {"s3.endpoint.region", OPTION_TEXT, AT(storage.s3.region), NULL,
     .description = "The bucket's region. The default is AWS_REGION, or us-east-1."},
    {"s3.path.style.access", OPTION_BOOL, AT(storage.s3.uses_path_style), "false",
     .description = "Put the bucket in the URL's path, and not in its host name."},
    {"s3.access-key", OPTION_TEXT, AT(storage.s3.access_key), NULL,
     .description = "The default is AWS_ACCESS_KEY_ID."},
    {"s3.secret-key", OPTION_TEXT, AT(storage.s3.secret_key), NULL,
     .description = "The default is AWS_SECRET_ACCESS_KEY."},
    {"s3.session.token", OPTION_TEXT, AT(storage.s3.session_token), NULL,
     .description = "For temporary credentials. The default is AWS_SESSION_TOKEN."},
    {"s3.multipart.size", OPTION_SIZE, AT(storage.s3.part_bytes), "64 mb",
     .description = "A larger file is uploaded in parts of this size, from 5 mb to 5 gb."},
    {"weir.hdfs.http-port", OPTION_INT, AT(storage.hdfs.http_port), "0",
     .description = "The name node's WebHDFS port. 0 is 9870, or 9871 with TLS."},
    {"weir.hdfs.name-nodes", OPTION_TEXT, AT(storage.hdfs.name_nodes), NULL,
     .description = "For a name service: its name nodes, as in 'nn1;nn2:9880'."},
    {"weir.hdfs.tls", OPTION_BOOL, AT(storage.hdfs.uses_tls), "false",
     .description = "Reach WebHDFS over HTTPS."},
    {"weir.hdfs.user", OPTION_TEXT, AT(storage.hdfs.user), NULL,
     .description = "The default is HADOOP_USER_NAME, or the user who runs weir."},
    {"weir.hdfs.delegation.token", OPTION_TEXT, AT(storage.hdfs.delegation_token), NULL,
     .description = "For a cluster that is secured by Kerberos."},
    {"weir.storage.ca-file", OPTION_TEXT, AT(storage.ca_file), NULL,
     .description = "The authorities that are trusted for S3 and HDFS, in place of the system's."},
    {"weir.storage.patience", OPTION_DURATION, AT(storage.patience_ms), "1 min",
     .description = "For how long a request to S3 or HDFS may stall, or fail and be tried again."},

    /* Flink's tuning, which changes no result. */
    IGNORED("parallelism.*"),
    IGNORED("pipeline.*"),
    IGNORED("taskmanager.*"),
    IGNORED("jobmanager.*"),
    IGNORED("restart-strategy*"),
    IGNORED("rest.*"),
    IGNORED("metrics.*"),
    IGNORED("sql-client.*"),
    IGNORED("execution.buffer-timeout*"),
    IGNORED("execution.batch*"),
    IGNORED("execution.checkpointing.mode"),
    IGNORED("execution.checkpointing.max-concurrent-checkpoints"),
    IGNORED("execution.checkpointing.incremental"),
    IGNORED("execution.checkpointing.storage"),
    IGNORED("execution.checkpointing.unaligned*"),
    IGNORED("execution.checkpointing.aligned-*"),
    IGNORED("execution.checkpointing.tolerable-failed-checkpoints"),
    IGNORED("execution.checkpointing.checkpoints-after-tasks-finish*"),
    IGNORED("state.checkpoint-storage"),
    IGNORED("state.backend.incremental"),
    IGNORED("state.backend.rocksdb.*"),
    IGNORED("state.backend.forst.*"),
    IGNORED("table.dml-sync"),
    IGNORED("table.optimizer.*"),
    IGNORED("table.generated-code.*"),
    IGNORED("table.exec.mini-batch.*"),
    IGNORED("table.exec.resource.*"),
    IGNORED("table.exec.spill-compression.*"),
    IGNORED("table.exec.sort.*"),
    IGNORED("table.exec.operator-fusion-codegen.*"),
    IGNORED("table.exec.window-agg.buffer-size-limit"),
    {0},
};

/* Names from before Flink 2, which scripts still use, and one that means the same as ours. */
static const char *current_name(const char *key)
{
    static const char *const RENAMED[][2] = {
        {"state.backend", "state.backend.type"},
        {"state.checkpoints.dir", "execution.checkpointing.dir"},
        {"state.checkpoints.num-retained", "execution.checkpointing.num-retained"},
        {"state.savepoints.dir", "execution.checkpointing.savepoint-dir"},
        {"s3.access.key", "s3.access-key"},
        {"s3.secret.key", "s3.secret-key"},
        {"s3.path-style-access", "s3.path.style.access"},
        {"s3.region", "s3.endpoint.region"},
        {"execution.savepoint.path", "execution.state-recovery.path"},
        {"execution.savepoint.ignore-unclaimed-state", "weir.state.keep"},
        {"execution.state-recovery.ignore-unclaimed-state", "weir.state.keep"},
    };
    for (size_t i = 0; i < COUNT_OF(RENAMED); i++)
        if (strcmp(RENAMED[i][0], key) == 0) return RENAMED[i][1];
    return key;
}

const option_spec *settings_find(const char *key)
{
    return option_spec_find(SETTING_SPECS, current_name(key));
}

static void make_local(const char **path, const option *given, diagnostics *found)
{
    if (*path != given->value || storage_is_remote(*path)) return;
    *path = option_local_path(given, found);
}

static void normalize(checkpoint_settings *s, const option *given, diagnostics *found)
{
    if (s->backend == BACKEND_HASHMAP) s->backend = BACKEND_FILESYSTEM;
    if (s->backend == BACKEND_FORST) s->backend = BACKEND_ROCKSDB;
    make_local(&s->folder, given, found);
    make_local(&s->savepoint_folder, given, found);
    make_local(&s->start_from, given, found);
}

void settings_init(settings *s)
{
    *s = (settings){0};
    option_set_defaults(SETTING_SPECS, s);
}

void settings_apply(settings *s, const option *given, diagnostics *found)
{
    weir_error err;
    const option_spec *spec = settings_find(given->key);
    if (spec) {
        option filled = *given;
        if (spec->kind != OPTION_IGNORED && !variables_expand(&filled, found)) return;
        if (option_apply(spec, &filled, s, &err) != WEIR_OK) diagnostics_add(found, &err);
        normalize(&s->checkpoints, &filled, found);
        return;
    }
    suggestion nearest = {.wanted = given->key};
    for (spec = SETTING_SPECS; spec->key; spec++)
        if (spec->kind != OPTION_IGNORED) suggestion_offer(&nearest, spec->key);
    error_set(&err, WEIR_OK, given->key_at, "the setting '%s' is unknown and has no effect",
              given->key);
    suggestion_append(&nearest, &err);
    diagnostics_add(found, &err);
}
