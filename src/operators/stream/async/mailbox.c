/* A request's number is its serial, and then its seat. */
#include "operators/stream/async/mailbox.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#define RESULT_ALIGNMENT 16
#define REASON_BYTES 400

static void release(void *object)
{
    mailbox *first = object;
    for (mailbox *box = first->sibling, *next; box; box = next) {
        next = box->sibling;
        pthread_mutex_destroy(&box->lock);
        free(box);
    }
    pthread_mutex_destroy(&first->lock);
}

mailbox *mailbox_new(arena *a, const layout *result, uint32_t seat_count)
{
    mailbox *box = ARENA_NEW(a, mailbox, 1);
    *box =
        (mailbox){result, .seat_count = seat_count, .awaited = ARENA_NEW(a, uint32_t, seat_count)};
    pthread_mutex_init(&box->lock, NULL);
    arena_defer(a, release, box);
    return box;
}

void answers_free(answer *first)
{
    for (answer *next; first; first = next) {
        next = first->next;
        free(first);
    }
}

static void close_mailbox(void *object)
{
    mailbox *box = object;
    pthread_mutex_lock(&box->lock);
    memset(box->awaited, 0, box->seat_count * sizeof *box->awaited);
    answers_free(box->first);
    box->first = NULL;
    box->reader = NULL;
    box->is_watched = false;
    pthread_mutex_unlock(&box->lock);
}

static mailbox *mailbox_of_slot(mailbox *first, int slot)
{
    pthread_mutex_lock(&first->lock);
    mailbox *box = first;
    while (box && box->slot != slot) box = box->sibling;
    if (!box && (box = calloc(1, sizeof *box + first->seat_count * sizeof *box->awaited))) {
        *box = (mailbox){first->result,
                         PTHREAD_MUTEX_INITIALIZER,
                         .seat_count = first->seat_count,
                         .awaited = (uint32_t *)(box + 1),
                         .slot = slot,
                         .sibling = first->sibling};
        first->sibling = box;
    }
    pthread_mutex_unlock(&first->lock);
    if (!box) memory_exhausted();
    return box;
}

mailbox *mailbox_open(mailbox *first, const op_env *env, op *reader)
{
    mailbox *box = mailbox_of_slot(first, env->job.slot);
    arena_defer(env->arena, close_mailbox, box);
    pthread_mutex_lock(&box->lock);
    box->reader = reader;
    box->wake_fd = env->job.wake_fd;
    pthread_mutex_unlock(&box->lock);
    return box;
}

weir_request mailbox_await(mailbox *box, uint32_t seat)
{
    pthread_mutex_lock(&box->lock);
    uint32_t serial = box->awaited[seat] = box->last_serial = box->last_serial % UINT32_MAX + 1;
    pthread_mutex_unlock(&box->lock);
    return (weir_request){box, (uint64_t)serial << 32 | seat};
}

bool mailbox_give_up(mailbox *box, uint32_t seat)
{
    pthread_mutex_lock(&box->lock);
    bool was_awaited = box->awaited[seat];
    box->awaited[seat] = 0;
    pthread_mutex_unlock(&box->lock);
    return was_awaited;
}

answer *mailbox_take(mailbox *box, bool will_rest)
{
    pthread_mutex_lock(&box->lock);
    bool has_run_out = box->has_run_out;
    answer *taken = has_run_out ? NULL : box->first;
    if (taken) box->first = NULL;
    box->is_watched = taken || !will_rest;
    pthread_mutex_unlock(&box->lock);
    if (has_run_out) memory_exhausted();
    return taken;
}

const void *answer_next_result(answer *a, const layout *result, size_t *offset)
{
    char *frozen = a->bytes + *offset + RESULT_ALIGNMENT;
    *offset += *(const size_t *)(const void *)(a->bytes + *offset);
    record_thaw_in_place(result, frozen);
    return frozen;
}

/* ---- Any thread ---- */

/* Takes the answer, which is NULL if memory has run out. */
static bool deliver(weir_request request, answer *given)
{
    mailbox *box = request.mailbox;
    uint32_t seat = (uint32_t)request.number, serial = request.number >> 32;
    pthread_mutex_lock(&box->lock);
    bool is_awaited = serial && seat < box->seat_count && box->awaited[seat] == serial;
    if (is_awaited) {
        if (!box->first && !box->is_watched) {
            op_wake_at(box->reader, 0);
            eventfd_write(box->wake_fd, 1);
        }
        box->awaited[seat] = 0;
        box->has_run_out |= !given;
    }
    if (is_awaited && given) {
        given->seat = seat;
        *(box->first ? &box->last->next : &box->first) = given;
        box->last = given;
    }
    pthread_mutex_unlock(&box->lock);
    if (!is_awaited) free(given);
    return is_awaited;
}

static size_t room_for(const layout *l, const char *result)
{
    return RESULT_ALIGNMENT + round_up(record_frozen_size(l, result), RESULT_ALIGNMENT);
}

bool weir_request_complete(weir_request request, const void *results, size_t count)
{
    if (!request.mailbox) return false;
    if (count && !results) return weir_request_fail(request, "%s: `results` is NULL", __func__);
    const layout *l = request.mailbox->result;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += room_for(l, (const char *)results + i * l->size);
    answer *given = malloc(sizeof *given + size);
    if (!given) return deliver(request, NULL);
    *given = (answer){.count = count};
    for (size_t i = 0, offset = 0; i < count; i++) {
        const char *result = (const char *)results + i * l->size;
        record_freeze(l, result, given->bytes + offset + RESULT_ALIGNMENT);
        size_t room = room_for(l, result);
        memcpy(given->bytes + offset, &room, sizeof room);
        offset += room;
    }
    return deliver(request, given);
}

bool weir_request_fail(weir_request request, const char *format, ...)
{
    if (!request.mailbox) return false;
    answer *given = malloc(sizeof *given + REASON_BYTES);
    if (!given) return deliver(request, NULL);
    *given = (answer){.is_failure = true};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(given->bytes, REASON_BYTES, format, args);
    va_end(args);
    return deliver(request, given);
}
