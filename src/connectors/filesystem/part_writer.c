/* Rows gather in memory by folder, so that a file is opened for many of them at a time. */
#include "connectors/filesystem/part_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

#define LEAST_WRITE_BYTES ((size_t)48 << 10)
#define MOST_HELD_BYTES ((size_t)64 << 20)
#define BUDGET_PER_HELD_BYTE 16
#define FIRST_INDEX_SLOTS 64
#define MICROS_PER_MS 1000

/* ---- Buckets ---- */

static void bucket_free(part_writer *w, bucket *b)
{
    w->held_bytes -= b->pending.capacity;
    buffer_deinit(&b->parts);
    buffer_deinit(&b->pending);
    memory_free(w->buckets.budget, b, sizeof *b + b->path_size + 1);
}

static bucket **slot_of(const part_writer *w, str path)
{
    bucket **slots = BUFFER_ITEMS(&w->index, bucket *);
    size_t mask = BUFFER_COUNT(&w->index, bucket *) - 1,
           at = XXH3_64bits(path.data, path.size) & mask;
    while (slots[at] && !str_equal((str){slots[at]->path, slots[at]->path_size}, path))
        at = (at + 1) & mask;
    return &slots[at];
}

static void rebuild_index(part_writer *w)
{
    size_t count, slot_count = FIRST_INDEX_SLOTS;
    bucket **all = part_writer_buckets(w, &count);
    while (slot_count < 3 * count) slot_count *= 2;
    w->index.size = 0;
    memset(buffer_extend(&w->index, slot_count * sizeof(bucket *)), 0,
           slot_count * sizeof(bucket *));
    for (size_t i = 0; i < count; i++) *slot_of(w, (str){all[i]->path, all[i]->path_size}) = all[i];
}

bucket *part_writer_find(part_writer *w, str path)
{
    bucket **slot = slot_of(w, path);
    if (LIKELY(*slot)) return *slot;
    memory *budget = w->buckets.budget;
    buffer_reserve(&w->buckets, sizeof(bucket *));
    bucket *b = memory_alloc_zeroed(budget, sizeof *b + path.size + 1);
    *BUFFER_PUSH(&w->buckets, bucket *) = *slot = b;
    b->parts.budget = b->pending.budget = budget;
    b->since_ms = wall_clock_now_ms(w->clock);
    b->path_size = path.size;
    memcpy(b->path, path.data, path.size);
    if (2 * w->buckets.size > w->index.size) rebuild_index(w);
    return b;
}

void part_writer_prune(part_writer *w)
{
    size_t count, kept = 0;
    bucket **all = part_writer_buckets(w, &count);
    for (size_t i = 0; i < count; i++) {
        if (all[i]->since_ms == BUCKET_DONE)
            bucket_free(w, all[i]);
        else
            all[kept++] = all[i];
    }
    w->buckets.size = kept * sizeof(bucket *);
    if (kept < count) rebuild_index(w);
}

part *bucket_open_part(const bucket *b)
{
    part *last =
        b->parts.size ? BUFFER_ITEMS(&b->parts, part) + BUFFER_COUNT(&b->parts, part) - 1 : NULL;
    return last && last->is_open ? last : NULL;
}

/* ---- Files ---- */

static weir_status close_file(part_writer *w, weir_error *err)
{
    if (!w->opened) return WEIR_OK;
    w->opened = NULL;
    return close(w->fd) == 0 ? WEIR_OK : fail_errno(err, "cannot write %s", w->opened_name.shown);
}

