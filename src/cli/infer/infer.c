/* weir infer: surveys a file, declares a table for it, and tries that table on the file. */
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "cli/figures.h"
#include "cli/infer/declare.h"
#include "cli/messages.h"
#include "formats/lines.h"
#include "glue/utf8.h"
#include "optimizer/optimizer.h"
#include "runtime/job.h"
#include "sql/sql.h"

weir_status survey_check_text(const survey *s, str text, int64_t line, weir_error *err)
{
    if (glue_utf8_valid(text.data, text.size)) return WEIR_OK;
    return refuse(err, NO_PLACE,
                  "%s:%" PRId64 ": the text is not UTF-8; name its character set, as in --encoding "
                  "windows-1252",
                  s->file->stream.name, line);
}

/* A line of CSV may begin with a bracket too, but hardly with these. */
static bool opens_json(str text)
{
    for (text = str_trim(text); str_starts_with(text, STR("["));)
        text = str_trim(str_slice(text, 1, text.size));
    if (!str_starts_with(text, STR("{"))) return false;
    text = str_trim(str_slice(text, 1, text.size));
    return !text.size || char_is_one_of(*text.data, "\"}");
}

/* The first line may be a comment, or the end of a record that was cut. */
static bool is_json(str text)
{
    text = str_trim(text);
    return opens_json(text) || opens_json(str_slice(text, lines_first_size(text), text.size));
}

static option_list options_of(const arguments *args, const survey *s, const char *format_name)
{
    option own[] = {{"connector", .value = "filesystem"},
                    {"path", .value = s->file->is_regular ? args->operands[0] : "-"},
                    {"format", .value = format_name},
                    {"encoding", .value = args->encoding}};
    return options_merge(args->arena, (option_list){own, (int)COUNT_OF(own) - !args->encoding},
                         s->options);
}

/* Reads every column of the table, and keeps nothing. */
static weir_status try_table(arena *a, const char *declaration, const char *name,
                             job_report *report, weir_error *err)
{
    diagnostics found = {.arena = a};
    const char *script = arena_printf(a, "%s SELECT * FROM %s", declaration, name);
    plan *p = sql_plan_script(a, str_of(script), (option_list){0}, &found).plans;
    if (found.error_count) return refuse(err, NO_PLACE, "%s", found.items[0].message);
    plan_optimize(a, p);
    p->settings.max_consecutive_rejects = 0;
    int *nowhere = ARENA_NEW(a, int, 1);
    TRY(file_open_in(a, "/dev/null", O_WRONLY, nowhere, err));
    job_env env = {*nowhere, "/dev/null", .requests = &(job_requests){.fd = -1}};
    return job_run(p, &env, report, err);
}

static exit_status report_rejects(const job_report *report)
{
    int64_t count = report->reject_counts[REJECT_MALFORMED];
    if (!count) return EXIT_FINISHED;
    say("this table sets aside %" PRId64 " record%s of %" PRId64, count, plural(count),
        report->record_count);
    say("the first: %s", report->first_reject);
    return EXIT_SET_ASIDE;
}

exit_status command_infer(const arguments *args)
{
    arena *a = args->arena;
    const char *path = args->operands[0], *name = declare_name(a, path);
    survey s = {a, .header = args->has_header      ? HEADER_ALWAYS
                             : args->has_no_header ? HEADER_NEVER
                                                   : HEADER_IF_LIKELY};
    if (args->encoding && !charset_is_known(args->encoding)) {
        say("error: unknown encoding '%s'; iconv --list shows the names", args->encoding);
        return EXIT_REFUSED;
    }
    weir_error err, cause;
    if (text_file_open(a, path, args->encoding, &s.file, &err) != WEIR_OK)
        return report_failure(NULL, &err);
    bool holds_json = is_json(s.file->text);
    bool can_try = s.file->is_regular && strcmp(path, "-") != 0;
    weir_status status = holds_json ? survey_json(&s, &err) : survey_csv(&s, &err);
    option_list options = options_of(args, &s, holds_json ? "json" : "csv");
    const char *declaration = status == WEIR_OK ? declare_table(&s, name, options) : NULL;
    if (status == WEIR_OK && !declaration)
        error_set(&err, WEIR_INVALID, NO_PLACE, "%s has no columns in CSV or JSON lines", path);

    /* If the file is of another kind, any table's reader can say which. */
    guess *any = &(guess){.name = STR("any")};
    survey blank = {a, .record = {.members = &any, .member_count = 1}};
    const char *tried = declaration ? declaration : declare_table(&blank, name, options);
    job_report report = {0};
    if (can_try && try_table(a, tried, name, &report, &cause) != WEIR_OK)
        return report_failure(NULL, &cause);
    if (!declaration) return report_failure(NULL, &err);
    if (s.notice) say("%s: %s", path, s.notice);
    exit_status printing = print_result(str_of(declaration));
    return printing == EXIT_FINISHED ? report_rejects(&report) : printing;
}
