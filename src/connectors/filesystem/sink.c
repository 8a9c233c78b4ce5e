/* The filesystem sink: sends each row to its folder's open part, and decides at each checkpoint
 * which parts to close and publish.
 *
 * Where rows must be told apart, to partition them or to roll small files, each is encoded as
 *
 *   | a frame: the two sizes | its folder | the record | */
#include <stdlib.h>
#include <unistd.h>

#include "base/folder.h"
#include "connectors/filesystem/filesystem.h"
#include "connectors/filesystem/part_writer.h"

/* Parts of this size are rolled between writes, and smaller ones between rows. */
#define LEAST_UNFRAMED_PART_BYTES (64 * MIB)

typedef struct frame {
    uint32_t folder_size, record_size;
} frame;

typedef struct folder_plan {
    table_sink base;
    table_format format;
    local_path path;
    bool overwrites;
    rolling_options rolling;
    const partitioning *partitions; /* or NULL */
    const success_rule *success;    /* or NULL */
} folder_plan;

typedef struct folder_sink {
    format_sink base;
    const folder_plan *planned;
    sink_env env;
    part_writer writer;
    bool made_root, has_reported_time;
    arena prepared_memory;
    manifest prepared; /* belongs to `sync` and `commit` */
} folder_sink;

/* ---- Writing ---- */

static void encode_stored(const folder_sink *s, const batch *rows, buffer *out, size_t *ends)
{
    const partitioning *partitions = s->planned->partitions;
    column columns[rows->column_count];
    batch stored = *rows;
    stored.columns = columns;
    stored.column_count = 0;
    for (int i = 0; i < rows->column_count; i++)
        if (!partitions || partitions->stored_at[i] >= 0)
            columns[stored.column_count++] = rows->columns[i];
    format_sink_encode(&s->base.base, &stored, out, ends);
}

/* The records are encoded first, and then make way for their framed copies. */
static void encode_framed(const sink *base, const batch *rows, buffer *out, size_t *ends)
{
    const folder_sink *s = (const folder_sink *)base;
    size_t start = out->size, from = start;
    encode_stored(s, rows, out, ends);
    size_t plain_size = out->size - start;
    for (uint32_t i = 0; i < rows->selected.count; i++) {
        size_t frame_at = out->size, size = ends[i] - from;
        buffer_extend(out, sizeof(frame));
        if (s->planned->partitions)
            partitioning_write(s->planned->partitions, rows->columns, rows->selected.rows[i], out);
        frame sizes = {(uint32_t)(out->size - frame_at - sizeof sizes), (uint32_t)size};
        char *record = buffer_extend(out, size);
        memcpy(out->data + frame_at, &sizes, sizeof sizes);
        memcpy(record, out->data + from, size);
        from = ends[i];
        ends[i] = out->size - plain_size;
    }
    out->size -= plain_size;
    if (plain_size) memmove(out->data + start, out->data + start + plain_size, out->size - start);
}

static const char *check_row(const sink *base, const batch *rows, uint32_t row)
{
    return partitioning_check(((const folder_sink *)base)->planned->partitions, rows->columns, row);
}

static weir_status write_framed(sink *base, str bytes, weir_error *err)
{
    part_writer *w = &((folder_sink *)base)->writer;
    for (const char *at = bytes.data; at < bytes.data + bytes.size;) {
        frame sizes;
        memcpy(&sizes, at, sizeof sizes);
        str folder = {at + sizeof sizes, sizes.folder_size};
        str record = {folder.data + folder.size, sizes.record_size};
        TRY(part_writer_add(w, part_writer_find(w, folder), record, err));
        at = record.data + record.size;
    }
    return WEIR_OK;
}

static weir_status write_plain(sink *base, str bytes, weir_error *err)
{
    part_writer *w = &((folder_sink *)base)->writer;
    return part_writer_add(w, part_writer_find(w, STR("")), bytes, err);
}

/* ---- Committing ---- */

/* A result with no rows is an empty part, wherever its folder is known. */
static weir_status add_empty_result(folder_sink *s, weir_error *err)
{
    const table_def *table = s->planned->base.table;
    if (table->partition_count && !table->fixed_partition) return WEIR_OK;
    buffer *folder = buffer_new_in(&s->prepared_memory);
    buffer_reserve(folder, 1);
    if (table->partition_count) {
        if (partitioning_check(s->planned->partitions, table->fixed_partition, 0)) return WEIR_OK;
        partitioning_write(s->planned->partitions, table->fixed_partition, 0, folder);
    }
    return part_writer_add(&s->writer, part_writer_find(&s->writer, buffer_str(folder)), STR(""),
                           err);
}

