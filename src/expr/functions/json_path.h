/* Paths into JSON documents, in the dialect that Flink takes:
 *
 *   [lax | strict] $ .name ['name'] [2] [-1] [0,2] [1:3] .* [*] ..name .length()
 */
#pragma once

#include "data/json_tree.h"

typedef struct json_path {
    bool is_lax;
    bool is_plural; /* it may have many matches, so its result is an array of them */
    struct json_step *steps;
    int step_count;
} json_path;

/* Returns NULL, and says why, if the text is no path. */
const json_path *json_path_compile(arena *a, str text, const char **why);

typedef struct json_matches {
    const json_node **nodes;
    size_t count;
    bool went_astray; /* a step found nothing where exactly one value was due */
} json_matches;

json_matches json_path_find(arena *a, const json_path *path, const json_node *root);
