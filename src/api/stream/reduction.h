/* Checks what a stream is reduced by. */
#pragma once

#include "api/stream/graph.h"
#include "plan/reduction.h"

reduction reduction_by_function(const weir_stream *input, weir_reduce_fn *reduce);

/* `field` may be a path, as in "price.amount", and is "*" for a record that is no row. */
reduction reduction_by_field(const weir_stream *input, reduction_kind kind, const char *field);

/* Where the column is among those of the stream's key, or NO_COLUMN. */
int key_place_of(const stream_key *key, int column);

/* The one column of a keyed stream that is not in its key, if that is the field; or NO_COLUMN. */
int reduction_column_beside_key(const weir_stream *input, const reduction *r);

/* The call that reduces such a column; or, if `r` is NULL, that counts the records. */
aggregate_call reduction_in_sql(const lowering *l, const weir_stream *input, const reduction *r);
