/* A branch has a slot for each child: the lead of its first item, its ref, and as the note the
 * number of items under it. A node is split when it is full and freed when it is empty, but never
 * joined with another. Only a root that is a leaf may be smaller than the others. */
#include "state/sorted_list.h"

#define MOST_SLOTS 31

typedef struct node {
    uint16_t count, capacity;
    uint32_t height; /* 0 for a leaf */
    list_slot slots[];
} node;

static size_t node_bytes(size_t capacity)
{
    return sizeof(node) + capacity * sizeof(list_slot);
}

static const node *read_node(const heap *h, ref at)
{
    return heap_read(h, at, node_bytes(HEAP_READ(h, node, at)->count));
}

static node *write_node(heap *h, ref at)
{
    return heap_write(h, at, node_bytes(HEAP_READ(h, node, at)->capacity));
}

static ref new_node(heap *h, uint16_t capacity, uint32_t height)
{
    ref at = heap_alloc(h, node_bytes(capacity));
    *HEAP_WRITE(h, node, at) = (node){.capacity = capacity, .height = height};
    return at;
}

static void free_node(heap *h, ref at)
{
    heap_free(h, at, node_bytes(HEAP_READ(h, node, at)->capacity));
}

/* What its parent knows of a node. */
static list_slot summary(const heap *h, ref at)
{
    const node *n = read_node(h, at);
    uint32_t count = n->height ? 0 : n->count;
    for (int i = 0; n->height && i < n->count; i++) count += n->slots[i].note;
    return (list_slot){n->slots[0].lead, at, count};
}

/* The child that holds item `*index`, which becomes its index there. */
static int child_holding(const node *n, uint32_t *index)
{
    int child = 0;
    while (child + 1 < n->count && *index >= n->slots[child].note) *index -= n->slots[child++].note;
    return child;
}

static ref first_item(const heap *h, const node *n, int slot)
{
    for (; n->height; slot = 0) n = read_node(h, n->slots[slot].item);
    return n->slots[slot].item;
}

uint32_t list_seek(const heap *h, ref list, uint64_t lead, str wanted, list_bytes_fn *bytes_of)
{
    uint32_t index = 0;
    for (ref at = HEAP_READ(h, sorted_list, list)->root; at;) {
        const node *n = read_node(h, at);
        int below = 0, beyond = 0;
        for (int i = 0; i < n->count; i++) {
            below += n->slots[i].lead < lead;
            beyond += n->slots[i].lead <= lead;
        }
        while (below < beyond) {
            int middle = (below + beyond) / 2;
            if (str_compare(bytes_of(h, first_item(h, n, middle)), wanted) < 0)
                below = middle + 1;
            else
                beyond = middle;
        }
        if (!n->height || !below) return index + (uint32_t)below;
        for (int i = 0; i < below - 1; i++) index += n->slots[i].note;
        at = n->slots[below - 1].item;
    }
    return index;
}

static str no_bytes(const heap *h, ref item)
{
    (void)h, (void)item;
    return STR("");
}

uint32_t list_seek_lead(const heap *h, ref list, uint64_t lead)
{
    return list_seek(h, list, lead, STR(""), no_bytes);
}

void list_prefetch(const heap *h, ref list, uint64_t lead, bool wants_item)
{
    ref at = HEAP_READ(h, sorted_list, list)->root;
    for (uint32_t levels = at ? HEAP_READ(h, node, at)->height + wants_item : 0; levels; levels--) {
        const node *n = read_node(h, at);
        int slot = 0;
        for (int step = (MOST_SLOTS + 1) / 2; step; step /= 2)
            slot += slot + step < n->count && n->slots[slot + step].lead <= lead ? step : 0;
        at = n->slots[slot].item;
    }
    heap_prefetch_bytes(h, at, wants_item ? CACHE_LINE_BYTES : node_bytes(MOST_SLOTS));
}

void list_prefetch_top(const heap *h, sorted_list list)
{
    heap_prefetch_bytes(h, list.root, node_bytes(MIN(list.count, MOST_SLOTS)));
}

