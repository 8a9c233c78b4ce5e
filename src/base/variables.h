/* ${NAME} in an option takes its value from the environment. ${NAME:-TEXT} has a default, and
 * $${NAME} is the text ${NAME}.
 *
 * Such a value may be a secret, whatever its option is called, so messages show ${NAME} in its
 * place. The environment is the whole process's, and so is the list of what has been taken from it.
 * Any thread may call these. */
#pragma once

#include "base/option.h"

/* Fills in the option's variables, and keeps the text as it was in `written`. The new value lasts
 * as long as the process. If one is not set, that is recorded, and the result is false. */
bool variables_expand(option *given, diagnostics *found);
bool variables_expand_all(option_list options, diagnostics *found);

/* In terminated text, puts ${NAME} in place of each value that has been taken. */
void variables_hide(char *text, size_t capacity);
const char *variables_hidden(arena *a, const char *text);

/* For a client library's message, which may name a host or a user apart from the address that it
 * was given in. Puts *** in place of `part`, if that has come into `whole` by a variable. */
void variables_hide_part(char *text, size_t capacity, const char *whole, str part);

/* The same for each piece of an address or a list. */
void variables_hide_parts(char *text, size_t capacity, const char *whole);

/* For the very text that variables_expand gave, however short: how it was written. Any other, and
 * NULL, is returned as it is. */
const char *variables_shown(const char *value);

/* As variables_hidden, for the values in these options alone, passwords apart: for a text that is
 * compared with a checkpoint's, and so may depend on nothing else. */
const char *variables_hidden_of(arena *a, option_list options, const char *text);

/* The option as it was written, without its passwords; NULL if no variable is left then. */
const char *variables_as_written(arena *a, const option *given);

/* Tells whether a text that cannot be kept has changed. */
const char *variables_fingerprint(arena *a, const char *text);
