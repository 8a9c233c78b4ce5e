/* Rewrites a pattern so that PCRE2 matches what its own dialect would. Groups keep their numbers.
 */
#pragma once

#include "base/arena.h"

weir_status regex_from_java(arena *a, str pattern, str *out, weir_error *err);
