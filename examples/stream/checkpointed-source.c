/* Follows a file of 64-bit numbers as it grows, and writes each to CSV files exactly once, however
 * often the program is stopped or killed. The source's state is its offset.
 *
 *     checkpointed-source FILE FOLDER */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <weir.h>

static weir_job *job;

static void open_file(weir_call *call, void *state)
{
    int *fd = weir_local(call);
    *fd = open(weir_context(call), O_RDONLY);
    if (*fd < 0) weir_fail(call, "cannot open the file: %s", strerror(errno));
}

static weir_polled read_numbers(weir_call *call, void *state)
{
    int64_t *offset = state, numbers[512];
    ssize_t size = pread(*(int *)weir_local(call), numbers, sizeof numbers, *offset);
    if (size < 0) weir_fail(call, "cannot read the file: %s", strerror(errno));
    if (size < (ssize_t)sizeof *numbers) return WEIR_WAITING;
    for (size_t i = 0; i < (size_t)size / sizeof *numbers; i++) {
        weir_emit(call, &numbers[i]);
        *offset += sizeof *numbers;
    }
    return WEIR_HAS_MORE;
}

static void close_file(weir_call *call, void *state)
{
    close(*(int *)weir_local(call));
}

static void stop(int signal_number)
{
    weir_job_stop(job); /* NOLINT(bugprone-signal-handler): it is made for this */
}

int main(int argc, char **argv)
{
    if (argc != 3) return fputs("usage: checkpointed-source FILE FOLDER\n", stderr), 2;
    job = weir_job_new(&(weir_job_options){.checkpoint_interval_ms = 100});
    weir_source numbers = {
        .gives = WEIR_TYPE(BIGINT),
        .name = "numbers",
        .poll = read_numbers,
        .state_bytes = sizeof(int64_t),
        .local_bytes = sizeof(int),
        .open = open_file,
        .close = close_file,
        .context = argv[1],
    };
    weir_write(weir_from_source(job, &numbers),
               WEIR_WITH({"connector", "filesystem"}, {"path", argv[2]}, {"format", "csv"},
                         {"sink.rolling-policy.rollover-interval", "100 ms"}));

    signal(SIGINT, stop);
    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    signal(SIGINT, SIG_DFL);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
