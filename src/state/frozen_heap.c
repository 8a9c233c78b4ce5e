/* Copy-on-write by page. Under the lock, each page moves one way:
 *
 *   LIVE --- the owner writes ---> COPIED --- the reader takes the copy ---> FREE
 *     `------------------- the reader takes the heap's own bytes -----------^
 *
 * A page that was absent is read from the backing, which does not change while the heap is frozen.
 */
#include "state/frozen_heap.h"

#include <pthread.h>

#include "state/pages.h"

enum { STAGE_FREE, STAGE_LIVE, STAGE_COPIED, STAGE_IN_BACKING };

struct frozen_heap {
    heap *heap;
    backing *backing;
    int group;
    size_t size;
    pthread_mutex_t lock;
    uint32_t page_count, frozen_count;
    /* These follow the struct. */
    char **copies;
    uint32_t *numbers;
    atomic_uchar *stages;
};

static size_t footprint(size_t page_count)
{
    return sizeof(frozen_heap) + page_count * (sizeof(char *) + sizeof(uint32_t) + 1);
}

size_t heap_changed_page_count(const heap *h)
{
    size_t count = pages_holding(heap_size(h)), changed = 0;
    if (!h->pages) return count;
    for (size_t page = 0; page < count; page++) changed += !!(h->pages->flags[page] & PAGE_UNSAVED);
    return changed;
}

frozen_heap *heap_freeze(heap *h, bool all)
{
    pages_track(h);
    pages *p = h->pages;
    assert(!p->frozen && h->bytes);
    uint32_t count = (uint32_t)pages_holding(heap_size(h));
    frozen_heap *f = p->frozen = memory_alloc_zeroed(h->budget, footprint(count));
    *f = (frozen_heap){h,
                       p->backing,
                       p->group,
                       heap_size(h),
                       PTHREAD_MUTEX_INITIALIZER,
                       count,
                       .copies = (char **)(f + 1)};
    f->numbers = (uint32_t *)(f->copies + count);
    f->stages = (atomic_uchar *)(f->numbers + count);
    for (uint32_t page = 0; page < count; page++) {
        uint8_t flags = p->flags[page];
        p->flags[page] &= ~PAGE_UNSAVED;
        if (!(flags & (PAGE_PRESENT | PAGE_STORED)) || !(all || flags & PAGE_UNSAVED)) continue;
        f->numbers[f->frozen_count++] = page;
        atomic_init(&f->stages[page], flags & PAGE_PRESENT ? STAGE_LIVE : STAGE_IN_BACKING);
    }
    return f;
}

void heap_thaw(heap *h)
{
    frozen_heap *f = h->pages ? h->pages->frozen : NULL;
    if (!f) return;
    for (size_t page = 0; page < f->page_count; page++)
        memory_free(h->budget, f->copies[page], PAGE_BYTES);
    pthread_mutex_destroy(&f->lock);
    memory_free(h->budget, f, footprint(f->page_count));
    h->pages->frozen = NULL;
}

const uint32_t *frozen_heap_pages(const frozen_heap *f, uint32_t *count)
{
    *count = f->frozen_count;
    return f->numbers;
}

void frozen_heap_lock(frozen_heap *f)
{
    pthread_mutex_lock(&f->lock);
}

void frozen_heap_unlock(frozen_heap *f)
{
    pthread_mutex_unlock(&f->lock);
}

static size_t bytes_in_use(const frozen_heap *f, size_t page)
{
    return MIN(PAGE_BYTES, f->size - page * PAGE_BYTES);
}

void frozen_heap_preserve(frozen_heap *f, size_t page)
{
    if (page >= f->page_count || f->stages[page] != STAGE_LIVE) return;
    char *copy = memory_resize(f->heap->budget, NULL, 0, PAGE_BYTES);
    memcpy(copy, f->heap->bytes + page * PAGE_BYTES, bytes_in_use(f, page));
    frozen_heap_lock(f);
    if (f->stages[page] == STAGE_LIVE) {
        f->copies[page] = copy;
        f->stages[page] = STAGE_COPIED;
        copy = NULL;
    }
    frozen_heap_unlock(f);
    memory_free(f->heap->budget, copy, PAGE_BYTES);
}

weir_status frozen_heap_read(frozen_heap *f, uint32_t page, char *into, weir_error *err)
{
    size_t size = bytes_in_use(f, page);
    if (f->stages[page] == STAGE_IN_BACKING) {
        TRY(f->backing->read(f->backing, (page_run){f->group, page, 1}, into, err));
    } else {
        frozen_heap_lock(f);
        char *copy = f->copies[page];
        memcpy(into, copy ? copy : f->heap->bytes + page * PAGE_BYTES, size);
        f->copies[page] = NULL;
        f->stages[page] = STAGE_FREE;
        frozen_heap_unlock(f);
        memory_free(f->heap->budget, copy, PAGE_BYTES);
    }
    memset(into + size, 0, PAGE_BYTES - size);
    return WEIR_OK;
}
