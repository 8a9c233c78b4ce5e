/* Reads a plain integer eight digits at a time, from text that is followed by padding. */
#pragma once

#include <endian.h>

#include "base/str.h"

/* The value of the first 1 to 8 bytes at `text`. Sets bits of *faults unless they are digits. */
ALWAYS_INLINE uint64_t digits_parse_word(const char *text, size_t count, uint64_t *faults)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = (le64toh(word) ^ '0' * each_byte) << (64 - 8 * count); /* shifts in leading zeros */
    *faults |= (word | (word + (0x80 - 10) * each_byte)) & 0x80 * each_byte;
    /* Neighbours merge into numbers of two digits, then four, then eight. */
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
    return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Takes 1 to 16 digits and nothing else. */
ALWAYS_INLINE bool digits_parse(str text, int64_t *out)
{
    uint64_t faults = 0;
    if (text.size - 1 < 8) {
        *out = (int64_t)digits_parse_word(text.data, text.size, &faults);
    } else if (text.size - 1 < 16) {
        uint64_t high = digits_parse_word(text.data, text.size - 8, &faults);
        *out =
            (int64_t)(high * 100000000 + digits_parse_word(text.data + text.size - 8, 8, &faults));
    } else {
        return false;
    }
    return !faults;
}

/* The same, after an optional minus sign. */
ALWAYS_INLINE bool digits_parse_signed(str text, int64_t *out)
{
    bool negative = text.data[0] == '-';
    if (!digits_parse(str_slice(text, negative, text.size), out)) return false;
    *out = negative ? -*out : *out;
    return true;
}
