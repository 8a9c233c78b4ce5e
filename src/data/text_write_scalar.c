/* Writes numbers, dates and times. Digits are stored eight at a time, so a call may leave scraps
 * after the end that it returns, within TEXT_MAX_SCALAR_BYTES. */
#include "data/text_write.h"

#include <math.h>

#include "data/decimal.h"
#include "data/swar.h"
#include "glue/floats.h"

#define E8 100000000
#define E16 UINT64_C(10000000000000000)

static inline char *put(char *out, const char *text, size_t size)
{
    memcpy(out, text, size);
    return out + size;
}

static inline char *put_word(char *out, uint64_t word, size_t size)
{
    memcpy(out, &word, 8);
    return out + size;
}

static inline char *put_eight(char *out, uint64_t number)
{
    return put_word(out, swar_digits((uint32_t)number) | EACH_BYTE('0'), 8);
}

static inline char *put_up_to_eight(char *out, uint64_t number)
{
    uint64_t digits = swar_digits((uint32_t)number);
    unsigned zeros = swar_first(digits | UINT64_C(1) << 56);
    return put_word(out, (digits | EACH_BYTE('0')) >> zeros * 8, 8 - zeros);
}

static inline char *put_sixteen(char *out, uint64_t number)
{
    return put_eight(put_eight(out, number / E8), number % E8);
}

static inline char *put_unsigned(char *out, uint64_t number)
{
    if (number < E8) return put_up_to_eight(out, number);
    if (number < E16) return put_eight(put_up_to_eight(out, number / E8), number % E8);
    return put_sixteen(put_up_to_eight(out, number / E16), number % E16);
}

static char *put_wide(char *out, uint128 number)
{
    if (number <= UINT64_MAX) return put_unsigned(out, (uint64_t)number);
    return put_sixteen(put_wide(out, number / E16), (uint64_t)(number % E16));
}

