/* The later phases of a step: a keyed operator takes its records and fires, a key group at a time.
 */
#pragma once

#include "runtime/pipeline.h"
#include "runtime/reject_log.h"

/* Brings a keyed stream up to the watermark of its input. Whenever much has come out of it, that
 * is drained through everything downstream before it goes on. */
weir_status keyed_advance(crew *c, reject_log *rejects, stream *s, weir_error *err);
