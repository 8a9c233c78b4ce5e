/* A JavaScript expression over a record's fields. While it runs, a FLOAT may be NaN or infinite,
 * and MISSING means that the record has failed. */
#pragma once

#include "clean/setup.h"

typedef struct script script;

/* NULL if `source` is. */
const script *script_compile(setup *s, const config_node *source);

/* A value that JSON can hold, or MISSING after failing the record. */
weir_json script_run(const script *s, record *r);
