/* Reads JSON objects into the columns of a ROW type, converting values as Flink does. */
#pragma once

#include "base/zone.h"
#include "data/column.h"

typedef struct json_reader json_reader;

typedef struct json_read_options {
    const zone *local_zone;
    bool fails_on_missing_field;
} json_read_options;

/* It belongs to one thread, and is released with the arena. */
json_reader *json_reader_new(arena *a, const type *row, json_read_options options);

/* Starts new columns in `a`, with room for `capacity` rows. Only the wanted ones get values. */
void json_reader_begin(json_reader *reader, arena *a, const bool *wanted, uint32_t capacity);

/* Reads the object at `at`, in a line as data/json_scan.h describes it, and returns its end, or
 * NULL if it is malformed. A value that cannot be converted is left NULL, and `*complaint` tells
 * of the first such one; it is NULL if there was none. */
const char *json_reader_read(json_reader *reader, const char *at, uint32_t row,
                             const char **complaint);

/* Few enough that their text stays in the nearest cache. */
#define JSON_SWEEP_OBJECTS 128

/* Reads up to that many objects, far faster than one by one, into the rows from `first_row` on.
 * Each place becomes its object's end, or NULL if it is malformed or would have a complaint. */
void json_reader_sweep(json_reader *reader, const char **places, uint32_t count,
                       uint32_t first_row);

/* The columns, of which `size` rows were used. */
column *json_reader_finish(json_reader *reader, uint32_t size);
