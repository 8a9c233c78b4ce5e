/* The print sink: each change as Flink prints it, as in +I[a, 1]. */
#include <unistd.h>

#include "connectors/kinds.h"
#include "data/text_write.h"

typedef struct print_plan {
    table_sink base;
    const char *identifier;
    bool uses_standard_error;
} print_plan;

typedef struct print_sink {
    format_sink base;
    str prefix;
} print_sink;

static const option_spec OPTIONS[] = {
    {"print-identifier", OPTION_TEXT, offsetof(print_plan, identifier), "",
     "Text before each line.", NULL},
    {"standard-error", OPTION_BOOL, offsetof(print_plan, uses_standard_error), "false",
     "Print to standard error.", NULL},
    {0},
};

static void encode(const sink *s, const batch *rows, buffer *out, size_t *ends)
{
    FOR_EACH_ROW (row, rows->selected) {
        buffer_append_str(out, ((const print_sink *)s)->prefix);
        buffer_append_str(out, row_kind_text(rows, row));
        buffer_append_char(out, '[');
        for (const column *c = rows->columns; c < rows->columns + rows->column_count; c++) {
            if (c > rows->columns) buffer_append_str(out, STR(", "));
            text_write_printed(out, c->type, column_get(c, row));
        }
        buffer_append_str(out, STR("]\n"));
        *ends++ = out->size;
    }
}

static weir_status open_sink(const table_sink *base, const sink_env *env, sink **out,
                             weir_error *err)
{
    (void)err;
    static const sink_methods METHODS = {encode, format_sink_write, NULL};
    const print_plan *planned = (const print_plan *)base;
    print_sink *s = ARENA_NEW(env->arena, print_sink, 1);
    s->base.base.methods = &METHODS;
    s->base.fd = planned->uses_standard_error ? STDERR_FILENO : env->stdout_fd;
    s->base.name = planned->uses_standard_error ? "standard error" : "standard output";
    if (*planned->identifier)
        s->prefix = str_of(arena_printf(env->arena, "%s> ", planned->identifier));
    *out = &s->base.base;
    return WEIR_OK;
}

static const table_sink *plan_sink(const connector_request *request)
{
    print_plan planned = {.base = {request->table, true, "print", open_sink}};
    option_apply_all(OPTIONS, request->table->options, &planned, request->found);
    return arena_copy(request->arena, &planned, sizeof planned);
}

const connector PRINT_CONNECTOR = {.name = "print", .options = OPTIONS, .plan_sink = plan_sink};
