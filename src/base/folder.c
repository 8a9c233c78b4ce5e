/* Thin layers over mkdir, fsync and readdir. */
#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_parent(arena *a, const char *path)
{
    return dirname(arena_cstring(a, str_of(path)));
}

weir_status folder_make(arena *a, const char *path, unsigned mode, weir_error *err)
{
    int result = mkdir(path, mode);
    if (result != 0 && errno == ENOENT && strcmp(path_parent(a, path), path) != 0) {
        TRY(folder_make(a, path_parent(a, path), 0777, err));
        result = mkdir(path, mode);
    }
    if (result != 0 && errno != EEXIST) return fail_errno(err, "cannot make the folder %s", path);
    /* Even if it was there: whoever made it may have been killed before this. */
    return folder_sync(path_parent(a, path), err);
}

weir_status folder_sync(const char *path, weir_error *err)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        return WEIR_OK; /* one that may be passed through, but not read */
    weir_status status =
        fd >= 0 && fsync(fd) == 0 ? WEIR_OK : fail_errno(err, "cannot sync %s", path);
    if (fd >= 0) close(fd);
    return status;
}

typedef struct reading {
    arena *arena;
    DIR *folder;
    const char *path, *prefix;
    folder_listing *out;
} reading;

static weir_status read_entries(void *context, weir_error *err)
{
    const reading *r = context;
    for (const struct dirent *entry; errno = 0, (entry = readdir(r->folder));) {
        str name = str_of(entry->d_name);
        if (str_starts_with(name, str_of(r->prefix)))
            ARENA_PUSH(r->arena, r->out->names, r->out->count, arena_cstring(r->arena, name));
    }
    return errno ? fail_errno(err, "cannot read %s", r->path) : WEIR_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

weir_status folder_list(arena *a, const char *path, const char *prefix, folder_listing *out,
                        weir_error *err)
{
    *out = (folder_listing){0};
    DIR *folder = opendir(path);
    if (!folder) return errno == ENOENT ? WEIR_OK : fail_errno(err, "cannot read %s", path);
    weir_status status = memory_guard(read_entries, &(reading){a, folder, path, prefix, out}, err);
    closedir(folder);
    if (out->count) qsort(out->names, (size_t)out->count, sizeof *out->names, compare_names);
    return status;
}

const char *path_trimmed(arena *a, const char *path)
{
    str trimmed = str_of(path);
    const char *scheme_end = strstr(path, "://");
    size_t least = scheme_end ? (size_t)(scheme_end - path) + strlen("://") : 1;
    while (trimmed.size > least && path[trimmed.size - 1] == '/') trimmed.size--;
    return arena_cstring(a, trimmed);
}

const char *path_absolute(arena *a, const char *path)
{
    char here[PATH_MAX];
    if (*path == '/' || !getcwd(here, sizeof here)) return path;
    while (strncmp(path, "./", 2) == 0) path += 1 + strspn(path + 1, "/");
    return arena_printf(a, "%s/%s", here[1] ? here : "", path);
}
