/* Retries the short and interrupted transfers that POSIX allows. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/charset.h"

#define STRETCH_BYTES ((int64_t)8 << 20)

weir_status file_write(int fd, str bytes, const char *name, weir_error *err)
{
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written >= 0)
            bytes = str_slice(bytes, (size_t)written, bytes.size);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno == EPIPE)
            return fail(err, WEIR_CLOSED, "%s was closed by its reader", name);
        else if (errno != EINTR)
            return fail_errno(err, "cannot write %s", name);
    }
    return WEIR_OK;
}

weir_status file_write_at(int fd, str bytes, int64_t offset, const char *name, weir_error *err)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = pwrite(fd, bytes.data + done, bytes.size - done, offset + (int64_t)done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return fail_errno(err, "cannot write %s", name);
    }
    return WEIR_OK;
}

void file_write_behind(int fd, int64_t start, int64_t end)
{
    int64_t from = start & -STRETCH_BYTES, to = end & -STRETCH_BYTES;
    if (from < to) sync_file_range(fd, from, to - from, SYNC_FILE_RANGE_WRITE);
}

weir_status file_read_at(int fd, void *into, size_t size, int64_t offset, size_t *got,
                         const char *name, weir_error *err)
{
    for (*got = 0; *got < size;) {
        ssize_t count = pread(fd, (char *)into + *got, size - *got, offset + (int64_t)*got);
        if (count == 0) break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return fail_errno(err, "cannot read %s", name);
    }
    return WEIR_OK;
}

typedef struct load {
    int fd;
    const char *path;
    size_t limit_bytes;
    buffer *out;
} load;

/* PowerShell saves text so, and Notepad calls it Unicode. */
static weir_status convert_utf16(const load *file, size_t size, weir_error *err)
{
    buffer *out = file->out;
    size_t start = out->size - size, room = 2 * size;
    str text = str_slice(buffer_str(out), start, out->size);
    const char *charset = byte_order_mark_of(text).charset;
    if (!charset || charset_is_utf8(charset)) return WEIR_OK;
    char *converted = buffer_reserve(out, room), *end = converted, *rest = out->data + start;
    iconv_t converter = charset_open("UTF-16");
    if (!converter) return fail_errno(err, "cannot read %s as UTF-16", file->path);
    iconv(converter, &rest, &size, &end, &room);
    iconv_close(converter);
    if (size) return refuse(err, NO_PLACE, "%s begins as UTF-16 does, but is not", file->path);
    memmove(out->data + start, converted, (size_t)(end - converted));
    out->size = start + (size_t)(end - converted);
    return WEIR_OK;
}

static weir_status read_to_end(void *context, weir_error *err)
{
    const load *file = context;
    for (size_t total = 0; total <= file->limit_bytes;) {
        ssize_t count = read(file->fd, buffer_reserve(file->out, 16 * KIB), 16 * KIB);
        if (count == 0) return convert_utf16(file, total, err);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return fail_errno(err, "cannot read %s", file->path);
        file->out->size += (size_t)count;
        total += (size_t)count;
    }
    return fail(err, WEIR_INVALID, "%s is larger than the limit of %zu MiB", file->path,
                file->limit_bytes / MIB);
}

weir_status file_load(const char *path, size_t limit_bytes, buffer *out, weir_error *err)
{
    load file = {open(path, O_RDONLY | O_CLOEXEC), path, limit_bytes, out};
    if (file.fd < 0) return fail_errno(err, "cannot open %s", path);
    weir_status status = memory_guard(read_to_end, &file, err);
    close(file.fd);
    return status;
}

weir_status file_read_exactly(int fd, void *into, size_t size, int64_t offset, const char *name,
                              weir_error *err)
{
    size_t got;
    TRY(file_read_at(fd, into, size, offset, &got, name, err));
    return got == size ? WEIR_OK : fail(err, WEIR_IO, "%s is cut short", name);
}

weir_status file_sync(int fd, const char *name, weir_error *err)
{
    return fsync(fd) == 0 ? WEIR_OK : fail_errno(err, "cannot sync %s", name);
}

weir_status file_copy(int from, const char *from_name, int to, const char *to_name, weir_error *err)
{
    char bytes[64 * KIB];
    for (ssize_t count; (count = read(from, bytes, sizeof bytes));) {
        if (count < 0 && errno != EINTR) return fail_errno(err, "cannot read %s", from_name);
        TRY(file_write(to, (str){bytes, (size_t)MAX(count, 0)}, to_name, err));
    }
    return WEIR_OK;
}

static void close_if_open(void *fd)
{
    if (*(int *)fd >= 0) close(*(int *)fd);
}

void file_close_with(arena *a, int *fd)
{
    *fd = -1;
    arena_defer(a, close_if_open, fd);
}

weir_status file_open_in(arena *a, const char *path, int flags, int *fd, weir_error *err)
{
    int *owned = ARENA_ARRAY(a, int, 1);
    file_close_with(a, owned);
    *fd = *owned = open(path, flags | O_CLOEXEC, 0600);
    return *fd >= 0 ? WEIR_OK : fail_errno(err, "cannot open %s", path);
}

weir_status file_remove(const char *path, weir_error *err)
{
    return unlink(path) == 0 || errno == ENOENT ? WEIR_OK
                                                : fail_errno(err, "cannot remove %s", path);
}
