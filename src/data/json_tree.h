/* Whole JSON values: checked and skipped, or parsed into a tree. Numbers keep their text. */
#pragma once

#include "base/buffer.h"
#include "data/json_scan.h"

#define JSON_MAX_DEPTH 512

/* A tree is an array of nodes in the order of the text: each is followed by its descendants. */
typedef struct json_node {
    const char *start;     /* of the value's text */
    const char *key_start; /* in an object, the opening quote of the value's key; otherwise NULL */
    uint32_t size;         /* of the text; for objects and arrays, 1 */
    uint32_t key_size;     /* with both quotes */
    uint32_t extent;       /* how many nodes, this one included */
    bool has_escapes, key_has_escapes;
} json_node;

/* What follows a node and its descendants. Its children run from `node + 1` up to here. */
static inline const json_node *json_after(const json_node *node)
{
    return node + node->extent;
}

typedef struct json_fault {
    const char *at;
    const char *cause;
} json_fault;

/* These two work on a line, as json_scan.h describes it. `depth` counts the objects and arrays
 * around the value. They return its end, or NULL with `fault` set. */
const char *json_skip_value(const char *at, int depth, json_fault *fault);
/* Replaces the contents of `nodes` with the tree. */
const char *json_parse_value(const char *at, int depth, buffer *nodes, json_fault *fault);

/* The same for a line that holds one value and nothing else. `nodes` may be NULL. */
bool json_parse_line(const char *line, buffer *nodes, json_fault *fault);

/* As in "malformed JSON at character 7: expected ':'". */
const char *json_fault_message(arena *a, const char *line, json_fault fault);

/* The text of a scalar: for a string, without quotes and escapes. A view where it can be. */
str json_node_text(arena *a, const json_node *node);
str json_node_key(arena *a, const json_node *node);
/* The last of that name. NULL if there is none, or this is no object. */
const json_node *json_node_member(arena *a, const json_node *object, const char *name);

static inline bool json_node_is_null(const json_node *node)
{
    return *node->start == 'n';
}
