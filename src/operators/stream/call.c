/* Gathers what callbacks emit into batches, and deals with their failures. */
#include "operators/stream/call.h"

static size_t emitted_count(const emitted *out)
{
    return out->records.size / out->output->layout->size;
}

/* ---- Emitting ---- */

int call_find_output(const stream_call *c, const weir_tag *tag)
{
    for (int i = 1; i < c->node->output_count; i++) {
        const weir_tag *known = c->node->outputs[i].tag;
        if (known == tag || strcmp(known->name, tag->name) == 0) return i;
    }
    return -1;
}

void call_emit(stream_call *c, int output, const void *record)
{
    emitted *out = &c->outputs[output];
    const layout *l = out->output->layout;
    void *kept = buffer_extend(&out->records, l->size);
    record_copy(l, kept, record);
    if (l->points_elsewhere &&
        !(c->lender && record_only_borrows(l, record, c->from_input->layout, c->lender))) {
        out->has_own_text = true;
        record_detach_parts(l, kept, &c->contents);
        c->has_large_contents = c->worker && c->contents.held_bytes > c->worker->max_pending_bytes;
    }
    if (c->from)
        *BUFFER_PUSH(&out->causes, uint32_t) = (uint32_t)c->cause.position.major;
    else
        copy_small(BUFFER_PUSH(&out->causes, cause), &c->cause, sizeof(cause));
}

void call_emit_for_each_row(stream_call *c, const char *records)
{
    const selection rows = c->from->selected;
    emitted *out = c->outputs;
    const layout *l = out->output->layout;
    if (l->points_elsewhere || c->row_failures) {
        for (uint32_t i = 0; i < rows.count; i++) {
            call_focus(c, rows.rows[i]);
            if (!c->row_failures || !c->row_failures[rows.rows[i]])
                call_emit(c, 0, records + i * l->size);
        }
        return;
    }
    buffer_append(&out->records, records, rows.count * l->size);
    buffer_append(&out->causes, rows.rows, rows.count * sizeof *rows.rows);
}

void call_map(stream_call *c, weir_map_fn *map, const void *record)
{
    map(&c->base, record, memset(c->spare, 0, c->outputs->output->layout->size));
    if (LIKELY(!c->base.failure)) call_emit(c, 0, c->spare);
}

/* The usual record, for which there is room, takes no call and saves no register. */
static void emit(weir_call *base, const void *record)
{
    stream_call *c = (stream_call *)base;
    if (UNLIKELY(c->is_mute || !record)) {
        call_refuse(c,
                    record ? "weir_emit: this callback cannot emit" : "weir_emit: `row` is NULL");
        return;
    }
    buffer *records = &c->outputs->records, *rows = &c->outputs->causes;
    const size_t size = c->outputs->plain_bytes;
    if (c->from && size >= LEAST_SMALL_BYTES && size <= MOST_SMALL_BYTES &&
        size < records->capacity - records->size &&
        sizeof(uint32_t) < rows->capacity - rows->size) {
        char *kept = buffer_extend(records, size);
        *BUFFER_PUSH(rows, uint32_t) = (uint32_t)c->cause.position.major;
        copy_small(kept, record, size);
    } else {
        call_emit(c, 0, record);
    }
}

/* ---- Sending on ---- */

/* These two give the batch its lineage, and its timestamps unless `times` is NULL. */
static void inherit_from_rows(const stream_call *c, const uint32_t *causes, batch *rows,
                              int64_t *times)
{
    const batch *from = c->from;
    rows->lineage = from->lineage;
    rows->origins = causes;
    if (from->origins) {
        uint32_t *origins = ARENA_ARRAY(&c->worker->scratch, uint32_t, rows->size);
        for (uint32_t i = 0; i < rows->size; i++) origins[i] = from->origins[causes[i]];
        rows->origins = origins;
    }
    for (uint32_t i = 0; times && i < rows->size; i++)
        times[i] = input_time(c->from_input, from, causes[i]);
}

