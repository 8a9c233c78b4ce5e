/* The filesystem connector, and its source: finds the files that a path stands for. */
#include "connectors/filesystem.h"

#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const option_spec OPTIONS[] = {
    {.key = "path",
     .kind = OPTION_IGNORED,
     .description = "A file, a folder, a glob, or - for standard input or output."},
    ENCODING_OPTION,
    {.key = "auto-compaction", .kind = OPTION_IGNORED},
    {.key = "compaction.*", .kind = OPTION_IGNORED},
    {.key = "partition.default-name", .kind = OPTION_IGNORED},
    {.key = "partition.time-extractor.*", .kind = OPTION_IGNORED},
    {.key = "sink.partition-commit.*", .kind = OPTION_IGNORED},
    {.key = "sink.rolling-policy.*", .kind = OPTION_IGNORED},
    {.key = "sink.shuffle-by-partition.enable", .kind = OPTION_IGNORED},
    {.key = "source.report-statistics", .kind = OPTION_IGNORED},
    {0},
};

static const char *const UNSUPPORTED[] = {"source.monitor-interval", "source.path.regex-pattern",
                                          NULL};

typedef struct files_plan {
    byte_plan base;
    local_path path;
} files_plan;

/* A search for files. It is released with the arena too, in case memory runs out on the way. */
typedef struct search {
    arena *arena;
    glob_t matches;
    FTS *walk;
    byte_input *inputs;
    int count;
} search;

local_path filesystem_path(const connector_request *request)
{
    const option *given = connector_require(request, "path");
    if (!given) return (local_path){.text = ""};
    const char *text = option_local_path(given, request->found);
    return (local_path){text, given->value_at, strcmp(given->value, "-") == 0};
}

static void search_deinit(void *object)
{
    search *s = object;
    if (s->walk) fts_close(s->walk);
    globfree(&s->matches);
    s->walk = NULL;
    s->matches = (glob_t){0};
}

static bool is_hidden(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return name[0] == '.' || name[0] == '_';
}

static int compare_paths(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Adds the file at `root`, or all below it in the order of their names. */
static weir_status add_files(search *s, const char *root, place at, weir_error *err)
{
    s->walk = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_paths);
    if (!s->walk) return fail_errno(err, "cannot read %s", root);
    for (FTSENT *entry; (entry = fts_read(s->walk));) {
        int info = entry->fts_info;
        if (entry->fts_level > 0 && is_hidden(entry->fts_name)) {
            fts_set(s->walk, entry, FTS_SKIP);
        } else if (info == FTS_F || info == FTS_DEFAULT) {
            ARENA_PUSH(s->arena, s->inputs, s->count,
                       (byte_input){arena_cstring(s->arena, str_of(entry->fts_path)), -1});
        } else if (info != FTS_D && info != FTS_DP && info != FTS_DC) {
            errno = info == FTS_SLNONE ? ENOENT : entry->fts_errno;
            return refuse(err, at, "cannot read %s: %m", entry->fts_path);
        }
    }
    fts_close(s->walk);
    s->walk = NULL;
    return WEIR_OK;
}

static weir_status add_matches(search *s, local_path pattern, weir_error *err)
{
    int result = glob(pattern.text, GLOB_BRACE, NULL, &s->matches);
    if (result == GLOB_NOSPACE) memory_exhausted();
    if (result != 0) return refuse(err, pattern.at, "no file matches %s", pattern.text);
    for (size_t i = 0; i < s->matches.gl_pathc; i++) {
        const char *match = s->matches.gl_pathv[i];
        if (!is_hidden(match) || is_hidden(pattern.text)) TRY(add_files(s, match, pattern.at, err));
    }
    return WEIR_OK;
}

static weir_status add_path(search *s, local_path path, weir_error *err)
{
    if (path.is_standard_stream)
        ARENA_PUSH(s->arena, s->inputs, s->count, (byte_input){"standard input", STDIN_FILENO});
    else if (strpbrk(path.text, "*?[{") && access(path.text, F_OK) != 0)
        TRY(add_matches(s, path, err));
    else
        TRY(add_files(s, path.text, path.at, err));
    search_deinit(s);
    return WEIR_OK;
}

static local_path plain_path(const char *text)
{
    return (local_path){text, NO_PLACE, strcmp(text, "-") == 0};
}

static weir_status open_source(const table_source *base, const source_env *env, source **out,
                               weir_error *err)
{
    const files_plan *planned = (const files_plan *)base;
    search *s = ARENA_NEW(env->arena, search, 1);
    s->arena = env->arena;
    arena_defer(env->arena, search_deinit, s);
    TRY(add_path(s, planned->path, err));
    for (const char *const *more = base->table->more_paths; more && *more; more++)
        TRY(add_path(s, plain_path(*more), err));
    *out = byte_source_new(&planned->base, env, s->inputs, s->count);
    return WEIR_OK;
}

/* A path that does not exist is not refused here: an earlier statement may be about to write it. */
static bool is_bounded(local_path path)
{
    struct stat status;
    bool exists =
        (path.is_standard_stream ? fstat(STDIN_FILENO, &status) : stat(path.text, &status)) == 0;
    return !exists || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

static const table_source *plan_source(const connector_request *request)
{
    files_plan *planned = ARENA_NEW(request->arena, files_plan, 1);
    local_path path = filesystem_path(request);
    *planned = (files_plan){byte_plan_of(request, path.text), path};
    table_source *base = &planned->base.base;
    base->bounded = is_bounded(path);
    for (const char *const *more = request->table->more_paths; more && *more; more++)
        base->bounded &= is_bounded(plain_path(*more));
    base->single_use = !base->bounded;
    base->open = open_source;
    return base;
}

const connector FILESYSTEM_CONNECTOR = {
    .name = "filesystem",
    .options = OPTIONS,
    .unsupported = UNSUPPORTED,
    .has_format = true,
    .can_overwrite = true,
    .plan_source = plan_source,
    .plan_sink = filesystem_plan_sink,
};
