/* Files that are each read to their end, as one partition apiece.
 *
 * A look lists the files, and pairs them by name with the partitions that there are: those of a
 * checkpoint, or of the look before. A file is remembered for as long as it exists, and then its
 * partition's number is free for another. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/calendar.h"
#include "connectors/filesystem/filesystem.h"

/* A file that was written to more lately than this is left to the next look. */
#define SETTLING_MS 200

typedef struct file_source {
    byte_source base;
    const files_plan *planned;
    source_methods methods;
    arena scratch;   /* of one look */
    buffer *is_free; /* a bool for each partition */
    int64_t next_look_ms;
} file_source;

typedef struct known_file {
    const char *name;
    int index;
    bool is_listed;
} known_file;

typedef struct look {
    file_search search;
    known_file *known; /* in the order of their names */
    int known_count;
    int first_free; /* no partition below it is free */
} look;

static bool *is_free(const file_source *s, int index)
{
    return BUFFER_ITEMS(s->is_free, bool) + index;
}

static byte_input *add_input(file_source *s, str name)
{
    *BUFFER_PUSH(s->is_free, bool) = !name.size;
    return byte_source_add(&s->base, name, -1);
}

/* Changes count in their order, and so do files that are listed one by one, even if some are pipes.
 */
static void give_turn(file_source *s, byte_input *in)
{
    const table_source *planned = &s->planned->base.base;
    if ((planned->is_changelog || planned->table->more_paths) && !in->is_ended)
        in->turn = ++s->base.last_turn;
}

/* ---- Saving ---- */

static void pass_input(wire_pass *p, byte_input *in)
{
    wire_pass_flag(p, &in->is_ended);
    wire_pass_int(p, &in->mark.stamp.size);
    wire_pass_int(p, &in->mark.stamp.modified_nanos);
    wire_pass_int(p, &in->mark.hash);
    if (in->mark.hash) byte_position_pass(p, &in->at);
    p->in.is_broken |= in->mark.stamp.size < 0;
}

static void save(const source *base, buffer *out)
{
    const file_source *s = (const file_source *)base;
    wire_put_int(out, SAVED_FILES);
    wire_put_int(out, base->partition_count);
    for (int i = 0; i < base->partition_count; i++) {
        byte_input *in = s->base.inputs[i];
        wire_put_text(out, *is_free(s, i) ? STR("") : buffer_str(&in->name));
        if (!*is_free(s, i)) pass_input(&(wire_pass){.out = out}, in);
    }
}

static weir_status restore(file_source *s, str saved, weir_error *err)
{
    wire_pass p = {.in.rest = saved};
    int64_t kind = wire_int(&p.in);
    if (kind == SAVED_LOGS) return filesystem_refuse_state(s->planned, true, err);
    for (int count = wire_count(&p.in); count > 0; count--) {
        byte_input *in = add_input(s, wire_text(&p.in));
        in->is_ended = true;
        if (in->name.size) pass_input(&p, in);
    }
    bool is_sound = kind == SAVED_FILES && !p.in.is_broken && !p.in.rest.size;
    return is_sound ? WEIR_OK : filesystem_refuse_state(s->planned, false, err);
}

/* ---- Looking ---- */

static int compare_known(const void *left, const void *right)
{
    const known_file *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : a->index - b->index;
}

static int compare_numbered(const void *left, const void *right)
{
    return strverscmp(((const found_file *)left)->path, ((const found_file *)right)->path);
}

static weir_status list_path(file_search *search, local_path path, weir_error *err)
{
    if (!path.is_standard_stream) return file_search_add(search, path, err);
    ARENA_PUSH(search->arena, search->files, search->count, (found_file){0});
    return WEIR_OK;
}

