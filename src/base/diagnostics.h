/* All that is wrong with a script or config, gathered so that one run reports every blocker. */
#pragma once

#include "base/arena.h"

/* Start one as `(diagnostics){.arena = arena}`. */
typedef struct diagnostics {
    arena *arena;
    weir_error *items; /* a warning has the code WEIR_OK */
    int count;
    int error_count;
} diagnostics;

/* Records a copy, unless the same message is there for the same place already. */
void diagnostics_add(diagnostics *found, const weir_error *err);

PRINTF_LIKE(3, 4) void diagnostics_refuse(diagnostics *found, place at, const char *format, ...);
PRINTF_LIKE(3, 4) void diagnostics_warn(diagnostics *found, place at, const char *format, ...);
