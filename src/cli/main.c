/* Picks the command. */
#include <signal.h>

#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/messages.h"

static command_fn *const HANDLERS[COMMAND_COUNT] = {
    [COMMAND_RUN] = command_run,         [COMMAND_CLEAN] = command_clean,
    [COMMAND_SQL] = command_sql,         [COMMAND_INFER] = command_infer,
    [COMMAND_REJECTS] = command_rejects, [COMMAND_TEST] = command_test,
    [COMMAND_CHECK] = command_check,     [COMMAND_EXPLAIN] = command_explain,
    [COMMAND_STATE] = command_state,     [COMMAND_OPTIONS] = command_options,
};

static weir_status find_command(const char *name, const command_usage **out, weir_error *err)
{
    suggestion nearest = {.wanted = name};
    for (const command_usage *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        *out = command;
        if (strcmp(command->name, name) == 0) return WEIR_OK;
        suggestion_offer(&nearest, command->name);
    }
    if (strchr(name, '.'))
        return refuse(err, NO_PLACE, "unknown command '%s'; for a job, try 'weir run %s'", name,
                      name);
    error_set(err, WEIR_INVALID, NO_PLACE, "unknown command '%s'", name);
    suggestion_append(&nearest, err);
    if (!nearest.best) error_append(err, "; 'weir --help' lists them");
    return WEIR_INVALID;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

typedef struct invocation {
    int argc;
    char **argv; /* from the command's name on */
    arena *arena;
    exit_status status;
} invocation;

static weir_status dispatch(void *context, weir_error *err)
{
    invocation *call = context;
    const char *name = call->argv[0];
    if (strcmp(name, "--version") == 0 || strcmp(name, "version") == 0) {
        puts("weir " WEIR_VERSION);
        return WEIR_OK;
    }
    const command_usage *chosen = NULL;
    if (asks_for_help(name)) {
        if (call->argc > 1 && !asks_for_help(call->argv[1]))
            TRY(find_command(call->argv[1], &chosen, err));
        help_print(stdout, chosen);
        return WEIR_OK;
    }
    arguments args;
    TRY(find_command(name, &chosen, err));
    TRY(arguments_parse(call->arena, chosen, call->argc, call->argv, &args, err));
    if (args.wants_help)
        help_print(stdout, chosen);
    else if (args.operand_count && !chosen->most_operands)
        return refuse(err, NO_PLACE, "'weir %s' takes only flags; 'weir help %s' lists them", name,
                      name);
    else if (args.operand_count < chosen->least_operands ||
             args.operand_count > chosen->most_operands)
        return refuse(err, NO_PLACE, "usage: weir %s %s", chosen->name, chosen->operands);
    else
        call->status = HANDLERS[chosen - COMMANDS](&args);
    return WEIR_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        help_print(stderr, NULL);
        return EXIT_REFUSED;
    }
    /* These come back as errors from the write, which can then be explained. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    memory unlimited = {0};
    arena a = {.budget = &unlimited};
    invocation call = {argc - 1, argv + 1, &a, EXIT_FINISHED};
    weir_error err;
    if (memory_guard(dispatch, &call, &err) != WEIR_OK) call.status = report_failure(NULL, &err);
    arena_deinit(&a);
    return (int)call.status;
}
