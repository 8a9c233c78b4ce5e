/* Rewrites a plan into the form that the operators run. No rule changes a result. */
#pragma once

#include "plan/plan.h"

/* `a` is the plan's own arena. */
void plan_optimize(arena *a, plan *p);
