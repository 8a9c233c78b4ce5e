/* Small regions come from malloc, larger ones are mapped, and the largest ask for huge pages, which
 * spare hash tables most of their page faults and TLB misses. */
#include "base/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* ThreadSanitizer does not see mremap, and would mistake a reused address for a race. */
#ifdef __SANITIZE_THREAD__
#define CAN_REMAP false
#else
#define CAN_REMAP true
#endif

size_t region_size(size_t size)
{
    if (size >= HUGE_PAGE_BYTES) return round_up(size, HUGE_PAGE_BYTES);
    if (size >= REGION_LEAST_MAPPED_BYTES) return round_up(size, REGION_LEAST_MAPPED_BYTES);
    return (size_t)2 << (63 - __builtin_clzll(MAX(size, 512) - 1));
}

void *region_resize(void *region, size_t old_size, size_t new_size, bool is_sparse)
{
    if (new_size < REGION_LEAST_MAPPED_BYTES) {
        /* Zeroed like the others, since regions are written to files whole. */
        char *grown = realloc(region, new_size);
        if (grown) memset(grown + old_size, 0, new_size - old_size);
        return grown;
    }
    bool is_remapped = CAN_REMAP && old_size >= REGION_LEAST_MAPPED_BYTES;
    size_t mapped_size = is_remapped ? old_size : 0;
    void *mapped = is_remapped ? mremap(region, old_size, new_size, MREMAP_MAYMOVE)
                               : mmap(NULL, new_size, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    if (!is_sparse && new_size >= HUGE_PAGE_BYTES)
        madvise(mapped, new_size, MADV_HUGEPAGE);
    else if (!is_sparse)
        region_populate((char *)mapped + mapped_size, new_size - mapped_size);
    if (region && !is_remapped) {
        memcpy(mapped, region, old_size);
        region_free(region, old_size);
    }
    return mapped;
}

void region_free(void *region, size_t size)
{
    if (size >= REGION_LEAST_MAPPED_BYTES)
        munmap(region, size);
    else
        free(region);
}

void region_make_sparse(void *region, size_t size)
{
    madvise(region, size, MADV_NOHUGEPAGE);
}

/* For the system's pages, which may be larger than the caller's, that lie wholly in the range. */
static void advise_within(char *start, size_t size, int advice)
{
    size_t page_bytes = (size_t)getpagesize(), skipped = -(uintptr_t)start & (page_bytes - 1);
    if (size > skipped) madvise(start + skipped, (size - skipped) & -page_bytes, advice);
}

void region_discard(void *start, size_t size)
{
    advise_within(start, size, MADV_DONTNEED);
}

void region_populate(void *start, size_t size)
{
    advise_within(start, size, MADV_POPULATE_WRITE);
}
