/* Tells a file that has only been added to from one that was replaced or cut. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* What changes when a file does. */
typedef struct file_stamp {
    int64_t size, modified_nanos;
} file_stamp;

file_stamp file_stamp_of(const struct stat *status);

static inline bool file_stamp_equal(file_stamp a, file_stamp b)
{
    return a.size == b.size && a.modified_nanos == b.modified_nanos;
}

typedef struct file_mark {
    file_stamp stamp;
    int64_t hash; /* of the first and last bytes that it had then; 0 if it has not been opened */
} file_mark;

weir_status file_mark_take(int fd, file_stamp stamp, const char *name, file_mark *out,
                           weir_error *err);

/* WEIR_BAD_DATA unless the file, which now has `size` bytes, still has those that were marked. */
weir_status file_mark_check(file_mark mark, int fd, int64_t size, const char *name,
                            weir_error *err);
