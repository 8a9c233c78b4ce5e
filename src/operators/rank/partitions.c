/* Where partitions have a lifetime, each one's state is followed by the time at which it ends. */
#include "operators/rank/partitions.h"

#include "operators/rank/arrivals.h"
#include "state/sorted_list.h"
#include "state/sweep.h"

#define SEEK_AHEAD ((size_t)4)
#define MOST_ROWS_IN_CACHE 4096

static ref deadline_of(const ranking *self, ref entry)
{
    return entry + (ref)(self->partition_bytes / WORD_BYTES);
}

weir_status partitions_find(visit *v, const key *keys, uint32_t count, int64_t from_ms,
                            int64_t to_ms, ref *entries, weir_error *err)
{
    const ranking *self = v->self;
    heap *h = v->h;
    size_t payload_bytes = self->partition_bytes + (self->lifetime_ms ? sizeof(int64_t) : 0);
    HEAP_WRITE(h, table, h->header.root)->holds_keys = true;
    table_upsert(h, h->header.root, payload_bytes, keys, count, entries);
    for (const ref *entry = entries; self->lifetime_ms && entry < entries + count; entry++) {
        if (*HEAP_READ(h, int64_t, deadline_of(self, *entry)) <= from_ms) {
            TRY(self->kind->forget(v, *entry, err));
            memset(heap_write(h, *entry, self->partition_bytes), 0, self->partition_bytes);
        }
        *HEAP_WRITE(h, int64_t, deadline_of(self, *entry)) = to_ms + self->lifetime_ms;
    }
    return WEIR_OK;
}

weir_status partitions_find_records(visit *v, const char *const *records, uint32_t count,
                                    ref *entries, weir_error *err)
{
    key keys[PARTITION_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        const rank_record *record = (const void *)records[i];
        keys[i] = record->key;
        __builtin_prefetch(record->row);
    }
    return partitions_find(v, keys, count, v->w->ev->now_ms, v->w->ev->now_ms, entries, err);
}

static weir_status forget_until(visit *v, int64_t now_ms, weir_error *err)
{
    heap *h = v->h;
    ref entry;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &entry, 1);) {
        bool is_over =
            now_ms >= END_OF_TIME || *HEAP_READ(h, int64_t, deadline_of(v->self, entry)) <= now_ms;
        if (!is_over) continue;
        TRY(v->self->kind->forget(v, entry, err));
        table_remove(h, h->header.root, entry);
    }
    if (!table_count(h, h->header.root)) table_clear(h, h->header.root);
    return WEIR_OK;
}

weir_status partitions_sweep(visit *v, int64_t now_ms, weir_error *err)
{
    ref next = FIELD_REF(v->h->header.root, partitions, sweep_ms);
    if (!sweep_is_due(v->h, next, v->self->lifetime_ms, now_ms)) return WEIR_OK;
    return forget_until(v, now_ms, err);
}

weir_status partitions_forget_all(visit *v, weir_error *err)
{
    return forget_until(v, END_OF_TIME, err);
}

/* ---- Lists ---- */

typedef struct stamped_list {
    sorted_list rows;
    table turns;
} stamped_list;

void partitions_use_lists(ranking *self)
{
    self->partition_bytes =
        ranking_stamps_arrivals(self->op.node) ? sizeof(stamped_list) : sizeof(sorted_list);
}

weir_status partition_forget_rows(visit *v, ref list, weir_error *err)
{
    (void)err;
    list_cursor cursor = {.list = list};
    for (uint32_t i = 0; i < list_count(v->h, list); i++)
        packed_free(v->h, list_get(v->h, &cursor, i).item);
    list_clear(v->h, list);
    if (ranking_stamps_arrivals(v->self->op.node))
        arrivals_clear(v->h, FIELD_REF(list, stamped_list, turns));
    return WEIR_OK;
}

/* Rows that are added go first, as one may be taken back by a record that came before it. */
static void stamp_arrivals(visit *v, const char *const *records, const sort_item *items,
                           size_t count)
{
    for (uint32_t retracts = 0; retracts <= 1; retracts++) {
        for (size_t i = 0; i < count; i++) {
            packed_row *row = ((const rank_record *)(const void *)records[i])->row;
            if (row->retracts != retracts) continue;
            int64_t turn = ++HEAP_WRITE(v->h, partitions, v->h->header.root)->turn_count;
            arrivals_stamp(v->h, FIELD_REF(items[i].word, stamped_list, turns), row,
                           v->self->plan->ties_to_later ? -turn : turn, &v->w->scratch);
        }
    }
}