char *text_write_int(char *out, int64_t number)
{
    *out = '-';
    return put_unsigned(out + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Writes digits with a point after the first `point` of them, which may lie outside them. */
static char *put_with_point(char *out, const char *digits, int count, int point)
{
    if (point <= 0) *out++ = '0';
    for (int i = 0; i < point; i++) *out++ = i < count ? digits[i] : '0';
    *out++ = '.';
    if (point >= count) *out++ = '0';
    for (int i = point; i < count; i++) *out++ = i >= 0 ? digits[i] : '0';
    return out;
}

/* The fewest digits that read back as a number, and the power of ten of the first. */
typedef struct shortest {
    char text[GLUE_FLOAT_MAX_BYTES];
    const char *digits;
    int count, exponent;
} shortest;

static void find_shortest(double magnitude, bool single, shortest *out)
{
    char *text = out->text;
    char *end =
        single ? glue_write_float(text, (float)magnitude) : glue_write_double(text, magnitude);
    char *mark = end[-4] == 'e' ? end - 4 : end - 5, *digits = text;
    int exponent = 0;
    for (const char *at = mark + 2; at < end; at++) exponent = exponent * 10 + (*at - '0');
    if (text[1] == '.') *++digits = text[0];
    out->digits = digits;
    out->count = (int)(mark - digits);
    out->exponent = mark[1] == '-' ? -exponent : exponent;
}

/* Most numbers in data have few digits. Writes one from 0.001 to 10,000,000 that has at most eight
 * after the point, which makes fifteen, so that no shorter one reads back the same; else NULL. */
static inline char *put_short_decimal(char *out, double magnitude)
{
    if (magnitude >= 1e7 || (magnitude < 1e-3 && magnitude != 0)) return NULL;
    uint64_t scaled = (uint64_t)((int64_t)(magnitude * (2 * E8)) + 1) / 2;
    if ((double)(int64_t)scaled / E8 != magnitude) return NULL;
    out = put_up_to_eight(out, scaled / E8);
    *out++ = '.';
    uint64_t digits = swar_digits((uint32_t)(scaled % E8));
    return put_word(out, digits | EACH_BYTE('0'), 8 - (size_t)__builtin_clzll(digits | 1) / 8);
}

static char *write_floating(char *out, double number, bool single)
{
    if (isnan(number)) return put(out, "NaN", 3);
    if (signbit(number)) *out++ = '-';
    number = fabs(number);
    if (isinf(number)) return put(out, "Infinity", 8);
    char *end = single && number != floor(number) ? NULL : put_short_decimal(out, number);
    if (end) return end;

    shortest s;
    find_shortest(number, single, &s);
    if (s.exponent >= -3 && s.exponent < 7)
        return put_with_point(out, s.digits, s.count, s.exponent + 1);
    out = put_with_point(out, s.digits, s.count, 1);
    *out++ = 'E';
    return text_write_int(out, s.exponent);
}

char *text_write_script_double(char *out, double number, bool marks_whole)
{
    if (marks_whole ? signbit(number) : number < 0) *out++ = '-';
    char *end = put_short_decimal(out, fabs(number));
    if (!end) {
        shortest s;
        find_shortest(fabs(number), false, &s);
        if (s.exponent < -6 || s.exponent > 20) {
            out = s.count == 1 ? put(out, s.digits, 1) : put_with_point(out, s.digits, s.count, 1);
            return text_write_int(put(out, "e+", s.exponent < 0 ? 1 : 2), s.exponent);
        }
        end = put_with_point(out, s.digits, s.count, s.exponent + 1);
    }
    return !marks_whole && end[-2] == '.' && end[-1] == '0' ? end - 2 : end;
}

char *text_write_double(char *out, double number)
{
    return write_floating(out, number, false);
}

char *text_write_float(char *out, float number)
{
    return write_floating(out, number, true);
}

static char *write_decimal(char *out, int128 unscaled, int scale, bool plain)
{
    if (unscaled < 0) *out++ = '-';
    uint128 magnitude = unscaled < 0 ? -(uint128)unscaled : (uint128)unscaled;
    if (scale > 0 && scale <= 6 && magnitude <= UINT64_MAX) { /* these never take an exponent */
        uint64_t narrow = (uint64_t)magnitude, unit = (uint64_t)decimal_power_of_ten(scale);
        out = put(put_unsigned(out, narrow / unit), ".", 1);
        uint64_t fraction = swar_digits((uint32_t)(narrow % unit)) | EACH_BYTE('0');
        return put_word(out, fraction >> (8 - scale) * 8, (size_t)scale);
    }
    char digits[TEXT_MAX_SCALAR_BYTES];
    int count = (int)(put_wide(digits, magnitude) - digits);
    if (scale == 0) return put(out, digits, (size_t)count);
    int exponent = count - 1 - scale;
    if (plain || (scale > 0 && exponent >= -6))
        return put_with_point(out, digits, count, count - scale);
    out = count == 1 ? put(out, digits, 1) : put_with_point(out, digits, count, 1);
    *out++ = 'E';
    if (exponent > 0) *out++ = '+';
    return text_write_int(out, exponent);
}

char *text_write_decimal(char *out, int128 unscaled, int scale)
{
    return write_decimal(out, unscaled, scale, true);
}

char *text_write_big_decimal(char *out, int128 unscaled, int scale)
{
    return write_decimal(out, unscaled, scale, false);
}

char *text_write_short_decimal(char *out, int128 unscaled, int scale)
{
    if (unscaled == 0) return text_write_int(out, 0);
    for (; unscaled != (int64_t)unscaled && unscaled % 10 == 0; unscaled /= 10) scale--;
    if (unscaled != (int64_t)unscaled) return text_write_big_decimal(out, unscaled, scale);
    int64_t narrow = (int64_t)unscaled; /* far cheaper to divide */
    for (; narrow % 10 == 0; narrow /= 10) scale--;
    return text_write_big_decimal(out, narrow, scale);
}

/* Three numbers below 100, in a layout such as "00:00:00". */
static inline char *put_three_pairs(char *out, uint64_t first, uint64_t second, uint64_t third,
                                    const char *layout)
{
    uint64_t pairs = first | second << 24 | third << 48;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f00000f00000f);
    return put_word(out, tens | (pairs - tens * 10) << 8 | swar_load(layout), 8);
}

char *text_write_civil_date(char *out, civil_date date)
{
    if (UNLIKELY(date.year < 0)) *out++ = '-';
    unsigned year = (unsigned)(date.year < 0 ? -date.year : date.year);
    if (UNLIKELY(year > 9999)) { /* the end of a window may lie past the last year */
        if (date.year > 0) *out++ = '+';
        out = put_unsigned(out, year / 10000);
        year %= 10000;
    }
    *out++ = (char)('0' + year / 1000);
    *out++ = (char)('0' + year / 100 % 10);
    return put_three_pairs(out, year % 100, (uint64_t)date.month, (uint64_t)date.day, "00-00-00");
}

char *text_write_date(char *out, int64_t days)
{
    return text_write_civil_date(out, calendar_date(days));
}

char *text_write_time(char *out, moment m, int fraction_digits)
{
    uint32_t ms = (uint32_t)floor_mod(m.ms, MS_PER_DAY), seconds = ms / 1000;
    out = put_three_pairs(out, seconds / 3600, seconds / 60 % 60, seconds % 60, "00:00:00");
    uint32_t millis = ms % 1000;
    if (fraction_digits == 0) return out;
    *out = '.';
    if (LIKELY(m.nanos == 0 && fraction_digits <= 3)) { /* with no branch on the digits */
        uint32_t hundreds = millis / 100, tens = millis / 10 % 10, ones = millis % 10;
        put_word(out + 1, hundreds | tens << 8 | ones << 16 | EACH_BYTE('0'), 3);
        if (fraction_digits > 0) return out + 1 + fraction_digits;
        int zeros = fraction_digits == FRACTION_TRIMMED ? !ones + !(ones | tens) : 0;
        return out + (millis ? 4 - zeros : 0);
    }
    uint32_t nanos = millis * (uint32_t)NANOS_PER_MS + (uint32_t)m.nanos;
    out++;
    *put_eight(out, nanos / 10) = (char)('0' + nanos % 10);
    if (fraction_digits > 0) return out + fraction_digits;
    out += m.nanos % 1000 == 0 ? 6 : 9;
    while (fraction_digits == FRACTION_TRIMMED && out[-1] == '0') out--;
    return out;
}

char *text_write_timestamp(char *out, moment m, char separator, int fraction_digits)
{
    out = text_write_date(out, floor_div(m.ms, MS_PER_DAY));
    *out++ = separator;
    return text_write_time(out, m, fraction_digits);
}
