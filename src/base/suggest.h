/* Finds the known name that is nearest to a misspelt one. */
#pragma once

#include "base/error.h"

/* Start one as `(suggestion){.wanted = name}`, then offer it every known name. */
typedef struct suggestion {
    const char *wanted;
    const char *best; /* NULL while nothing offered is near enough */
    int distance;
} suggestion;

void suggestion_offer(suggestion *s, const char *known);

/* Ends the error's message with "; did you mean 'NAME'?" if there is a near name. */
void suggestion_append(const suggestion *s, weir_error *err);
