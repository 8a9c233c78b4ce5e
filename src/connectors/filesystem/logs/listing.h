/* Which files make up each log: the live one, and those that rotation has made of it. */
#pragma once

#include "connectors/filesystem/filesystem.h"

typedef struct log_file {
    const char *log; /* the path of the live file, which need not exist */
    const char *path;
    int64_t inode;
    file_stamp stamp;
    bool is_live;
} log_file;

/* One log's files, oldest first, and so the live one last. */
typedef struct log_files {
    const char *log;
    const log_file *items;
    int count;
    uint64_t names_hash;  /* of their names and inodes */
    uint64_t stamps_hash; /* and their stamps too */
} log_files;

typedef struct log_listing {
    log_files *logs; /* in the order of their paths */
    int count;
    bool was_missing; /* see file_search */
} log_listing;

/* `known` are the logs that are being followed, in the order of their paths. */
weir_status log_listing_take(arena *a, const files_plan *planned, const char *const *known,
                             int known_count, log_listing *out, weir_error *err);

/* None if it is not listed. */
log_files log_listing_find(const log_listing *listing, const char *log);

/* For qsort and bsearch, of items that begin with a path. */
static inline int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
