#include "connectors/bytes/file_metadata.h"

#include <unistd.h>

#include "base/folder.h"
#include "base/utf8.h"
#include "connectors/bytes/file_mark.h"
#include "data/codec.h"

enum { FILE_PATH, FILE_NAME, FILE_SIZE, FILE_MODIFIED };

const metadata_spec FILE_METADATA[] = {
    [FILE_PATH] = {"file.path", "STRING", false},
    [FILE_NAME] = {"file.name", "STRING", false},
    [FILE_SIZE] = {"file.size", "BIGINT", false},
    [FILE_MODIFIED] = {"file.modification-time", "TIMESTAMP_LTZ(3)", false},
    {0},
};

static value value_of(long which, arena *a, const char *path, int fd)
{
    struct stat status;
    if (which == FILE_PATH && fd != STDIN_FILENO) path = path_absolute(a, path);
    if (which == FILE_NAME) path = basename(path);
    if (which <= FILE_NAME) return (value){.as_text = utf8_repair(a, str_of(path))};
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) return NULL_VALUE;
    file_stamp stamp = file_stamp_of(&status);
    return (value){.as_int = which == FILE_SIZE ? stamp.size : stamp.modified_nanos / NANOS_PER_MS};
}

/* Nullable, with one row. */
static column *new_own_columns(const table_def *table, arena *a)
{
    int count = table->connector_metadata_count;
    return column_new_parts(
        a, type_row(a, table->row->fields + table->row->field_count - count, count), 1);
}

str file_metadata_read(const table_def *table, arena *a, const char *path, int fd)
{
    int count = table->connector_metadata_count, first = table->row->field_count - count;
    column *row = new_own_columns(table, a);
    for (int i = 0; i < count; i++)
        column_set(&row[i], 0,
                   value_of(table_metadata_of(table, first + i) - FILE_METADATA, a, path, fd));
    return codec_encode_row(a, row, count, 0);
}

void file_metadata_append(const table_def *table, arena *a, str values, const bool *wanted,
                          decoded *batches, size_t count)
{
    int width = table->row->field_count, first = width - table->connector_metadata_count;
    uint32_t most_rows = 0;
    for (const decoded *d = batches; d < batches + count; d++)
        most_rows = MAX(most_rows, d->batch.size);
    /* The input's own copy goes when it ends, and other readers may still have its rows then. */
    column *shared = new_own_columns(table, a);
    codec_decode_row(a, arena_str(a, values).data, shared, width - first, 0);
    for (column *c = shared; c < shared + width - first; c++)
        if (wanted[first + (c - shared)])
            *c = column_repeat(a, c->type, column_get(c, 0), most_rows);
    for (decoded *d = batches; d < batches + count; d++) {
        column *columns = ARENA_ARRAY(a, column, width);
        for (int i = 0; i < width; i++)
            columns[i] = i < first ? d->batch.columns[i] : shared[i - first];
        d->batch.columns = columns;
        d->batch.column_count = width;
    }
}
