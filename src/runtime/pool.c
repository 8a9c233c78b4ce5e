/* A helper that wakes after the task has closed goes back to sleep, so it never holds a step up.
 *
 * Helpers beyond the number of cores are spares. They gain where the others block, as on a
 * database, and otherwise only make them wait for their turns. So the pool tries without them,
 * and calls them for a while whenever that leaves cores idle. */
#include "runtime/pool.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "runtime/gate.h"

#define TRIAL_NANOS 10000000
#define TRIALS_APART 32 /* in their own lengths, while the spares are missed */

typedef struct usage {
    int64_t wall_nanos, busy_nanos;
} usage;

typedef struct helper {
    pool *pool;
    int index;
    pthread_t thread;
} helper;

struct pool {
    helper *helpers;
    int helper_count, started_count, core_count;
    gate calls, spare_calls, departures;
    int64_t spares_until_nanos;
    bool is_on_trial;
    usage at_last_look, in_trial;

    pthread_mutex_t lock; /* for the rest */
    pool_task *task;
    void *context;
    bool is_open, is_ending;
    unsigned arrivals;
};

static void *help(void *context)
{
    const helper *self = context;
    pool *p = self->pool;
    gate *calls = self->index < p->core_count ? &p->calls : &p->spare_calls;
    for (unsigned seen = 0;;) {
        gate_wait_past(calls, seen);
        pthread_mutex_lock(&p->lock);
        seen = calls->count;
        bool joins = p->is_open, ends = p->is_ending;
        p->arrivals += joins;
        pthread_mutex_unlock(&p->lock);
        if (ends) return NULL;
        if (!joins) continue;
        p->task(p->context, self->index);
        gate_advance(&p->departures);
    }
}

/* If the system grants fewer threads, the job runs on those. */
static void start_helpers(pool *p)
{
    for (helper *next = p->helpers; p->started_count < p->helper_count; next++) {
        *next = (helper){p, .index = p->started_count + 1};
        if (thread_start(&next->thread, help, next))
            p->started_count++;
        else
            p->helper_count = p->started_count;
    }
}

static void call_helpers(pool *p, bool *reason)
{
    pthread_mutex_lock(&p->lock);
    *reason = true;
    gate_advance(&p->calls);
    if (!p->is_on_trial) gate_advance(&p->spare_calls);
    pthread_mutex_unlock(&p->lock);
}

static usage usage_so_far(void)
{
    return (usage){monotonic_nanos(), process_busy_nanos()};
}

static bool is_trial_due(const pool *p)
{
#ifdef NDEBUG
    return p->helper_count >= p->core_count && monotonic_nanos() > p->spares_until_nanos;
#else
    (void)p;
    return false; /* so that checks for races meet many threads on few cores */
#endif
}

/* Counts the time since it last looked. Ends the trial if the spares were missed. */
static void watch_trial(pool *p)
{
    usage now = usage_so_far(), *used = &p->in_trial;
    used->wall_nanos += now.wall_nanos - p->at_last_look.wall_nanos;
    used->busy_nanos += now.busy_nanos - p->at_last_look.busy_nanos;
    p->at_last_look = now;
    if (used->wall_nanos < TRIAL_NANOS) return;
    p->is_on_trial = used->busy_nanos >= used->wall_nanos * p->core_count * 3 / 5;
    if (!p->is_on_trial) p->spares_until_nanos = now.wall_nanos + TRIALS_APART * used->wall_nanos;
    *used = (usage){0};
}

void pool_recruit(pool *p)
{
    if (p->is_on_trial && monotonic_nanos() > p->at_last_look.wall_nanos + TRIAL_NANOS) {
        watch_trial(p);
        if (!p->is_on_trial) gate_advance(&p->spare_calls);
    }
    if (p->is_open || !p->helper_count) return;
    p->is_on_trial = is_trial_due(p);
    if (p->is_on_trial) p->at_last_look = usage_so_far();
    call_helpers(p, &p->is_open);
    if (!p->started_count) start_helpers(p);
}

void pool_run(pool *p, pool_task *task, void *context)
{
    p->task = task;
    p->context = context;
    task(context, 0);
    if (!p->is_open) return;
    pthread_mutex_lock(&p->lock);
    p->is_open = false;
    unsigned arrivals = p->arrivals;
    pthread_mutex_unlock(&p->lock);
    gate_wait_for(&p->departures, arrivals);
    if (p->is_on_trial) watch_trial(p);
    p->is_on_trial = false;
}

static void pool_release(void *object)
{
    pool *p = object;
    call_helpers(p, &p->is_ending);
    for (int i = 0; i < p->started_count; i++) pthread_join(p->helpers[i].thread, NULL);
    pthread_mutex_destroy(&p->lock);
}

pool *pool_new(arena *a, int thread_count, int core_count)
{
    pool *p = ARENA_NEW(a, pool, 1);
    p->helper_count = thread_count - 1;
    p->core_count = core_count;
    p->helpers = ARENA_NEW(a, helper, p->helper_count);
    pthread_mutex_init(&p->lock, NULL);
    arena_defer(a, pool_release, p);
    return p;
}

int pool_available_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    FILE *control_group = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!control_group) return (int)cores;
    char text[64], *rest = text;
    long quota = fgets(text, sizeof text, control_group) ? strtol(text, &rest, 10) : 0;
    long period = quota ? strtol(rest, NULL, 10) : 0; /* "max" reads as 0 */
    fclose(control_group);
    return (int)(period > 0 ? MIN(cores, (quota + period - 1) / period) : cores);
}
