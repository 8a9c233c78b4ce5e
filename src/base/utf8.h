/* Characters (code points) in UTF-8 text. All but utf8_repair expect the text to be valid. */
#pragma once

#include "base/arena.h"

#define UTF8_MAX_BYTES 4

static inline bool utf8_is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The size of the character that starts with this byte. */
static inline size_t utf8_char_size(char first)
{
    unsigned char byte = (unsigned char)first;
    return byte < 0xC0 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/* The bytes of the character at `at`. */
static inline str utf8_char_at(str text, size_t at)
{
    return (str){text.data + at, utf8_char_size(text.data[at])};
}

/* The character at `*at`, which moves past it. */
int32_t utf8_read(str text, size_t *at);

/* Returns the end. */
char *utf8_write(char *out, int32_t code_point);

size_t utf8_length(str text);

/* The bytes that the first, or the last, `count` characters take; all of them if it has fewer. */
size_t utf8_head_size(str text, size_t count);
size_t utf8_tail_size(str text, size_t count);

/* As Java's toUpperCase and toLowerCase in the root locale, where ß becomes SS. These and
 * utf8_repair return the text itself when nothing changes. */
str utf8_upper(arena *a, str text);
str utf8_lower(arena *a, str text);

bool utf8_is_letter(int32_t code_point);
bool utf8_is_digit(int32_t code_point);

/* Any bytes as text, with U+FFFD for each piece that is not UTF-8. */
str utf8_repair(arena *a, str bytes);
