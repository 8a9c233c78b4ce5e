/* The two expressions that only subqueries need. */
#pragma once

#include "expr/expr.h"

/* Stands for a column of the enclosing query that has the number `query`, until the binder has
 * made a join of the subquery. One that is left in the plan fails the job. */
const expr *expr_outer_column(arena *a, int query, int column, const type *t);

/* Which column of that query `e` is, or -1. */
int expr_outer_column_number(const expr *e, int query);

/* Sets read[i] for each column of that query which `e` reads, and returns whether there is any.
 * `e` and `read` may be NULL. */
bool expr_mark_outer_columns(const expr *e, int query, bool *read);

/* `only`, unless `row_count` is above 1: that fails the job. */
const expr *expr_single_value(arena *a, const expr *row_count, const expr *only);
