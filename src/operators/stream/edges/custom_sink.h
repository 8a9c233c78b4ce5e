/* The sink of weir_to_sink and weir_for_each. */
#pragma once

#include "operators/stream/accumulators.h"
#include "operators/stream/edges/delivery.h"
#include "weir/custom.h"

/* `given` has a name. */
const table_sink *custom_sink_plan(arena *a, const table_def *table, const layout *l,
                                   const char *made_by, const weir_sink *given, accumulators *all);
