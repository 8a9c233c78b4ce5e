/* The source of every connector whose input is a run of bytes in some format. */
#pragma once

#include "connectors/kinds.h"

/* One partition. */
typedef struct byte_input {
    const char *name;
    int fd; /* borrowed for the life of the source; or -1 to open `name` when its turn comes */
} byte_input;

/* A connector's own plan may begin with this. */
typedef struct byte_plan {
    table_source base;
    table_format format;
    const char *encoding; /* or NULL */
} byte_plan;

#define ENCODING_OPTION                                                     \
    {                                                                       \
        .key = "encoding", .kind = OPTION_IGNORED,                          \
        .description = "The character set of the input, as iconv names it." \
    }

/* Fills in all but `bounded`, `single_use` and `open`. `target` is for the description. */
byte_plan byte_plan_of(const connector_request *request, const char *target);

/* Sinks write UTF-8, so they refuse another 'encoding'. */
void byte_plan_check_sink(const connector_request *request);

source *byte_source_new(const byte_plan *planned, const source_env *env, const byte_input *inputs,
                        int count);
