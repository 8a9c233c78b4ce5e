/* GROUP BY over tumbling, hopping and cumulating windows, and in batch mode over the whole input.
 *
 * A row updates one slice. A slice waits until its first window closes, and is then live until its
 * last does. `running` is the sum of the live slices:
 *
 *   waiting --- merged into running ---> live --- subtracted, or running is rebuilt ---> dropped
 *
 * A window that consists of one slice is emitted from that slice. */
#include "operators/aggregate/combiner.h"
#include "operators/aggregate/leaders.h"

typedef struct windowed {
    combiner combiner;
    leaders *leaders; /* or NULL */
} windowed;

/* The root of each heap. */
typedef struct group_windows {
    slices slices;
    table running;
    vector live;      /* a queue of slices, by their last window */
    int64_t next_end; /* while any slice is live */
} group_windows;

/* What firing works on. */
typedef struct firing {
    windowed *self;
    const aggregator *aggregator;
    const window_spec *window;
    worker *worker;
    heap *heap;
    ref all, running, live;
} firing;

static int64_t next_window(const heap *h)
{
    ref root = h->header.root;
    if (queue_count(h, FIELD_REF(root, group_windows, live)))
        return HEAP_READ(h, group_windows, root)->next_end;
    return slices_next_window(h, FIELD_REF(root, group_windows, slices));
}

static void set_due(const op *self, heap *h)
{
    int64_t end = next_window(h);
    h->header.due = end == INT64_MAX ? INT64_MAX : window_due(&self->node->aggregate.window, end);
}

static void clear_states(const firing *f, ref t)
{
    ref states[AGGREGATE_CHUNK];
    table_cursor cursor = table_begin(f->heap, t);
    for (uint32_t count; !f->aggregator->is_flat &&
                         (count = table_next(f->heap, &cursor, states, AGGREGATE_CHUNK));)
        aggregator_release(f->aggregator, f->heap, states, count);
    table_clear(f->heap, t);
}

/* Adds one table to another, or with a `sign` of -1 takes it out. */
static void apply(const firing *f, ref into, ref from, int sign)
{
    heap *h = f->heap;
    arena *scratch = &f->worker->scratch;
    ref sources[AGGREGATE_CHUNK], totals[AGGREGATE_CHUNK];
    key keys[AGGREGATE_CHUNK];
    table_cursor cursor = table_begin(h, from);
    for (uint32_t count; (count = table_next(h, &cursor, sources, AGGREGATE_CHUNK));) {
        arena_mark mark = arena_save(scratch);
        table_keys(h, sources, count, scratch, keys);
        table_upsert(h, into, f->aggregator->state_bytes, keys, count, totals);
        aggregator_merge(f->aggregator, f->worker, h, totals, sources, count, sign);
        arena_rewind(scratch, mark);
        if (sign > 0) continue;

        uint32_t empty_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            totals[empty_count] = totals[i];
            empty_count += aggregator_row_count(h, totals[i]) == 0;
        }
        aggregator_release(f->aggregator, h, totals, empty_count);
        for (uint32_t i = 0; i < empty_count; i++) table_remove(h, into, totals[i]);
    }
}

static void merge_shelves(const firing *f, ref s)
{
    for (ref taken; (taken = slice_take_shelf(f->heap, s));) {
        apply(f, s, taken, 1);
        clear_states(f, taken);
        shelf_drop(f->heap, taken);
    }
}

static weir_status emit_window(const firing *f, ref from, int64_t end, weir_error *err)
{
    op *self = &f->self->combiner.op;
    const aggregate_node *node = &self->node->aggregate;
    bool gives_window = f->window->kind != WINDOW_NONE && f->window->kind != WINDOW_ATTACHED;
    ref entries[AGGREGATE_CHUNK];
    table_cursor cursor = table_begin(f->heap, from);
    for (uint32_t count; (count = table_next(f->heap, &cursor, entries, AGGREGATE_CHUNK));) {
        if (f->self->leaders)
            TRY(leaders_keep(f->self->leaders, f->worker, f->heap, end, entries, &count, err));
        if (!count) continue;
        outbox_rows out;
        TRY(aggregator_emit(f->aggregator, self, f->worker, f->heap, entries, entries, count,
                            f->heap->header.due, &out, err));
        if (gives_window) {
            window_set_columns(f->window, window_start(f->window, end), end,
                               out.columns + node->key_count + node->call_count, 0, count);
        }
    }
    return WEIR_OK;
}

static void drop_slice(const firing *f, ref dropped)
{
    clear_states(f, dropped);
    slices_drop(f->heap, f->all, dropped);
}

