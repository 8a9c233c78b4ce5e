/* Times each row from a socket, through the filter of workloads/socket-filter.sql, to a pipe.
 *
 *   latency PORT ROWS ROWS_PER_SECOND COMMAND...
 *
 * Listens on the loopback port, starts the command, and once that connects writes it one row at a
 * time at a steady rate while reading its standard output. Every row counts, the first ones too.
 * Fails unless exactly the rows that pass the filter come out. Otherwise prints
 *
 *   ROWS_OUT ACHIEVED_ROWS_PER_SECOND P50_SECONDS P99_SECONDS */
#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int64_t SECOND_NS = 1000000000;
enum { PATIENCE_SECONDS = 10, LINE_BYTES = 64, LEAST_PASSING_AMOUNT = 50 };

typedef struct {
    int64_t rows, rows_per_second;
    int connection, output;

    int64_t *sent_ns; /* by row id; 0 before the row is sent and after it has come out */
    int64_t sent, passing, first_sent_ns, last_sent_ns;
    int64_t *latencies_ns;
    int64_t received;

    char unread[1 << 16]; /* output that does not end in a newline yet */
    size_t unread_bytes;
    bool output_ended;
} probe;

static bool fail(const char *cause)
{
    fprintf(stderr, "latency: %s\n", cause);
    return false;
}

static bool fail_call(const char *call)
{
    perror(call);
    return false;
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

static int amount_of(int64_t id)
{
    return (int)(id * 37 % 100);
}

/* Returns the listening socket, or -1. */
static int listen_on_loopback(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0) return -1;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, 1) == 0)
        return listener;
    close(listener);
    return -1;
}

/* Returns the child's id, or -1. */
static pid_t start_command(char **command, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return -1;
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execvp(command[0], command);
        perror(command[0]);
        _exit(127);
    }
    close(ends[1]);
    *output = ends[0];
    return child;
}

static bool accept_connection(probe *p, int listener)
{
    /* A command that exits closes its output, which ends the wait at once. */
    struct pollfd waits[] = {{.fd = listener, .events = POLLIN}, {.fd = p->output}};
    if (poll(waits, 2, PATIENCE_SECONDS * 1000) < 0) return fail_call("poll");
    if (!waits[0].revents) return fail("the command did not connect");
    p->connection = accept(listener, NULL, NULL);
    if (p->connection < 0) return fail_call("accept");
    int on = 1;
    return setsockopt(p->connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 ||
           fail_call("setsockopt");
}

static bool send_row(probe *p)
{
    int64_t id = p->sent++;
    char line[LINE_BYTES];
    int length =
        snprintf(line, sizeof line, "%" PRId64 ",user-%d,%d\n", id, (int)(id % 997), amount_of(id));
    p->passing += amount_of(id) >= LEAST_PASSING_AMOUNT;
    p->sent_ns[id] = p->last_sent_ns = now_ns();
    if (send(p->connection, line, (size_t)length, MSG_NOSIGNAL) != length) return fail_call("send");
    return p->sent < p->rows || shutdown(p->connection, SHUT_WR) == 0 || fail_call("shutdown");
}

static bool receive_row(probe *p, const char *line, int64_t arrived_ns)
{
    int64_t id = strtoll(line + strcspn(line, "0123456789"), NULL, 10);
    bool awaited = id < p->sent && p->sent_ns[id] && amount_of(id) >= LEAST_PASSING_AMOUNT;
    char expected[LINE_BYTES] = "";
    if (awaited) snprintf(expected, sizeof expected, "+I[%" PRId64 ", %d]", id, amount_of(id));
    if (!awaited || strcmp(line, expected) != 0) {
        fprintf(stderr, "latency: a wrong or repeated row came out: %s\n", line);
        return false;
    }
    p->latencies_ns[p->received++] = arrived_ns - p->sent_ns[id];
    p->sent_ns[id] = 0;
    return true;
}

static bool read_output(probe *p)
{
    ssize_t got = read(p->output, p->unread + p->unread_bytes, sizeof p->unread - p->unread_bytes);
    int64_t arrived_ns = now_ns();
    if (got < 0) return fail_call("read");
    p->output_ended = got == 0;

    char *line = p->unread;
    char *end = p->unread + p->unread_bytes + got;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
        *newline = '\0';
        if (!receive_row(p, line, arrived_ns)) return false;
    }
    p->unread_bytes = (size_t)(end - line);
    memmove(p->unread, line, p->unread_bytes);
    return true;
}

