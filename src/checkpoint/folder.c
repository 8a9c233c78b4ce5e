/* Every change to the folder is one that a crash may interrupt anywhere. */
#include "checkpoint/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "connectors/connector.h"

#define STEM "checkpoint"
#define PENDING "pending-"
#define ID_DIGITS 16

static const char *entry_path(arena *a, const char *folder, const char *name)
{
    return arena_printf(a, "%s/%s", folder, name);
}

const char *state_folder_path(arena *a, const char *folder, const char *stem, int64_t number)
{
    return arena_printf(a, "%s/%s-%" PRId64, folder, stem, number);
}

weir_status state_folder_lock(arena *a, const char *folder, weir_error *err)
{
    /* State holds users' data. */
    TRY(folder_make(a, folder, 0700, err));
    int fd;
    const char *path = entry_path(a, folder, "lock");
    TRY(file_open_in(a, path, O_RDWR | O_CREAT, &fd, err));
    struct stat status;
    bool is_locked = flock(fd, LOCK_EX | LOCK_NB) == 0;
    if (!is_locked && errno != EWOULDBLOCK) return fail_errno(err, "cannot lock %s", path);
    /* A job that has just finished may have removed the file. */
    if (!is_locked || (fstat(fd, &status) == 0 && status.st_nlink == 0))
        return refuse(err, NO_PLACE, "another copy of this job is running: it holds the lock %s",
                      path);
    /* A commit that was seen but not synced must not be lost after it has been acted on. */
    return folder_sync(folder, err);
}

weir_status state_folder_numbers(arena *a, const char *folder, int64_t **numbers, int *count,
                                 weir_error *err)
{
    folder_listing found;
    TRY(folder_list(a, folder, STEM "-", &found, err));
    *numbers = ARENA_ARRAY(a, int64_t, found.count);
    *count = 0;
    for (int i = 0; i < found.count; i++) {
        char *rest;
        int64_t number = strtoll(found.names[i] + strlen(STEM "-"), &rest, 10);
        if (number > 0 && !*rest) (*numbers)[(*count)++] = number;
    }
    return WEIR_OK;
}

weir_status state_folder_newest(arena *a, const char *folder, int64_t *number, weir_error *err)
{
    int64_t *numbers;
    int count;
    TRY(state_folder_numbers(a, folder, &numbers, &count, err));
    *number = count ? numbers[count - 1] : 0;
    return WEIR_OK;
}

const char *state_folder_pending_path(arena *a, const char *folder, int64_t number,
                                      int64_t chain_id)
{
    return arena_printf(a, "%s/" PENDING "%" PRId64 "-%016" PRIx64, folder, number,
                        (uint64_t)chain_id);
}

weir_status state_folder_begin(arena *a, const char *folder, const summary *pending,
                               snapshot_file *out, weir_error *err)
{
    out->name = pending ? state_folder_pending_path(a, folder, pending->number, pending->chain_id)
                        : entry_path(a, folder, "writing");
    return file_open_in(a, out->name, O_WRONLY | O_CREAT | O_TRUNC, &out->fd, err);
}

static weir_status rename_durably(const char *folder, const char *from, const char *to,
                                  weir_error *err)
{
    if (rename(from, to) != 0) return fail_errno(err, "cannot rename %s to %s", from, to);
    return folder_sync(folder, err);
}

weir_status state_folder_commit(arena *a, const char *folder, snapshot_file file, int64_t number,
                                weir_error *err)
{
    return rename_durably(folder, file.name, state_folder_path(a, folder, STEM, number), err);
}

/* One with a later number may be that of a job which has taken over from this one. */
static weir_status remove_pending_up_to(arena *a, const char *folder, int64_t number,
                                        weir_error *err)
{
    folder_listing found;
    TRY(folder_list(a, folder, PENDING, &found, err));
    for (int i = 0; i < found.count; i++)
        if (strtoll(found.names[i] + strlen(PENDING), NULL, 10) <= number)
            TRY(file_remove(entry_path(a, folder, found.names[i]), err));
    return WEIR_OK;
}

weir_status state_folder_settle(arena *a, const char *folder, int64_t number, int64_t chain_id,
                                weir_error *err)
{
    int64_t newest;
    TRY(state_folder_newest(a, folder, &newest, err));
    snapshot_file file = {.name = state_folder_pending_path(a, folder, number, chain_id)};
    if (number > newest && access(file.name, F_OK) == 0)
        TRY(state_folder_commit(a, folder, file, number, err));
    return remove_pending_up_to(a, folder, number, err);
}

weir_status state_folder_job_id(arena *a, const char *folder, uint64_t *out, weir_error *err)
{
    const char *path = entry_path(a, folder, "id"), *partial = entry_path(a, folder, "writing");
    int fd;
    if (access(path, F_OK) == 0) {
        char digits[ID_DIGITS + 1] = "";
        TRY(file_open_in(a, path, O_RDONLY, &fd, err));
        TRY(file_read_exactly(fd, digits, ID_DIGITS, 0, path, err));
        *out = strtoull(digits, NULL, 16);
        return WEIR_OK;
    }
    arc4random_buf(out, sizeof *out);
    TRY(file_open_in(a, partial, O_WRONLY | O_CREAT | O_TRUNC, &fd, err));
    TRY(file_write(fd, str_of(arena_printf(a, "%016" PRIx64 "\n", *out)), partial, err));
    TRY(file_sync(fd, partial, err));
    return rename_durably(folder, partial, path, err);
}