static bool is_success_due(folder_sink *s, const bucket *b, sink_moment at)
{
    if (!s->planned->success || s->prepared.is_held) return false;
    const char *unreadable = NULL;
    bool is_due = success_is_due(s->planned->success, &s->prepared_memory, b->path, b->since_ms, at,
                                 &unreadable);
    if (unreadable && !s->has_reported_time) {
        s->has_reported_time = true;
        notify(&s->env.notifier,
               "%s/%s gets no success file before the job ends, since '%s' is not a time; see "
               "'partition.time-extractor.timestamp-pattern'",
               s->writer.root.shown, b->path, unreadable);
    }
    return is_due;
}

static bool must_roll(const rolling_options *rolling, const bucket *b, sink_moment at)
{
    return at.occasion != SINK_ROUTINE || at.now_ms - b->opened_ms >= rolling->age_ms ||
           at.now_ms - b->active_ms >= rolling->idle_ms;
}

static weir_status note_bucket(folder_sink *s, bucket *b, sink_moment at, staged_folder *out,
                               weir_error *err)
{
    arena *a = &s->prepared_memory;
    bool gets_success = is_success_due(s, b, at);
    const part *open = bucket_open_part(b);
    if (open && open->needs_sync) b->active_ms = at.now_ms;
    if (open && (gets_success || must_roll(&s->planned->rolling, b, at)))
        TRY(part_writer_close(&s->writer, b, err));

    part *parts = BUFFER_ITEMS(&b->parts, part);
    int count = (int)BUFFER_COUNT(&b->parts, part);
    *out = (staged_folder){arena_cstring(a, str_of(b->path)),
                           arena_copy(a, parts, b->parts.size),
                           .part_count = count,
                           .awaits_success = s->planned->success && !gets_success,
                           .gets_success = gets_success,
                           .since_ms = b->since_ms};
    for (int i = 0; i < count; i++) parts[i].needs_sync = parts[i].needs_entry = false;
    if (s->planned->overwrites && !s->prepared.is_held && count && !parts[0].is_open)
        TRY(manifest_find_old_parts(a, &s->writer.root, out, err));
    return WEIR_OK;
}

/* The manifest is now in charge of the parts that it publishes. */
static void hand_over(bucket *b, const staged_folder *noted)
{
    const part *open = bucket_open_part(b);
    if (open) *BUFFER_ITEMS(&b->parts, part) = *open;
    b->parts.size = open ? sizeof *open : 0;
    if (!open && !noted->awaits_success) b->since_ms = BUCKET_DONE;
}

static int compare_buckets(const void *a, const void *b)
{
    return strcmp((*(bucket *const *)a)->path, (*(bucket *const *)b)->path);
}

static weir_status prepare(sink *base, sink_moment at, buffer *state, weir_error *err)
{
    folder_sink *s = (folder_sink *)base;
    part_writer *w = &s->writer;
    manifest *m = &s->prepared;
    bool is_final = at.occasion == SINK_END ||
                    (at.occasion == SINK_STOP && !s->env.is_bounded && !s->env.is_checkpointed);
    *m = (manifest){w->root, s->env.is_bounded && !is_final,
                    .success_name = s->planned->success ? s->planned->success->options.name : ""};
    arena_deinit(&s->prepared_memory);
    if (m->is_held && !s->env.is_checkpointed) return WEIR_OK;
    if (is_final && !w->last_stamp) TRY(add_empty_result(s, err));
    TRY(part_writer_flush(w, err));

    size_t count;
    bucket **all = part_writer_buckets(w, &count);
    if (count) qsort(all, count, sizeof(bucket *), compare_buckets);
    m->folders = ARENA_NEW(&s->prepared_memory, staged_folder, count);
    for (size_t i = 0; i < count; i++) {
        TRY(note_bucket(s, all[i], at, &m->folders[i], err));
        m->folder_count++;
        if (!m->is_held) hand_over(all[i], &m->folders[i]);
    }
    part_writer_prune(w);
    m->last_stamp = w->last_stamp;
    manifest_write(m, state);
    return WEIR_OK;
}

static weir_status sync_prepared(sink *base, weir_error *err)
{
    return manifest_sync(&((folder_sink *)base)->prepared, err);
}

static weir_status commit(sink *base, weir_error *err)
{
    folder_sink *s = (folder_sink *)base;
    TRY(manifest_publish(&s->prepared, err));
    s->made_root &= s->prepared.is_held;
    return WEIR_OK;
}

/* ---- Opening ---- */

static void discard_parts(const folder_sink *s, const char *folder, const part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) discard_part(&s->writer.root, folder, parts[i].stamp);
}

static void sink_free(void *object)
{
    folder_sink *s = object;
    if (!s->env.is_checkpointed) {
        size_t count;
        bucket **all = part_writer_buckets(&s->writer, &count);
        for (size_t i = 0; i < count; i++)
            discard_parts(s, all[i]->path, BUFFER_ITEMS(&all[i]->parts, part),
                          BUFFER_COUNT(&all[i]->parts, part));
        for (int i = 0; i < s->prepared.folder_count; i++) {
            const staged_folder *f = &s->prepared.folders[i];
            discard_parts(s, f->path, f->parts, (size_t)f->part_count);
        }
        if (s->made_root) rmdir(s->writer.root.path);
    }
    arena_deinit(&s->prepared_memory);
}

