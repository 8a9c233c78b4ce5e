/* Writes a record as JSON. The write position stays in a register, and room is made once for each
 * member, for the worst case. */
#include "clean/record_json.h"

#include "data/json_escape.h"
#include "data/text_write.h"

/* Longer text is not given room for the worst case. */
#define SHORT_TEXT_BYTES 4096
#define SLACK_BYTES (KEY_LABEL_PADDING_BYTES + TEXT_MAX_SCALAR_BYTES)

static void write_array(const key_table *keys, weir_json array, buffer *out)
{
    buffer_append_char(out, '[');
    for (uint32_t i = 0; i < array.size; i++) {
        if (i) buffer_append_char(out, ',');
        json_write_tree(keys, array.items[i], out);
    }
    buffer_append_char(out, ']');
}

void json_write_tree(const key_table *keys, weir_json v, buffer *out)
{
    switch (v.kind) {
    case WEIR_JSON_STRING: text_write_json_string(out, json_str(v)); break;
    case WEIR_JSON_DIGITS: buffer_append_str(out, json_str(v)); break;
    case WEIR_JSON_ARRAY: write_array(keys, v, out); break;
    case WEIR_JSON_OBJECT: json_write_members(keys, v.members, v.size, out); break;
    default: buffer_commit(out, json_write_scalar(buffer_reserve(out, TEXT_MAX_SCALAR_BYTES), v));
    }
}

static inline char *put_label(char *at, const key_entry *entry)
{
    const char *label = entry->label;
    size_t size = entry->label_size;
    memcpy(at, label, KEY_LABEL_PADDING_BYTES);
    if (UNLIKELY(size > KEY_LABEL_PADDING_BYTES)) memcpy(at, label, size);
    return at + size;
}

void json_write_members(const key_table *keys, const weir_member *members, uint32_t count,
                        buffer *out)
{
    const key_entry *entries = keys->entries;
    size_t start = out->size;
    char *at = buffer_reserve(out, SLACK_BYTES), *limit = out->data + out->capacity;
    for (const weir_member *m = members; m < members + count; m++) {
        if (!m->key) continue;
        weir_json v = m->value;
        size_t most = entries[m->key].label_size + SLACK_BYTES +
                      JSON_ESCAPE_GROWTH * (size_t)MIN(v.size, SHORT_TEXT_BYTES);
        if (UNLIKELY(most > (size_t)(limit - at))) {
            buffer_commit(out, at);
            at = buffer_reserve(out, most);
            limit = out->data + out->capacity;
        }
        at = put_label(at, &entries[m->key]);
        if (LIKELY(v.kind == WEIR_JSON_STRING && v.size <= SHORT_TEXT_BYTES)) {
            *at = '"';
            at = json_escape(at + 1, json_str(v));
            *at++ = '"';
        } else if (v.kind == WEIR_JSON_DIGITS && v.size <= SHORT_TEXT_BYTES) {
            at = chunk_copy(at, json_str(v));
        } else if (v.kind < WEIR_JSON_DIGITS) {
            at = json_write_scalar(at, v);
        } else {
            buffer_commit(out, at);
            json_write_tree(keys, v, out);
            at = buffer_reserve(out, SLACK_BYTES);
            limit = out->data + out->capacity;
        }
    }
    at += at == out->data + start;
    out->data[start] = '{'; /* over the first label's comma */
    *at++ = '}';
    buffer_commit(out, at);
}

void record_write_json(const record *r, buffer *out)
{
    json_write_members(&r->keys, r->fields, r->count, out);
}
