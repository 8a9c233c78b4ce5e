/* Runs phases on the pool, each worker under its own memory guard. */
#include "runtime/crew.h"

#include "runtime/observer.h"

#define MAX_PENDING_BYTES ((size_t)4 << 20)
/* Writing this much takes long enough that the other workers should start without the first. */
#define SLOW_WRITE_BYTES ((size_t)64 << 10)

typedef struct phase {
    crew *crew;
    phase_fn *work;
    void *context;
    weir_error *err;
} phase;

typedef struct share {
    const phase *phase;
    worker *worker;
} share;

static void release_worker(void *object)
{
    worker *w = object;
    evaluator_free(w->ev);
    reject_list_deinit(&w->rejects);
    arena_deinit(&w->scratch);
}

static uint64_t record_of(const batch *rows, uint32_t row)
{
    position at = batch_position(rows, row);
    return (uint64_t)at.major + at.minor;
}

crew *crew_new(arena *a, int worker_count)
{
    crew *c = ARENA_NEW(a, crew, 1);
    c->workers = ARENA_NEW(a, worker, worker_count);
    c->worker_count = worker_count;
    c->core_count = worker_count > 1 ? MIN(worker_count, pool_available_cores()) : 1;
    c->max_pending_bytes =
        MIN(a->budget->limit_bytes / 64 / (size_t)worker_count, MAX_PENDING_BYTES);
    for (int i = 0; i < worker_count; i++) {
        worker *w = &c->workers[i];
        w->index = i;
        w->max_pending_bytes = c->max_pending_bytes;
        w->scratch.budget = a->budget;
        reject_list_init(&w->rejects, a->budget);
        arena_defer(a, release_worker, w);
        w->ev = evaluator_new(a->budget);
        w->ev->watermark_of = batch_watermark;
        w->ev->record_of = record_of;
        w->ev->arena = &w->scratch;
    }
    c->pool = pool_new(a, worker_count, c->core_count);
    return c;
}

bool crew_should_pause(const crew *c, const worker *w)
{
    return worker_is_full(w) || c->has_failed;
}

static weir_status write_outputs(crew *c, weir_error *err)
{
    for (int i = 0; i < c->output_count; i++) {
        stopwatch_switch(&c->workers->stopwatch, c->outputs[i]->meter);
        TRY(output_write(c->outputs[i], err));
    }
    return WEIR_OK;
}

weir_status crew_write_output(crew *c, weir_error *err)
{
    const observer *told = c->unwritten_bytes ? c->observer : NULL;
    c->unwritten_bytes = 0;
    observer_make_way(told, true);
    weir_status status = write_outputs(c, err);
    stopwatch_switch(&c->workers->stopwatch, 0);
    observer_make_way(told, false);
    return status;
}

weir_status crew_seal_output(crew *c, weir_error *err)
{
    TRY(crew_write_output(c, err));
    for (int i = 0; i < c->output_count; i++) c->unwritten_bytes += output_seal(c->outputs[i]);
    return WEIR_OK;
}

void crew_explain_exhaustion(const op *current, weir_error *err)
{
    if (current) {
        error_append(err, " in %s", current->methods->name);
        err->line = current->node->at.line;
        err->column = current->node->at.column;
    }
    error_append(
        err, "; raise 'weir.memory.budget'%s",
        current && current->store && current->streaming
            ? ", keep fewer keys or shorter windows, or set 'state.backend.type' to rocksdb"
            : "");
}

static weir_status do_share(void *context, weir_error *err)
{
    const share *own = context;
    crew *c = own->phase->crew;
    if (own->worker->index == 0 && c->unwritten_bytes) {
        if (c->unwritten_bytes >= SLOW_WRITE_BYTES) pool_recruit(c->pool);
        TRY(crew_write_output(c, err));
    }
    return own->phase->work(own->phase->context, own->worker, err);
}

static void join_phase(void *context, int thread)
{
    const phase *running = context;
    worker *w = &running->crew->workers[thread];
    w->current = NULL;
    weir_error err;
    weir_status status = memory_guard(do_share, &(share){running, w}, &err);
    stopwatch_switch(&w->stopwatch, 0);
    if (status == WEIR_OK) return;
    if (status == WEIR_NOMEM) crew_explain_exhaustion(w->current, &err);
    if (!atomic_exchange(&running->crew->has_failed, true)) *running->err = err;
}

weir_status crew_run(crew *c, phase_fn *work, void *context, weir_error *err)
{
    for (int i = 0; i < c->worker_count; i++) {
        c->workers[i].pending_bytes = c->workers[i].rejects.added_bytes = 0;
        c->workers[i].phase++;
    }
    pool_run(c->pool, join_phase, &(phase){c, work, context, err});
    if (c->has_failed) return err->code;
    observer_look(c->observer);
    return WEIR_OK;
}
