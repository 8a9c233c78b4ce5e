/* PARTITIONED BY: a row's file lies in a folder such as day=2024-01-31/city=Oslo/, and holds the
 * other columns. Every name begins with a column's and has no slash, so none leads elsewhere. */
#pragma once

#include "connectors/kinds.h"

typedef struct partitioning {
    const table_def *table;
    const char *null_name;
    str *prefixes;  /* "day=", for each partition column */
    int *stored_at; /* for each of the table's columns, its number in a file; or -1 */
} partitioning;

/* NULL for a table that is not partitioned. */
const partitioning *partitioning_plan(const connector_request *request, const char *null_name);

/* Appends the row's folder, which ends in a slash. `columns` are all of the table's. */
void partitioning_write(const partitioning *p, const column *columns, uint32_t row, buffer *out);

/* Why the row can have no folder, or NULL. */
const char *partitioning_check(const partitioning *p, const column *columns, uint32_t row);

/* The text of one partition column in a path, unescaped. False if it names none. */
bool partitioning_find(const partitioning *p, arena *a, const char *path, int key, str *out);

/* The values of the partition columns, in their order, for the file at `path`. */
weir_status partitioning_read(const partitioning *p, arena *a, const char *path, const value **out,
                              weir_error *err);

/* Turns batches of a file's columns into batches of the table's. */
void partitioning_widen(const partitioning *p, arena *a, const value *keys, const bool *wanted,
                        decoded *batches, size_t count);
