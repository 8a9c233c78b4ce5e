/* Entries lie densely in a chain of segments, which makes walking them fast. An index of slots,
 * probed linearly, finds them:
 *
 *   slots      [hash|entry] [ 0 ] [hash|entry] ...
 *   segments   [older|words] [key|payload] [key|payload] ...
 *
 * A slot holds enough of the hash to grow the index and to pass over other keys, so that neither
 * touches an entry. */
#include "state/table.h"

#include "base/chunk.h"

#define FIRST_SLOT_COUNT 4
#define MAX_SEGMENT_WORDS 512

typedef struct slot {
    uint32_t hash;
    ref entry;
} slot;

typedef struct segment {
    ref older;
    uint32_t words; /* this header included */
} segment;

#define VACANT_HIGH ((uint64_t)KEY_TAG_VACANT << KEY_TAG_SHIFT)

static const key *key_of_entry(const heap *h, ref entry)
{
    return HEAP_READ(h, key, entry - KEY_WORDS);
}

static const long_key *stored_long_part(const heap *h, key stored)
{
    ref at = (ref)key_location(stored);
    return heap_read(h, at, sizeof(long_key) + HEAP_READ(h, long_key, at)->size);
}

static bool long_keys_match(const heap *h, key stored, key wanted)
{
    if (!key_is_long(stored)) return false;
    const long_key *a = stored_long_part(h, stored), *b = key_long_part(wanted);
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

typedef uint32_t slot_pair __attribute__((vector_size(2 * sizeof(slot)), aligned(4), may_alias));

/* Where probing for a hash may begin: it passes over up to three slots of other hashes. It has no
 * loop, whose length the processor could not predict. */
ALWAYS_INLINE uint32_t first_candidate(const slot *slots, uint32_t mask, uint32_t hash)
{
    uint32_t at = hash & mask;
    if (UNLIKELY(at + 3 > mask)) return at;
    const slot_pair *pairs = (const slot_pair *)&slots[at], same_or_empty = {hash, 0, hash, 0};
    unsigned stops = chunk_mask((chunk)(pairs[0] == same_or_empty), CHUNK_BYTES) |
                     chunk_mask((chunk)(pairs[1] == same_or_empty), CHUNK_BYTES) << CHUNK_BYTES;
    return at + (uint32_t)__builtin_ctz(stops | 1U << 31) / (uint32_t)sizeof(slot);
}

/* The number of the slot that holds the key, or of the empty one where it belongs. */
ALWAYS_INLINE uint32_t probe(const heap *h, ref slots, uint32_t mask, key wanted, uint32_t hash,
                             uint32_t start)
{
    for (uint32_t at = start;; at = (at + 1) & mask) {
        slot here = *HEAP_READ(h, slot, slots + at);
        if (!here.entry) return at;
        if (here.hash != hash) continue;
        key stored = *key_of_entry(h, here.entry);
        if (stored.low != wanted.low) continue;
        if (UNLIKELY(key_is_long(wanted)) ? long_keys_match(h, stored, wanted)
                                          : stored.high == wanted.high)
            return at;
    }
}

static void grow_index(heap *h, ref t, uint32_t slot_count)
{
    ref grown = heap_alloc_zeroed(h, slot_count * sizeof(slot));
    table *header = HEAP_WRITE(h, table, t);
    const slot *old = heap_read(h, header->slots, header->slot_count * sizeof(slot));
    slot *slots = heap_write(h, grown, slot_count * sizeof(slot));
    for (uint32_t i = 0; i < header->slot_count; i++) {
        if (!old[i].entry) continue;
        uint32_t at = old[i].hash & (slot_count - 1);
        while (slots[at].entry) at = (at + 1) & (slot_count - 1);
        slots[at] = old[i];
    }
    /* A table that only grows has no other use for its old index than to hold entries. */
    heap_free_for(h, header->slots, header->slot_count * sizeof(slot),
                  (size_t)MAX_SEGMENT_WORDS * WORD_BYTES);
    header->slots = grown;
    header->slot_count = slot_count;
}

static void add_segment(heap *h, ref t)
{
    const table *before = HEAP_READ(h, table, t);
    uint32_t entry_words = before->entry_words;
    uint32_t words = MIN((before->count + 1) * (uint64_t)entry_words * 2, MAX_SEGMENT_WORDS - 1);
    words = 1 + MAX(words / entry_words, 1) * entry_words;
    ref added = heap_alloc(h, (size_t)words * WORD_BYTES);
    table *header = HEAP_WRITE(h, table, t);
    *HEAP_WRITE(h, segment, added) = (segment){header->segment, words};
    header->segment = added;
    header->unused = added + 1;
    header->unused_end = added + words;
}

static key store_long_key(heap *h, key k)
{
    const long_key *from = key_long_part(k);
    size_t size = sizeof *from + from->size;
    ref copy = heap_alloc(h, size);
    memcpy(heap_write(h, copy, size), from, size);
    return key_located_at(k, copy);
}

static void free_long_key(heap *h, key stored)
{
    if (LIKELY(!key_is_long(stored))) return;
    heap_free(h, (ref)key_location(stored), sizeof(long_key) + stored_long_part(h, stored)->size);
}

static ref add_entry(heap *h, ref t, key k, uint32_t hash, uint32_t slot_at)
{
    if (UNLIKELY(key_is_long(k))) k = store_long_key(h, k);
    const table *before = HEAP_READ(h, table, t);
    if (UNLIKELY(before->unused == before->unused_end && !before->vacant)) add_segment(h, t);

    table *header = HEAP_WRITE(h, table, t);
    ref start = header->vacant;
    if (start) {
        header->vacant = (ref)HEAP_READ(h, key, start)->low;
        heap_prefetch(h, header->vacant);
        heap_prefetch(h, header->vacant + header->entry_words - 1);
    } else {
        start = header->unused;
        header->unused += header->entry_words;
    }
    header->count++;
    h->header.key_count += header->holds_keys;
    volatile uint64_t *words = heap_write(h, start, (size_t)header->entry_words * WORD_BYTES);
    words[0] = k.low;
    words[1] = k.high;
    /* `volatile` keeps this loop of a word or two from becoming a call to memset. */
    for (uint32_t i = KEY_WORDS; i < header->entry_words; i++) words[i] = 0;
    *HEAP_WRITE(h, slot, header->slots + slot_at) = (slot){hash, start + KEY_WORDS};
    return start + KEY_WORDS;
}

/* Keeps the index from filling up even if every one of `extra` keys is new. Key groups fill at one
 * rate, so each has its own limit, from a half to three quarters: or all would grow in one step. */
static void make_room(heap *h, ref t, size_t payload_bytes, uint32_t extra, int group)
{
    const table *header = HEAP_READ(h, table, t);
    uint64_t needed = (header->count + (uint64_t)extra) *
                          (6 * KEY_GROUP_COUNT - 2 * (uint64_t)group) / (3 * KEY_GROUP_COUNT) +
                      1;
    if (LIKELY(needed <= header->slot_count)) return;
    uint64_t slot_count = MAX(header->slot_count, FIRST_SLOT_COUNT);
    while (slot_count < needed) slot_count *= 2;
    if (slot_count > HEAP_MAX_BYTES / sizeof(slot)) memory_exhausted();
    HEAP_WRITE(h, table, t)->entry_words =
        KEY_WORDS + (uint32_t)(round_up(payload_bytes, WORD_BYTES) / WORD_BYTES);
    grow_index(h, t, (uint32_t)slot_count);
}

#define RUN_KEYS 128

/* Keys on their way through a lookup. */
typedef struct key_run {
    uint32_t hashes[RUN_KEYS];
    uint32_t starts[RUN_KEYS]; /* the slots to probe from */
    uint32_t unsettled[RUN_KEYS];
    uint32_t unsettled_count;
} key_run;

/* Finds the keys that are short and near their place, with no branch, and in passes, so that the
 * cache misses of a whole run overlap. For a heap that is not paged. */
static void find_the_easy(const heap *h, const table *header, const key *keys, uint32_t count,
                          ref *entries, key_run *run)
{
    const uint64_t *const words = (const uint64_t *)h->bytes;
    const slot *const slots = (const slot *)&words[header->slots];
    const uint32_t mask = header->slot_count - 1;
    for (uint32_t i = 0; i < count; i++) {
        run->hashes[i] = (uint32_t)key_hash(keys[i]);
        __builtin_prefetch(&slots[run->hashes[i] & mask]);
        __builtin_prefetch(&slots[run->hashes[i] & mask] + 3);
    }
    for (uint32_t i = 0; i < count; i++) {
        run->starts[i] = first_candidate(slots, mask, run->hashes[i]);
        entries[i] = slots[run->starts[i]].entry;
        const uint64_t *payload = &words[MAX(entries[i], KEY_WORDS)];
        __builtin_prefetch(payload - KEY_WORDS);
        __builtin_prefetch(payload);
    }
    uint32_t unsettled_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const key *stored = (const key *)&words[MAX(entries[i], KEY_WORDS) - KEY_WORDS];
        run->unsettled[unsettled_count] = i;
        unsettled_count += ((stored->low ^ keys[i].low) | (stored->high ^ keys[i].high) |
                            key_is_long(keys[i]) | !entries[i]) != 0;
    }
    run->unsettled_count = unsettled_count;
    for (const uint32_t *i = run->unsettled; i < run->unsettled + unsettled_count; i++) {
        if (LIKELY(!key_is_long(keys[*i])) || !entries[*i]) continue;
        key stored = *(const key *)&words[entries[*i] - KEY_WORDS];
        __builtin_prefetch(key_long_part(keys[*i]));
        if (!key_is_long(stored)) continue;
        /* Most are short enough to end in the next cache line at the latest. */
        heap_prefetch(h, (ref)key_location(stored));
        heap_prefetch(h, (ref)key_location(stored) + 5);
        __builtin_prefetch((const char *)key_long_part(keys[*i]) + (size_t)5 * WORD_BYTES);
    }
}

