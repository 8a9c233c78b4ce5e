/* A table as a connector sees it: the columns that are stored, and the options of its WITH. */
#pragma once

#include "base/option.h"
#include "base/zone.h"
#include "data/type.h"

typedef struct table_def {
    const char *name;
    place at;
    const type *row; /* a ROW of the physical columns */
    option_list options;
    const zone *local_zone;

    /* For `weir clean` and YAML jobs, whose one column is each record's JSON. */
    const struct cleaner *cleaner;
    bool traces;                   /* lines that show each stage come before the JSON */
    const char *const *more_paths; /* read after 'path', in order; NULL, or ending in it */
} table_def;
