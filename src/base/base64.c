/* Three bytes to four letters, and back. */
#include "base/base64.h"

char *base64_encode(char *out, str bytes)
{
    static const char LETTERS[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        const uint8_t *in = (const uint8_t *)bytes.data + at;
        size_t left = bytes.size - at;
        int bits = in[0] << 16 | (left > 1 ? in[1] << 8 : 0) | (left > 2 ? in[2] : 0);
        *out++ = LETTERS[bits >> 18];
        *out++ = LETTERS[bits >> 12 & 63];
        *out++ = left > 1 ? LETTERS[bits >> 6 & 63] : '=';
        *out++ = left > 2 ? LETTERS[bits & 63] : '=';
    }
    return out;
}

/* -1 for what is not a letter. Masks, because a branch on the letter cannot be predicted. */
static inline int letter_worth(uint8_t c)
{
    return -1 + (-(c - 65u < 26) & (c - 'A' + 1)) + (-(c - 97u < 26) & (c - 'a' + 27)) +
           (-(c - 48u < 10) & (c - '0' + 53)) + (c == '+') * 63 + (c == '/') * 64;
}

char *base64_decode(char *out, str text)
{
    if (text.size && text.size % 4 == 0 && text.data[text.size - 1] == '=')
        text.size -= text.data[text.size - 2] == '=' ? 2 : 1;
    if (text.size % 4 == 1) return NULL;
    unsigned bits = 0;
    for (size_t at = 0; at < text.size; at++) {
        int worth = letter_worth((uint8_t)text.data[at]);
        if (worth < 0) return NULL;
        bits = bits << 6 | (unsigned)worth;
        if (at % 4) *out++ = (char)(bits >> (6 - at % 4 * 2));
    }
    return out;
}
