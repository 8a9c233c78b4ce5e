/* The one table of settings. */
#include "plan/settings.h"

#include "base/suggest.h"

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
    {"weir.threads", OPTION_INT, AT(threads), "0",
     .description = "Worker threads, up to 128. 0 is one for each core."},
    {"weir.memory.budget", OPTION_SIZE, AT(memory_budget_bytes), "0",
     .description = "The most memory for state and buffers. 0 is half of the machine's or the "
                    "container's."},
    {"weir.memory.spill-folder", OPTION_TEXT, AT(spill_folder), "/var/tmp",
     .description = "Where a job on bounded input keeps the state that does not fit the budget. "
                    "Empty turns spilling off."},
    {"weir.step.size", OPTION_SIZE, AT(step_bytes), "0",
     .description = "The most input that one step takes. 0 is 4 mb for each thread; 1 b gives "
                    "steps of one row."},
    {"weir.step.chunk-size", OPTION_SIZE, AT(chunk_bytes), "128 kb",
     .description = "The input that a worker takes at a time."},
    {"weir.limit.record-size", OPTION_SIZE, AT(max_record_bytes), "16 mb",
     .description = "A longer input record is set aside."},
    {"weir.limit.windows-per-row", OPTION_INT, AT(max_windows_per_row), "100000",
     .description = "A HOP or CUMULATE that puts one row in more windows is refused."},
    {"weir.watermark.max-jump", OPTION_DURATION, AT(max_time_jump_ms), "1 h",
     .description = "A row this far ahead moves the watermark only if the next row agrees, and a "
                    "live source's watermark leads the clock by no more. 0 trusts every row."},
    {"weir.rejects.path", OPTION_TEXT, AT(rejects_path), NULL,
     .description = "Where records that are set aside go. The default is JOB.rejects.jsonl."},
    {"weir.rejects.max-in-a-row", OPTION_INT, AT(max_consecutive_rejects), "1000",
     .description = "The job stops when this many records of one input fail in a row, late ones "
                    "apart. 0 never stops."},
    {"weir.rejects.strict", OPTION_BOOL, AT(strict), "false",
     .description = "Stop at the first record that would be set aside."},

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

void settings_init(settings *s)
{
    *s = (settings){0};
    option_set_defaults(SETTING_SPECS, s);
}

void settings_apply(settings *s, const option *given, diagnostics *found)
{
    weir_error err;
    const option_spec *spec = option_spec_find(SETTING_SPECS, given->key);
    if (spec) {
        if (option_apply(spec, given, s, &err) != WEIR_OK) diagnostics_add(found, &err);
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
