/* What a kind of connector defines, and what it is given to plan with. */
#pragma once

#include "base/regex.h"
#include "connectors/connector.h"

/* A table's format, configured. */
typedef struct table_format {
    const format *format;
    const void *config;
    const type *row; /* the columns that it holds */
} table_format;

typedef struct connector_request {
    arena *arena;
    const table_def *table;
    table_format format; /* if the connector has one; zeroed if it was refused */
    bool overwrite;
    diagnostics *found;
} connector_request;

/* The planning calls record what is wrong. Their result is then not used. */
typedef struct connector {
    const char *name;
    const option_spec *options;
    bool has_format;
    bool can_overwrite;
    bool has_partitions; /* the columns of PARTITIONED BY are kept outside the format */
    const table_source *(*plan_source)(const connector_request *request); /* NULL for a sink */
    const table_sink *(*plan_sink)(const connector_request *request);     /* NULL for a source */
    /* For a durable sink: see connector_retire_sink. */
    weir_status (*retire_sink)(const sink_env *env, weir_error *err);
    const metadata_spec *metadata;          /* may be NULL */
    const char *format_metadata_prefix;     /* what stands before the format's keys; may be NULL */
    const option_spec *const *more_options; /* NULL, or ending in it */
    /* For one that configures formats itself: whether it will check this option as theirs. */
    bool (*is_format_option)(const char *key);
} connector;

/* The one that these options name, or NULL. */
const connector *connector_of(option_list options);

/* The table without the connector's METADATA columns. */
const table_def *connector_without_metadata(arena *a, const table_def *table);

/* The table's option of that key, or NULL. */
static inline const option *connector_option(const connector_request *request, const char *key)
{
    return option_find(request->table->options, key);
}

/* The option, or NULL after recording that it is missing. */
const option *connector_require(const connector_request *request, const char *key);

/* The option as a regex for whole names. NULL if `given` is, or after recording the refusal. */
const regex *connector_pattern(const connector_request *request, const option *given);

/* The format that the required option `key` names, or NULL after recording the refusal. */
const format *connector_choose_format(const connector_request *request, const char *key);

/* For EXPLAIN: the connector, what it reaches, and the format. */
const char *connector_describe(const connector_request *request, const char *target);

/* A sink that writes a format's records to a descriptor. Others begin their struct with it. */
typedef struct format_sink {
    sink base;
    table_format format;
    int fd;
    const char *name; /* for messages */
} format_sink;

void format_sink_encode(const sink *s, const batch *rows, buffer *out, size_t *ends);
weir_status format_sink_write(sink *s, str bytes, weir_error *err);

/* +I, -U, +U or -D. */
static inline str row_kind_text(const batch *rows, uint32_t row)
{
    static const char TEXTS[][2] = {{'+', 'I'}, {'-', 'U'}, {'+', 'U'}, {'-', 'D'}};
    return (str){TEXTS[batch_kind(rows, row)], 2};
}
