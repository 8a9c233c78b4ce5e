/* Entering is always a merge. Leaving has four ways, by what the aggregates allow.
 *
 * The third is for MIN, MAX and floating-point sums. A rebuild merges the live slices from the last
 * to leave to the first, and before each merge it stacks up what that key's total then is: its
 * remainder once that slice has left. Slices that enter afterwards are also summed apart. When a
 * slice leaves, each of its keys becomes its remainder plus that sum. So a rebuild is needed only
 * when a slice that came after the last one leaves: about once for each length of the window. */
#include "operators/aggregate/sliding.h"

#include <stdlib.h>

typedef enum leaving { ALL_AT_ONCE, BY_SUBTRACTING, BY_REMAINDERS, BY_REBUILDING } leaving;

/* Followed by a state. */
typedef struct remainder_head {
    ref total, slice;
} remainder_head;

static leaving way_to_leave(const sliding *s)
{
    if (s->window->kind != WINDOW_HOP) return ALL_AT_ONCE;
    if (s->aggregator->subtracts_exactly) return BY_SUBTRACTING;
    return s->aggregator->is_flat ? BY_REMAINDERS : BY_REBUILDING;
}

static ref queue_of(const sliding *s)
{
    return FIELD_REF(s->live, live_slices, queue);
}

static ref remainders_of(const sliding *s)
{
    return FIELD_REF(s->live, live_slices, remainders);
}

static size_t total_bytes(const sliding *s)
{
    return s->aggregator->state_bytes * (way_to_leave(s) == BY_REMAINDERS ? 2 : 1);
}

/* The sum of the slices that have entered since the last rebuild follows the total. */
static ref later_sum_of(const sliding *s, ref total)
{
    return total + (ref)(s->aggregator->state_bytes / WORD_BYTES);
}

/* ---- Tables of states ---- */

/* A walk over one table that finds or makes each key's entry in another. */
typedef struct pairing {
    ref into;
    size_t payload_bytes;
    table_cursor cursor;
    ref sources[AGGREGATE_CHUNK], targets[AGGREGATE_CHUNK];
    uint32_t count;
} pairing;

static void pairing_begin(const sliding *s, pairing *p, ref into, ref from)
{
    p->into = into;
    p->payload_bytes = into == s->live ? total_bytes(s) : s->aggregator->state_bytes;
    p->cursor = table_begin(s->heap, from);
}

static bool pairing_next(const sliding *s, pairing *p)
{
    p->count = table_next(s->heap, &p->cursor, p->sources, AGGREGATE_CHUNK);
    if (!p->count) return false;
    arena *scratch = &s->worker->scratch;
    arena_mark mark = arena_save(scratch);
    key keys[AGGREGATE_CHUNK];
    table_keys(s->heap, p->sources, p->count, scratch, keys);
    table_upsert(s->heap, p->into, p->payload_bytes, keys, p->count, p->targets);
    arena_rewind(scratch, mark);
    return true;
}

static void merge_pairs(const sliding *s, const pairing *p, int sign)
{
    aggregator_merge(s->aggregator, s->worker, s->heap, p->targets, p->sources, p->count, sign);
}

static void clear_states(const sliding *s, ref t)
{
    ref states[AGGREGATE_CHUNK];
    table_cursor cursor = table_begin(s->heap, t);
    for (uint32_t count; !s->aggregator->is_flat &&
                         (count = table_next(s->heap, &cursor, states, AGGREGATE_CHUNK));)
        aggregator_release(s->aggregator, s->heap, states, count);
    table_clear(s->heap, t);
}

static void remove_empty_totals(const sliding *s, ref *totals, uint32_t count)
{
    uint32_t empty_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        totals[empty_count] = totals[i];
        empty_count += aggregator_row_count(s->heap, totals[i]) == 0;
    }
    aggregator_release(s->aggregator, s->heap, totals, empty_count);
    table_remove_all(s->heap, s->live, totals, empty_count);
}

void sliding_merge_shelves(const sliding *s, ref slice)
{
    for (ref taken; (taken = slice_take_shelf(s->heap, slice));) {
        pairing p;
        for (pairing_begin(s, &p, slice, taken); pairing_next(s, &p);) merge_pairs(s, &p, 1);
        clear_states(s, taken);
        shelf_drop(s->heap, taken);
    }
}

void sliding_drop(const sliding *s, ref taken)
{
    clear_states(s, taken);
    slices_drop(s->heap, s->all, taken);
}

/* ---- Entering and leaving ---- */

