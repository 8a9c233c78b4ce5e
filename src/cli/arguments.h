/* The command line, after the command's name. */
#pragma once

#include "base/option.h"
#include "cli/usage.h"

typedef struct arguments {
    arena *arena;
    option_list overrides; /* settings, from --set and the flags that stand for one */
    char **operands;
    int operand_count;
    /* The other flags, which usage.c describes. Those with a value may be NULL. */
    const char *output_path, *job_path, *init_path, *statements, *encoding, *source_part,
        *error_part;
    bool traces, connects, updates, has_header, has_no_header, with_keys;
    bool wants_help;
} arguments;

/* argv[0] is the command's name. Borrows the strings. */
weir_status arguments_parse(arena *a, const command_usage *command, int argc, char **argv,
                            arguments *out, weir_error *err);
