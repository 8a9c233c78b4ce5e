/* What the functions that spell bytes as text share. */
#pragma once

#include "expr/function.h"

#define HEX_LOWER "0123456789abcdef"
#define HEX_UPPER "0123456789ABCDEF"

/* Two of the `digits` for each byte. Returns the end. */
static inline char *hex_write(char *out, str bytes, const char *digits)
{
    for (size_t i = 0; i < bytes.size; i++) {
        *out++ = digits[(uint8_t)bytes.data[i] >> 4];
        *out++ = digits[bytes.data[i] & 15];
    }
    return out;
}

/* The byte that two digits stand for, or a negative number. */
int hex_read(char high, char low);

/* FROM_BASE64 gives text, which cannot hold every byte. If `e` is such a call, this gives one that
 * keeps them all, for a cast to BYTES to start from. Otherwise it gives `e`. */
const expr *expr_with_raw_bytes(arena *a, const expr *e);
