/* The last operator. Workers encode rows for the sink side by side, and it puts them in order. */
#pragma once

#include "connectors/connector.h"
#include "operators/operator.h"

op *output_new(const op_env *env, const plan_node *node, const sink *target);

/* Between phases: appends all that has been encoded to `ready`, by position. */
void output_collect(op *self, buffer *ready);
