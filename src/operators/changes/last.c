/* FOLD_SUM and FOLD_LAST: one row for each key, from a source's changes in their order. Taking back
 * a row that is not there does nothing, as a changelog may begin after the row was added. */
#include "operators/changes/change.h"
#include "plan/fold.h"
#include "state/sweep.h"

typedef struct root {
    table by_key;
    int64_t sweep_ms;
} root;

typedef struct entry {
    blob row;
    int64_t count; /* 0 only while a chunk of changes is applied */
    union {
        int64_t position;   /* in batch mode, of the change that made the row */
        int64_t touched_ms; /* in streaming mode */
    };
} entry;

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    const bool *is_key = self->node->fold->is_key;
    change *posted[BATCH_MAX_ROWS];
    changes_post(self, w, rows, rows->selected, keys_of_marked(&w->scratch, rows, is_key),
                 columns_beside_key(self->node->row, is_key), posted);
    return WEIR_OK;
}

static void forget(heap *h, ref at)
{
    blob_set(h, at, STR(""));
    table_remove(h, h->header.root, at);
}

static weir_status emit(op *self, worker *w, const heap *h, ref at, uint8_t kind,
                        const change *cause, weir_error *err)
{
    outbox_rows out;
    TRY(outbox_add(self, w, 1, &out, err));
    entries_to_rows(h, &at, 1, self->node->row->field_count, &out);
    out.kinds[0] = kind;
    out.positions[0] = cause->base.position;
    out.watermarks[0] = cause->watermark;
    return WEIR_OK;
}

static weir_status add(op *self, worker *w, heap *h, ref at, const change *c, weir_error *err)
{
    entry *e = HEAP_WRITE(h, entry, at);
    const bool is_new = !e->count;
    e->count += is_new || self->node->fold->kind == FOLD_SUM;
    e->position = self->streaming ? w->ev->now_ms : c->base.position.major;
    if (!is_new && str_equal(blob_get(h, at), c->row)) return WEIR_OK;
    if (self->streaming && !is_new) TRY(emit(self, w, h, at, ROW_UPDATE_BEFORE, c, err));
    if (c->row.size) blob_set(h, at, c->row);
    if (!self->streaming) return WEIR_OK;
    return emit(self, w, h, at, is_new ? ROW_INSERT : ROW_UPDATE_AFTER, c, err);
}

static weir_status take_back(op *self, worker *w, heap *h, ref at, const change *c, weir_error *err)
{
    entry *e = HEAP_WRITE(h, entry, at);
    if (!e->count || --e->count || !self->streaming) return WEIR_OK;
    return emit(self, w, h, at, ROW_DELETE, c, err);
}

/* Whether it is a -U whose +U comes next, and has its key. */
static bool is_paired(const change *const *at, const change *const *end)
{
    return at[0]->kind == ROW_UPDATE_BEFORE && at + 1 < end && at[1]->kind == ROW_UPDATE_AFTER &&
           key_equal(&at[0]->base.key, &at[1]->base.key);
}

static void sweep(heap *h, int64_t oldest_ms)
{
    ref at;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &at, 1);)
        if (HEAP_READ(h, entry, at)->touched_ms <= oldest_ms) forget(h, at);
}

/* Applies a chunk from the front of the changes, which go on to `end`. */
static weir_status apply(op *self, worker *w, heap *h, const change *const *chunk,
                         const change *const *end, weir_error *err)
{
    const uint32_t count = (uint32_t)MIN(end - chunk, CHANGE_CHUNK);
    key keys[CHANGE_CHUNK] = {0};
    ref entries[CHANGE_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = chunk[i]->base.key;
        __builtin_prefetch(chunk[i]->row.data);
    }
    table_upsert(h, h->header.root, sizeof(entry), keys, count, entries);
    for (uint32_t i = 0; i < count; i++) heap_prefetch(h, HEAP_READ(h, blob, entries[i])->bytes);
    for (uint32_t i = 0; i < count; i++) {
        if (!row_kind_retracts(chunk[i]->kind))
            TRY(add(self, w, h, entries[i], chunk[i], err));
        else if (self->node->fold->kind == FOLD_SUM || !is_paired(chunk + i, end))
            TRY(take_back(self, w, h, entries[i], chunk[i], err));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (HEAP_READ(h, entry, entries[i])->count) continue;
        HEAP_WRITE(h, entry, entries[i])->count = -1; /* it may be in the chunk again */
        forget(h, entries[i]);
    }
    return WEIR_OK;
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    const fold_node *fold = self->node->fold;
    const change *const *all = (const change *const *)records;
    ref top = heap_root(h, sizeof(root));
    HEAP_WRITE(h, table, top)->holds_keys = true;
    if (sweep_is_due(h, FIELD_REF(top, root, sweep_ms), fold->ttl_ms, w->ev->now_ms))
        sweep(h, w->ev->now_ms - fold->ttl_ms);
    for (size_t at = 0; at < count; at += CHANGE_CHUNK)
        TRY(apply(self, w, h, all + at, all + count, err));
    if (!self->streaming) h->header.due = END_OF_TIME;
    return WEIR_OK;
}

static weir_status emit_final_rows(op *self, worker *w, const heap *h, const ref *entries,
                                   uint32_t count, weir_error *err)
{
    if (!count) return WEIR_OK;
    outbox_rows out;
    TRY(outbox_add(self, w, count, &out, err));
    entries_to_rows(h, entries, count, self->node->row->field_count, &out);
    for (uint32_t i = 0; i < count; i++) {
        out.positions[i] = (position){HEAP_READ(h, entry, entries[i])->position, 0};
        out.watermarks[i] = START_OF_TIME;
    }
    return WEIR_OK;
}

static weir_status emit_table(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    (void)watermark;
    ref at, entries[CHANGE_CHUNK];
    uint32_t count = 0;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &at, 1);) {
        for (int64_t left = HEAP_READ(h, entry, at)->count; left; left--) {
            entries[count++] = at;
            if (count < CHANGE_CHUNK) continue;
            TRY(emit_final_rows(self, w, h, entries, count, err));
            count = 0;
        }
    }
    TRY(emit_final_rows(self, w, h, entries, count, err));
    h->header.due = INT64_MAX;
    return WEIR_OK;
}

op *fold_last_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the changelog's table", push, .receive = receive,
                                       .fire = emit_table};
    op *self = op_alloc(env, node, &METHODS, sizeof *self);
    op_make_keyed(self, env, sizeof(change), true);
    outbox_pass_watermarks(self, env);
    self->fires_in_rounds = false;
    return self;
}
