/* Streams as SQL sees them, and queries as streams. Connectors are read and written that way too.
 */
#pragma once

#include "api/stream/graph.h"
#include "weir/sql.h"

/* A statement, with the names and the time zone that stood where it was given. */
typedef struct given_statement {
    const ast_statement *statement;
    catalog names;
    const zone *zone;
    bool is_own; /* not the program's text, so its errors have no place */
} given_statement;

/* ---- statements.c ---- */

/* The one statement of `text`. It borrows the entries of `names`. */
given_statement statement_parse(weir_job *job, const char *text, const catalog *names);

typedef void *bind_fn(binder *b, const void *context);

/* Binds for the plan that is being made, and refuses what is wrong. */
void *statement_lower(lowering *l, const given_statement *given, bind_fn *bind,
                      const void *context);

/* The same while the job is described, in the mode that the statement would have by itself. The
 * nodes are of no use. */
void *statement_check(weir_stream *s, const given_statement *given, bind_fn *bind,
                      const void *context);

/* Makes an INSERT, or a SELECT that prints, part of the job. */
void job_add_statement(weir_job *job, given_statement given);

/* Names with commas between them. NULL is none. */
ast_names names_split(arena *a, const char *list);

/* A node with this row, for an operator that calls nothing of the program's. */
plan_node *plain_callback_node(arena *a, plan_node *input, const type *row, callback_node own);

/* ---- views.c ---- */

/* A copy that the job owns, whose fields the stream's records are checked to have. */
weir_table table_checked(const weir_stream *s, const weir_table *table);

/* The query of a view of the stream. */
const ast_query *view_query(const weir_stream *s, const weir_table *table);

/* ---- queries.c ---- */

weir_stream *query_stream(weir_job *job, const layout *gives, given_statement given,
                          const weir_table *table);
