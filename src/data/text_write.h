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
/* With no exponent, and `scale` digits after the point. */
char *text_write_decimal(char *out, int128 unscaled, int scale);
char *text_write_date(char *out, int64_t days);

/* As CAST(v AS STRING) gives it. Inside a nested value, NULL is written as NULL. */
void text_write_cast(buffer *out, const type *t, value v, const zone *local);

/* As the print connector shows a value, NULL included. */
void text_write_printed(buffer *out, const type *t, value v);

/* A JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void text_write_json_string(buffer *out, str text);
