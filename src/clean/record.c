/* The parts of a record that are not inlined. */
#include "clean/record.h"

#include <stdarg.h>
#include <stdio.h>

#define SCRATCH_BYTES (16 * KIB)
#define FAILURE_BYTES 512

static void release(void *object)
{
    record *r = object;
    arena_deinit(&r->scratch);
    buffer_deinit(&r->field_memory);
    buffer_deinit(&r->text);
}

record *record_new(arena *owner, const key_table *config_keys)
{
    record *r = ARENA_NEW(owner, record, 1);
    r->owner = owner;
    r->scratch.budget = r->field_memory.budget = r->text.budget = owner->budget;
    arena_defer(owner, release, r);
    key_table_init(&r->keys, owner, config_keys);
    arena_trim(&r->scratch, arena_bytes(&r->scratch, SCRATCH_BYTES));
    r->scratch_start = arena_save(&r->scratch);
    record_grow(r);
    return r;
}

void record_grow(record *r)
{
    buffer_extend(&r->field_memory, MAX(r->capacity, 64) * sizeof(weir_member));
    r->fields = BUFFER_ITEMS(&r->field_memory, weir_member);
    r->capacity = (uint32_t)BUFFER_COUNT(&r->field_memory, weir_member);
}

/* Packs `members` onto the `count` fields, in place. The first `fixed` are not overwritten. */
ALWAYS_INLINE void merge(record *r, const weir_member *members, uint32_t count, uint32_t fixed)
{
    weir_member *fields = r->fields;
    key_entry *entries = r->keys.entries;
    const weir_member *m = members, *end = m + r->staged;
    /* As a rule each is in its place already, which is where its key was last time. */
    if (m == fields + count)
        for (; m < end && entries[m->key].slot == count; m++) count++;
    for (; m < end; m++) {
        uint32_t slot = entries[m->key].slot;
        if (UNLIKELY(slot < count && fields[slot].key == m->key)) {
            if (slot >= fixed) fields[slot].value = m->value;
            continue;
        }
        entries[m->key].slot = count;
        if (UNLIKELY(&fields[count] != m)) fields[count] = *m;
        count++;
    }
    r->count = count;
    r->staged = 0;
}

void record_merge(record *r, bool preserves_existing)
{
    merge(r, r->fields + r->count, r->count, preserves_existing ? r->count : 0);
}

void record_replace(record *r)
{
    r->gaps = 0;
    merge(r, r->fields + r->count, 0, 0);
}

weir_json record_take_object(record *r, uint32_t from)
{
    const weir_member *staged = r->fields + r->count;
    weir_member *members = ARENA_ARRAY(&r->scratch, weir_member, r->staged - from);
    uint32_t count = 0;
    for (uint32_t i = from; i < r->staged; i++) {
        uint32_t *slot = &r->keys.entries[staged[i].key].nested_slot;
        if (*slot >= count || members[*slot].key != staged[i].key) *slot = count++;
        members[*slot] = staged[i];
    }
    r->staged = from;
    return json_of_object(members, count);
}

weir_json record_take_array(record *r, uint32_t from)
{
    uint32_t count = r->staged - from;
    weir_json *items = ARENA_ARRAY(&r->scratch, weir_json, count);
    for (uint32_t i = 0; i < count; i++) items[i] = r->fields[r->count + from + i].value;
    r->staged = from;
    return json_of_array(items, count);
}

regex_matcher *record_matcher(record *r)
{
    if (!r->matcher) r->matcher = regex_matcher_new(r->owner);
    return r->matcher;
}

weir_outcome weir_record_fail(weir_record *r, const char *format, ...)
{
    char *text = arena_bytes(&r->scratch, FAILURE_BYTES);
    va_list args;
    va_start(args, format);
    vsnprintf(text, FAILURE_BYTES, format, args);
    va_end(args);
    r->failure = str_of(text);
    return WEIR_RECORD_FAILED;
}

weir_outcome record_fail_field(record *r, weir_key key, const char *complaint)
{
    return weir_record_fail(r, "%s is %s, %s", key_name(&r->keys, key).data,
                            json_describe(&r->scratch, record_get(r, key)), complaint);
}

weir_outcome record_fail_work_limit(record *r)
{
    return weir_record_fail(r, "the pattern backtracks too much on this text; anchor it, or make "
                               "its repetitions possessive");
}

weir_outcome record_fail_too_long(record *r)
{
    return weir_record_fail(r, "the result is longer than %zu MiB", JSON_MAX_TEXT_BYTES >> 20);
}
