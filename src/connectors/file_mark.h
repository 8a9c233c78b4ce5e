/* Tells a file that has only been added to from one that was replaced or cut. */
#pragma once

#include "connectors/file_search.h"

typedef struct file_mark {
    file_stamp stamp;
    int64_t hash; /* of the first and last bytes that it had then; 0 if it has not been opened */
} file_mark;

weir_status file_mark_take(int fd, file_stamp stamp, const char *name, file_mark *out,
                           weir_error *err);

/* WEIR_BAD_DATA unless the file, which now has `size` bytes, still has those that were marked. */
weir_status file_mark_check(file_mark mark, int fd, int64_t size, const char *name,
                            weir_error *err);
