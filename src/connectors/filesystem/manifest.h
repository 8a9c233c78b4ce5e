/* What a filesystem sink has staged: its state in a checkpoint, and all that syncing, publishing
 * and recovering go by. Those touch nothing else, so they may run while the sink writes on.
 *
 *   .part-STAMP-JOB.inprogress   --- renamed after the commit point --->   part-STAMP-JOB */
#pragma once

#include <limits.h>

#include "base/wire.h"

typedef struct part {
    int64_t stamp; /* microseconds; it rises, so that parts are read in the order of writing */
    int64_t size;
    bool is_open;                 /* more may be written to it */
    bool needs_sync, needs_entry; /* its bytes; its name. Neither is stored */
} part;

/* A file that INSERT OVERWRITE removes, unless another has taken its name. */
typedef struct old_part {
    const char *name;
    int64_t modified_nanos;
} old_part;

typedef struct staged_folder {
    const char *path; /* from the root: empty, or ending in a slash */
    part *parts;
    old_part *old_parts;
    int part_count, old_part_count;
    bool awaits_success, gets_success; /* its success file: later; with this commit */
    int64_t since_ms;                  /* when it began to wait */
} staged_folder;

/* Where a job's files go. */
typedef struct output_root {
    const char *path;  /* absolute */
    const char *shown; /* as the user wrote it; not stored */
    uint64_t job_id;   /* not stored */
    int64_t depth;     /* of the partitions' folders */
} output_root;

typedef struct manifest {
    output_root root;
    bool is_held; /* a bounded job has not ended, so nothing is published */
    int64_t last_stamp;
    const char *success_name;
    staged_folder *folders; /* in the order of their paths */
    int folder_count;
} manifest;

/* A file's path, and what messages call it. */
typedef struct file_name {
    char path[PATH_MAX], shown[PATH_MAX];
} file_name;

/* What a root's path may take, so that any file below it can be named. */
#define MOST_ROOT_BYTES 1700

void name_part(const output_root *root, const char *folder, int64_t stamp, bool is_hidden,
               file_name *out);

/* Removes a staged file, and the partition's folders if that leaves them empty. */
void discard_part(const output_root *root, const char *folder, int64_t stamp);

void manifest_write(const manifest *m, buffer *out);
weir_status manifest_read(arena *a, str saved, uint64_t job_id, manifest *out, weir_error *err);

/* Lists the parts in the folder that other jobs have written. */
weir_status manifest_find_old_parts(arena *a, const output_root *root, staged_folder *f,
                                    weir_error *err);

/* Before the commit point. */
weir_status manifest_sync(const manifest *m, weir_error *err);

/* After it. */
weir_status manifest_publish(const manifest *m, weir_error *err);

/* Brings the disk back to the manifest and finishes its commit. Leaves in it the parts that are
 * still staged, which are now closed. */
weir_status manifest_recover(arena *a, manifest *m, weir_error *err);

/* See connector_retire_sink. */
weir_status manifest_retire(arena *a, uint64_t job_id, str saved, weir_error *err);
