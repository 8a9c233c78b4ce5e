#include "runtime/step.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "operators/aggregate/partial.h"
#include "runtime/checkpointer.h"
#include "runtime/observer.h"

/* Processing time never goes back, even if the clock does. */
void step_read_clock(running_job *j)
{
    j->watch.now_ms = MAX(j->watch.now_ms, wall_clock_now_ms(&j->env->clock));
    for (int i = 0; i < j->crew->worker_count; i++)
        j->crew->workers[i].ev->now_ms = j->watch.now_ms;
}

static void look_at_scans(running_job *j)
{
    j->watch.look_again_ms = INT64_MAX;
    for (int i = 0; i < j->pipeline.scan_count; i++) watch_scan(&j->watch, j->pipeline.scans[i]);
    pipeline_level_inlets(&j->pipeline);
}

weir_status step_advance(running_job *j, urgency how, weir_error *err)
{
    for (int i = 0; i < j->pipeline.keyed_count; i++)
        TRY(keyed_advance(j->crew, j->rejects, j->pipeline.keyed[i], how, err));
    TRY(reject_log_collect(j->rejects, j->crew, err));
    return crew_seal_output(j->crew, err);
}

weir_status step_run(running_job *j, intake_yield *taken, weir_error *err)
{
    step_read_clock(j);
    if (pipeline_is_saturated(&j->pipeline)) {
        *taken = TOOK_NOTHING;
        look_at_scans(j);
        TRY(step_advance(j, ADVANCE_PROMPTLY, err));
        if (pipeline_is_saturated(&j->pipeline)) return WEIR_OK;
    }
    bool has_new_partitions = false;
    for (int i = 0; i < j->pipeline.scan_count; i++)
        TRY(scan_refresh(j->pipeline.scans[i], j->watch.now_ms, &has_new_partitions, err));
    if (has_new_partitions) look_at_scans(j);
    int stage = pipeline_stage(&j->pipeline);
    weir_status status =
        intake_step(j->intake, checkpointer_wants_short_steps(j->checkpointer), taken, err);
    j->report->record_count = intake_record_count(j->intake);
    TRY(status);
    look_at_scans(j);
    if (pipeline_stage(&j->pipeline) != stage) {
        /* The next stage has all of its input waiting, even if this step took none. */
        *taken = MAX(*taken, TOOK_LITTLE);
        return step_advance(j, ADVANCE_WHOLLY, err);
    }
    return step_advance(j, *taken == TOOK_MUCH ? ADVANCE_AT_LEISURE : ADVANCE_PROMPTLY, err);
}

static weir_status release_partials(void *context, worker *w, weir_error *err)
{
    const running_job *j = context;
    for (op **own = j->pipeline.partials; own < j->pipeline.partials + j->pipeline.partial_count;
         own++) {
        worker_turn_to(w, *own);
        for (int i = 0; i < j->crew->worker_count; i++)
            TRY(partial_release(*own, w, &j->crew->workers[i], err));
    }
    return WEIR_OK;
}

weir_status step_come_to_rest(running_job *j, weir_error *err)
{
    TRY(step_advance(j, ADVANCE_WHOLLY, err));
    if (j->pipeline.partial_count) {
        TRY(crew_write_output(j->crew, err));
        TRY(crew_run(j->crew, release_partials, j, err));
        TRY(reject_log_collect(j->rejects, j->crew, err));
        TRY(crew_seal_output(j->crew, err));
    }
    if (j->env->state_folder) TRY(keyed_save_all(j->crew, &j->pipeline, err));
    return crew_write_output(j->crew, err);
}

static int64_t next_timer_ms(const running_job *j)
{
    int64_t at_ms = j->is_draining
                        ? INT64_MAX
                        : MIN(j->watch.look_again_ms, checkpointer_due_ms(j->checkpointer));
    for (int i = 0; i < j->pipeline.keyed_count; i++) {
        const op *keyed = j->pipeline.keyed[i]->op;
        int64_t due = keyed->follows_clock ? store_earliest_due(keyed->store) : INT64_MAX;
        /* One that is overdue waits for the clock of a shuffle, which comes as input. */
        if (due < END_OF_TIME && (due >= j->watch.now_ms || !j->env->slot))
            at_ms = MIN(at_ms, due + 1);
        if (keyed->watermark < END_OF_TIME) at_ms = MIN(at_ms, keyed->wake_ms);
    }
    return at_ms;
}

weir_status step_wait_for_work(running_job *j, weir_error *err)
{
    TRY(crew_write_output(j->crew, err));
    arena *scratch = &j->crew->workers->scratch;
    arena_mark mark = arena_save(scratch);
    struct pollfd *watched = NULL;
    nfds_t count = 0;
    ARENA_PUSH(scratch, watched, count, (struct pollfd){j->env->requests->fd, POLLIN, 0});
    ARENA_PUSH(scratch, watched, count,
               (struct pollfd){checkpointer_fd(j->checkpointer), POLLIN, 0});
    int64_t at_ms = next_timer_ms(j);
    bool wants_input = !j->is_draining && !pipeline_is_saturated(&j->pipeline);
    for (int i = 0; wants_input && i < j->pipeline.scan_count; i++) {
        const scan *s = j->pipeline.scans[i];
        at_ms = MIN(at_ms, s->refresh_ms);
        for (size_t k = 0; k < scan_open_count(s); k++) {
            wake_up when =
                s->source->methods->wake_up(s->source, scan_open_partitions(s)[k]->index);
            if (when.fd >= 0)
                ARENA_PUSH(scratch, watched, count, (struct pollfd){when.fd, POLLIN, 0});
            at_ms = MIN(at_ms, when.at_ms);
        }
    }
    int64_t wait_ms = MIN(MAX(at_ms - wall_clock_now_ms(&j->env->clock), 0), MS_PER_DAY);
    wait_ms = observer_limit_sleep_ms(j->crew->observer, j, wait_ms);
    if (poll(watched, count, (int)wait_ms) < 0 && errno != EINTR)
        return fail_errno(err, "cannot wait for input");
    if (watched->revents) eventfd_read(watched->fd, &(eventfd_t){0});
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

weir_status steps_begin(running_job *j, weir_error *err)
{
    step_read_clock(j);
    look_at_scans(j);
    pipeline_reopen(&j->pipeline);
    return keyed_start_all(j->crew, &j->pipeline, err);
}