static weir_status make_root(folder_sink *s, weir_error *err)
{
    local_path path = s->planned->path;
    const char *root = s->writer.root.path;
    struct stat status;
    if (strlen(root) > MOST_ROOT_BYTES)
        return refuse(err, path.at, "a sink's path is limited to %d bytes", MOST_ROOT_BYTES);
    s->made_root = stat(root, &status) != 0;
    if (!s->made_root && !S_ISDIR(status.st_mode))
        return refuse(err, path.at, "%s is a file, but a sink's 'path' names a folder", path.text);
    weir_error cause = {0};
    if (folder_make(&s->prepared_memory, path.text, 0777, &cause) != WEIR_OK &&
        access(root, F_OK) != 0)
        return refuse(err, path.at, "%s", cause.message);
    if (cause.code != WEIR_OK) return fail(err, cause.code, "%s", cause.message);
    if (access(root, W_OK | X_OK) != 0)
        return refuse(err, path.at, "cannot write in %s: %m", path.text);
    return WEIR_OK;
}

static weir_status take_over(folder_sink *s, weir_error *err)
{
    part_writer *w = &s->writer;
    manifest m;
    TRY(manifest_read(&s->prepared_memory, s->env.saved, s->env.job_id, &m, err));
    if (strcmp(m.root.path, w->root.path) == 0) {
        m.root.shown = w->root.shown;
    } else if (access(m.root.path, F_OK) != 0) {
        m.root = w->root; /* it has been moved, with the job */
    } else if (m.is_held) {
        return refuse(err, s->planned->path.at,
                      "part of the result is staged in %s; run the job from where it was started, "
                      "or start again with --fresh",
                      m.root.path);
    } else {
        return manifest_retire(&s->prepared_memory, s->env.job_id, s->env.saved, err);
    }
    TRY(manifest_recover(&s->prepared_memory, &m, err));
    w->last_stamp = m.last_stamp;
    for (const staged_folder *f = m.folders; f < m.folders + m.folder_count; f++) {
        if (!f->part_count && !f->awaits_success) continue;
        bucket *b = part_writer_find(w, str_of(f->path));
        b->since_ms = MAX(f->since_ms, 0);
        buffer_append(&b->parts, f->parts, sizeof(part) * (size_t)f->part_count);
    }
    return WEIR_OK;
}

static weir_status open_folder(const table_sink *base, const sink_env *env, sink **out,
                               weir_error *err)
{
    static const sink_methods PLAIN = {format_sink_encode, write_plain, prepare, sync_prepared,
                                       .commit = commit};
    static const sink_methods FRAMED = {encode_framed, write_framed, prepare, sync_prepared,
                                        .commit = commit};
    static const sink_methods PARTITIONED = {encode_framed, write_framed, prepare,
                                             sync_prepared, commit,       .check_row = check_row};
    const folder_plan *planned = (const folder_plan *)base;
    arena *a = env->arena;
    folder_sink *s = ARENA_NEW(a, folder_sink, 1);
    const sink_methods *methods = planned->partitions ? &PARTITIONED
                                  : planned->rolling.size_bytes < LEAST_UNFRAMED_PART_BYTES
                                      ? &FRAMED
                                      : &PLAIN;
    output_root root = {path_absolute(a, planned->path.text), planned->path.text, env->job_id,
                        base->table->partition_count};
    *s = (folder_sink){{{methods}, planned->format, .fd = -1},
                       planned,
                       *env,
                       {root, env->clock, .most_part_bytes = planned->rolling.size_bytes},
                       .prepared_memory.budget = a->budget};
    *out = &s->base.base;
    part_writer_init(&s->writer, a);
    arena_defer(a, sink_free, s);
    TRY(make_root(s, err));
    return env->saved.size ? take_over(s, err) : WEIR_OK;
}

static weir_status open_standard_output(const table_sink *base, const sink_env *env, sink **out,
                                        weir_error *err)
{
    (void)err;
    static const sink_methods METHODS = {format_sink_encode, .write = format_sink_write};
    format_sink opened = {
        {&METHODS}, ((const folder_plan *)base)->format, env->stdout_fd, "standard output"};
    *out = arena_copy(env->arena, &opened, sizeof opened);
    return WEIR_OK;
}

const table_sink *filesystem_plan_sink(const connector_request *request)
{
    sink_kind kind = byte_plan_check_sink(request);
    filesystem_options options = filesystem_read_options(request);
    bool is_folder = !options.path.is_standard_stream;
    folder_plan planned = {{request->table, kind, connector_describe(request, options.path.text),
                            is_folder ? open_folder : open_standard_output,
                            .is_durable = is_folder},
                           request->format,
                           options.path,
                           request->overwrite,
                           options.rolling,
                           options.partitions,
                           success_rule_plan(request, options.success, options.partitions)};
    return arena_copy(request->arena, &planned, sizeof planned);
}
