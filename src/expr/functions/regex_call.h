/* What the functions that take a regex share. */
#pragma once

#include "base/regex.h"
#include "expr/functions/compiled_args.h"

extern const compiler REGEX_COMPILER;

/* This thread's matcher. */
regex_matcher *call_matcher(call *c);

/* Whether a search found a match. One that gave up fails the row. */
bool call_found(call *c, regex_outcome outcome);
