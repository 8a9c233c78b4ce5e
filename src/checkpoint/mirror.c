/* A commit is removed only once there is a later one. That frees its number, so a process that has
 * made a commit also looks whether there is a later one, before it acts on its own. */
#include "checkpoint/mirror.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "checkpoint/inventory.h"
#include "checkpoint/working_folder.h"

#define COMMIT "commit-"
#define DATA "data-"
/* A running job may remove what is about to be fetched. */
#define MOST_FETCHES 10

struct mirror {
    storage_folder *remote;
    const char *location, *folder;
    int64_t number; /* of the commit that was read or made last */
    buffer pieces;  /* of piece; those of a file are in order */
    bool has_changed, is_claimed;
    arena scratch;
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_PIECE(p, m)                           \
    for (piece *p = BUFFER_ITEMS(&(m)->pieces, piece); \
         p && (char *)p < (m)->pieces.data + (m)->pieces.size; p++)
/* NOLINTEND(bugprone-macro-parentheses) */

weir_status mirror_open(arena *a, const char *location, const settings *chosen, mirror **out,
                        weir_error *err)
{
    mirror *m = ARENA_NEW(a, mirror, 1);
    buffer_init_in(&m->pieces, a);
    arena_adopt(a, &m->scratch);
    TRY(storage_open(a, location, &chosen->storage, &m->remote, err));
    m->location = storage_location(m->remote);
    TRY(working_folder_make(a, *chosen->spill_folder ? chosen->spill_folder : P_tmpdir, &m->folder,
                            err));
    *out = m;
    return WEIR_OK;
}

const char *mirror_folder(const mirror *m)
{
    return m->folder;
}

storage_folder *mirror_storage(const mirror *m)
{
    return m->remote;
}

static const char *local_path(mirror *m, const char *name)
{
    return arena_printf(&m->scratch, "%s/%s", m->folder, name);
}

static const char *commit_name(mirror *m, int64_t number)
{
    return arena_printf(&m->scratch, COMMIT "%" PRId64, number);
}

/* N, in a name that is the stem, then N, then `ending` or nothing if that is NUL. Otherwise 0. */
static int64_t number_in(const char *name, const char *stem, char ending)
{
    if (!str_starts_with(str_of(name), str_of(stem))) return 0;
    char *rest;
    int64_t number = strtoll(name + strlen(stem), &rest, 10);
    return number > 0 && number < INT64_MAX && *rest == ending ? number : 0;
}

static int64_t newest_in(folder_listing found)
{
    int64_t newest = 0;
    for (int i = 0; i < found.count; i++)
        newest = MAX(newest, number_in(found.names[i], COMMIT, 0));
    return newest;
}

static weir_status find_newest(mirror *m, int64_t *number, weir_error *err)
{
    folder_listing found;
    TRY(storage_list(m->remote, &m->scratch, COMMIT, &found, err));
    *number = newest_in(found);
    return WEIR_OK;
}

/* ---- Committing ---- */

static bool holds(const mirror *m, const char *object)
{
    FOR_EACH_PIECE (p, m)
        if (strcmp(p->object, object) == 0) return true;
    return false;
}

/* No later commit can name what was uploaded for this one or before it, and is not in it. */
static bool is_needless(const mirror *m, const char *name)
{
    bool is_partial = *name == '.';
    int64_t commit = number_in(name + is_partial, COMMIT, is_partial ? '.' : '\0');
    int64_t data = number_in(name + is_partial, DATA, '-');
    bool is_ours = commit || (data && strspn(strrchr(name, '-') + 1, "0123456789abcdef") == 16);
    return is_ours && commit < m->number + is_partial && data <= m->number && !holds(m, name);
}

static weir_status remove_needless(mirror *m, folder_listing found, weir_error *err)
{
    for (int i = 0; i < found.count; i++)
        if (is_needless(m, found.names[i])) TRY(storage_remove(m->remote, found.names[i], err));
    return WEIR_OK;
}

static weir_status create_next(mirror *m, bool *is_created, weir_error *err)
{
    buffer *text = buffer_new_in(&m->scratch);
    inventory_write(&m->pieces, text);
    return storage_create(m->remote, commit_name(m, m->number + 1), buffer_str(text), is_created,
                          err);
}

static weir_status try_commit(mirror *m, bool *is_made, weir_error *err)
{
    TRY(create_next(m, is_made, err));
    if (!*is_made) return WEIR_OK;
    bool is_made_twice = false;
    if (!m->is_claimed) TRY(create_next(m, &is_made_twice, err));
    folder_listing found;
    TRY(storage_list(m->remote, &m->scratch, "", &found, err));
    *is_made = newest_in(found) <= m->number + 1;
    if (!*is_made) return WEIR_OK;
    if (is_made_twice) {
        return refuse(err, NO_PLACE,
                      "the server of %s ignores conditional writes (If-None-Match), without which "
                      "two copies of a job could both commit",
                      m->location);
    }
    m->number++;
    m->has_changed = false;
    TRY(remove_needless(m, found, err));
    if (m->is_claimed) return WEIR_OK;
    m->is_claimed = true;
    TRY(storage_list(m->remote, &m->scratch, ".", &found, err));
    return remove_needless(m, found, err);
}

static weir_status refuse_busy(const mirror *m, weir_error *err)
{
    return refuse(err, NO_PLACE, "another copy of this job is running: it is writing to %s",
                  m->location);
}

weir_status mirror_claim(mirror *m, weir_error *err)
{
    if (!m || m->is_claimed) return WEIR_OK;
    bool is_made;
    TRY(try_commit(m, &is_made, err));
    return is_made ? WEIR_OK : refuse_busy(m, err);
}

static void remove_emptied(mirror *m)
{
    piece *kept = BUFFER_ITEMS(&m->pieces, piece);
    FOR_EACH_PIECE (p, m)
        if (*p->file) *kept++ = *p;
    m->has_changed |= (size_t)((char *)kept - m->pieces.data) != m->pieces.size;
    buffer_commit(&m->pieces, (char *)kept);
}

weir_status mirror_commit(mirror *m, weir_error *err)
{
    if (!m) return WEIR_OK;
    arena_deinit(&m->scratch);
    FOR_EACH_PIECE (p, m) {
        const char *path = local_path(m, p->file);
        if (access(path, F_OK) == 0) continue;
        /* A cleaner of temporary files may have taken the whole folder. */
        if (errno != ENOENT || access(m->folder, F_OK) != 0)
            return fail_errno(err, "cannot read %s", path);
        *p->file = '\0';
    }
    remove_emptied(m);
    bool is_made = true;
    if (m->has_changed) TRY(try_commit(m, &is_made, err));
    if (is_made) return WEIR_OK;
    return fail(err, WEIR_IO, "another copy of this job has taken over %s", m->location);
}

weir_status mirror_clear(mirror *m, weir_error *err)
{
    if (!m) return WEIR_OK;
    m->has_changed |= m->pieces.size > 0;
    m->pieces.size = 0;
    return mirror_commit(m, err);
}

/* ---- Uploading ---- */

weir_status mirror_add(mirror *m, const char *path, int64_t start, int64_t end, weir_error *err)
{
    if (!m) return WEIR_OK;
    int64_t kept_bytes = 0;
    FOR_EACH_PIECE (p, m) {
        if (strcmp(p->file, basename(path)) != 0) continue;
        if (kept_bytes + p->size <= start) {
            kept_bytes += p->size;
        } else {
            *p->file = '\0';
            start = -1;
        }
    }
    remove_emptied(m);
    if (kept_bytes == end) return WEIR_OK;
    piece added = {.size = end - kept_bytes};
    snprintf(added.file, sizeof added.file, "%s", basename(path));
    snprintf(added.object, sizeof added.object, DATA "%" PRId64 "-%08x%08x", m->number + 1,
             arc4random(), arc4random());
    TRY(storage_put_stretch(m->remote, added.object, path, kept_bytes, added.size, err));
    *BUFFER_PUSH(&m->pieces, piece) = added;
    m->has_changed = true;
    return WEIR_OK;
}

weir_status mirror_add_whole(mirror *m, const char *path, weir_error *err)
{
    if (!m) return WEIR_OK;
    struct stat status;
    if (stat(path, &status) != 0) return fail_errno(err, "cannot read %s", path);
    return mirror_add(m, path, 0, status.st_size, err);
}

void mirror_rename(mirror *m, const char *from, const char *to)
{
    if (!m) return;
    FOR_EACH_PIECE (p, m)
        if (strcmp(p->file, basename(to)) == 0) return;
    FOR_EACH_PIECE (p, m) {
        if (strcmp(p->file, basename(from)) != 0) continue;
        snprintf(p->file, sizeof p->file, "%s", basename(to));
        m->has_changed = true;
    }
}

/* ---- Fetching ---- */

static weir_status fail_as_damaged(const mirror *m, const char *name, const char *how,
                                   weir_error *err)
{
    return fail(err, WEIR_BAD_DATA, "%s/%s is %s", m->location, name, how);
}

/* SeaweedFS can make an empty object of an upload whose sender dies. Such a commit was never acted
 * on, or the one before it would have been removed, so that one stands. */
static weir_status read_inventory(mirror *m, weir_error *err)
{
    str text = STR("");
    const char *name = NULL;
    for (int64_t number = m->number; text.data && !text.size; number--) {
        if (!number) return WEIR_OK;
        name = commit_name(m, number);
        TRY(storage_read(m->remote, &m->scratch, name, &text, err));
    }
    if (text.data && inventory_read(text, &m->pieces)) return WEIR_OK;
    m->pieces.size = 0;
    return fail_as_damaged(m, name, text.data ? "corrupt" : "missing", err);
}

static int64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static weir_status download(mirror *m, const piece *p, weir_error *err)
{
    const char *path = local_path(m, p->file);
    int64_t expected = size_of(path) + p->size;
    bool is_found;
    TRY(storage_get_more(m->remote, p->object, path, &is_found, err));
    if (is_found && size_of(path) == expected) return WEIR_OK;
    const char *name = arena_printf(&m->scratch, "%s, which holds %s,", p->object, p->file);
    return fail_as_damaged(m, name, is_found ? "of the wrong size" : "missing", err);
}

static weir_status forget_file(mirror *m, const char *name, weir_error *err)
{
    const char *path = local_path(m, name);
    FOR_EACH_PIECE (p, m)
        if (strcmp(p->file, basename(path)) == 0) *p->file = '\0';
    return file_remove(path, err);
}

/* Damage is forgiven only if it is not the work of a job that has gone on since. */
static weir_status judge(mirror *m, weir_status status, int flags, bool *is_stale, weir_error *err)
{
    if (status != WEIR_BAD_DATA) return status;
    int64_t newest;
    TRY(find_newest(m, &newest, err));
    *is_stale = newest > m->number;
    return *is_stale || (flags & FETCH_FORGIVES) ? WEIR_OK : status;
}

static weir_status try_fetch(mirror *m, int flags, bool *is_stale, weir_error *err)
{
    FOR_EACH_PIECE (p, m)
        if (*p->file) TRY(forget_file(m, p->file, err));
    m->pieces.size = 0;
    m->is_claimed = false;
    TRY(find_newest(m, &m->number, err));
    if (m->number) TRY(judge(m, read_inventory(m, err), flags, is_stale, err));
    if (!*is_stale && (flags & FETCH_SEIZES)) {
        bool is_made;
        TRY(try_commit(m, &is_made, err));
        *is_stale = !is_made;
    }
    FOR_EACH_PIECE (p, m) {
        if (*is_stale || !*p->file) continue;
        weir_status status = download(m, p, err);
        TRY(judge(m, status, flags, is_stale, err));
        if (status != WEIR_OK) TRY(forget_file(m, p->file, err));
    }
    remove_emptied(m);
    return WEIR_OK;
}

weir_status mirror_fetch(mirror *m, int flags, weir_error *err)
{
    for (int i = 0; i < MOST_FETCHES; i++) {
        bool is_stale = false;
        TRY(try_fetch(m, flags, &is_stale, err));
        if (!is_stale) return WEIR_OK;
    }
    return refuse_busy(m, err);
}

weir_status mirror_fetch_any(arena *a, const char *location, const settings *chosen, mirror **out,
                             const char **path, weir_error *err)
{
    TRY(mirror_open(a, location, chosen, out, err));
    *path = (*out)->folder;
    TRY(mirror_fetch(*out, 0, err));
    location = (*out)->location;
    const char *name = basename(location);
    if ((*out)->number || name == strstr(location, "://") + strlen("://")) return WEIR_OK;

    mirror *parent;
    TRY(mirror_open(a, arena_cstring(a, (str){location, (size_t)(name - location)}), chosen,
                    &parent, err));
    const char *file = arena_printf(a, "%s/%s", parent->folder, name);
    folder_listing found;
    TRY(storage_list(parent->remote, a, name, &found, err));
    bool is_found = found.count && strcmp(found.names[0], name) == 0;
    if (is_found) TRY(storage_get(parent->remote, name, file, &is_found, err));
    if (!is_found && number_in(name, "checkpoint-", '\0')) TRY(mirror_fetch(parent, 0, err));
    if (!size_of(file)) return WEIR_OK;
    *out = parent;
    *path = file;
    return WEIR_OK;
}

/* ---- Messages ---- */

const char *mirror_shown(const mirror *m, arena *a, const char *text)
{
    const char *found = m ? strstr(text, m->folder) : NULL;
    if (!found) return text;
    return arena_printf(a, "%.*s%s%s", (int)(found - text), text, m->location,
                        mirror_shown(m, a, found + strlen(m->folder)));
}

void mirror_explain(const mirror *m, weir_error *err)
{
    if (!m || (err->code != WEIR_INVALID && err->code != WEIR_BAD_DATA)) return;
    weir_error cause = *err;
    *err->message = '\0';
    const char *rest = cause.message;
    for (const char *found; (found = strstr(rest, m->folder)); rest = found + strlen(m->folder))
        error_append(err, "%.*s%s", (int)(found - rest), rest, m->location);
    error_append(err, "%s", rest);
}
