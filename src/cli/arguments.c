/* Most flags are short names for settings, so their values are checked with all the others. */
#include "cli/arguments.h"

#include <getopt.h>

#include "base/suggest.h"

enum {
    FLAG_HELP = 'h',
    FLAG_OUTPUT = 'o',
    FLAG_SET = 256,
    FLAG_TRACE,
    FLAG_THREADS,
    FLAG_REJECTS,
    FLAG_STRICT
};

static const struct option FLAGS[] = {
    {"help", no_argument, NULL, FLAG_HELP},
    {"set", required_argument, NULL, FLAG_SET},
    {"threads", required_argument, NULL, FLAG_THREADS},
    {"rejects", required_argument, NULL, FLAG_REJECTS},
    {"strict", no_argument, NULL, FLAG_STRICT},
    {"output", required_argument, NULL, FLAG_OUTPUT},
    {"trace", no_argument, NULL, FLAG_TRACE},
    {0},
};

static void override(arguments *args, const char *key, const char *value)
{
    ARENA_PUSH(args->arena, args->overrides.items, args->overrides.count,
               (option){.key = key, .value = value});
}

static weir_status override_pair(arguments *args, const char *pair, weir_error *err)
{
    const char *equals = strchr(pair, '=');
    if (!equals) return refuse(err, NO_PLACE, "--set takes KEY=VALUE, not '%s'", pair);
    override(args, arena_cstring(args->arena, (str){pair, (size_t)(equals - pair)}), equals + 1);
    return WEIR_OK;
}

static weir_status refuse_flag(arguments *args, const char *word, weir_error *err)
{
    if (optopt > 0 && optopt < FLAG_SET) return refuse(err, NO_PLACE, "unknown flag -%c", optopt);
    if (optopt) return refuse(err, NO_PLACE, "'%s': this flag takes no value", word);
    error_set(err, WEIR_INVALID, NO_PLACE, "unknown flag %s", word);
    suggestion nearest = {.wanted = word};
    for (const struct option *flag = FLAGS; flag->name; flag++)
        suggestion_offer(&nearest, arena_printf(args->arena, "--%s", flag->name));
    suggestion_append(&nearest, err);
    return WEIR_INVALID;
}

weir_status arguments_parse(arena *a, int argc, char **argv, arguments *out, weir_error *err)
{
    *out = (arguments){.arena = a};
    for (int flag; (flag = getopt_long(argc, argv, ":ho:", FLAGS, NULL)) != -1;) {
        switch (flag) {
        case FLAG_HELP: out->wants_help = true; break;
        case FLAG_OUTPUT: out->output_path = optarg; break;
        case FLAG_TRACE: out->traces = true; break;
        case FLAG_SET: TRY(override_pair(out, optarg, err)); break;
        case FLAG_THREADS: override(out, "weir.threads", optarg); break;
        case FLAG_REJECTS: override(out, "weir.rejects.path", optarg); break;
        case FLAG_STRICT: override(out, "weir.rejects.strict", "true"); break;
        case ':': return refuse(err, NO_PLACE, "%s needs a value", argv[optind - 1]);
        default: return refuse_flag(out, argv[optind - 1], err);
        }
    }
    out->operands = argv + optind;
    out->operand_count = argc - optind;
    return WEIR_OK;
}
