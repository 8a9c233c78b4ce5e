/* Rewrites a pattern so that PCRE2 matches what Java would. Groups keep their numbers. */
#pragma once

#include "base/arena.h"

weir_status java_regex_translate(arena *a, str pattern, str *out, weir_error *err);
