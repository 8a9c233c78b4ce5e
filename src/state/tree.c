/* A treap. A node's weight is a hash of its key, so the shape is balanced whatever the order of
 * insertion, and nothing more is stored. */
#include "state/tree.h"

#include "state/key.h"

enum { LOWER, HIGHER };

static const tree_node *node_at(const heap *h, ref node)
{
    return HEAP_READ(h, tree_node, node);
}

static uint64_t weight(const heap *h, ref node)
{
    return key_hash((key){(uint64_t)node_at(h, node)->key, 0});
}

static ref with_child(heap *h, ref node, int side, ref child)
{
    if (node_at(h, node)->children[side] != child)
        HEAP_WRITE(h, tree_node, node)->children[side] = child;
    return node;
}

ref tree_insert(heap *h, ref root, ref node)
{
    if (!root) return with_child(h, with_child(h, node, LOWER, 0), HIGHER, 0);
    int side = node_at(h, node)->key > node_at(h, root)->key;
    ref child = tree_insert(h, node_at(h, root)->children[side], node);
    if (child != node || weight(h, node) <= weight(h, root))
        return with_child(h, root, side, child);
    with_child(h, root, side, node_at(h, node)->children[!side]);
    return with_child(h, node, !side, root);
}

/* Every key under `lower` is below every key under `higher`. */
static ref join(heap *h, ref lower, ref higher)
{
    if (!lower || !higher) return lower ? lower : higher;
    if (weight(h, lower) > weight(h, higher))
        return with_child(h, lower, HIGHER, join(h, node_at(h, lower)->children[HIGHER], higher));
    return with_child(h, higher, LOWER, join(h, lower, node_at(h, higher)->children[LOWER]));
}

ref tree_remove(heap *h, ref root, ref node)
{
    const tree_node *top = node_at(h, root);
    if (root == node) return join(h, top->children[LOWER], top->children[HIGHER]);
    int side = node_at(h, node)->key > top->key;
    return with_child(h, root, side, tree_remove(h, top->children[side], node));
}

ref tree_floor(const heap *h, ref root, int64_t limit)
{
    ref best = 0;
    while (root) {
        bool fits = node_at(h, root)->key <= limit;
        if (fits) best = root;
        root = node_at(h, root)->children[fits];
    }
    return best;
}
