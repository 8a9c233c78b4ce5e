/* Whole reads and writes on file descriptors. */
#pragma once

#include "base/buffer.h"

/* Writes all of `bytes`. `name` is for the message. A closed pipe or socket gives WEIR_CLOSED. */
weir_status file_write(int fd, str bytes, const char *name, weir_error *err);

weir_status file_write_at(int fd, str bytes, int64_t offset, const char *name, weir_error *err);

/* Reads from `offset` until `size` bytes are in or the file ends; *got says how many. */
weir_status file_read_at(int fd, void *into, size_t size, int64_t offset, size_t *got,
                         const char *name, weir_error *err);

/* Appends the file at `path`, which is a script or a config, to `out`; refuses one over `limit`. */
weir_status file_load(const char *path, size_t limit_bytes, buffer *out, weir_error *err);
