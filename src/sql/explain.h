/* Describes a plan for people. */
#pragma once

#include "plan/plan.h"

/* Appends the mode, then an indented tree from the sink down to the sources. */
void plan_explain(buffer *out, const plan *p);
