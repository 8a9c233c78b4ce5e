/* What the two halves of the filesystem connector share. */
#pragma once

#include "connectors/byte_source.h"

/* The 'path' option as a local path. */
typedef struct local_path {
    const char *text;
    place at;
    bool is_standard_stream;
} local_path;

/* If the option is missing or refused, that is recorded and the path is empty. */
local_path filesystem_path(const connector_request *request);

const table_sink *filesystem_plan_sink(const connector_request *request);
