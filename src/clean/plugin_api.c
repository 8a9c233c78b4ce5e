/* The calls of weir_plugin.h that only plugins need. They check what built-in stages are trusted
 * with, so that no plugin can put malformed JSON in the output. */
#include <math.h>

#include "base/utf8.h"
#include "clean/setup.h"
#include "data/json_tree.h"
#include "glue/utf8.h"

weir_json weir_setup_param(weir_setup *s, const char *name)
{
    const config_node *node = config_find(s->params, name);
    return node ? setup_value(s, node) : JSON_MISSING;
}

const char *weir_setup_text(weir_setup *s, const char *name, const char *fallback)
{
    const config_node *node = (fallback ? setup_optional : setup_required)(s, name, CONFIG_SCALAR);
    return node ? node->text.data : fallback ? fallback : "";
}

weir_key weir_setup_key(weir_setup *s, const char *name)
{
    return key_of(s->keys, utf8_repair(s->arena, str_of(name)));
}

static bool is_key(const key_table *keys, weir_key key)
{
    return key != NO_KEY && key < keys->count;
}

weir_json weir_setup_key_name(const weir_setup *s, weir_key key)
{
    return is_key(s->keys, key) ? json_of_string(key_name(s->keys, key)) : JSON_MISSING;
}

void *weir_setup_alloc(weir_setup *s, size_t size_bytes)
{
    return arena_alloc_zeroed(s->arena, size_bytes);
}

weir_json weir_record_get(const weir_record *r, weir_key key)
{
    return is_key(&r->keys, key) ? record_get(r, key) : JSON_MISSING;
}

static bool is_json_number(arena *a, str text)
{
    const char *line = json_line_copy(a, text);
    return json_skip_number(line) == line + text.size;
}

/* Moves `*v` into the record's memory. Returns what is wrong with it, or NULL. */
static const char *adopt(record *r, weir_json *v, int depth)
{
    if (v->kind == WEIR_JSON_MISSING || v->kind > WEIR_JSON_OBJECT) return "a value of no kind";
    if (v->kind == WEIR_JSON_FLOAT && !isfinite(v->real)) return "NaN or an infinity";
    if (v->kind < WEIR_JSON_DIGITS) return NULL;
    if (!json_is_nested(*v)) {
        v->text = arena_str(&r->scratch, json_str(*v)).data;
        if (v->kind == WEIR_JSON_DIGITS)
            return is_json_number(&r->scratch, json_str(*v)) ? NULL : "digits that are no number";
        return glue_utf8_valid(v->text, v->size) ? NULL : "text that is not UTF-8";
    }
    if (depth >= JSON_MAX_DEPTH) return "a value that nests too deep";
    bool is_array = v->kind == WEIR_JSON_ARRAY;
    uint32_t from = r->staged;
    for (uint32_t i = 0; i < v->size; i++) {
        weir_member part = is_array ? (weir_member){NO_KEY, v->items[i]} : v->members[i];
        if (!is_array && !is_key(&r->keys, part.key)) return "a member with no key";
        const char *problem = adopt(r, &part.value, depth + 1);
        if (problem) return problem;
        record_stage(r, part.key, part.value);
    }
    *v = is_array ? record_take_array(r, from) : record_take_object(r, from);
    return NULL;
}

weir_outcome weir_record_set(weir_record *r, weir_key key, weir_json value)
{
    if (!is_key(&r->keys, key)) return weir_record_fail(r, "cannot store a field with no key");
    if (value.kind == WEIR_JSON_MISSING) {
        record_remove(r, key);
        return WEIR_RECORD_OK;
    }
    const char *problem = adopt(r, &value, 1);
    r->staged = 0;
    if (problem)
        return weir_record_fail(r, "cannot store %s in %s", problem, key_name(&r->keys, key).data);
    record_set(r, key, value);
    return WEIR_RECORD_OK;
}

bool weir_record_next(const weir_record *r, size_t *cursor, weir_member *out)
{
    while (*cursor < r->count) {
        *out = r->fields[(*cursor)++];
        if (out->key) return true;
    }
    return false;
}

weir_key weir_record_key(weir_record *r, const char *name, size_t size_bytes)
{
    return key_of(&r->keys, utf8_repair(&r->scratch, (str){name, size_bytes}));
}

weir_json weir_record_key_name(const weir_record *r, weir_key key)
{
    return is_key(&r->keys, key) ? json_of_string(key_name(&r->keys, key)) : JSON_MISSING;
}

void *weir_record_alloc(weir_record *r, size_t size_bytes)
{
    return arena_alloc(&r->scratch, size_bytes);
}
