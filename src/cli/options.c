/* weir options: the table of settings, for people to read. */
#include "base/buffer.h"
#include "cli/messages.h"
#include "plan/settings.h"

#define TEXT_COLUMNS 76

static void append_wrapped(buffer *out, const char *text)
{
    for (str rest = str_of(text); rest.size;) {
        const char *space =
            rest.size > TEXT_COLUMNS ? memrchr(rest.data, ' ', TEXT_COLUMNS + 1) : NULL;
        size_t size = space ? (size_t)(space - rest.data) : rest.size;
        buffer_printf(out, "    %.*s\n", (int)size, rest.data);
        rest = str_slice(rest, MIN(size + 1, rest.size), rest.size);
    }
}

exit_status command_options(const arguments *args)
{
    buffer *out = buffer_new_in(args->arena);
    const char *ignored = "";
    for (const option_spec *spec = SETTING_SPECS; spec->key; spec++) {
        if (spec->kind == OPTION_IGNORED) {
            ignored = arena_printf(args->arena, "%s%s%s", ignored, *ignored ? ", " : "", spec->key);
            continue;
        }
        buffer_printf(out, "%s", spec->key);
        if (spec->initial) buffer_printf(out, " = %s", spec->initial);
        buffer_append_char(out, '\n');
        append_wrapped(out, spec->description);
        if (spec->choices) append_wrapped(out, spec->choices);
        buffer_append_char(out, '\n');
    }
    buffer_printf(out, "Flink's tuning settings are accepted and ignored:\n");
    append_wrapped(out, ignored);
    return print_result(buffer_str(out));
}