void sliding_enter(const sliding *s, ref entering)
{
    heap *h = s->heap;
    leaving way = way_to_leave(s);
    if (way == ALL_AT_ONCE) HEAP_WRITE(h, table, s->live)->holds_keys = true;
    pairing p;
    for (pairing_begin(s, &p, s->live, entering); pairing_next(s, &p);) {
        merge_pairs(s, &p, 1);
        if (way != BY_REMAINDERS) continue;
        for (uint32_t i = 0; i < p.count; i++) p.targets[i] = later_sum_of(s, p.targets[i]);
        merge_pairs(s, &p, 1);
    }
    if (way == ALL_AT_ONCE) clear_states(s, entering);
    queue_push(h, queue_of(s), (queued){HEAP_READ(h, slice, entering)->span.last, .item = entering},
               NULL);
}

static void stack_remainders(const sliding *s, const pairing *p, ref from)
{
    heap *h = s->heap;
    const size_t state_bytes = s->aggregator->state_bytes,
                 each = sizeof(remainder_head) + state_bytes;
    size_t end = VECTOR_COUNT(h, char, remainders_of(s));
    vector_resize(h, remainders_of(s), end + p->count * each);
    char *at =
        heap_write_at(h, HEAP_READ(h, vector, remainders_of(s))->bytes, end, p->count * each);
    for (uint32_t i = 0; i < p->count; i++, at += each) {
        *(remainder_head *)(void *)at = (remainder_head){p->targets[i], from};
        memcpy(at + sizeof(remainder_head), table_payload(h, p->targets[i]), state_bytes);
    }
}

static int compare_leaving(const void *left, const void *right)
{
    const queued *a = left, *b = right;
    return (a->priority > b->priority) - (a->priority < b->priority);
}

/* A queued slice's `item_bytes` says whether it has remainders. */
static void rebuild(const sliding *s)
{
    heap *h = s->heap;
    clear_states(s, s->live);
    vector_resize(h, remainders_of(s), 0);
    size_t count = queue_count(h, queue_of(s));
    if (!count) return;
    /* Sorted, it is still a queue. */
    queued *items = heap_write(h, HEAP_READ(h, vector, queue_of(s))->bytes, count * sizeof *items);
    qsort(items, count, sizeof *items, compare_leaving);
    bool keeps_remainders = way_to_leave(s) == BY_REMAINDERS;
    for (size_t i = 0; i < count; i++) items[i].item_bytes = keeps_remainders;
    while (count--) {
        ref from = queue_item(h, queue_of(s), count).item;
        pairing p;
        for (pairing_begin(s, &p, s->live, from); pairing_next(s, &p);) {
            if (keeps_remainders) stack_remainders(s, &p, from);
            merge_pairs(s, &p, 1);
        }
    }
}

/* Takes a chunk of one slice's remainders off the stack, if that slice leaves at `end`. */
static bool restore_remainders(const sliding *s, int64_t end)
{
    heap *h = s->heap;
    const size_t state_bytes = s->aggregator->state_bytes,
                 each = sizeof(remainder_head) + state_bytes;
    const vector stack = *HEAP_READ(h, vector, remainders_of(s));
    ref totals[AGGREGATE_CHUNK], later_sums[AGGREGATE_CHUNK], leaving_slice = 0;
    uint32_t count = 0;
    for (size_t top = stack.size; top && count < AGGREGATE_CHUNK; top -= each, count++) {
        const remainder_head *head = heap_read_at(h, stack.bytes, top - each, each);
        if (!count && HEAP_READ(h, slice, head->slice)->span.last <= end)
            leaving_slice = head->slice;
        if (head->slice != leaving_slice) break;
        totals[count] = head->total;
        later_sums[count] = later_sum_of(s, head->total);
        memcpy(heap_write(h, head->total, state_bytes), head + 1, state_bytes);
    }
    vector_resize(h, remainders_of(s), stack.size - count * each);
    aggregator_merge(s->aggregator, s->worker, h, totals, later_sums, count, 1);
    remove_empty_totals(s, totals, count);
    return count;
}

static void subtract(const sliding *s, ref from)
{
    pairing p;
    for (pairing_begin(s, &p, s->live, from); pairing_next(s, &p);) {
        merge_pairs(s, &p, -1);
        remove_empty_totals(s, p.targets, p.count);
    }
}

void sliding_leave(const sliding *s, int64_t end)
{
    heap *h = s->heap;
    while (restore_remainders(s, end)) continue;
    bool must_rebuild = false;
    while (queue_peek(h, queue_of(s)).priority <= end) {
        queued left = queue_pop(h, queue_of(s), NULL);
        if (way_to_leave(s) == BY_SUBTRACTING && !sliding_is_empty(h, s->live))
            subtract(s, left.item);
        else
            must_rebuild |= !left.item_bytes;
        sliding_drop(s, left.item);
    }
    if (must_rebuild) rebuild(s);
}

void sliding_reshape(const sliding *s, const reshaping *how)
{
    table_reshape(s->heap, s->live, how, &s->worker->scratch);
    if (way_to_leave(s) != ALL_AT_ONCE) rebuild(s);
}
