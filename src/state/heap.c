/* The allocator inside a heap. Sizes are rounded to one of four classes per doubling, and each
 * class has a free list. Blocks are seldom split and never joined: windows come and go in the same
 * sizes, so a steady stream reuses them exactly. */
#include "state/heap.h"

#include <string.h>

#include "base/region.h"
#include "base/spares.h"
#include "state/frozen_heap.h"
#include "state/pages.h"

#define EXACT_CLASSES 8
#define LEAST_PIECES 16
#define MOST_PREFETCHED_WORDS 32

static int class_holding(size_t words)
{
    if (words <= EXACT_CLASSES) return (int)words - 1;
    int shift = 61 - __builtin_clzll(words - 1);
    return 4 * shift + (int)((words - 1) >> shift);
}

static size_t class_words(int size_class)
{
    if (size_class < EXACT_CLASSES) return (size_t)size_class + 1;
    return (size_t)(5 + size_class % 4) << (size_class / 4 - 1);
}

static int class_for_bytes(size_t size)
{
    if (size > HEAP_MAX_BYTES) memory_exhausted();
    return class_holding((MAX(size, 1) + WORD_BYTES - 1) / WORD_BYTES);
}

void heap_init(heap *h, memory *budget)
{
    *h = (heap){.budget = budget};
    heap_clear(h);
}

static void release(void *h)
{
    heap_release(h);
}

void heap_init_in(heap *h, arena *a)
{
    heap_init(h, a->budget);
    arena_defer(a, release, h);
}

void heap_clear(heap *h)
{
    h->header = (heap_header){.due = INT64_MAX, .top = 1};
}

void heap_release(heap *h)
{
    if (h->pages || !spares_give(h->budget, (region){h->bytes, h->capacity})) {
        if (h->pages) pages_release(h);
        region_free(h->bytes, h->capacity);
        memory_refund(h->budget, h->charged_bytes);
    }
    h->bytes = NULL;
    h->capacity = h->charged_bytes = 0;
}

static bool move_to_spare(heap *h, size_t size)
{
    region spare = spares_take(h->budget, size);
    if (!spare.bytes) return false;
    if (h->bytes) memcpy(spare.bytes, h->bytes, MIN(heap_size(h), h->capacity));
    heap_release(h);
    h->bytes = spare.bytes;
    h->capacity = h->charged_bytes = spare.size;
    return true;
}

void heap_reserve(heap *h, size_t size)
{
    if (size <= h->capacity) return;
    if (size > HEAP_MAX_BYTES) memory_exhausted();
    size_t capacity = region_size(MAX(size, h->capacity + h->capacity / 4));
    if (!h->pages && move_to_spare(h, capacity)) return;
    if (h->pages) pages_extend(h, capacity);
    if (!h->is_paged) { /* or each page is charged when it is touched */
        memory_charge(h->budget, capacity - h->capacity);
        h->charged_bytes += capacity - h->capacity;
    }
    frozen_heap *frozen = h->pages ? h->pages->frozen : NULL;
    if (frozen) frozen_heap_lock(frozen); /* its reader may be at the bytes */
    if (h->is_paged) pages_mark_absent(h, false);
    char *moved = region_resize(h->bytes, h->capacity, capacity, h->is_paged);
    if (moved) {
        h->bytes = moved;
        h->capacity = capacity;
    }
    if (h->is_paged) pages_mark_absent(h, true);
    if (frozen) frozen_heap_unlock(frozen);
    if (!moved) memory_exhausted();
}

/* A block that has lain free is cold. Blocks are taken in the reverse of the order in which they
 * were freed, so each names one that will be wanted a few turns later, in time to load it. */
typedef struct free_block {
    ref next;
    ref soon; /* only a hint */
} free_block;

static void push_free(heap *h, ref block, int size_class)
{
    ref *earlier = &h->lately_freed[h->free_count++ % COUNT_OF(h->lately_freed)];
    *HEAP_WRITE(h, free_block, block) = (free_block){h->header.free_lists[size_class], *earlier};
    h->header.free_lists[size_class] = *earlier = block;
}

static ref pop_free(heap *h, int size_class)
{
    const ref block = h->header.free_lists[size_class];
    const free_block taken = *HEAP_READ(h, free_block, block);
    h->header.free_lists[size_class] = taken.next;
    const size_t size = MIN(class_words(size_class), MOST_PREFETCHED_WORDS) * WORD_BYTES;
    heap_prefetch_bytes(h, taken.next, size);
    heap_prefetch_bytes(h, taken.soon, size);
    return block;
}

static ref extend(heap *h, size_t words)
{
    heap_reserve(h, heap_size(h) + words * WORD_BYTES);
    h->header.top += (ref)words;
    return h->header.top - (ref)words;
}

ref heap_alloc_lasting(heap *h, size_t size)
{
    return extend(h, round_up(size, WORD_BYTES) / WORD_BYTES);
}

ref heap_alloc(heap *h, size_t size)
{
    int size_class = class_for_bytes(size);
    if (h->header.free_lists[size_class]) return pop_free(h, size_class);
    return extend(h, class_words(size_class));
}

ref heap_alloc_zeroed(heap *h, size_t size)
{
    ref block = heap_alloc(h, size);
    memset(heap_write(h, block, size), 0, size);
    return block;
}

void heap_free(heap *h, ref block, size_t size)
{
    if (block) push_free(h, block, class_for_bytes(size));
}

void heap_free_for(heap *h, ref block, size_t size, size_t wanted_size)
{
    const int wanted = class_for_bytes(wanted_size);
    if (h->pages || h->header.free_lists[wanted] || size < LEAST_PIECES * wanted_size) {
        heap_free(h, block, size);
        return;
    }
    for (size_t left = size / WORD_BYTES / class_words(wanted); left--;)
        push_free(h, block + (ref)(left * class_words(wanted)), wanted);
}

ref heap_root(heap *h, size_t size)
{
    if (!h->header.root) h->header.root = heap_alloc_zeroed(h, size);
    return h->header.root;
}
