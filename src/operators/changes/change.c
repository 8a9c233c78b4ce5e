/* Posts changes, and keeps their rows. */
#include "operators/changes/change.h"

#include "data/codec.h"

void changes_post(op *self, worker *w, const batch *rows, selection selected, const key *keys,
                  int kept_count, change **posted)
{
    exchange_post(self->exchange, w, keys, selected.count, (char **)posted);
    arena *a = exchange_arena(self->exchange, w);
    for (uint32_t i = 0; i < selected.count; i++) {
        uint32_t row = selected.rows[i];
        change *c = posted[i];
        c->base.position = batch_position(rows, row);
        c->row = codec_encode_row(a, rows->columns, kept_count, row);
        c->watermark = batch_watermark(rows, row);
        c->kind = batch_kind(rows, row);
        c->is_deferred = row_kind_retracts(c->kind) && rows->lineage->positions;
        w->pending_bytes += c->row.size;
    }
}

const change *const *changes_in_order(arena *a, const char *const *records, size_t count)
{
    const change *const *all = (const change *const *)records;
    size_t first = 0;
    while (first < count && !all[first]->is_deferred) first++;
    if (first == count) return all;
    const change **ordered = ARENA_ARRAY(a, const change *, count), **next = ordered;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++)
            if (all[i]->is_deferred == pass) *next++ = all[i];
    return ordered;
}

void changes_prefetch(const heap *h, ref t, const change *const *all, size_t at, size_t count)
{
    if (at % CHANGE_CHUNK) return;
    ref tables[CHANGE_CHUNK];
    key keys[CHANGE_CHUNK];
    uint32_t size = (uint32_t)MIN(count - at, CHANGE_CHUNK);
    for (uint32_t i = 0; i < size; i++) {
        tables[i] = t;
        keys[i] = all[at + i]->base.key;
        __builtin_prefetch(all[at + i]->row.data);
    }
    table_prefetch(h, tables, keys, size);
}

key *keys_of_marked(arena *a, const batch *rows, const bool *is_marked)
{
    column *marked = ARENA_ARRAY(a, column, rows->column_count);
    int count = 0;
    for (int i = 0; i < rows->column_count; i++)
        if (is_marked[i]) marked[count++] = rows->columns[i];
    key *keys = ARENA_ARRAY(a, key, rows->selected.count);
    keys_from_columns(a, marked, count, rows->selected, keys);
    return keys;
}

int columns_beside_key(const type *row, const bool *is_marked)
{
    return memchr(is_marked, false, (size_t)row->field_count) ? row->field_count : 0;
}

void entries_to_rows(const heap *h, const ref *entries, uint32_t count, int column_count,
                     const outbox_rows *out)
{
    if (!HEAP_READ(h, blob, *entries)->size) {
        table_keys_to_columns(h, entries, count, out->arena, out->columns, column_count);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        codec_decode_row(out->arena, arena_str(out->arena, blob_get(h, entries[i])).data,
                         out->columns, column_count, i);
}
