/* Which of a checkpoint's parts belongs to which part of a job, after the job may have been edited.
 */
#pragma once

#include "checkpoint/summary.h"
#include "state/table.h"

typedef enum fit {
    FIT_UNCHANGED, /* it and all upstream of it */
    FIT_CHANGED,   /* but its state still fits */
    FIT_NONE,      /* it starts empty */
} fit;

typedef struct part_match {
    const job_part *part;
    fit fit;
    int saved_index;            /* unless it is FIT_NONE */
    const reshaping *reshaping; /* if its calls have changed, else NULL */
} part_match;

typedef struct matching {
    part_match *matches; /* one for each part of the job */
    int count;
    bool is_unchanged;     /* every part is, and the checkpoint has no other */
    const char **verdicts; /* for people: what becomes of each part, and what has changed */
    int verdict_count;
} matching;

matching match_parts(arena *a, const job_part *parts, int count, const summary *saved);
