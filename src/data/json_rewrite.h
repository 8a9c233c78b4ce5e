/* Writes a parsed JSON value again, as Flink does: with no space, and only the escapes it needs. */
#pragma once

#include "data/json_tree.h"

/* How to spell a number that has a point or an exponent. None of these loses a digit. */
typedef enum json_numbers {
    JSON_NUMBERS_AS_WRITTEN,
    JSON_NUMBERS_AS_DOUBLES,  /* 1.50 as 1.5, and 1e3 as 1000.0 */
    JSON_NUMBERS_AS_DECIMALS, /* 1.50 as 1.50, and 1e3 as 1E+3 */
} json_numbers;

typedef struct json_rewriter {
    buffer *out;
    arena *scratch;
    json_numbers numbers;
    bool sorts_keys; /* and keeps only the last of equal keys */
} json_rewriter;

void json_rewrite(const json_rewriter *w, const json_node *node);

/* Orders keys as Java orders strings. */
int json_key_compare(str a, str b);
