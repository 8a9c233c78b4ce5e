#include "operators/stream/keys.h"

#include "plan/callback.h"

key *input_keys(const op *self, int input, worker *w, const batch *rows, selection selected)
{
    const callback_node *node = self->node->callback;
    const int width = node->key->member_count;
    key *keys = ARENA_ARRAY(&w->scratch, key, selected.count);
    const column *parts = worker_eval_all(w, node->inputs[input].keys, width, rows, selected);
    keys_from_columns(&w->scratch, parts, width, selected, keys);
    return keys;
}

const void *key_record(const key *stored, const layout *l, arena *a)
{
    /* Little-endian, so whatever its width, an integer is the start of its key. */
    const layout *first = l->member_count ? l->members->layout : l;
    if (first->size == l->size && layout_is_integer(first)) return stored;
    column *columns = column_new_parts(a, l->row, 1);
    keys_to_columns(a, stored, 1, columns, l->member_count);
    void *record = arena_alloc_zeroed(a, l->size);
    records_from_columns(l, columns, selection_all(1), a, record, &(const char **){NULL});
    return record;
}

const void *entry_key_record(const heap *h, ref entry, const layout *l, arena *a)
{
    key *stored = ARENA_ARRAY(a, key, 1);
    table_keys(h, &entry, 1, a, stored);
    return key_record(stored, l, a);
}
