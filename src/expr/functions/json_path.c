/* Compiles a path into steps, each of which turns a list of nodes into the next. */
#include "expr/functions/json_path.h"

#include "base/chunk.h"

#include "data/text_parse.h"

typedef enum step_kind {
    STEP_KEY,
    STEP_INDEXES,
    STEP_SLICE,
    STEP_CHILDREN,
    STEP_DESCENDANTS, /* the node itself, and all the objects and arrays in it */
    STEP_LENGTH,
} step_kind;

typedef struct json_step {
    step_kind kind;
    str key;
    int64_t *indexes; /* negative ones count from the end */
    int index_count;
    int64_t from, to;
} json_step;

static bool is_plural(const json_step *step)
{
    return step->kind != STEP_KEY && step->kind != STEP_LENGTH && step->index_count != 1;
}

/* ---- Compiling. The text is terminated, and each `take` moves `*at` past what it reads. ---- */

static bool take(const char **at, const char *word)
{
    size_t size = strlen(word);
    if (strncasecmp(*at, word, size) != 0) return false;
    *at += size;
    return true;
}

static void take_space(const char **at)
{
    *at += strspn(*at, " \t\r\n");
}

static bool take_index(const char **at, int64_t *out)
{
    take_space(at);
    str digits = {*at, strspn(*at, "-0123456789")};
    int64_t index;
    if (!text_parse_int(digits, &index)) return false;
    *out = index;
    *at += digits.size;
    take_space(at);
    return true;
}

static bool take_quoted_key(arena *a, const char **at, str *key)
{
    char quote = *(*at)++, *text = arena_bytes(a, strlen(*at));
    size_t size = 0;
    for (; **at != quote; ++*at) {
        if (**at == '\\') ++*at;
        if (**at == '\0') return false;
        text[size++] = **at;
    }
    ++*at;
    arena_trim(a, text + size);
    *key = (str){text, size};
    return true;
}

static bool take_positions(arena *a, const char **at, json_step *step)
{
    *step = (json_step){.kind = STEP_SLICE, .to = INT64_MAX};
    bool has_first = take_index(at, &step->from);
    if (take(at, ":")) return take_index(at, &step->to) || has_first;
    step->kind = STEP_INDEXES;
    for (int64_t index = step->from; has_first; has_first = take_index(at, &index)) {
        ARENA_PUSH(a, step->indexes, step->index_count, index);
        if (!take(at, ",")) return true;
    }
    return false;
}

static bool take_bracketed(arena *a, const char **at, json_step *step)
{
    take_space(at);
    if (take(at, "*"))
        step->kind = STEP_CHILDREN;
    else if (**at == '\'' || **at == '"' ? !take_quoted_key(a, at, &step->key)
                                         : !take_positions(a, at, step))
        return false;
    take_space(at);
    return take(at, "]");
}

/* What follows any dots. */
static bool take_step(arena *a, const char **at, json_step *step)
{
    *step = (json_step){.kind = STEP_KEY};
    if (take(at, "[")) return take_bracketed(a, at, step);
    if (take(at, "*")) {
        step->kind = STEP_CHILDREN;
    } else if (take(at, "length()") || take(at, "size()")) {
        step->kind = STEP_LENGTH;
    } else {
        step->key = (str){*at, strcspn(*at, ".[( ")};
        *at += step->key.size;
        return step->key.size > 0 && **at != '(' && **at != ' ';
    }
    return true;
}

const json_path *json_path_compile(arena *a, str text, const char **why)
{
    json_path *path = ARENA_NEW(a, json_path, 1);
    const char *at = arena_cstring(a, str_trim(text));
    path->is_lax = take(&at, "lax ");
    if (!path->is_lax) take(&at, "strict ");
    take_space(&at);
    for (bool is_bare = !take(&at, "$"); *at || is_bare; is_bare = false) {
        const char *start = at;
        if (take(&at, ".."))
            ARENA_PUSH(a, path->steps, path->step_count, (json_step){.kind = STEP_DESCENDANTS});
        json_step step;
        if (!(at > start || take(&at, ".") || *at == '[' || is_bare) || !take_step(a, &at, &step)) {
            *why = arena_printf(a, "cannot read the JSON path from '%.40s'; %s", start,
                                *at == '?' ? "filters are not supported"
                                           : "write it like $.name[0]['other name']");
            return NULL;
        }
        ARENA_PUSH(a, path->steps, path->step_count, step);
    }
    for (int i = 0; i < path->step_count; i++) path->is_plural |= is_plural(&path->steps[i]);
    return path;
}

