/* Exact arithmetic on the unscaled values of DECIMALs. Rounding is half away from zero. A call
 * that returns false has a result of more than `precision` digits. */
#pragma once

#include "base/common.h"

/* For an exponent of 0 to 38. */
int128 decimal_power_of_ten(int exponent);

bool decimal_fits(int128 unscaled, int precision);

bool decimal_rescale(int128 unscaled, int from_scale, int precision, int scale, int128 *out);

/* `divisor` is not 0. */
bool decimal_divide(int128 dividend, int dividend_scale, int128 divisor, int divisor_scale,
                    int precision, int scale, int128 *out);

double decimal_to_double(int128 unscaled, int scale);
