/* Slots are probed linearly. Each is a tag, which is 0 if it is empty, and then a state. */
#include "operators/aggregate/word_states.h"

/* The one key that has no tag. */
#define UNTAGGED INT64_MIN
#define FIRST_SLOT_COUNT 2048
#define LARGEST_LEAP_BYTES (64 * MIB)
#define RUN_KEYS 256
#define FEW_KEYS 128
/* Half of the slots are empty, which wider states cannot afford. */
#define MOST_SLOT_WORDS 12

static uint64_t tag_of(int64_t number)
{
    return (uint64_t)(number ^ UNTAGGED);
}

/* What a loop needs of it, in registers. */
typedef struct view {
    uint64_t *first, *end;
    size_t slot_words;
    int shift;
} view;

static view view_of(const word_states *t)
{
    uint64_t *first = (uint64_t *)(void *)t->slots.bytes;
    return (view){first, first + t->slot_count * t->slot_words, t->slot_words,
                  __builtin_clzll(t->slot_count) + 1};
}

/* It goes by the hash's high bits, so growing reads and writes slots in order. */
static inline uint64_t *home_of(view v, uint64_t tag)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    return v.first + (folded_product(tag, odd) * odd >> v.shift) * v.slot_words;
}

static inline uint64_t *probe(view v, uint64_t *slot, uint64_t tag)
{
    while (*slot && *slot != tag)
        if ((slot += v.slot_words) == v.end) slot = v.first;
    return slot;
}

/* Growing fourfold moves a third as many states. */
static size_t next_slot_count(const word_states *t)
{
    size_t leap_bytes = 4 * t->slot_count * t->slot_words * WORD_BYTES;
    bool leaps = leap_bytes <= MIN(LARGEST_LEAP_BYTES, t->slots.budget->limit_bytes / 128);
    return MAX((leaps ? 4 : 2) * t->slot_count, FIRST_SLOT_COUNT);
}

static void grow(word_states *t)
{
    size_t slot_count = next_slot_count(t), words = t->slot_words;
    size_t old_words = t->slot_count * words;
    heap_reserve(&t->next_slots, slot_count * words * WORD_BYTES);
    heap old = t->slots;
    t->slots = t->next_slots;
    t->next_slots = old;
    t->slot_count = slot_count;
    memset(t->slots.bytes, 0, slot_count * words * WORD_BYTES);
    const view v = view_of(t);
    for (size_t at = 0; at < old_words; at += words) {
        const uint64_t *from = (const uint64_t *)(const void *)old.bytes + at;
        if (*from) memcpy(probe(v, home_of(v, *from), *from), from, words * WORD_BYTES);
    }
    heap_release(&t->next_slots);
}

void word_states_init_in(word_states *t, size_t state_bytes, arena *a)
{
    *t = (word_states){.slot_words = 1 + round_up(state_bytes, WORD_BYTES) / WORD_BYTES};
    heap_init_in(&t->slots, a);
    heap_init_in(&t->next_slots, a);
}

bool word_states_take(const word_states *t, const column *keys, int key_count, selection rows)
{
    if (t->slot_words > MOST_SLOT_WORDS || key_count != 1 || keys->type->storage != STORAGE_INT)
        return false;
    bool has_other = false;
    FOR_EACH_ROW (row, rows) has_other |= keys->ints[row] == UNTAGGED;
    for (uint32_t i = 0; keys->nulls && i < rows.count; i++) has_other |= keys->nulls[rows.rows[i]];
    return !has_other;
}

/* In passes with no branch on the data, so that the cache misses overlap. Returns how many it adds.
 */
static size_t find_run(view v, const int64_t *keys, selection rows, char **states)
{
    uint32_t unsettled[RUN_KEYS], unsettled_count = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint64_t *slot = home_of(v, tag_of(keys[rows.rows[i]]));
        __builtin_prefetch(slot);
        __builtin_prefetch(slot + v.slot_words - 1);
        states[i] = (char *)(slot + 1);
    }
    for (uint32_t i = 0; i < rows.count; i++) {
        unsettled[unsettled_count] = i;
        unsettled_count += ((uint64_t *)(void *)states[i])[-1] != tag_of(keys[rows.rows[i]]);
    }
    for (uint32_t k = 0; k < unsettled_count; k++)
        __builtin_prefetch(states[unsettled[k]] + v.slot_words * WORD_BYTES);
    size_t added = 0;
    for (const uint32_t *i = unsettled; i < unsettled + unsettled_count; i++) {
        uint64_t tag = tag_of(keys[rows.rows[*i]]);
        uint64_t *slot = probe(v, (uint64_t *)(void *)states[*i] - 1, tag);
        added += !*slot;
        *slot = tag;
        states[*i] = (char *)(slot + 1);
    }
    return added;
}

/* A few keys are in the cache, and seldom collide. */
static size_t find_among_few(view v, const int64_t *keys, selection rows, char **states)
{
    size_t added = 0;
    FOR_EACH_ROW (row, rows) {
        uint64_t tag = tag_of(keys[row]), *slot = home_of(v, tag);
        if (UNLIKELY(*slot != tag)) {
            slot = probe(v, slot, tag);
            added += !*slot;
            *slot = tag;
        }
        *states++ = (char *)(slot + 1);
    }
    return added;
}

size_t word_states_find(word_states *t, const int64_t *keys, selection rows, char **states)
{
    while (2 * (t->count + rows.count) > t->slot_count) grow(t);
    const size_t count_before = t->count;
    for (uint32_t done = 0; done < rows.count; done += RUN_KEYS) {
        selection run = {rows.rows + done, MIN(rows.count - done, RUN_KEYS)};
        t->count += t->count <= FEW_KEYS ? find_among_few(view_of(t), keys, run, states + done)
                                         : find_run(view_of(t), keys, run, states + done);
    }
    return t->count - count_before;
}

uint32_t word_states_next(const word_states *t, size_t *cursor, key *keys, const char **states,
                          uint32_t room)
{
    uint32_t count = 0;
    size_t at = *cursor;
    for (; t->count && at < t->slot_count && count < room; at++) {
        const uint64_t *slot = (const uint64_t *)(const void *)t->slots.bytes + at * t->slot_words;
        keys[count] = (key){tag_of((int64_t)*slot), 0};
        states[count] = (const char *)(slot + 1);
        count += *slot != 0;
    }
    *cursor = at;
    return count;
}

void word_states_clear(word_states *t)
{
    if (t->count) memset(t->slots.bytes, 0, t->slot_count * t->slot_words * WORD_BYTES);
    t->count = 0;
}

void word_states_release(word_states *t)
{
    heap_release(&t->slots);
    t->slot_count = t->count = 0;
}
