/* Names the pieces of a plan that have state, so that they can be known again without ids. */
#pragma once

#include "checkpoint/summary.h"

/* Each comes after those that feed it. Their states are left empty. */
job_part *parts_of_plan(arena *a, const plan *p, int *count);

/* The sink's connector, and all that decides what its output looks like. */
const char *sink_connector_of(const plan *p);
const char *sink_description_of(arena *a, const plan *p);
