/* Eight bytes of text at a time, in an ordinary register. The first byte is the lowest. */
#pragma once

#include "base/str.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte must be the lowest");

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') <= 9;
}

static inline uint64_t swar_load(const char *at)
{
    uint64_t word;
    memcpy(&word, at, 8);
    return word;
}

static inline uint32_t swar_load_half(const char *at)
{
    uint32_t word;
    memcpy(&word, at, 4);
    return word;
}

/* Loads 1 to 8 bytes, and no more. The rest of the word is zero. */
static inline uint64_t swar_load_short(const char *at, size_t size)
{
    if (size >= 4)
        return swar_load_half(at) | (uint64_t)swar_load_half(at + size - 4) << (size - 4) * 8;
    const unsigned char *bytes = (const unsigned char *)at;
    return bytes[0] | (unsigned)bytes[size / 2] << size / 2 * 8 |
           (unsigned)bytes[size - 1] << (size - 1) * 8;
}

static inline int swar_byte(uint64_t word, int index)
{
    return (uint8_t)(word >> index * 8);
}

/* These flag bytes by their top bit. Only the first flag is exact: those after it may be false. */

static inline uint64_t swar_below(uint64_t word, uint8_t bound)
{
    return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t swar_equal(uint64_t word, char byte)
{
    return swar_below(word ^ EACH_BYTE(byte), 1);
}

/* `digits` is text with '0' taken from each byte by exclusive or. */
static inline uint64_t swar_above_nine(uint64_t digits)
{
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Which byte holds the first flag. There must be one. */
static inline unsigned swar_first(uint64_t flags)
{
    return (unsigned)__builtin_ctzll(flags) / 8;
}

/* Byte i of the result is the two-digit number at bytes i and i + 1. */
static inline uint64_t swar_pairs(uint64_t digits)
{
    return digits * 10 + (digits >> 8);
}

/* The number that eight digits spell. */
static inline uint64_t swar_number(uint64_t digits)
{
    uint64_t pairs = swar_pairs(digits) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(fours * 10000 + (fours >> 32));
}

/* The eight digits of a number below 100,000,000. */
static inline uint64_t swar_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - tens * 10) << 8;
}
