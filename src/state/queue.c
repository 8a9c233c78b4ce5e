/* A binary heap. */
#include "state/queue.h"

static bool leaves_first(const heap *h, queued a, queued b, queue_tie_fn *before)
{
    if (a.priority != b.priority) return a.priority < b.priority;
    return before && before(h, a, b);
}

void queue_push(heap *h, ref queue, queued added, queue_tie_fn *before)
{
    size_t at = queue_count(h, queue);
    vector_resize(h, queue, (at + 1) * sizeof added);
    for (; at > 0 && leaves_first(h, added, queue_item(h, queue, (at - 1) / 2), before);
         at = (at - 1) / 2)
        *VECTOR_WRITE(h, queued, queue, at) = queue_item(h, queue, (at - 1) / 2);
    *VECTOR_WRITE(h, queued, queue, at) = added;
}

queued queue_pop(heap *h, ref queue, queue_tie_fn *before)
{
    size_t count = queue_count(h, queue) - 1, at = 0;
    queued first = queue_item(h, queue, 0), sinking = queue_item(h, queue, count);
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && leaves_first(h, queue_item(h, queue, child + 1),
                                                   queue_item(h, queue, child), before);
        if (!leaves_first(h, queue_item(h, queue, child), sinking, before)) break;
        *VECTOR_WRITE(h, queued, queue, at) = queue_item(h, queue, child);
    }
    *VECTOR_WRITE(h, queued, queue, at) = sinking;
    vector_resize(h, queue, count * sizeof first);
    return first;
}
