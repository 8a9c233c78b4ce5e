/* Turns a changelog into what an upsert sink takes: puts and deletes by its key.
 *
 * Where that is not the changelog's own key, it may have several rows for a time, as when one row
 * takes the key over before the news comes that another has left it. Each key then has a list of
 * its rows, and the sink is kept at the last. A row is found by its values, in a table of its own.
 */
#include "operators/changes/change.h"
#include "plan/fold.h"
#include "state/sweep.h"

/* ---- One row for each key ---- */

static weir_status push_upserts(op *self, worker *w, const batch *rows, weir_error *err)
{
    if (!rows->kinds) return op_push(self->next, w, rows, err);
    const key *keys = keys_of_marked(&w->scratch, rows, self->node->fold->is_key);
    uint8_t *kinds = arena_copy(&w->scratch, rows->kinds, rows->size);
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, rows->selected.count), count = 0;
    const selection all = rows->selected;
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t row = all.rows[i];
        if (kinds[row] == ROW_UPDATE_BEFORE) {
            if (i + 1 < all.count && !row_kind_retracts(kinds[all.rows[i + 1]]) &&
                key_equal(&keys[i], &keys[i + 1]))
                continue;
            kinds[row] = ROW_DELETE;
        }
        kept[count++] = row;
    }
    batch out = *rows;
    out.selected = (selection){kept, count};
    out.kinds = kinds;
    return op_push(self->next, w, &out, err);
}

/* ---- Several ---- */

typedef struct identified_change {
    change base;
    key identity;
} identified_change;

typedef struct root {
    table by_key, by_identity;
    int64_t sweep_ms;
} root;

typedef struct key_entry {
    int64_t touched_ms;
    ref last;
} key_entry;

typedef struct row_entry {
    blob row;
    int64_t count;
    ref earlier, later;
} row_entry;

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    const fold_node *fold = self->node->fold;
    change *posted[BATCH_MAX_ROWS];
    changes_post(self, w, rows, rows->selected, keys_of_marked(&w->scratch, rows, fold->is_key),
                 columns_beside_key(self->node->row, fold->is_identity), posted);
    arena *a = exchange_arena(self->exchange, w);
    size_t held_before = a->held_bytes;
    const key *identities = keys_of_marked(&w->scratch, rows, fold->is_identity);
    for (uint32_t i = 0; i < rows->selected.count; i++)
        ((identified_change *)posted[i])->identity = key_retain(a, identities[i]);
    w->pending_bytes += a->held_bytes - held_before;
    return WEIR_OK;
}

static ref rows_table(const heap *h)
{
    return FIELD_REF(h->header.root, root, by_identity);
}

static void unlink_row(heap *h, ref list, ref at)
{
    row_entry e = *HEAP_READ(h, row_entry, at);
    if (e.earlier) HEAP_WRITE(h, row_entry, e.earlier)->later = e.later;
    if (e.later)
        HEAP_WRITE(h, row_entry, e.later)->earlier = e.earlier;
    else
        HEAP_WRITE(h, key_entry, list)->last = e.earlier;
}

static void forget_row(heap *h, ref list, ref at)
{
    unlink_row(h, list, at);
    blob_set(h, at, STR(""));
    table_remove(h, rows_table(h), at);
}

static weir_status emit(op *self, worker *w, const heap *h, ref at, uint8_t kind, position when,
                        weir_error *err)
{
    outbox_rows out;
    TRY(outbox_add(self, w, 1, &out, err));
    entries_to_rows(h, &at, 1, self->node->row->field_count, &out);
    out.kinds[0] = kind;
    out.positions[0] = when;
    return WEIR_OK;
}

static weir_status add(op *self, worker *w, heap *h, const identified_change *c, position when,
                       weir_error *err)
{
    ref list, at;
    bool is_new_key =
        table_upsert(h, h->header.root, sizeof(key_entry), &c->base.base.key, 1, &list);
    if (!is_new_key && self->node->fold->retracts)
        TRY(emit(self, w, h, HEAP_READ(h, key_entry, list)->last, ROW_UPDATE_BEFORE, when, err));
    if (!table_upsert(h, rows_table(h), sizeof(row_entry), &c->identity, 1, &at))
        unlink_row(h, list, at);
    blob_set(h, at, c->base.row);
    ref earlier = HEAP_READ(h, key_entry, list)->last;
    if (earlier) HEAP_WRITE(h, row_entry, earlier)->later = at;
    row_entry *e = HEAP_WRITE(h, row_entry, at);
    *e = (row_entry){e->row, e->count + 1, earlier, 0};
    *HEAP_WRITE(h, key_entry, list) = (key_entry){w->ev->now_ms, at};
    return emit(self, w, h, at, is_new_key ? ROW_INSERT : ROW_UPDATE_AFTER, when, err);
}

static weir_status take_back(op *self, worker *w, heap *h, const identified_change *c,
                             position when, weir_error *err)
{
    ref at = table_find(h, rows_table(h), c->identity);
    if (!at || --HEAP_WRITE(h, row_entry, at)->count) return WEIR_OK;
    ref list = table_find(h, h->header.root, c->base.base.key);
    row_entry e = *HEAP_READ(h, row_entry, at);
    if (!e.later && e.earlier && self->node->fold->retracts)
        TRY(emit(self, w, h, at, ROW_UPDATE_BEFORE, when, err));
    if (!e.later)
        TRY(emit(self, w, h, e.earlier ? e.earlier : at, e.earlier ? ROW_UPDATE_AFTER : ROW_DELETE,
                 when, err));
    forget_row(h, list, at);
    if (!e.earlier && !e.later) table_remove(h, h->header.root, list);
    return WEIR_OK;
}

static void sweep(heap *h, int64_t oldest_ms)
{
    ref list;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &list, 1);) {
        if (HEAP_READ(h, key_entry, list)->touched_ms > oldest_ms) continue;
        for (ref at; (at = HEAP_READ(h, key_entry, list)->last);) forget_row(h, list, at);
        table_remove(h, h->header.root, list);
    }
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    const change *const *all = changes_in_order(&w->scratch, records, count);
    const identified_change *const *changes = (const identified_change *const *)all;
    ref top = heap_root(h, sizeof(root));
    HEAP_WRITE(h, table, top)->holds_keys = true;
    int64_t ttl_ms = self->node->fold->ttl_ms;
    if (sweep_is_due(h, FIELD_REF(top, root, sweep_ms), ttl_ms, w->ev->now_ms))
        sweep(h, w->ev->now_ms - ttl_ms);
    position when = {INT64_MIN, 0}; /* never goes back, since the sink takes changes by position */
    for (size_t i = 0; i < count; i++) {
        changes_prefetch(h, top, all, i, count);
        when.major = MAX(when.major, all[i]->base.position.major);
        TRY((row_kind_retracts(all[i]->kind) ? take_back : add)(self, w, h, changes[i], when, err));
    }
    return WEIR_OK;
}

op *fold_new(const op_env *env, const plan_node *node)
{
    static const op_methods STATELESS = {"the upserts", .push = push_upserts};
    static const op_methods KEYED = {"the rows of the sink's keys", push, .receive = receive};
    fold_kind kind = node->fold->kind;
    if (kind == FOLD_UPSERTS) return op_alloc(env, node, &STATELESS, sizeof(op));
    if (kind != FOLD_MATERIALIZE) return fold_last_new(env, node);
    op *self = op_alloc(env, node, &KEYED, sizeof *self);
    op_make_keyed(self, env, sizeof(identified_change), true);
    self->fires_in_rounds = false;
    return self;
}
