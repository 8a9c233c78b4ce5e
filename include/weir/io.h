/* Where streams begin and end, and where their records get their timestamps.
 *
 * The callbacks here may use weir_context, weir_fail and the other calls of stream.h. */
#ifndef WEIR_IO_H
#define WEIR_IO_H

#include "stream.h"

#ifdef __cplusplus
#include <initializer_list>
#endif

WEIR_BEGIN_DECLARATIONS

/* ---- The connectors and formats of SQL ---- */

/* One 'key' = 'value' of a table's WITH clause. A list of them ends with a NULL key, and one whose
 * value is NULL is left out. These keys stand for the rest of a CREATE TABLE:
 *
 *     columns          all that are stored, in order, if the type has fewer or another order
 *     primary-key      names, with commas between them, as in the one before and the next
 *     partitioned-by
 *     metadata.FIELD   the key of the METADATA that this field holds
 *     change-field     an integer field that holds each record's weir_change
 *     overwrite        "true" for INSERT OVERWRITE */
typedef struct weir_option {
    const char *key, *value;
} weir_option;

/* A list, as in WEIR_WITH({"connector", "kafka"}, {"topic", topic}). In C it lasts to the end of
 * the block, and in C++ to the end of the statement. */
#ifdef __cplusplus
#define WEIR_WITH(...) (std::initializer_list<weir_option>{__VA_ARGS__, {NULL, NULL}}.begin())
#else
#define WEIR_WITH(...) ((const weir_option[]){__VA_ARGS__, {NULL, NULL}})
#endif

/* What a record of a changelog does: +I, -U, +U or -D. */
typedef enum weir_change {
    WEIR_INSERT,
    WEIR_UPDATE_BEFORE,
    WEIR_UPDATE_AFTER,
    WEIR_DELETE,
} weir_change;

/* The table's columns are the type's fields or, if it is no struct, one called "value". */
WEIR_API weir_stream *weir_read(weir_job *job, const weir_type *type, const weir_option *options);
WEIR_API void weir_write(weir_stream *stream, const weir_option *options);

/* A stream of STRING, from a file, a folder, or "-" for standard input. */
WEIR_API weir_stream *weir_read_lines(weir_job *job, const char *path);

/* A Kafka message, or a line of a file or socket, of which only `value` is set. */
typedef struct weir_message {
    weir_text value, key; /* each has NULL data if it is null */
    weir_text topic;
    int32_t partition;
    int64_t offset;
    int64_t timestamp_ms;
    bool lacks_timestamp;
} weir_message;

/* As weir_read, with the program's own format in place of the option "format": `deserialize` is
 * given each weir_message, and emits any number of records. */
WEIR_API weir_stream *weir_deserialize(weir_job *job, const weir_type *gives,
                                       const weir_option *options, weir_record_fn *deserialize,
                                       void *context);

/* Writes each record to standard output as a line: a struct as (a,b), as Flink prints a tuple. */
WEIR_API void weir_print(weir_stream *stream);

/* ---- The program's memory ---- */

/* Borrows the records, and what they point to, until the job has run. A job that resumes goes on
 * from the record that it had come to. */
WEIR_API weir_stream *weir_from_array(weir_job *job, const weir_type *type, const void *records,
                                      size_t count);

/* The records that have come out in this run, with copies of what they point to. */
typedef struct weir_results {
    const void *records;
    const int64_t *timestamps_ms; /* WEIR_NO_TIME if the stream has none */
    size_t count;
} weir_results;

/* Read it once the job has run. The job owns it. Never NULL. */
WEIR_API const weir_results *weir_collect(weir_stream *stream);

/* Calls `take` for one record at a time, in order, but not always on the same thread. It may ask
 * for weir_timestamp and weir_watermark, and cannot emit. If it calls weir_fail, the job fails. */
WEIR_API void weir_for_each(weir_stream *stream, weir_record_fn *take, void *context);

/* ---- Timestamps and watermarks ---- */

/* Each file, Kafka partition or instance of a source has a watermark of its own, and the stream's
 * is the slowest. After a keyed operator there is one for the whole stream. */
typedef struct weir_time {
    /* One of these two, unless the records are to keep the timestamps that they have. The field,
     * a name or a path, is a TIMESTAMP or an integer that counts `unit_ms` (1, by default) from
     * 1970. */
    const char *field;
    int64_t (*timestamp_of)(weir_call *call, const void *record);
    int64_t unit_ms;

    /* After each record, the watermark is the highest timestamp so far, less this, less 1. So 0 is
     * for timestamps that never fall. */
    int64_t out_of_orderness_ms;

    /* In place of that, one or both of these give the watermark, or WEIR_NO_TIME; it never falls.
     * `state` is `state_bytes` for each watermark, which begin zeroed, are checkpointed as they
     * are, and so hold no pointer. The calls for one state are made in order. */
    int64_t (*on_record)(weir_call *call, void *state, const void *record, int64_t timestamp_ms);
    int64_t (*on_period)(weir_call *call, void *state);
    size_t state_bytes;
    int64_t period_ms; /* 200, by default */

    /* A live input that has been quiet for this long holds the others back no more. */
    int64_t idle_timeout_ms;
    void *context;
} weir_time;

WEIR_API weir_stream *weir_with_timestamps(weir_stream *input, const weir_time *time);

/* A record's timestamp is the time at which it comes here, and the watermark follows the clock. */
WEIR_API weir_stream *weir_with_ingestion_time(weir_stream *input);

WEIR_END_DECLARATIONS

#endif
