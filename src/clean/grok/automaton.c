/* The loop that takes a text through the states. */
#include "base/utf8.h"
#include "clean/grok/states.h"

/* The furthest that a run has come in the pattern. */
typedef struct progress {
    int part;
    size_t at;
} progress;

static inline unsigned find_stops(const stop_set *stops, chunk bytes, size_t size)
{
    typedef unsigned char wrapping __attribute__((vector_size(CHUNK_BYTES)));
    chunk found = (chunk)((wrapping)bytes + (wrapping)stops->shift) < stops->limit;
#pragma GCC unroll 4
    for (int i = 0; i < STOP_BYTES; i++) found |= bytes == stops->listed[i];
    return chunk_mask(found, size);
}

/* Where the next byte of the set is, or the end. */
static inline size_t skip(const stop_set *stops, str text, size_t at)
{
    for (; text.size - at >= 2 * CHUNK_BYTES; at += 2 * CHUNK_BYTES) {
        const chunk *bytes = (const chunk *)(text.data + at);
        unsigned found = find_stops(stops, bytes[0], CHUNK_BYTES) |
                         find_stops(stops, bytes[1], CHUNK_BYTES) << CHUNK_BYTES;
        if (found) return at + (size_t)__builtin_ctz(found);
    }
    for (; at < text.size; at += CHUNK_BYTES) {
        unsigned found =
            find_stops(stops, chunk_load(text.data + at, text.size - at), text.size - at);
        if (found) return at + (size_t)__builtin_ctz(found);
    }
    return text.size;
}

ALWAYS_INLINE void enter(automaton *a, const program *p, const state *s, size_t at,
                         progress *furthest)
{
    a->positions[s->slot] = (uint32_t)at;
    if (furthest && s->part && p->part_ranks[s->part] >= p->part_ranks[furthest->part])
        *furthest = (progress){s->part, at};
}

/* Returns the state that decides. */
ALWAYS_INLINE const state *run(automaton *a, str text, size_t *position, progress *furthest)
{
    const program *p = a->program;
    if (UNLIKELY(!p)) return state_build_start(a, SYMBOL_EDGE);
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t at = *position;
    int before = at ? MAX(p->symbols[bytes[at - 1]], SYMBOL_WIDE) : SYMBOL_EDGE;
    state *s = LIKELY(a->starts[before]) ? a->starts[before] : state_build_start(a, before);
    a->run_count++;
    while (s->action < ACTION_FOUND) {
        state *from;
        size_t symbol;
        do {
            from = s;
            symbol = LIKELY(at < text.size) ? p->symbols[bytes[at]] : SYMBOL_EDGE;
            s = from->after[symbol];
            enter(a, p, s, at++, furthest);
        } while (LIKELY(s->action == ACTION_GO_ON));
        if (UNLIKELY(s->action == ACTION_BUILD)) {
            s = state_build_next(a, from, (int)symbol);
            enter(a, p, s, at - 1, furthest);
        } else if (s->action == ACTION_SKIP) {
            at = skip(s->stops, text, at);
            size_t last = at - 1;
            while (UNLIKELY(utf8_is_continuation(text.data[last]))) last--;
            enter(a, p, s, last, furthest);
        }
    }
    *position = at;
    return s;
}

static verdict verdict_of(const state *s)
{
    return (verdict)(s->action - ACTION_FOUND);
}

verdict automaton_capture(automaton *a, str text, size_t *at, tagged_positions *out)
{
    const state *last = run(a, text, at, NULL);
    if (LIKELY(last->action == ACTION_FOUND))
        *out = (tagged_positions){last->key->threads + 1, a->positions};
    return verdict_of(last);
}

verdict automaton_search(automaton *a, str text, size_t *earliest)
{
    /* A state with no thread left notes the character that it has passed. */
    a->positions[FIRST_SLOT] = NO_POSITION;
    verdict found = verdict_of(run(a, text, &(size_t){0}, NULL));
    uint32_t passed = a->positions[FIRST_SLOT];
    *earliest = passed < text.size ? passed + utf8_char_size(text.data[passed]) : 0;
    return found;
}

int automaton_explain(automaton *a, str text, size_t *reached_at)
{
    progress furthest = {0};
    run(a, text, &(size_t){0}, &furthest);
    *reached_at = furthest.at;
    return furthest.part;
}
