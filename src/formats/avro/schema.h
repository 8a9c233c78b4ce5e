/* Avro schemas: read from their JSON, or made for a table as Flink makes them. */
#pragma once

#include "data/json_tree.h"
#include "plan/table_def.h"

typedef enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_FIXED,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
} avro_kind;

typedef enum avro_meaning {
    AVRO_PLAIN,
    AVRO_DECIMAL,
    AVRO_DATE,
    AVRO_TIME,
    AVRO_TIMESTAMP
} avro_meaning;

/* A record's field, an enum's symbol, a union's branch, or the items of an array or a map. */
typedef struct avro_part {
    str name;
    const struct avro_schema *schema;
    const json_node *fallback, *aliases; /* a field's; each may be NULL */
} avro_part;

typedef struct avro_schema {
    avro_kind kind;
    avro_meaning meaning;
    int scale;   /* of a decimal, or the digits of a time's fraction */
    size_t size; /* AVRO_FIXED */
    const char *full_name;
    avro_part *parts;
    int part_count;
} avro_schema;

/* The named types that have been read so far, which later schemas may use. Start it zeroed. */
typedef struct avro_names {
    const avro_schema **items;
    int count;
} avro_names;

/* The schema lives in the arena, which must not be rewound. */
weir_status avro_schema_read(arena *a, str json, avro_names *known, const avro_schema **out,
                             weir_error *err);

/* Appends the JSON of Flink's schema for the table. */
weir_status avro_schema_write(buffer *out, arena *a, const table_def *table, bool has_legacy_times,
                              weir_error *err);

/* As in "long" or "record". */
const char *avro_kind_name(avro_kind kind);

/* Whether the values of a schema that is no union can be those of the type, leaving aside its
 * parts. */
bool avro_fits(const avro_schema *s, const type *t);

/* These are for the JSON of schemas and registries. What is missing is an empty text. */
str avro_json_text(arena *a, const json_node *object, const char *key);
weir_status avro_json_read(arena *a, str text, const json_node **out, weir_error *err);
