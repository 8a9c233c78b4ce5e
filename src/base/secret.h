/* Keeps passwords and the like out of plans, messages and checkpoints. A secret is the value of an
 * option or a URL's parameter whose name says so, or the password in scheme://user:password@host.
 */
#pragma once

#include "base/option.h"

/* What is shown in place of one. */
#define SECRET_MASK "***"

/* As in 'password', 'properties.sasl.jaas.config' and sslpassword. */
bool secret_is_key(str key);

/* The text without its secrets and their names. */
const char *secret_strip(arena *a, const char *text);

/* The options that are no secrets, with those in their values left out. So they stay the same when
 * a password is changed, added or removed. Variables stay as they were written, and one more option
 * then tells whether their values have changed. */
#define SECRET_FINGERPRINT_KEY "fingerprint of the variables"
option_list secret_strip_options(arena *a, option_list options);

/* Where a secret lies in a text, from `start` up to `end`. Its name, if any, begins at `clause`. */
typedef struct secret_span {
    size_t clause, start, end;
} secret_span;

/* Finds the next one after `span`, which starts as all zero. The text may be a script or a config,
 * however broken, so this errs on the side of finding. */
bool secret_find(str text, secret_span *span);
