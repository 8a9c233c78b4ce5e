/* Eviction and snapshots, both of which move a heap's bytes as they are.
 *
 * Steps visit the groups in a cycle, for which the best group to evict is the one just used. So a
 * group is evicted as it is unpinned, and the others stay in memory.
 *
 * A snapshot is each group's heap_header followed by its bytes. A group that is to be evicted
 * before the snapshot has reached it is saved first, by the thread that evicts it. */
#include "state/store.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "state/frozen_heap.h"

#define EVICT_ABOVE_PERCENT 60
#define TRANSFER_BYTES ((size_t)16 * FROZEN_PAGE_BYTES)

static const char SPILL_FILE[] = "the spill file", SNAPSHOT_FILE[] = "the snapshot";

typedef struct group_state {
    heap heap;
    bool is_evicted;
    /* The snapshot under way. */
    pthread_mutex_t save_lock;
    bool is_unsaved;
    frozen_heap *frozen; /* NULL if the group was evicted or empty when the snapshot began */
    heap_header saved_header;
    int64_t saved_at;
} group_state;

struct store {
    memory *budget;
    const char *spill_folder;
    pthread_mutex_t spill_lock;
    atomic_int spill_fd;
    atomic_int evicted_count;
    int snapshot_fd;
    group_state groups[KEY_GROUP_COUNT];
};

static void store_release(void *object)
{
    store *s = object;
    for (group_state *g = s->groups; g < s->groups + KEY_GROUP_COUNT; g++) {
        heap_thaw(&g->heap);
        heap_release(&g->heap);
        pthread_mutex_destroy(&g->save_lock);
    }
    pthread_mutex_destroy(&s->spill_lock);
    if (s->spill_fd >= 0) close(s->spill_fd);
}

store *store_new(arena *a, const char *spill_folder)
{
    store *s = ARENA_NEW(a, store, 1);
    s->budget = a->budget;
    s->spill_folder = spill_folder;
    s->spill_fd = -1;
    pthread_mutex_init(&s->spill_lock, NULL);
    for (group_state *g = s->groups; g < s->groups + KEY_GROUP_COUNT; g++) {
        heap_init(&g->heap, a->budget);
        pthread_mutex_init(&g->save_lock, NULL);
    }
    arena_defer(a, store_release, s);
    return s;
}

/* A heap that has never allocated has no bytes, though its first word is reserved. */
static size_t stored_size(const heap_header *header)
{
    return header->top > 1 ? (size_t)header->top * WORD_BYTES : 0;
}

/* The spill file is sparse, with room for the largest heap of each group. */
static int64_t spill_offset(const store *s, const group_state *g)
{
    return (g - s->groups) * (int64_t)HEAP_MAX_BYTES;
}

static weir_status read_exactly(int fd, void *into, size_t size, int64_t offset, const char *name,
                                weir_error *err)
{
    size_t got;
    TRY(file_read_at(fd, into, size, offset, &got, name, err));
    return got == size ? WEIR_OK : fail(err, WEIR_IO, "%s is cut short", name);
}

static weir_status copy_to_snapshot(store *s, group_state *g, weir_error *err)
{
    str header = {(const char *)&g->saved_header, sizeof g->saved_header};
    TRY(file_write_at(s->snapshot_fd, header, g->saved_at, SNAPSHOT_FILE, err));
    char bytes[TRANSFER_BYTES];
    size_t size = stored_size(&g->saved_header);
    for (size_t at = 0; at < size; at += TRANSFER_BYTES) {
        str part = {bytes, MIN(TRANSFER_BYTES, size - at)};
        if (g->frozen) {
            frozen_heap_read(g->frozen, at, part.size, bytes);
        } else {
            int64_t from = spill_offset(s, g) + (int64_t)at;
            TRY(read_exactly(s->spill_fd, bytes, part.size, from, SPILL_FILE, err));
        }
        int64_t to = g->saved_at + (int64_t)(header.size + at);
        TRY(file_write_at(s->snapshot_fd, part, to, SNAPSHOT_FILE, err));
    }
    return WEIR_OK;
}

static weir_status save_group(store *s, group_state *g, weir_error *err)
{
    pthread_mutex_lock(&g->save_lock);
    weir_status status = g->is_unsaved ? copy_to_snapshot(s, g, err) : WEIR_OK;
    g->is_unsaved = false;
    pthread_mutex_unlock(&g->save_lock);
    return status;
}

