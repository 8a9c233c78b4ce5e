/* Finds the field that a key of a JSON object names.
 *
 * Records mostly have their keys in the same order, so each key remembers the one that last came
 * after it, and the text is compared with that one first: quotes, colon and all, two words at a
 * time. Keys that name no field are remembered too. A wrong guess costs a look-up in a table. */
#pragma once

#include "data/json_scan.h"
#include "data/type.h"

#define NO_FIELD (-1)

typedef struct json_key {
    uint64_t words[2], masks[2]; /* the start of the spelling */
    struct json_key *next;
    str spelling; /* "name": */
    int field;
} json_key;

/* The keys of one ROW type, for one thread. */
typedef struct json_keys {
    json_key start;    /* its `next` is the first key of an object */
    json_key stranger; /* any key that there was no room to remember; matches no text */
    const type *row;
    arena *arena;
    json_key **table;
    size_t table_mask;
    size_t room_bytes; /* for remembering more */
} json_keys;

json_keys *json_keys_new(arena *a, const type *row);

const char *json_keys_look_up(json_keys *keys, json_key **key, const char *at);

static inline bool json_key_matches(const json_key *key, const char *at)
{
    if (((swar_load(at) & key->masks[0]) ^ key->words[0]) |
        ((swar_load(at + 8) & key->masks[1]) ^ key->words[1]))
        return false;
    for (size_t checked = 16; checked < key->spelling.size; checked += 8) {
        size_t from = MIN(checked, key->spelling.size - 8);
        if (swar_load(at + from) != swar_load(key->spelling.data + from)) return false;
    }
    return true;
}

/* Passes a key and its colon, and moves `*key` on to it. Returns NULL if they are malformed. */
static inline const char *json_keys_take(json_keys *keys, json_key **key, const char *at)
{
    json_key *guess = (*key)->next;
    if (LIKELY(json_key_matches(guess, at))) {
        *key = guess;
        return at + guess->spelling.size;
    }
    json_key *found = *key; /* a copy, so that the caller's can stay in a register */
    at = json_keys_look_up(keys, &found, at);
    *key = found;
    return at;
}
