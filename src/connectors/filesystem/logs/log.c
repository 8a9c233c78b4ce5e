/* A file is read only up to the size that it had when its head was last read, and the head is
 * checked again after each read. So no byte of one generation is taken for another's. */
#include "connectors/filesystem/logs/log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/calendar.h"
#include "formats/lines.h"

/* A rotated file that has not grown for this long has had its last line. */
#define QUIET_MS 250
/* A generation that is missing for this long is given up, and for this long forgotten. */
#define GIVE_UP_MS 1000
#define FORGET_MS 60000

/* As `read_size`: all was read, but from a file that it has since been copied or packed from. */
#define READ_ELSEWHERE (-1)

static generation *generation_at(const followed_log *log, int index)
{
    return BUFFER_ITEMS(&log->generations, generation) + index;
}

static int generation_count(const followed_log *log)
{
    return (int)BUFFER_COUNT(&log->generations, generation);
}

static bool is_live(const generation *g)
{
    return g->is_live && !generation_is_missing(g);
}

static generation *add_generation(followed_log *log)
{
    generation *g = BUFFER_PUSH(&log->generations, generation);
    *g = (generation){.at.seam.tail.budget = log->generations.budget, .was_seen = true};
    return g;
}

void log_init(followed_log *log, byte_input *input, memory *budget)
{
    *log = (followed_log){{.budget = budget}, {.budget = budget}, input, .current = -1};
}

void log_deinit(followed_log *log)
{
    for (int i = 0; i < generation_count(log); i++)
        buffer_deinit(&generation_at(log, i)->at.seam.tail);
    buffer_deinit(&log->generations);
    buffer_deinit(&log->path);
}

void log_begin(followed_log *log, str path)
{
    byte_input_close(log->input);
    byte_input_rename(log->input, path);
    buffer_append_str(&log->path, path);
    *buffer_reserve(&log->path, 1) = '\0';
    log->is_listed = false;
    log->has_files = true;
}

void log_pass(wire_pass *p, followed_log *log)
{
    int count = generation_count(log);
    wire_pass_count(p, &count);
    for (int i = 0; i < count && !p->in.is_broken; i++) {
        generation *g = p->out ? generation_at(log, i) : add_generation(log);
        int64_t *const numbers[] = {&g->print.size, &g->print.hash, &g->print.line_hash,
                                    &g->inode,      &g->stamp.size, &g->stamp.modified_nanos,
                                    &g->read_size};
        for (size_t k = 0; k < COUNT_OF(numbers); k++) wire_pass_int(p, numbers[k]);
        wire_pass_flag(p, &g->is_live);
        wire_pass_flag(p, &g->is_unfinished);
        byte_position_pass(p, i == log->current ? &log->input->at : &g->at);
        p->in.is_broken |= (uint64_t)g->print.size > HEAD_BYTES || g->stamp.size < 0 ||
                           g->read_size < READ_ELSEWHERE;
    }
}

/* ---- The open file ---- */

static void swap_positions(followed_log *log)
{
    generation *g = generation_at(log, log->current);
    byte_position other = g->at;
    g->at = log->input->at;
    log->input->at = other;
}

static void close_current(log_env *env, followed_log *log)
{
    env->open_count -= log->input->owns_fd;
    byte_input_close(log->input);
    swap_positions(log);
    log->current = -1;
    log->is_spoilt = false;
}

static void note_head(const log_env *env, generation *g, const head *h, bool is_own_file)
{
    if ((int64_t)h->size > g->print.size) g->print = head_print_of(h);
    if (!is_own_file) return;
    if (h->stamp.size != g->stamp.size)
        g->changed_ms = MIN(env->now_ms, h->stamp.modified_nanos / NANOS_PER_MS);
    g->stamp = h->stamp;
}

static weir_status read_open_head(const log_env *env, const followed_log *log, int fd, head *out,
                                  weir_error *err)
{
    return head_read(log->path.budget, fd, log->input->name.data, env->source->planned->encoding,
                     out, err);
}

