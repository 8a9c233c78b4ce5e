/* Sets of characters. ASCII is known exactly. The rest is none, all, or a formula for PCRE2. */
#pragma once

#include "base/buffer.h"

typedef struct char_set {
    uint128 ascii;
    const struct wide_set *wide; /* NULL for none */
    bool ignores_case;           /* outside ASCII too */
} char_set;

typedef enum membership { MEMBER_NO, MEMBER_YES, MEMBER_MAYBE } membership;

/* `byte` is ASCII, or stands for any character outside it. */
membership char_set_has(const char_set *set, unsigned char byte);

char_set char_set_range(arena *a, int32_t low, int32_t high);
char_set char_set_union(arena *a, char_set x, char_set y);
char_set char_set_intersection(arena *a, char_set x, char_set y);
char_set char_set_complement(arena *a, char_set set);
char_set char_set_any_case(char_set set);

/* What \d, \w, \s or \h means, or with a capital its complement. False for another letter. */
bool char_set_of_escape(arena *a, char letter, char_set *out);

/* A POSIX class or a Unicode property, such as alpha or Han. False if there is none. */
bool char_set_named(arena *a, str name, char_set *out);

/* Appends one item of PCRE2's syntax. */
void char_set_write(const char_set *set, buffer *out);
