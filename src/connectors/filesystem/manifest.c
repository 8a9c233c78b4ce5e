/* Each action here can be cut short at any point and done again. The order of the stored fields is
 * that of docs/connector-state.md. */
#include "connectors/filesystem/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "connectors/bytes/file_mark.h"

#define PART_PREFIX "part-"
#define HIDDEN_SUFFIX ".inprogress"

/* ---- Names ---- */

static void name_file(const output_root *root, const char *folder, const char *name, file_name *out)
{
    snprintf(out->path, sizeof out->path, "%s/%s%s", root->path, folder, name);
    snprintf(out->shown, sizeof out->shown, "%s/%s%s", root->shown, folder, name);
}

static const char *part_base_name(const output_root *root, int64_t stamp, bool is_hidden,
                                  char out[NAME_MAX])
{
    snprintf(out, NAME_MAX, "%s" PART_PREFIX "%016" PRId64 "-%016" PRIx64 "%s",
             is_hidden ? "." : "", stamp, root->job_id, is_hidden ? HIDDEN_SUFFIX : "");
    return out;
}

void name_part(const output_root *root, const char *folder, int64_t stamp, bool is_hidden,
               file_name *out)
{
    char name[NAME_MAX];
    name_file(root, folder, part_base_name(root, stamp, is_hidden, name), out);
}

/* Whether `name`, which begins as a part's does, is one of this job's. */
static bool is_own_part(const output_root *root, const char *name, bool is_hidden, int64_t *stamp)
{
    char own[NAME_MAX];
    *stamp = strtoll(name + is_hidden + strlen(PART_PREFIX), NULL, 10);
    return strcmp(name, part_base_name(root, *stamp, is_hidden, own)) == 0;
}

void discard_part(const output_root *root, const char *folder, int64_t stamp)
{
    file_name hidden;
    name_part(root, folder, stamp, true, &hidden);
    if (unlink(hidden.path) != 0) return;
    for (char *slash; (slash = strrchr(hidden.path + strlen(root->path) + 1, '/'));) {
        *slash = '\0';
        if (rmdir(hidden.path) != 0) return;
    }
}

/* ---- The stored form ---- */

static bool is_plain_name(const char *name)
{
    return !strchr(name, '/') && strlen(name) <= NAME_MAX;
}

/* Each name in it has an '=', so none is "..". */
static bool is_partition_path(const char *path)
{
    if (strlen(path) >= PATH_MAX - MOST_ROOT_BYTES - NAME_MAX) return false;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (!memchr(path, '=', (size_t)(slash - path))) return false;
    return !*path;
}

static void pass_folder(wire_pass *p, arena *a, staged_folder *f)
{
    wire_pass_name(p, a, &f->path);
    wire_pass_flag(p, &f->awaits_success);
    wire_pass_flag(p, &f->gets_success);
    wire_pass_int(p, &f->since_ms);
    p->in.is_broken |= !is_partition_path(f->path);

    wire_pass_count(p, &f->part_count);
    if (a) f->parts = ARENA_NEW(a, part, f->part_count);
    for (int i = 0; i < f->part_count; i++) {
        wire_pass_int(p, &f->parts[i].stamp);
        wire_pass_int(p, &f->parts[i].size);
        wire_pass_flag(p, &f->parts[i].is_open);
        p->in.is_broken |= f->parts[i].size < 0;
    }
    wire_pass_count(p, &f->old_part_count);
    if (a) f->old_parts = ARENA_NEW(a, old_part, f->old_part_count);
    for (int i = 0; i < f->old_part_count; i++) {
        wire_pass_name(p, a, &f->old_parts[i].name);
        wire_pass_int(p, &f->old_parts[i].modified_nanos);
        p->in.is_broken |= !is_plain_name(f->old_parts[i].name);
    }
}