static void leave_all_unsettled(const heap *h, const table *header, const key *keys, uint32_t count,
                                key_run *run)
{
    for (uint32_t i = 0; i < count; i++) {
        run->hashes[i] = (uint32_t)key_hash(keys[i]);
        run->starts[i] = run->hashes[i] & (header->slot_count - 1);
        run->unsettled[i] = i;
        heap_prefetch(h, header->slots + run->starts[i]);
    }
    run->unsettled_count = count;
}

static void upsert_run(heap *h, ref t, const key *keys, uint32_t count, ref *entries)
{
    const table *header = HEAP_READ(h, table, t);
    const uint32_t mask = header->slot_count - 1;
    const ref slots = header->slots;
    key_run run;
    if (UNLIKELY(h->is_paged) || count == 1)
        leave_all_unsettled(h, header, keys, count, &run);
    else
        find_the_easy(h, header, keys, count, entries, &run);
    for (const uint32_t *next = run.unsettled; next < run.unsettled + run.unsettled_count; next++) {
        uint32_t i = *next, at = probe(h, slots, mask, keys[i], run.hashes[i], run.starts[i]);
        entries[i] = HEAP_READ(h, slot, slots + at)->entry;
        if (!entries[i]) entries[i] = add_entry(h, t, keys[i], run.hashes[i], at);
    }
}

