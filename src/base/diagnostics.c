/* Gathers errors and warnings. */
#include "base/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/variables.h"

/* Later ones are only counted, but for the first error. */
#define MOST_KEPT 1000

void diagnostics_add(diagnostics *found, const weir_error *err)
{
    if (found->count >= MOST_KEPT && (found->error_count || err->code == WEIR_OK)) {
        found->error_count += err->code != WEIR_OK;
        return;
    }
    for (int i = 0; i < found->count; i++) {
        const weir_error *seen = &found->items[i];
        if (seen->line == err->line && seen->column == err->column &&
            strcmp(seen->message, err->message) == 0)
            return;
    }
    ARENA_PUSH(found->arena, found->items, found->count, *err);
    found->error_count += err->code != WEIR_OK;
}

PRINTF_LIKE(4, 0)
static void add_formatted(diagnostics *found, weir_status code, place at, const char *format,
                          va_list args)
{
    weir_error err = {.code = code, .line = at.line, .column = at.column};
    vsnprintf(err.message, sizeof err.message, format, args);
    variables_hide(err.message, sizeof err.message);
    diagnostics_add(found, &err);
}

void diagnostics_refuse(diagnostics *found, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(found, WEIR_INVALID, at, format, args);
    va_end(args);
}

void diagnostics_warn(diagnostics *found, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(found, WEIR_OK, at, format, args);
    va_end(args);
}
