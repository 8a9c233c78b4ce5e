/* A binary heap. */
#include "state/queue.h"

static inline bool leaves_first(const heap *h, queued a, queued b, queue_tie_fn *before)
{
    if (UNLIKELY(before && a.priority == b.priority)) return before(h, a, b);
    return a.priority < b.priority;
}

static inline queued item_at(const heap *h, ref items, size_t index)
{
    return *(const queued *)heap_read_at(h, items, index * sizeof(queued), sizeof(queued));
}

static inline void set_item(heap *h, ref items, size_t index, queued item)
{
    *(queued *)heap_write_at(h, items, index * sizeof item, sizeof item) = item;
}

static void rise(heap *h, ref items, size_t at, queued item, queue_tie_fn *before)
{
    for (; at > 0 && leaves_first(h, item, item_at(h, items, (at - 1) / 2), before);
         at = (at - 1) / 2)
        set_item(h, items, at, item_at(h, items, (at - 1) / 2));
    set_item(h, items, at, item);
}

void queue_push(heap *h, ref queue, queued added, queue_tie_fn *before)
{
    size_t count = queue_count(h, queue);
    vector_resize(h, queue, (count + 1) * sizeof added);
    rise(h, HEAP_READ(h, vector, queue)->bytes, count, added, before);
}

/* Of the one or two that begin at `child`. */
static inline size_t first_child(const heap *h, ref items, size_t count, size_t child,
                                 queue_tie_fn *before)
{
    return child + (child + 1 < count && leaves_first(h, item_at(h, items, child + 1),
                                                      item_at(h, items, child), before));
}

/* The hole sinks all the way, which takes no branch that could be mispredicted, and the item rises
 * from there, which is seldom far. */
static void fill_front(heap *h, ref items, size_t count, queued item, queue_tie_fn *before)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        heap_prefetch(h, items + (ref)(MIN(4 * child + 3, count) * sizeof item / WORD_BYTES));
        child = first_child(h, items, count, child, before);
        set_item(h, items, at, item_at(h, items, child));
    }
    rise(h, items, at, item, before);
}

queued queue_pop(heap *h, ref queue, queue_tie_fn *before)
{
    const ref items = HEAP_READ(h, vector, queue)->bytes;
    size_t count = queue_count(h, queue) - 1;
    queued first = item_at(h, items, 0);
    if (count) fill_front(h, items, count, item_at(h, items, count), before);
    vector_resize(h, queue, count * sizeof first);
    return first;
}

void queue_replace_first(heap *h, ref queue, queued added, queue_tie_fn *before)
{
    const ref items = HEAP_READ(h, vector, queue)->bytes;
    const size_t count = queue_count(h, queue);
    /* Ties are dear to break, and one that ties with the item it replaces is likely to stay first.
     */
    if (count > 1 && added.priority == item_at(h, items, 0).priority &&
        leaves_first(h, added, item_at(h, items, first_child(h, items, count, 1, before)), before))
        set_item(h, items, 0, added);
    else
        fill_front(h, items, count, added, before);
}