/* Sleeps until the next row is due or output arrives, and so leaves the cores to the command. */
static bool exchange_rows(probe *p)
{
    prctl(PR_SET_TIMERSLACK, 1UL);
    p->first_sent_ns = now_ns();
    while (!p->output_ended) {
        bool more = p->sent < p->rows;
        int64_t until_due_ns =
            p->first_sent_ns + p->sent * SECOND_NS / p->rows_per_second - now_ns();
        bool pausing = more && until_due_ns > 0;
        int64_t wait_ns = pausing ? until_due_ns : PATIENCE_SECONDS * SECOND_NS;
        struct timespec wait = {.tv_sec = wait_ns / SECOND_NS, .tv_nsec = wait_ns % SECOND_NS};
        struct pollfd waits[] = {{.fd = p->output, .events = POLLIN},
                                 {.fd = more && !pausing ? p->connection : -1, .events = POLLOUT}};
        int ready = ppoll(waits, 2, &wait, NULL);
        if (ready < 0) return fail_call("ppoll");
        if (ready == 0 && !pausing) return fail("the command has stalled");
        if (waits[0].revents && !read_output(p)) return false;
        if (waits[1].revents && !send_row(p)) return false;
    }
    if (p->sent < p->rows || p->received < p->passing)
        return fail("rows are missing from the output");
    return p->unread_bytes == 0 || fail("the output ends in the middle of a line");
}

static bool drive_command(probe *p, int listener, char **command)
{
    pid_t child = start_command(command, &p->output);
    if (child < 0) return fail_call("starting the command");
    bool exchanged = accept_connection(p, listener) && exchange_rows(p);
    if (!exchanged) kill(child, SIGKILL);
    int status = 0;
    if (waitpid(child, &status, 0) < 0) return fail_call("waitpid");
    return exchanged && (status == 0 || fail("the command failed"));
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* By nearest rank, of latencies already sorted. */
static double percentile_seconds(const probe *p, int percent)
{
    int64_t rank = (p->received * percent + 99) / 100;
    return (double)p->latencies_ns[rank - 1] / (double)SECOND_NS;
}

static void print_summary(probe *p)
{
    qsort(p->latencies_ns, (size_t)p->received, sizeof *p->latencies_ns, compare_times);
    double sending_seconds = (double)(p->last_sent_ns - p->first_sent_ns) / (double)SECOND_NS;
    printf("%" PRId64 " %.0f %.9f %.9f\n", p->received, (double)(p->rows - 1) / sending_seconds,
           percentile_seconds(p, 50), percentile_seconds(p, 99));
}

int main(int argc, char **argv)
{
    static probe p;
    if (argc >= 5) {
        p.rows = strtoll(argv[2], NULL, 10);
        p.rows_per_second = strtoll(argv[3], NULL, 10);
    }
    if (p.rows < 100 || p.rows_per_second < 1) {
        fputs("usage: latency PORT ROWS ROWS_PER_SECOND COMMAND... (100 rows or more)\n", stderr);
        return 2;
    }
    int listener = listen_on_loopback((uint16_t)strtoul(argv[1], NULL, 10));
    if (listener < 0) return !fail_call("listening");

    p.sent_ns = calloc((size_t)p.rows, sizeof *p.sent_ns);
    p.latencies_ns = calloc((size_t)p.rows, sizeof *p.latencies_ns);
    bool measured =
        p.sent_ns && p.latencies_ns ? drive_command(&p, listener, argv + 4) : fail("out of memory");
    if (measured) print_summary(&p);
    free(p.sent_ns);
    free(p.latencies_ns);
    return !measured;
}
