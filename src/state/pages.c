/* An absent page keeps its address, and gives its memory back to the system. Under AddressSanitizer
 * it is poisoned, so the tests catch any access that does not go through heap_read or heap_write.
 */
#include "state/pages.h"

#include <sanitizer/asan_interface.h>

#include "base/region.h"
#include "state/frozen_heap.h"

/* A visit that has missed this often is likely to want the neighbouring pages too. */
#define MISSES_BEFORE_READING_AROUND 32

#define NEW_PAGE (PAGE_PRESENT | PAGE_UNSTORED | PAGE_UNSAVED)

static char *address_of(const heap *h, size_t page)
{
    return h->bytes + page * PAGE_BYTES;
}

/* The end of the pages from `first` on whose flags agree with its own in the bits of `mask`. */
static size_t run_end(const pages *p, size_t first, size_t limit, uint8_t mask)
{
    size_t end = first + 1;
    while (end < limit && !((p->flags[end] ^ p->flags[first]) & mask)) end++;
    return end;
}

static page_run run_of(const pages *p, size_t first, size_t end)
{
    return (page_run){p->group, (uint32_t)first, (uint32_t)(end - first)};
}

void pages_extend(heap *h, size_t capacity)
{
    pages *p = h->pages;
    size_t count = pages_holding(capacity);
    if (count <= p->count) return;
    p->flags = memory_resize(h->budget, p->flags, p->count, count);
    memset(p->flags + p->count, h->is_paged ? 0 : NEW_PAGE, count - p->count);
    p->count = count;
}

void pages_track(heap *h)
{
    if (!h->pages) h->pages = memory_alloc_zeroed(h->budget, sizeof(pages));
    pages_extend(h, h->capacity);
}

void pages_mark_absent(const heap *h, bool is_marked)
{
    ASAN_UNPOISON_MEMORY_REGION(h->bytes, h->capacity);
    for (size_t page = 0; is_marked && page < h->capacity / PAGE_BYTES; page++)
        if (!(h->pages->flags[page] & PAGE_PRESENT))
            ASAN_POISON_MEMORY_REGION(address_of(h, page), PAGE_BYTES);
}

void pages_release(heap *h)
{
    assert(!h->pages->frozen);
    pages_mark_absent(h, false);
    memory_free(h->budget, h->pages->flags, h->pages->count);
    memory_free(h->budget, h->pages, sizeof(pages));
    h->pages = NULL;
    h->is_paged = false;
}

void pages_allow_eviction(heap *h, backing *to, int group)
{
    if (h->is_paged) return;
    heap_reserve(h, REGION_LEAST_MAPPED_BYTES);
    pages_track(h);
    region_make_sparse(h->bytes, h->capacity);
    h->pages->backing = to;
    h->pages->group = group;
    h->is_paged = true;
}

static void fetch_run(heap *h, size_t first, size_t end)
{
    pages *p = h->pages;
    size_t size = (end - first) * PAGE_BYTES;
    memory_charge(h->budget, size);
    h->charged_bytes += size;
    ASAN_UNPOISON_MEMORY_REGION(address_of(h, first), size);
    if (p->flags[first] & PAGE_STORED) {
        weir_error err;
        if (end - first > 1) region_populate(address_of(h, first), size);
        if (p->backing->read(p->backing, run_of(p, first, end), address_of(h, first), &err))
            memory_unwind(&err);
        p->absent_count -= end - first;
    }
    for (size_t page = first; page < end; page++) p->flags[page] |= PAGE_PRESENT;
}

static void fetch(heap *h, size_t first, size_t limit)
{
    pages *p = h->pages;
    if (p->flags[first] & PAGE_STORED && ++p->miss_count > MISSES_BEFORE_READING_AROUND) {
        first -= first % EXTENT_PAGES;
        limit = MAX(limit, MIN(round_up(limit, EXTENT_PAGES), pages_holding(heap_size(h))));
    }
    for (size_t end; first < limit; first = end) {
        end = run_end(p, first, limit, PAGE_PRESENT | PAGE_STORED);
        if (!(p->flags[first] & PAGE_PRESENT)) fetch_run(h, first, end);
    }
}

