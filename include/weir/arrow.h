/* Batches in and out, through Arrow's C data interface. A batch is a struct array, with a child for
 * each column. No Arrow library is needed. */
#ifndef WEIR_ARROW_H
#define WEIR_ARROW_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* Arrow's specification fixes these three structs, and the guards around them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/* A bounded stream that cannot be replayed. Each field takes the column of its name, converted as
 * by SQL's INSERT, or what is no struct takes the only column; others are not read.
 *
 * The job takes `batches` over, even if it has an error, and reads them on any of its threads. */
WEIR_API weir_stream *weir_from_arrow(weir_job *job, const weir_type *gives,
                                      struct ArrowArrayStream *batches);

/* It may move the batch, which then outlives the job until it is released. Otherwise the batch is
 * released when the callback returns. */
typedef void weir_arrow_fn(weir_call *call, struct ArrowArray *batch);

/* As weir_for_each, with up to 1,024 records at a time. */
WEIR_API void weir_to_arrow(weir_stream *stream, weir_arrow_fn *take, void *context);

/* That of those batches. The caller releases it. If the job has an error, its `release` is NULL. */
WEIR_API void weir_stream_arrow_schema(const weir_stream *stream, struct ArrowSchema *out);

WEIR_END_DECLARATIONS

#endif
