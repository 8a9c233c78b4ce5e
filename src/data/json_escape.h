/* Escapes the inside of a JSON string, a chunk at a time. */
#pragma once

#include "base/chunk.h"

/* One byte becomes at most this many. */
#define JSON_ESCAPE_GROWTH 6

/* A quote, a backslash or a control character. Returns the end. */
static inline char *json_escape_byte(char *out, char byte)
{
    static const char LETTERS[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char HEX[] = "0123456789ABCDEF";
    char letter = LETTERS[(unsigned char)byte];
    out[0] = '\\';
    out[1] = letter;
    if (LIKELY(letter)) return out + 2;
    memcpy(out + 1, (char[]){'u', '0', '0', HEX[byte >> 4], HEX[byte & 15]}, 5);
    return out + 6;
}

/* Needs room for the text at its most grown, and CHUNK_BYTES more. Returns the end. */
static inline char *json_escape(char *out, str text)
{
    for (const char *at = text.data; text.size;) {
        chunk bytes = chunk_load(at, text.size);
        chunk_store(out, bytes);
        unsigned special =
            chunk_mask(((bytes & -' ') == 0) | (bytes == '"') | (bytes == '\\'), text.size);
        size_t taken = MIN(text.size, CHUNK_BYTES);
        if (special) {
            size_t plain = (size_t)__builtin_ctz(special);
            out = json_escape_byte(out + plain, at[plain]);
            taken = plain + 1;
        } else {
            out += taken;
        }
        at += taken;
        text.size -= taken;
    }
    return out;
}
