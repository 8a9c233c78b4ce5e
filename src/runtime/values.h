/* VALUES as a source of one partition, so that it is read like any table. */
#pragma once

#include "connectors/connector.h"
#include "plan/plan.h"

source *values_source_new(const source_env *env, const plan_node *node);
