/* What the two halves of the parser share: parse_set.c reads characters, and parse.c the rest. */
#pragma once

#include <stdio.h>

#include "clean/grok/tree.h"

#define GROK_MAX_DEPTH 200

enum { FLAG_ANY_CASE = 1, FLAG_DOT_ALL = 2, FLAG_EXTENDED = 4 };

/* What the parsers of all the definitions add to. */
typedef struct expansion {
    arena *arena;
    const grok_library *library;
    grok_tree *tree;
    int node_count, depth;
    weir_error *err;
} expansion;

/* Reads one definition. */
typedef struct parser {
    expansion *whole;
    const struct parser *outer;
    const grok_definition *definition;
    str rest;
    unsigned flags;
    bool is_quoting; /* between \Q and \E */
} parser;

static inline int syntax_peek(const parser *p)
{
    return p->rest.size ? (unsigned char)p->rest.data[0] : EOF;
}

static inline str syntax_advance(parser *p, size_t size)
{
    str taken = str_slice(p->rest, 0, size);
    p->rest = str_slice(p->rest, size, p->rest.size);
    return taken;
}

static inline bool syntax_sees(const parser *p, const char *text)
{
    return syntax_peek(p) == *text && str_starts_with(p->rest, str_of(text));
}

static inline bool syntax_take(parser *p, const char *text)
{
    return syntax_sees(p, text) && syntax_advance(p, strlen(text)).size;
}

PRINTF_LIKE(2, 3) void syntax_report(const parser *p, const char *format, ...);
#define syntax_refuse(...) (syntax_report(__VA_ARGS__), WEIR_INVALID)

/* Takes the text before the next `end`, and `end` too. */
weir_status syntax_take_until(parser *p, char end, str *out);

/* -1 unless there are `least` digits. */
int32_t syntax_take_number(parser *p, int base, int least, int most);

/* Moves past \Q and \E. */
void syntax_pass_quoting(parser *p);

/* Anything that matches one character. */
weir_status syntax_take_set(parser *p, char_set *out);
