/* A grok expression as a tree, with its references expanded. It is read as Onigmo's Ruby syntax,
 * and then written out for PCRE2 and compiled for the automaton. */
#pragma once

#include "clean/conversion.h"
#include "clean/grok/char_set.h"
#include "clean/grok/library.h"

#define GROK_UNBOUNDED INT32_MAX

typedef enum grok_kind {
    GROK_SET,
    GROK_SEQUENCE,
    GROK_CHOICE,
    GROK_OPAQUE, /* what only PCRE2 can match, such as a back reference */
    /* The rest have one child. */
    GROK_GROUP, /* which captures if it has a number, and may have a spelling for PCRE2 */
    GROK_REPEAT,
    GROK_ATOMIC,
    GROK_AHEAD,
    GROK_BEHIND,
} grok_kind;

typedef enum grok_greed { GREEDY, LAZY, POSSESSIVE } grok_greed;

typedef struct grok_node {
    char_set set;
    grok_kind kind;
    struct grok_node **children;
    int count;
    str source;
    const char *pcre;
    int number; /* of a capture, from 1 */
    int least, most;
    grok_greed greed;
    bool is_negated;   /* of a look ahead or behind */
    bool is_reference; /* a %{...} */
    int part;          /* the one that starts here, from 1; see explain.h */
} grok_node;

typedef struct grok_capture {
    str name; /* as written */
    bool is_typed;
    conversion to;
} grok_capture;

typedef struct grok_tree {
    grok_node *root;
    grok_capture *captures; /* in the order of their numbers */
    int capture_count;
} grok_tree;

/* A refusal has the place of the definition at fault, or `at`. */
weir_status grok_parse(arena *a, const grok_library *library, str source, place at, grok_tree *out,
                       weir_error *err);

/* A regex whose first groups are the captures. A refusal says only what is wrong. */
weir_status grok_compile_regex(arena *a, const grok_tree *tree, const regex **out, weir_error *err);

bool grok_captures(const grok_node *node);

/* Whether it may match empty text. */
bool grok_is_optional(const grok_node *node);

/* Looks through groups, and sequences of one. */
const grok_node *grok_unwrap(const grok_node *node);
