/* Questions about a tree, and its spelling for PCRE2. */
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

static void write_node(const grok_node *node, buffer *out);

/* Leaves out the groups that change nothing, since PCRE2 limits the size of a pattern, and takes
 * alternatives of unequal length only directly inside a look behind. */
static const grok_node *simplest(const grok_node *node)
{
    while (node->kind == GROK_GROUP && !node->number && !node->pcre) node = node->children[0];
    return node;
}

static void write_between(const char *opening, const grok_node *node, buffer *out)
{
    node = simplest(node);
    buffer_append_str(out, str_of(opening));
    if (node->kind != GROK_CHOICE) write_node(node, out);
    for (int i = 0; node->kind == GROK_CHOICE && i < node->count; i++) {
        if (i) buffer_append_char(out, '|');
        write_node(node->children[i], out);
    }
    buffer_append_char(out, ')');
}

static void write_repeat(const grok_node *node, buffer *out)
{
    static const char *const GREEDS[] = {[GREEDY] = "", [LAZY] = "?", [POSSESSIVE] = "+"};
    const grok_node *child = simplest(node->children[0]);
    if (child->kind == GROK_SET)
        write_node(child, out);
    else
        write_between("(?:", child, out);
    if (node->most == GROK_UNBOUNDED)
        buffer_printf(out, "{%d,}%s", node->least, GREEDS[node->greed]);
    else
        buffer_printf(out, "{%d,%d}%s", node->least, node->most, GREEDS[node->greed]);
}

static void write_node(const grok_node *node, buffer *out)
{
    node = simplest(node);
    if (node->pcre) {
        buffer_append_str(out, str_of(node->pcre));
        return;
    }
    switch (node->kind) {
    case GROK_SET: char_set_write(&node->set, out); break;
    case GROK_CHOICE: write_between("(?:", node, out); break;
    case GROK_GROUP: write_between("(", node->children[0], out); break;
    case GROK_REPEAT: write_repeat(node, out); break;
    case GROK_ATOMIC: write_between("(?>", node->children[0], out); break;
    case GROK_AHEAD: write_between(node->is_negated ? "(?!" : "(?=", node->children[0], out); break;
    case GROK_BEHIND:
        write_between(node->is_negated ? "(?<!" : "(?<=", node->children[0], out);
        break;
    default:
        for (int i = 0; i < node->count; i++) write_node(node->children[i], out);
    }
}

void grok_write_pcre(const grok_tree *tree, buffer *out)
{
    buffer_append_str(out, STR("(*LF)(?sm)"));
    write_node(tree->root, out);
}
