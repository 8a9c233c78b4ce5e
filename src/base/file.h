/* Whole reads and writes on file descriptors. */
#pragma once

#include "base/buffer.h"

/* Writes all of `bytes`. `name` is for the message. A closed pipe or socket gives WEIR_CLOSED. */
weir_status file_write(int fd, str bytes, const char *name, weir_error *err);

weir_status file_write_at(int fd, str bytes, int64_t offset, const char *name, weir_error *err);

/* Reads from `offset` until `size` bytes are in or the file ends; *got says how many. */
weir_status file_read_at(int fd, void *into, size_t size, int64_t offset, size_t *got,
                         const char *name, weir_error *err);

/* The same, where it is a failure for the file to end first. */
weir_status file_read_exactly(int fd, void *into, size_t size, int64_t offset, const char *name,
                              weir_error *err);

/* For a file that is appended to and will be synced: lets the disk begin on each long stretch that
 * the write from `start` to `end` has completed. A failure is left for the sync to report. */
void file_write_behind(int fd, int64_t start, int64_t end);

weir_status file_sync(int fd, const char *name, weir_error *err);

/* Copies from where `from` stands to its end. */
weir_status file_copy(int from, const char *from_name, int to, const char *to_name,
                      weir_error *err);

/* Sets *fd, which stays in place, to -1. The arena closes whatever descriptor it then holds. */
void file_close_with(arena *a, int *fd);

/* A file that it creates is for its owner's eyes only. It is closed with the arena. */
weir_status file_open_in(arena *a, const char *path, int flags, int *fd, weir_error *err);

/* It need not exist. */
weir_status file_remove(const char *path, weir_error *err);

/* Appends the file at `path`, which is a script or a config, to `out`; refuses one over `limit`. */
weir_status file_load(const char *path, size_t limit_bytes, buffer *out, weir_error *err);
