/* Looks at the start of an input, to learn what kind of text it is. */
#pragma once

#include "connectors/bytes/text_stream.h"
#include "formats/format.h"

/* Takes none of the text. Resets the arena, which then holds what was found. Leaves
 * `out->wants_more` set only if it must wait for input. */
weir_status sniff_stream(arena *a, text_stream *stream, int fd, const format *f,
                         const decode_request *request, sniffed *out, weir_error *err);
