/* Reads integers, floating-point numbers and decimals. */
#include "data/text_parse.h"

#include <math.h>

#include "data/decimal.h"
#include "data/swar.h"
#include "glue/floats.h"

/* Takes a sign off the front, and says whether it was a minus. */
static inline bool take_sign(str *text)
{
    if (text->size == 0 || (text->data[0] != '-' && text->data[0] != '+')) return false;
    *text = str_slice(*text, 1, text->size);
    return text->data[-1] == '-';
}

/* Reads 1 to 8 digits. */
static inline bool parse_short(const char *at, size_t size, uint64_t *out)
{
    uint64_t digits = (swar_load_short(at, size) ^ EACH_BYTE('0')) << (8 - size) * 8;
    *out = swar_number(digits);
    return !swar_above_nine(digits);
}

bool text_parse_int(str text, int64_t *out)
{
    bool negative = take_sign(&text);
    if (text.size == 0) return false;
    size_t head = (text.size - 1) % 8 + 1;
    uint64_t magnitude;
    if (!parse_short(text.data, head, &magnitude)) return false;
    for (size_t at = head; at < text.size; at += 8) {
        uint64_t eight;
        if (!parse_short(text.data + at, 8, &eight) ||
            __builtin_mul_overflow(magnitude, 100000000, &magnitude) ||
            __builtin_add_overflow(magnitude, eight, &magnitude))
            return false;
    }
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return magnitude <= (uint64_t)INT64_MAX + negative;
}

/* Reads at most 19 characters, all digits but for one point, as in prices and measurements. */
static inline bool parse_short_fixed(str text, uint64_t *digits, int *scale)
{
    if (text.size == 0 || text.size > 19) return false;
    const char *at = text.data, *end = at + text.size;
    uint64_t sum = 0;
    while (at < end && is_digit(*at)) sum = sum * 10 + (uint64_t)(*at++ - '0');
    *scale = 0;
    if (at < end && *at == '.' && text.size > 1) {
        *scale = (int)(end - ++at);
        while (at < end && is_digit(*at)) sum = sum * 10 + (uint64_t)(*at++ - '0');
    }
    *digits = sum;
    return at == end;
}

/* Brings unsigned text from Java's notation to that of the glue, which would also take "inf". */
static bool to_glue_notation(str *text)
{
    if (str_equal(*text, STR("NaN")) || str_equal(*text, STR("Infinity"))) return true;
    if (text->size == 0 || !(is_digit(text->data[0]) || text->data[0] == '.')) return false;
    char last = (char)(text->data[text->size - 1] | 0x20);
    text->size -= last == 'd' || last == 'f';
    return true;
}

bool text_parse_double(str text, double *out)
{
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    bool negative = take_sign(&text);
    uint64_t digits;
    int scale;
    double magnitude;
    /* Up to 15 digits are exact as a double, so one division rounds correctly. */
    if (text.size <= 15 && parse_short_fixed(text, &digits, &scale))
        magnitude = (double)(int64_t)digits / POWERS[scale];
    else if (!to_glue_notation(&text) || !glue_parse_double(text.data, text.size, &magnitude))
        return false;
    *out = negative && !isnan(magnitude) ? -magnitude : magnitude;
    return true;
}

bool text_parse_float(str text, float *out)
{
    bool negative = take_sign(&text);
    if (!to_glue_notation(&text) || !glue_parse_float(text.data, text.size, out)) return false;
    if (negative && !isnan(*out)) *out = -*out;
    return true;
}

/* The exponent after an 'E'. One beyond the length of any text is as good as a larger one. */
static bool parse_exponent(str text, int64_t *out)
{
    bool negative = take_sign(&text);
    int64_t magnitude = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i])) return false;
        magnitude = MIN(magnitude * 10 + (text.data[i] - '0'), INT64_C(1) << 48);
    }
    *out = negative ? -magnitude : magnitude;
    return text.size > 0;
}

/* Unsigned text of any length. The result may be one digit too long, from rounding up. */
static bool parse_long_decimal(str text, int scale, int128 *out)
{
    size_t end = 0;
    while (end < text.size && is_digit(text.data[end])) end++;
    size_t point = end;
    if (end < text.size && text.data[end] == '.') end++;
    bool has_point = end > point;
    while (end < text.size && is_digit(text.data[end])) end++;
    if (end == (size_t)has_point) return false;

    int64_t exponent = 0;
    if (end < text.size && ((text.data[end] | 0x20) != 'e' ||
                            !parse_exponent(str_slice(text, end + 1, text.size), &exponent)))
        return false;

    const int128 full = decimal_power_of_ten(DECIMAL_MAX_PRECISION - 1);
    int64_t wanted = (int64_t)point + exponent + scale; /* digits still to go into the result */
    int128 unscaled = 0;
    for (size_t i = 0; i < end && wanted >= 0; i++) {
        if (i == point) continue;
        int digit = text.data[i] - '0';
        if (wanted > 0 && unscaled >= full) return false;
        unscaled = wanted-- > 0 ? unscaled * 10 + digit : unscaled + (digit >= 5);
    }
    for (; wanted > 0 && unscaled; wanted--) {
        if (unscaled >= full) return false;
        unscaled *= 10;
    }
    *out = unscaled;
    return true;
}

bool text_parse_decimal(str text, int precision, int scale, int128 *out)
{
    bool negative = take_sign(&text);
    uint64_t digits;
    int own_scale;
    int128 unscaled;
    if (parse_short_fixed(text, &digits, &own_scale) && own_scale <= scale &&
        scale - own_scale <= 19)
        unscaled = own_scale == scale ? digits : digits * decimal_power_of_ten(scale - own_scale);
    else if (!parse_long_decimal(text, scale, &unscaled))
        return false;
    *out = negative ? -unscaled : unscaled;
    return unscaled < decimal_power_of_ten(precision);
}