/* Returns the node that takes the later slots if there was no room, else 0. */
static ref insert_slot(heap *h, ref at, int place, list_slot added)
{
    ref sibling = 0;
    if (read_node(h, at)->count == MOST_SLOTS) {
        /* Items that come in order leave full nodes behind them. */
        int kept = place == MOST_SLOTS ? MOST_SLOTS : MOST_SLOTS / 2;
        sibling = new_node(h, MOST_SLOTS, read_node(h, at)->height);
        node *earlier = write_node(h, at), *later = write_node(h, sibling);
        earlier->count = (uint16_t)kept;
        later->count = (uint16_t)(MOST_SLOTS - kept);
        memcpy(later->slots, earlier->slots + kept, later->count * sizeof added);
        if (place >= kept) {
            at = sibling;
            place -= kept;
        }
    }
    node *n = write_node(h, at);
    for (int i = n->count++; i > place; i--) n->slots[i] = n->slots[i - 1];
    n->slots[place] = added;
    return sibling;
}

static ref insert_under(heap *h, ref at, uint32_t index, list_slot added)
{
    const node *n = read_node(h, at);
    if (!n->height) return insert_slot(h, at, (int)index, added);
    int child = child_holding(n, &index);
    list_slot own = n->slots[child];
    ref sibling = insert_under(h, own.item, index, added);
    write_node(h, at)->slots[child] =
        sibling ? summary(h, own.item)
                : (list_slot){index ? own.lead : added.lead, own.item, own.note + 1};
    return sibling ? insert_slot(h, at, child + 1, summary(h, sibling)) : 0;
}

static ref with_room(heap *h, ref root)
{
    if (!root) return new_node(h, 1, 0);
    node old = *read_node(h, root);
    if (old.count < old.capacity || old.capacity == MOST_SLOTS) return root;
    ref grown = new_node(h, (uint16_t)(2 * old.capacity + 1), 0);
    write_node(h, grown)->count = old.count;
    memcpy(write_node(h, grown)->slots, read_node(h, root)->slots, old.count * sizeof(list_slot));
    free_node(h, root);
    return grown;
}

void list_insert(heap *h, ref list, uint32_t index, list_slot added)
{
    sorted_list header = *HEAP_READ(h, sorted_list, list);
    assert(index <= header.count);
    ref root = with_room(h, header.root), sibling = insert_under(h, root, index, added);
    if (sibling) {
        ref above = new_node(h, MOST_SLOTS, read_node(h, root)->height + 1);
        insert_slot(h, above, 0, summary(h, root));
        insert_slot(h, above, 1, summary(h, sibling));
        root = above;
    }
    *HEAP_WRITE(h, sorted_list, list) = (sorted_list){root, header.count + 1};
}

static list_slot remove_under(heap *h, ref at, uint32_t index)
{
    node *n = write_node(h, at);
    int place = n->height ? child_holding(n, &index) : (int)index;
    list_slot *own = &n->slots[place], removed = *own;
    if (n->height) {
        removed = remove_under(h, own->item, index);
        if (--own->note) {
            own->lead = read_node(h, own->item)->slots[0].lead;
            return removed;
        }
        free_node(h, own->item);
    }
    n->count--;
    memmove(own, own + 1, (size_t)(n->count - place) * sizeof *own);
    return removed;
}

list_slot list_remove(heap *h, ref list, uint32_t index)
{
    sorted_list *header = HEAP_WRITE(h, sorted_list, list);
    assert(index < header->count);
    list_slot removed = remove_under(h, header->root, index);
    if (!--header->count) {
        list_clear(h, list);
        return removed;
    }
    for (const node *root; (root = read_node(h, header->root))->height && root->count == 1;) {
        ref only_child = root->slots[0].item;
        free_node(h, header->root);
        header->root = only_child;
    }
    return removed;
}

static void free_under(heap *h, ref at)
{
    const node *n = read_node(h, at);
    for (int i = 0; n->height && i < n->count; i++) free_under(h, n->slots[i].item);
    free_node(h, at);
}

void list_clear(heap *h, ref list)
{
    sorted_list *header = HEAP_WRITE(h, sorted_list, list);
    if (header->root) free_under(h, header->root);
    *header = (sorted_list){0};
}

void list_cursor_move(const heap *h, list_cursor *cursor, uint32_t index)
{
    assert(index < list_count(h, cursor->list));
    uint32_t within = index;
    ref at = HEAP_READ(h, sorted_list, cursor->list)->root;
    const node *n = read_node(h, at);
    for (; n->height; n = read_node(h, at)) at = n->slots[child_holding(n, &within)].item;
    *cursor = (list_cursor){cursor->list, FIELD_REF(at, node, slots), index - within, n->count};
}
