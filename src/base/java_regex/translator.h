/* The place that a translation has reached in its pattern, and the text that it writes. */
#pragma once

#include <ctype.h>
#include <stdio.h>

#include "base/arena.h"

#define MAX_DEPTH 200

/* In the order of their letters: idmsuxU. */
enum { NO_CASE = 1, UNIX_LINES = 2, MULTILINE = 4, DOT_ALL = 8 };
enum { UNICODE_CASE = 16, COMMENTS = 32, UNICODE_CLASSES = 64 };

typedef struct output {
    char *data;
    size_t size;
} output;

typedef struct translator {
    arena *arena;
    str source;
    size_t at;
    unsigned flags;
    int depth, group_count;
    bool quoting; /* between \Q and \E */
    weir_error *err;
} translator;

static inline void put_str(translator *t, output *out, str text)
{
    for (size_t i = 0; i < text.size; i++) ARENA_PUSH(t->arena, out->data, out->size, text.data[i]);
}

static inline void put(translator *t, output *out, const char *text)
{
    put_str(t, out, str_of(text));
}

static inline str output_str(output out)
{
    return (str){out.data, out.size};
}

static inline bool at_end(const translator *t)
{
    return t->at == t->source.size;
}

static inline int peek(const translator *t)
{
    return at_end(t) ? EOF : (unsigned char)t->source.data[t->at];
}

static inline bool next_is(const translator *t, const char *text)
{
    return !at_end(t) && str_starts_with(str_slice(t->source, t->at, t->source.size), str_of(text));
}

static inline bool take(translator *t, const char *text)
{
    bool found = next_is(t, text);
    if (found) t->at += strlen(text);
    return found;
}

/* Takes the text before the next `end`, and `end` too. */
static inline weir_status take_until(translator *t, char end, str *out)
{
    size_t from = t->at;
    while (!at_end(t) && peek(t) != end) t->at++;
    if (at_end(t)) return refuse(t->err, NO_PLACE, "a %c is missing", end);
    *out = str_slice(t->source, from, t->at++);
    return WEIR_OK;
}

/* Moves past quoting marks, and past space and comments where they mean nothing. */
static inline void skip_ignored(translator *t)
{
    for (bool skipping = t->flags & COMMENTS;;) {
        if (take(t, t->quoting ? "\\E" : "\\Q"))
            t->quoting = !t->quoting;
        else if (skipping && !t->quoting && isspace(peek(t)))
            t->at++;
        else if (skipping && !t->quoting && peek(t) == '#')
            while (!at_end(t) && peek(t) != '\n') t->at++;
        else
            return;
    }
}

/* Returns -1 unless there are `least` digits. */
static inline int32_t take_number(translator *t, int base, int least, int most)
{
    int32_t number = 0;
    int count = 0;
    for (; count < most && isxdigit(peek(t)); count++, t->at++) {
        int digit = isdigit(peek(t)) ? peek(t) - '0' : tolower(peek(t)) - 'a' + 10;
        if (digit >= base) break;
        number = number * base + digit;
    }
    return count < least ? -1 : number;
}

static inline weir_status enter(translator *t)
{
    return ++t->depth > MAX_DEPTH ? refuse(t->err, NO_PLACE, "it nests over %d deep", MAX_DEPTH)
                                  : WEIR_OK;
}
