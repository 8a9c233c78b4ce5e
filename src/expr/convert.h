/* Converts one value to another type: the meaning of CAST, for every pair of types. */
#pragma once

#include "expr/function.h"

typedef struct conversion conversion;

/* `v` is not NULL. Returns false if it does not fit the new type, or spells no value of it. */
typedef bool convert_fn(call *c, const conversion *how, value v, value *out);

struct conversion {
    convert_fn *convert; /* NULL if every value stays as it is stored */
    const type *from, *to;
    const zone *local_zone;
    const conversion **parts; /* of a nested type, one for each field */
};

/* NULL if there is none between these types. */
const conversion *conversion_new(const expr_env *env, const type *from, const type *to);

/* A double as the DECIMAL that its shortest spelling rounds to. */
bool convert_double_to_decimal(double number, int precision, int scale, int128 *out);

/* Drops the fraction. False unless the rest lies within -max - 1 to max. */
static inline bool convert_double_to_int(double number, int64_t max, int64_t *out)
{
    if (!(number >= -0x1p63 && number < 0x1p63)) return false;
    *out = (int64_t)number;
    return *out <= max && *out >= -max - 1;
}
