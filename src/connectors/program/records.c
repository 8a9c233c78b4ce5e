#include "connectors/program/records.h"

static void leave_out_failed(arena *a, const char *const *failures, decoded *d)
{
    uint32_t *kept = ARENA_ARRAY(a, uint32_t, d->batch.size), count = 0;
    for (uint32_t row = 0; row < d->batch.size; row++) {
        if (failures[row])
            ARENA_PUSH(a, d->failures, d->failure_count,
                       (decode_failure){row, failures[row], false});
        else
            kept[count++] = row;
    }
    d->batch.selected = (selection){kept, count};
}

record_chunk record_chunk_new(arena *a, const layout *l, const void *records, size_t count,
                              int spare)
{
    record_chunk chunk = {.batch_count = (int)((count + BATCH_MAX_ROWS - 1) / BATCH_MAX_ROWS)};
    decoded *d = chunk.batches = ARENA_NEW(a, decoded, chunk.batch_count);
    for (size_t first = 0; first < count; first += BATCH_MAX_ROWS, d++) {
        uint32_t size = (uint32_t)MIN(count - first, BATCH_MAX_ROWS);
        int width = l->member_count + spare;
        const char **failures = NULL;
        d->batch =
            (batch){ARENA_ARRAY(a, column, width), width, size, .selected = selection_all(size)};
        records_to_columns(l, (const char *)records + first * l->size, size, a, d->batch.columns,
                           &failures);
        if (failures) leave_out_failed(a, failures, d);
    }
    return chunk;
}
