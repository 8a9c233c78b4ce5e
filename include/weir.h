/* weir: a stream processor. This is the library's public interface. */
#ifndef WEIR_H
#define WEIR_H

#include "weir_plugin.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WEIR_VERSION "0.1.0"

typedef enum weir_status {
    WEIR_OK = 0,
    WEIR_INVALID,  /* a script, config or option is refused; no input has been read */
    WEIR_BAD_DATA, /* the input holds something that the job cannot go on from */
    WEIR_IO,       /* a file, pipe or socket failed */
    WEIR_NOMEM,    /* the memory budget, or the machine's memory, ran out */
    WEIR_CLOSED,   /* whoever read the output has gone away */
} weir_status;

/* Why a call failed. `line` and `column` count from 1 in the script or config, and are 0 when the
 * failure has no place there. */
typedef struct weir_error {
    weir_status code;
    int line;
    int column;
    char message[512];
} weir_error;

#define WEIR_API __attribute__((visibility("default")))

/* ---- The Cleaner: one line of text in, one JSON object out ---- */

/* It belongs to one thread at a time; make one for each thread. */
typedef struct weir_cleaner weir_cleaner;

/* All zero for the defaults. */
typedef struct weir_cleaner_options {
    const char *folder; /* where the config's relative paths are tried first */
    /* The program's own decoders and filters, ending in NULL. They must outlive the cleaner. */
    const weir_plugin *const *plugins;
    /* Is told each error and warning of the config; a warning has the code WEIR_OK. */
    void (*report)(void *context, const weir_error *problem);
    void *context;
} weir_cleaner_options;

/* Loads a config from its YAML or JSON text. `options` and `err` may be NULL. On failure *out is
 * NULL, and `err` holds the first error. */
WEIR_API weir_status weir_cleaner_new(const char *config, const weir_cleaner_options *options,
                                      weir_cleaner **out, weir_error *err);

/* Accepts NULL. */
WEIR_API void weir_cleaner_free(weir_cleaner *cleaner);

/* What became of a record. The text is terminated, and lasts until the cleaner's next call. */
typedef struct weir_cleaned {
    weir_outcome outcome;
    const char *text; /* the JSON if it is OK, the stage and cause if it FAILED, and else "" */
    size_t size_bytes;
} weir_cleaned;

/* Cleans one record, with or without its line end; an empty one is DROPPED. A record that fails is
 * an outcome, not an error: this returns WEIR_OK unless memory runs out. `err` may be NULL. */
WEIR_API weir_status weir_cleaner_process(weir_cleaner *cleaner, const char *text,
                                          size_t size_bytes, weir_cleaned *out, weir_error *err);

#ifdef __cplusplus
}
#endif

#endif
