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

static verdict verdict_of(const state *s)
{
    return (verdict)(s->action - ACTION_FOUND);
}

verdict automaton_capture(automaton *a, str text, size_t *at, tagged_positions *out)
{
    const state *last = run(a, text, at);
    if (LIKELY(last->action == ACTION_FOUND))
        *out = (tagged_positions){last->key->threads + 1, a->positions};
    return verdict_of(last);
}

/* ---- Several lines at once ----
 *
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
    a->lanes_left = LANE_COUNT;
    a->run_count += LANE_COUNT;
}

/* They must all end at one byte, which none has inside it. */
static void start_lanes(automaton *a, const str *lines)
{
    char end = lines->data[lines->size];
    for (const str *line = lines; line < lines + LANE_COUNT; line++)
        if (line->data[line->size] != end || (end == '\r' && memchr(line->data, end, line->size)))
            return;
    run_lanes(a, lines, a->line_symbols[end == '\r']);
}

verdict automaton_capture_lines(automaton *a, const str *lines, size_t count, tagged_positions *out)
{
    if (!a->lanes_left && count >= LANE_COUNT && a->starts[SYMBOL_EDGE]) start_lanes(a, lines);
    const lane *done = a->lanes_left ? &a->lanes[LANE_COUNT - a->lanes_left--] : NULL;
    if (UNLIKELY(!done || !done->last)) return automaton_capture(a, *lines, &(size_t){0}, out);
    *out = (tagged_positions){done->last->key->threads + 1, done->positions};
    return verdict_of(done->last);
}

/* ---- Searching and explaining ---- */

verdict automaton_search(automaton *a, str text, size_t *earliest)
{
    /* A state with no thread left notes the character that it has passed. */
    a->positions[FIRST_SLOT] = NO_POSITION;
    verdict found = verdict_of(run(a, text, &(size_t){0}));
    uint32_t passed = a->positions[FIRST_SLOT];
    *earliest = passed < text.size ? passed + utf8_char_size(text.data[passed]) : 0;
    return found;
}

int automaton_explain(automaton *a, str text, size_t *reached_at)
{
    const state *last = run(a, text, &(size_t){0});
    *reached_at = a->positions[FIRST_SLOT];
    return last->key ? last->key->part : 0;
}