/* Folds equal rows into one, and returns how many are left. */
static size_t net_changes(sort_item *items, size_t count, bool is_changelog)
{
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        const packed_row *row = items[i].row;
        int64_t times = 0;
        do times += items[i++].row->retracts ? -1 : 1;
        while (is_changelog && i < count && !packed_compare(items[i].row, row));
        if (times) items[kept++] = (sort_item){(uint64_t)times, .row = row};
    }
    return kept;
}

/* In stages: the top of a list, and then its last row, which a Top-N is the likeliest to drop. */
static void prefetch_partitions(const heap *h, const sort_item *next, size_t count)
{
    if (!count) return;
    const sort_item *far = &next[MIN(2 * SEEK_AHEAD, count - 1)];
    list_prefetch_top(h, *HEAP_READ(h, sorted_list, (ref)far->word));
    __builtin_prefetch(far->row);
    __builtin_prefetch(far->row->body + CACHE_LINE_BYTES);
    list_prefetch(h, (ref)next[MIN(SEEK_AHEAD, count - 1)].word, UINT64_MAX, true);
}

static weir_status change_at_once(visit *v, const char *const *records, size_t count,
                                  change_fn *change, weir_error *err)
{
    heap *h = v->h;
    arena *scratch = &v->w->scratch;
    sort_item *items = ARENA_ARRAY(scratch, sort_item, count);
    for (size_t at = 0; at < count; at += PARTITION_CHUNK) {
        uint32_t size = (uint32_t)MIN(count - at, PARTITION_CHUNK);
        ref entries[PARTITION_CHUNK];
        TRY(partitions_find_records(v, records + at, size, entries, err));
        for (uint32_t i = 0; i < size; i++)
            items[at + i] = (sort_item){
                entries[i], .row = ((const rank_record *)(const void *)records[at + i])->row};
    }
    if (ranking_stamps_arrivals(v->self->op.node)) stamp_arrivals(v, records, items, count);
    sort_by_word(items, count, scratch);
    for (size_t at = 0, end = 0; at < count; at = end) {
        ref partition = (ref)items[at].word;
        while (end < count && items[end].word == partition) end++;
        prefetch_partitions(h, items + end, count - end);

        arena_mark mark = arena_save(scratch);
        if (!ranking_emits_versions(v->self->op.node)) {
            key k;
            table_keys(h, &partition, 1, scratch, &k);
            v->at = (position){0, key_hash(k)};
        }
        sort_rows(items + at, end - at, scratch);
        size_t net = net_changes(items + at, end - at, v->self->op.node->inputs[0]->updating);
        TRY(change(v, partition, items + at, net, err));
        arena_rewind(scratch, mark);
        if (list_count(h, partition)) continue;
        TRY(partition_forget_rows(v, partition, err));
        table_remove(h, h->header.root, partition);
    }
    return WEIR_OK;
}

weir_status partitions_change(visit *v, const char *const *records, size_t count, change_fn *change,
                              weir_error *err)
{
    heap_root(v->h, sizeof(partitions));
    TRY(partitions_sweep(v, v->w->ev->now_ms, err));
    if (!ranking_emits_versions(v->self->op.node))
        return change_at_once(v, records, count, change, err);
    const rank_record *const *all = (const rank_record *const *)records;
    for (size_t at = 0, end = 0; at < count; at = end) {
        v->at = all[at]->position;
        v->watermark = all[at]->time;
        while (end < count && !position_compare(all[end]->position, v->at)) end++;
        arena_mark mark = arena_save(&v->w->scratch);
        TRY(change_at_once(v, records + at, end - at, change, err));
        arena_rewind(&v->w->scratch, mark);
    }
    return WEIR_OK;
}

static str body_at(const heap *h, ref item)
{
    return packed_body(packed_at(h, item));
}

uint32_t partition_seek(const heap *h, ref list, const sort_item *changes, size_t count)
{
    if (count > 2 * SEEK_AHEAD && list_count(h, list) > MOST_ROWS_IN_CACHE) {
        __builtin_prefetch(changes[MIN(3 * SEEK_AHEAD, count - 1)].row);
        list_prefetch(h, list, packed_lead(changes[2 * SEEK_AHEAD].row), false);
        if ((int64_t)changes[SEEK_AHEAD].word < 0)
            list_prefetch(h, list, packed_lead(changes[SEEK_AHEAD].row), true);
    }
    return list_seek(h, list, packed_lead(changes->row), packed_body(changes->row), body_at);
}

bool partition_holds(const heap *h, ref list, uint32_t index, const packed_row *row)
{
    return index < list_count(h, list) &&
           !packed_compare(packed_at(h, list_get(h, &(list_cursor){.list = list}, index).item),
                           row);
}
