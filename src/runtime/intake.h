/* The first phase of a step: workers take chunks from all the partitions of a job, furthest behind
 * in event time first, until the step is full or nothing more has arrived. */
#pragma once

#include "runtime/crew.h"
#include "runtime/scan.h"

typedef struct intake intake;

/* Released with the arena. */
intake *intake_new(arena *a, crew *c, const plan *p, scan *const *scans, int scan_count);

/* Sets *has_read to whether anything was taken. */
weir_status intake_step(intake *in, bool *has_read, weir_error *err);

int64_t intake_record_count(const intake *in);