/* `a` is NULL for writing. */
static void pass_manifest(wire_pass *p, arena *a, manifest *m)
{
    wire_pass_name(p, a, &m->root.path);
    wire_pass_int(p, &m->root.depth);
    wire_pass_flag(p, &m->is_held);
    wire_pass_int(p, &m->last_stamp);
    wire_pass_name(p, a, &m->success_name);
    wire_pass_count(p, &m->folder_count);
    if (a) m->folders = ARENA_NEW(a, staged_folder, m->folder_count);
    for (int i = 0; i < m->folder_count; i++) pass_folder(p, a, &m->folders[i]);
}

void manifest_write(const manifest *m, buffer *out)
{
    manifest copy = *m;
    pass_manifest(&(wire_pass){.out = out}, NULL, &copy);
}

weir_status manifest_read(arena *a, str saved, uint64_t job_id, manifest *out, weir_error *err)
{
    wire_pass p = {.in.rest = saved};
    *out = (manifest){.root.job_id = job_id};
    pass_manifest(&p, a, out);
    const char *root = out->root.shown = out->root.path;
    if (p.in.is_broken || p.in.rest.size || *root != '/' || strlen(root) > MOST_ROOT_BYTES ||
        out->last_stamp == INT64_MAX || !is_plain_name(out->success_name))
        return fail(err, WEIR_BAD_DATA, "the checkpoint's list of part files is damaged");
    return WEIR_OK;
}

weir_status manifest_find_old_parts(arena *a, const output_root *root, staged_folder *f,
                                    weir_error *err)
{
    file_name name;
    folder_listing found;
    name_file(root, f->path, "", &name);
    TRY(folder_list(a, name.path, PART_PREFIX, &found, err));
    for (int i = 0; i < found.count; i++) {
        int64_t stamp;
        struct stat status;
        name_file(root, f->path, found.names[i], &name);
        if (is_own_part(root, found.names[i], false, &stamp) || lstat(name.path, &status) != 0 ||
            S_ISDIR(status.st_mode))
            continue;
        ARENA_PUSH(a, f->old_parts, f->old_part_count,
                   (old_part){found.names[i], file_stamp_of(&status).modified_nanos});
    }
    return WEIR_OK;
}

/* ---- Syncing ---- */

/* Linux reports a failed write-back that nobody has been told of to a new descriptor too. */
static weir_status sync_parts(const manifest *m, bool only_begins, weir_error *err)
{
    for (const staged_folder *f = m->folders; f < m->folders + m->folder_count; f++) {
        for (int i = 0; i < f->part_count; i++) {
            if (!f->parts[i].needs_sync) continue;
            file_name hidden;
            name_part(&m->root, f->path, f->parts[i].stamp, true, &hidden);
            int fd = open(hidden.path, O_WRONLY | O_CLOEXEC);
            if (fd < 0) return fail_errno(err, "cannot sync %s", hidden.shown);
            if (only_begins) sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
            weir_status status = only_begins ? WEIR_OK : file_sync(fd, hidden.shown, err);
            close(fd);
            TRY(status);
        }
    }
    return WEIR_OK;
}

static weir_status sync_folder(const output_root *root, str folder, weir_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.*s", root->path, STR_ARG(folder));
    return folder_sync(path, err);
}

static bool has_new_entry(const staged_folder *f)
{
    for (int i = 0; i < f->part_count; i++)
        if (f->parts[i].needs_entry) return true;
    return false;
}

weir_status manifest_sync(const manifest *m, weir_error *err)
{
    /* With all the files on their way to the disk, most have nothing left to wait for. */
    if (m->folder_count > 1) TRY(sync_parts(m, true, err));
    TRY(sync_parts(m, false, err));
    const char *last = NULL;
    for (const staged_folder *f = m->folders; f < m->folders + m->folder_count; f++) {
        if (!has_new_entry(f)) continue;
        /* The folders above it may be new too. */
        for (size_t size = 0; size == 0 || f->path[size - 1]; size++) {
            bool is_done = last && strncmp(last, f->path, size) == 0;
            if ((!size || f->path[size - 1] == '/') && !is_done)
                TRY(sync_folder(&m->root, (str){f->path, size}, err));
        }
        last = f->path;
    }
    return WEIR_OK;
}

