/* One state in one scope, and what its kinds share.
 *
 *   a value, total or accumulator   a stamped cell: a cell and, with a TTL, when it was written
 *   a list                          a list_head
 *   a map                           a map_head; its entries are stamped cells
 *
 * A heap moves when it grows, so the program is only ever given copies. One that it may change is a
 * loose end until the callback returns, and its cell's note is its number, from 1. */
#pragma once

#include "operators/stream/state/scope.h"
#include "state/cell.h"

typedef struct slot {
    stream_call *call;
    const kept_state *state;
    heap *heap;
    ref at;
} slot;

typedef struct loose_end {
    slot slot;
    void *edited; /* NULL for a map that may have become empty or sparse */
    bool is_dropped;
} loose_end;

static inline slot slot_in(stream_call *c, state_scope s, const kept_state *state)
{
    return (slot){c, state, s.heap, s.at + state->offset_words};
}

static inline arena *slot_arena(slot s)
{
    return s.call->base.arena;
}

/* Returns its number. */
ALWAYS_INLINE uint32_t leave_loose(loose_end added)
{
    state_access *access = &added.slot.call->states;
    if (access->loose_count == access->loose_room) {
        access->loose_room = 2 * access->loose_room + 2;
        loose_end *grown = ARENA_ARRAY(slot_arena(added.slot), loose_end, access->loose_room);
        if (access->loose_count)
            memcpy(grown, access->loose_ends, access->loose_count * sizeof added);
        access->loose_ends = grown;
    }
    access->loose_ends[access->loose_count] = added;
    return ++access->loose_count;
}

/* ---- Finding the slot for a public call ---- */

#define KIND(name) (1U << WEIR_##name##_STATE)
#define LIST_KINDS (KIND(LIST) | KIND(SPLIT_LIST) | KIND(UNION_LIST))
#define MAP_KINDS (KIND(MAP) | KIND(BROADCAST))
#define ANY_KIND (~0U)

typedef enum intent { TO_READ, TO_CHANGE } intent;

void slot_refuse(weir_call *base, const weir_state *state, unsigned kinds, const char *function);

/* False, and the job fails, unless the callback has that state and it is of one of the `kinds`. */
ALWAYS_INLINE bool slot_find(weir_call *base, const weir_state *state, unsigned kinds, intent why,
                             const char *function, slot *found)
{
    stream_call *c = (stream_call *)base;
    for (int i = 0; LIKELY(base->methods) && i < c->states.scope_count; i++) {
        const state_scope *s = &c->states.scopes[i];
        for (const kept_state *k = s->set->states; k < s->set->states + s->set->count; k++) {
            if (k->described != state) continue;
            if (UNLIKELY(!(kinds >> state->kind & 1) || (why == TO_CHANGE && s->is_read_only)))
                break;
            *found = slot_in(c, *s, k);
            return true;
        }
    }
    slot_refuse(base, state, kinds, function);
    return false;
}

/* False, and the job fails, for an `argument` that is NULL. */
ALWAYS_INLINE bool slot_requires(slot s, const void *argument, const char *name,
                                 const char *function)
{
    if (UNLIKELY(!argument)) call_refuse(s.call, "%s: `%s` is NULL", function, name);
    return argument;
}

/* What a call that has been refused returns, so that the callback can run to its end. */
void *stand_in_for(weir_call *base, const weir_state *state);

/* ---- TTL ---- */

static inline const weir_ttl *slot_ttl(slot s)
{
    return &s.state->described->ttl;
}

static inline int64_t slot_now_ms(slot s)
{
    return s.call->worker->ev->now_ms;
}

/* With a TTL. */
static inline bool has_expired(slot s, int64_t stamp_ms)
{
    return slot_now_ms(s) - stamp_ms >= slot_ttl(s)->ms;
}

/* ---- What each way of storing does for all callers ---- */

typedef struct slot_methods {
    size_t (*bytes)(const kept_state *state);
    size_t (*count)(slot s);
    void (*clear)(slot s);
    void (*sweep)(slot s);
} slot_methods;

extern const slot_methods VALUE_METHODS, LIST_METHODS, MAP_METHODS;

void folded_add(slot s, const void *item);
void list_add(slot s, const void *added);
void *list_read(slot s, size_t *item_count);
void map_tidy(slot map);
