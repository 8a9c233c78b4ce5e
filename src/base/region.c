/* Small regions come from malloc, larger ones are mapped, and the largest ask for huge pages, which
 * spare hash tables most of their page faults and TLB misses. */
#include "base/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define LEAST_MAPPED_BYTES ((size_t)64 << 10)
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

size_t region_size(size_t size)
{
    if (size >= HUGE_PAGE_BYTES) return round_up(size, HUGE_PAGE_BYTES);
    if (size >= LEAST_MAPPED_BYTES) return round_up(size, LEAST_MAPPED_BYTES);
    return (size_t)2 << (63 - __builtin_clzll(MAX(size, 512) - 1));
}

void *region_resize(void *region, size_t old_size, size_t new_size)
{
    if (new_size < LEAST_MAPPED_BYTES) return realloc(region, new_size);
    bool was_mapped = old_size >= LEAST_MAPPED_BYTES;
    size_t mapped_size = was_mapped ? old_size : 0;
    void *mapped = was_mapped ? mremap(region, old_size, new_size, MREMAP_MAYMOVE)
                              : mmap(NULL, new_size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    /* Either spares most of the faults, which cost far more than the pages. */
    if (new_size >= HUGE_PAGE_BYTES)
        madvise(mapped, new_size, MADV_HUGEPAGE);
    else
        madvise((char *)mapped + mapped_size, new_size - mapped_size, MADV_POPULATE_WRITE);
    if (region && !was_mapped) {
        memcpy(mapped, region, old_size);
        free(region);
    }
    return mapped;
}

void region_free(void *region, size_t size)
{
    if (size >= LEAST_MAPPED_BYTES)
        munmap(region, size);
    else
        free(region);
}
