/* Parses JSON into a record. The parser only finds out that text is malformed, and leaves it to
 * data/json_tree.h to say how. */
#include "clean/record_json.h"

#include "data/json_tree.h"

static const char *read_nested(record *r, weir_key key, const char *at, int depth, weir_json *out);

/* The strings of one line share room that is taken when the first needs it. */
static const char *read_escaped(record *r, const char *quote, str *out)
{
    if (!r->unescaped)
        r->unescaped = arena_bytes(&r->scratch, (size_t)(r->line_end - quote) + JSON_PADDING_BYTES);
    const char *end = json_read_string(quote, r->unescaped, out);
    r->unescaped += out->size;
    return end;
}

ALWAYS_INLINE const char *read_string(record *r, const char *quote, str *out)
{
    const char *end = json_find_special(quote + 1);
    if (UNLIKELY(*end != '"')) {
        str unescaped = {0};
        end = read_escaped(r, quote, &unescaped);
        *out = unescaped;
        return end;
    }
    *out = (str){quote + 1, (size_t)(end - quote - 1)};
    return end + 1;
}

/* Reads a value and stages it. */
ALWAYS_INLINE const char *stage_value(record *r, weir_key key, const char *at, int depth)
{
    const char *end;
    if (*at == '"') {
        str text;
        end = read_string(r, at, &text);
        record_stage(r, key, json_of_string(text));
    } else if (*at < '[') {
        end = json_skip_number(at);
        if (UNLIKELY(!end)) return NULL;
        record_stage(r, key, (weir_json){WEIR_JSON_DIGITS, (uint32_t)(end - at), {.text = at}});
    } else if (json_opens(*at)) {
        weir_json nested = JSON_NULL;
        end = read_nested(r, key, at, depth + 1, &nested);
        record_stage(r, key, nested);
    } else {
        end = json_skip_scalar(at);
        record_stage(r, key, *at == 'n' ? JSON_NULL : json_of_bool(*at == 't'));
    }
    return end;
}

/* Passes a key and its colon, and moves `*key` on. */
static const char *read_key(record *r, const char *at, bool is_first, weir_key *key)
{
    str name;
    at = *at == '"' ? read_string(r, at, &name) : NULL;
    if (!at) return NULL;
    *key = key_after(&r->keys, *key, is_first, name);
    at = json_skip_space(at);
    return *at == ':' ? at + 1 : NULL;
}

/* Whether the text after a comma or brace is the entry's label. A label has no newline, so the
 * comparison stays within the line. */
ALWAYS_INLINE bool has_label(const char *at, const key_entry *entry)
{
    const chunk *text = (const chunk *)at, *label = (const chunk *)entry->label;
    uint32_t same = chunk_mask(text[0] == label[0], CHUNK_BYTES) | 1;
    if (LIKELY((uint32_t)__builtin_ctz(~same) >= entry->label_size)) return true;
    if (same != UINT16_MAX) return false;
    return CHUNK_BYTES + (uint32_t)__builtin_ctz(~chunk_mask(text[1] == label[1], CHUNK_BYTES)) >=
           entry->label_size;
}

/* As a rule a member has the key that came there last time, no spaces, and plain text or a number.
 * Stages all such members from the comma or brace at `at` on, and returns what follows the last. */
ALWAYS_INLINE const char *stage_usual_members(record *r, const char *at, bool is_first,
                                              weir_key *last)
{
    const key_entry *entries = r->keys.entries;
    weir_member *first = r->fields + r->count + r->staged, *next = first,
                *limit = r->fields + r->capacity;
    for (weir_key key = *key_guess(&r->keys, *last, is_first); next < limit;
         key = entries[key].follower) {
        if (!has_label(at, &entries[key])) break;
        const char *start = at + entries[key].label_size, *end;
        if (*start == '"') {
            end = json_find_special(++start);
            if (UNLIKELY(*end != '"')) break;
            next->value = json_of_string((str){start, (size_t)(end++ - start)});
        } else {
            end = json_skip_number(start);
            if (UNLIKELY(!end)) break;
            next->value = (weir_json){WEIR_JSON_DIGITS, (uint32_t)(end - start), {.text = start}};
        }
        next++->key = key;
        at = end;
        if (*at != ',') break;
    }
    if (next > first) *last = next[-1].key;
    r->staged += (uint32_t)(next - first);
    return at;
}

/* `key` is the object's own. */
static const char *stage_members(record *r, const char *brace, int depth, weir_key key)
{
    const char *at = json_skip_space(brace + 1);
    if (*at == '}') return at + 1;
    for (at = brace;;) {
        const char *after = stage_usual_members(r, at, at == brace, &key);
        if (after == at || *after == ',') {
            bool is_first = after == brace;
            weir_key expected = *key_guess(&r->keys, key, is_first);
            if (has_label(after, &r->keys.entries[expected])) {
                key = expected;
                after += r->keys.entries[key].label_size;
            } else {
                after = read_key(r, json_skip_space(after + 1), is_first, &key);
            }
            if (after) after = stage_value(r, key, json_skip_space(after), depth);
            if (UNLIKELY(!after)) return NULL;
        }
        at = json_skip_space(after);
        if (*at != ',') return *at == '}' ? at + 1 : NULL;
    }
}

static const char *stage_items(record *r, const char *bracket, int depth, weir_key key)
{
    const char *at = json_skip_space(bracket + 1);
    if (*at == ']') return at + 1;
    for (;; at = json_skip_space(at + 1)) {
        at = stage_value(r, key, at, depth);
        if (!at) return NULL;
        at = json_skip_space(at);
        if (*at != ',') return *at == ']' ? at + 1 : NULL;
    }
}

static const char *read_nested(record *r, weir_key key, const char *at, int depth, weir_json *out)
{
    if (depth > JSON_MAX_DEPTH) return NULL;
    uint32_t from = r->staged;
    const char *end = (*at == '{' ? stage_members : stage_items)(r, at, depth, key);
    *out = *at == '{' ? record_take_object(r, from) : record_take_array(r, from);
    return end;
}

static bool stage_line(record *r, weir_key key, const char *line, size_t size)
{
    r->line_end = line + size;
    r->unescaped = NULL;
    const char *at = json_skip_space(line);
    at = *at == '{' ? stage_members(r, at, 1, key) : NULL;
    return at && json_skip_space(at) >= line + size;
}

weir_outcome record_stage_json(record *r, weir_key source, str text, bool is_line)
{
    if (LIKELY(is_line && stage_line(r, source, text.data, text.size))) return WEIR_RECORD_OK;
    r->staged = 0;
    const char *line = json_line_copy(&r->scratch, text);
    if (stage_line(r, source, line, text.size)) return WEIR_RECORD_OK;

    json_fault fault;
    r->failure =
        str_of(!json_parse_line(line, NULL, &fault) ? json_fault_message(&r->scratch, line, fault)
               : *json_skip_space(line) != '{'      ? "the JSON is not an object"
                                                    : "a \\u escape is half a surrogate pair");
    return WEIR_RECORD_FAILED;
}
