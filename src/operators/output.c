/* Each worker's bytes are cut into runs of rows that belong together: a batch from a source, or the
 * rows of one time. Ordering the runs orders the output. */
#include "operators/output.h"

#include <stdlib.h>

/* Shorter runs are gathered, and written together. */
#define LEAST_WRITE_BYTES ((size_t)64 << 10)

typedef struct run {
    int64_t position;
    uint64_t phase; /* a key may go to another worker in each */
    int worker;
    size_t start, end;
} run;

typedef struct encoded {
    buffer bytes;
    buffer runs;
    buffer sealed; /* the bytes before, while they are written */
    char own_cache_line[CACHE_LINE_BYTES];
} encoded;

typedef struct output {
    op op;
    sink *target;
    int worker_count;
    encoded *by_worker;
    buffer sealed_runs;
    buffer gathered;
} output;

static void add_run(encoded *own, run added)
{
    size_t count = BUFFER_COUNT(&own->runs, run);
    run *last = count ? BUFFER_ITEMS(&own->runs, run) + count - 1 : NULL;
    if (last && last->position == added.position && last->phase == added.phase)
        last->end = added.end;
    else
        *BUFFER_PUSH(&own->runs, run) = added;
}

/* `sizes` is NULL, or has the size of each selected row once it is encoded. */
static weir_status leave_out_unwritable(const output *out, worker *w, const batch **given,
                                        const size_t *sizes, weir_error *err)
{
    const sink *target = out->target;
    const table_sink *planned = out->op.node->sink.sink;
    const batch *rows = *given;
    batch *kept = arena_copy(&w->scratch, rows, sizeof *rows);
    uint32_t *numbers = ARENA_ARRAY(&w->scratch, uint32_t, rows->selected.count);
    kept->selected = (selection){numbers, 0};
    FOR_EACH_ROW (row, rows->selected) {
        const char *why = !sizes ? target->methods->check_row(target, rows, row)
                          : *sizes++ > planned->max_row_bytes ? planned->too_large
                                                              : NULL;
        if (why && out->op.node->inputs[0]->updating) {
            str json =
                reject_origin_of(&w->rejects, &w->scratch, rows, op_input_type(&out->op), row)
                    .input;
            return fail(err, WEIR_BAD_DATA, "the update %.*s cannot be written: %s",
                        (int)MIN(json.size, 120), json.data, why);
        }
        if (why)
            reject_row(&w->rejects, rows, op_input_type(&out->op), row, REJECT_FAILED, why);
        else
            numbers[kept->selected.count++] = row;
    }
    *given = kept;
    return WEIR_OK;
}

/* A row's size is known only afterwards, so a batch that has too large a one is encoded twice. */
static weir_status encode(const output *out, worker *w, const batch **rows, buffer *bytes,
                          size_t *ends, weir_error *err)
{
    const sink *target = out->target;
    const table_sink *planned = out->op.node->sink.sink;
    size_t start = bytes->size, sizes[BATCH_MAX_ROWS], largest = 0;
    target->methods->encode(target, *rows, bytes, ends);
    if (!planned->too_large) return WEIR_OK;
    for (uint32_t i = 0; i < (*rows)->selected.count; i++) {
        sizes[i] = ends[i] - (i ? ends[i - 1] : start);
        largest = MAX(largest, sizes[i]);
    }
    if (largest <= planned->max_row_bytes) return WEIR_OK;
    bytes->size = start;
    TRY(leave_out_unwritable(out, w, rows, sizes, err));
    target->methods->encode(target, *rows, bytes, ends);
    return WEIR_OK;
}

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    output *out = (output *)self;
    if (out->target->methods->check_row) TRY(leave_out_unwritable(out, w, &rows, NULL, err));
    if (!out->target->methods->encode) return WEIR_OK;
    encoded *own = &out->by_worker[w->index];
    size_t start = own->bytes.size, ends[BATCH_MAX_ROWS];
    TRY(encode(out, w, &rows, &own->bytes, ends, err));
    w->pending_bytes += own->bytes.size - start;

    if (!rows->lineage->positions) {
        add_run(own,
                (run){rows->lineage->first_position, w->phase, w->index, start, own->bytes.size});
        return WEIR_OK;
    }
    for (uint32_t i = 0; i < rows->selected.count; start = ends[i++]) {
        int64_t time = batch_position(rows, rows->selected.rows[i]).major;
        add_run(own, (run){time, w->phase, w->index, start, ends[i]});
    }
    return WEIR_OK;
}

static int compare_runs(const void *left, const void *right)
{
    const run *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    if (a->phase != b->phase) return a->phase < b->phase ? -1 : 1;
    if (a->worker != b->worker) return a->worker - b->worker;
    return (a->start > b->start) - (a->start < b->start);
}

size_t output_seal(op *self)
{
    output *out = (output *)self;
    size_t size = 0;
    for (encoded *own = out->by_worker; own < out->by_worker + out->worker_count; own++) {
        buffer_append_str(&out->sealed_runs, buffer_str(&own->runs));
        own->runs.size = 0;
        buffer spare = own->sealed;
        own->sealed = own->bytes;
        own->bytes = spare;
        own->bytes.size = 0;
        size += own->sealed.size;
    }
    return size;
}

static weir_status write_gathered(output *out, weir_error *err)
{
    str bytes = buffer_str(&out->gathered);
    out->gathered.size = 0;
    return bytes.size ? out->target->methods->write(out->target, bytes, err) : WEIR_OK;
}

weir_status output_write(op *self, weir_error *err)
{
    output *out = (output *)self;
    run *runs = BUFFER_ITEMS(&out->sealed_runs, run);
    size_t count = BUFFER_COUNT(&out->sealed_runs, run);
    if (!count) return WEIR_OK;
    out->sealed_runs.size = 0;
    qsort(runs, count, sizeof *runs, compare_runs);
    for (size_t i = 0; i < count;) {
        run whole = runs[i];
        while (++i < count && runs[i].worker == whole.worker && runs[i].start == whole.end)
            whole.end = runs[i].end;
        if (whole.start == whole.end) continue;
        str bytes =
            str_slice(buffer_str(&out->by_worker[whole.worker].sealed), whole.start, whole.end);
        bool is_long = bytes.size >= LEAST_WRITE_BYTES;
        if (!is_long) buffer_append_str(&out->gathered, bytes);
        if (is_long || out->gathered.size >= 4 * LEAST_WRITE_BYTES) TRY(write_gathered(out, err));
        if (is_long) TRY(out->target->methods->write(out->target, bytes, err));
    }
    return write_gathered(out, err);
}

void output_connect(op *self, sink *target)
{
    ((output *)self)->target = target;
}

op *output_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the output", .push = push};
    output *out = op_alloc(env, node, &METHODS, sizeof *out);
    out->worker_count = env->worker_count;
    out->by_worker = ARENA_NEW(env->arena, encoded, env->worker_count);
    for (encoded *own = out->by_worker; own < out->by_worker + out->worker_count; own++) {
        buffer_init_in(&own->bytes, env->arena);
        buffer_init_in(&own->runs, env->arena);
        buffer_init_in(&own->sealed, env->arena);
    }
    buffer_init_in(&out->sealed_runs, env->arena);
    buffer_init_in(&out->gathered, env->arena);
    return &out->op;
}
