/* Writes values as text, in Flink's notations. */
#pragma once

#include "base/buffer.h"
#include "base/zone.h"
#include "data/batch.h"

/* The most that any of the calls which take `char *out` writes. Each returns the end. */
#define TEXT_MAX_SCALAR_BYTES 64

char *text_write_int(char *out, int64_t number);
/* As Java's Double.toString and Float.toString. */
char *text_write_double(char *out, double number);
char *text_write_float(char *out, float number);
/* A finite number as JavaScript writes it. With `marks_whole`, a whole one ends in ".0". */
char *text_write_script_double(char *out, double number, bool marks_whole);
/* With no exponent, and `scale` digits after the point. */
char *text_write_decimal(char *out, int128 unscaled, int scale);
/* As Java's BigDecimal.toString, with an exponent for a tiny number or a negative scale. */
char *text_write_big_decimal(char *out, int128 unscaled, int scale);
/* The same without the zeros at its end, which for a whole number takes an exponent: 1E+2. */
char *text_write_short_decimal(char *out, int128 unscaled, int scale);
char *text_write_date(char *out, int64_t days);
/* The day need not exist. */
char *text_write_civil_date(char *out, civil_date date);

/* How many digits of a second's fraction to write: 0 to 9, or one of these. */
enum {
    FRACTION_TRIMMED = -1,   /* no zeros at the end */
    FRACTION_IN_THREES = -2, /* 0, 3, 6 or 9 */
};

/* HH:MM:SS and a fraction, for the time of day of `m`. */
char *text_write_time(char *out, moment m, int fraction_digits);
char *text_write_timestamp(char *out, moment m, char separator, int fraction_digits);

/* As CAST(v AS STRING) gives it. Inside a nested value, NULL is written as NULL. */
void text_write_cast(buffer *out, const type *t, value v, const zone *local);

/* As the print connector shows a value, NULL included. */
void text_write_printed(buffer *out, const type *t, value v);
void text_write_printed_cell(buffer *out, const column *c, uint32_t row);

/* A JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void text_write_json_string(buffer *out, str text);

/* Bytes as text, with U+FFFD for whatever is not UTF-8. */
void text_write_utf8(buffer *out, str bytes);