/* Standard input is listed with no path. */
static weir_status begin_look(file_source *s, look *l, weir_error *err)
{
    arena *a = &s->scratch;
    arena_deinit(a);
    int count = s->base.base.partition_count;
    *l = (look){filesystem_search(s->planned, a), .known = ARENA_ARRAY(a, known_file, count)};
    l->search.may_be_missing |= count > 0;
    for (int i = 0; i < count; i++)
        if (!*is_free(s, i))
            l->known[l->known_count++] = (known_file){s->base.inputs[i]->name.data, i, false};
    qsort(l->known, (size_t)l->known_count, sizeof *l->known, compare_known);

    TRY(list_path(&l->search, s->planned->path, err));
    if (s->planned->base.base.is_changelog && l->search.count > 1)
        qsort(l->search.files, (size_t)l->search.count, sizeof(found_file), compare_numbered);
    for (const char *const *more = s->planned->base.base.table->more_paths; more && *more; more++)
        TRY(list_path(&l->search, filesystem_plain_path(*more), err));
    return WEIR_OK;
}

/* The file's partition, or -1. A name that is listed twice has two. */
static int pair_with_known(look *l, const char *name)
{
    int low = 0;
    for (int high = l->known_count; low < high;) {
        int middle = low + (high - low) / 2;
        int order = strcmp(l->known[middle].name, name);
        if (order < 0 || (order == 0 && l->known[middle].is_listed))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == l->known_count || strcmp(l->known[low].name, name) != 0) return -1;
    l->known[low].is_listed = true;
    return l->known[low].index;
}

static weir_status check_mark(const byte_input *in, const found_file *file, weir_error *err)
{
    if (!in->mark.hash) return WEIR_OK;
    int fd = input_open(file->path);
    if (fd < 0) return errno == ENOENT ? WEIR_OK : fail_errno(err, "cannot open %s", file->path);
    weir_status status = file_mark_check(in->mark, fd, file->stamp.size, file->path, err);
    close(fd);
    return status;
}

/* Tells a file that was left half-read, or has changed, before anything else is done. */
static weir_status check_saved(file_source *s, const look *l, const found_file **files,
                               weir_error *err)
{
    bool is_monitored = s->planned->look_interval_ms;
    for (const known_file *k = l->known; k < l->known + l->known_count; k++) {
        byte_input *in = s->base.inputs[k->index];
        const found_file *file = files[k->index];
        in->may_be_gone = is_monitored;
        if (file && file_stamp_equal(file->stamp, in->mark.stamp)) continue;
        s->base.base.is_as_saved = false;
        if (is_monitored && (in->is_ended || !file)) continue;
        if (file) TRY(check_mark(in, file, err));
        if (!file && !in->is_ended) {
            return fail(err, WEIR_IO,
                        "%s is gone, and had not been read to its end at the checkpoint; put it "
                        "back, or start again with --fresh",
                        k->name);
        }
    }
    return WEIR_OK;
}

static weir_status take_first_look(file_source *s, weir_error *err)
{
    look l;
    TRY(begin_look(s, &l, err));
    if (l.search.was_missing && s->planned->look_interval_ms)
        notify(&s->base.env.notifier, "waiting for %s, which does not exist",
               s->planned->path.text);
    const found_file **files =
        ARENA_NEW(&s->scratch, const found_file *, s->base.base.partition_count);
    int *listed = ARENA_ARRAY(&s->scratch, int, l.search.count), listed_count = 0, new_count = 0;
    for (found_file *file = l.search.files; file < l.search.files + l.search.count; file++) {
        int index = file->path ? pair_with_known(&l, file->path) : -1;
        if (index >= 0) files[listed[listed_count++] = index] = file;
        if (index >= 0 || s->planned->look_interval_ms) continue;
        listed[listed_count++] = s->base.base.partition_count;
        byte_input *in = add_input(s, file->path ? str_of(file->path) : STR("standard input"));
        in->fd = file->path ? -1 : STDIN_FILENO;
        in->mark.stamp = file->stamp;
        new_count++;
    }
    for (const known_file *k = l.known; k < l.known + l.known_count; k++)
        if (!k->is_listed) give_turn(s, s->base.inputs[k->index]);
    for (int i = 0; i < listed_count; i++) give_turn(s, s->base.inputs[listed[i]]);
    s->base.base.is_as_saved = !new_count;
    return check_saved(s, &l, files, err);
}

/* ---- Monitoring ---- */

