/* List states. Items lie end to end in a vector, oldest first:
 *
 *   [ when it was written, with a TTL ] [ its size, if that varies ] [ frozen, up to a word ]
 *
 * So those that have expired are at the front, which moves on, and is closed up once it is halfway.
 */
#include "operators/stream/state/slot.h"
#include "state/vector.h"

typedef struct list_head {
    vector items;
    uint32_t front; /* in bytes */
    uint32_t count;
} list_head;

typedef struct item {
    str frozen;
    size_t end;
} item;

static list_head head_of(slot s)
{
    return *HEAP_READ(s.heap, list_head, s.at);
}

static size_t stamp_bytes(slot s)
{
    return slot_ttl(s)->ms ? sizeof(int64_t) : 0;
}

static size_t prefix_bytes(slot s)
{
    return stamp_bytes(s) + (s.state->layout->points_elsewhere ? sizeof(size_t) : 0);
}

static item item_at(slot s, ref bytes, size_t offset)
{
    const layout *l = s.state->layout;
    size_t size = l->size, start = offset + prefix_bytes(s);
    if (l->points_elsewhere)
        size = *(const size_t *)heap_read_at(s.heap, bytes, offset + stamp_bytes(s), sizeof size);
    return (item){{heap_read_at(s.heap, bytes, start, size), size},
                  start + round_up(size, WORD_BYTES)};
}

static void clear(slot s)
{
    vector_clear(s.heap, FIELD_REF(s.at, list_head, items));
    memset(HEAP_WRITE(s.heap, list_head, s.at), 0, sizeof(list_head));
}

static void sweep(slot s)
{
    list_head list = head_of(s);
    const uint32_t count_before = list.count;
    for (; list.count; list.count--) {
        const int64_t *stamp = heap_read_at(s.heap, list.items.bytes, list.front, sizeof *stamp);
        if (!has_expired(s, *stamp)) break;
        list.front = (uint32_t)item_at(s, list.items.bytes, list.front).end;
    }
    if (list.count == count_before) return;
    if (!list.count) {
        clear(s);
        return;
    }
    if (list.front < list.items.size / 2) {
        list_head *kept = HEAP_WRITE(s.heap, list_head, s.at);
        kept->front = list.front;
        kept->count = list.count;
        return;
    }
    arena_mark mark = arena_save(slot_arena(s));
    size_t size = list.items.size - list.front;
    str rest = arena_str(slot_arena(s),
                         (str){heap_read_at(s.heap, list.items.bytes, list.front, size), size});
    clear(s);
    vector_append(s.heap, FIELD_REF(s.at, list_head, items), rest);
    HEAP_WRITE(s.heap, list_head, s.at)->count = list.count;
    arena_rewind(slot_arena(s), mark);
}

static size_t count(slot s)
{
    if (slot_ttl(s)->ms && !slot_ttl(s)->returns_expired) sweep(s);
    return head_of(s).count;
}

void list_add(slot s, const void *added)
{
    const layout *l = s.state->layout;
    size_t size = l->points_elsewhere ? record_frozen_size(l, added) : l->size;
    size_t start = head_of(s).items.size, whole = prefix_bytes(s) + round_up(size, WORD_BYTES);
    vector_resize(s.heap, FIELD_REF(s.at, list_head, items), start + whole);
    list_head *list = HEAP_WRITE(s.heap, list_head, s.at);
    list->count++;
    int64_t *words = heap_write_at(s.heap, list->items.bytes, start, whole);
    if (slot_ttl(s)->ms) *words++ = slot_now_ms(s);
    if (l->points_elsewhere) {
        *words++ = (int64_t)size;
        record_freeze(l, added, words);
    } else {
        copy_small(words, added, size);
    }
}

static void renew_all(slot s)
{
    list_head list = head_of(s);
    for (size_t at = list.front; at < list.items.size; at = item_at(s, list.items.bytes, at).end)
        *(int64_t *)heap_write_at(s.heap, list.items.bytes, at, sizeof(int64_t)) = slot_now_ms(s);
}

void *list_read(slot s, size_t *item_count)
{
    const layout *l = s.state->layout;
    *item_count = count(s);
    char *items = arena_alloc(slot_arena(s), *item_count * l->size), *next = items;
    list_head list = head_of(s);
    for (size_t at = list.front; at < list.items.size; next += l->size) {
        item held = item_at(s, list.items.bytes, at);
        copy_small(next,
                   l->points_elsewhere ? record_thaw(l, held.frozen, slot_arena(s))
                                       : held.frozen.data,
                   l->size);
        at = held.end;
    }
    if (slot_ttl(s)->ms) sweep(s);
    if (slot_ttl(s)->renews_on_read) renew_all(s);
    return items;
}

static size_t bytes(const kept_state *state)
{
    (void)state;
    return sizeof(list_head);
}

const slot_methods LIST_METHODS = {bytes, count, clear, sweep};

/* ---- Public calls ---- */

void *weir_state_items(weir_call *call, const weir_state *state, size_t *item_count)
{
    slot s;
    if (item_count) *item_count = 0;
    if (!slot_find(call, state, LIST_KINDS, TO_READ, __func__, &s) ||
        !slot_requires(s, item_count, "count", __func__))
        return stand_in_for(call, state);
    return list_read(s, item_count);
}

void weir_state_set_items(weir_call *call, const weir_state *state, const void *items,
                          size_t item_count)
{
    slot s;
    if (!slot_find(call, state, LIST_KINDS, TO_CHANGE, __func__, &s)) return;
    if (item_count && !slot_requires(s, items, "items", __func__)) return;
    clear(s);
    for (size_t i = 0; i < item_count; i++)
        list_add(s, (const char *)items + i * s.state->layout->size);
}
