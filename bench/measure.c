/* Runs a command and writes its wall time and CPU time in seconds and its peak memory in KiB to a
 * file.
 *
 *   measure REPORT_FILE COMMAND...
 *
 * Linux counts the memory that a process held before exec towards its peak, so a command started
 * straight from the Python harness would be charged for the harness. This parent is tiny.
 * The exit status is the command's, or 128 plus the signal that ended it. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 1800, CANNOT_RUN = 127 };

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int fail(const char *what)
{
    perror(what);
    return CANNOT_RUN;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: measure REPORT_FILE COMMAND...\n", stderr);
        return 2;
    }
    double start = now_seconds();
    pid_t child = fork();
    if (child < 0) return fail("fork");
    if (child == 0) {
        alarm(TIME_LIMIT_SECONDS); /* outlives exec, and ends a command that hangs */
        execvp(argv[2], argv + 2);
        _exit(fail(argv[2]));
    }
    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) return fail("wait4");
    double seconds = now_seconds() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report) return fail(argv[1]);
    double cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    fprintf(report, "%.6f %.6f %ld\n", seconds, cpu_seconds, usage.ru_maxrss);
    if (fclose(report) != 0) return fail(argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