/* ---- Publishing ---- */

typedef weir_status folder_action(const manifest *m, const staged_folder *f, weir_error *err);

static bool has_closed_part(const staged_folder *f)
{
    return f->part_count && !f->parts[0].is_open;
}

static weir_status rename_parts(const manifest *m, const staged_folder *f, weir_error *err)
{
    for (int i = 0; i < f->part_count && !f->parts[i].is_open; i++) {
        file_name hidden, visible;
        name_part(&m->root, f->path, f->parts[i].stamp, true, &hidden);
        name_part(&m->root, f->path, f->parts[i].stamp, false, &visible);
        if (rename(hidden.path, visible.path) != 0)
            return fail_errno(err, "cannot publish %s", visible.shown);
    }
    return WEIR_OK;
}

static weir_status remove_old_parts(const manifest *m, const staged_folder *f, weir_error *err)
{
    for (int i = 0; i < f->old_part_count; i++) {
        file_name old;
        struct stat status;
        name_file(&m->root, f->path, f->old_parts[i].name, &old);
        if (lstat(old.path, &status) == 0 &&
            file_stamp_of(&status).modified_nanos == f->old_parts[i].modified_nanos)
            TRY(file_remove(old.path, err));
    }
    return WEIR_OK;
}

static bool has_old_part(const staged_folder *f)
{
    return f->old_part_count;
}

static bool gets_success(const staged_folder *f)
{
    return f->gets_success;
}

