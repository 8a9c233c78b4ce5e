/* A job's life: it opens, steps and checkpoints until it ends or is stopped, and after some
 * failures goes back to its last checkpoint. */
#include <errno.h>
#include <poll.h>

#include "checkpoint/mirror.h"
#include "checkpoint/start.h"
#include "runtime/checkpointer.h"
#include "runtime/group.h"
#include "runtime/observer.h"
#include "runtime/prelude.h"
#include "runtime/remote.h"
#include "runtime/sinks.h"
#include "runtime/step.h"

/* In a row, with no checkpoint between them. */
#define MOST_RECOVERIES 10
/* Losing a slot to another instance can come out as any failure. So a slot waits for the group's
 * word on that, and tries again, before it believes one. */
#define MOST_DOUBTS 2
#define DOUBT_MS 1000

static bool is_checkpointing(const running_job *j)
{
    return checkpointer_fd(j->checkpointer) >= 0;
}

/* Counts the time since the mark if it `counts`, and moves the mark. */
static void note_pause(const running_job *j, bool counts, int64_t *mark_nanos)
{
    int64_t now = monotonic_nanos(), *longest = &j->report->longest_pause_nanos;
    if (counts) *longest = MAX(*longest, now - *mark_nanos);
    *mark_nanos = now;
}

static weir_status checkpoint_if_due(running_job *j, weir_error *err)
{
    TRY(checkpointer_collect(j->checkpointer, err));
    bool wants_savepoint =
        !is_checkpointing(j) && atomic_exchange(&j->env->requests->savepoint, false);
    if (wants_savepoint && !j->env->state_folder) {
        notify(&j->env->notifier,
               "this job takes no checkpoints, so no savepoint; --checkpoint-dir turns them on");
        return WEIR_OK;
    }
    if (!wants_savepoint &&
        wall_clock_now_ms(&j->env->clock) < checkpointer_due_ms(j->checkpointer))
        return WEIR_OK;
    TRY(step_come_to_rest(j, err));
    return checkpointer_begin(j->checkpointer,
                              wants_savepoint ? OCCASION_SAVEPOINT : OCCASION_ROUTINE, err);
}

static weir_status finish(running_job *j, int occasion, weir_error *err)
{
    const char *folder = j->env->state_folder;
    bool keeps_checkpoint = folder && (occasion != OCCASION_STOP ||
                                       j->plan->settings.checkpoints.on_stop == RETAIN_ON_STOP);
    /* Stopping is how a live job ends, but part of a bounded one's answer is a wrong answer. */
    j->report->was_abandoned = occasion == OCCASION_STOP && !keeps_checkpoint &&
                               plan_is_bounded(j->plan) && plan_has_durable_sink(j->plan);
    TRY(step_come_to_rest(j, err));
    if (!folder) TRY(reject_log_sync(j->rejects, err));
    TRY(checkpointer_take_now(j->checkpointer, occasion, err));
    if (sinks_have_refused(j)) {
        TRY(checkpointer_take_now(j->checkpointer, occasion, err));
        if (!folder) TRY(reject_log_sync(j->rejects, err));
    }
    if (keeps_checkpoint) j->report->last_checkpoint = j->next_checkpoint_number - 1;
    if (!folder || keeps_checkpoint) return WEIR_OK;
    TRY(mirror_clear(j->mirror, err));
    return state_folder_forget(&j->arena, folder, err);
}

static weir_status stop(running_job *j, weir_error *err)
{
    j->report->was_stopped = true;
    if (!j->plan->settings.checkpoints.drains) return finish(j, OCCASION_STOP, err);
    step_read_clock(j);
    for (int i = 0; i < j->pipeline.scan_count; i++)
        j->pipeline.scans[i]->progress = PROGRESS_ENDED;
    j->is_draining = true;
    TRY(step_advance(j, ADVANCE_WHOLLY, err));
    while (pipeline_works_in_background(&j->pipeline)) {
        TRY(checkpointer_collect(j->checkpointer, err));
        TRY(step_wait_for_work(j, err));
        step_read_clock(j);
        TRY(step_advance(j, ADVANCE_WHOLLY, err));
    }
    return finish(j, OCCASION_DRAIN, err);
}

static weir_status run(void *context, weir_error *err)
{
    running_job *j = context;
    observer *looking = observer_new(j);
    TRY(job_open(j, err));
    j->has_opened = true;
    if (j->report->has_run_before) return WEIR_OK;
    observer_attach(looking);
    if (j->plan->prelude) TRY(j->plan->prelude->run(j->plan->prelude, j, err));
    if (j->plan->prelude && j->env->requests->stop) {
        /* No operator may run without its variables, so there is nothing new to save. */
        j->report->was_stopped = true;
        return WEIR_OK;
    }
    TRY(steps_begin(j, err));
    int64_t step_limit = j->plan->settings.step_limit ? j->plan->settings.step_limit : INT64_MAX;
    while (!j->env->requests->stop && j->report->step_count < step_limit) {
        intake_yield taken;
        int64_t mark_nanos = monotonic_nanos();
        bool was_checkpointing = is_checkpointing(j);
        TRY(step_run(j, &taken, err));
        j->report->step_count += taken != TOOK_NOTHING;
        if (pipeline_has_ended(&j->pipeline)) return finish(j, OCCASION_END, err);
        note_pause(j, was_checkpointing, &mark_nanos);
        TRY(checkpoint_if_due(j, err));
        note_pause(j, was_checkpointing || is_checkpointing(j), &mark_nanos);
        if (taken == TOOK_NOTHING) TRY(step_wait_for_work(j, err));
    }
    return stop(j, err);
}

