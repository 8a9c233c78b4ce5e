/* What each kind of location provides. */
#pragma once

#include "base/http.h"
#include "storage/storage.h"

/* Each is one try at what storage.h describes. `write` replaces a file if `is_created` is NULL. A
 * listing may be in any order, and may hold more than was asked for. */
typedef struct storage_methods {
    weir_status (*write)(storage_folder *s, const char *name, http_file from, bool *is_created,
                         weir_error *err);
    weir_status (*read)(storage_folder *s, const char *name, http_file to, bool *is_found,
                        weir_error *err);
    weir_status (*list)(storage_folder *s, const char *prefix, folder_listing *out,
                        weir_error *err);
    weir_status (*remove)(storage_folder *s, const char *name, weir_error *err);
} storage_methods;

/* Each kind's own struct begins with this. */
struct storage_folder {
    const storage_methods *methods;
    const char *location;
    const storage_settings *settings;
    arena scratch; /* is released after each try */

    bool may_pass; /* the last failure */
    /* Of a remote one. */
    http_client *client;
    const char *secrets[2]; /* which a server's words might repeat */
    bool has_answered;
};

/* A remote location, taken apart. */
typedef struct storage_url {
    const char *authority;
    const char *path; /* escaped; empty, or ending in '/' but not starting with one */
} storage_url;

storage_folder *shared_folder_open(arena *a);
weir_status s3_open(arena *a, storage_url url, const storage_settings *settings,
                    storage_folder **out, weir_error *err);
weir_status hdfs_open(arena *a, storage_url url, const storage_settings *settings,
                      storage_folder **out, weir_error *err);

/* Sets `may_pass` if there is no answer, or if its status says that the server is in trouble. */
weir_status storage_send(storage_folder *s, http_request request, http_reply *out, weir_error *err);

/* Starts as all zero. */
typedef struct retries {
    int64_t began_nanos, pause_ms;
} retries;

/* Whether a try that has ended with `status` is to be made again. If so, it has waited a while. */
bool storage_retries(storage_folder *s, retries *r, weir_status status);

/* A hidden name for a file while it is written. A copy of the job that takes over removes such
 * files. The write is then tried again, so that the commit finds out what has happened. */
const char *storage_partial_name(storage_folder *s, const char *name);

/* The setting, or else the environment variable, or else NULL. An empty one does not count. */
const char *setting_or_variable(const char *setting, const char *variable);
