/* The first SIGINT or SIGTERM ends the job after its current step. The second kills it. */
#include "cli/execute.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/job.h"

static stop_signal stop = {.fd = -1};

static void raise_stop(int number)
{
    (void)number;
    stop.is_raised = true;
    eventfd_write(stop.fd, 1);
}

static void catch_signals(void)
{
    if (stop.fd >= 0) return;
    stop.fd = eventfd(0, EFD_CLOEXEC);
    struct sigaction action = {.sa_handler = raise_stop, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void pass_on_notice(void *context, const char *message)
{
    (void)context;
    say("%s", message);
}

/* job.sql gives job.ENDING. A script from a pipe has no folder of its own. */
static const char *path_beside(arena *a, const char *path, const char *ending)
{
    if (str_starts_with(str_of(path), STR("/dev/"))) path = "weir";
    const char *name = basename(path), *dot = strrchr(name, '.');
    int size = (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
    return arena_printf(a, "%.*s.%s", size, path, ending);
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Returns whether any record was set aside. */
static bool sum_up_rejects(arena *a, const job_report *report)
{
    static const char *const CAUSES[] = {"malformed", "failed", "late"};
    int64_t total = 0, ignored = report->reject_counts[REJECT_IGNORED];
    const char *by_cause = "";
    for (size_t cause = 0; cause < COUNT_OF(CAUSES); cause++) {
        int64_t count = report->reject_counts[cause];
        if (!count) continue;
        by_cause = arena_printf(a, "%s%s%" PRId64 " %s", by_cause, total ? ", " : "", count, CAUSES[cause]);
        total += count;
    }
    if (ignored)
        say("ignored errors in %" PRId64 " record%s, as the table asks", ignored, plural(ignored));
    if (!total) return false;
    say("set aside %" PRId64 " record%s of %" PRId64 " (%s) in %s", total, plural(total),
        report->record_count, by_cause, report->rejects_path);
    say("the first: %s", report->first_reject);
    return true;
}

exit_status execute(arena *a, const document *from, const plan *p, bool *is_over)
{
    catch_signals();
    job_env env = {
        .stdout_fd = STDOUT_FILENO,
        .rejects_path = path_beside(a, from->path, "rejects.jsonl"),
        .notifier = {pass_on_notice, NULL},
        .stop = &stop,
    };
    job_report report;
    weir_error err;
    weir_status status = job_run(p, &env, &report, &err);
    bool has_set_aside = sum_up_rejects(a, &report);
    *is_over = report.was_stopped || status == WEIR_CLOSED;
    if (status != WEIR_OK && status != WEIR_CLOSED) return report_failure(from, &err);
    if (report.was_abandoned) say("stopped before the end of the input; no output file is written");
    return has_set_aside && !report.was_stopped ? EXIT_SET_ASIDE : EXIT_FINISHED;
}
