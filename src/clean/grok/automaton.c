/* The loops that take one text, or several, through the states. */
#include "base/utf8.h"
#include "clean/grok/states.h"

/* Marks the bytes of the set among the first of the text: CHUNK_BYTES, or SIMD_BLOCK_BYTES. */
typedef uint64_t stops_fn(const stop_set *stops, str text);

ALWAYS_INLINE uint64_t find_stops(const stop_set *stops, str text)
{
    typedef unsigned char wrapping __attribute__((vector_size(CHUNK_BYTES)));
    chunk bytes = chunk_load(text.data, text.size);
    chunk found = (chunk)((wrapping)bytes + (wrapping)stops->shift) < stops->limit;
#pragma GCC unroll 4
    for (int i = 0; i < STOP_BYTES; i++) found |= bytes == stops->listed[i];
    return chunk_mask(found, text.size);
}

/* Where the next byte of the set is, or the end. */
ALWAYS_INLINE size_t skip_by(stops_fn *find, size_t width, const stop_set *stops, str text,
                             size_t at)
{
    for (; at < text.size; at += width) {
        uint64_t found = find(stops, str_slice(text, at, text.size));
        if (found) return at + (size_t)__builtin_ctzll(found);
    }
    return text.size;
}

#ifdef __x86_64__
#define WIDEN(bytes) _mm512_broadcast_i32x4((__m128i)(bytes))

SIMD_WIDEST_TARGET ALWAYS_INLINE uint64_t find_stops_widest(const stop_set *stops, str text)
{
    uint64_t within = _bzhi_u64(UINT64_MAX, (unsigned)MIN(text.size, SIMD_BLOCK_BYTES));
    __m512i bytes = _mm512_maskz_loadu_epi8(within, text.data);
    uint64_t found =
        _mm512_cmplt_epi8_mask(_mm512_add_epi8(bytes, WIDEN(stops->shift)), WIDEN(stops->limit));
#pragma GCC unroll 4
    for (int i = 0; i < STOP_BYTES; i++)
        found |= _mm512_cmpeq_epi8_mask(bytes, WIDEN(stops->listed[i]));
    return found & within;
}

SIMD_WIDEST_TARGET static size_t skip_widest(const stop_set *stops, str text, size_t at)
{
    return skip_by(find_stops_widest, SIMD_BLOCK_BYTES, stops, text, at);
}
#endif

static size_t skip(const automaton *a, const stop_set *stops, str text, size_t at)
{
#ifdef __x86_64__
    if (a->simd == SIMD_WIDEST) return skip_widest(stops, text, at);
#endif
    (void)a;
    return skip_by(find_stops, CHUNK_BYTES, stops, text, at);
}

/* The start of the character before `at`. */
static inline size_t last_character(str text, size_t at)
{
    for (at--; UNLIKELY(utf8_is_continuation(text.data[at]));) at--;
    return at;
}

/* Returns the state that decides. */
static const state *run(automaton *a, str text, size_t *position)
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
            a->positions[s->slot] = (uint32_t)at++;
        } while (LIKELY(s->action == ACTION_GO_ON));
        if (UNLIKELY(s->action == ACTION_BUILD)) {
            s = state_build_next(a, from, (int)symbol);
            a->positions[s->slot] = (uint32_t)at - 1;
        } else if (s->action == ACTION_SKIP) {
            at = skip(a, s->stops, text, at);
            a->positions[s->slot] = (uint32_t)last_character(text, at);
        }
    }
    *position = at;
    return s;
}

/* ---- Several lines at once ----
 *
 * Each lookup must wait for the one before, so lines are run side by side, and their answers kept.
 * The lanes take a byte each in turn until all are in states that stop, which lines of one shape
 * come to together. A lane that is done runs on harmlessly, into the next line or the padding. */

static_assert(LANE_COUNT == 4, "run_lanes names each");

#define STEPS_PER_TEST 4
#define MOST_STEPS 64 /* between two looks at the lanes, and so past the end of a line */

