/* The hash is stored in checkpoints: see docs/connector-state.md. */
#include "connectors/bytes/file_mark.h"

#include <xxhash.h>

#include "base/calendar.h"
#include "base/file.h"

#define END_BYTES (2 * KIB)

file_stamp file_stamp_of(const struct stat *status)
{
    uint64_t nanos = (uint64_t)status->st_mtim.tv_sec * MS_PER_SECOND * NANOS_PER_MS;
    return (file_stamp){status->st_size, (int64_t)(nanos + (uint64_t)status->st_mtim.tv_nsec)};
}

weir_status file_mark_take(int fd, file_stamp stamp, const char *name, file_mark *out,
                           weir_error *err)
{
    char ends[2 * END_BYTES];
    size_t first, last = 0;
    bool is_small = stamp.size <= 2 * END_BYTES;
    TRY(file_read_at(fd, ends, (size_t)(is_small ? stamp.size : END_BYTES), 0, &first, name, err));
    if (!is_small)
        TRY(file_read_at(fd, ends + first, END_BYTES, stamp.size - END_BYTES, &last, name, err));
    *out = (file_mark){stamp, (int64_t)(XXH3_64bits(ends, first + last) | 1)};
    return WEIR_OK;
}

weir_status file_mark_check(file_mark mark, int fd, int64_t size, const char *name, weir_error *err)
{
    file_mark now = {0};
    if (size >= mark.stamp.size) TRY(file_mark_take(fd, mark.stamp, name, &now, err));
    if (now.hash == mark.hash) return WEIR_OK;
    return fail(err, WEIR_BAD_DATA,
                "%s has %s since the checkpoint; put it back, or start again with --fresh", name,
                size < mark.stamp.size ? "shrunk" : "been replaced");
}
