/* What matches one character: a literal, an escape, a property or a class. */
#pragma once

#include "base/java_regex/translator.h"

/* Takes the one that is next, and writes it as one item. */
weir_status java_regex_take_set(translator *t, output *out);