static void run_lanes(automaton *a, const str *lines, const uint8_t *symbols)
{
    const state *states[LANE_COUNT];
    size_t at[LANE_COUNT] = {0};
#pragma GCC unroll 4
    for (int i = 0; i < LANE_COUNT; i++) states[i] = a->starts[SYMBOL_EDGE];
    for (bool is_running = true; is_running;) {
        const unsigned char *bytes[LANE_COUNT];
#pragma GCC unroll 4
        for (int i = 0; i < LANE_COUNT; i++)
            bytes[i] = (const unsigned char *)lines[i].data + at[i];
        uint32_t taken = 0;
        for (unsigned common = 0; !(common & ACTION_STOPS) && taken < MOST_STEPS;) {
#pragma GCC unroll 4
            for (int step = 0; step < STEPS_PER_TEST; step++, taken++) {
#pragma GCC unroll 4
                for (int i = 0; i < LANE_COUNT; i++) {
                    states[i] = states[i]->after[symbols[bytes[i][taken]]];
                    a->lanes[i].positions[states[i]->slot] = (uint32_t)at[i] + taken;
                }
            }
            common = states[0]->action & states[1]->action & states[2]->action & states[3]->action;
        }
        is_running = false;
#pragma GCC unroll 4
        for (int i = 0; i < LANE_COUNT; i++) {
            const state *s = states[i];
            is_running |= s->action < ACTION_BUILD;
            at[i] = s->action < ACTION_BUILD ? at[i] + taken : 0;
            if (s->action != ACTION_SKIP) continue;
            at[i] = skip(a, s->stops, lines[i], at[i]);
            a->lanes[i].positions[s->slot] = (uint32_t)last_character(lines[i], at[i]);
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < LANE_COUNT; i++)
        a->lanes[i].last = states[i]->action == ACTION_BUILD ? NULL : states[i];
    a->run_count += LANE_COUNT;
}

/* They must all end at one byte, which none has inside it. */
static void start_lanes(automaton *a, const subject *in)
{
    char end = in->texts->data[in->texts->size];
    for (int i = 0; i < LANE_COUNT; i++) {
        str line = in->texts[i];
        if (line.data[line.size] != end || (end == '\r' && memchr(line.data, end, line.size)))
            return;
        a->lanes[i].positions[FIRST_SLOT] = NO_POSITION;
    }
    run_lanes(a, in->texts, a->line_symbols[end == '\r']);
    a->first_serial = in->serial;
}

/* Runs from the start of the text. Working ahead pays only if one line after another is asked for.
 */
ALWAYS_INLINE const state *decide(automaton *a, const subject *in, const uint32_t **positions)
{
    if (in->line_count) {
        bool is_in_turn = in->serial == a->last_serial + 1,
             is_kept = in->serial - a->first_serial < LANE_COUNT;
        a->last_serial = in->serial;
        if (!is_kept && is_in_turn && in->line_count >= LANE_COUNT && a->starts[SYMBOL_EDGE])
            start_lanes(a, in);
        uint64_t index = in->serial - a->first_serial;
        if (LIKELY(index < LANE_COUNT && a->lanes[index].last)) {
            *positions = a->lanes[index].positions;
            return a->lanes[index].last;
        }
    }
    a->positions[FIRST_SLOT] = NO_POSITION;
    *positions = a->positions;
    return run(a, *in->texts, &(size_t){0});
}

/* ---- The answers ---- */

static verdict verdict_of(const state *s)
{
    return (verdict)(s->action - ACTION_FOUND);
}

static verdict take_slots(const state *last, tagged_positions *out)
{
    if (LIKELY(last->action == ACTION_FOUND)) out->slots = last->key->threads + 1;
    return verdict_of(last);
}

verdict automaton_capture(automaton *a, const subject *in, tagged_positions *out)
{
    return take_slots(decide(a, in, &out->positions), out);
}

verdict automaton_capture_at(automaton *a, str text, size_t *at, tagged_positions *out)
{
    out->positions = a->positions;
    return take_slots(run(a, text, at), out);
}

verdict automaton_search(automaton *a, const subject *in, size_t *earliest)
{
    /* A state with no thread left notes the character that it has passed. */
    const uint32_t *positions;
    verdict found = verdict_of(decide(a, in, &positions));
    uint32_t passed = positions[FIRST_SLOT];
    *earliest = passed < in->texts->size ? passed + utf8_char_size(in->texts->data[passed]) : 0;
    return found;
}

int automaton_explain(automaton *a, const subject *in, size_t *reached_at)
{
    const uint32_t *positions;
    const state *last = decide(a, in, &positions);
    *reached_at = positions[FIRST_SLOT];
    return last->key ? last->key->part : 0;
}
