/* The first of a key's timers is kept apart from the rest, as most keys have just one. */
#include "operators/stream/key_timers.h"

#include "data/sortable.h"

#define LEAST_PURGED 1024

static ref rest_of(ref set)
{
    return FIELD_REF(set, timer_set, rest);
}

/* Sets *index to where the timer is among the rest, or else to after those of its time. */
static bool find_in_rest(const heap *h, ref rest, timer t, uint32_t *index)
{
    list_cursor cursor = {.list = rest};
    uint32_t count = list_count(h, rest);
    for (*index = list_seek_lead(h, rest, sortable_int(t.time)); *index < count; ++*index) {
        list_slot slot = list_get(h, &cursor, *index);
        if (slot.lead != sortable_int(t.time)) break;
        if (slot.note == t.scope) return true;
    }
    return false;
}

static void put_first(timer_set *set, int64_t time, uint32_t scope)
{
    set->first_time = time;
    set->first_scope = scope;
    set->has_first = true;
}

void keyed_set_timer(keyed_call *k, timer wanted)
{
    heap *h = k->heap;
    wanted.time = MIN(wanted.time, END_OF_TIME);
    ref at = timer_set_of(k, wanted.clock);
    if (!at) {
        at = heap_alloc_zeroed(h, sizeof(timer_set));
        HEAP_WRITE(h, key_head, head_of(k))->clock_timers = at;
    }
    const timer_set set = *HEAP_READ(h, timer_set, at);
    if (set.has_first && set.first_time == wanted.time && set.first_scope == wanted.scope) return;
    uint32_t index;
    if (!set.has_first || wanted.time < set.first_time) {
        put_first(HEAP_WRITE(h, timer_set, at), wanted.time, wanted.scope);
        if (set.has_first)
            list_insert(h, rest_of(at), 0,
                        (list_slot){sortable_int(set.first_time), 0, set.first_scope});
    } else if (!find_in_rest(h, rest_of(at), wanted, &index)) {
        list_insert(h, rest_of(at), index, (list_slot){sortable_int(wanted.time), 0, wanted.scope});
    }
}

timer key_take_first_timer(keyed_call *k, weir_clock clock)
{
    heap *h = k->heap;
    ref at = timer_set_of(k, clock);
    timer_set *set = HEAP_WRITE(h, timer_set, at);
    timer first = {set->first_time, clock, set->first_scope};
    set->has_first = false;
    if (set->rest.count) {
        list_slot next = list_remove(h, rest_of(at), 0);
        put_first(HEAP_WRITE(h, timer_set, at), int_of_sortable(next.lead), next.note);
    }
    return first;
}

void keyed_delete_timer(keyed_call *k, timer unwanted)
{
    unwanted.time = MIN(unwanted.time, END_OF_TIME);
    ref at = timer_set_of(k, unwanted.clock);
    const timer_set *set = at ? HEAP_READ(k->heap, timer_set, at) : NULL;
    if (!set || !set->has_first) return;
    k->has_deleted_timer = true;
    uint32_t index;
    if (set->first_time == unwanted.time && set->first_scope == unwanted.scope)
        key_take_first_timer(k, unwanted.clock);
    else if (set->rest.count && find_in_rest(k->heap, rest_of(at), unwanted, &index))
        list_remove(k->heap, rest_of(at), index);
}

/* ---- The queues ---- */

static ref queue_of(const heap *h, weir_clock clock)
{
    return GROUP_PART(h, queues) + (ref)clock * (ref)(sizeof(wake_queue) / WORD_BYTES);
}

void key_enqueue_at(keyed_call *k, weir_clock clock, int64_t due)
{
    heap *h = k->heap;
    timer_set *set = HEAP_WRITE(h, timer_set, timer_set_of(k, clock));
    set->is_queued = true;
    set->queued_time = due;
    HEAP_WRITE(h, key_head, head_of(k))->pins++;
    HEAP_WRITE(h, wake_queue, queue_of(h, clock))->count++;
    timers_add(h, queue_of(h, clock), (queued){due, .item = k->entry});
}

uint32_t wake_queue_take(heap *h, weir_clock clock, int64_t time, queued *due, uint32_t room)
{
    uint32_t count = timers_take_due(h, queue_of(h, clock), time, due, room);
    wake_queue *queue = HEAP_WRITE(h, wake_queue, queue_of(h, clock));
    queue->count -= count;
    queue->count_after_purge = MIN(queue->count_after_purge, queue->count);
    return count;
}

int64_t wake_queue_earliest(const heap *h, weir_clock clock)
{
    return timers_earliest(h, queue_of(h, clock));
}

bool wake_queue_wants_purge(const heap *h, weir_clock clock)
{
    const wake_queue *queue = HEAP_READ(h, wake_queue, queue_of(h, clock));
    return queue->count > 2 * queue->count_after_purge + LEAST_PURGED;
}

void wake_queue_note_purge(heap *h, weir_clock clock)
{
    wake_queue *queue = HEAP_WRITE(h, wake_queue, queue_of(h, clock));
    queue->count_after_purge = queue->count;
}
