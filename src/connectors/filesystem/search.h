/* Finds the files that a path stands for. */
#pragma once

#include "base/regex.h"
#include "connectors/bytes/file_mark.h"

/* The 'path' option as a local path. */
typedef struct local_path {
    const char *text;
    place at;
    bool is_standard_stream;
} local_path;

typedef struct found_file {
    const char *path;
    file_stamp stamp;
    bool is_regular;
} found_file;

typedef struct file_search {
    arena *arena;        /* holds what is found; released by arena_deinit alone */
    const regex *wanted; /* what a file's whole absolute path must match; or NULL */
    bool may_be_missing; /* the path, or a file that goes while it is looked at */
    bool has_partitions; /* a folder called NAME=VALUE is never hidden */

    found_file *files;
    int count;
    regex_matcher *matcher;
    bool was_missing; /* a path that is no glob was not there */
} file_search;

/* Adds the file at `path`, or all below the folder in the order of their names, or so for each
 * match of the glob. */
weir_status file_search_add(file_search *s, local_path path, weir_error *err);

/* Whether file_search_add, which has been called, would find a file at `name` if there were one. It
 * may say no for a glob that is spelt oddly. */
bool file_search_would_find(const file_search *s, local_path path, const char *name);

/* Whether readers pass over a file or folder of this name. */
static inline bool file_name_is_hidden(const char *name)
{
    return name[0] == '.' || name[0] == '_';
}
