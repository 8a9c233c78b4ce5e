/* One checkpoint's file:   [header] [sections] [summary] */
#pragma once

#include "checkpoint/summary.h"

#define CHECKPOINT_FORMAT 1
#define CHECKPOINT_HEADER_BYTES 48

/* Ends a file whose sections reach to `offset`, and makes it durable. */
weir_status checkpoint_file_finish(arena *a, snapshot_file file, int64_t offset, summary *s,
                                   weir_error *err);

/* A file that has been opened, and whose summary is sound. It is closed with the arena. */
typedef struct checkpoint_file {
    snapshot_file file;
    int64_t size;
    summary summary;
} checkpoint_file;

weir_status checkpoint_file_open(arena *a, const char *path, checkpoint_file **out,
                                 weir_error *err);

/* Reads every section, to check it. */
weir_status checkpoint_file_verify(arena *a, const checkpoint_file *f, weir_error *err);