static void enter(const firing *f, ref entering)
{
    if (f->window->kind == WINDOW_CUMULATE)
        HEAP_WRITE(f->heap, table, f->running)->holds_keys = true;
    apply(f, f->running, entering, 1);
    /* The slices of a cumulating window all leave together, so none is needed again. */
    if (f->window->kind == WINDOW_CUMULATE) clear_states(f, entering);
    int64_t last = HEAP_READ(f->heap, slice, entering)->span.last;
    queue_push(f->heap, f->live, (queued){last, .item = entering}, NULL);
}

static void leave(const firing *f, int64_t end)
{
    heap *h = f->heap;
    bool subtracts = f->aggregator->subtracts_exactly && f->window->kind != WINDOW_CUMULATE;
    bool must_rebuild = false;
    while (queue_peek(h, f->live).priority <= end) {
        ref leaving = queue_pop(h, f->live, NULL).item;
        if (subtracts && queue_count(h, f->live))
            apply(f, f->running, leaving, -1);
        else
            must_rebuild = true;
        drop_slice(f, leaving);
    }
    if (!must_rebuild) return;
    clear_states(f, f->running);
    for (size_t i = 0; i < queue_count(h, f->live); i++)
        apply(f, f->running, queue_item(h, f->live, i).item, 1);
}

static weir_status close_window(const firing *f, int64_t end, weir_error *err)
{
    heap *h = f->heap;
    while (slices_next_window(h, f->all) == end) {
        ref entering = slices_take_next(h, f->all);
        merge_shelves(f, entering);
        if (HEAP_READ(h, slice, entering)->span.last == end && !queue_count(h, f->live) &&
            slices_next_window(h, f->all) != end) {
            TRY(emit_window(f, entering, end, err));
            drop_slice(f, entering);
            return WEIR_OK;
        }
        enter(f, entering);
    }
    TRY(emit_window(f, f->running, end, err));
    leave(f, end);
    HEAP_WRITE(h, group_windows, h->header.root)->next_end = end + f->window->slide_ms;
    return WEIR_OK;
}

static firing start_firing(op *self, worker *w, heap *h)
{
    ref root = heap_root(h, sizeof(group_windows));
    return (firing){
        .self = (windowed *)self,
        .aggregator = &((combiner *)self)->aggregator,
        .window = &self->node->aggregate.window,
        .worker = w,
        .heap = h,
        .all = FIELD_REF(root, group_windows, slices),
        .running = FIELD_REF(root, group_windows, running),
        .live = FIELD_REF(root, group_windows, live),
    };
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    (void)err;
    const combiner *c = (const combiner *)self;
    const firing f = start_firing(self, w, h);
    if (h->is_paged) HEAP_WRITE(h, slices, f.all)->may_shelve = true;
    ref entries[AGGREGATE_CHUNK];
    for (size_t at = 0; at < count; at += AGGREGATE_CHUNK) {
        uint32_t size = (uint32_t)MIN(count - at, AGGREGATE_CHUNK);
        combiner_locate(c, h, f.all, c->aggregator.state_bytes, records + at, size, entries);
        combiner_absorb(c, w, h, records + at, size, entries);
    }
    for (ref s; (s = slices_take_outgrown(h, f.all));) merge_shelves(&f, s);
    set_due(self, h);
    return WEIR_OK;
}

static weir_status fire(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    const firing f = start_firing(self, w, h);
    for (; h->header.due <= watermark; set_due(self, h)) TRY(close_window(&f, next_window(h), err));
    return WEIR_OK;
}

static void flush(op *self, worker *w)
{
    combiner_flush(self, w);
    /* An aggregate with no GROUP BY gives its row even for no input: post an empty contribution. */
    const aggregate_node *node = &self->node->aggregate;
    if (w->index == 0 && node->key_count == 0 && node->window.kind == WINDOW_NONE) {
        char *record;
        exchange_post(self->exchange, w, &(key){0, 0}, 1, &record);
    }
}

static void reshape(op *self, worker *w, heap *h, const reshaping *how)
{
    (void)self;
    slices_reshape(h, FIELD_REF(h->header.root, group_windows, slices), how, &w->scratch);
    table_reshape(h, FIELD_REF(h->header.root, group_windows, running), how, &w->scratch);
}

op *window_aggregate_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"GROUP BY", combiner_push, flush,  combiner_holds_much,
                                       receive,    fire,          reshape};
    windowed *self = op_alloc(env, node, &METHODS, sizeof *self);
    combiner_init(&self->combiner, env);
    if (node->aggregate.leader_count) self->leaders = leaders_new(env, &self->combiner.aggregator);
    return &self->combiner.op;
}
