/* The table of keys, by their spelling in the text. */
#include "formats/json/keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Bounds what is remembered of keys that name no field, or name it with escapes. */
#define REMEMBERED_BYTES (64 * KIB)

/* `inside` is the text between the quotes. */
static json_key **find_slot(const json_keys *keys, str inside)
{
    for (size_t i = XXH3_64bits(inside.data, inside.size);; i++) {
        json_key **slot = &keys->table[i & keys->table_mask];
        if (!*slot ||
            str_equal(str_slice((*slot)->spelling, 1, (*slot)->spelling.size - 2), inside))
            return slot;
    }
}

static json_key *key_new(json_keys *keys, str inside, int field)
{
    json_key *key = ARENA_NEW(keys->arena, json_key, 1);
    key->spelling = str_of(arena_printf(keys->arena, "\"%.*s\":", STR_ARG(inside)));
    key->field = field;
    key->next = &keys->stranger;
    size_t size = MIN(key->spelling.size, sizeof key->words);
    memcpy(key->words, key->spelling.data, size);
    memset(key->masks, 0xff, size);
    return key;
}

static bool needs_escapes(const char *name)
{
    while ((unsigned char)*name >= ' ' && *name != '"' && *name != '\\') name++;
    return *name != '\0';
}

json_keys *json_keys_new(arena *a, const type *row)
{
    json_keys *keys = ARENA_NEW(a, json_keys, 1);
    size_t most = (size_t)row->field_count + REMEMBERED_BYTES / sizeof(json_key), slot_count = 1;
    while (slot_count < most + most / 2) slot_count *= 2;
    *keys = (json_keys){
        .start = {.next = &keys->stranger},
        .stranger = {.words = {1}, .next = &keys->stranger, .field = NO_FIELD},
        .row = row,
        .arena = a,
        .table = ARENA_NEW(a, json_key *, slot_count),
        .table_mask = slot_count - 1,
        .room_bytes = REMEMBERED_BYTES,
    };
    json_key *last = &keys->start;
    for (int i = 0; i < row->field_count; i++) {
        if (needs_escapes(row->fields[i].name)) continue;
        str name = str_of(row->fields[i].name);
        last = last->next = *find_slot(keys, name) = key_new(keys, name, i);
    }
    return keys;
}

static int field_of_escaped(const json_keys *keys, str inside)
{
    arena_mark mark = arena_save(keys->arena);
    str name = json_unescape(keys->arena, inside);
    int field = keys->row->field_count - 1;
    while (field > NO_FIELD && !str_equal(str_of(keys->row->fields[field].name), name)) field--;
    arena_rewind(keys->arena, mark);
    return field;
}

static json_key *meet_key(json_keys *keys, json_key **slot, str inside, bool has_escapes)
{
    int field = has_escapes ? field_of_escaped(keys, inside) : NO_FIELD;
    size_t cost = sizeof(json_key) + inside.size;
    if (cost > keys->room_bytes) {
        keys->stranger.field = field;
        return &keys->stranger;
    }
    keys->room_bytes -= cost;
    return *slot = key_new(keys, inside, field);
}

const char *json_keys_look_up(json_keys *keys, json_key **key, const char *at)
{
    bool has_escapes;
    const char *end = *at == '"' ? json_skip_string(at, &has_escapes) : NULL;
    if (!end) return NULL;
    str inside = {at + 1, (size_t)(end - at) - 2};
    json_key **slot = find_slot(keys, inside);
    *key = (*key)->next = *slot ? *slot : meet_key(keys, slot, inside, has_escapes);
    end = json_skip_space(end);
    return *end == ':' ? end + 1 : NULL;
}
