/* Converts one value to another type: the meaning of CAST, for every pair of types. */
#pragma once

#include "expr/function.h"

typedef struct conversion conversion;

/* `v` is not NULL. Returns false if it does not fit the new type, or spells no value of it. */
typedef bool convert_fn(call *c, const conversion *how, const value *v, value *out);

struct conversion {
    convert_fn *convert; /* NULL if every value stays as it is stored */
    const type *from, *to;
    const zone *local_zone;
    const conversion **parts; /* of a nested type, one for each field */
};

/* NULL if there is none between these types. */
const conversion *conversion_new(const expr_env *env, const type *from, const type *to);

/* A year, then optionally a month and a day; whatever follows a space is ignored. */
bool convert_text_to_date(str text, int64_t *days);

/* A decimal of at most 15 digits is what its nearest double prints as. So below this limit a double
 * can be compared with such a boundary, even where its product with a power of ten is a little off.
 */
#define CONVERT_SHORT_LIMIT 1e14

/* Rounds the decimal that `size` (not negative) prints as, times `factor` (a power of ten), half
 * up. False if that has too many digits to be done without printing it. */
static inline bool convert_round_scaled(double size, double factor, int64_t *out)
{
    if (!(size * factor < CONVERT_SHORT_LIMIT)) return false;
    int64_t below = (int64_t)(size * factor);
    *out = below + (size >= ((double)below + 0.5) / factor);
    return true;
}

/* Drops the fraction. False unless the rest lies within -max - 1 to max. */
static inline bool convert_double_to_int(double number, int64_t max, int64_t *out)
{
    if (!(number >= -0x1p63 && number < 0x1p63)) return false;
    *out = (int64_t)number;
    return *out <= max && *out >= -max - 1;
}
