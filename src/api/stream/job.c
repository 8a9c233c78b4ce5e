/* A job from its making to its end. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "api/stream/tasks.h"
#include "checkpoint/start.h"
#include "operators/stream/accumulators.h"
#include "optimizer/distribute.h"
#include "optimizer/explain.h"
#include "weir/custom.h"

static const weir_report EMPTY_REPORT = {.first_set_aside = "", .rejects_path = ""};

void weir_job_set(weir_job *job, const char *key, const char *value)
{
    BUILDING(job);
    REQUIRE(job, key);
    REQUIRE(job, value);
    arena *a = &job->arena;
    session_set(&job->session,
                &(option){arena_cstring(a, str_of(key)), .value = arena_cstring(a, str_of(value))});
    /* A script is only warned of an unknown key, but a program may have no `notify`. */
    if (job->found.count) job_refuse(job, "%s", job->found.items->message);
}

static void set_choice(weir_job *job, const char *key, int chosen, const char *const *choices)
{
    if (chosen < 0 || chosen > 2) job_refuse(job, "%d is no value for '%s'", chosen, key);
    if (chosen) weir_job_set(job, key, choices[chosen - 1]);
}

static void set_number(weir_job *job, const char *key, int64_t number, const char *unit)
{
    if (number) weir_job_set(job, key, arena_printf(&job->arena, "%" PRId64 "%s", number, unit));
}

static void start(weir_job *job, const weir_job_options *o)
{
    BUILDING_FOR("weir_job_new", job);
    arena *a = &job->arena;
    if (job->requests.fd < 0) {
        error_set_errno(&job->error, "weir_job_new: cannot make an eventfd");
        return;
    }
    job->name = arena_cstring(a, str_of(o->name ? o->name : program_invocation_short_name));
    job->env = (job_env){STDOUT_FILENO,
                         arena_printf(a, "%s.rejects.jsonl", job->name),
                         {o->notify, o->context},
                         {o->now_ms, o->context},
                         .requests = &job->requests,
                         .name = job->name};
    job->accumulators = accumulators_new(a);
    job->found.arena = a;
    session_init(&job->session, a, (option_list){0}, NULL, &job->found);

    set_choice(job, "execution.runtime-mode", (int)o->mode, (const char *[]){"streaming", "batch"});
    set_choice(job, "state.backend.type", (int)o->backend, (const char *[]){"rocksdb", "memory"});
    set_number(job, "weir.threads", o->threads, "");
    set_number(job, "execution.checkpointing.interval", o->checkpoint_interval_ms, " ms");
    set_number(job, "weir.memory.budget", (int64_t)o->memory_budget_bytes, " b");
    if (o->checkpoint_folder)
        weir_job_set(job, "execution.checkpointing.dir", o->checkpoint_folder);
}

weir_job *weir_job_new(const weir_job_options *options)
{
    weir_job *job = calloc(1, sizeof *job);
    if (!job) return NULL;
    job->arena.budget = &job->budget;
    job->report = EMPTY_REPORT;
    job->requests.fd = eventfd(0, EFD_CLOEXEC);
    start(job, options ? options : &(weir_job_options){0});
    return job;
}

void weir_job_free(weir_job *job)
{
    if (!job) return;
    arena_deinit(&job->arena);
    if (job->requests.fd >= 0) close(job->requests.fd);
    free(job);
}

/* ---- Running ---- */

static void keep_report(weir_job *job, const job_report *done)
{
    const int64_t *counts = done->reject_counts;
    job->report = (weir_report){
        .record_count = done->record_count,
        .set_aside_count = counts[REJECT_MALFORMED] + counts[REJECT_FAILED] + counts[REJECT_LATE],
        .late_count = counts[REJECT_LATE],
        .first_set_aside = arena_cstring(&job->arena, str_of(done->first_reject)),
        .rejects_path = done->rejects_path,
        .was_stopped = done->was_stopped,
        .had_finished = done->has_run_before,
    };
}

static void run(weir_job *job)
{
    BUILDING_FOR("weir_job_run", job);
    if (job->has_run) job_refuse(job, "the job has run already; make another");
    const plan *p = job_plan(job);
    job->has_run = true;
    checkpoint_need need = checkpoint_need_of(p);
    const char *folder = p->settings.checkpoints.folder;
    if (need > NEED_IF_OTHERS_DO)
        job->env.state_folder = folder ? folder : arena_printf(&job->arena, "%s.state", job->name);

    job_report done;
    weir_error err;
    weir_status status = job_run(p, &job->env, &done, &err);
    const agenda *aside = (const agenda *)p->prelude;
    if (aside) done.record_count += aside->record_count - aside->dataset_record_count;
    keep_report(job, &done);
    if (status == WEIR_OK) status = accumulators_finish(job->accumulators, &job->arena, &err);
    if (status == WEIR_OK && need == NEED_UNTIL_DONE && !done.was_stopped)
        status = state_folder_forget(&job->arena, job->env.state_folder, &err);
    if (status != WEIR_OK) job->error = err;
}

/* The job's own threads block every signal. A write to a closed pipe on this one must not end the
 * program either. */
static void run_without_sigpipe(weir_job *job)
{
    sigset_t only_pipe, before;
    sigemptyset(&only_pipe);
    sigaddset(&only_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &only_pipe, &before);
    run(job);
    if (sigismember(&before, SIGPIPE)) return;
    sigtimedwait(&only_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_UNBLOCK, &only_pipe, NULL);
}

static weir_error outcome_of(const weir_job *job)
{
    if (!job) return (weir_error){WEIR_NOMEM, .message = "weir_job_new: out of memory"};
    weir_error outcome = job->error;
    const weir_report *r = &job->report;
    if (outcome.code == WEIR_OK && r->set_aside_count)
        error_set(&outcome, WEIR_SET_ASIDE, NO_PLACE,
                  "set aside %" PRId64 " record%s of %" PRId64 " in %s; the first: %s",
                  r->set_aside_count, r->set_aside_count == 1 ? "" : "s", r->record_count,
                  r->rejects_path, r->first_set_aside);
    return outcome;
}

weir_status weir_job_run(weir_job *job, weir_error *err)
{
    run_without_sigpipe(job);
    for (int i = 0; job && i < job->inbox_count; i++) weir_inbox_close(job->inboxes[i]);
    weir_error outcome = outcome_of(job);
    if (err) *err = outcome;
    return outcome.code;
}

static void request(weir_job *job, atomic_bool *flag)
{
    int errno_before = errno;
    *flag = true;
    eventfd_write(job->requests.fd, 1);
    errno = errno_before;
}

void weir_job_stop(weir_job *job)
{
    if (job) request(job, &job->requests.stop);
}

void weir_job_take_savepoint(weir_job *job)
{
    if (job) request(job, &job->requests.savepoint);
}

const weir_report *weir_job_report(const weir_job *job)
{
    return job ? &job->report : &EMPTY_REPORT;
}

const char *weir_job_explain(weir_job *job)
{
    BUILDING(job, NULL);
    buffer *text = buffer_new_in(&job->arena);
    diagnostics found = {.arena = &job->arena};
    const plan *whole = job_plan(job);
    if (whole->prelude) agenda_explain(text, &job->arena, (const agenda *)whole->prelude);
    plan_explain(text, &job->arena, plan_as_run(&job->arena, whole, &found));
    if (found.error_count) job_refuse(job, "%s", found.items->message);
    return arena_cstring(&job->arena, buffer_str(text));
}
