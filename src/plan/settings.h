/* A job's settings: what SET statements and --set flags change. */
#pragma once

#include "base/option.h"

typedef enum runtime_mode { MODE_AUTOMATIC, MODE_STREAMING, MODE_BATCH } runtime_mode;

typedef struct settings {
    int runtime_mode;
    const char *local_time_zone; /* "default" for the machine's */
    int64_t source_idle_timeout_ms;
    int64_t threads;
    int64_t memory_budget_bytes;
    const char *spill_folder;
    int64_t step_bytes;
    int64_t chunk_bytes;
    int64_t max_record_bytes;
    int64_t max_windows_per_row;
    int64_t max_time_jump_ms;
    const char *rejects_path;
    int64_t max_consecutive_rejects;
    bool strict;
} settings;

extern const option_spec SETTING_SPECS[];

void settings_init(settings *s);

/* A bad value is an error, and an unknown key a warning. Borrows the value. */
void settings_apply(settings *s, const option *given, diagnostics *found);
