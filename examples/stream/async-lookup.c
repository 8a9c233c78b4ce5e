/* Adds each order's customer name, which it gets from an HTTP service at URL/ID, with many requests
 * under way at once. Takes the URL and a CSV file of order and customer. Link with libcurl. */
#include <curl/curl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weir.h>

WEIR_RECORD(order, (BIGINT, id), (BIGINT, customer));
WEIR_RECORD(named_order, (BIGINT, id), (STRING, customer));

#define TIMEOUT_MS 5000

typedef struct lookup {
    weir_request request;
    order order;
    char *body;
    size_t body_size;
    FILE *body_file;
} lookup;

/* One thread drives libcurl. It gets lookups through a pipe, and ends after a NULL. */
typedef struct client {
    const char *url;
    int pipe[2];
} client;

static void begin(CURLM *multi, const client *c, lookup *l)
{
    char url[2048];
    snprintf(url, sizeof url, "%s/%lld", c->url, (long long)l->order.customer);
    l->body_file = open_memstream(&l->body, &l->body_size);
    CURL *easy = curl_easy_init();
    if (!l->body_file || !easy) abort();
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, l->body_file);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, l);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_multi_add_handle(multi, easy);
}

static void finish(CURLM *multi, CURL *easy, CURLcode code)
{
    lookup *l;
    long status;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &l);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    fclose(l->body_file);
    if (code != CURLE_OK)
        weir_request_fail(l->request, "%s", curl_easy_strerror(code));
    else if (status == 200)
        weir_request_complete(l->request, &(named_order){l->order.id, {l->body, l->body_size}}, 1);
    else if (status == 404)
        weir_request_complete(l->request, &(named_order){l->order.id, weir_text_of("unknown")}, 1);
    else
        weir_request_fail(l->request, "HTTP status %ld", status);
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    free(l->body);
    free(l);
}

static void *drive(void *context)
{
    const client *c = context;
    CURLM *multi = curl_multi_init();
    int running = 0, queued;
    for (bool is_open = true; is_open || running;) {
        struct curl_waitfd mail = {c->pipe[0], CURL_WAIT_POLLIN};
        curl_multi_poll(multi, &mail, is_open, 1000, NULL);
        if (mail.revents) {
            lookup *next;
            is_open = read(mail.fd, &next, sizeof(lookup *)) > 0 && next;
            if (is_open) begin(multi, c, next);
        }
        curl_multi_perform(multi, &running);
        for (CURLMsg *done; (done = curl_multi_info_read(multi, &queued));)
            finish(multi, done->easy_handle, done->data.result);
    }
    curl_multi_cleanup(multi);
    return NULL;
}

static void send_to(const client *c, lookup *l)
{
    if (write(c->pipe[1], &l, sizeof(lookup *)) < 0) abort();
}

static void ask(weir_call *call, const void *record, weir_request request)
{
    lookup *l = malloc(sizeof *l);
    if (!l) abort();
    *l = (lookup){request, *(const order *)record};
    send_to(weir_context(call), l);
}

int main(int argc, char **argv)
{
    client c = {argv[1]};
    pthread_t thread;
    if (argc != 3) return fprintf(stderr, "usage: %s URL ORDERS.csv\n", argv[0]), 2;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) || pipe(c.pipe) ||
        pthread_create(&thread, NULL, drive, &c))
        abort();

    weir_job *job = weir_job_new(NULL);
    weir_stream *orders =
        weir_read(job, WEIR_TYPE(order),
                  WEIR_WITH({"connector", "filesystem"}, {"path", argv[2]}, {"format", "csv"}));
    weir_async_options names = {
        .gives = WEIR_TYPE(named_order),
        .on_request = ask,
        .capacity = 20,
        .timeout_ms = TIMEOUT_MS,
        .retries = {.count = 3, .delay_ms = 20, .multiplier = 2},
        .context = &c,
    };
    weir_print(weir_async(orders, &names));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    send_to(&c, NULL);
    pthread_join(thread, NULL); /* first, as its requests belong to the job */
    weir_job_free(job);
    curl_global_cleanup();
    return err.code != WEIR_OK;
}