uint32_t table_upsert(heap *h, ref t, size_t payload_bytes, const key *keys, uint32_t count,
                      ref *entries)
{
    uint32_t count_before = table_count(h, t);
    for (uint32_t done = 0, run; done < count; done += run) {
        /* Short runs while the table is small, or many rows of a few keys would bloat the index. */
        run = MIN(count - done, MIN(RUN_KEYS, table_count(h, t) / 2 + 8));
        make_room(h, t, payload_bytes, run, key_group(keys[done]));
        upsert_run(h, t, keys + done, run, entries + done);
    }
    for (uint32_t i = 0; UNLIKELY(h->pages) && i < count; i++)
        heap_write(h, entries[i], payload_bytes);
    return table_count(h, t) - count_before;
}

static ref home_slot(const heap *h, ref t, key k)
{
    const table *header = HEAP_READ(h, table, t);
    return header->slot_count ? header->slots + (ref)(key_hash(k) & (header->slot_count - 1)) : 0;
}

void table_prefetch(const heap *h, const ref *tables, const key *keys, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) heap_prefetch(h, home_slot(h, tables[i], keys[i]));
    for (uint32_t i = 0; i < count; i++) {
        ref home = home_slot(h, tables[i], keys[i]);
        if (!home) continue;
        /* Or where a new one would go. */
        ref entry = HEAP_READ(h, slot, home)->entry;
        ref start = entry ? entry - KEY_WORDS : HEAP_READ(h, table, tables[i])->unused;
        heap_prefetch(h, start);
        heap_prefetch(h, start + KEY_WORDS + 1);
    }
}

