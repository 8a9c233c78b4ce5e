/* Checks the descriptions of states. */
#pragma once

#include "api/stream/graph.h"
#include "plan/state_set.h"

typedef enum state_owner { OWNED_BY_KEY, OWNED_BY_WORKER, OWNED_BY_ALL } state_owner;

/* Of those in `listed` that have this owner. `label` begins its properties, as in "window state".
 */
const state_set *state_set_owned(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                                 state_owner owner, const char *label);

void states_refuse_owned(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                         state_owner owner);

/* For an operator that has keyed state alone, and refuses any other. */
const state_set *state_set_of(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                              const char *label);

/* Refuses an aggregator that is incomplete, and returns the layout of what it gives. */
const layout *aggregator_check(weir_job *job, const weir_aggregator *aggregator);
