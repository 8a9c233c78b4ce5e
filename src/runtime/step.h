/* A step reads what has arrived, advances each keyed operator in turn, and seals the output, which
 * is written as the next step begins. When nothing has arrived, the job sleeps. */
#pragma once

#include "runtime/keyed.h"
#include "runtime/running.h"

/* Once the pipeline is open. */
weir_status steps_begin(running_job *j, weir_error *err);
weir_status step_run(running_job *j, intake_yield *taken, weir_error *err);
/* Sleeps until input, a timer, a request or the end of a checkpoint. */
weir_status step_wait_for_work(running_job *j, weir_error *err);
/* Leaves nothing in flight: every row that was read is in the state or the sink. */
weir_status step_come_to_rest(running_job *j, weir_error *err);

/* The first and last parts of a step, for a job that reads no more. */
void step_read_clock(running_job *j);
weir_status step_advance(running_job *j, urgency how, weir_error *err);