ref table_find(const heap *h, ref t, key k)
{
    const table *header = HEAP_READ(h, table, t);
    if (!header->count) return 0;
    uint32_t mask = header->slot_count - 1, hash = (uint32_t)key_hash(k);
    uint32_t at = probe(h, header->slots, mask, k, hash, hash & mask);
    return HEAP_READ(h, slot, header->slots + at)->entry;
}

/* Where a table's slots are. One that is empty has a single empty slot. */
typedef struct slot_index {
    const slot *slots;
    uint32_t mask;
} slot_index;

void table_find_by_group(const heap *const *heaps, const ref *tables, const key *keys,
                         uint32_t count, uint8_t *groups, ref *entries)
{
    assert(count <= BATCH_MAX_ROWS);
    static const slot NO_SLOT;
    slot_index indexes[KEY_GROUP_COUNT];
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        const table *header = tables[group] ? HEAP_READ(heaps[group], table, tables[group]) : NULL;
        indexes[group] =
            header && header->count
                ? (slot_index){HEAP_READ(heaps[group], slot, header->slots), header->slot_count - 1}
                : (slot_index){&NO_SLOT, 0};
    }
    uint32_t hashes[BATCH_MAX_ROWS], starts[BATCH_MAX_ROWS], hopeful[BATCH_MAX_ROWS];
    for (uint32_t i = 0; i < count; i++) {
        hashes[i] = (uint32_t)key_hash(keys[i]);
        slot_index own = indexes[groups[i] = (uint8_t)key_group(keys[i])];
        __builtin_prefetch(&own.slots[hashes[i] & own.mask]);
    }
    uint32_t hopeful_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        slot_index own = indexes[groups[i]];
        starts[i] = first_candidate(own.slots, own.mask, hashes[i]);
        entries[i] = own.slots[starts[i]].entry;
        hopeful[hopeful_count] = i;
        hopeful_count += entries[i] != 0;
    }
    for (const uint32_t *i = hopeful; i < hopeful + hopeful_count; i++) {
        heap_prefetch(heaps[groups[*i]], entries[*i] - KEY_WORDS);
        heap_prefetch(heaps[groups[*i]], entries[*i] + 1);
    }
    for (const uint32_t *i = hopeful; i < hopeful + hopeful_count; i++) {
        const heap *h = heaps[groups[*i]];
        slot_index own = indexes[groups[*i]];
        ref slots = HEAP_READ(h, table, tables[groups[*i]])->slots;
        entries[*i] = own.slots[probe(h, slots, own.mask, keys[*i], hashes[*i], starts[*i])].entry;
    }
}

void table_remove(heap *h, ref t, ref entry)
{
    table *header = HEAP_WRITE(h, table, t);
    const ref slots = header->slots;
    const uint32_t mask = header->slot_count - 1;
    key stored = *key_of_entry(h, entry);

    uint32_t hole = (uint32_t)key_hash(stored) & mask;
    while (HEAP_READ(h, slot, slots + hole)->entry != entry) hole = (hole + 1) & mask;
    /* Each later slot of the cluster moves into the hole, unless that is before its home. */
    for (uint32_t at = (hole + 1) & mask;; at = (at + 1) & mask) {
        slot later = *HEAP_READ(h, slot, slots + at);
        if (!later.entry) break;
        if (((at - later.hash) & mask) < ((at - hole) & mask)) continue;
        *HEAP_WRITE(h, slot, slots + hole) = later;
        hole = at;
    }
    *HEAP_WRITE(h, slot, slots + hole) = (slot){0, 0};

    free_long_key(h, stored);
    *HEAP_WRITE(h, key, entry - KEY_WORDS) = (key){header->vacant, VACANT_HIGH};
    header->vacant = entry - KEY_WORDS;
    header->count--;
    h->header.key_count -= header->holds_keys;
}