/* Leaves the input closed if the file is no longer where it was listed. */
static weir_status open_listed(log_env *env, followed_log *log, generation *g, weir_error *err)
{
    char path[PATH_MAX + NAME_MAX];
    const char *live = log->path.data;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(live) - live), live, g->name);
    byte_input_rename(log->input, str_of(path));
    int fd = input_open(path);
    if (fd < 0) return errno == ENOENT ? WEIR_OK : fail_errno(err, "cannot open %s", path);
    head h;
    weir_status status = read_open_head(env, log, fd, &h, err);
    if (status != WEIR_OK || h.inode != g->inode || h.stamp.size < g->stamp.size ||
        !head_extends(&h, g->print)) {
        close(fd);
        return status;
    }
    if (!is_live(g)) note_head(env, g, &h, true);
    byte_input_follow(env->source, log->input, fd, g->stamp.size);
    env->open_count++;
    return WEIR_OK;
}

static weir_status open_generation(log_env *env, followed_log *log, int index, weir_error *err)
{
    generation *g = generation_at(log, index);
    if (generation_is_missing(g)) {
        seam_drop_unfinished_line(&g->at.seam);
        byte_input_follow(env->source, log->input, -1, 0);
    } else {
        TRY(open_listed(env, log, g, err));
    }
    log->is_listed = log->input->stage != STAGE_UNOPENED;
    if (!log->is_listed) return WEIR_OK;
    log->current = index;
    log->held_inode = g->inode;
    log->is_dry = false;
    swap_positions(log);
    return WEIR_OK;
}

/* Reads the open file's head, and sees that it still holds the generation. */
static weir_status check_current(const log_env *env, followed_log *log, head *out, weir_error *err)
{
    const byte_input *in = log->input;
    TRY(read_open_head(env, log, in->fd, out, err));
    log->is_spoilt = out->stamp.size < in->stream.size ||
                     !head_extends(out, generation_at(log, log->current)->print);
    return WEIR_OK;
}

/* ---- Listings ---- */

static void place_generation(const log_env *env, generation *g, const log_file *file, const head *h)
{
    if (g->inode != file->inode)
        g->read_size =
            g->read_size && (g->read_size >= g->stamp.size || g->read_size == READ_ELSEWHERE)
                ? READ_ELSEWHERE
                : 0;
    if (h && g->inode != file->inode && (int64_t)h->size < g->print.size)
        g->print = head_print_of(h); /* a short copy */
    if (h) note_head(env, g, h, true);
    g->inode = file->inode;
    g->is_live = file->is_live;
    snprintf(g->name, sizeof g->name, "%s", basename(file->path));
}

/* A descriptor is kept on a file that has been removed, since its writer may not know yet. */
static bool is_held_in_vain(const followed_log *log, log_files files)
{
    const generation *g = generation_at(log, log->current);
    if (!generation_is_missing(g) && g->inode == log->held_inode) return false;
    for (int file = 0; file < files.count; file++)
        if (files.items[file].inode == log->held_inode) return true;
    return g->is_live && !generation_is_missing(g);
}

void log_adopt(log_env *env, followed_log *log, log_files files, const pairing *paired)
{
    for (int i = 0; i < generation_count(log); i++) generation_at(log, i)->name[0] = '\0';
    for (int file = 0; file < files.count; file++) {
        sighting seen = paired->sightings[file];
        if (seen.generation == GENERATION_NONE) continue;
        generation *g = seen.generation == GENERATION_NEW ? add_generation(log)
                                                          : generation_at(log, seen.generation);
        place_generation(env, g, &files.items[file], seen.head);
        g->turn = file;
    }
    for (int i = 0; i < generation_count(log); i++) {
        generation *g = generation_at(log, i);
        if (g->was_seen && generation_is_missing(g)) g->changed_ms = env->now_ms;
        g->was_seen = !generation_is_missing(g);
    }
    if (log->current >= 0 && is_held_in_vain(log, files)) close_current(env, log);
    log->is_listed = true;
    log->has_files = files.count;
    log->has_copy = paired->has_copy;
    log->names_hash = files.names_hash;
    log->stamps_hash = files.stamps_hash;
}

