/* What the parts of the filesystem connector share. */
#pragma once

#include "connectors/bytes/source.h"
#include "connectors/filesystem/search.h"
#include "connectors/filesystem/success_rule.h"

typedef struct rolling_options {
    int64_t size_bytes, age_ms, idle_ms;
} rolling_options;

typedef struct filesystem_options {
    local_path path;          /* empty if it was refused */
    int64_t look_interval_ms; /* 0 if the files are those that are there at the start */
    bool follows;
    rolling_options rolling;
    success_options success;
    const char *null_partition;
    const partitioning *partitions; /* or NULL */
} filesystem_options;

filesystem_options filesystem_read_options(const connector_request *request);

/* One that no option has named. */
local_path filesystem_plain_path(const char *text);

typedef struct files_plan {
    byte_plan base;
    local_path path;
    const regex *wanted;      /* see file_search */
    int64_t look_interval_ms; /* 0 if the files are those that are there at the start */
} files_plan;

/* The first number of a source's state. */
enum { SAVED_FILES = 1, SAVED_LOGS };

/* For a state that is of the other kind, or else makes no sense. */
weir_status filesystem_refuse_state(const files_plan *planned, bool is_other_kind, weir_error *err);

file_search filesystem_search(const files_plan *planned, arena *a);

/* After `wait_ms`, or later if looking would take much of the job's time. */
int64_t filesystem_next_look_ms(int64_t now_ms, int64_t wait_ms, int64_t look_began_nanos);

/* Reads each file to its end. */
weir_status file_source_open(const table_source *base, const source_env *env, source **out,
                             weir_error *err);

/* Follows logs as they grow. */
weir_status log_source_open(const table_source *base, const source_env *env, source **out,
                            weir_error *err);

const table_sink *filesystem_plan_sink(const connector_request *request);
