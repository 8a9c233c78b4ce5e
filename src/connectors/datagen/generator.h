/* Makes up the values of one datagen column, as its fields.NAME.* options say. */
#pragma once

#include "connectors/kinds.h"

typedef struct generator generator;

/* What the generators of one table share while they are planned. */
typedef struct generator_planner {
    const connector_request *request;
    const char **known_keys; /* each option that some generator would read */
    int known_count;
    int64_t row_limit; /* lowered to the length of the shortest sequence */
} generator_planner;

/* `prefix` is as in "fields.price". */
const generator *generator_plan(generator_planner *planner, const char *prefix, const type *t);

/* What the values of one batch are drawn from. */
typedef struct generation {
    arena *arena;
    uint64_t random;   /* any number; each draw moves it on */
    int64_t first_row; /* from 0 */
    int64_t now_ms, local_now_ms;
} generation;

column generator_run(const generator *g, generation *from, uint32_t size);

/* Roughly the memory that one value takes. */
size_t generator_value_bytes(const generator *g);
