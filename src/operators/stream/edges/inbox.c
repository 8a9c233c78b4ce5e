/* Pushes fill one tray while the job empties the other. */
#include "operators/stream/edges/inbox.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/buffer.h"

/* A tray is full at this size too, however few its records. */
#define MAX_CONTENT_BYTES (16 * MIB)
#define RECORDS_PER_POLL 256

typedef struct tray {
    buffer records;
    arena contents;
} tray;

struct weir_inbox {
    inbox_head head;
    const layout *layout;
    size_t capacity;
    int arrival_fd;
    tray trays[2];
    size_t read_bytes; /* of the tray that is not filling */

    pthread_mutex_t lock;
    pthread_cond_t has_room;
    int filling;
    bool is_closed, is_awaited; /* the second: the job sleeps until `arrival_fd` is readable */
};

static void wake_job(weir_inbox *inbox)
{
    if (inbox->is_awaited) eventfd_write(inbox->arrival_fd, 1);
    inbox->is_awaited = false;
}

/* ---- Pushing ---- */

typedef struct pushing {
    weir_inbox *inbox;
    const char *records;
    size_t count, taken_count;
} pushing;

static weir_status fill(void *context, weir_error *err)
{
    (void)err;
    pushing *p = context;
    const layout *l = p->inbox->layout;
    tray *t = &p->inbox->trays[p->inbox->filling];
    for (size_t room = p->inbox->capacity - t->records.size / l->size;
         room && p->taken_count < p->count && t->contents.held_bytes < MAX_CONTENT_BYTES; room--) {
        char *kept = buffer_reserve(&t->records, l->size);
        memcpy(kept, p->records + p->taken_count * l->size, l->size);
        record_detach(l, kept, &t->contents);
        buffer_commit(&t->records, kept + l->size);
        p->taken_count++;
    }
    return WEIR_OK;
}

static weir_status push(pushing *p, bool waits)
{
    weir_inbox *inbox = p->inbox;
    if (!inbox || (p->count && !p->records)) return WEIR_INVALID;
    weir_error err;
    weir_status status;
    pthread_mutex_lock(&inbox->lock);
    while (true) {
        status = inbox->is_closed ? WEIR_CLOSED : memory_guard(fill, p, &err);
        wake_job(inbox);
        if (status != WEIR_OK || p->taken_count == p->count || !waits) break;
        pthread_cond_wait(&inbox->has_room, &inbox->lock);
    }
    pthread_mutex_unlock(&inbox->lock);
    return status;
}

weir_status weir_inbox_push(weir_inbox *inbox, const void *records, size_t count)
{
    return push(&(pushing){inbox, records, .count = count}, true);
}

weir_status weir_inbox_try_push(weir_inbox *inbox, const void *records, size_t count,
                                size_t *taken_count)
{
    pushing p = {inbox, records, .count = count};
    weir_status status = push(&p, false);
    if (taken_count) *taken_count = p.taken_count;
    return status;
}

void weir_inbox_close(weir_inbox *inbox)
{
    if (!inbox) return;
    pthread_mutex_lock(&inbox->lock);
    inbox->is_closed = true;
    wake_job(inbox);
    pthread_cond_broadcast(&inbox->has_room);
    pthread_mutex_unlock(&inbox->lock);
}

/* ---- Reading ---- */

static weir_polled change_trays(weir_inbox *inbox)
{
    tray *emptied = &inbox->trays[!inbox->filling];
    emptied->records.size = inbox->read_bytes = 0;
    arena_reset(&emptied->contents);
    pthread_mutex_lock(&inbox->lock);
    weir_polled status = inbox->trays[inbox->filling].records.size ? WEIR_HAS_MORE
                         : inbox->is_closed                        ? WEIR_FINISHED
                                                                   : WEIR_WAITING;
    if (status == WEIR_HAS_MORE) {
        inbox->filling = !inbox->filling;
        pthread_cond_broadcast(&inbox->has_room);
    } else if (!inbox->is_awaited) {
        eventfd_read(inbox->arrival_fd, &(eventfd_t){0});
        inbox->is_awaited = true;
    }
    pthread_mutex_unlock(&inbox->lock);
    return status;
}

static weir_polled poll_inbox(weir_call *call, void *state)
{
    (void)state;
    weir_inbox *inbox = weir_context(call);
    const buffer *records = &inbox->trays[!inbox->filling].records;
    weir_wake_on(call, inbox->arrival_fd);
    if (inbox->read_bytes == records->size) return change_trays(inbox);
    for (int i = 0; i < RECORDS_PER_POLL && inbox->read_bytes < records->size; i++) {
        weir_emit(call, records->data + inbox->read_bytes);
        inbox->read_bytes += inbox->layout->size;
    }
    return WEIR_HAS_MORE;
}

weir_source inbox_source(weir_inbox *inbox)
{
    return (weir_source){inbox->layout->described, .poll = poll_inbox, .context = inbox};
}

static void release(void *object)
{
    weir_inbox *inbox = object;
    close(inbox->arrival_fd);
    pthread_cond_destroy(&inbox->has_room);
    pthread_mutex_destroy(&inbox->lock);
}

weir_status inbox_new(arena *a, const layout *records, size_t capacity, weir_inbox **out,
                      weir_error *err)
{
    weir_inbox *inbox = *out = ARENA_NEW(a, weir_inbox, 1);
    *inbox = (weir_inbox){.layout = records,
                          .capacity = capacity,
                          .arrival_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (inbox->arrival_fd < 0) return fail_errno(err, "cannot make an eventfd");
    pthread_mutex_init(&inbox->lock, NULL);
    pthread_cond_init(&inbox->has_room, NULL);
    arena_defer(a, release, inbox);
    for (tray *t = inbox->trays; t < inbox->trays + COUNT_OF(inbox->trays); t++) {
        buffer_init_in(&t->records, a);
        arena_adopt(a, &t->contents);
    }
    return WEIR_OK;
}
