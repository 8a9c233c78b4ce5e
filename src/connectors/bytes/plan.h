/* What the connectors that read or write a run of bytes plan alike. */
#pragma once

#include "connectors/bytes/partitioning.h"

/* A connector's own plan may begin with this. */
typedef struct byte_plan {
    table_source base;
    table_format format;
    const char *encoding;           /* or NULL */
    const partitioning *partitions; /* or NULL */
} byte_plan;

#define ENCODING_OPTION                                                     \
    {                                                                       \
        .key = "encoding", .kind = OPTION_IGNORED,                          \
        .description = "The character set of the input, as iconv names it." \
    }

/* Fills in all but `bounded`, `single_use`, `replayable` and `open`. `target` is for the
 * description. */
byte_plan byte_plan_of(const connector_request *request, const char *target);

/* Sinks write UTF-8, so they refuse another 'encoding'. Gives the kind that the format makes. */
sink_kind byte_plan_check_sink(const connector_request *request);
