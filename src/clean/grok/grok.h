/* Grok as the stages use it: a list of expressions, of which the first that matches gives fields.
 */
#pragma once

#include "clean/setup.h"

typedef struct grok grok;

/* One thread's part of it, which starts out zeroed. */
typedef struct grok_local {
    struct grok_matcher *matchers;
} grok_local;

/* What a stage calls its parameters. */
typedef struct grok_options {
    const char *entry, *patterns;
    const char *files; /* or NULL */
} grok_options;

grok *grok_load(setup *s, grok_options names);

/* Stages the captures. DROPPED means that nothing matches. */
weir_outcome grok_stage(const grok *g, grok_local *own, record *r, const subject *in);

/* Only looks for a match. */
regex_outcome grok_test(const grok *g, grok_local *own, record *r, str text);

/* After that DROPPED, fails the record with how far the closest expression got. */
weir_outcome grok_fail_unmatched(const grok *g, grok_local *own, record *r, const subject *in);