/* ---- Choosing what to read ---- */

static bool has_successor(const followed_log *log, int index)
{
    if (is_live(generation_at(log, index))) return false;
    for (int i = generation_count(log) - 1; i >= 0; i--)
        if (i > index || is_live(generation_at(log, i))) return true;
    return false;
}

static bool is_given_up(const log_env *env, const generation *g)
{
    return generation_is_missing(g) && env->now_ms - g->changed_ms >= GIVE_UP_MS;
}

static bool has_more(const log_env *env, const followed_log *log, int index)
{
    const generation *g = generation_at(log, index);
    if (generation_is_missing(g)) return g->at.seam.tail.size && is_given_up(env, g);
    return g->stamp.size > g->read_size ||
           ((g->is_unfinished || g->at.seam.tail.size) && has_successor(log, index));
}

/* The oldest generation, besides the current one, that has more; or -1. */
static int find_next(const log_env *env, const followed_log *log)
{
    int next = -1;
    for (int i = 0; i < generation_count(log); i++) {
        bool is_sooner = next < 0 || generation_at(log, i)->turn < generation_at(log, next)->turn;
        if (i != log->current && is_sooner && has_more(env, log, i)) next = i;
    }
    return next;
}

/* With nothing to read, the newest file is held open all the same, in case it is removed. */
static int find_newest(const followed_log *log)
{
    int newest = -1;
    for (int i = 0; i < generation_count(log); i++) {
        const generation *g = generation_at(log, i);
        if (is_live(g)) return i;
        newest = generation_is_missing(g) || g->name[path_unpacked_size(g->name)] ? -1 : i;
    }
    return newest;
}

static void report_loss(const log_env *env, const followed_log *log, generation *g)
{
    const notifier *user = &env->source->env.notifier;
    bool may_have_more = g->stamp.size > g->read_size;
    if (may_have_more && g->read_size != READ_ELSEWHERE && g->at.offset < g->stamp.size)
        notify(user,
               "%s: lines are lost: a file of this log was removed or truncated before it had "
               "been read to its end, after line %" PRId64,
               log->path.data, MAX(g->at.seam.next_line - 1, 0));
    else if (g->is_live || may_have_more ||
             lines_whole_size(buffer_str(&g->at.seam.tail)) < g->at.seam.tail.size)
        notify(user,
               "%s: a file of this log was removed or truncated, and there is no copy; "
               "whatever it had after line %" PRId64 " is lost",
               log->path.data, MAX(g->at.seam.next_line - 1, 0));
    g->read_size = g->stamp.size;
    g->is_live = false;
}

static void drop_missing(const log_env *env, followed_log *log)
{
    int kept = 0;
    for (int i = 0; i < generation_count(log); i++) {
        generation *g = generation_at(log, i);
        bool is_lost = i != log->current && !log->has_copy && is_given_up(env, g);
        if (is_lost && !g->is_reported) report_loss(env, log, g);
        g->is_reported = is_lost;
        if (is_lost && !g->at.seam.tail.size && env->now_ms - g->changed_ms >= FORGET_MS) {
            buffer_deinit(&g->at.seam.tail);
            continue;
        }
        if (i == log->current) log->current = kept;
        if (kept < i) *generation_at(log, kept) = *g;
        kept++;
    }
    log->generations.size = sizeof(generation) * (size_t)kept;
}

