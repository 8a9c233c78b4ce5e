/* The surer signs are used first: a file that has not changed; the live file, grown; then heads.
 *
 * Copy-truncate makes two files of one generation for a time, and so does packing. The newcomer is
 * passed over until the other has gone. The live file is read first and again last, so that a
 * truncation in between cannot make a copy seem new. */
#include "connectors/filesystem/logs/generation.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

typedef struct pairer {
    arena *arena;
    const generation *known;
    int known_count;
    log_files files;
    const char *encoding;
    bool *is_taken; /* by generation */
    int live;       /* the file, or -1 */
    pairing *out;
} pairer;

/* -1, and the pairing is torn, if the file has been renamed or removed. */
static weir_status open_file(const pairer *p, int file, int *fd, weir_error *err)
{
    const char *path = p->files.items[file].path;
    *fd = input_open(path);
    p->out->is_torn |= *fd < 0;
    return *fd >= 0 || errno == ENOENT ? WEIR_OK : fail_errno(err, "cannot open %s", path);
}

static weir_status read_head(const pairer *p, int file, const head **out, weir_error *err)
{
    head *read = ARENA_ARRAY(p->arena, head, 1);
    memset(read, 0, offsetof(head, text));
    *out = read;
    int fd;
    TRY(open_file(p, file, &fd, err));
    if (fd < 0) return WEIR_OK;
    const log_file *f = &p->files.items[file];
    weir_status status = head_read(p->arena->budget, fd, f->path, p->encoding, read, err);
    close(fd);
    arena_trim(p->arena, read->text + read->size);
    p->out->is_torn |= read->inode != f->inode;
    return status;
}

static void pair(const pairer *p, int file, int index)
{
    p->out->sightings[file].generation = index;
    p->is_taken[index] = true;
}

/* ---- Files that need not be read ---- */

/* Generations tend to be in the order of their files, so each search starts where the last ended.
 */
static void pair_unchanged(const pairer *p)
{
    for (int file = 0, index = 0; file < p->files.count; file++) {
        const log_file *f = &p->files.items[file];
        if (f->is_live) continue;
        if (p->live >= 0 && f->inode == p->files.items[p->live].inode) { /* a link */
            p->out->sightings[file].generation = GENERATION_NONE;
            continue;
        }
        for (int tries = 0; tries < p->known_count; tries++, index = (index + 1) % p->known_count) {
            const generation *g = &p->known[index];
            if (p->is_taken[index] || g->inode != f->inode || !file_stamp_equal(g->stamp, f->stamp))
                continue;
            pair(p, file, index);
            break;
        }
    }
}

static bool has_unpacked_twin(const pairer *p, const char *path)
{
    str stem = {path, path_unpacked_size(path)};
    for (int file = 0; path[stem.size] && file < p->files.count; file++)
        if (str_equal(str_of(p->files.items[file].path), stem)) return true;
    return false;
}

/* ---- Heads ---- */

typedef bool likeness(const generation *g, const head *h);

static bool has_grown(const generation *g, const head *h)
{
    return g->inode == h->inode && h->stamp.size >= g->stamp.size && head_extends(h, g->print);
}

static bool was_moved(const generation *g, const head *h)
{
    return head_extends(h, g->print);
}

/* By a longer copy, as rsync does it. */
static bool was_replaced(const generation *g, const head *h)
{
    return g->is_live && h->stamp.size >= g->stamp.size && head_extends(h, g->print);
}

/* A short head may be a header that many files have, and inodes are used again, so the longest head
 * counts first. */
static int64_t score_of(const generation *g, const head *h)
{
    return 2 * g->print.size + (g->inode == h->inode);
}

/* Pairs the file with the best generation that fits, unless it has a better one. */
static void pair_by_head(const pairer *p, int file, likeness *fits)
{
    sighting *seen = &p->out->sightings[file];
    if (seen->generation == GENERATION_NONE) return;
    for (int index = 0; index < p->known_count; index++) {
        const generation *g = &p->known[index];
        const generation *best = seen->generation >= 0 ? &p->known[seen->generation] : NULL;
        if (p->is_taken[index] || (best && score_of(g, seen->head) <= score_of(best, seen->head)) ||
            !fits(g, seen->head))
            continue;
        if (best) p->is_taken[seen->generation] = false;
        pair(p, file, index);
    }
}

/* ---- Copies ---- */