static int take_free_partition(file_source *s, look *l, const char *name)
{
    while (l->first_free < s->base.base.partition_count && !*is_free(s, l->first_free))
        l->first_free++;
    if (l->first_free == s->base.base.partition_count) add_input(s, STR(""));
    *is_free(s, l->first_free) = false;
    byte_input *in = s->base.inputs[l->first_free];
    byte_input_rename(in, str_of(name));
    in->mark.hash = 0;
    return l->first_free;
}

/* A file that has been added to is read on, and one that was replaced is read afresh. */
static weir_status begin_file(byte_input *in, const found_file *file, weir_error *err)
{
    weir_status status = check_mark(in, file, err);
    if (status != WEIR_OK && status != WEIR_BAD_DATA) return status;
    byte_input_close(in);
    in->may_be_gone = true;
    if (status == WEIR_OK && in->mark.hash) return WEIR_OK;
    in->mark = (file_mark){.stamp = file->stamp};
    in->at.offset = 0;
    return WEIR_OK;
}

static bool has_settled(const found_file *file)
{
    int64_t age_ms =
        wall_clock_now_ms(&(wall_clock){0}) - file->stamp.modified_nanos / NANOS_PER_MS;
    return llabs(age_ms) >= SETTLING_MS;
}

static weir_status look_for_more(file_source *s, buffer *begun, int64_t *wait_ms, weir_error *err)
{
    look l;
    TRY(begin_look(s, &l, err));
    bool is_blocked = false; /* by a file of earlier changes */
    for (const found_file *file = l.search.files; file < l.search.files + l.search.count; file++) {
        if (!file->is_regular) continue;
        int index = pair_with_known(&l, file->path);
        const byte_input *known = index < 0 ? NULL : s->base.inputs[index];
        if (is_blocked ||
            (known && (!known->is_ended || file_stamp_equal(known->mark.stamp, file->stamp))))
            continue;
        if (!has_settled(file)) {
            *wait_ms = MIN(*wait_ms, SETTLING_MS);
            is_blocked = s->planned->base.base.is_changelog;
            continue;
        }
        if (!known) index = take_free_partition(s, &l, file->path);
        TRY(begin_file(s->base.inputs[index], file, err));
        give_turn(s, s->base.inputs[index]);
        *BUFFER_PUSH(begun, int) = index;
    }
    /* A listing can miss a file that is renamed meanwhile, and a folder may be away for a time. */
    for (const known_file *k = l.known; !l.search.was_missing && k < l.known + l.known_count; k++)
        *is_free(s, k->index) = !k->is_listed && s->base.inputs[k->index]->is_ended &&
                                access(k->name, F_OK) != 0 && errno == ENOENT;
    return WEIR_OK;
}

static weir_status refresh(source *base, int64_t now_ms, buffer *begun, int64_t *again_ms,
                           weir_error *err)
{
    file_source *s = (file_source *)base;
    if (now_ms >= s->next_look_ms) {
        int64_t wait_ms = s->planned->look_interval_ms, began_nanos = monotonic_nanos();
        TRY(look_for_more(s, begun, &wait_ms, err));
        arena_deinit(&s->scratch);
        s->next_look_ms = filesystem_next_look_ms(now_ms, wait_ms, began_nanos);
    }
    *again_ms = s->next_look_ms;
    return WEIR_OK;
}

/* ---- Opening ---- */

weir_status file_source_open(const table_source *base, const source_env *env, source **out,
                             weir_error *err)
{
    file_source *s = ARENA_NEW(env->arena, file_source, 1);
    s->planned = (const files_plan *)base;
    s->methods = BYTE_SOURCE_METHODS;
    s->methods.save = save;
    s->methods.refresh = s->planned->look_interval_ms ? refresh : NULL;
    s->is_free = buffer_new_in(env->arena);
    arena_adopt(env->arena, &s->scratch);
    byte_source_init(&s->base, &s->methods, &s->planned->base, env);
    *out = &s->base.base;
    if (env->saved.size && base->replayable) TRY(restore(s, env->saved, err));
    TRY(take_first_look(s, err));
    arena_deinit(&s->scratch);
    return WEIR_OK;
}
