/* Reads values from text: the one place where casts and formats learn how a value is spelt.
 * Each call takes the whole text, with no space around it, and returns false unless it is a
 * value that fits. None reads outside the text. */
#pragma once

#include "base/zone.h"
#include "data/column.h"

/* An optional sign, then digits. */
bool text_parse_int(str text, int64_t *out);

/* Java's forms: decimal and exponent notation, NaN and Infinity. */
bool text_parse_double(str text, double *out);
bool text_parse_float(str text, float *out);

/* Decimal and exponent notation, rounded half up to `scale`. */
bool text_parse_decimal(str text, int precision, int scale, int128 *out);

/* A date, then optionally a time after a space or a 'T', then optionally 'Z' or an offset. */
typedef struct parsed_timestamp {
    moment wall; /* as written */
    bool has_offset;
    int64_t offset_ms;
} parsed_timestamp;

bool text_parse_timestamp(str text, parsed_timestamp *out);

/* Hours and minutes, then optionally seconds and a fraction. */
bool text_parse_time(str text, int64_t *ms_of_day);

/* Any type that is not nested; text and bytes are views. `local` is the zone of a TIMESTAMP_LTZ
 * that has no offset, and the zone that a TIMESTAMP with an offset is moved to; NULL is UTC. */
bool text_parse_value(const type *t, str text, const zone *local, value *out);

/* Why text_parse_value refused the text, as in "'abc' is not an INT". Shortens long text. */
const char *text_parse_failure(arena *a, const type *t, str text);
