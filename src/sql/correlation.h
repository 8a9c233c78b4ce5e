/* Subqueries that read the columns of a query around them. Such a query is bound like any other,
 * with an expr_outer_column for each of those. It is then flattened: rewritten to give its rows for
 * all values of the outer columns at once, so that a join can pick each outer row's own. */
#pragma once

#include "sql/binder.h"

/* How to bind the rows of a scope again, since only the optimizer lets nodes share an input. */
typedef struct row_source {
    const ast_from *from;  /* may be NULL */
    const ast_expr *where; /* holds no subquery; may be NULL */
    bool has_key_sets;     /* so that once grouped, any of its columns may turn NULL */
} row_source;

/* A query around the one that is being bound. */
typedef struct correlation {
    const scope *scope; /* it has a source */
    int number;
    const struct correlation *outer;
} correlation;

/* ---- correlation.c ---- */

correlation correlation_new(binder *b, const scope *s);

/* Binds a query that may read the columns of `c`. NULL if any of it fails. */
relation *bind_correlated(binder *b, const correlation *c, const ast_query *query);

/* The query around this one that a name belongs to, if the scope does not know it; or NULL. */
const correlation *correlation_of_name(const binder *b, const scope *s, const ast_expr *name);
const expr *bind_outer_name(binder *b, const correlation *c, const ast_expr *name);

/* Sets read[i] for each outer column that the plan reads, and returns whether there is any. `read`
 * may be NULL. */
bool correlation_marks(const correlation *c, const plan_node *node, bool *read);

/* A copy that reads the outer query's row directly. `e` may be NULL. */
const expr *correlation_resolve(binder *b, const correlation *c, const expr *e);

/* Each different combination of values that these outer columns may have. */
relation *correlation_domain(binder *b, const correlation *c, const int *columns, int count,
                             place at);

/* ---- flatten.c ---- */

/* A query's own columns, and then those of the outer columns that it reads. For the values that the
 * outer query has, the rows are the right ones; it may have others too. */
typedef struct flattened {
    relation *rows; /* NULL if it failed */
    int own_count;
    const int *outer_columns;
    int outer_count;
} flattened;

flattened flatten(binder *b, const correlation *c, relation *query);

/* The same for an aggregate without keys, except that it gives no row for no input. */
flattened flatten_totals(binder *b, const correlation *c, relation *aggregate);

/* That the outer query's row has the values in the columns from `first` on. NULL if none. */
const expr *flattened_match(binder *b, const correlation *c, const flattened *f, int first);
