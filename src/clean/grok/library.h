/* The named patterns that a grok expression may refer to. */
#pragma once

#include "clean/setup.h"

typedef struct grok_definition {
    str name, source;
    place at; /* in the config; NO_PLACE for one that is built in */
} grok_definition;

/* A later definition overrides an earlier one. */
typedef struct grok_library {
    grok_definition *definitions;
    int count;
} grok_library;

/* The built-in patterns, then those of the files that one parameter names, then the map that the
 * other holds. `files_param` may be NULL. */
grok_library grok_library_load(setup *s, const char *files_param, const char *map_param);

/* NULL, with a message that suggests the nearest name, if there is none. */
const grok_definition *grok_library_find(const grok_library *library, arena *a, str name,
                                         weir_error *err);

/* How many bytes at the start of the text can be a pattern's name. */
size_t grok_name_size(str text);
