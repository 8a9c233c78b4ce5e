/* A rotated file's name leads to its log's, one ending at a time:
 *
 *   app-2024-01-31.log.2.gz  ->  app-2024-01-31.log.2  ->  app-2024-01-31.log  ->  app.log
 *
 * A file is read if the table's path stands for any name along the way. */
#include "connectors/filesystem/logs/listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/folder.h"

#define MOST_NUMBER_DIGITS 4
#define LEAST_DATE_DIGITS 6

typedef struct lister {
    arena *arena;
    const files_plan *planned;
    file_search search;
    const char *const *known;
    int known_count;
    log_file *files;
    int count;
} lister;

/* ---- Names ---- */

typedef enum ending { ENDING_NONE, ENDING_NUMBER, ENDING_DATE } ending;

/* What `name` ends in before `end`, as in app.1 or app-20240131, and where that starts. */
static ending find_ending(const char *name, const char *end, const char **start)
{
    const char *run = end;
    while (run > name + 1 && strchr("0123456789-_.:T", run[-1])) run--;
    for (*start = run; *start + 1 < end; ++*start) {
        if (!strchr(".-_", **start) || !isdigit((unsigned char)end[-1])) continue;
        const char *first = *start + 1;
        size_t digits = 0;
        for (const char *at = first; at < end; at++) digits += isdigit((unsigned char)*at) != 0;
        bool has_year = strspn(first, "0123456789") >= 4 && strncmp(first, "20", 2) == 0;
        if (has_year && digits >= LEAST_DATE_DIGITS) return ENDING_DATE;
        if (**start == '.' && digits == (size_t)(end - first) && digits <= MOST_NUMBER_DIGITS)
            return ENDING_NUMBER;
    }
    return ENDING_NONE;
}

/* The path with one ending less, or NULL. It is not certain for 10.0.0.1 or worker.1.log, which
 * are logs of their own unless there is a 10.0.0 or a worker.log. */
static const char *strip_ending(arena *a, const char *path, bool *is_certain)
{
    const char *name = basename(path), *end = path + path_unpacked_size(path), *start;
    *is_certain = true;
    if (*end) return end > name ? arena_cstring(a, (str){path, (size_t)(end - path)}) : NULL;
    ending found = find_ending(name, end, &start);
    if (found == ENDING_NUMBER) {
        const char *word = start;
        while (word > name && isdigit((unsigned char)word[-1])) word--;
        *is_certain = word > name && word[-1] != '.';
    } else if (!found && (end = strrchr(name, '.'))) {
        found = find_ending(name, end, &start);
        *is_certain = found == ENDING_DATE;
    }
    return found ? arena_printf(a, "%.*s%s", (int)(start - path), path, end) : NULL;
}

static bool is_known(const lister *l, const char *path)
{
    return strcmp(path, l->planned->path.text) == 0 ||
           (l->known_count &&
            bsearch(&path, l->known, (size_t)l->known_count, sizeof path, compare_paths));
}

/* The log that the file belongs to, or NULL if it is not to be read. */
static const char *log_of(const lister *l, const char *path, bool is_wanted)
{
    const char *log = path;
    bool is_certain = true, may_go_on = true;
    for (const char *name = path; name; name = strip_ending(l->arena, name, &is_certain)) {
        is_wanted = is_wanted || file_search_would_find(&l->search, l->planned->path, name);
        if (is_known(l, name)) return is_wanted ? name : NULL;
        may_go_on = may_go_on && (is_certain || access(name, F_OK) == 0);
        if (may_go_on) log = name;
    }
    return is_wanted ? log : NULL;
}

/* ---- Listing ---- */

