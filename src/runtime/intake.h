/* The first phase of a step: workers take chunks from all the partitions of a job, furthest behind
 * in event time first, until the step is full or nothing more has arrived. */
#pragma once

#include "runtime/crew.h"
#include "runtime/pipeline.h"

typedef struct intake intake;

/* `record_count` is how many the job has read before. Released with the arena. */
intake *intake_new(arena *a, crew *c, const plan *p, const pipeline *from, int64_t record_count);

typedef enum intake_yield { TOOK_NOTHING, TOOK_LITTLE, TOOK_MUCH } intake_yield;

/* A short step has too few rows to take long, whatever they cost. */
weir_status intake_step(intake *in, bool is_short, intake_yield *taken, weir_error *err);

int64_t intake_record_count(const intake *in);
