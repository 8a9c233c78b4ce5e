/* The Cleaner: a decoder makes a record of a line, and filters change it. A cleaner is read-only
 * once it is loaded. Each thread runs it through a worker of its own. */
#pragma once

#include "clean/config.h"
#include "clean/record.h"

typedef struct cleaner cleaner;
typedef struct cleaner_worker cleaner_worker;

typedef struct cleaner_config {
    const config_node *root;
    const char *folder;                /* where relative paths are tried first, or NULL */
    const weir_plugin *const *plugins; /* the host's own, ending in NULL; or NULL */
    struct jvm_host *java_host;        /* if the host is a Java program; or NULL */
} cleaner_config;

/* NULL after recording all that is wrong. The cleaner lives as long as the arena. */
const cleaner *cleaner_load(arena *a, cleaner_config config, diagnostics *found);

/* How long to wait for more lines of a record, or 0 if each line is one. */
int64_t cleaner_multiline_wait_ms(const cleaner *c);

/* It lives as long as the arena, which must be released before the cleaner's. */
cleaner_worker *cleaner_worker_new(arena *a, const cleaner *c);

/* What the last input became. After a failure, its `failure` says why and names the stage. */
record *cleaner_record(const cleaner_worker *w);

/* Under `multiline`, whether this line, which is UTF-8, begins a record. */
bool cleaner_starts_record(cleaner_worker *w, str line);

/* Cleans UTF-8 text, which the record borrows. */
weir_outcome cleaner_run(cleaner_worker *w, str text);

#define CLEANER_PADDING_BYTES 128

/* The same for lines[0], and faster. The next calls must take the rest of the lines in turn. Each
 * has no newline in it, and is followed by its line end and CLEANER_PADDING_BYTES. */
weir_outcome cleaner_run_lines(cleaner_worker *w, const str *lines, size_t count);

/* As cleaner_run, and appends to `trace` a line for the input and one for each stage. */
weir_outcome cleaner_trace(cleaner_worker *w, str text, buffer *trace);
