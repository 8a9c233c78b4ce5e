/* A finite job writes a hidden file and renames it, so the output may even replace an input. */
#include "cli/clean_output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/terminal.h"
#include "connectors/kinds.h"
#include "formats/lines.h"

extern const format RAW_FORMAT;

typedef struct output_plan {
    table_sink base;
    clean_output output;
} output_plan;

typedef struct output_sink {
    format_sink base;
    const char *hidden_path, *final_path; /* the first is NULL unless that file exists */
} output_sink;

/* No line of a trace starts with a brace. */
static weir_status write_traced(sink *s, str bytes, weir_error *err)
{
    while (bytes.size) {
        str line = str_slice(bytes, 0, lines_first_size(bytes));
        TRY(line.data[0] == '{' ? format_sink_write(s, line, err)
                                : terminal_write(STDERR_FILENO, line, "standard error", err));
        bytes = str_slice(bytes, line.size, bytes.size);
    }
    return WEIR_OK;
}

/* With no checkpoints, there is no need of a second phase. */
static weir_status publish(sink *base, sink_moment at, buffer *state, weir_error *err)
{
    (void)state;
    output_sink *s = (output_sink *)base;
    if (at.occasion != SINK_END) return WEIR_OK;
    if (fsync(s->base.fd) != 0 || rename(s->hidden_path, s->final_path) != 0)
        return fail_errno(err, "cannot write %s", s->base.name);
    s->hidden_path = NULL;
    return WEIR_OK;
}

static void release(void *object)
{
    output_sink *s = object;
    close(s->base.fd);
    if (s->hidden_path) unlink(s->hidden_path);
}

static weir_status open_file(arena *a, clean_output output, output_sink *s, weir_error *err)
{
    struct stat status;
    char real[PATH_MAX];
    bool exists = stat(output.path, &status) == 0;
    s->base.name = output.path;
    if (output.is_finite && (!exists || S_ISREG(status.st_mode))) {
        const char *path = s->final_path =
            realpath(output.path, real) ? arena_cstring(a, str_of(real)) : output.path;
        const char *name = basename(path);
        s->hidden_path = arena_printf(a, "%.*s.weir-%d-%llx.inprogress", (int)(name - path), path,
                                      (int)getpid(), (long long)monotonic_nanos());
        s->base.fd = open(s->hidden_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? status.st_mode & 0777 : 0666);
    } else {
        s->base.fd = open(output.path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    }
    if (s->base.fd < 0) return refuse(err, NO_PLACE, "cannot write %s: %m", output.path);
    arena_defer(a, release, s);
    return WEIR_OK;
}

static weir_status open_sink(const table_sink *planned, const sink_env *env, sink **out,
                             weir_error *err)
{
    clean_output output = ((const output_plan *)planned)->output;
    sink_methods *methods = ARENA_NEW(env->arena, sink_methods, 1);
    output_sink *s = ARENA_NEW(env->arena, output_sink, 1);
    s->base = (format_sink){{methods}, {.format = &RAW_FORMAT}, env->stdout_fd, "standard output"};
    if (output.path && strcmp(output.path, "-") != 0) TRY(open_file(env->arena, output, s, err));
    *methods = (sink_methods){.encode = format_sink_encode,
                              .write = output.traces ? write_traced : format_sink_write,
                              .prepare = s->hidden_path ? publish : NULL};
    *out = &s->base.base;
    return WEIR_OK;
}

const table_sink *clean_output_plan(arena *a, const table_def *table, clean_output output)
{
    output_plan *planned = ARENA_NEW(a, output_plan, 1);
    bool is_file = output.path && strcmp(output.path, "-") != 0;
    *planned = (output_plan){
        {.table = table, .description = "JSON lines", .open = open_sink, .is_durable = is_file},
        output};
    return &planned->base;
}
