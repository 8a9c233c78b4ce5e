/* It uses libcurl's multi interface only because that can be woken from another thread. */
#include "base/http.h"

#define CURL_DISABLE_TYPECHECK
#include <ctype.h>
#include <curl/curl.h>

#include "base/file.h"
#include "base/library.h"
#include "base/variables.h"

#undef curl_easy_setopt
#undef curl_easy_getinfo

#define DEFAULT_TIMEOUT_MS 30000
#define LONGEST_STALL_SECONDS 3600
#define DEFAULT_MAX_REPLY_BYTES (64 * MIB)

/* clang-format off */
#define FUNCTIONS(F)                                                                              \
    F(curl_, easy_init) F(curl_, easy_cleanup) F(curl_, easy_setopt) F(curl_, easy_getinfo)       \
    F(curl_, easy_strerror) F(curl_, slist_append) F(curl_, slist_free_all)                       \
    F(curl_, multi_init) F(curl_, multi_cleanup) F(curl_, multi_add_handle)                       \
    F(curl_, multi_remove_handle) F(curl_, multi_perform) F(curl_, multi_poll)                    \
    F(curl_, multi_wakeup) F(curl_, multi_info_read) F(curl_, easy_header)
/* clang-format on */

struct http_client {
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } curl;
    CURL *easy;
    CURLM *multi;
    atomic_bool is_cancelled;
    size_t max_reply_bytes;
    buffer reply;
    str arrived;
    http_file upload, download; /* what is left of them; `path` is NULL for none */
    weir_error fault;           /* of taking what arrived, or of reading what is sent */
    CURLcode result;
    char message[CURL_ERROR_SIZE];
};

static void release(void *object)
{
    http_client *c = object;
    c->curl.easy_cleanup(c->easy);
    c->curl.multi_cleanup(c->multi);
    buffer_deinit(&c->reply);
}

