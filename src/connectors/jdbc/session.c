#include "connectors/jdbc/session.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <time.h>

#include "base/calendar.h"
#include "base/clock.h"

#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 3000
/* Servers and firewalls drop idle connections, so one that has rested this long is made anew. */
#define LONGEST_IDLE_MS 50000

static void set_live_socket(db_session *s, int fd)
{
    pthread_mutex_lock(&s->lock);
    s->live_socket = fd;
    pthread_mutex_unlock(&s->lock);
}

void db_session_close(db_session *s)
{
    db_connection *c = &s->connection;
    set_live_socket(s, -1);
    arena_deinit(&c->memory);
    c->statements = NULL;
    c->statement_count = 0;
    c->socket = -1;
    s->is_connected = s->is_in_utc = false;
}

void db_session_cancel(db_session *s)
{
    pthread_mutex_lock(&s->lock);
    s->connection.is_cancelled = true;
    if (s->live_socket >= 0) shutdown(s->live_socket, SHUT_RDWR);
    pthread_cond_signal(&s->cancelled);
    pthread_mutex_unlock(&s->lock);
}

static void release(void *object)
{
    db_session *s = object;
    db_session_close(s);
    pthread_cond_destroy(&s->cancelled);
    pthread_mutex_destroy(&s->lock);
}

db_session *db_session_new(arena *a, const db_address *address, patience how_long, notifier user)
{
    db_session *s = ARENA_NEW(a, db_session, 1);
    *s = (db_session){{address, .memory.budget = a->budget, .socket = -1},
                      how_long,
                      user,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .cancelled = PTHREAD_COND_INITIALIZER,
                      .live_socket = -1};
    arena_defer(a, release, s);
    return s;
}

/* A server that vanishes without a word is missed after a minute, and not after two hours. */
static void watch_peer(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){30}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPINTVL, &(int){10}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){3}, sizeof(int));
}

static weir_status attempt(db_session *s, db_work *work, void *context, weir_error *err)
{
    db_connection *c = &s->connection;
    const db_driver *driver = c->address->driver;
    c->may_retry = false;
    if (!s->is_connected) {
        weir_status status = driver->connect(c, err);
        c->may_retry = status != WEIR_OK && s->has_connected;
        TRY(status);
        s->is_connected = s->has_connected = true;
        if (c->socket >= 0) watch_peer(c->socket);
        set_live_socket(s, c->socket);
    }
    if (c->is_cancelled) return fail(err, WEIR_IO, "the job has stopped");
    if (s->uses_utc && !s->is_in_utc && driver->use_utc)
        TRY(db_run(c, driver->use_utc, NO_PARAMETERS, err));
    s->is_in_utc = s->uses_utc;
    return work(c, context, err);
}

static void pause_for(db_session *s, int64_t pause_ms)
{
    int64_t nanos = monotonic_nanos() + pause_ms * NANOS_PER_MS, second = 1000 * NANOS_PER_MS;
    struct timespec until = {nanos / second, nanos % second};
    pthread_mutex_lock(&s->lock);
    if (!s->connection.is_cancelled)
        pthread_cond_clockwait(&s->cancelled, &s->lock, CLOCK_MONOTONIC, &until);
    pthread_mutex_unlock(&s->lock);
}

weir_status db_session_do(db_session *s, db_work *work, void *context, weir_error *err)
{
    const db_connection *c = &s->connection;
    const char *shown = c->address->shown;
    bool has_warned = false;
    int64_t since_nanos = 0;
    if (monotonic_nanos() - s->used_nanos > LONGEST_IDLE_MS * NANOS_PER_MS) db_session_close(s);
    weir_status status;
    for (s->failure_count = 0; (status = attempt(s, work, context, err)) != WEIR_OK;) {
        db_address_hide(c->address, err);
        /* Closing would wait for any rows that are left unread. */
        if (c->socket >= 0 && !c->may_retry) shutdown(c->socket, SHUT_RD);
        db_session_close(s);
        if (!s->failure_count++) since_nanos = monotonic_nanos();
        int64_t waited_ms = (monotonic_nanos() - since_nanos) / NANOS_PER_MS;
        bool is_spent = !s->patience.retries || (s->failure_count > s->patience.retries &&
                                                 waited_ms >= s->patience.timeout_ms);
        if (!c->may_retry || is_spent || c->is_cancelled) {
            weir_error cause = *err;
            error_set(err, status, NO_PLACE, "%s: %s", shown, cause.message);
            if (c->may_retry && s->failure_count > 1)
                error_append(err, "; gave up after %" PRId64 " tries", s->failure_count);
            return status;
        }
        if (s->failure_count == 1)
            notify(&s->notifier, "%s: %s; trying again", shown, err->message);
        has_warned = true;
        pause_for(s, MIN(FIRST_PAUSE_MS + waited_ms / 2, LONGEST_PAUSE_MS));
    }
    s->used_nanos = monotonic_nanos();
    if (has_warned) notify(&s->notifier, "%s: connected again", shown);
    return WEIR_OK;
}
