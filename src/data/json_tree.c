/* The grammar of JSON. One loop serves for skipping and for parsing, and does not recurse. */
#include "data/json_tree.h"

static const char *set_fault(json_fault *fault, const char *at, const char *cause)
{
    *fault = (json_fault){at, *json_skip_space(at) == '\n' ? "the text ends too soon" : cause};
    return NULL;
}

static const char *scalar_fault(json_fault *fault, const char *at)
{
    if (*at == '-' || is_digit(*at)) return set_fault(fault, at, "not a valid number");
    if (*at != '"') return set_fault(fault, at, "expected a value");
    at = json_pass_escapes(json_find_special(at + 1));
    return set_fault(fault, at,
                     *at == '\\' ? "not a valid escape" : "a control character must be escaped");
}

/* Passes a key and its colon. */
ALWAYS_INLINE const char *take_key(const char *at, json_node *node, json_fault *fault)
{
    if (*at != '"') return set_fault(fault, at, "expected a key in double quotes");
    const char *end = json_skip_string(at, &node->key_has_escapes);
    if (!end) return scalar_fault(fault, at);
    node->key_start = at;
    node->key_size = (uint32_t)(end - at);
    end = json_skip_space(end);
    return *end == ':' ? json_skip_space(end + 1) : set_fault(fault, end, "expected ':'");
}

/* Passes a key if one is due, and then a scalar or an opening bracket. */
ALWAYS_INLINE const char *take_node(const char *at, bool has_key, json_node *node,
                                    json_fault *fault)
{
    *node = (json_node){.extent = 1};
    if (has_key && !(at = take_key(at, node, fault))) return NULL;
    const char *end = *at == '"'        ? json_skip_string(at, &node->has_escapes)
                      : json_opens(*at) ? at + 1
                                        : json_skip_scalar(at);
    if (!end) return scalar_fault(fault, at);
    node->start = at;
    node->size = (uint32_t)(end - at);
    return end;
}

ALWAYS_INLINE const char *walk(const char *at, int outer_depth, buffer *nodes, json_fault *fault)
{
    struct {
        uint32_t node;
        char closer;
    } open[JSON_MAX_DEPTH];
    int depth = 0;
    for (;;) {
        json_node unkept, *node = nodes ? BUFFER_PUSH(nodes, json_node) : &unkept;
        uint32_t count = nodes ? (uint32_t)BUFFER_COUNT(nodes, json_node) : 1;
        at = take_node(at, depth && open[depth - 1].closer == '}', node, fault);
        if (!at) return NULL;
        if (json_opens(*node->start)) {
            if (outer_depth + depth >= JSON_MAX_DEPTH)
                return set_fault(fault, node->start, "it nests more than 512 deep");
            open[depth].node = count - 1;
            open[depth].closer = *node->start == '{' ? '}' : ']';
            at = json_skip_space(at);
            if (*at != open[depth++].closer) continue;
        }
        for (;; at++) {
            if (depth == 0) return at;
            at = json_skip_space(at);
            if (*at != open[depth - 1].closer) break;
            uint32_t closed = open[--depth].node;
            if (nodes) BUFFER_ITEMS(nodes, json_node)[closed].extent = count - closed;
        }
        if (*at != ',')
            return set_fault(fault, at,
                             open[depth - 1].closer == '}' ? "expected ',' or '}'"
                                                           : "expected ',' or ']'");
        at = json_skip_space(at + 1);
    }
}

const char *json_skip_value(const char *at, int depth, json_fault *fault)
{
    return walk(at, depth, NULL, fault);
}

const char *json_parse_value(const char *at, int depth, buffer *nodes, json_fault *fault)
{
    nodes->size = 0;
    return walk(at, depth, nodes, fault);
}

bool json_parse_line(const char *line, buffer *nodes, json_fault *fault)
{
    const char *at = json_skip_space(line);
    at = nodes ? json_parse_value(at, 0, nodes, fault) : json_skip_value(at, 0, fault);
    if (!at) return false;
    at = json_skip_space(at);
    if (*at != '\n') set_fault(fault, at, "more text follows the value");
    return *at == '\n';
}

const char *json_fault_message(arena *a, const char *line, json_fault fault)
{
    size_t character = 1;
    for (const char *at = line; at < fault.at; at++) character += (*at & 0xc0) != 0x80;
    return arena_printf(a, "malformed JSON at character %zu: %s", character, fault.cause);
}

static str string_text(arena *a, const char *quote, size_t size, bool has_escapes)
{
    str inside = {quote + 1, size - 2};
    return has_escapes ? json_unescape(a, inside) : inside;
}

str json_node_text(arena *a, const json_node *node)
{
    if (*node->start != '"') return (str){node->start, node->size};
    return string_text(a, node->start, node->size, node->has_escapes);
}

str json_node_key(arena *a, const json_node *node)
{
    return string_text(a, node->key_start, node->key_size, node->key_has_escapes);
}

const json_node *json_node_member(arena *a, const json_node *object, const char *name)
{
    if (*object->start != '{') return NULL;
    const json_node *found = NULL;
    for (const json_node *member = object + 1; member < json_after(object);
         member = json_after(member))
        if (str_equal(json_node_key(a, member), str_of(name))) found = member;
    return found;
}