static int status_of(const http_client *c)
{
    long status = 0;
    c->curl.easy_getinfo(c->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static weir_status keep_arrived(void *context, weir_error *err)
{
    http_client *c = context;
    http_file *to = &c->download;
    if (to->path && status_of(c) == 200) {
        TRY(file_write_at(to->fd, c->arrived, to->offset, to->path, err));
        to->offset += (int64_t)c->arrived.size;
        return WEIR_OK;
    }
    if (c->reply.size + c->arrived.size > c->max_reply_bytes)
        return fail(err, WEIR_IO, "the reply is longer than %zu bytes", c->max_reply_bytes);
    buffer_append_str(&c->reply, c->arrived);
    return WEIR_OK;
}

/* A failed allocation must not unwind through libcurl. */
static size_t receive(char *data, size_t one, size_t size, void *context)
{
    (void)one;
    http_client *c = context;
    c->arrived = (str){data, size};
    return memory_guard(keep_arrived, c, &c->fault) == WEIR_OK ? size : 0;
}

static size_t supply(char *into, size_t one, size_t room, void *context)
{
    (void)one;
    http_client *c = context;
    http_file *from = &c->upload;
    size_t size = MIN(room, (size_t)from->size);
    if (file_read_exactly(from->fd, into, size, from->offset, from->path, &c->fault) != WEIR_OK)
        return CURL_READFUNC_ABORT;
    from->offset += (int64_t)size;
    from->size -= (int64_t)size;
    return size;
}

#define SET(name, value) c->curl.easy_setopt(c->easy, CURLOPT_##name, value)

weir_status http_client_new(arena *a, const http_options *options, http_client **out,
                            weir_error *err)
{
    const char *token = options->bearer_token;
    if (token && strpbrk(token, "\r\n"))
        return refuse(err, NO_PLACE, "a bearer token cannot hold a line break");
    http_client *c = ARENA_NEW(a, http_client, 1);
    TRY(library_load("libcurl.so.4", FUNCTIONS(LIBRARY_NAME), &c->curl, "HTTP needs libcurl", err));
    c->reply.budget = a->budget;
    c->max_reply_bytes =
        options->max_reply_bytes ? options->max_reply_bytes : DEFAULT_MAX_REPLY_BYTES;
    arena_defer(a, release, c);
    if (!(c->easy = c->curl.easy_init()) || !(c->multi = c->curl.multi_init())) memory_exhausted();

    SET(PROTOCOLS_STR, "http,https");
    SET(NOSIGNAL, 1L);
    if (options->stall_ms) {
        long seconds = (long)MIN((options->stall_ms - 1) / 1000 + 1, LONGEST_STALL_SECONDS);
        SET(CONNECTTIMEOUT, seconds);
        SET(LOW_SPEED_TIME, seconds);
        SET(LOW_SPEED_LIMIT, 1L);
    } else {
        SET(TIMEOUT_MS, (long)(options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS));
    }
    SET(USERAGENT, "weir/" WEIR_VERSION);
    SET(ACCEPT_ENCODING, "");
    SET(ERRORBUFFER, c->message);
    SET(WRITEFUNCTION, receive);
    SET(WRITEDATA, c);
    SET(READFUNCTION, supply);
    SET(READDATA, c);
    SET(USERNAME, options->user);
    SET(PASSWORD, options->password);
    SET(XOAUTH2_BEARER, token);
    SET(HTTPAUTH, token ? CURLAUTH_BEARER : CURLAUTH_BASIC);
    if (options->s3_region) SET(AWS_SIGV4, arena_printf(a, "aws:amz:%s:s3", options->s3_region));
    if (options->ca_file) {
        SET(CAINFO, options->ca_file);
        SET(CAPATH, NULL);
    }
    SET(SSLCERT, options->certificate_file);
    SET(SSLKEY, options->key_file);
    SET(KEYPASSWD, options->key_password ? options->key_password : ""); /* never ask for one */
    SET(SSL_VERIFYHOST, options->skips_host_check ? 0L : 2L);
    *out = c;
    return WEIR_OK;
}

static CURLcode transfer(http_client *c)
{
    CURLcode result = CURLE_ABORTED_BY_CALLBACK;
    int running = 1;
    CURLMcode trouble = c->curl.multi_add_handle(c->multi, c->easy);
    while (!trouble && running && !c->is_cancelled) {
        trouble = c->curl.multi_perform(c->multi, &running);
        if (!trouble && running) trouble = c->curl.multi_poll(c->multi, NULL, 0, 1000, NULL);
    }
    const CURLMsg *done = c->curl.multi_info_read(c->multi, &running);
    if (done) result = done->data.result;
    c->curl.multi_remove_handle(c->multi, c->easy);
    return result;
}

static struct curl_slist *add_header(http_client *c, struct curl_slist *list, const char *line)
{
    struct curl_slist *longer = c->curl.slist_append(list, line);
    if (longer) return longer;
    c->curl.slist_free_all(list);
    memory_exhausted();
}

static struct curl_slist *headers_of(http_client *c, const http_request *request)
{
    struct curl_slist *headers = NULL;
    if (request->content_type) {
        c->reply.size = 0;
        buffer_printf(&c->reply, "Content-Type: %s%c", request->content_type, '\0');
        headers = add_header(c, headers, c->reply.data);
    }
    for (const char *const *line = request->headers; line && *line; line++)
        headers = add_header(c, headers, *line);
    return headers;
}

static void choose_method(http_client *c, const http_request *request)
{
    SET(POSTFIELDS, NULL);
    SET(HTTPGET, 1L);
    if (request->upload) {
        SET(UPLOAD, 1L);
        SET(INFILESIZE_LARGE, (curl_off_t)request->upload->size);
    } else if (request->content_type) {
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        SET(POSTFIELDS, request->body.size ? request->body.data : "");
    }
    SET(CUSTOMREQUEST, request->method);
}

weir_status http_send(http_client *c, http_request request, http_reply *out, weir_error *err)
{
    struct curl_slist *headers = headers_of(c, &request);
    choose_method(c, &request);
    SET(URL, request.url);
    SET(HTTPHEADER, headers);
    c->upload = request.upload ? *request.upload : (http_file){0};
    c->download = request.download ? *request.download : (http_file){0};
    c->reply.size = 0;
    c->fault.code = WEIR_OK;
    c->message[0] = '\0';
    c->result = transfer(c);
    c->curl.slist_free_all(headers);

    if (c->fault.code != WEIR_OK) return (*err = c->fault).code;
    if (c->result != CURLE_OK) {
        error_set(err, WEIR_IO, NO_PLACE, "%s",
                  *c->message ? c->message : c->curl.easy_strerror(c->result));
        variables_hide_parts(err->message, sizeof err->message, request.url);
        return WEIR_IO;
    }
    *out = (http_reply){status_of(c), buffer_str(&c->reply)};
    return WEIR_OK;
}

const char *http_reply_header(http_client *c, const char *name)
{
    struct curl_header *found;
    CURLHcode result = c->curl.easy_header(c->easy, name, 0, CURLH_HEADER, -1, &found);
    return result == CURLHE_OK ? found->value : NULL;
}

bool http_was_unanswered(const http_client *c)
{
    return c->fault.code == WEIR_OK && c->result != CURLE_OK && c->result != CURLE_URL_MALFORMAT &&
           c->result != CURLE_PEER_FAILED_VERIFICATION && c->result != CURLE_SSL_CACERT_BADFILE;
}

const char *http_escape(arena *a, const char *text, const char *kept)
{
    char *escaped = arena_bytes(a, 3 * strlen(text) + 1), *end = escaped;
    for (unsigned char byte; (byte = (unsigned char)*text++);) {
        if ((byte < 0x80 && isalnum(byte)) || strchr("-._~", byte) || strchr(kept, byte))
            *end++ = (char)byte;
        else
            end += snprintf(end, sizeof "%XX", "%%%02X", byte);
    }
    *end = '\0';
    return escaped;
}

void http_client_cancel(http_client *c)
{
    c->is_cancelled = true;
    c->curl.multi_wakeup(c->multi);
}

bool http_is_url(const char *text)
{
    return strncasecmp(text, "http://", strlen("http://")) == 0 ||
           strncasecmp(text, "https://", strlen("https://")) == 0;
}