static recovery recovery_from(const running_job *j, weir_error *err)
{
    recovery how = j->context.commit_point ? j->context.commit_point->recovery : RECOVERY_NONE;
    for (int i = 0; how && j->has_opened && i < j->pipeline.scan_count; i++) {
        if (j->pipeline.scans[i]->is_replayable) continue;
        error_append(
            err, "; the rows since the last checkpoint may be lost, as '%s' cannot be read again",
            j->pipeline.scans[i]->node->scan.table->name);
        return RECOVERY_NONE;
    }
    return how;
}

size_t job_memory_limit(const settings *chosen)
{
    return chosen->memory_budget_bytes ? (size_t)chosen->memory_budget_bytes
                                       : memory_available_bytes() / 2;
}

static void leave_out_shuffled_records(const running_job *j)
{
    for (scan **s = j->pipeline.scans; s < j->pipeline.scans + j->pipeline.scan_count; s++)
        if ((*s)->shuffle) j->report->record_count -= (*s)->partitions[0]->record_count;
}

/* Where it finds that the job can recover, it leaves `p` ready to resume. */
static weir_status run_once(plan *p, const job_env *env, job_report *report, recovery *how,
                            weir_error *err)
{
    const settings *chosen = &p->settings;
    memory budget = {.limit_bytes = job_memory_limit(chosen)};
    *report = (job_report){.rejects_path =
                               chosen->rejects_path ? chosen->rejects_path : env->rejects_path};
    running_job j = {p, env, report, .arena.budget = env->slot ? env->slot->budget : &budget};
    weir_status status = memory_guard(run, &j, err);
    if (status == WEIR_NOMEM && !(j.crew && j.crew->has_failed)) crew_explain_exhaustion(NULL, err);
    *how = status == WEIR_IO ? recovery_from(&j, err) : RECOVERY_NONE;
    if (status != WEIR_OK) job_explain_paths(&j, err);
    if (j.has_opened) leave_out_shuffled_records(&j);
    arena_deinit(&j.arena);
    if (j.has_opened) {
        checkpoint_settings *start = &p->settings.checkpoints;
        start->starts_fresh = start->starts_from_offsets = false;
        start->start_from = NULL;
    }
    /* The latest of them were never committed, and the next run will meet them again. */
    if (status != WEIR_OK && env->state_folder)
        memset(report->reject_counts, 0, sizeof report->reject_counts);
    return status;
}

static bool is_told_to_stop(job_requests *requests, int wait_ms)
{
    if (!requests->stop) poll(&(struct pollfd){requests->fd, POLLIN, 0}, 1, wait_ms);
    return requests->stop;
}

static weir_status run_and_recover(const plan *p, const job_env *env, job_report *report,
                                   weir_error *err)
{
    plan own = *p;
    for (int in_a_row = 0;; in_a_row++) {
        recovery how;
        weir_status status = run_once(&own, env, report, &how, err);
        /* The count includes the one that has failed, and any that it opened with. */
        if (report->checkpoint_count > 2 || how == RECOVERY_WILL_HELP) in_a_row = 0;
        int most_tries = how ? MOST_RECOVERIES : env->slot ? MOST_DOUBTS : 0;
        if (status == WEIR_OK || status == WEIR_CLOSED || in_a_row >= most_tries) return status;
        if (env->slot && is_told_to_stop(env->requests, DOUBT_MS)) {
            if (!how)
                notify(&env->notifier, "%s; its next owner goes back to the last checkpoint",
                       err->message);
            return WEIR_CLOSED;
        }
        notify(&env->notifier, "%s; going back to the last checkpoint", err->message);
    }
}

typedef struct monitoring {
    const plan *plan;
    job_env env;
    arena arena;
} monitoring;

weir_status job_start_monitor(arena *a, const plan *p, job_env *env, weir_error *err)
{
    const char *name = env->name ? env->name : program_invocation_short_name;
    return monitor_start(a, (monitor_request){p, name, env->onlooker}, &env->notifier, &env->board,
                         err);
}

static weir_status start_monitor(void *context, weir_error *err)
{
    monitoring *m = context;
    return job_start_monitor(&m->arena, m->plan, &m->env, err);
}

weir_status job_run(const plan *p, const job_env *env, job_report *report, weir_error *err)
{
    if (env->slot) return run_and_recover(p, env, report, err);
    if (p->settings.group.name) return group_run(p, env, report, err);
    *report = (job_report){0};
    memory unlimited = {0};
    monitoring m = {p, *env, {.budget = &unlimited}};
    weir_status status = memory_guard(start_monitor, &m, err);
    if (status == WEIR_OK) status = run_and_recover(p, &m.env, report, err);
    arena_deinit(&m.arena);
    return status;
}