void table_remove_all(heap *h, ref t, const ref *entries, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        heap_prefetch(h, home_slot(h, t, *key_of_entry(h, entries[i])));
    for (uint32_t i = 0; i < count; i++) table_remove(h, t, entries[i]);
}

void table_clear(heap *h, ref t)
{
    const table header = *HEAP_READ(h, table, t);
    for (ref at = header.segment; at;) {
        segment freed = *HEAP_READ(h, segment, at);
        ref end = at == header.segment ? header.unused : at + freed.words;
        for (ref start = at + 1; start < end; start += header.entry_words)
            free_long_key(h, *HEAP_READ(h, key, start));
        heap_free(h, at, (size_t)freed.words * WORD_BYTES);
        at = freed.older;
    }
    heap_free(h, header.slots, header.slot_count * sizeof(slot));
    if (header.holds_keys) h->header.key_count -= header.count;
    *HEAP_WRITE(h, table, t) = (table){.holds_keys = header.holds_keys};
}

void table_keys(const heap *h, const ref *entries, uint32_t count, arena *a, key *keys)
{
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = *key_of_entry(h, entries[i]);
        if (UNLIKELY(key_is_long(keys[i])))
            keys[i] = key_copy_long(a, keys[i], stored_long_part(h, keys[i]));
    }
}

table_cursor table_begin(const heap *h, ref t)
{
    const table *header = HEAP_READ(h, table, t);
    if (!header->segment) return (table_cursor){0};
    return (table_cursor){header->segment, header->segment + 1, header->unused,
                          header->entry_words};
}

uint32_t table_next(const heap *h, table_cursor *cursor, ref *entries, uint32_t room)
{
    table_cursor c = *cursor;
    uint32_t count = 0;
    while (c.segment && count < room) {
        /* The processor sees for itself where a segment goes on, but not where the next begins. */
        ref older = HEAP_READ(h, segment, c.segment)->older;
        const uint64_t *words = heap_read(h, c.segment, (size_t)(c.end - c.segment) * WORD_BYTES);
        for (; c.at < c.end && count < room; c.at += c.entry_words) {
            heap_prefetch(h, older + (c.at - c.segment));
            entries[count] = c.at + KEY_WORDS;
            count += ((const key *)&words[c.at - c.segment])->high != VACANT_HIGH;
        }
        if (c.at < c.end) break;
        c.segment = HEAP_READ(h, segment, c.segment)->older;
        c.at = c.segment + 1;
        c.end = c.segment ? c.segment + HEAP_READ(h, segment, c.segment)->words : 0;
    }
    *cursor = c;
    return count;
}

void payload_reshape(heap *h, ref to, ref from, const reshaping *how)
{
    const char *old = heap_read(h, from, how->old_bytes);
    char *fresh = heap_write(h, to, how->new_bytes);
    for (const byte_move *m = how->moves; m < how->moves + how->move_count; m++)
        memcpy(fresh + m->to, old + m->from, m->size);
}

void table_reshape(heap *h, ref t, const reshaping *how, arena *scratch)
{
    ref old = heap_alloc(h, sizeof(table)), from, to;
    table header = *HEAP_READ(h, table, t);
    *HEAP_WRITE(h, table, old) = header;
    *HEAP_WRITE(h, table, t) = (table){.holds_keys = header.holds_keys};
    for (table_cursor cursor = table_begin(h, old); table_next(h, &cursor, &from, 1);) {
        arena_mark mark = arena_save(scratch);
        key k;
        table_keys(h, &from, 1, scratch, &k);
        table_upsert(h, t, how->new_bytes, &k, 1, &to);
        payload_reshape(h, to, from, how);
        arena_rewind(scratch, mark);
    }
    table_clear(h, old);
    heap_free(h, old, sizeof(table));
}
