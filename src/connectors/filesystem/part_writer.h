/* Appends rows to the hidden part files of any number of folders, with one descriptor. */
#pragma once

#include "base/clock.h"
#include "connectors/filesystem/manifest.h"

/* A folder that has staged parts, or that waits for its success file. */
typedef struct bucket {
    buffer parts;   /* of part; only the last may be open */
    buffer pending; /* the end of the open part, which is not in its file yet */
    bool has_file;  /* the open part has been created */
    int64_t opened_ms, active_ms, since_ms;
    size_t path_size;
    char path[]; /* as in staged_folder */
} bucket;

typedef struct part_writer {
    output_root root;
    const wall_clock *clock;
    int64_t most_part_bytes, last_stamp;
    buffer buckets; /* of bucket * */
    buffer index;   /* the same, by the hash of their paths; at most half full */
    size_t held_bytes, most_held_bytes;
    const bucket *opened; /* the one whose open part `fd` is on, or NULL */
    int fd;
    file_name opened_name;
} part_writer;

/* `w` has its root, clock and size limit, and is otherwise zero. It is released with the arena. */
void part_writer_init(part_writer *w, arena *a);

static inline bucket **part_writer_buckets(const part_writer *w, size_t *count)
{
    *count = BUFFER_COUNT(&w->buckets, bucket *);
    return BUFFER_ITEMS(&w->buckets, bucket *);
}

/* Makes it if it is not there. */
bucket *part_writer_find(part_writer *w, str path);

/* Frees the buckets whose `since_ms` is BUCKET_DONE. */
void part_writer_prune(part_writer *w);
#define BUCKET_DONE INT64_MIN

/* Or NULL. */
part *bucket_open_part(const bucket *b);

/* Begins a part if none is open, and closes it once it is full. `rows` may be empty. */
weir_status part_writer_add(part_writer *w, bucket *b, str rows, weir_error *err);

/* Puts all that was added into the files. */
weir_status part_writer_flush(part_writer *w, weir_error *err);

/* It must have an open part. */
weir_status part_writer_close(part_writer *w, bucket *b, weir_error *err);
