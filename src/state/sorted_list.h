/* Items in a heap, in the order of their bytes and known by their index: a B-tree that counts. Each
 * call takes logarithmic time, and a short list is one small block. A list is known by the ref of
 * its header, and a zeroed header is an empty list. The owner allocates and frees the items. */
#pragma once

#include "base/str.h"
#include "state/heap.h"

typedef struct sorted_list {
    _Alignas(WORD_BYTES) ref root;
    uint32_t count;
} sorted_list;

typedef struct list_slot {
    uint64_t lead; /* rises with the item's bytes, and spares most comparisons a look at them */
    ref item;
    uint32_t note; /* for the owner's use */
} list_slot;

typedef str list_bytes_fn(const heap *h, ref item);

static inline uint32_t list_count(const heap *h, ref list)
{
    return HEAP_READ(h, sorted_list, list)->count;
}

/* The index of the first item that is not below `wanted`, or the count. */
uint32_t list_seek(const heap *h, ref list, uint64_t lead, str wanted, list_bytes_fn *bytes_of);

/* The same for a list that is in the order of its leads alone. */
uint32_t list_seek_lead(const heap *h, ref list, uint64_t lead);

/* Starts loading what a seek of `lead` will read: its leaf or, once that is there, its item. */
void list_prefetch(const heap *h, ref list, uint64_t lead, bool wants_item);

/* The same for its top node, with no look at that. */
void list_prefetch_top(const heap *h, sorted_list list);
void list_insert(heap *h, ref list, uint32_t index, list_slot added);
list_slot list_remove(heap *h, ref list, uint32_t index);

/* Empties the list, and leaves the items as they are. */
void list_clear(heap *h, ref list);

/* Makes the reading of nearby slots cheap. It begins as `{list}`, and holds until the list changes.
 */
typedef struct list_cursor {
    ref list, slots;
    uint32_t first, count;
} list_cursor;

void list_cursor_move(const heap *h, list_cursor *cursor, uint32_t index);

/* The ref of a list_slot, whose note may be changed. */
static inline ref list_locate(const heap *h, list_cursor *cursor, uint32_t index)
{
    if (index - cursor->first >= cursor->count) list_cursor_move(h, cursor, index);
    return cursor->slots + (index - cursor->first) * (ref)(sizeof(list_slot) / WORD_BYTES);
}

static inline list_slot list_get(const heap *h, list_cursor *cursor, uint32_t index)
{
    return *HEAP_READ(h, list_slot, list_locate(h, cursor, index));
}
