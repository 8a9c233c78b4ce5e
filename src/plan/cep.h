/* The `spec` of weir_find_matches's node. Step i takes its records under the label i. */
#pragma once

#include "pattern/pattern.h"
#include "weir/cep.h"

typedef struct cep_spec {
    weir_pattern given; /* with every step's context filled in */
    pattern pattern;
} cep_spec;

/* The numbers of a step's two conditions. */
#define WHERE_CONDITION(step) (2 * (step))
#define UNTIL_CONDITION(step) (2 * (step) + 1)

_Static_assert(UNTIL_CONDITION(WEIR_MAX_STEPS - 1) < PATTERN_MAX_CONDITIONS, "one bit for each");

/* The number of the step of that name, or -1. */
static inline int cep_find_step(const cep_spec *spec, const char *name)
{
    for (int i = 0; name && i < spec->pattern.step_count; i++)
        if (strcmp(spec->given.steps[i].name, name) == 0) return i;
    return -1;
}