static void add_file(lister *l, const char *path, bool is_wanted)
{
    const char *log = log_of(l, path, is_wanted);
    struct stat status;
    if (!log || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return;
    ARENA_PUSH(l->arena, l->files, l->count,
               (log_file){log, path, (int64_t)status.st_ino, file_stamp_of(&status),
                          strcmp(log, path) == 0});
}

static const char *folder_of(arena *a, const char *path)
{
    return arena_cstring(a, (str){path, (size_t)(basename(path) - path)});
}

static weir_status add_folder(lister *l, const char *folder, const char **found, weir_error *err)
{
    folder_listing entries;
    TRY(folder_list(l->arena, *folder ? folder : ".", "", &entries, err));
    for (int i = 0; i < entries.count; i++) {
        const char *path = arena_printf(l->arena, "%s%s", folder, entries.names[i]);
        add_file(l, path,
                 bsearch(&path, found, (size_t)l->search.count, sizeof path, compare_paths));
    }
    return WEIR_OK;
}

/* Lists each folder in which a log is, or has been. */
static weir_status add_folders(lister *l, weir_error *err)
{
    arena *a = l->arena;
    const char **found = ARENA_ARRAY(a, const char *, l->search.count);
    const char **folders = ARENA_ARRAY(a, const char *, l->search.count + l->known_count + 1);
    size_t count = 0;
    for (int i = 0; i < l->search.count; i++) {
        found[i] = l->search.files[i].path;
        folders[count++] = folder_of(a, found[i]);
    }
    for (int i = 0; i < l->known_count; i++) folders[count++] = folder_of(a, l->known[i]);
    if (!count) folders[count++] = folder_of(a, l->planned->path.text);
    qsort(found, (size_t)l->search.count, sizeof *found, compare_paths);
    qsort(folders, count, sizeof *folders, compare_paths);
    for (size_t i = 0; i < count; i++)
        if (!i || strcmp(folders[i - 1], folders[i]) != 0)
            TRY(add_folder(l, folders[i], found, err));
    return WEIR_OK;
}

static bool is_numbered(const char *path)
{
    const char *start;
    return find_ending(basename(path), path + path_unpacked_size(path), &start) == ENDING_NUMBER;
}

static int compare_files(const void *left, const void *right)
{
    const log_file *a = left, *b = right;
    int order = strcmp(a->log, b->log);
    if (order || a->is_live != b->is_live) return order ? order : a->is_live - b->is_live;
    if (a->stamp.modified_nanos != b->stamp.modified_nanos)
        return a->stamp.modified_nanos < b->stamp.modified_nanos ? -1 : 1;
    /* Dates rise as time goes on, but numbers fall. */
    bool has_number = is_numbered(a->path);
    if (has_number != is_numbered(b->path)) return has_number ? -1 : 1;
    return has_number ? strverscmp(b->path, a->path) : strverscmp(a->path, b->path);
}

static void add_to_log(log_files *log, const log_file *file)
{
    uint64_t name = XXH3_64bits_withSeed(file->path, strlen(file->path), (uint64_t)file->inode);
    log->names_hash += name;
    log->stamps_hash += XXH3_64bits_withSeed(&file->stamp, sizeof file->stamp, name);
    log->count++;
}

weir_status log_listing_take(arena *a, const files_plan *planned, const char *const *known,
                             int known_count, log_listing *out, weir_error *err)
{
    lister l = {a, planned, filesystem_search(planned, a), known, .known_count = known_count};
    TRY(file_search_add(&l.search, planned->path, err));
    TRY(add_folders(&l, err));
    if (l.count) qsort(l.files, (size_t)l.count, sizeof *l.files, compare_files);
    *out = (log_listing){.was_missing = l.search.was_missing};
    for (const log_file *file = l.files; file < l.files + l.count; file++) {
        if (file == l.files || strcmp(file[-1].log, file->log) != 0)
            ARENA_PUSH(a, out->logs, out->count, (log_files){file->log, .items = file});
        add_to_log(&out->logs[out->count - 1], file);
    }
    return WEIR_OK;
}

log_files log_listing_find(const log_listing *listing, const char *log)
{
    const log_files *found = listing->count ? bsearch(&log, listing->logs, (size_t)listing->count,
                                                      sizeof *found, compare_paths)
                                            : NULL;
    return found ? *found : (log_files){.log = log};
}
