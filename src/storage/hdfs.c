/* HDFS, through WebHDFS. The name node sends a reader or a writer on to a data node. Others could
 * see a file while it is written, so it has a hidden name until it is whole. */
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

#include "data/json_walk.h"
#include "storage/kind.h"

#define HTTP_PORT 9870
#define HTTPS_PORT 9871
#define BYTES_TYPE "application/octet-stream"

typedef struct hdfs {
    storage_folder base;
    const char **roots; /* the folder's URL at each name node */
    int root_count, active;
    const char *path; /* as in storage_url */
    const char *login;
} hdfs;

typedef struct answer {
    int status;
    const json_node *body; /* or NULL */
    str exception;
} answer;

/* ---- Requests ---- */

static const char *url_of(hdfs *h, const char *name, const char *operation)
{
    arena *a = &h->base.scratch;
    return arena_printf(a, "%s%s?op=%s&%s", h->roots[h->active], http_escape(a, name, ""),
                        operation, h->login);
}

static str text_in(hdfs *h, const json_node *object, const char *key)
{
    const json_node *member = json_member(object, key);
    return member && *member->start == '"' ? json_node_text(&h->base.scratch, member) : STR("");
}

static bool has_thrown(const answer *got, const char *exception)
{
    return str_equal(got->exception, str_of(exception));
}

/* A name node that is starting or standing by, or whose data nodes are away, answers 403. */
static weir_status explain(hdfs *h, answer *got, weir_error *err)
{
    const json_node *thrown = json_member(got->body, "RemoteException");
    got->exception = text_in(h, thrown, "exception");
    h->base.may_pass |= has_thrown(got, "StandbyException") ||
                        has_thrown(got, "RetriableException") ||
                        has_thrown(got, "SafeModeException") || has_thrown(got, "IOException") ||
                        has_thrown(got, "ObserverRetryOnActiveException");
    error_set(err, WEIR_IO, NO_PLACE, "the server answered %d", got->status);
    const char *message = arena_cstring(&h->base.scratch, text_in(h, thrown, "message"));
    if (thrown)
        error_append(err, " %.*s: %.*s", STR_ARG(got->exception), (int)strcspn(message, "\n"),
                     message);
    else if (got->status == 401)
        error_append(err, "; a secured cluster needs 'weir.hdfs.delegation.token'");
    return WEIR_IO;
}

/* Fails unless the answer is a success or a redirect, but fills `got` for any. */
static weir_status ask(hdfs *h, http_request request, answer *got, weir_error *err)
{
    /* A cluster may insist on this, to tell programs from forged requests of browsers. */
    request.headers = (const char *[]){"X-XSRF-HEADER: weir", NULL};
    *got = (answer){0};
    http_reply reply;
    weir_status status = storage_send(&h->base, request, &reply, err);
    if (status == WEIR_OK) {
        got->status = reply.status;
        if (reply.body.size) got->body = json_document(&h->base.scratch, reply.body);
        if (reply.status / 100 != 2 && reply.status != 307) status = explain(h, got, err);
    }
    if (h->base.may_pass) h->active = (h->active + 1) % h->root_count;
    return status;
}

static weir_status fail_as_odd(weir_error *err)
{
    return fail(err, WEIR_IO, "the answer is not that of WebHDFS; see 'weir.hdfs.http-port'");
}

static weir_status find_data_node(hdfs *h, const char **url, weir_error *err)
{
    const char *location = http_reply_header(h->base.client, "Location");
    if (!location) return fail_as_odd(err);
    if (h->base.settings->hdfs.uses_tls && !str_starts_with(str_of(location), STR("https://")))
        return fail(err, WEIR_IO, "the name node leads to a data node that has no TLS");
    *url = arena_cstring(&h->base.scratch, str_of(location));
    return WEIR_OK;
}

static http_request empty_put(const char *url)
{
    return (http_request){url, BYTES_TYPE, .method = "PUT"};
}

/* ---- The methods ---- */

static weir_status remove_file(storage_folder *base, const char *name, weir_error *err)
{
    hdfs *h = (hdfs *)base;
    return ask(h, (http_request){url_of(h, name, "DELETE"), .method = "DELETE"}, &(answer){0}, err);
}

static weir_status upload(hdfs *h, const char *name, http_file from, answer *got, weir_error *err)
{
    TRY(ask(h, empty_put(url_of(h, name, "CREATE&permission=600")), got, err));
    http_request request = {.content_type = BYTES_TYPE, .upload = &from};
    TRY(find_data_node(h, &request.url, err));
    TRY(ask(h, request, got, err));
    return got->status == 201 ? WEIR_OK : fail_as_odd(err);
}

/* With any option, a rename is atomic and says why it fails. NONE never replaces a file. */
static weir_status put_in_place(hdfs *h, const char *partial, const char *name, bool *is_created,
                                answer *got, weir_error *err)
{
    arena *a = &h->base.scratch;
    const char *operation =
        arena_printf(a, "RENAME&renameoptions=%s&destination=/%s%s",
                     is_created ? "NONE" : "OVERWRITE", h->path, http_escape(a, name, ""));
    weir_status status = ask(h, empty_put(url_of(h, partial, operation)), got, err);
    /* HttpFS ignores the option, and answers with a truth value. */
    const json_node *is_done = json_member(got->body, "boolean");
    bool is_taken =
        has_thrown(got, "FileAlreadyExistsException") || (is_done && *is_done->start == 'f');
    if (!is_created && is_taken) return fail(err, WEIR_IO, "the server will not replace it");
    if (is_created) *is_created = status == WEIR_OK && !is_taken;
    return is_taken ? remove_file(&h->base, partial, err) : status;
}

