/* Correctly rounded conversions between floating-point numbers and decimal text. */
#pragma once

#include "glue/linkage.h"

/* Each takes the whole text, in std::from_chars's notation. A number too large for the type is
 * refused, and one too small becomes zero. */
GLUE bool glue_parse_double(const char *data, size_t size, double *out);
GLUE bool glue_parse_float(const char *data, size_t size, float *out);

#define GLUE_FLOAT_MAX_BYTES 32

/* The fewest digits that read back as the same finite number, as in 1.5e+07. Returns the end. */
GLUE char *glue_write_double(char *out, double number);
GLUE char *glue_write_float(char *out, float number);
