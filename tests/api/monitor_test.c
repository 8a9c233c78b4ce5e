/* 'weir.ui' in a program: a callback asks its own job's server. */
#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>

#include "support.h"

WEIR_RECORD(reading, (BIGINT, sensor), (DOUBLE, degrees));

typedef struct looking {
    int port;
    weir_request unanswered;
    pthread_t thread;
    char metrics[16384], status[16384], health[1024];
} looking;

static void note_port(void *context, const char *message)
{
    ((looking *)context)->port = (int)strtol(strrchr(message, ':') + 1, NULL, 10);
}

static void get(int port, const char *path, char *answer, size_t size)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in server = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(connect(fd, (struct sockaddr *)&server, sizeof server), 0);
    dprintf(fd, "GET %s HTTP/1.0\r\n\r\n", path);
    assert_true(recv(fd, answer, size - 1, MSG_WAITALL) > 0);
    close(fd);
}

static bool is_warm(weir_call *call, const void *record)
{
    const reading *r = record;
    looking *l = weir_context(call);
    if (r->sensor == 4) {
        get(l->port, "/metrics", l->metrics, sizeof l->metrics);
        get(l->port, "/status.json", l->status, sizeof l->status);
    }
    return r->degrees > 20;
}

static const reading READINGS[] = {{1, 21.5}, {2, 3}, {3, 30}, {4, 0}};

static weir_job *serving_job(looking *l)
{
    weir_job *job =
        weir_job_new(&(weir_job_options){.threads = 1, .notify = note_port, .context = l});
    weir_job_set(job, "weir.ui", "0");
    weir_job_set(job, "weir.step.size", "1 b");
    return job;
}

static void a_setting_serves_the_dashboard(void **state)
{
    looking l = {0};
    weir_job *job = serving_job(&l);
    weir_collect(weir_filter(weir_from_array(job, WEIR_TYPE(reading), READINGS, 4), is_warm, &l));
    assert_int_equal(weir_job_run(job, NULL), WEIR_OK);
    weir_job_free(job);

    assert_non_null(strstr(l.metrics, "\nweir_records_read_total 4\n"));
    assert_non_null(strstr(l.metrics, "\nweir_rows_written_total 2\n"));
    assert_non_null(strstr(l.status, "\"name\":\"weir_filter\""));
    assert_non_null(strstr(l.status, "\"columns\":[\"sensor\",\"degrees\"]"));
    assert_non_null(strstr(l.status, "\"cells\":[\"1\",\"21.5\"]"));
}

static void *answer_once_stalled(void *context)
{
    looking *l = context;
    for (int tries = 0; tries < 1200 && !strstr(l->health, "input has waited"); tries++) {
        usleep(50000);
        memset(l->health, 0, sizeof l->health);
        get(l->port, "/healthz", l->health, sizeof l->health);
    }
    weir_request_complete(l->unanswered, NULL, 0);
    return NULL;
}

static void leave_first_unanswered(weir_call *call, const void *record, weir_request request)
{
    looking *l = weir_context(call);
    if (((const reading *)record)->sensor == 1) {
        l->unanswered = request;
        pthread_create(&l->thread, NULL, answer_once_stalled, l);
    } else {
        weir_request_complete(request, NULL, 0);
    }
}

static void input_that_waits_is_a_stall(void **state)
{
    looking l = {0};
    weir_job *job = serving_job(&l);
    weir_job_set(job, "weir.health.timeout", "1 s");
    weir_async_options lookup = {
        .on_request = leave_first_unanswered, .capacity = 1, .context = &l};
    weir_collect(weir_async(weir_from_array(job, WEIR_TYPE(reading), READINGS, 4), &lookup));
    assert_int_equal(weir_job_run(job, NULL), WEIR_OK);
    pthread_join(l.thread, NULL);
    weir_job_free(job);
    assert_non_null(strstr(l.health, " 503 "));
    assert_non_null(strstr(l.health, "stalled: input has waited, and none was read, for "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_setting_serves_the_dashboard),
                                       TEST(input_that_waits_is_a_stall)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
