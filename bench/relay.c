/* Does the job of workloads/socket-filter.sql with a blocking read and a write for each row, to
 * show how much of a latency is the machine's own.
 *
 *   relay PORT */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_PASSING_AMOUNT = 50 };

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: relay PORT\n", stderr);
        return 2;
    }
    struct sockaddr_in peer = {.sin_family = AF_INET,
                               .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    FILE *in = connect(fd, (struct sockaddr *)&peer, sizeof peer) == 0 ? fdopen(fd, "r") : NULL;
    if (!in) {
        perror("relay");
        return 1;
    }
    setlinebuf(stdout);
    for (char line[64]; fgets(line, sizeof line, in);) {
        const char *comma = strrchr(line, ',');
        long amount = comma ? strtol(comma + 1, NULL, 10) : 0;
        if (amount >= LEAST_PASSING_AMOUNT)
            printf("+I[%ld, %ld]\n", strtol(line, NULL, 10), amount);
    }
    return fclose(in) != 0;
}
