/* Spells a tree for PCRE2, which limits a pattern to 64 KiB. A few IP addresses take that much, so
 * a pattern that is too large is spelt again, with each long piece as a subroutine. */
#include "clean/grok/tree.h"

#define LEAST_SHARED_BYTES 200

typedef struct writer {
    arena *arena;
    buffer *out;
    int capture_count;
    bool shares;
    str *shared;
    int shared_count;
} writer;

static void write_node(writer *w, const grok_node *node);

/* Leaves out the groups that change nothing. PCRE2 takes alternatives of unequal length only
 * directly inside a look behind. */
static const grok_node *simplest(const grok_node *node)
{
    while (node->kind == GROK_GROUP && !node->number && !node->pcre) node = node->children[0];
    return node;
}

/* Puts a call in the place of what was written from `start` on. */
static void share(writer *w, size_t start)
{
    str piece = str_slice(buffer_str(w->out), start, w->out->size);
    int index = 0;
    while (index < w->shared_count && !str_equal(w->shared[index], piece)) index++;
    if (index == w->shared_count)
        ARENA_PUSH(w->arena, w->shared, w->shared_count, arena_str(w->arena, piece));
    w->out->size = start;
    buffer_printf(w->out, "(?%d)", w->capture_count + 1 + index);
}

static void write_between(writer *w, const char *opening, const grok_node *node)
{
    node = simplest(node);
    buffer_append_str(w->out, str_of(opening));
    size_t start = w->out->size;
    if (node->kind != GROK_CHOICE) write_node(w, node);
    for (int i = 0; node->kind == GROK_CHOICE && i < node->count; i++) {
        if (i) buffer_append_char(w->out, '|');
        write_node(w, node->children[i]);
    }
    if (w->shares && w->out->size - start >= LEAST_SHARED_BYTES && !strchr(opening, '<') &&
        !grok_captures(node))
        share(w, start);
    buffer_append_char(w->out, ')');
}

static void write_repeat(writer *w, const grok_node *node)
{
    static const char *const GREEDS[] = {[GREEDY] = "", [LAZY] = "?", [POSSESSIVE] = "+"};
    const grok_node *child = simplest(node->children[0]);
    if (child->kind == GROK_SET)
        write_node(w, child);
    else
        write_between(w, "(?:", child);
    if (node->most == GROK_UNBOUNDED)
        buffer_printf(w->out, "{%d,}%s", node->least, GREEDS[node->greed]);
    else
        buffer_printf(w->out, "{%d,%d}%s", node->least, node->most, GREEDS[node->greed]);
}

static void write_node(writer *w, const grok_node *node)
{
    node = simplest(node);
    if (node->pcre) {
        buffer_append_str(w->out, str_of(node->pcre));
        return;
    }
    switch (node->kind) {
    case GROK_SET: char_set_write(&node->set, w->out); break;
    case GROK_CHOICE: write_between(w, "(?:", node); break;
    case GROK_GROUP: write_between(w, "(", node->children[0]); break;
    case GROK_REPEAT: write_repeat(w, node); break;
    case GROK_ATOMIC: write_between(w, "(?>", node->children[0]); break;
    case GROK_AHEAD: write_between(w, node->is_negated ? "(?!" : "(?=", node->children[0]); break;
    case GROK_BEHIND:
        write_between(w, node->is_negated ? "(?<!" : "(?<=", node->children[0]);
        break;
    default:
        for (int i = 0; i < node->count; i++) write_node(w, node->children[i]);
    }
}

static weir_status compile(writer w, const grok_node *root, const regex **out, weir_error *err)
{
    w.out->size = 0;
    buffer_append_str(w.out, STR("(*LF)(?sm)"));
    write_node(&w, root);
    for (int i = 0; i < w.shared_count; i++)
        buffer_printf(w.out, "(?(DEFINE)(%.*s))", STR_ARG(w.shared[i]));
    return regex_compile(w.arena, buffer_str(w.out), REGEX_PCRE, out, err);
}

weir_status grok_compile_regex(arena *a, const grok_tree *tree, const regex **out, weir_error *err)
{
    writer w = {a, buffer_new_in(a), .capture_count = tree->capture_count};
    if (compile(w, tree->root, out, err) == WEIR_OK) return WEIR_OK;
    w.shares = true;
    return compile(w, tree->root, out, err);
}