static void inherit_from_causes(arena *a, const cause *causes, batch *rows, int64_t *times)
{
    position *positions = ARENA_ARRAY(a, position, rows->size);
    int64_t *watermarks = ARENA_ARRAY(a, int64_t, rows->size), highest = START_OF_TIME;
    for (uint32_t i = 0; i < rows->size; i++) {
        positions[i] = causes[i].position;
        watermarks[i] = causes[i].watermark;
        highest = MAX(highest, watermarks[i]);
        if (times) times[i] = causes[i].time;
    }
    lineage made = {.positions = positions, .watermarks = watermarks, .watermark_cap = highest};
    rows->lineage = arena_copy(a, &made, sizeof made);
}

selection call_set_aside_misfits(worker *w, const batch *rows, const type *row_type,
                                 const char *const *failures)
{
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, rows->selected.count), count = 0;
    for (uint32_t i = 0; i < rows->selected.count; i++) {
        uint32_t row = rows->selected.rows[i];
        if (failures[i])
            reject_row(&w->rejects, rows, row_type, row, REJECT_FAILED, failures[i]);
        else
            kept[count++] = row;
    }
    return (selection){kept, count};
}

static weir_status send(stream_call *c, const emitted *out, size_t first, uint32_t count,
                        weir_error *err)
{
    arena *a = &c->worker->scratch;
    const type *row = c->op->node->row;
    const layout *l = out->output->layout;
    batch rows = {ARENA_ARRAY(a, column, row->field_count), row->field_count, count,
                  .selected = selection_all(count)};
    for (int i = 0; i < row->field_count; i++)
        rows.columns[i] = (column){.type = row->fields[i].type};
    column *own = rows.columns + out->output->first_column;
    const char **failures = NULL;
    const char *records = out->records.data + first * l->size;
    if (out->has_own_text)
        records_to_columns(l, records, count, a, own, &failures);
    else
        checked_records_to_columns(l, records, count, a, own, &failures);
    int64_t *times = NULL;
    if (out->output->has_time) times = own[l->member_count].ints = ARENA_ARRAY(a, int64_t, count);
    if (c->from)
        inherit_from_rows(c, BUFFER_ITEMS(&out->causes, uint32_t) + first, &rows, times);
    else
        inherit_from_causes(a, BUFFER_ITEMS(&out->causes, cause) + first, &rows, times);
    if (UNLIKELY(failures)) rows.selected = call_set_aside_misfits(c->worker, &rows, row, failures);
    return op_push(c->op->next, c->worker, &rows, err);
}

weir_status call_flush(stream_call *c, weir_error *err)
{
    for (emitted *out = c->outputs; out < c->outputs + c->node->output_count; out++) {
        size_t count = emitted_count(out);
        for (size_t first = 0; first < count; first += BATCH_MAX_ROWS) {
            arena_mark mark = arena_save(&c->worker->scratch);
            TRY(send(c, out, first, (uint32_t)MIN(count - first, BATCH_MAX_ROWS), err));
            arena_rewind(&c->worker->scratch, mark);
        }
        out->records.size = out->causes.size = out->settled_bytes = 0;
        out->has_own_text = false;
    }
    arena_reset(&c->contents);
    c->has_large_contents = false;
    return WEIR_OK;
}

/* ---- Failing ---- */

void call_fail_job(stream_call *c, weir_status code, const char *format, va_list args)
{
    if (c->job_failure != WEIR_OK) return;
    c->job_failure = code;
    c->base.failure = call_print(c->base.arena, format, args).data;
}

void call_refuse(stream_call *c, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    call_fail_job(c, WEIR_INVALID, format, args);
    va_end(args);
}

static const char *title_of(const stream_call *c)
{
    return c->node->name ? c->node->name : c->node->made_by;
}

