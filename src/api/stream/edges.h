/* What the calls that make sources and sinks share. */
#pragma once

#include "api/stream/graph.h"

/* Numbers a name that another source or sink has. Plans and checkpoints tell them apart by it. */
const char *job_unique_name(weir_job *job, const char *name);

/* Its name is made unique. */
const table_def *source_table(weir_job *job, const char *name, const type *row);

/* Refuses a number of instances that cannot be, and gives 1 for 0. */
int checked_parallelism(weir_job *job, int parallelism);
