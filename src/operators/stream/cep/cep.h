/* The operator of weir_find_matches. */
#pragma once

#include "operators/operator.h"
#include "plan/cep.h"

op *cep_new(const op_env *env, const plan_node *node);