const char *savepoint_name(arena *a, const summary *s)
{
    return arena_printf(a, "savepoint-%08" PRIx32 "-%" PRId64, (uint32_t)s->chain_id, s->number);
}

static weir_status remove_below(arena *a, const char *folder, int64_t limit, weir_error *err)
{
    int64_t *numbers;
    int count;
    TRY(state_folder_numbers(a, folder, &numbers, &count, err));
    for (int i = 0; i < count && numbers[i] < limit; i++)
        TRY(file_remove(state_folder_path(a, folder, STEM, numbers[i]), err));
    return WEIR_OK;
}

weir_status state_folder_prune(arena *a, const char *folder, int64_t retained_count,
                               weir_error *err)
{
    int64_t *numbers;
    int count;
    TRY(state_folder_numbers(a, folder, &numbers, &count, err));
    if (count) TRY(remove_pending_up_to(a, folder, numbers[count - 1], err));
    if (count <= retained_count) return WEIR_OK;
    checkpoint_file *oldest;
    const char *path = state_folder_path(a, folder, STEM, numbers[count - retained_count]);
    /* If what it needs cannot be told, everything stays until it is no longer retained. */
    if (checkpoint_file_open(a, path, &oldest, &(weir_error){0}) != WEIR_OK) return WEIR_OK;
    return remove_below(a, folder, oldest->summary.base_number, err);
}

weir_status state_folder_sweep(arena *a, const char *folder, const uint64_t *sink_ids, int count,
                               weir_error *err)
{
    folder_listing found;
    TRY(folder_list(a, folder, SINK_FILE_PREFIX, &found, err));
    for (int i = 0; i < found.count; i++) {
        const char *digits = found.names[i] + strlen(SINK_FILE_PREFIX);
        char *end;
        uint64_t id = strtoull(digits, &end, 16);
        bool is_kept = end != digits + 16 || *end != '-';
        for (int k = 0; k < count; k++) is_kept |= id == sink_ids[k];
        if (!is_kept) TRY(file_remove(entry_path(a, folder, found.names[i]), err));
    }
    return WEIR_OK;
}

weir_status state_folder_forget(arena *a, const char *folder, weir_error *err)
{
    checkpoint_chain last;
    TRY(checkpoint_chain_open(a, folder, &last, err));
    /* An older checkpoint must never be left as the newest. */
    TRY(state_folder_prune(a, folder, 1, err));
    TRY(folder_sync(folder, err));
    TRY(remove_below(a, folder, INT64_MAX, err));
    TRY(remove_pending_up_to(a, folder, INT64_MAX, err));
    TRY(file_remove(entry_path(a, folder, "id"), err));
    TRY(state_folder_sweep(a, folder, NULL, 0, err));
    TRY(file_remove(entry_path(a, folder, "lock"), err));
    rmdir(folder);
    if (!last.count) return WEIR_OK;
    const summary *s = &checkpoint_chain_newest(last)->summary;
    for (const saved_sink *old = s->sinks; old < s->sinks + s->sink_count; old++) {
        sink_env env = {a, .job_id = (uint64_t)old->id, .saved = old->state};
        TRY(connector_retire_sink(old->connector, &env, err));
    }
    return WEIR_OK;
}

static weir_status open_ancestors(arena *a, const char *folder, checkpoint_file *newest,
                                  checkpoint_chain *out, weir_error *err)
{
    const summary *last = &newest->summary;
    for (int64_t number = last->base_number; number < last->number; number++) {
        const char *path = state_folder_path(a, folder, STEM, number);
        checkpoint_file *f = NULL;
        if (access(path, F_OK) == 0) TRY(checkpoint_file_open(a, path, &f, err));
        if (!f || f->summary.number != number || f->summary.chain_id != last->chain_id ||
            f->summary.part_count != last->part_count) {
            return fail(err, WEIR_BAD_DATA, "%s is incomplete: it builds on %s, which is %s",
                        newest->file.name, path, f ? "some other checkpoint" : "missing");
        }
        ARENA_PUSH(a, out->files, out->count, f);
    }
    ARENA_PUSH(a, out->files, out->count, newest);
    return WEIR_OK;
}

weir_status checkpoint_chain_open(arena *a, const char *path, checkpoint_chain *out,
                                  weir_error *err)
{
    *out = (checkpoint_chain){0};
    const char *folder = path;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        folder = path_parent(a, path);
    } else {
        int64_t number;
        TRY(state_folder_newest(a, folder, &number, err));
        if (!number) return WEIR_OK;
        path = state_folder_path(a, folder, STEM, number);
    }
    checkpoint_file *newest;
    TRY(checkpoint_file_open(a, path, &newest, err));
    return open_ancestors(a, folder, newest, out, err);
}
