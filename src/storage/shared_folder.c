/* A folder that several machines have mounted. A file is written under a hidden name first. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "storage/kind.h"

#define COPY_BYTES MIB

static char *path_of(storage_folder *s, const char *name)
{
    return arena_printf(&s->scratch, "%s/%s", s->location, name);
}

static weir_status copy(storage_folder *s, http_file from, http_file to, weir_error *err)
{
    char *bytes = arena_bytes(&s->scratch, (size_t)MIN(from.size, COPY_BYTES));
    for (int64_t done = 0; done < from.size; done += COPY_BYTES) {
        size_t size = (size_t)MIN(from.size - done, COPY_BYTES);
        TRY(file_read_exactly(from.fd, bytes, size, from.offset + done, from.path, err));
        TRY(file_write_at(to.fd, (str){bytes, size}, to.offset + done, to.path, err));
    }
    return WEIR_OK;
}

static void remove_partial(void *path)
{
    unlink(path);
}

static weir_status write_file(storage_folder *s, const char *name, http_file from, bool *is_created,
                              weir_error *err)
{
    char *partial = path_of(s, storage_partial_name(s, name)), *path = path_of(s, name);
    http_file to = {.path = partial};
    TRY(folder_make(&s->scratch, s->location, 0700, err));
    TRY(file_open_in(&s->scratch, partial, O_WRONLY | O_CREAT | O_EXCL, &to.fd, err));
    arena_defer(&s->scratch, remove_partial, partial);
    TRY(copy(s, from, to, err));
    TRY(file_sync(to.fd, partial, err));
    bool is_placed = (is_created ? link : rename)(partial, path) == 0;
    if (!is_placed && !(is_created && errno == EEXIST)) {
        s->may_pass = errno == ENOENT; /* see storage_partial_name */
        return fail_errno(err, "cannot write %s", path);
    }
    if (is_created) *is_created = is_placed;
    return folder_sync(s->location, err);
}

static weir_status read_file(storage_folder *s, const char *name, http_file to, bool *is_found,
                             weir_error *err)
{
    http_file from = {.path = path_of(s, name)};
    *is_found = access(from.path, F_OK) == 0 || errno != ENOENT;
    if (!*is_found) return WEIR_OK;
    TRY(file_open_in(&s->scratch, from.path, O_RDONLY, &from.fd, err));
    from.size = lseek(from.fd, 0, SEEK_END);
    return copy(s, from, to, err);
}

static weir_status list(storage_folder *s, const char *prefix, folder_listing *out, weir_error *err)
{
    return folder_list(&s->scratch, s->location, prefix, out, err);
}

static weir_status remove_file(storage_folder *s, const char *name, weir_error *err)
{
    return file_remove(path_of(s, name), err);
}

storage_folder *shared_folder_open(arena *a)
{
    static const storage_methods METHODS = {write_file, read_file, list, remove_file};
    storage_folder *s = ARENA_NEW(a, storage_folder, 1);
    s->methods = &METHODS;
    return s;
}
