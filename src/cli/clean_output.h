/* Where `weir clean` writes: standard output or one file, with the trace on standard error. */
#pragma once

#include "connectors/connector.h"

typedef struct clean_output {
    const char *path; /* NULL or "-" for standard output */
    bool is_finite;   /* so the file can appear whole or not at all */
    bool traces;
} clean_output;

const table_sink *clean_output_plan(arena *a, const table_def *table, clean_output output);
