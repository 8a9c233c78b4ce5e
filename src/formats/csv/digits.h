/* Reads a column of plain integers, from fields that are followed by padding. */
#pragma once

#include "base/simd.h"
#include "base/str.h"

/* Where a field lies in a text. It is half the size of a `str`, and so stays in the cache. */
typedef struct span {
    uint32_t start, end;
} span;

static inline str span_text(const char *text, span field)
{
    return (str){text + field.start, field.end - field.start};
}

/* Reads each field that is an optional minus sign and then digits, has at most 16 bytes, and lies
 * within `largest` of zero. Lists the indexes of the others in `missed`, and returns how many. */
uint32_t digits_parse_all(simd_level level, const char *text, const span *fields, uint32_t count,
                          int64_t largest, int64_t *out, uint32_t *missed);
