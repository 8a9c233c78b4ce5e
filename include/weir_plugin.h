/* Custom decoders and filters for weir's Cleaner. A plugin library includes this header alone,
 * links with nothing, and defines `weir_plugins`. */
#ifndef WEIR_PLUGIN_H
#define WEIR_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises with each change that a compiled plugin would notice. weir refuses any other. */
#define WEIR_PLUGIN_VERSION 1

#define WEIR_PLUGIN_API __attribute__((visibility("default")))
#define WEIR_PLUGIN_PRINTF __attribute__((format(printf, 2, 3)))

/* ---- Values ---- */

/* A field's name, as a number. 0 is no name. */
typedef uint32_t weir_key;

typedef enum weir_json_kind {
    WEIR_JSON_MISSING, /* there is no such field */
    WEIR_JSON_NULL,
    WEIR_JSON_BOOL,
    WEIR_JSON_INTEGER,
    WEIR_JSON_FLOAT,  /* never NaN or infinite */
    WEIR_JSON_DIGITS, /* a number as the input spelt it, in `text`; see weir_json_number */
    WEIR_JSON_STRING,
    WEIR_JSON_ARRAY,
    WEIR_JSON_OBJECT,
} weir_json_kind;

/* What a value points to is read-only. Text is UTF-8, and is not terminated. */
typedef struct weir_json {
    weir_json_kind kind;
    uint32_t size; /* bytes of `text`, or the number of `items` or `members` */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *text;
        const struct weir_json *items;
        const struct weir_member *members;
    };
} weir_json;

typedef struct weir_member {
    weir_key key;
    weir_json value;
} weir_member;

/* A number or a numeric string as an INTEGER or a FLOAT. Anything else gives MISSING. */
WEIR_PLUGIN_API weir_json weir_json_number(weir_json value);

/* ---- Loading: only within `init` ---- */

typedef struct weir_setup weir_setup;

/* A parameter, typed by YAML's core schema, or MISSING. It lasts as long as the cleaner, and its
 * strings are terminated. */
WEIR_PLUGIN_API weir_json weir_setup_param(weir_setup *setup, const char *name);

/* A parameter as it was written, terminated. With no `fallback` it is required: if it is missing,
 * the config is refused and the result is "". */
WEIR_PLUGIN_API const char *weir_setup_text(weir_setup *setup, const char *name,
                                            const char *fallback);

/* The key of a field name, which holds for every record, and the other way round. */
WEIR_PLUGIN_API weir_key weir_setup_key(weir_setup *setup, const char *name);
WEIR_PLUGIN_API weir_json weir_setup_key_name(const weir_setup *setup, weir_key key);

/* Zeroed memory that lasts as long as the cleaner. */
WEIR_PLUGIN_API void *weir_setup_alloc(weir_setup *setup, size_t size_bytes);

/* Refuses the config, with a message that points at the stage. */
WEIR_PLUGIN_API WEIR_PLUGIN_PRINTF void weir_setup_refuse(weir_setup *setup, const char *format,
                                                          ...);

/* ---- Records: all that these calls return lasts until the record is done ----
 *
 * When memory runs out, a call does not return (the job fails), so hold no lock across one. */

typedef struct weir_record weir_record;

typedef enum weir_outcome {
    WEIR_RECORD_OK,
    WEIR_RECORD_DROPPED, /* filtered out */
    WEIR_RECORD_FAILED,
} weir_outcome;

WEIR_PLUGIN_API weir_json weir_record_get(const weir_record *record, weir_key key);

/* Stores a deep copy; MISSING removes the field. Fails the record if JSON cannot hold the value. */
WEIR_PLUGIN_API weir_outcome weir_record_set(weir_record *record, weir_key key, weir_json value);

/* Steps through the fields in order, from a cursor of 0. Returns false after the last. */
WEIR_PLUGIN_API bool weir_record_next(const weir_record *record, size_t *cursor, weir_member *out);

/* The key of a name that is known only now, and the other way round. */
WEIR_PLUGIN_API weir_key weir_record_key(weir_record *record, const char *name, size_t size_bytes);
WEIR_PLUGIN_API weir_json weir_record_key_name(const weir_record *record, weir_key key);

WEIR_PLUGIN_API void *weir_record_alloc(weir_record *record, size_t size_bytes);

/* Gives the reason, and returns WEIR_RECORD_FAILED. */
WEIR_PLUGIN_API WEIR_PLUGIN_PRINTF weir_outcome weir_record_fail(weir_record *record,
                                                                 const char *format, ...);

/* ---- Plugins ---- */

/* A decoder, a filter or both. Threads call `decode` and `filter` side by side, in no order, with
 * one shared `state` and a `local` of their own. Every member after `name` may be left out. */
typedef struct weir_plugin {
    int version;               /* WEIR_PLUGIN_VERSION */
    const char *name;          /* what `type` calls it */
    const char *const *params; /* the names that it takes, ending in NULL; NULL allows any */

    /* Runs once for each use in a config, and returns the state. */
    void *(*init)(weir_setup *setup);
    /* Fills the empty record from valid UTF-8. */
    weir_outcome (*decode)(const void *state, void *local, const char *text, size_t size_bytes,
                           weir_record *record);
    weir_outcome (*filter)(const void *state, void *local, weir_record *record);

    size_t local_bytes; /* the size of `local`, which starts out zeroed */
    void (*release_local)(void *local);
    void (*release)(void *state); /* also after a refusal, unless the state is NULL */
} weir_plugin;

/* What a plugin library defines: its plugins, ending in NULL. */
WEIR_PLUGIN_API extern const weir_plugin *const weir_plugins[];

#ifdef __cplusplus
}
#endif

#endif