static void fail_row(weir_call *base, uint32_t index, const char *reason)
{
    stream_call *c = (stream_call *)base;
    if (!c->takes_batch) {
        weir_fail(base, "%s", reason);
    } else if (index >= c->from->selected.count) {
        call_refuse(c, "weir_fail_row: the batch has no record %u", index);
    } else {
        if (!c->row_failures) c->row_failures = ARENA_NEW(base->arena, const char *, c->from->size);
        c->row_failures[c->from->selected.rows[index]] = reason;
    }
}

static void set_row_aside(stream_call *c, uint32_t row, reject_cause why, const char *message)
{
    const type *row_type = c->op->node->inputs[c->from_input - c->node->inputs]->row;
    reject_row(&c->worker->rejects, c->from, row_type, row, why, message);
}

void call_set_aside(stream_call *c, reject_cause why, const char *message)
{
    if (c->from) {
        set_row_aside(c, (uint32_t)c->cause.position.major, why, message);
        return;
    }
    const layout *l = c->record_layout;
    arena *a = &c->worker->scratch;
    batch row = {ARENA_ARRAY(a, column, l->member_count), l->member_count, 1, selection_all(1),
                 .lineage = &(lineage){.positions = &c->cause.position}};
    records_to_columns(l, c->record, 1, a, row.columns, &(const char **){NULL});
    reject_row(&c->worker->rejects, &row, l->row, 0, why, message);
}

/* Keeps, of what is not settled, what was not caused by a row that has failed. */
static void take_back(const stream_call *c, emitted *out)
{
    size_t size = out->output->layout->size, kept = out->settled_bytes / size;
    uint32_t *rows = BUFFER_ITEMS(&out->causes, uint32_t);
    for (size_t i = kept, count = emitted_count(out); !c->base.failure && i < count; i++) {
        if (c->row_failures[rows[i]]) continue;
        memmove(out->records.data + kept * size, out->records.data + i * size, size);
        rows[kept++] = rows[i];
    }
    out->records.size = kept * size;
    out->causes.size = kept * (c->from ? sizeof *rows : sizeof(cause));
}

static weir_status settle_failure(stream_call *c, weir_error *err)
{
    const char *failure = c->base.failure;
    if (c->job_failure != WEIR_OK || (!c->from && !c->record)) {
        weir_status code = c->job_failure != WEIR_OK ? c->job_failure : WEIR_BAD_DATA;
        return fail(err, code, "%s, in %s", failure, title_of(c));
    }
    arena *a = c->base.arena;
    for (int i = 0; i < c->node->output_count; i++) take_back(c, &c->outputs[i]);
    if (c->from && c->takes_batch) {
        FOR_EACH_ROW (row, c->from->selected) {
            const char *why =
                c->row_failures && c->row_failures[row] ? c->row_failures[row] : failure;
            if (why)
                set_row_aside(c, row, REJECT_FAILED, arena_printf(a, "%s: %s", title_of(c), why));
        }
    } else {
        call_set_aside(c, REJECT_FAILED, arena_printf(a, "%s: %s", title_of(c), failure));
    }
    c->base.failure = NULL;
    c->row_failures = NULL;
    return WEIR_OK;
}

weir_status call_settle_slowly(stream_call *c, weir_error *err)
{
    if (c->base.failure || c->row_failures) TRY(settle_failure(c, err));
    bool is_full = c->has_large_contents;
    for (emitted *out = c->outputs; out < c->outputs + c->node->output_count; out++) {
        out->settled_bytes = out->records.size;
        is_full |= out->records.size >= out->batch_bytes;
    }
    return is_full ? call_flush(c, err) : WEIR_OK;
}

/* ---- Taking rows ---- */

void *call_take_records(const op *self, int input, worker *w, const batch *rows,
                        selection *selected)
{
    const layout *l = self->node->callback->inputs[input].layout;
    char *made = arena_alloc_zeroed(&w->scratch, selected->count * l->size);
    const char **failures = NULL;
    records_from_columns(l, rows->columns, *selected, &w->scratch, made, &failures);
    if (LIKELY(!failures)) return made;
    for (uint32_t i = 0, kept = 0; i < selected->count; i++)
        if (!failures[i]) memmove(made + kept++ * l->size, made + i * l->size, l->size);
    batch given = *rows;
    given.selected = *selected;
    *selected = call_set_aside_misfits(w, &given, self->node->inputs[input]->row, failures);
    return made;
}

