/* Cuts a script into tokens, a statement at a time. */
#pragma once

#include "base/arena.h"

typedef enum token_kind {
    TOKEN_END,  /* a semicolon, or the end of the text */
    TOKEN_WORD, /* a keyword or a name: the parser decides */
    TOKEN_QUOTED_NAME,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_STRING,
    TOKEN_UNICODE_STRING, /* U&'...' */
    TOKEN_ESCAPED_STRING, /* E'...' */
    TOKEN_HEX_STRING,     /* X'...' */
    TOKEN_INVALID,
} token_kind;

typedef struct token {
    token_kind kind;
    place at;
    str text;                 /* as written, with any quotes */
    const char *problem;      /* TOKEN_INVALID: what is wrong */
    const struct token *hint; /* the tokens of a hint comment that follows it, or NULL */
} token;

typedef struct lexer {
    str rest;
    place at;
} lexer;

lexer lexer_start(str script);

/* The next statement's tokens, the last of which is a TOKEN_END. They point into the script. */
const token *lexer_next_statement(lexer *l, arena *a);

/* A word as it is, or what stands between the quotes, with doubled quotes undone. Terminated. */
str token_content(arena *a, const token *t);
