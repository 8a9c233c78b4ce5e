/* Field names as small numbers. The config's names are numbered at load. Each thread works on a
 * copy of that table, which also takes the names found in the data and forgets them when they grow
 * many, so a key from the data holds for one record only. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/chunk.h"
#include "weir_plugin.h"

#define NO_KEY ((weir_key)0)

#define KEY_LABEL_BYTES 32

/* What is looked at for each field of each record, in one cache line's worth. */
typedef struct key_entry {
    char label[KEY_LABEL_BYTES]; /* the start of ,"name": */
    uint32_t label_size;         /* of all of it */

    /* Where the key was last put in the record, and in a nested object. Both may be stale: they
     * count only if the key is found there. */
    uint32_t slot, nested_slot;

    /* What was worked out for earlier records; NO_KEY until then. */
    weir_key follower;     /* the next key in the input */
    weir_key first_member; /* the first key inside its value */
    weir_key underlined;
    weir_key prefix, prefixed; /* the key that this one becomes after that prefix */
} key_entry;

typedef struct key_table {
    key_entry *entries; /* by key */
    str *names;         /* by key, terminated */
    uint32_t count;
    buffer entry_memory, name_memory;
    buffer index; /* of weir_key, open addressing, at most half full */
    buffer label; /* scratch */
    arena texts;
    size_t added_bytes;
    const struct key_table *original; /* what this is a copy of, or NULL */
} key_table;

/* The table is released with the arena. `original` may be NULL, and must not change any more. */
void key_table_init(key_table *table, arena *owner, const key_table *original);

weir_key key_of(key_table *table, str name);

static inline str key_name(const key_table *table, weir_key key)
{
    return table->names[key];
}

/* Where the name that comes after `previous` is remembered, or else the first name inside it. */
static inline weir_key *key_guess(const key_table *table, weir_key previous, bool is_inside)
{
    key_entry *entry = &table->entries[previous];
    return is_inside ? &entry->first_member : &entry->follower;
}

/* key_of, for names that tend to come in the same order in every record. */
static inline weir_key key_after(key_table *table, weir_key previous, bool is_inside, str name)
{
    weir_key key = *key_guess(table, previous, is_inside);
    if (LIKELY(key && chunk_equal(key_name(table, key), name))) return key;
    key = key_of(table, name);
    return *key_guess(table, previous, is_inside) = key;
}

/* Appends ,"name": */
void key_write_label(str name, buffer *out);

void key_table_forget(key_table *table);

/* Between records, keeps a copy from growing without end. */
static inline void key_table_prune(key_table *table)
{
    if (UNLIKELY(table->added_bytes > 256 * KIB)) key_table_forget(table);
}
