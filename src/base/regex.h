/* Regular expressions on PCRE2, compiled to machine code. A regex is read-only, so threads may
 * share it; each searches with a matcher of its own. Patterns and text are valid UTF-8. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

typedef struct regex regex;
typedef struct regex_matcher regex_matcher;

typedef enum regex_dialect {
    REGEX_JAVA, /* java.util.regex, as of Java 17 */
    REGEX_PCRE, /* as PCRE2 has it: for patterns that were made from another language */
} regex_dialect;

/* The regex lives as long as the arena, which must not be rewound. A refusal says only what is
 * wrong, as in "missing closing parenthesis". */
weir_status regex_compile(arena *a, str pattern, regex_dialect dialect, const regex **out,
                          weir_error *err);

/* Whether some match may be empty. */
bool regex_may_match_empty(const regex *re);

/* Not counting group 0, the whole match. */
int regex_group_count(const regex *re);

/* It lives as long as the arena, which must not be rewound. */
regex_matcher *regex_matcher_new(arena *a);

typedef enum regex_outcome {
    REGEX_FOUND,
    REGEX_NOT_FOUND,
    REGEX_GAVE_UP, /* the searches of one text took about a second, or too deep a stack */
} regex_outcome;

/* The first match in `text`, which is borrowed until the next regex_find. */
regex_outcome regex_find(regex_matcher *m, const regex *re, str text);

/* The match after the one just found. After an empty one it moves on by a character. */
regex_outcome regex_find_next(regex_matcher *m);

/* A group of the match just found, as a view of the text. False if it took no part. */
bool regex_group(const regex_matcher *m, int number, str *out);

/* The whole of the match just found. */
str regex_match(const regex_matcher *m);

/* What takes the place of a match. */
typedef struct regex_replacement regex_replacement;

/* As in Java's replaceAll: $1 and ${name} are groups, and \ makes the next character literal. */
weir_status regex_replacement_compile(arena *a, const regex *re, str source,
                                      const regex_replacement **out, weir_error *err);

/* Borrows the text, in which nothing has a special meaning. */
const regex_replacement *regex_replacement_literal(arena *a, str text);

/* Appends `text` with each match replaced. False if the search gave up, or stopped because `out`
 * had grown beyond `limit_bytes`. */
bool regex_replace_all(regex_matcher *m, const regex *re, str text,
                       const regex_replacement *replacement, size_t limit_bytes, buffer *out);
