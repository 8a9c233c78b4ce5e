/* A YAML or JSON file as a tree, with aliases and merge keys resolved. */
#pragma once

#include "base/diagnostics.h"

#define CONFIG_MAX_BYTES (16 * MIB)

typedef enum config_kind { CONFIG_SCALAR, CONFIG_LIST, CONFIG_MAP } config_kind;

typedef struct config_node {
    config_kind kind;
    place at;
    str text;                      /* of a scalar, terminated */
    bool is_plain;                 /* not quoted, so that it may be a number, a boolean or null */
    const struct config_node *key; /* in a map, the scalar that names this node */
    struct config_node *items;
    int count;
} config_node;

extern const config_node CONFIG_EMPTY_MAP;

/* NULL after recording what is wrong. */
const config_node *config_parse(arena *a, str text, diagnostics *found);

/* The text is terminated, and has no byte order mark. */
weir_status config_read_file(arena *a, const char *path, str *out, weir_error *err);

/* Where the name is among `names`, which is NULL or ends in it; or -1. */
int config_index_in(const char *const *names, str name);

/* Nothing at all, `~` or `null`. */
bool config_is_null(const config_node *node);

/* NULL if the map is NULL, or lacks the key. */
const config_node *config_find(const config_node *map, const char *key);

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare */
#define FOR_EACH_ITEM(item, parent)                                                            \
    for (const config_node *item = (parent)->items; item != (parent)->items + (parent)->count; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */
