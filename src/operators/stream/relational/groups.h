/* Calls the program for each key of one or two bounded inputs, with that key's records. */
#pragma once

#include "operators/stream/call.h"
#include "weir/relational.h"

typedef struct groups_spec {
    sort_keys orders[2]; /* by input */
    weir_group_fn *on_group;
    weir_co_group_fn *on_groups; /* in its place, for two inputs */
} groups_spec;

op *groups_new(const op_env *env, const plan_node *node);