static weir_status write_file(storage_folder *base, const char *name, http_file from,
                              bool *is_created, weir_error *err)
{
    hdfs *h = (hdfs *)base;
    const char *partial = storage_partial_name(base, name);
    answer got;
    weir_status status = upload(h, partial, from, &got, err);
    if (status == WEIR_OK) status = put_in_place(h, partial, name, is_created, &got, err);
    base->may_pass |= has_thrown(&got, "FileNotFoundException"); /* see storage_partial_name */
    return status;
}

static weir_status read_file(storage_folder *base, const char *name, http_file to, bool *is_found,
                             weir_error *err)
{
    hdfs *h = (hdfs *)base;
    http_request request = {url_of(h, name, "OPEN"), .download = &to};
    answer got;
    weir_status status = ask(h, request, &got, err);
    if (status == WEIR_OK && got.status == 307) {
        TRY(find_data_node(h, &request.url, err));
        status = ask(h, request, &got, err);
    }
    *is_found = got.status == 200;
    if (has_thrown(&got, "FileNotFoundException")) return WEIR_OK;
    return status == WEIR_OK && !*is_found ? fail_as_odd(err) : status;
}

static weir_status list(storage_folder *base, const char *prefix, folder_listing *out,
                        weir_error *err)
{
    (void)prefix;
    hdfs *h = (hdfs *)base;
    answer got;
    weir_status status = ask(h, (http_request){.url = url_of(h, "", "LISTSTATUS")}, &got, err);
    if (status != WEIR_OK) return has_thrown(&got, "FileNotFoundException") ? WEIR_OK : status;
    const json_node *all = json_member(json_member(got.body, "FileStatuses"), "FileStatus");
    if (!all) return fail_as_odd(err);
    for (const json_node *file = all + 1; file < json_after(all); file = json_after(file))
        ARENA_PUSH(&base->scratch, out->names, out->count,
                   arena_cstring(&base->scratch, text_in(h, file, "pathSuffix")));
    return WEIR_OK;
}

/* ---- Opening ---- */

/* Where the port of HOST:PORT begins, or else the end. */
static const char *port_of(const char *address)
{
    return strchrnul(*address == '[' ? strchrnul(address, ']') : address, ':');
}

/* The port in the folder's URL is that of Hadoop's own protocol, which is not used. */
static weir_status find_name_nodes(arena *a, hdfs *h, const char *authority,
                                   const storage_settings *chosen, weir_error *err)
{
    bool uses_tls = chosen->hdfs.uses_tls;
    int64_t port = chosen->hdfs.http_port ? chosen->hdfs.http_port
                   : uses_tls             ? HTTPS_PORT
                                          : HTTP_PORT;
    if (port > UINT16_MAX) return refuse(err, NO_PLACE, "'weir.hdfs.http-port' is over 65535");
    char *rest = arena_cstring(a, chosen->hdfs.name_nodes
                                      ? str_of(chosen->hdfs.name_nodes)
                                      : (str){authority, (size_t)(port_of(authority) - authority)});
    for (const char *address; (address = strsep(&rest, ";, "));) {
        if (!*address) continue;
        if (strpbrk(address, "/@?#"))
            return refuse(err, NO_PLACE, "a name node is written HOST or HOST:PORT");
        if (!*port_of(address)) address = arena_printf(a, "%s:%" PRId64, address, port);
        ARENA_PUSH(
            a, h->roots, h->root_count,
            arena_printf(a, "http%s://%s/webhdfs/v1/%s", uses_tls ? "s" : "", address, h->path));
    }
    if (h->root_count) return WEIR_OK;
    return refuse(
        err, NO_PLACE,
        "an HDFS folder is written hdfs://HOST/PATH, unless 'weir.hdfs.name-nodes' is set");
}

static weir_status log_in(arena *a, hdfs *h, const storage_settings *chosen, weir_error *err)
{
    const char *token = chosen->hdfs.delegation_token;
    if (token && *token) {
        h->base.secrets[0] = token;
        h->login = arena_printf(a, "delegation=%s", http_escape(a, token, ""));
        return WEIR_OK;
    }
    const char *user = setting_or_variable(chosen->hdfs.user, "HADOOP_USER_NAME");
    struct passwd entry, *found = NULL;
    char texts[4 * KIB];
    if (!user) getpwuid_r(geteuid(), &entry, texts, sizeof texts, &found);
    if (!user && !found) return refuse(err, NO_PLACE, "HDFS needs a user: set 'weir.hdfs.user'");
    h->login = arena_printf(a, "user.name=%s", http_escape(a, user ? user : found->pw_name, ""));
    return WEIR_OK;
}

weir_status hdfs_open(arena *a, storage_url url, const storage_settings *settings,
                      storage_folder **out, weir_error *err)
{
    static const storage_methods METHODS = {write_file, read_file, list, remove_file};
    hdfs *h = ARENA_NEW(a, hdfs, 1);
    *h = (hdfs){.base.methods = &METHODS, .path = url.path};
    *out = &h->base;
    TRY(find_name_nodes(a, h, url.authority, settings, err));
    TRY(log_in(a, h, settings, err));
    http_options options = {.stall_ms = MAX(settings->patience_ms, 1),
                            .ca_file = settings->ca_file};
    return http_client_new(a, &options, &h->base.client, err);
}
