/* The last operator. Workers encode rows for the sink side by side, and it puts them in order. */
#pragma once

#include "connectors/connector.h"
#include "operators/operator.h"

op *output_new(const op_env *env, const plan_node *node);

/* Before the first row. */
void output_connect(op *self, sink *target);

/* Between phases: sets aside all that has been encoded, and returns its size. What was sealed
 * before must have been written. */
size_t output_seal(op *self);

/* Writes what is sealed, by position. Workers may go on encoding meanwhile. */
weir_status output_write(op *self, weir_error *err);
