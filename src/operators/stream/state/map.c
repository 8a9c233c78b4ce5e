/* Map states: stamped cells by key. Most maps are tiny, so one entry lies in the scope itself, and
 * only the others need a table. One that has emptied keeps its memory until the callback returns,
 * as a walk may be in it. */
#include "operators/stream/state/stamped.h"
#include "state/table.h"

/* A table is made anew once it has this many slots for each entry. */
#define SPARSE_SLOTS 32

/* Followed by the cell of that key, as in a table's entry. */
typedef struct map_head {
    _Alignas(WORD_BYTES) ref rest; /* a map_rest, or 0 */
    key first_key;                 /* never a long one */
} map_head;

typedef struct map_rest {
    table entries;
    int64_t oldest_ms; /* with a TTL: no entry was written before this */
} map_rest;

typedef struct walk {
    table_cursor cursor;
    bool has_begun;
} walk;

static_assert(sizeof(walk) <= sizeof((weir_entry){0}.reserved), "a weir_entry holds a walk");

ALWAYS_INLINE slot entry_slot(slot map, ref entry)
{
    map.at = entry;
    return map;
}

/* ---- Keys ---- */

static bool is_text(const layout *l)
{
    return l->kind == WEIR_KIND_SCALAR && l->type->storage == STORAGE_TEXT;
}

static bool pack_any_key(stream_call *c, const kept_state *state, const void *given, key *packed)
{
    const layout *l = state->key;
    arena *a = c->base.arena;
    column *columns = ARENA_ARRAY(a, column, l->member_count);
    const char **failures = NULL;
    records_to_columns(l, given, 1, a, columns, &failures);
    if (failures)
        weir_fail(&c->base, "a key of the state '%s': %s", state->described->name, *failures);
    else
        keys_from_columns(a, columns, l->member_count, selection_all(1), packed);
    return !failures;
}

/* Equal values give equal keys, whatever their padding. False if the value does not fit its type.
 */
ALWAYS_INLINE bool pack_key(slot map, const void *given, key *packed)
{
    const layout *l = map.state->key;
    *packed = (key){0, 0};
    if (layout_is_integer(l))
        copy_small(packed, given, MIN(l->size, sizeof packed->low));
    else if (is_text(l) && ((const str *)given)->data)
        *packed = key_of_bytes(slot_arena(map), *(const str *)given);
    else
        return pack_any_key(map.call, map.state, given, packed);
    return true;
}

/* ---- Entries ---- */

ALWAYS_INLINE ref first_of(slot map)
{
    return map.at + (ref)(sizeof(map_head) / WORD_BYTES);
}

ALWAYS_INLINE ref rest_of(slot map)
{
    return HEAP_READ(map.heap, map_head, map.at)->rest;
}

/* 0 at the end. */
static ref next_entry(slot map, walk *w)
{
    if (!w->has_begun) {
        *w = (walk){rest_of(map) ? table_begin(map.heap, rest_of(map)) : (table_cursor){0}, true};
        if (cell_is_set(map.heap, first_of(map))) return first_of(map);
    }
    ref entry;
    return table_next(map.heap, &w->cursor, &entry, 1) ? entry : 0;
}

ALWAYS_INLINE ref find_entry(slot map, key k)
{
    const map_head *head = HEAP_READ(map.heap, map_head, map.at);
    if (head->first_key.low == k.low && head->first_key.high == k.high &&
        cell_is_set(map.heap, first_of(map)))
        return first_of(map);
    return head->rest ? table_find(map.heap, head->rest, k) : 0;
}

static bool wants_tidying(slot map)
{
    if (!rest_of(map)) return false;
    const table *t = HEAP_READ(map.heap, table, rest_of(map));
    return (uint64_t)t->count * SPARSE_SLOTS < t->slot_count;
}

void map_tidy(slot map)
{
    if (!wants_tidying(map)) return;
    ref rest = rest_of(map);
    if (table_count(map.heap, rest)) {
        size_t size = stamped_bytes(map.state);
        reshaping same = {&(byte_move){0, 0, size}, 1, size, size};
        table_reshape(map.heap, rest, &same, slot_arena(map));
    } else {
        table_clear(map.heap, rest);
        heap_free(map.heap, rest, sizeof(map_rest));
        HEAP_WRITE(map.heap, map_head, map.at)->rest = 0;
    }
}

static void remove_from_rest(slot map, ref entry)
{
    bool was_untidy = wants_tidying(map);
    table_remove(map.heap, rest_of(map), entry);
    if (!was_untidy && wants_tidying(map)) leave_loose((loose_end){.slot = map});
}

ALWAYS_INLINE void remove_entry(slot map, ref entry)
{
    stamped_clear(entry_slot(map, entry));
    if (entry == first_of(map))
        HEAP_WRITE(map.heap, map_head, map.at)->first_key = (key){0, 0};
    else
        remove_from_rest(map, entry);
}

