/* The record that a thread is working on: ordered fields, whose values are views of the input or of
 * a scratch arena. A field is found in one step, since each key remembers its slot. A removed
 * field leaves a gap, with NO_KEY.
 *
 *   fields:  | the record, with gaps | staged |
 *            0                     count     count + staged
 *
 * Parsers stage the members that they find, which are then merged into the record or taken away as
 * an object. Nothing else may be set while some are staged. */
#pragma once

#include "base/regex.h"
#include "clean/keys.h"
#include "clean/value.h"

/* A text to work on, perhaps with the lines that come next, for a stage that can work ahead. */
typedef struct subject {
    const str *texts;  /* the first is the one meant */
    size_t line_count; /* 0 unless they are so many lines, under the terms of cleaner_run_lines */
    uint64_t serial;   /* of the first; each line's is one more than the last's */
} subject;

#define SUBJECT_OF(text) (&(const subject){&(text), 0, 0})

struct weir_record {
    weir_member *fields;
    uint32_t count, gaps, staged, capacity;
    key_table keys;
    arena scratch; /* rewound for each record */
    str failure;

    subject input; /* of the decoder */

    const char *line_end; /* of the JSON being read */
    char *unescaped;      /* where its next string with escapes goes, or NULL */

    arena_mark scratch_start;
    buffer field_memory;
    buffer text;  /* for a stage to build text in */
    arena *owner; /* the thread's, for what lasts from record to record */
    regex_matcher *matcher;
};

typedef struct weir_record record;

record *record_new(arena *owner, const key_table *config_keys);

/* Empties the record for the next input, and ends the life of its values and keys. */
static inline void record_restart(record *r)
{
    r->count = r->gaps = r->staged = 0;
    r->failure.size = 0;
    key_table_prune(&r->keys);
    if (LIKELY(r->scratch.blocks == r->scratch_start.block))
        arena_trim(&r->scratch, r->scratch_start.next);
    else
        arena_rewind(&r->scratch, r->scratch_start);
}

static inline bool record_is_empty(const record *r)
{
    return r->count == r->gaps;
}

static inline weir_member *record_find(const record *r, weir_key key)
{
    uint32_t slot = r->keys.entries[key].slot;
    return slot < r->count && r->fields[slot].key == key ? &r->fields[slot] : NULL;
}

static inline weir_json record_get(const record *r, weir_key key)
{
    const weir_member *found = record_find(r, key);
    return found ? found->value : JSON_MISSING;
}

void record_grow(record *r);

static inline void record_set(record *r, weir_key key, weir_json v)
{
    weir_member *found = record_find(r, key);
    if (!found) {
        if (UNLIKELY(r->count == r->capacity)) record_grow(r);
        r->keys.entries[key].slot = r->count;
        found = &r->fields[r->count++];
        found->key = key;
    }
    found->value = v;
}

static inline void record_drop(record *r, weir_member *present)
{
    present->key = NO_KEY;
    r->gaps++;
}

static inline void record_remove(record *r, weir_key key)
{
    weir_member *found = record_find(r, key);
    if (found) record_drop(r, found);
}

/* Gives the value in a slot another key, which replaces any field of that name. */
static inline void record_rename(record *r, uint32_t slot, weir_key key)
{
    record_remove(r, key);
    r->fields[slot].key = key;
    r->keys.entries[key].slot = slot;
}

static inline void record_stage(record *r, weir_key key, weir_json v)
{
    if (UNLIKELY(r->count + r->staged == r->capacity)) record_grow(r);
    weir_member *staged = &r->fields[r->count + r->staged++];
    staged->key = key;
    staged->value = v;
}

/* Where to put up to `count` members, which are staged by adding to `staged`. */
static inline weir_member *record_stage_room(record *r, uint32_t count)
{
    while (UNLIKELY(r->count + r->staged + count > r->capacity)) record_grow(r);
    return &r->fields[r->count + r->staged];
}

/* Moves what is staged into the record. Of staged members with one key, the last wins. */
void record_merge(record *r, bool preserves_existing);

/* Makes what is staged the whole record. */
void record_replace(record *r);

/* Takes away what was staged since `staged` was `from`, as a value. */
weir_json record_take_object(record *r, uint32_t from);
weir_json record_take_array(record *r, uint32_t from);

regex_matcher *record_matcher(record *r);

/* Fails the record with "FIELD is VALUE, COMPLAINT". */
weir_outcome record_fail_field(record *r, weir_key key, const char *complaint);

/* Fails it because a regex ran into its work limit. */
weir_outcome record_fail_work_limit(record *r);

/* Fails it because a text would pass JSON_MAX_TEXT_BYTES. */
weir_outcome record_fail_too_long(record *r);

/* Reads a field as text. If there is none to work on, returns false and says in `*outcome` what
 * becomes of the record: it passes if the field is missing or null, and fails if it is nested. */
static inline bool record_text(record *r, weir_key key, str *out, weir_outcome *outcome)
{
    weir_json v = record_get(r, key);
    if (LIKELY(v.kind == WEIR_JSON_STRING)) {
        *out = json_str(v);
        return true;
    }
    if (json_is_absent(v) || json_is_nested(v)) {
        *outcome = json_is_absent(v) ? WEIR_RECORD_OK : record_fail_field(r, key, "not text");
        return false;
    }
    *out = json_scalar_text(&r->scratch, v);
    return true;
}
