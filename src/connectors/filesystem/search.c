/* Thin layers over glob and fts. */
#include "connectors/filesystem/search.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <glob.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/utf8.h"

/* Released with the arena, in case memory runs out on the way. */
typedef struct walk {
    file_search *search;
    place at;
    glob_t matches;
    FTS *tree;
} walk;

static void walk_deinit(void *object)
{
    walk *w = object;
    if (w->tree) fts_close(w->tree);
    globfree(&w->matches);
    w->tree = NULL;
    w->matches = (glob_t){0};
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_wanted(const file_search *s, const char *name)
{
    if (!s->wanted) return true;
    str path = utf8_repair(s->arena, str_of(path_absolute(s->arena, name)));
    return regex_find(s->matcher, s->wanted, path) == REGEX_FOUND;
}

static void add_file(file_search *s, const FTSENT *entry)
{
    if (!is_wanted(s, entry->fts_path)) return;
    ARENA_PUSH(s->arena, s->files, s->count,
               (found_file){arena_cstring(s->arena, str_of(entry->fts_path)),
                            file_stamp_of(entry->fts_statp), entry->fts_info == FTS_F});
}

static bool is_passed_over(const file_search *s, const FTSENT *entry)
{
    bool is_partition =
        s->has_partitions && entry->fts_info == FTS_D && strchr(entry->fts_name, '=');
    return entry->fts_level > 0 && file_name_is_hidden(entry->fts_name) && !is_partition;
}

static weir_status add_tree(walk *w, const char *root, weir_error *err)
{
    file_search *s = w->search;
    w->tree = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!w->tree) return fail_errno(err, "cannot read %s", root);
    for (FTSENT *entry; (entry = fts_read(w->tree));) {
        int info = entry->fts_info;
        if (is_passed_over(s, entry)) {
            fts_set(w->tree, entry, FTS_SKIP);
        } else if (info == FTS_F || info == FTS_DEFAULT) {
            add_file(s, entry);
        } else if (info != FTS_D && info != FTS_DP && info != FTS_DC) {
            errno = info == FTS_SLNONE ? ENOENT : entry->fts_errno;
            if (errno != ENOENT || !s->may_be_missing)
                return refuse(err, w->at, "cannot read %s: %m", entry->fts_path);
            s->was_missing |= entry->fts_level == 0 && !w->matches.gl_pathc;
        }
    }
    fts_close(w->tree);
    w->tree = NULL;
    return WEIR_OK;
}

static weir_status add_matches(walk *w, const char *pattern, weir_error *err)
{
    int result = glob(pattern, GLOB_BRACE, NULL, &w->matches);
    if (result == GLOB_NOSPACE) memory_exhausted();
    if (result != 0 && !w->search->may_be_missing)
        return refuse(err, w->at, "no file matches %s", pattern);
    for (size_t i = 0; i < w->matches.gl_pathc; i++) {
        const char *match = w->matches.gl_pathv[i];
        if (!file_name_is_hidden(basename(match)) || file_name_is_hidden(basename(pattern)))
            TRY(add_tree(w, match, err));
    }
    return WEIR_OK;
}

weir_status file_search_add(file_search *s, local_path path, weir_error *err)
{
    walk *w = ARENA_NEW(s->arena, walk, 1);
    *w = (walk){s, .at = path.at};
    if (s->wanted && !s->matcher) s->matcher = regex_matcher_new(s->arena);
    arena_defer(s->arena, walk_deinit, w);
    bool is_glob = strpbrk(path.text, "*?[{") && access(path.text, F_OK) != 0;
    TRY(is_glob ? add_matches(w, path.text, err) : add_tree(w, path.text, err));
    walk_deinit(w);
    return WEIR_OK;
}

/* fnmatch has @(a|b) for {a,b}. */
static const char *without_braces(arena *a, const char *pattern)
{
    char *start = arena_bytes(a, 2 * strlen(pattern) + 1), *out = start;
    for (int depth = 0; *pattern; pattern++) {
        char c = *pattern;
        if (c == '{')
            out = stpcpy(out, "@(");
        else if (depth && c == '}')
            *out++ = ')';
        else if (depth && c == ',')
            *out++ = '|';
        else
            *out++ = c;
        depth += (c == '{') - (depth && c == '}');
    }
    while (out > start && out[-1] == '/') out--;
    *out = '\0';
    return start;
}

bool file_search_would_find(const file_search *s, local_path path, const char *name)
{
    if (strcmp(name, path.text) == 0) return is_wanted(s, name);
    int flags = FNM_PATHNAME | FNM_LEADING_DIR | FNM_EXTMATCH;
    /* A hidden name counts only if the glob asks for such, and not for being in a folder. */
    if (file_name_is_hidden(basename(name))) {
        if (!file_name_is_hidden(basename(path.text))) return false;
        flags &= ~FNM_LEADING_DIR;
    }
    return fnmatch(without_braces(s->arena, path.text), name, flags) == 0 && is_wanted(s, name);
}
