#include "runtime/prelude.h"

#include "runtime/step.h"

typedef struct aside {
    running_job job; /* the same but for its plan, and what is made of that */
    const lasting_store *lasting;
    int lasting_count;
} aside;

static const job_part *nothing_saved(const void *context, const plan_node *node)
{
    (void)context, (void)node;
    return NULL;
}

static weir_status run_aside(void *context, weir_error *err)
{
    aside *own = context;
    running_job *j = &own->job;
    op_env env = {&j->arena,
                  j->plan,
                  j->crew->worker_count,
                  .clock = &j->env->clock,
                  .notifier = j->env->notifier,
                  .job.is_stopping = &j->env->requests->stop};
    TRY(pipeline_open(&env, j->env, (saved_parts){.find = nothing_saved},
                      ARENA_NEW(&j->arena, op *, j->plan->sink_count), &j->pipeline, err));
    for (const lasting_store *l = own->lasting; l < own->lasting + own->lasting_count; l++) {
        op *keeper = pipeline_find(&j->pipeline, l->node)->op;
        keeper->store = l->store;
        keeper->keeps_state_at_end = true;
    }
    j->intake = intake_new(&j->arena, j->crew, j->plan, &j->pipeline, 0);
    TRY(steps_begin(j, err));
    while (!j->env->requests->stop) {
        intake_yield taken;
        TRY(step_run(j, &taken, err));
        if (pipeline_has_ended(&j->pipeline)) break;
        if (taken == TOOK_NOTHING) TRY(step_wait_for_work(j, err));
    }
    return WEIR_OK;
}

weir_status job_run_aside(running_job *j, const plan *p, const lasting_store *lasting,
                          int lasting_count, int64_t *record_count, weir_error *err)
{
    job_report report = {0};
    aside own = {{p, j->env, &report, .arena.budget = j->arena.budget, .crew = j->crew,
                  .rejects = j->rejects, .watch = j->watch},
                 lasting,
                 lasting_count};
    weir_status status = memory_guard(run_aside, &own, err);
    arena_deinit(&own.job.arena);
    *record_count += report.record_count;
    return status;
}
