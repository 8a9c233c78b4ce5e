/* Changes of type, for the convert filter and grok's typed captures. */
#pragma once

#include "clean/record.h"

typedef enum conversion { TO_STRING, TO_INTEGER, TO_FLOAT, TO_BOOLEAN } conversion;

/* The names of types, ending in NULL, and what each stands for. */
extern const char *const CONVERSION_NAMES[];
conversion conversion_at(int index);

/* Converts a value that is not absent, or fails the record. */
weir_outcome conversion_apply(conversion to, record *r, weir_key field, weir_json *v);
