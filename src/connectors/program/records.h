/* Sources whose rows are records in the program's memory. */
#pragma once

#include "connectors/connector.h"
#include "record/layout.h"

/* Records that lie one after another, as the batches of a chunk. */
typedef struct record_chunk {
    decoded *batches;
    int batch_count;
} record_chunk;

/* Each batch has room for `spare` more columns. Records that do not fit their type are failures. */
record_chunk record_chunk_new(arena *a, const layout *l, const void *records, size_t count,
                              int spare);

static inline source_chunk record_chunk_settled(record_chunk chunk, int64_t records_before)
{
    return source_chunk_of(chunk.batches, chunk.batch_count, records_before);
}

/* Borrows the records. */
const table_source *array_source_plan(arena *a, const table_def *table, const layout *l,
                                      const void *records, size_t count);
