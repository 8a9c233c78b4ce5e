/* Base64, with the standard alphabet. Each call returns the end of what it wrote. */
#pragma once

#include "base/str.h"

static inline size_t base64_encoded_size(size_t size)
{
    return (size + 2) / 3 * 4;
}

char *base64_encode(char *out, str bytes);

/* Needs room for `text.size` bytes. Padding may be left out. Returns NULL for anything else that
 * is not Base64. */
char *base64_decode(char *out, str text);