weir_status push_first_input(op *self, worker *w, const batch *rows, weir_error *err)
{
    return self->methods->push_input(self, 0, w, rows, err);
}

/* ---- Opening and closing ---- */

static const call_methods METHODS = {emit, fail_row};

stream_call *stream_call_of(weir_call *base, const char *function)
{
    if (LIKELY(base->methods)) return (stream_call *)base;
    weir_fail(base, "%s is for the callbacks of streams, not for SQL functions", function);
    return NULL;
}

/* The callback has a call of its own, as the worker's may be amid a batch, or left by a failure. */
static weir_status call_outside_steps(stream_call *c, void (*callback)(weir_call *call),
                                      weir_error *err)
{
    stream_call own = {{.arena = &c->lasting, .methods = &METHODS, .local = c->base.local},
                       c->op,
                       c->node,
                       NULL,
                       c->worker_index,
                       c->worker_count,
                       c->node->context,
                       .cause = {.watermark = START_OF_TIME, .time = WEIR_NO_TIME},
                       .is_mute = true,
                       .clock = c->clock};
    if (callback) callback(&own.base);
    return own.base.failure ? settle_failure(&own, err) : WEIR_OK;
}

void call_open(stream_call *c)
{
    weir_error err;
    if (call_outside_steps(c, c->node->lifecycle.open, &err) != WEIR_OK) memory_unwind(&err);
    c->is_open = true;
}

static weir_status close_guarded(void *context, weir_error *err)
{
    stream_call *c = context;
    return call_outside_steps(c, c->node->lifecycle.close, err);
}

static void close_call(void *object)
{
    if (((stream_call *)object)->is_open) memory_guard(close_guarded, object, &(weir_error){0});
}

stream_call *stream_calls_new(const op_env *env, op *self)
{
    arena *a = env->arena;
    const callback_node *node = self->node->callback;
    stream_call *calls = ARENA_NEW(a, stream_call, env->worker_count);
    for (int i = 0; i < env->worker_count; i++) {
        stream_call *c = &calls[i];
        *c = (stream_call){
            .base.local = arena_alloc_zeroed(a, node->lifecycle.local_bytes + CACHE_LINE_BYTES),
            self,
            node,
            NULL,
            env->job.slot * env->job.most_slot_workers + i,
            MAX(env->job.slot_count * env->job.most_slot_workers, env->worker_count),
            node->context,
            .cause = {.watermark = START_OF_TIME, .time = WEIR_NO_TIME},
            .outputs =
                arena_alloc_zeroed(a, node->output_count * sizeof(emitted) + CACHE_LINE_BYTES),
            .clock = env->clock,
            .spare = arena_alloc(a, node->outputs->layout->size + CACHE_LINE_BYTES)};
        arena_adopt(a, &c->contents);
        for (int k = 0; k < node->output_count; k++) {
            const layout *l = node->outputs[k].layout;
            c->outputs[k] = (emitted){&node->outputs[k], .batch_bytes = BATCH_MAX_ROWS * l->size,
                                      .plain_bytes = l->points_elsewhere ? 0 : l->size};
            buffer_init_in(&c->outputs[k].records, a);
            buffer_init_in(&c->outputs[k].causes, a);
        }
        c->base.methods = &METHODS;
        c->base.arena = arena_adopt(a, &c->lasting);
        arena_defer(a, close_call, c);
        /* Variables are computed after the job has opened. */
        if (!node->variable_count) call_open(c);
    }
    return calls;
}

op *calling_op_new(const op_env *env, const plan_node *node, const op_methods *methods)
{
    calling_op *self = op_alloc(env, node, methods, sizeof *self);
    self->calls = stream_calls_new(env, &self->op);
    return &self->op;
}
