/* The threads of a job. The caller starts each task alone, and recruits the others only once the
 * task has proved long, so a small step costs no hand-over and a small job starts no thread. */
#pragma once

#include "base/arena.h"
#include "base/thread.h"

typedef struct pool pool;

/* `thread` is 0 on the caller. The task shares out its own work, and cannot count on any help. */
typedef void pool_task(void *context, int thread);

/* `thread_count` includes the caller. The threads end when the arena is released. */
pool *pool_new(arena *a, int thread_count, int core_count);

/* Returns when the task has returned on every thread that joined it. */
void pool_run(pool *p, pool_task *task, void *context);

/* For the caller, from inside its task: has the other threads join. */
void pool_recruit(pool *p);

/* How many cores this process may use. */
int pool_available_cores(void);
