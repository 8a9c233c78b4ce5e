/* Finds the parts of a pattern, and words the fault. */
#include "clean/grok/explain.h"

#include "base/utf8.h"
#include "data/text_write.h"

#define MAX_PARTS 4096
#define LABEL_CHARACTERS 100
#define FOUND_CHARACTERS 20

static void add_part(arena *a, grok_parts *parts, str label, int rank)
{
    int count = parts->count;
    ARENA_PUSH(a, parts->labels, count, label);
    ARENA_PUSH(a, parts->ranks, parts->count, rank);
}

/* Returns the rank of its last part. `is_whole` says that the node is all of the pattern. */
static int mark(arena *a, grok_parts *parts, grok_node *node, int rank, bool is_whole)
{
    if (node->kind == GROK_GROUP && !node->number && !node->pcre &&
        (is_whole || node->is_reference) && grok_captures(node) &&
        (is_whole || grok_unwrap(node)->kind == GROK_SEQUENCE))
        return mark(a, parts, node->children[0], rank, is_whole);
    if (node->kind == GROK_CHOICE) {
        for (int i = 0; i < node->count; i++) mark(a, parts, node->children[i], rank, is_whole);
    } else if (node->kind == GROK_SEQUENCE) {
        for (int i = 0; i < node->count; i++) {
            grok_node *item = node->children[i];
            str *label = &parts->labels[parts->count - 1];
            if (i && item->kind == GROK_SET && node->children[i - 1]->kind == GROK_SET &&
                parts->count < MAX_PARTS)
                label->size = (size_t)(item->source.data - label->data) + item->source.size;
            else
                rank = mark(a, parts, item, rank, false);
        }
    } else if (parts->count < MAX_PARTS) {
        node->part = parts->count;
        add_part(a, parts, node->source, ++rank);
    }
    return rank;
}

grok_parts grok_find_parts(arena *a, grok_tree *tree)
{
    grok_parts parts = {0};
    add_part(a, &parts, STR(""), 0);
    mark(a, &parts, tree->root, 0, true);
    return parts;
}

static void write_quoted(buffer *out, str text, size_t most_characters)
{
    size_t size = text.size <= most_characters ? text.size : utf8_head_size(text, most_characters);
    buffer_append_char(out, '\'');
    buffer_append(out, text.data, size);
    buffer_append_str(out, size < text.size ? STR("...'") : STR("'"));
}

void grok_write_fault(const grok_parts *parts, int part, str text, size_t reached_at, buffer *out)
{
    buffer_append_str(out, STR("at character "));
    int64_t column = (int64_t)utf8_length(str_slice(text, 0, reached_at)) + 1;
    buffer_commit(out, text_write_int(buffer_reserve(out, TEXT_MAX_SCALAR_BYTES), column));
    buffer_append_str(out, STR(", expected "));
    write_quoted(out, parts->labels[part], LABEL_CHARACTERS);
    if (reached_at == text.size) {
        buffer_append_str(out, STR(" but the text ends"));
        return;
    }
    buffer_append_str(out, STR(" but found "));
    write_quoted(out, str_slice(text, reached_at, text.size), FOUND_CHARACTERS);
}
