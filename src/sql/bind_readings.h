/* The expressions of DEFINE and MEASURES. What they read of a match is collected as readings, and
 * the rest is bound as usual, over a row of those. */
#pragma once

#include "plan/match.h"
#include "sql/binder.h"

typedef struct reading_scope {
    relation *input;
    const match_node *node;
    const char *clause;
    int own_variable; /* in DEFINE; ANY_VARIABLE in MEASURES */
    int first_column; /* where the readings will be in that row */
    readings found;
    hash_index found_index;
} reading_scope;

/* Its number, or ANY_VARIABLE if there is none of that name. */
int find_variable(const match_node *node, const char *name);

/* A copy of `e` with an AST_POSITION in place of each reading, which it adds to the scope. */
const ast_expr *extract_readings(binder *b, reading_scope *s, const ast_expr *e);
