/* What the builders of the relational operators share. */
#pragma once

#include "api/stream/graph.h"
#include "operators/stream/relational/groups.h"

/* Refuses unless the inputs of the new stream are bounded, and returns it without timestamps. */
weir_stream *stream_make_relational(weir_stream *s);

/* For a `lower`: refuses unless the job is in batch mode. */
void lower_require_batch(const lowering *l);

/* Refuses unless a field of a new stream can hold what one of an input does. */
void require_same_type(weir_job *job, const member *to, const member *from);