/* The live file's growth counts only once it is listed, with any generation that came before. */
static weir_status look_for_growth(const log_env *env, followed_log *log, weir_error *err)
{
    byte_input *in = log->input;
    generation *g = generation_at(log, log->current);
    if (is_live(g)) {
        if (find_next(env, log) >= 0 || g->stamp.size <= in->stream.size) return WEIR_OK;
        in->stream.size = g->stamp.size;
        log->is_dry = false;
        return WEIR_OK;
    }
    struct stat status;
    if (fstat(in->fd, &status) != 0) return fail_errno(err, "cannot read %s", in->name.data);
    if (status.st_size == in->stream.offset) return WEIR_OK;
    head h;
    TRY(check_current(env, log, &h, err));
    if (log->is_spoilt) return WEIR_OK;
    note_head(env, g, &h, h.inode == g->inode);
    g->changed_ms = env->now_ms;
    in->stream.size = h.stamp.size;
    log->is_dry = false;
    return WEIR_OK;
}

/* All that the open file had has been claimed. Returns whether to stay with it. */
static bool should_stay(const log_env *env, followed_log *log)
{
    byte_input *in = log->input;
    generation *g = generation_at(log, log->current);
    bool is_removed = generation_is_missing(g) || g->inode != log->held_inode;
    if (g->inode == log->held_inode && in->owns_fd) g->read_size = in->stream.offset;
    g->is_unfinished = !in->is_ended && (in->at.seam.tail.size || in->stage == STAGE_SNIFFING);
    if (is_removed) g->is_live = false;
    if (in->is_ended || !log->is_listed) return !in->is_ended;

    int64_t quiet_ms = env->now_ms - g->changed_ms;
    bool is_over = has_successor(log, log->current) || (is_removed && quiet_ms >= FORGET_MS);
    if (is_over && (g->is_unfinished || is_removed) && quiet_ms < QUIET_MS) return true;
    if (is_over && g->is_unfinished) {
        text_stream_end_log(&in->stream);
        log->is_dry = false;
        return true;
    }
    if (is_removed) return !is_over;
    bool is_crowded = env->open_count > env->most_open / 2 && !in->pause_at_ms;
    return find_next(env, log) < 0 && !is_crowded;
}

weir_status log_tend(log_env *env, followed_log *log, weir_error *err)
{
    log->has_backlog = false;
    if (log->current >= 0 && log->is_dry && !log->input->is_ended && !log->is_spoilt)
        TRY(look_for_growth(env, log, err));
    if (log->is_spoilt) {
        close_current(env, log);
        log->is_listed = false;
    }
    if (log->current >= 0 && log->is_dry && !should_stay(env, log)) close_current(env, log);
    if (!log->is_listed) return WEIR_OK;
    drop_missing(env, log);
    if (log->current < 0 && env->open_count < env->most_open) {
        int next = find_next(env, log);
        if (next < 0 && env->open_count < env->most_open / 2) next = find_newest(log);
        if (next >= 0) TRY(open_generation(env, log, next, err));
    }
    log->has_backlog = log->current >= 0 && !log->is_dry && find_next(env, log) >= 0;
    return WEIR_OK;
}

/* ---- Claiming ---- */

weir_status log_claim(log_env *env, followed_log *log, void *reader, int partition,
                      size_t max_bytes, claim *out, weir_error *err)
{
    byte_input *in = log->input;
    source *base = &env->source->base;
    *out = (claim){0};
    if (!log->has_files && !log->generations.size) {
        byte_input_follow(env->source, in, -1, 0);
        log->path.size = 0;
        return BYTE_SOURCE_METHODS.claim(base, reader, partition, max_bytes, out, err);
    }
    if (log->current < 0 || log->is_spoilt || in->is_ended) return WEIR_OK;

    int64_t text_offset = in->at.offset, file_offset = in->stream.offset;
    weir_status status = BYTE_SOURCE_METHODS.claim(base, reader, partition, max_bytes, out, err);
    if (in->stream.offset != file_offset || (!out->taken && file_offset < in->stream.size)) {
        head h;
        TRY(check_current(env, log, &h, err));
    }
    if (log->is_spoilt) {
        in->at.offset = text_offset;
        *out = (claim){0};
        return WEIR_OK;
    }
    log->is_dry = !out->taken || out->is_last;
    out->is_last = false;
    return status;
}
