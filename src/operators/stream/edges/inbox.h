/* The queue behind a weir_inbox, and the source that empties it. */
#pragma once

#include "record/layout.h"
#include "weir/custom.h"

/* Released with the arena. */
weir_status inbox_new(arena *a, const layout *records, size_t capacity, weir_inbox **out,
                      weir_error *err);

weir_source inbox_source(weir_inbox *inbox);

/* The first member of a weir_inbox. */
typedef struct inbox_head {
    weir_stream *stream;
} inbox_head;
