/* The inside of a json_reader, which reader.c and sweep.c share.
 *
 * Each place in the type has a `target`, which fills one column. Slots start out NULL and zero, so
 * a missing field costs nothing. Every `read` returns the end of the value, or NULL if the text is
 * malformed; a value that is well-formed but does not suit its type is a complaint instead. */
#pragma once

#include "base/buffer.h"
#include "formats/json/keys.h"
#include "formats/json/reader.h"
#include "formats/json/shortcuts.h"

typedef struct target {
    shortcut shortcut;
    int depth; /* how many objects and arrays are around it */
    column column;
    const char *path; /* for messages */
    date_memo last_date;
    uint64_t last_stamp; /* of the object in which it was last seen */

    /* For a nested type: a target for each part, and the columns that its values point to. */
    struct target *parts;
    column *part_columns;
    uint32_t used, capacity; /* rows of those columns */
    json_keys *keys;         /* for a ROW */
} target;

struct json_reader {
    target root;
    json_read_options options;
    arena *arena; /* of the columns */
    const char *complaint;
    uint64_t object_count;
    arena own;
    buffer nodes, scratch;
};

void json_grow_parts(arena *a, target *to, uint32_t capacity);

static inline uint32_t add_part_row(json_reader *r, target *to)
{
    if (UNLIKELY(to->used == to->capacity)) {
        if (to->capacity > UINT32_MAX / 2) memory_exhausted();
        json_grow_parts(r->arena, to, MAX(to->capacity * 2, 16));
    }
    return to->used++;
}

const char *json_read_value(json_reader *r, target *to, const char *at, uint32_t row);

/* The rest of an object, from the key at `at`, which follows `key`. */
const char *json_read_members(json_reader *r, const target *object, json_key *key, const char *at,
                              uint32_t row);

/* After an item: returns the start of the next, or sets `*closed` and returns the end. */
ALWAYS_INLINE const char *after_item(const char *at, char closer, bool *closed)
{
    if (UNLIKELY(!at)) return NULL;
    if (*at != ',' && *(at = json_skip_space(at)) != ',') {
        *closed = true;
        return *at == closer ? at + 1 : NULL;
    }
    return json_skip_space(at + 1);
}

ALWAYS_INLINE const char *after_opener(const char *at, char closer, bool *closed)
{
    at = json_skip_space(at + 1);
    *closed = *at == closer;
    return at + *closed;
}
