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

static const char *read_unexpected_key(record *r, const char *at, bool is_first, weir_key *key)
{
    str name;
    at = *at == '"' ? read_string(r, at, &name) : NULL;
    if (!at) return NULL;
    *key = key_after(&r->keys, *key, is_first, name);
    at = json_skip_space(at);
    return *at == ':' ? at + 1 : NULL;
}

/* Passes a key and its colon, and moves `*key` on. As a rule it is the one that followed last time,
 * spelt as in its label. A label has no newline, so the comparison stays within the line. */
ALWAYS_INLINE const char *read_key(record *r, const char *at, bool is_first, weir_key *key)
{
    weir_key expected = *key_guess(&r->keys, *key, is_first);
    const key_entry *entry = &r->keys.entries[expected];
    size_t size = entry->label_size - 1;
    for (size_t done = 0; LIKELY(expected); done += CHUNK_BYTES) {
        chunk differs = *(const chunk *)(at + done) != *(const chunk *)(entry->label + 1 + done);
        size_t same = (size_t)__builtin_ctz(chunk_mask(differs, CHUNK_BYTES) | 1U << CHUNK_BYTES);
        if (LIKELY(done + same >= size)) {
            *key = expected;
            return at + size;
        }
        if (same < CHUNK_BYTES) break;
    }
    weir_key found = *key;
    at = read_unexpected_key(r, at, is_first, &found);
    *key = found;
    return at;
}

/* `key` is the object's own. */
static const char *stage_members(record *r, const char *brace, int depth, weir_key key)
{
    const char *at = json_skip_space(brace + 1);
    if (*at == '}') return at + 1;
    for (bool is_first = true;; is_first = false, at = json_skip_space(at + 1)) {
        at = read_key(r, at, is_first, &key);
        if (LIKELY(at)) at = stage_value(r, key, json_skip_space(at), depth);
        if (UNLIKELY(!at)) return NULL;
        if (LIKELY(*at == ',')) continue;
        at = json_skip_space(at);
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
