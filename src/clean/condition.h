/* The conditions of `bool` and `when`: fields compared with literals, under AND and OR. */
#pragma once

#include "clean/setup.h"

typedef struct condition condition;

/* NULL if `source` is. */
condition *condition_compile(setup *s, const config_node *source);

/* OK if it is true, DROPPED if it is false or unknown, and FAILED if it cannot be told. */
weir_outcome condition_test(const condition *c, record *r);
