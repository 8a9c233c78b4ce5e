/* Runs one optimized plan, in steps, until its input ends or it is stopped. */
#pragma once

#include "connectors/connector.h"
#include "operators/reject.h"
#include "plan/plan.h"

/* To stop a job from another thread or a signal handler: set the flag, then make `fd` readable. */
typedef struct stop_signal {
    atomic_bool is_raised;
    int fd;
} stop_signal;

typedef struct job_env {
    int stdout_fd;
    const char *rejects_path; /* unless the settings name one */
    notifier notifier;
    wall_clock clock;
    const stop_signal *stop; /* or NULL */
} job_env;

/* What a job did. It is filled in whether or not the job fails. */
typedef struct job_report {
    int64_t record_count;
    int64_t reject_counts[REJECT_CAUSE_COUNT];
    char first_reject[512]; /* its place and cause */
    const char *rejects_path;
    bool was_stopped;
    bool was_abandoned; /* stopped, with bounded input, so its files were not committed */
} job_report;

weir_status job_run(const plan *p, const job_env *env, job_report *report, weir_error *err);
