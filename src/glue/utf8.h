/* UTF-8 validation, with the vector code that simdjson picks for this processor. */
#pragma once

#include "glue/linkage.h"

/* Reads nothing outside the text. */
GLUE bool glue_utf8_valid(const char *data, size_t size);