/* ---- Following ---- */

static void add(arena *a, json_matches *found, const json_node *node)
{
    ARENA_PUSH(a, found->nodes, found->count, node);
}

/* Of equal keys the last counts. */
static const json_node *find_key(arena *a, const json_node *object, str key)
{
    const json_node *found = NULL;
    for (const json_node *child = object + 1; child < json_after(object); child = json_after(child))
        if (child->key_has_escapes
                ? str_equal(json_node_key(a, child), key)
                : chunk_equal((str){child->key_start + 1, child->key_size - 2}, key))
            found = child;
    return found;
}

static void add_children(arena *a, json_matches *found, const json_node *node)
{
    for (const json_node *child = node + 1; child < json_after(node); child = json_after(child))
        add(a, found, child);
}

static void add_elements(arena *a, const json_step *step, json_matches all, json_matches *found)
{
    int64_t count = (int64_t)all.count;
    if (step->kind == STEP_SLICE) {
        int64_t from = step->from < 0 ? MAX(step->from + count, 0) : step->from;
        int64_t to = step->to < 0 ? step->to + count : MIN(step->to, count);
        for (int64_t i = from; i < to; i++) add(a, found, all.nodes[i]);
    }
    for (int i = 0; i < step->index_count; i++) {
        int64_t index = step->indexes[i] + (step->indexes[i] < 0 ? count : 0);
        if (index >= 0 && index < count) add(a, found, all.nodes[index]);
    }
}

static const json_node *number_node(arena *a, size_t number)
{
    str text = str_of(arena_printf(a, "%zu", number));
    json_node node = {.start = text.data, .size = (uint32_t)text.size, .extent = 1};
    return arena_copy(a, &node, sizeof node);
}

/* Returns false if the step does not apply to the node. */
static bool follow(arena *a, const json_step *step, const json_node *node, json_matches *found)
{
    json_matches children = {0};
    switch (step->kind) {
    case STEP_KEY:
        node = *node->start == '{' ? find_key(a, node, step->key) : NULL;
        if (node) add(a, found, node);
        return node != NULL;
    case STEP_INDEXES:
    case STEP_SLICE:
        if (*node->start != '[') return false;
        add_children(a, &children, node);
        add_elements(a, step, children, found);
        return true;
    case STEP_CHILDREN: add_children(a, found, node); return true;
    case STEP_DESCENDANTS:
        for (const json_node *inner = node; inner < json_after(node); inner++)
            if (json_opens(*inner->start)) add(a, found, inner);
        return true;
    case STEP_LENGTH:
        if (!json_opens(*node->start)) return false;
        add_children(a, &children, node);
        add(a, found, number_node(a, children.count));
        return true;
    }
    return false;
}

/* Most paths are made of keys and plain indexes, and need no lists on the way. */
static const json_node *find_child(arena *a, const json_step *step, const json_node *node)
{
    if (step->kind == STEP_KEY) return *node->start == '{' ? find_key(a, node, step->key) : NULL;
    if (*node->start != '[' || step->index_count != 1 || *step->indexes < 0) return NULL;
    const json_node *child = node + 1;
    for (int64_t i = 0; i < *step->indexes && child < json_after(node); i++)
        child = json_after(child);
    return child < json_after(node) ? child : NULL;
}

json_matches json_path_find(arena *a, const json_path *path, const json_node *root)
{
    int i = 0;
    for (const json_node *child;
         i < path->step_count && (child = find_child(a, &path->steps[i], root)); i++)
        root = child;

    json_matches found = {ARENA_ARRAY(a, const json_node *, 1), .count = 1};
    *found.nodes = root;
    for (bool is_single = true; i < path->step_count && found.count; i++) {
        json_matches next = {0};
        for (size_t j = 0; j < found.count; j++)
            if (!follow(a, &path->steps[i], found.nodes[j], &next)) next.went_astray = is_single;
        is_single &= !is_plural(&path->steps[i]);
        found = next;
    }
    return found;
}