/* Makes the partition's folders above the file. They are synced with its entry. */
static bool make_folders(const part_writer *w, char *path)
{
    bool is_made = true;
    for (char *slash = path + strlen(w->root.path); is_made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        is_made = mkdir(path, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return is_made;
}

static weir_status open_file(part_writer *w, bucket *b, weir_error *err)
{
    TRY(close_file(w, err));
    file_name *name = &w->opened_name;
    name_part(&w->root, b->path, bucket_open_part(b)->stamp, true, name);
    int flags = O_WRONLY | O_CLOEXEC | (b->has_file ? 0 : O_CREAT | O_EXCL);
    w->fd = open(name->path, flags, 0666);
    if (w->fd < 0 && errno == ENOENT && !b->has_file && make_folders(w, name->path))
        w->fd = open(name->path, flags, 0666);
    if (w->fd < 0) return fail_errno(err, "cannot write %s", name->shown);
    w->opened = b;
    b->has_file = true;
    return WEIR_OK;
}

/* `bytes` are the last that were added to the open part. */
static weir_status write_out(part_writer *w, bucket *b, str bytes, weir_error *err)
{
    if (w->opened != b) TRY(open_file(w, b, err));
    b->pending.size = 0;
    int64_t end = bucket_open_part(b)->size, start = end - (int64_t)bytes.size;
    TRY(file_write_at(w->fd, bytes, start, w->opened_name.shown, err));
    file_write_behind(w->fd, start, end);
    return WEIR_OK;
}

static weir_status flush_bucket(part_writer *w, bucket *b, weir_error *err)
{
    return b->pending.size ? write_out(w, b, buffer_str(&b->pending), err) : WEIR_OK;
}

weir_status part_writer_flush(part_writer *w, weir_error *err)
{
    size_t count;
    bucket **all = part_writer_buckets(w, &count);
    for (size_t i = 0; i < count; i++) {
        TRY(flush_bucket(w, all[i], err));
        w->held_bytes -= all[i]->pending.capacity;
        buffer_deinit(&all[i]->pending);
    }
    return close_file(w, err);
}

weir_status part_writer_close(part_writer *w, bucket *b, weir_error *err)
{
    TRY(flush_bucket(w, b, err));
    bucket_open_part(b)->is_open = false;
    return w->opened == b ? close_file(w, err) : WEIR_OK;
}

static part *begin_part(part_writer *w, bucket *b)
{
    w->last_stamp = MAX(w->last_stamp + 1, wall_clock_now_ms(&(wall_clock){0}) * MICROS_PER_MS);
    b->opened_ms = wall_clock_now_ms(w->clock);
    b->has_file = false;
    part *begun = BUFFER_PUSH(&b->parts, part);
    *begun = (part){w->last_stamp, .is_open = true, .needs_entry = true};
    return begun;
}

weir_status part_writer_add(part_writer *w, bucket *b, str rows, weir_error *err)
{
    part *p = bucket_open_part(b);
    if (UNLIKELY(!p)) p = begin_part(w, b);
    p->size += (int64_t)rows.size;
    p->needs_sync = true;
    if (!b->pending.size && (rows.size >= LEAST_WRITE_BYTES || !rows.size)) {
        TRY(write_out(w, b, rows, err));
    } else {
        size_t capacity = b->pending.capacity;
        buffer_append_str(&b->pending, rows);
        w->held_bytes += b->pending.capacity - capacity;
        if (UNLIKELY(b->pending.size >= LEAST_WRITE_BYTES)) TRY(flush_bucket(w, b, err));
    }
    if (UNLIKELY(p->size >= w->most_part_bytes)) TRY(part_writer_close(w, b, err));
    return w->held_bytes > w->most_held_bytes ? part_writer_flush(w, err) : WEIR_OK;
}

/* ---- The writer ---- */

static void writer_free(void *object)
{
    part_writer *w = object;
    if (w->opened) close(w->fd);
    size_t count;
    bucket **all = part_writer_buckets(w, &count);
    for (size_t i = 0; i < count; i++) bucket_free(w, all[i]);
    buffer_deinit(&w->buckets);
    buffer_deinit(&w->index);
}

void part_writer_init(part_writer *w, arena *a)
{
    size_t limit = a->budget->limit_bytes ? a->budget->limit_bytes : SIZE_MAX;
    w->most_held_bytes = MIN(MOST_HELD_BYTES, limit / BUDGET_PER_HELD_BYTE);
    w->buckets.budget = w->index.budget = a->budget;
    arena_defer(a, writer_free, w);
    rebuild_index(w);
}