static weir_status read_at(const pairer *p, int file, int64_t offset, head *into, weir_error *err)
{
    int fd;
    into->size = 0;
    TRY(open_file(p, file, &fd, err));
    if (fd < 0) return WEIR_OK;
    weir_status status = file_read_at(fd, into->text, HEAD_BYTES, offset, &into->size,
                                      p->files.items[file].path, err);
    close(fd);
    return status;
}

static weir_status is_copy_of_live(const pairer *p, int file, bool *is_copy, weir_error *err)
{
    const head *h = p->out->sightings[file].head;
    *is_copy = p->live >= 0 && !p->out->sightings[p->live].head->is_packed;
    if (*is_copy && h->is_packed) {
        const head *live = NULL;
        if (file == p->live - 1) TRY(read_head(p, p->live, &live, err));
        *is_copy = live && head_extends(live, head_print_of(h));
        return WEIR_OK;
    }
    const int64_t offsets[] = {0, MAX(h->stamp.size - HEAD_BYTES, 0)};
    for (size_t i = 0; *is_copy && i < COUNT_OF(offsets); i++) {
        head own, live;
        TRY(read_at(p, file, offsets[i], &own, err));
        TRY(read_at(p, p->live, offsets[i], &live, err));
        *is_copy = live.size >= own.size && memcmp(own.text, live.text, own.size) == 0;
    }
    return WEIR_OK;
}

static bool was_renamed(const pairer *p, const head *h)
{
    for (int index = 0; !h->is_packed && index < p->known_count; index++) {
        const generation *g = &p->known[index];
        if (!p->is_taken[index] && g->is_live && g->was_seen && has_grown(g, h)) return true;
    }
    return false;
}

static weir_status pair_rotated(const pairer *p, int file, weir_error *err)
{
    sighting *seen = &p->out->sightings[file];
    if (seen->generation != GENERATION_NEW) return WEIR_OK;
    bool is_copy = has_unpacked_twin(p, p->files.items[file].path);
    if (!is_copy) {
        TRY(read_head(p, file, &seen->head, err));
        if (seen->head->size && !was_renamed(p, seen->head))
            TRY(is_copy_of_live(p, file, &is_copy, err));
    }
    p->out->has_copy |= is_copy && file == p->live - 1;
    if (is_copy || !seen->head->size) seen->generation = GENERATION_NONE;
    pair_by_head(p, file, was_moved);
    return WEIR_OK;
}

/* More may have been read, between the copying and the truncation, than the copy has. */
static void pair_short_copy(const pairer *p, int file)
{
    const sighting *seen = &p->out->sightings[file];
    for (int index = 0; seen->generation == GENERATION_NEW && index < p->known_count; index++) {
        const generation *g = &p->known[index];
        bool was_truncated = g->is_live && g->inode == p->files.items[p->live].inode;
        if (!p->is_taken[index] && was_truncated && (int64_t)seen->head->size < g->print.size &&
            head_print_of(seen->head).line_hash == g->print.line_hash)
            pair(p, file, index);
    }
}

weir_status generations_pair(arena *a, const generation *known, int known_count, log_files files,
                             const char *encoding, pairing *out, weir_error *err)
{
    int live = files.count && files.items[files.count - 1].is_live ? files.count - 1 : -1;
    pairer p = {a, known, known_count, files, encoding, ARENA_NEW(a, bool, known_count), live, out};
    *out = (pairing){.sightings = ARENA_NEW(a, sighting, files.count)};
    sighting *seen = out->sightings;
    for (int file = 0; file < files.count; file++) seen[file].generation = GENERATION_NEW;
    pair_unchanged(&p);
    if (live >= 0) {
        TRY(read_head(&p, live, &seen[live].head, err));
        if (!seen[live].head->size) seen[live].generation = GENERATION_NONE;
        pair_by_head(&p, live, has_grown);
    }
    int rotated_count = files.count - (live >= 0);
    for (int file = 0; file < rotated_count; file++) TRY(pair_rotated(&p, file, err));
    if (live < 0) return WEIR_OK;

    for (int file = 0; file < rotated_count; file++) pair_short_copy(&p, file);
    pair_by_head(&p, live, was_replaced);
    const head *before = seen[live].head, *after;
    TRY(read_head(&p, live, &after, err));
    out->is_torn |=
        after->stamp.size < before->stamp.size || !head_extends(after, head_print_of(before));
    return WEIR_OK;
}
