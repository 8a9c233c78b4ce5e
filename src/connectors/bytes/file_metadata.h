/* The METADATA columns of the filesystem connector, which say what file a row is from. */
#pragma once

#include "formats/format.h"

extern const metadata_spec FILE_METADATA[];

/* The values of the connector's columns for the file that is open on `fd`, as a ROW in the codec's
 * form. Those of a pipe are NULL, but for its name. */
str file_metadata_read(const table_def *table, arena *a, const char *path, int fd);

/* Appends those columns to batches that have all the others. */
void file_metadata_append(const table_def *table, arena *a, str values, const bool *wanted,
                          decoded *batches, size_t count);
