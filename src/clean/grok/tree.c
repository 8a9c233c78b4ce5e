/* Questions about a tree. */
#include "clean/grok/tree.h"

bool grok_is_optional(const grok_node *node)
{
    if (node->kind == GROK_SET) return false;
    if (node->kind >= GROK_AHEAD || (node->kind == GROK_REPEAT && !node->least)) return true;
    bool is_choice = node->kind == GROK_CHOICE;
    for (int i = 0; i < node->count; i++)
        if (grok_is_optional(node->children[i]) == is_choice) return is_choice;
    return !is_choice;
}

const grok_node *grok_unwrap(const grok_node *node)
{
    while (node->count == 1 && (node->kind == GROK_GROUP || node->kind == GROK_SEQUENCE))
        node = node->children[0];
    return node;
}

bool grok_captures(const grok_node *node)
{
    for (int i = 0; !node->number && i < node->count; i++)
        if (grok_captures(node->children[i])) return true;
    return node->number;
}
