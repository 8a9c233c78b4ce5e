/* Each page's hash is seeded with the hash so far, so the checksum covers their order too. */
#include "state/section.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/file.h"
#include "state/pages.h"

#define TRANSFER_PAGES 64

weir_status section_write(section *s, frozen_heap *from, snapshot_file to, weir_error *err)
{
    uint32_t count;
    const uint32_t *numbers = frozen_heap_pages(from, &count);
    str list = {(const char *)numbers, count * sizeof *numbers};
    s->checksum = XXH3_64bits(list.data, list.size);
    TRY(file_write_at(to.fd, list, s->offset, to.name, err));

    char bytes[TRANSFER_PAGES * PAGE_BYTES];
    int64_t offset = s->offset + (int64_t)list.size;
    for (uint32_t done = 0; done < count;) {
        size_t size = 0;
        for (; done < count && size < sizeof bytes; size += PAGE_BYTES) {
            TRY(frozen_heap_read(from, numbers[done++], bytes + size, err));
            s->checksum = XXH3_64bits_withSeed(bytes + size, PAGE_BYTES, s->checksum);
        }
        TRY(file_write_at(to.fd, (str){bytes, size}, offset, to.name, err));
        offset += (int64_t)size;
    }
    return WEIR_OK;
}

static weir_status fail_as_corrupt(const section *s, snapshot_file in, weir_error *err)
{
    return fail(err, WEIR_BAD_DATA,
                "%s is corrupt: the state at byte %" PRId64 " fails its checksum", in.name,
                s->offset);
}

weir_status section_load(const section *s, snapshot_file from, heap *into, arena *scratch,
                         weir_error *err)
{
    size_t count = s->page_count, limit = pages_holding(heap_size(into));
    if (!count) return WEIR_OK;
    if (count > limit) return fail_as_corrupt(s, from, err);
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, count);
    TRY(file_read_exactly(from.fd, numbers, count * sizeof *numbers, s->offset, from.name, err));
    uint64_t checksum = XXH3_64bits(numbers, count * sizeof *numbers);

    heap_reserve(into, limit * PAGE_BYTES);
    int64_t offset = s->offset + (int64_t)(count * sizeof *numbers);
    for (size_t at = 0, run; at < count; at += run) {
        for (run = 1;
             run < TRANSFER_PAGES && at + run < count && numbers[at + run] == numbers[at] + run;)
            run++;
        if (numbers[at] + run > limit) return fail_as_corrupt(s, from, err);
        size_t size = run * PAGE_BYTES;
        char *bytes = heap_write_at(into, 0, numbers[at] * PAGE_BYTES, size);
        TRY(file_read_exactly(from.fd, bytes, size, offset, from.name, err));
        for (size_t done = 0; done < size; done += PAGE_BYTES)
            checksum = XXH3_64bits_withSeed(bytes + done, PAGE_BYTES, checksum);
        offset += (int64_t)size;
    }
    return checksum == s->checksum ? WEIR_OK : fail_as_corrupt(s, from, err);
}
