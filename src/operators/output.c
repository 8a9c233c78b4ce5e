/* Each worker's bytes are cut into runs of rows that belong together: a batch from a source, or the
 * rows of one time. Ordering the runs orders the output. */
#include "operators/output.h"

#include <stdlib.h>

typedef struct run {
    int64_t position;
    int worker;
    size_t start, end;
} run;

typedef struct encoded {
    buffer bytes;
    buffer runs;
    char own_cache_line[CACHE_LINE_BYTES];
} encoded;

typedef struct output {
    op op;
    const sink *target;
    int worker_count;
    encoded *by_worker;
} output;

static void add_run(encoded *own, run added)
{
    size_t count = BUFFER_COUNT(&own->runs, run);
    run *last = count ? BUFFER_ITEMS(&own->runs, run) + count - 1 : NULL;
    if (last && last->position == added.position)
        last->end = added.end;
    else
        *BUFFER_PUSH(&own->runs, run) = added;
}

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    output *out = (output *)self;
    if (!out->target->methods->encode) return WEIR_OK;
    encoded *own = &out->by_worker[w->index];
    size_t start = own->bytes.size, ends[BATCH_MAX_ROWS];
    out->target->methods->encode(out->target, rows, &own->bytes, ends);
    w->pending_bytes += own->bytes.size - start;

    if (!rows->lineage->positions) {
        add_run(own, (run){rows->lineage->first_position, w->index, start, own->bytes.size});
        return WEIR_OK;
    }
    for (uint32_t i = 0; i < rows->selected.count; start = ends[i++]) {
        int64_t time = batch_position(rows, rows->selected.rows[i]).major;
        add_run(own, (run){time, w->index, start, ends[i]});
    }
    return WEIR_OK;
}

static int compare_runs(const void *left, const void *right)
{
    const run *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    if (a->worker != b->worker) return a->worker - b->worker;
    return (a->start > b->start) - (a->start < b->start);
}

void output_collect(op *self, buffer *ready)
{
    output *out = (output *)self;
    buffer *all = &out->by_worker[0].runs;
    for (int i = 1; i < out->worker_count; i++) {
        buffer_append_str(all, buffer_str(&out->by_worker[i].runs));
        out->by_worker[i].runs.size = 0;
    }
    run *runs = BUFFER_ITEMS(all, run);
    size_t count = BUFFER_COUNT(all, run);
    if (count) qsort(runs, count, sizeof *runs, compare_runs);
    for (size_t i = 0; i < count; i++) {
        str bytes = buffer_str(&out->by_worker[runs[i].worker].bytes);
        if (runs[i].end > runs[i].start)
            buffer_append_str(ready, str_slice(bytes, runs[i].start, runs[i].end));
    }
    all->size = 0;
    for (int i = 0; i < out->worker_count; i++) out->by_worker[i].bytes.size = 0;
}

static void output_release(void *object)
{
    output *out = object;
    for (int i = 0; i < out->worker_count; i++) {
        buffer_deinit(&out->by_worker[i].bytes);
        buffer_deinit(&out->by_worker[i].runs);
    }
}

op *output_new(const op_env *env, const plan_node *node, const sink *target)
{
    static const op_methods METHODS = {"the output", .push = push};
    output *out = op_alloc(env, node, &METHODS, sizeof *out);
    out->target = target;
    out->worker_count = env->worker_count;
    out->by_worker = ARENA_NEW(env->arena, encoded, env->worker_count);
    for (int i = 0; i < env->worker_count; i++)
        out->by_worker[i].bytes.budget = out->by_worker[i].runs.budget = env->arena->budget;
    arena_defer(env->arena, output_release, out);
    return &out->op;
}
