/* Writes a record as JSON. The write position stays in a register, and room is made once for each
 * member, for the worst case. */
#include "clean/record_json.h"

#include "data/json_escape.h"
#include "data/text_write.h"

/* Longer text is not given room for the worst case. */
#define SHORT_TEXT_BYTES 4096
#define SLACK_BYTES (KEY_LABEL_BYTES + TEXT_MAX_SCALAR_BYTES + SIMD_BLOCK_BYTES)

static void write_object(const key_table *keys, const weir_member *members, uint32_t count,
                         buffer *out);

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
    case WEIR_JSON_OBJECT: write_object(keys, v.members, v.size, out); break;
    default: buffer_commit(out, json_write_scalar(buffer_reserve(out, TEXT_MAX_SCALAR_BYTES), v));
    }
}

/* The most that a short member takes. */
static inline size_t room_for(weir_json v)
{
    return SLACK_BYTES + JSON_ESCAPE_GROWTH * (size_t)v.size;
}

static inline bool is_short(const key_entry *entry, weir_json v)
{
    return entry->label_size <= KEY_LABEL_BYTES && !json_is_nested(v) && v.size <= SHORT_TEXT_BYTES;
}

/* Members that are yet to be written, and the room for them. */
typedef struct writing {
    const key_entry *entries;
    const weir_member *next, *end;
    char *at, *limit;
} writing;

/* Stops at a member that is nested, has a long label, or might not fit. */
ALWAYS_INLINE void put_members_by(json_escape_fn *escape, writing *w)
{
    const key_entry *entries = w->entries;
    const weir_member *m = w->next, *end = w->end;
    char *at = w->at, *limit = w->limit;
    for (; m < end; m++) {
        if (!m->key) continue;
        weir_json v = m->value;
        const key_entry *entry = &entries[m->key];
        size_t label_size = entry->label_size;
        if (UNLIKELY(label_size > KEY_LABEL_BYTES || json_is_nested(v) ||
                     room_for(v) > (size_t)(limit - at)))
            break;
        at = (char *)memcpy(at, entry->label, KEY_LABEL_BYTES) + label_size;
        if (LIKELY(v.kind == WEIR_JSON_STRING)) {
            *at = '"';
            at = escape(at + 1, json_str(v));
            *at++ = '"';
        } else if (v.kind == WEIR_JSON_DIGITS) {
            at = chunk_copy(at, json_str(v));
        } else {
            at = v.kind == WEIR_JSON_INTEGER ? text_write_int(at, v.integer)
                                             : json_write_scalar(at, v);
        }
    }
    w->next = m;
    w->at = at;
}

SIMD_WIDEST_TARGET static void put_members_widest(writing *w)
{
    put_members_by(json_escape_widest, w);
}

static void put_members_baseline(writing *w)
{
    put_members_by(json_escape, w);
}

static inline void put_members(writing *w)
{
    (simd_best_level() == SIMD_WIDEST ? put_members_widest : put_members_baseline)(w);
}

static inline char *close_object(char *start, char *at)
{
    at += at == start;
    *start = '{'; /* over the first label's comma */
    *at = '}';
    return at + 1;
}

/* Members with NO_KEY are left out. */
static void write_object(const key_table *keys, const weir_member *members, uint32_t count,
                         buffer *out)
{
    size_t start = out->size;
    for (writing w = {keys->entries, members, .end = members + count}; w.next < w.end;) {
        if (w.next->key && !is_short(&w.entries[w.next->key], w.next->value)) {
            key_write_label(key_name(keys, w.next->key), out);
            json_write_tree(keys, w.next++->value, out);
            continue;
        }
        w.at = buffer_reserve(out, w.next->key ? room_for(w.next->value) : 0);
        w.limit = out->data + out->capacity;
        put_members(&w);
        buffer_commit(out, w.at);
    }
    char *end = buffer_reserve(out, strlen("{}"));
    buffer_commit(out, close_object(out->data + start, end));
}

void record_write_json(const record *r, buffer *out)
{
    write_object(&r->keys, r->fields, r->count, out);
}

str record_json_in(record *r, arena *a)
{
    /* As a rule it fits in what is left of the arena's block. */
    char *start = arena_bytes(a, strlen("{}"));
    writing w = {r->keys.entries, r->fields, r->fields + r->count, start, a->end};
    put_members(&w);
    if (LIKELY(w.next == w.end)) {
        arena_trim(a, close_object(start, w.at));
        return (str){start, (size_t)(a->next - start)};
    }
    r->text.size = 0;
    record_write_json(r, &r->text);
    return arena_str(a, buffer_str(&r->text));
}
