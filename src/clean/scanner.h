/* Reads the small languages of a config: conditions and expressions. Each call that takes something
 * also passes the space after it. After a refusal the scanner is at the end, so parsing winds down.
 */
#pragma once

#include "clean/setup.h"

#define SCANNER_MAX_DEPTH 200

typedef struct scanner {
    setup *setup;
    const config_node *source;
    const char *at; /* the text is terminated */
    int depth;
    bool has_failed;
} scanner;

scanner scanner_of(setup *s, const config_node *source);

/* Goes on from `at`. */
void scanner_move(scanner *sc, const char *at);

bool scanner_take(scanner *sc, const char *symbol);
void scanner_expect(scanner *sc, const char *symbol);

/* Letters, digits, '_' and any of `extra`, with no digit first. Empty if there is none. */
str scanner_take_name(scanner *sc, const char *extra);

/* Counts a level of nesting, or refuses one too many. */
bool scanner_enter(scanner *sc);

/* Only the first refusal counts. The message quotes the text at which it stands. */
PRINTF_LIKE(2, 3) void scanner_refuse(scanner *sc, const char *format, ...);
