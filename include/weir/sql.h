/* SQL in a program. Its tables, views and INSERTs belong to the job, beside the streams.
 *
 * An error in SQL has its `line` and `column` in the text that was given. */
#ifndef WEIR_SQL_H
#define WEIR_SQL_H

#include "io.h"

WEIR_BEGIN_DECLARATIONS

/* Takes any number of statements. INSERTs, and SELECTs, which print, all run with the job, side by
 * side. A SET holds for the whole job. */
WEIR_API void weir_job_add_sql(weir_job *job, const char *statements);

/* As CREATE TEMPORARY SYSTEM FUNCTION, for one that the program defines: see weir_function.h.
 * Its `overload` is borrowed, and needs its `version`. */
WEIR_API void weir_job_add_function(weir_job *job, const char *name, const weir_function *function);

/* How a stream stands for a table. With NULL, or all zero, each record adds a row. */
typedef struct weir_table {
    /* The column that holds the records' timestamps.
     *
     * In a view it is an event-time attribute, under the stream's watermarks. It takes the place of
     * a field of that name, or comes after the fields, and is a TIMESTAMP_LTZ(3) unless that field
     * is a TIMESTAMP. Of a query, it need be named only if there are several such attributes. */
    const char *event_time;
    const char *processing_time; /* a column that a view is to have, AS PROCTIME() */

    /* An integer field that holds each record's weir_change, and is no column. The stream retracts:
     * an update is the old row and then the new one. */
    const char *change_field;
    /* With that, fields as in "shop, item": the stream upserts. A record takes the place of any
     * that has its key, or deletes it, and there is no WEIR_UPDATE_BEFORE. */
    const char *primary_key;
} weir_table;

/* As CREATE TEMPORARY VIEW. Its columns are the fields or, for what is no struct, one `value`. */
WEIR_API void weir_to_view(weir_stream *stream, const char *name, const weir_table *table);

/* Each field takes the query's column of its name, converted as by INSERT. If a name is missing,
 * they go in order. A query that updates its rows needs a `change_field`, in streaming mode. */
WEIR_API weir_stream *weir_from_query(weir_job *job, const weir_type *gives, const char *query,
                                      const weir_table *table);

WEIR_END_DECLARATIONS

#endif
