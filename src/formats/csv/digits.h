/* Reads a column of plain integers, from fields that are followed by padding. */
#pragma once

#include "base/str.h"
#include "formats/simd.h"

/* Reads each field that is an optional minus sign and then digits, has at most 16 bytes, and lies
 * within `largest` of zero. Lists the indexes of the others in `missed`, and returns how many. */
uint32_t digits_parse_all(simd_level level, const str *fields, uint32_t count, int64_t largest,
                          int64_t *out, uint32_t *missed);
