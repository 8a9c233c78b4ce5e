/* Loads the keyed operators' state from a checkpoint, with every worker taking key groups. */
#pragma once

#include "checkpoint/start.h"
#include "runtime/crew.h"
#include "runtime/pipeline.h"

weir_status restore_operators(crew *c, const pipeline *p, const starting_point *from,
                              weir_error *err);
