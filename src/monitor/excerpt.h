/* Users' text, made fit to be shown to others. */
#pragma once

#include "base/arena.h"

/* The start of any bytes as terminated UTF-8, with SECRET_MASK in place of each secret and ${NAME}
 * in place of what an option has taken from the environment. Where there was more than
 * `most_bytes`, it ends in an ellipsis. */
str excerpt_of(arena *a, str bytes, size_t most_bytes);
