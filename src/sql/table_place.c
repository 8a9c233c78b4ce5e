#include "sql/table_place.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* One that leads nowhere yet may lead to what an earlier job is about to write. */
static bool is_link(arena *a, str path)
{
    struct stat status;
    path.size -= path.data[path.size - 1] == '/';
    return lstat(arena_cstring(a, path), &status) == 0 && S_ISLNK(status.st_mode);
}

/* Without links or dots in the part that exists, and ending in a slash. A glob stands for the
 * folder in which it starts. */
static const char *resolve(arena *a, const char *path)
{
    size_t size = strcspn(path, "*?[{");
    if (path[size])
        while (size && path[size - 1] != '/') size--;
    const char *missing = "";
    char real[PATH_MAX];
    while (!realpath(size ? arena_cstring(a, (str){path, size}) : ".", real)) {
        if (!size || is_link(a, (str){path, size})) return "/";
        size_t start = size - 1;
        while (start && path[start - 1] != '/') start--;
        str part = {path + start, size - start - (path[size - 1] == '/')};
        if (str_equal(part, STR(".."))) return "/";
        if (part.size && !str_equal(part, STR(".")))
            missing = arena_printf(a, "%.*s/%s", STR_ARG(part), missing);
        size = start;
    }
    return arena_printf(a, "%s/%s", real[1] ? real : "", missing);
}

/* NULL for a table whose rows lie nowhere. */
static const char *place_of(arena *a, const table_def *table, bool is_written)
{
    const option *kind = option_find(table->options, "connector");
    const option *path = option_find(table->options, "path");
    if (!kind || strcmp(kind->value, "blackhole") == 0) return NULL;
    if (strcmp(kind->value, "print") == 0) return "standard output/";
    if (!path) return arena_printf(a, "%s/", kind->value);
    if (strcmp(path->value, "-") == 0) return is_written ? "standard output/" : "standard input/";
    return resolve(a, option_local_path(path, &(diagnostics){.arena = a}));
}

static void add(arena *a, table_places *to, str added)
{
    if (name_index_find(to, added) == NO_NAME) name_index_add(a, to, added);
}

void table_places_add(arena *a, table_places *to, const table_def *table, bool is_written)
{
    const char *found = place_of(a, table, is_written);
    if (found) add(a, to, str_of(found));
}

void table_places_add_all(arena *a, table_places *to, table_places added)
{
    for (int i = 0; i < added.count; i++) add(a, to, added.names[i]);
}

static bool any_lies_in(table_places inner, table_places outer)
{
    for (int i = 0; i < inner.count; i++) {
        str path = inner.names[i];
        for (size_t at = 0; at < path.size; at++)
            if (path.data[at] == '/' &&
                name_index_find(&outer, str_slice(path, 0, at + 1)) != NO_NAME)
                return true;
    }
    return false;
}

bool table_places_overlap(table_places x, table_places y)
{
    return x.count && y.count && (any_lies_in(x, y) || any_lies_in(y, x));
}
