/* A sorted map in a heap. The owner allocates the nodes, each beginning with a tree_node, and keeps
 * the ref of the root, which is 0 for an empty tree. No two nodes have the same key. */
#pragma once

#include "state/heap.h"

typedef struct tree_node {
    int64_t key;
    ref children[2];
} tree_node;

/* These two return the new root. */
ref tree_insert(heap *h, ref root, ref node);
ref tree_remove(heap *h, ref root, ref node);

/* The node with the greatest key up to `limit`, or 0. */
ref tree_floor(const heap *h, ref root, int64_t limit);