static weir_status open_spill_file(store *s, weir_error *err)
{
    pthread_mutex_lock(&s->spill_lock);
    weir_status status = WEIR_OK;
    if (s->spill_fd < 0) s->spill_fd = open(s->spill_folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (s->spill_fd < 0) {
        status = fail_errno(err,
                            "state has outgrown weir.memory.budget, and cannot spill to "
                            "weir.memory.spill-folder, %s",
                            s->spill_folder);
    }
    pthread_mutex_unlock(&s->spill_lock);
    return status;
}

static weir_status evict(store *s, group_state *g, weir_error *err)
{
    TRY(save_group(s, g, err));
    heap_thaw(&g->heap);
    TRY(open_spill_file(s, err));
    str bytes = {g->heap.bytes, heap_size(&g->heap)};
    TRY(file_write_at(s->spill_fd, bytes, spill_offset(s, g), SPILL_FILE, err));
    heap_release(&g->heap);
    g->is_evicted = true;
    s->evicted_count++;
    return WEIR_OK;
}

static weir_status load(heap *h, int fd, int64_t offset, const char *name, weir_error *err)
{
    heap_reserve(h, stored_size(&h->header));
    return read_exactly(fd, h->bytes, stored_size(&h->header), offset, name, err);
}

weir_status store_pin(store *s, int group, heap **out, weir_error *err)
{
    group_state *g = &s->groups[group];
    *out = &g->heap;
    if (LIKELY(!g->is_evicted)) return WEIR_OK;
    TRY(load(&g->heap, s->spill_fd, spill_offset(s, g), SPILL_FILE, err));
    g->is_evicted = false;
    s->evicted_count--;
    return WEIR_OK;
}

weir_status store_unpin(store *s, int group, weir_error *err)
{
    group_state *g = &s->groups[group];
    size_t limit = s->budget->limit_bytes / 100 * EVICT_ABOVE_PERCENT;
    bool is_crowded = s->spill_folder && limit && s->budget->used_bytes > limit;
    return is_crowded && stored_size(&g->heap.header) ? evict(s, g, err) : WEIR_OK;
}

void store_discard(store *s, int group)
{
    heap_release(&s->groups[group].heap);
    heap_clear(&s->groups[group].heap);
}

int64_t store_due(const store *s, int group)
{
    return s->groups[group].heap.header.due;
}

int64_t store_earliest_due(const store *s)
{
    int64_t earliest = INT64_MAX;
    for (int group = 0; group < KEY_GROUP_COUNT; group++)
        earliest = MIN(earliest, store_due(s, group));
    return earliest;
}

bool store_has_evicted(const store *s)
{
    return s->evicted_count > 0;
}

void store_snapshot_begin(store *s, int fd)
{
    s->snapshot_fd = fd;
    int64_t offset = 0;
    for (group_state *g = s->groups; g < s->groups + KEY_GROUP_COUNT; g++) {
        if (g->heap.bytes) heap_freeze(&g->heap);
        g->frozen = g->heap.frozen;
        g->is_unsaved = true;
        g->saved_header = g->heap.header;
        g->saved_at = offset;
        offset += (int64_t)(sizeof g->saved_header + stored_size(&g->saved_header));
    }
}

weir_status store_snapshot_write(store *s, weir_error *err)
{
    for (group_state *g = s->groups; g < s->groups + KEY_GROUP_COUNT; g++)
        TRY(save_group(s, g, err));
    return WEIR_OK;
}

void store_snapshot_end(store *s)
{
    for (group_state *g = s->groups; g < s->groups + KEY_GROUP_COUNT; g++) {
        heap_thaw(&g->heap);
        g->is_unsaved = false;
    }
}

weir_status store_restore(store *s, int fd, weir_error *err)
{
    int64_t offset = 0;
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        heap *h = &s->groups[group].heap;
        TRY(read_exactly(fd, &h->header, sizeof h->header, offset, SNAPSHOT_FILE, err));
        offset += (int64_t)sizeof h->header;
        TRY(load(h, fd, offset, SNAPSHOT_FILE, err));
        offset += (int64_t)stored_size(&h->header);
        TRY(store_unpin(s, group, err));
    }
    return WEIR_OK;
}
