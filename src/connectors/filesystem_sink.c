/* The filesystem sink: one part file in a folder, which appears whole or not at all.
 *
 * Rows go to a hidden file. A commit syncs it, renames it, and only then removes what it
 * overwrites, so a crash can leave a hidden file or both old and new parts, but never lose one. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "connectors/filesystem.h"

#define PART_PREFIX "part-"

typedef struct folder_plan {
    table_sink base;
    table_format format;
    local_path path;
    bool overwrites;
} folder_plan;

typedef struct folder_sink {
    format_sink base;
    const folder_plan *planned;
    DIR *folder;
    const char *hidden_name, *part_name;
    bool is_staged; /* the hidden file exists */
    bool made_folder, is_bounded;
} folder_sink;

static void sink_free(void *object)
{
    folder_sink *s = object;
    if (s->base.fd >= 0) close(s->base.fd);
    if (s->is_staged) unlinkat(dirfd(s->folder), s->hidden_name, 0);
    if (s->folder) closedir(s->folder);
    if (s->is_staged && s->made_folder) rmdir(s->planned->path.text);
}

static weir_status remove_older_parts(folder_sink *s, weir_error *err)
{
    rewinddir(s->folder);
    for (const struct dirent *entry; (entry = readdir(s->folder));) {
        const char *name = entry->d_name;
        if (!str_starts_with(str_of(name), STR(PART_PREFIX)) || strcmp(name, s->part_name) == 0)
            continue;
        if (unlinkat(dirfd(s->folder), name, 0) != 0 && errno != ENOENT)
            return fail_errno(err, "cannot remove %s/%s", s->planned->path.text, name);
    }
    return WEIR_OK;
}

static weir_status publish(sink *base, sink_moment at, buffer *state, weir_error *err)
{
    (void)state;
    folder_sink *s = (folder_sink *)base;
    if (at.occasion < (s->is_bounded ? SINK_END : SINK_STOP)) return WEIR_OK;
    int folder = dirfd(s->folder);
    if (fsync(s->base.fd) != 0 || renameat(folder, s->hidden_name, folder, s->part_name) != 0)
        return fail_errno(err, "cannot write %s", s->base.name);
    s->is_staged = false;
    if (fsync(folder) != 0) return fail_errno(err, "cannot write %s", s->base.name);
    if (!s->planned->overwrites) return WEIR_OK;
    TRY(remove_older_parts(s, err));
    return fsync(folder) == 0 ? WEIR_OK : fail_errno(err, "cannot write %s", s->base.name);
}

/* Makes the folder and those above it. Returns whether the folder itself is new. */
static bool make_folders(arena *a, const char *path)
{
    char *copy = arena_cstring(a, str_of(path));
    for (char *slash = copy; (slash = strchr(slash + 1, '/')) && slash[1];) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0;
}

static weir_status open_folder(const folder_plan *planned, arena *a, folder_sink *s,
                               weir_error *err)
{
    local_path path = planned->path;
    /* The time comes first, so that a folder's parts are read in the order they were written. */
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) < 0) return fail_errno(err, "cannot name a part file");
    s->part_name =
        arena_printf(a, PART_PREFIX "%012llx-%016llx-0",
                     (long long)wall_clock_now_ms(&(wall_clock){0}), (unsigned long long)random);
    s->hidden_name = arena_printf(a, ".%s.inprogress", s->part_name);
    s->base.name = arena_printf(a, "%s/%s", path.text, s->part_name);

    s->made_folder = make_folders(a, path.text);
    if (!s->made_folder && errno != EEXIST)
        return refuse(err, path.at, "cannot make the folder %s: %m", path.text);
    s->folder = opendir(path.text);
    if (!s->folder && errno == ENOTDIR)
        return refuse(err, path.at, "%s is a file, but a sink's 'path' names a folder", path.text);
    if (s->folder)
        s->base.fd =
            openat(dirfd(s->folder), s->hidden_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    s->is_staged = s->base.fd >= 0;
    return s->is_staged ? WEIR_OK : refuse(err, path.at, "cannot write in %s: %m", path.text);
}

static weir_status open_sink(const table_sink *base, const sink_env *env, sink **out,
                             weir_error *err)
{
    static const sink_methods FOLDER_METHODS = {format_sink_encode, format_sink_write,
                                                .prepare = publish};
    static const sink_methods STREAM_METHODS = {format_sink_encode, .write = format_sink_write};
    const folder_plan *planned = (const folder_plan *)base;
    folder_sink *s = ARENA_NEW(env->arena, folder_sink, 1);
    *out = &s->base.base;
    if (planned->path.is_standard_stream) {
        s->base =
            (format_sink){{&STREAM_METHODS}, planned->format, env->stdout_fd, "standard output"};
        return WEIR_OK;
    }
    *s = (folder_sink){{{&FOLDER_METHODS}, planned->format, .fd = -1},
                       .planned = planned,
                       .is_bounded = env->is_bounded};
    arena_defer(env->arena, sink_free, s);
    return open_folder(planned, env->arena, s, err);
}

const table_sink *filesystem_plan_sink(const connector_request *request)
{
    byte_plan_check_sink(request);
    local_path path = filesystem_path(request);
    folder_plan planned = {
        {request->table, false, connector_describe(request, path.text), .open = open_sink},
        request->format,
        path,
        request->overwrite};
    return arena_copy(request->arena, &planned, sizeof planned);
}