static weir_status write_success(const manifest *m, const staged_folder *f, weir_error *err)
{
    file_name name;
    name_file(&m->root, f->path, m->success_name, &name);
    int fd = open(name.path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (fd < 0 && errno == ENOENT) return WEIR_OK; /* the partition has been taken away */
    return fd >= 0 && close(fd) == 0 ? WEIR_OK : fail_errno(err, "cannot write %s", name.shown);
}

/* Acts on the chosen folders, and then syncs those that are still there. */
static weir_status change_folders(const manifest *m, bool (*is_chosen)(const staged_folder *f),
                                  folder_action *act, weir_error *err)
{
    const staged_folder *end = m->folders + m->folder_count;
    for (const staged_folder *f = m->folders; act && f < end; f++)
        if (is_chosen(f)) TRY(act(m, f, err));
    for (const staged_folder *f = m->folders; f < end; f++) {
        if (!is_chosen(f)) continue;
        file_name folder;
        name_file(&m->root, f->path, "", &folder);
        if (folder_sync(folder.path, err) != WEIR_OK && access(folder.path, F_OK) == 0)
            return err->code;
    }
    return WEIR_OK;
}

weir_status manifest_publish(const manifest *m, weir_error *err)
{
    if (m->is_held) return WEIR_OK;
    TRY(change_folders(m, has_closed_part, rename_parts, err));
    TRY(change_folders(m, has_old_part, remove_old_parts, err));
    return change_folders(m, gets_success, write_success, err);
}

/* ---- Recovering ---- */

static int compare_folder_paths(const void *path, const void *folder)
{
    return strcmp(path, ((const staged_folder *)folder)->path);
}

static bool is_listed(const manifest *m, const char *folder, int64_t stamp)
{
    const staged_folder *f =
        bsearch(folder, m->folders, (size_t)m->folder_count, sizeof *f, compare_folder_paths);
    for (int i = 0; f && i < f->part_count; i++)
        if (f->parts[i].stamp == stamp) return true;
    return false;
}

static weir_status discard_unlisted(arena *a, const manifest *m, const char *folder, int64_t depth,
                                    weir_error *err)
{
    arena_mark mark = arena_save(a);
    folder_listing found;
    const char *path = arena_printf(a, "%s/%s", m->root.path, folder);
    if (access(path, R_OK) != 0) return WEIR_OK; /* a file, or another user's */
    TRY(folder_list(a, path, depth > 0 ? "" : "." PART_PREFIX, &found, err));
    for (int i = 0; i < found.count; i++) {
        const char *name = found.names[i];
        int64_t stamp;
        if (depth > 0 && strchr(name, '='))
            TRY(discard_unlisted(a, m, arena_printf(a, "%s%s/", folder, name), depth - 1, err));
        if (depth <= 0 && is_own_part(&m->root, name, true, &stamp) && !is_listed(m, folder, stamp))
            discard_part(&m->root, folder, stamp);
    }
    arena_rewind(a, mark);
    return WEIR_OK;
}

static weir_status cut_back(const file_name *hidden, int64_t size, weir_error *err)
{
    int fd = open(hidden->path, O_WRONLY | O_CLOEXEC);
    weir_status status = fd >= 0 && ftruncate(fd, size) == 0
                             ? file_sync(fd, hidden->shown, err)
                             : fail_errno(err, "cannot write %s", hidden->shown);
    if (fd >= 0) close(fd);
    return status;
}

/* A part that is no longer staged has been published, and then the user may have taken it away. */
static weir_status find_part(const manifest *m, const staged_folder *f, const part *p,
                             bool may_be_gone, bool *is_staged, weir_error *err)
{
    file_name hidden, visible;
    name_part(&m->root, f->path, p->stamp, true, &hidden);
    name_part(&m->root, f->path, p->stamp, false, &visible);
    struct stat status;
    *is_staged = stat(hidden.path, &status) == 0;
    if (!*is_staged && errno != ENOENT && errno != ENOTDIR)
        return fail_errno(err, "cannot read %s", hidden.shown);
    if (*is_staged && status.st_size > p->size) return cut_back(&hidden, p->size, err);
    if (*is_staged ? status.st_size == p->size : may_be_gone || access(visible.path, F_OK) == 0)
        return WEIR_OK;
    return fail(err, WEIR_IO,
                "%s held rows of the checkpoint, and is %s; put it back, or remove it and start "
                "again with --fresh",
                hidden.shown, *is_staged ? "cut short" : "gone");
}

static weir_status keep_staged_parts(manifest *m, bool is_retiring, weir_error *err)
{
    /* They may have been renamed by a job that was killed before it could sync that. */
    TRY(change_folders(m, has_closed_part, NULL, err));
    for (staged_folder *f = m->folders; f < m->folders + m->folder_count; f++) {
        int kept = 0;
        for (int i = 0; i < f->part_count; i++) {
            part p = f->parts[i];
            bool is_staged, may_be_gone = is_retiring || (!m->is_held && !p.is_open);
            TRY(find_part(m, f, &p, may_be_gone, &is_staged, err));
            if (is_staged) f->parts[kept++] = p;
        }
        f->part_count = kept;
    }
    return WEIR_OK;
}

static void close_parts(manifest *m)
{
    for (staged_folder *f = m->folders; f < m->folders + m->folder_count; f++)
        if (f->part_count) f->parts[f->part_count - 1].is_open = false;
}

weir_status manifest_recover(arena *a, manifest *m, weir_error *err)
{
    TRY(keep_staged_parts(m, false, err));
    TRY(discard_unlisted(a, m, "", m->root.depth, err));
    TRY(manifest_publish(m, err));
    for (staged_folder *f = m->folders; !m->is_held && f < m->folders + m->folder_count; f++)
        for (; has_closed_part(f); f->part_count--) f->parts++;
    /* The next checkpoint publishes these. Until then, one that is missing has been lost. */
    close_parts(m);
    return WEIR_OK;
}

weir_status manifest_retire(arena *a, uint64_t job_id, str saved, weir_error *err)
{
    manifest m;
    TRY(manifest_read(a, saved, job_id, &m, err));
    if (m.is_held) m.folder_count = 0;
    TRY(keep_staged_parts(&m, true, err));
    TRY(discard_unlisted(a, &m, "", m.root.depth, err));
    close_parts(&m);
    return manifest_publish(&m, err);
}
