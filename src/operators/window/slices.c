/* Finds each row's slice. Neighbouring rows mostly share one, so they are looked up in runs. */
#include "operators/window/slices.h"

#define LEAST_SHELVED_KEYS 512
/* After so many short runs in a row, so many rows are taken to be out of order. */
#define LONGEST_SHORT_RUN 2
#define MOST_SHORT_RUNS 3
#define SCATTERED_ROWS 64

static void shelve_if_evicted(heap *h, ref all, ref s)
{
    slice now = *HEAP_READ(h, slice, s);
    if (!HEAP_READ(h, slices, all)->may_shelve || now.by_key.count < LEAST_SHELVED_KEYS ||
        !heap_has_evicted(h, now.by_key.slots + now.by_key.slot_count / 2))
        return;
    ref added = heap_alloc(h, sizeof(shelf));
    *HEAP_WRITE(h, shelf, added) = (shelf){now.by_key, now.shelves};
    *HEAP_WRITE(h, slice, s) =
        (slice){.by_key.holds_keys = true, .span = now.span, .shelves = added};

    uint64_t total = 0, oldest = 0;
    for (ref at = added; at; at = HEAP_READ(h, shelf, at)->older)
        total += oldest = table_count(h, at);
    if (total > 3 * oldest)
        queue_push(h, FIELD_REF(all, slices, outgrown), (queued){.item = s}, NULL);
}

ref slices_take_outgrown(heap *h, ref all)
{
    ref outgrown = FIELD_REF(all, slices, outgrown);
    return queue_count(h, outgrown) ? queue_pop(h, outgrown, NULL).item : 0;
}

ref slice_take_shelf(heap *h, ref s)
{
    ref taken = HEAP_READ(h, slice, s)->shelves;
    if (!taken) return 0;
    slice *from = HEAP_WRITE(h, slice, s);
    shelf *newest = HEAP_WRITE(h, shelf, taken);
    from->shelves = newest->older;
    if (newest->by_key.count > from->by_key.count) {
        table larger = newest->by_key;
        newest->by_key = from->by_key;
        from->by_key = larger;
    }
    return taken;
}

void shelf_drop(heap *h, ref taken)
{
    table_clear(h, taken);
    heap_free(h, taken, sizeof(shelf));
}

static key name_of(span s)
{
    return (key){(uint64_t)s.first, (uint64_t)(s.last - s.first)};
}

ref slices_find(const heap *h, ref all, span s)
{
    return table_find(h, FIELD_REF(all, slices, by_span), name_of(s));
}

static ref find_or_add(heap *h, ref all, span s)
{
    ref found = slices_find(h, all, s);
    if (UNLIKELY(found && h->is_paged)) shelve_if_evicted(h, all, found);
    if (LIKELY(found)) return found;
    key name = name_of(s);
    table_upsert(h, FIELD_REF(all, slices, by_span), sizeof(slice), &name, 1, &found);
    *HEAP_WRITE(h, slice, found) = (slice){.by_key.holds_keys = true, .span = s};
    queue_push(h, FIELD_REF(all, slices, waiting), (queued){s.first, .item = found}, NULL);
    return found;
}

/* Rows far out of order change slice at every turn. So all slices are found first, and the misses
 * of the look-ups then overlap all the same. */
static uint32_t upsert_scattered(heap *h, ref all, size_t payload_bytes, const span *spans,
                                 const key *keys, uint32_t count, ref *entries)
{
    key names[SCATTERED_ROWS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        names[i] = name_of(spans[i]);
        entries[i] = FIELD_REF(all, slices, by_span);
    }
    table_prefetch(h, entries, names, count);
    for (uint32_t i = 0; i < count; i++) entries[i] = find_or_add(h, all, spans[i]);
    table_prefetch(h, entries, keys, count);
    uint32_t added = 0;
    for (uint32_t i = 0; i < count; i++)
        added += table_upsert(h, entries[i], payload_bytes, &keys[i], 1, &entries[i]);
    return added;
}

uint32_t slices_upsert(heap *h, ref all, size_t payload_bytes, const span *spans, const key *keys,
                       uint32_t count, ref *entries)
{
    uint32_t added = 0;
    for (uint32_t at = 0, run, short_count = 0; at < count; at += run) {
        span s = spans ? spans[at] : WHOLE_INPUT;
        for (run = spans ? 1 : count; at + run < count && span_equal(spans[at + run], s);) run++;
        short_count = run <= LONGEST_SHORT_RUN ? short_count + 1 : 0;
        if (short_count <= MOST_SHORT_RUNS) {
            added += table_upsert(h, find_or_add(h, all, s), payload_bytes, keys + at, run,
                                  entries + at);
            continue;
        }
        run = MIN(count - at, SCATTERED_ROWS);
        added += upsert_scattered(h, all, payload_bytes, spans + at, keys + at, run, entries + at);
    }
    return added;
}

void slices_drop(heap *h, ref all, ref taken)
{
    table_clear(h, taken);
    table_remove(h, FIELD_REF(all, slices, by_span), taken);
}

void slices_reshape(heap *h, ref all, const reshaping *how, arena *scratch)
{
    table_cursor cursor = table_begin(h, FIELD_REF(all, slices, by_span));
    for (ref each; table_next(h, &cursor, &each, 1);) {
        table_reshape(h, each, how, scratch);
        for (ref at = HEAP_READ(h, slice, each)->shelves; at; at = HEAP_READ(h, shelf, at)->older)
            table_reshape(h, at, how, scratch);
    }
}
