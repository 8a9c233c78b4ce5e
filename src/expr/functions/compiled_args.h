/* Arguments that are compiled before use: regexes, time patterns, names of zones. A literal is
 * compiled at plan time; any other as rows bring it, into a cache that each thread has. */
#pragma once

#include "expr/function.h"

typedef struct compiler {
    const char *what; /* as in "regex" */
    weir_status (*compile)(arena *a, str source, const void **out, weir_error *err);
} compiler;

/* The `prepared` of a call that uses what follows. */
typedef struct compiled_args {
    const zone *local_zone;
    const void *literals[3]; /* by argument; NULL for one that is not a literal */
} compiled_args;

/* Makes the site's `prepared` if it has none yet. */
compiled_args *call_site_compiled_args(call_site *site);

/* Compiles argument `index` if it is a literal, and refuses one that does not compile. */
weir_status call_site_compile(call_site *site, int index, const compiler *how, weir_error *err);

/* Lasts until this thread has compiled three more. NULL if it does not compile; the row then fails
 * if `must_compile`. */
const void *call_compile(call *c, const compiler *how, str source, bool must_compile);

/* Argument `index`, whose text in this row is `source`. */
static inline const void *call_compiled_arg(call *c, int index, const compiler *how, str source,
                                            bool must_compile)
{
    const void *literal = ((const compiled_args *)c->expr->prepared)->literals[index];
    return literal ? literal : call_compile(c, how, source, must_compile);
}

static inline const zone *call_local_zone(const call *c)
{
    return ((const compiled_args *)c->expr->prepared)->local_zone;
}
