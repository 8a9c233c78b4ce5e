/* Finds each row's slice. Neighbouring rows mostly share one, so they are looked up in runs. */
#include "operators/window/slices.h"

static ref find_slice(heap *h, ref all, span s)
{
    key name = {(uint64_t)s.first, (uint64_t)(s.last - s.first)};
    ref by_span = FIELD_REF(all, slices, by_span);
    ref found = table_find(h, by_span, name);
    if (LIKELY(found)) return found;
    table_upsert(h, by_span, sizeof(slice), &name, 1, &found);
    *HEAP_WRITE(h, slice, found) = (slice){.by_key.holds_keys = true, .span = s};
    queue_push(h, FIELD_REF(all, slices, waiting), (queued){s.first, .item = found}, NULL);
    return found;
}

uint32_t slices_upsert(heap *h, ref all, size_t payload_bytes, const span *spans, const key *keys,
                       uint32_t count, ref *entries)
{
    uint32_t added = 0;
    for (uint32_t at = 0, run; at < count; at += run) {
        span s = spans ? spans[at] : WHOLE_INPUT;
        for (run = spans ? 1 : count; at + run < count && span_equal(spans[at + run], s);) run++;
        added +=
            table_upsert(h, find_slice(h, all, s), payload_bytes, keys + at, run, entries + at);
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
    for (ref each; table_next(h, &cursor, &each, 1);) table_reshape(h, each, how, scratch);
}
