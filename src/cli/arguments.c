/* Most flags are short names for settings, so their values are checked with all the others. */
#include "cli/arguments.h"

#include <getopt.h>

#include "base/suggest.h"

enum { FLAG_SET = 256, FLAG_THREADS, FLAG_REJECTS, FLAG_STRICT };

/* getopt calls its struct `option` too, so it is known here only by its type. */
static const struct flag {
    const char *name;
    int takes_value;
    int *unused;
    int code;
} FLAGS[] = {{0}};
