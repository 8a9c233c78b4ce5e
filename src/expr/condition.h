/* What a planner asks of conditions: their parts, the columns that they read, and whether it is
 * safe to move them. */
#pragma once

#include "expr/list.h"

/* Appends the operands of a chain of AND or of OR; anything else is one operand. */
void expr_list_add_operands(arena *a, expr_list *list, const char *junction, const expr *e);

/* The conditions that must all hold, those of a negated OR too. NULL and TRUE have none. */
expr_list condition_parts(arena *a, const expr *condition);

/* The AND or the OR of the parts; NULL if there are none. */
const expr *condition_join(arena *a, const char *junction, expr_list parts);

/* Either may be NULL. */
const expr *condition_and(arena *a, const expr *x, const expr *y);

/* The same for any number of them. */
const expr *condition_all(arena *a, expr_list conditions);

/* The columns from `first` up to, but not including, `end`. */
typedef struct column_range {
    int first, end;
} column_range;

bool expr_reads_any(const expr *e, column_range columns);

/* A copy that reads the column `shift` places further on in place of each. */
const expr *expr_shift_columns(arena *a, const expr *e, int shift);

/* True only if it cannot hold for a row in which all these columns are NULL. */
bool condition_rejects_nulls(const expr *condition, column_range columns);

/* False only if no row can be set aside by it. */
bool expr_can_fail(const expr *e);

/* Whether it may be worked out for any row, and any number of times. */
static inline bool expr_is_safe(const expr *e)
{
    return expr_is_deterministic(e) && !expr_can_fail(e);
}
