/* The socket connector: a TCP client that reads until its peer closes, or writes. */
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "connectors/bytes/source.h"

#define CONNECT_TIMEOUT_SECONDS 10

typedef struct address {
    const char *hostname;
    int64_t port;
    const char *name; /* both, for messages */
} address;

static const option_spec OPTIONS[] = {
    {"hostname", OPTION_TEXT, offsetof(address, hostname), "", "The host to connect to.", NULL},
    {"port", OPTION_INT, offsetof(address, port), NULL, "Its TCP port.", NULL},
    {.key = "byte-delimiter", .kind = OPTION_IGNORED, .description = "Only 10, the newline."},
    ENCODING_OPTION,
    {0},
};

typedef struct socket_source_plan {
    byte_plan base;
    address peer;
} socket_source_plan;

typedef struct socket_sink_plan {
    table_sink base;
    table_format format;
    address peer;
} socket_sink_plan;

static address read_address(const connector_request *request)
{
    address peer = {.port = 1};
    option_apply_all(OPTIONS, request->table->options, &peer, request->found);
    connector_require(request, "hostname");
    const option *port = connector_require(request, "port");
    if (port && (peer.port < 1 || peer.port > UINT16_MAX))
        diagnostics_refuse(request->found, port->value_at, "'port' takes 1 to 65535, not '%s'",
                           port->value);
    const option *delimiter = connector_option(request, "byte-delimiter");
    if (delimiter && strcmp(delimiter->value, "10") != 0)
        diagnostics_refuse(request->found, delimiter->value_at,
                           "'byte-delimiter' takes only 10, since records end at a newline");
    peer.name = arena_printf(request->arena, "%s:%d", peer.hostname, (int)peer.port);
    return peer;
}

/* Returns a connected socket, or -1 with errno set. */
static int connect_to(const struct addrinfo *candidate)
{
    int fd = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, candidate->ai_protocol);
    if (fd < 0) return -1;
    /* The timeout for sending is also that for connecting. */
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_TIMEOUT_SECONDS, 0},
               sizeof(struct timeval));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, candidate->ai_addr, candidate->ai_addrlen) == 0) return fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(fd);
    errno = cause;
    return -1;
}

/* Sets *fd, which is in the arena, and has the arena close it. */
static weir_status open_socket(arena *a, const address *peer, int *fd, weir_error *err)
{
    file_close_with(a, fd);
    char port[8];
    snprintf(port, sizeof port, "%u", (uint16_t)peer->port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int result = getaddrinfo(peer->hostname, port, &hints, &found);
    if (result != 0)
        return fail(err, WEIR_IO, "cannot find host '%s': %s", peer->hostname,
                    gai_strerror(result));
    for (const struct addrinfo *next = found; next && *fd < 0; next = next->ai_next)
        *fd = connect_to(next);
    weir_status status = *fd >= 0 ? WEIR_OK : fail_errno(err, "cannot connect to %s", peer->name);
    freeaddrinfo(found);
    return status;
}

static weir_status open_source(const table_source *base, const source_env *env, source **out,
                               weir_error *err)
{
    const socket_source_plan *planned = (const socket_source_plan *)base;
    int fd;
    TRY(open_socket(env->arena, &planned->peer, &fd, err));
    byte_source *s = ARENA_NEW(env->arena, byte_source, 1);
    byte_source_init(s, &BYTE_SOURCE_METHODS, &planned->base, env);
    byte_source_add(s, str_of(planned->peer.name), fd);
    *out = &s->base;
    return WEIR_OK;
}

static const table_source *plan_source(const connector_request *request)
{
    address peer = read_address(request);
    socket_source_plan planned = {byte_plan_of(request, peer.name), peer};
    planned.base.base.single_use = true;
    planned.base.base.open = open_source;
    return arena_copy(request->arena, &planned, sizeof planned);
}

/* Unlike a reader of standard output, a peer that leaves has lost rows, so that is a failure. */
static weir_status send_all(sink *base, str bytes, weir_error *err)
{
    const format_sink *s = (const format_sink *)base;
    while (bytes.size) {
        ssize_t sent = send(s->fd, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(err, "cannot write to %s", s->name);
        bytes = str_slice(bytes, (size_t)MAX(sent, 0), bytes.size);
    }
    return WEIR_OK;
}

static weir_status open_sink(const table_sink *base, const sink_env *env, sink **out,
                             weir_error *err)
{
    static const sink_methods METHODS = {format_sink_encode, .write = send_all};
    const socket_sink_plan *planned = (const socket_sink_plan *)base;
    format_sink *s = ARENA_NEW(env->arena, format_sink, 1);
    *s = (format_sink){{&METHODS}, planned->format, -1, planned->peer.name};
    *out = &s->base;
    return open_socket(env->arena, &planned->peer, &s->fd, err);
}

static const table_sink *plan_sink(const connector_request *request)
{
    sink_kind kind = byte_plan_check_sink(request);
    address peer = read_address(request);
    socket_sink_plan planned = {
        {request->table, kind, connector_describe(request, peer.name), .open = open_sink},
        request->format,
        peer};
    return arena_copy(request->arena, &planned, sizeof planned);
}

const connector SOCKET_CONNECTOR = {
    .name = "socket",
    .options = OPTIONS,
    .has_format = true,
    .plan_source = plan_source,
    .plan_sink = plan_sink,
};
