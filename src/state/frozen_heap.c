/* Copy-on-write by page. Under the lock, each page moves one way:
 *
 *   LIVE --- the owner writes ---> COPIED --- the reader takes the copy ---> READ
 *     `------------------- the reader takes the heap's own bytes -----------^
 */
#include "state/frozen_heap.h"

#include <pthread.h>
#include <string.h>

enum { PAGE_LIVE, PAGE_COPIED, PAGE_READ };

typedef struct frozen_page {
    char *copy;
    atomic_uchar stage;
} frozen_page;

struct frozen_heap {
    heap *heap;
    size_t size;
    size_t page_count;
    pthread_mutex_t lock;
    frozen_page pages[];
};

static size_t footprint(size_t page_count)
{
    return sizeof(frozen_heap) + page_count * sizeof(frozen_page);
}

void heap_freeze(heap *h)
{
    assert(!h->frozen && h->bytes);
    size_t page_count = (heap_size(h) + FROZEN_PAGE_BYTES - 1) / FROZEN_PAGE_BYTES;
    frozen_heap *frozen = memory_alloc_zeroed(h->budget, footprint(page_count));
    frozen->heap = h;
    frozen->size = heap_size(h);
    frozen->page_count = page_count;
    pthread_mutex_init(&frozen->lock, NULL);
    h->frozen = frozen;
}

void heap_thaw(heap *h)
{
    frozen_heap *frozen = h->frozen;
    if (!frozen) return;
    for (size_t page = 0; page < frozen->page_count; page++)
        memory_free(h->budget, frozen->pages[page].copy, FROZEN_PAGE_BYTES);
    pthread_mutex_destroy(&frozen->lock);
    memory_free(h->budget, frozen, footprint(frozen->page_count));
    h->frozen = NULL;
}

void frozen_heap_lock(frozen_heap *frozen)
{
    pthread_mutex_lock(&frozen->lock);
}

void frozen_heap_unlock(frozen_heap *frozen)
{
    pthread_mutex_unlock(&frozen->lock);
}

static void copy_page(frozen_heap *frozen, size_t index)
{
    frozen_page *page = &frozen->pages[index];
    size_t offset = index * FROZEN_PAGE_BYTES;
    char *copy = memory_resize(frozen->heap->budget, NULL, 0, FROZEN_PAGE_BYTES);
    memcpy(copy, frozen->heap->bytes + offset, MIN(FROZEN_PAGE_BYTES, frozen->size - offset));
    frozen_heap_lock(frozen);
    if (page->stage == PAGE_LIVE) {
        page->copy = copy;
        page->stage = PAGE_COPIED;
        copy = NULL;
    }
    frozen_heap_unlock(frozen);
    memory_free(frozen->heap->budget, copy, FROZEN_PAGE_BYTES);
}

void frozen_heap_preserve(frozen_heap *frozen, size_t offset, size_t size)
{
    size_t end = MIN(offset + size, frozen->size);
    if (offset >= end) return;
    for (size_t page = offset / FROZEN_PAGE_BYTES; page * FROZEN_PAGE_BYTES < end; page++)
        if (frozen->pages[page].stage == PAGE_LIVE) copy_page(frozen, page);
}

void frozen_heap_read(frozen_heap *frozen, size_t offset, size_t size, char *into)
{
    assert(offset % FROZEN_PAGE_BYTES == 0 && offset + size <= frozen->size);
    for (size_t done = 0; done < size; done += FROZEN_PAGE_BYTES) {
        frozen_page *page = &frozen->pages[(offset + done) / FROZEN_PAGE_BYTES];
        frozen_heap_lock(frozen);
        char *copy = page->copy;
        memcpy(into + done, copy ? copy : frozen->heap->bytes + offset + done,
               MIN(FROZEN_PAGE_BYTES, size - done));
        page->copy = NULL;
        page->stage = PAGE_READ;
        frozen_heap_unlock(frozen);
        memory_free(frozen->heap->budget, copy, FROZEN_PAGE_BYTES);
    }
}