bool heap_has_evicted(const heap *h, ref at)
{
    return h->is_paged && !(h->pages->flags[(size_t)at * WORD_BYTES / PAGE_BYTES] & PAGE_PRESENT);
}

void heap_prepare_read(const heap *h, size_t offset, size_t size)
{
    uint8_t *flags = h->pages->flags;
    size_t limit = size ? pages_holding(offset + size) : 0;
    for (size_t page = offset / PAGE_BYTES; page < limit; page++) {
        /* Where a page is kept is no part of the heap's value. */
        if (UNLIKELY(!(flags[page] & PAGE_PRESENT))) fetch((heap *)h, page, limit);
        flags[page] |= PAGE_USED;
    }
}

void heap_prepare_write(heap *h, size_t offset, size_t size)
{
    const pages *p = h->pages;
    size_t limit = size ? pages_holding(offset + size) : 0;
    for (size_t page = offset / PAGE_BYTES; page < limit; page++) {
        if (!(p->flags[page] & PAGE_PRESENT)) fetch(h, page, limit);
        if (p->frozen && !(p->flags[page] & PAGE_UNSAVED)) frozen_heap_preserve(p->frozen, page);
        p->flags[page] |= NEW_PAGE | PAGE_USED;
    }
}

void pages_age(heap *h)
{
    static_assert(PAGE_USED_BEFORE == 2 * PAGE_USED, "a shift ages a page");
    h->pages->miss_count = 0;
    for (uint8_t *f = h->pages->flags, *end = f + h->pages->count; f < end; f++)
        *f = (uint8_t)((*f & ~(PAGE_USED | PAGE_USED_BEFORE)) | (*f & PAGE_USED) << 1);
}

/* An extent that has mostly changed is cheaper to write whole. */
static void round_to_extents(pages *p, size_t first, size_t limit)
{
    for (size_t at = round_up(first, EXTENT_PAGES); at + EXTENT_PAGES <= limit;
         at += EXTENT_PAGES) {
        int changed = 0;
        for (size_t i = at; i < at + EXTENT_PAGES; i++) changed += !!(p->flags[i] & PAGE_UNSTORED);
        for (size_t i = at; changed > EXTENT_PAGES / 4 && i < at + EXTENT_PAGES; i++)
            p->flags[i] |= PAGE_UNSTORED;
    }
}

static weir_status evict_run(heap *h, size_t first, size_t limit, weir_error *err)
{
    pages *p = h->pages;
    size_t size = (limit - first) * PAGE_BYTES, in_use = MIN(limit, pages_holding(heap_size(h)));
    for (size_t at = first; at < limit; at++) p->absent_count += !!(p->flags[at] & PAGE_STORED);
    round_to_extents(p, first, in_use);
    for (size_t at = first, end; at < in_use; at = end) {
        end = run_end(p, at, in_use, PAGE_UNSTORED);
        if (!(p->flags[at] & PAGE_UNSTORED)) continue;
        TRY(p->backing->write(p->backing, run_of(p, at, end), address_of(h, at), err));
        for (; at < end; at++) {
            p->absent_count += !(p->flags[at] & PAGE_STORED);
            p->flags[at] |= PAGE_STORED;
        }
    }
    for (size_t at = first; at < limit; at++) p->flags[at] &= ~(PAGE_PRESENT | PAGE_UNSTORED);
    region_discard(address_of(h, first), size);
    ASAN_POISON_MEMORY_REGION(address_of(h, first), size);
    memory_refund(h->budget, size);
    h->charged_bytes -= size;
    return WEIR_OK;
}

weir_status pages_evict(heap *h, uint8_t spared, weir_error *err)
{
    const pages *p = h->pages;
    assert(h->is_paged && !p->frozen);
    for (size_t first = 0, end; first < p->count; first = end) {
        end = run_end(p, first, p->count, PAGE_PRESENT | spared);
        if ((p->flags[first] & (PAGE_PRESENT | spared)) == PAGE_PRESENT)
            TRY(evict_run(h, first, end, err));
    }
    return WEIR_OK;
}