static ref add_to_rest(slot map, key k)
{
    ref rest = rest_of(map), entry;
    if (!rest) {
        rest = heap_alloc_zeroed(map.heap, sizeof(map_rest));
        HEAP_WRITE(map.heap, map_head, map.at)->rest = rest;
    }
    if (slot_ttl(map)->ms && !table_count(map.heap, rest))
        HEAP_WRITE(map.heap, map_rest, rest)->oldest_ms = slot_now_ms(map);
    table_upsert(map.heap, rest, stamped_bytes(map.state), &k, 1, &entry);
    return entry;
}

/* Its cell is empty if it is new, and must then be set. */
ALWAYS_INLINE slot upsert_entry(slot map, key k)
{
    ref entry = find_entry(map, k);
    if (entry) return entry_slot(map, entry);
    if (key_is_long(k) || cell_is_set(map.heap, first_of(map)))
        return entry_slot(map, add_to_rest(map, k));
    HEAP_WRITE(map.heap, map_head, map.at)->first_key = k;
    return entry_slot(map, first_of(map));
}

ALWAYS_INLINE const void *read_entry(slot map, ref entry)
{
    if (!entry) return NULL;
    const void *held = stamped_read(entry_slot(map, entry));
    if (!cell_is_set(map.heap, entry)) remove_entry(map, entry);
    return held;
}

/* ---- Methods ---- */

static size_t bytes(const kept_state *state)
{
    return sizeof(map_head) + stamped_bytes(state);
}

static void sweep(slot map)
{
    if (cell_is_set(map.heap, first_of(map)) && stamped_has_expired(entry_slot(map, first_of(map))))
        remove_entry(map, first_of(map));
    ref rest = rest_of(map);
    if (!rest || !has_expired(map, HEAP_READ(map.heap, map_rest, rest)->oldest_ms)) return;
    int64_t oldest_ms = slot_now_ms(map);
    ref entry;
    for (table_cursor c = table_begin(map.heap, rest); table_next(map.heap, &c, &entry, 1);) {
        int64_t stamp_ms = *HEAP_READ(map.heap, int64_t, stamp_of(entry_slot(map, entry)));
        if (has_expired(map, stamp_ms))
            remove_entry(map, entry);
        else
            oldest_ms = MIN(oldest_ms, stamp_ms);
    }
    HEAP_WRITE(map.heap, map_rest, rest)->oldest_ms = oldest_ms;
}

static size_t count(slot map)
{
    if (slot_ttl(map)->ms && !slot_ttl(map)->returns_expired) sweep(map);
    return cell_is_set(map.heap, first_of(map)) +
           (rest_of(map) ? table_count(map.heap, rest_of(map)) : 0);
}

static void clear(slot map)
{
    walk w = {0};
    for (ref entry; (entry = next_entry(map, &w));) remove_entry(map, entry);
}

const slot_methods MAP_METHODS = {bytes, count, clear, sweep};

/* ---- Public calls ---- */

ALWAYS_INLINE bool find_map(weir_call *call, const weir_state *state, intent why, const void *given,
                            const char *function, slot *map, key *packed)
{
    return slot_find(call, state, MAP_KINDS, why, function, map) &&
           slot_requires(*map, given, "key", function) && pack_key(*map, given, packed);
}

const void *weir_state_get_at(weir_call *call, const weir_state *state, const void *given)
{
    slot map;
    key k;
    if (!find_map(call, state, TO_READ, given, __func__, &map, &k))
        return stand_in_for(call, state);
    const void *held = read_entry(map, find_entry(map, k));
    return held ? held : state->initial;
}

bool weir_state_has_at(weir_call *call, const weir_state *state, const void *given)
{
    slot map;
    key k;
    return find_map(call, state, TO_READ, given, __func__, &map, &k) &&
           read_entry(map, find_entry(map, k));
}

void *weir_state_edit_at(weir_call *call, const weir_state *state, const void *given)
{
    slot map;
    key k;
    if (!find_map(call, state, TO_CHANGE, given, __func__, &map, &k))
        return stand_in_for(call, state);
    return stamped_edit(upsert_entry(map, k));
}

void weir_state_set_at(weir_call *call, const weir_state *state, const void *given,
                       const void *value)
{
    slot map;
    key k;
    if (!find_map(call, state, TO_CHANGE, given, __func__, &map, &k)) return;
    if (value) {
        stamped_write(upsert_entry(map, k), value);
        return;
    }
    ref entry = find_entry(map, k);
    if (entry) remove_entry(map, entry);
}

bool weir_state_next(weir_call *call, const weir_state *state, weir_entry *next)
{
    slot map;
    if (!slot_find(call, state, MAP_KINDS, TO_READ, __func__, &map) ||
        !slot_requires(map, next, "entry", __func__))
        return false;
    walk w;
    memcpy(&w, next->reserved, sizeof w);
    next->value = NULL;
    for (ref entry; !next->value && (entry = next_entry(map, &w));) {
        next->key = entry_key_record(map.heap, entry, map.state->key, slot_arena(map));
        next->value = read_entry(map, entry);
    }
    memcpy(next->reserved, &w, sizeof w);
    return next->value;
}
