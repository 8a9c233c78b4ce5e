/* A step reads what has arrived, advances each keyed operator in turn, and seals the output, which
 * is written as the next step begins. When nothing has arrived, the job sleeps. */
#include "runtime/job.h"

#include <errno.h>
#include <poll.h>

#include "runtime/intake.h"
#include "runtime/keyed.h"
#include "runtime/watch.h"

typedef struct job {
    const plan *plan;
    const job_env *env;
    job_report *report;
    arena arena;
    sink *sink;
    crew *crew;
    pipeline pipeline;
    intake *intake;
    reject_log *rejects;
    watch watch;
} job;

static weir_status open_job(job *j, weir_error *err)
{
    arena *a = &j->arena;
    const plan *p = j->plan;
    int64_t threads = p->settings.threads ? p->settings.threads : pool_available_cores();
    const op_env env = {a, p, (int)MIN(threads, MAX_WORKERS)};
    const table_sink *planned = p->root->sink.sink;
    TRY(planned->open(planned, &(sink_env){a, j->env->stdout_fd}, &j->sink, err));
    op *output = output_new(&env, p->root, j->sink);
    TRY(pipeline_open(&env, j->env, output, &j->pipeline, err));
    j->crew = crew_new(a, env.worker_count);
    j->crew->output = output;
    j->intake = intake_new(a, j->crew, p, j->pipeline.scans, j->pipeline.scan_count);
    j->rejects = reject_log_new(a, &p->settings, j->report);
    j->watch = (watch){&j->env->notifier, p->settings.source_idle_timeout_ms, START_OF_TIME,
                       START_OF_TIME, INT64_MAX};
    return WEIR_OK;
}

/* Processing time never goes back, even if the clock does. */
static void read_clock(job *j)
{
    j->watch.now_ms = MAX(j->watch.now_ms, wall_clock_now_ms(&j->env->clock));
    for (int i = 0; i < j->crew->worker_count; i++) j->crew->workers[i].ev->now_ms = j->watch.now_ms;
}

static void look_at_scans(job *j)
{
    j->watch.look_again_ms = INT64_MAX;
    for (int i = 0; i < j->pipeline.scan_count; i++) watch_scan(&j->watch, j->pipeline.scans[i]);
    pipeline_level_unions(&j->pipeline);
}

static weir_status step(job *j, bool *has_read, weir_error *err)
{
    read_clock(j);
    weir_status status = intake_step(j->intake, has_read, err);
    j->report->record_count = intake_record_count(j->intake);
    TRY(status);
    look_at_scans(j);
    for (int i = 0; i < j->pipeline.keyed_count; i++)
        TRY(keyed_advance(j->crew, j->rejects, j->pipeline.keyed[i], err));
    TRY(reject_log_collect(j->rejects, j->crew, err));
    return crew_seal_output(j->crew, err);
}

static int64_t next_timer_ms(const job *j)
{
    int64_t at_ms = j->watch.look_again_ms;
    for (int i = 0; i < j->pipeline.keyed_count; i++) {
        const op *keyed = j->pipeline.keyed[i]->op;
        int64_t due = keyed->follows_clock ? store_earliest_due(keyed->store) : INT64_MAX;
        if (due < END_OF_TIME) at_ms = MIN(at_ms, due + 1);
    }
    return at_ms;
}

/* Sleeps until input, a timer or the stop signal. */
static weir_status wait_for_work(job *j, weir_error *err)
{
    TRY(crew_write_output(j->crew, err));
    arena *scratch = &j->crew->workers->scratch;
    arena_mark mark = arena_save(scratch);
    struct pollfd *watched = NULL;
    nfds_t count = 0;
    ARENA_PUSH(scratch, watched, count, (struct pollfd){j->env->stop ? j->env->stop->fd : -1, POLLIN, 0});
    int64_t at_ms = next_timer_ms(j);
    for (int i = 0; i < j->pipeline.scan_count; i++) {
        const scan *s = j->pipeline.scans[i];
        for (int index = 0; index < s->source->partition_count; index++) {
            if (s->partitions[index].is_ended) continue;
            wake_up when = s->source->methods->wake_up(s->source, index);
            ARENA_PUSH(scratch, watched, count, (struct pollfd){when.fd, POLLIN, 0});
            at_ms = MIN(at_ms, when.at_ms);
        }
    }
    int64_t wait_ms = MIN(MAX(at_ms - wall_clock_now_ms(&j->env->clock), 0), MS_PER_DAY);
    if (poll(watched, count, (int)wait_ms) < 0 && errno != EINTR)
        return fail_errno(err, "cannot wait for input");
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

static bool is_bounded(const job *j)
{
    for (int i = 0; i < j->pipeline.scan_count; i++)
        if (j->pipeline.scans[i]->is_live) return false;
    return true;
}

static weir_status finish(job *j, weir_error *err)
{
    TRY(crew_write_output(j->crew, err));
    TRY(reject_log_sync(j->rejects, err));
    /* Stopping is how a live job ends, but part of a bounded one's answer is a wrong answer. */
    if (!j->sink->methods->commit) return WEIR_OK;
    j->report->was_abandoned = j->report->was_stopped && is_bounded(j);
    return j->report->was_abandoned ? WEIR_OK : j->sink->methods->commit(j->sink, err);
}

static weir_status run(void *context, weir_error *err)
{
    job *j = context;
    TRY(open_job(j, err));
    read_clock(j);
    look_at_scans(j);
    for (bool has_read = true;;) {
        if (!has_read) TRY(wait_for_work(j, err));
        j->report->was_stopped = j->env->stop && j->env->stop->is_raised;
        if (j->report->was_stopped) break;
        TRY(step(j, &has_read, err));
        if (stream_progress(&j->pipeline.root).liveness == STREAM_ENDED) break;
    }
    return finish(j, err);
}

weir_status job_run(const plan *p, const job_env *env, job_report *report, weir_error *err)
{
    const settings *chosen = &p->settings;
    memory budget = {0, chosen->memory_budget_bytes ? (size_t)chosen->memory_budget_bytes
                                                    : memory_available_bytes() / 2};
    *report = (job_report){.rejects_path = chosen->rejects_path ? chosen->rejects_path : env->rejects_path};
    job j = {p, env, report, .arena.budget = &budget};
    weir_status status = memory_guard(run, &j, err);
    if (status == WEIR_NOMEM && !(j.crew && j.crew->has_failed)) crew_explain_exhaustion(NULL, err);
    arena_deinit(&j.arena);
    return status;
}
