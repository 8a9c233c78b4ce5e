/* One log, which is one partition: its generations, and the reading of one after another. */
#pragma once

#include "connectors/filesystem/logs/generation.h"

/* What the logs of a source share. */
typedef struct log_env {
    byte_source *source;
    int open_count, most_open; /* descriptors */
    int64_t now_ms;
} log_env;

typedef struct followed_log {
    buffer path;        /* terminated; empty if the partition is free */
    buffer generations; /* oldest first, but a live one is the newest wherever it stands */
    byte_input *input;

    bool is_listed; /* the generations' names and stamps are to be trusted */
    bool has_files, has_copy;
    uint64_t names_hash, stamps_hash; /* of those files */

    int current; /* the generation that `input` is open on, and has the position of; or -1 */
    int64_t held_inode;
    bool is_dry;      /* all that was there has been claimed */
    bool is_spoilt;   /* the file has been truncated since it was opened */
    bool has_backlog; /* something else is to be read next */
} followed_log;

void log_init(followed_log *log, byte_input *input, memory *budget);
void log_deinit(followed_log *log);

/* Makes a free one the log at `path`. */
void log_begin(followed_log *log, str path);

static inline generation *log_generations(const followed_log *log, int *count)
{
    *count = (int)BUFFER_COUNT(&log->generations, generation);
    return BUFFER_ITEMS(&log->generations, generation);
}

/* Writes or reads its generations. */
void log_pass(wire_pass *p, followed_log *log);

/* Takes in where its generations now are. */
void log_adopt(log_env *env, followed_log *log, log_files files, const pairing *paired);

/* Between steps: reads on in the open file, or goes on to the next. */
weir_status log_tend(log_env *env, followed_log *log, weir_error *err);

/* As a source's `claim`. A log ends once nothing has been left of it for a time. */
weir_status log_claim(log_env *env, followed_log *log, void *reader, int partition,
                      size_t max_bytes, claim *out, weir_error *err);
