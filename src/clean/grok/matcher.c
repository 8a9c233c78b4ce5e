/* Most lines match at their start, so that is tried first. One pass then rules out the lines that
 * match nowhere, which are the ones that cost a backtracking search most. */
#include "clean/grok/matcher.h"

#include "base/utf8.h"

/* Trying one start after another may read the text this many times before PCRE2 takes over. */
#define MOST_PASSES 8
#define MAX_CAPTURES 1000

/* Whether a loop is all that the node needs to match. */
static bool may_be_loop(const grok_node *node)
{
    node = grok_unwrap(node);
    if (node->kind == GROK_REPEAT)
        return node->greed != POSSESSIVE &&
               (node->most == GROK_UNBOUNDED || may_be_loop(node->children[0]));
    if (node->kind != GROK_SEQUENCE && node->kind != GROK_CHOICE) return false;
    int needed = 0;
    for (int i = 0; node->kind == GROK_SEQUENCE && i < node->count; i++)
        needed += !grok_is_optional(node->children[i]);
    for (int i = 0; i < node->count; i++)
        if (needed <= !grok_is_optional(node->children[i]) && may_be_loop(node->children[i]))
            return true;
    return false;
}

/* A loop of loops, as in (\w+\s?)+, can run into PCRE2's work limit on a few dozen characters. That
 * fails the record where a plain mismatch would not, so its mismatches are left to PCRE2. */
static bool may_run_away(const grok_node *node)
{
    if (node->kind == GROK_REPEAT && node->most == GROK_UNBOUNDED && may_be_loop(node->children[0]))
        return true;
    for (int i = 0; node->kind != GROK_ATOMIC && i < node->count; i++)
        if (may_run_away(node->children[i])) return true;
    return false;
}

weir_status grok_pattern_compile(arena *a, const grok_library *library, str source, place at,
                                 grok_pattern *out, weir_error *err)
{
    TRY(grok_parse(a, library, source, at, &out->tree, err));
    if (out->tree.capture_count > MAX_CAPTURES)
        return refuse(err, at, "the pattern has over %d captures", MAX_CAPTURES);
    out->parts = grok_find_parts(a, &out->tree);
    out->may_run_away = may_run_away(out->tree.root);
    buffer *text = buffer_new_in(a);
    grok_write_pcre(&out->tree, text);
    weir_error cause;
    if (regex_compile(a, buffer_str(text), REGEX_PCRE, &out->regex, &cause) != WEIR_OK)
        return refuse(err, at, "the pattern does not compile: %s", cause.message);
    return WEIR_OK;
}

static automaton *automaton_for(grok_matcher *m, program_purpose purpose)
{
    if (UNLIKELY(!m->automata[purpose])) {
        program *p = program_compile(m->owner, &m->pattern->tree, purpose);
        if (p) p->part_ranks = m->pattern->parts.ranks;
        m->automata[purpose] = automaton_new(m->owner, p);
    }
    return m->automata[purpose];
}

static verdict match_further_on(grok_matcher *m, str text, verdict at_start, tagged_positions *out)
{
    size_t start;
    if (m->pattern->may_run_away) return VERDICT_UNSURE;
    verdict anywhere = automaton_search(automaton_for(m, PURPOSE_SEARCH), text, &start);
    if (anywhere != VERDICT_FOUND) return anywhere;
    if (at_start == VERDICT_UNSURE) return at_start;
    for (size_t read = 0; read <= MOST_PASSES * text.size;
         start += utf8_char_size(text.data[start])) {
        size_t end = start;
        verdict here = automaton_capture(m->automata[PURPOSE_CAPTURE], text, &end, out);
        if (here != VERDICT_NONE || start == text.size) return here;
        read += end - start;
    }
    return VERDICT_UNSURE;
}

verdict grok_match_quickly(grok_matcher *m, const str *texts, size_t line_count,
                           tagged_positions *out)
{
    automaton *a = automaton_for(m, PURPOSE_CAPTURE);
    verdict at_start = line_count ? automaton_capture_lines(a, texts, line_count, out)
                                  : automaton_capture(a, *texts, &(size_t){0}, out);
    return LIKELY(at_start == VERDICT_FOUND) ? at_start
                                             : match_further_on(m, *texts, at_start, out);
}

regex_outcome grok_match_plainly(grok_matcher *m, str text, tagged_positions *out)
{
    int count = m->pattern->tree.capture_count;
    if (!m->positions) {
        m->backtracker = regex_matcher_new(m->owner);
        m->slots = ARENA_ARRAY(m->owner, uint16_t, 2 * count);
        for (int tag = 0; tag < 2 * count; tag++) m->slots[tag] = (uint16_t)tag;
        m->positions = ARENA_ARRAY(m->owner, uint32_t, 2 * count);
    }
    regex_outcome outcome = regex_find(m->backtracker, m->pattern->regex, text);
    for (int i = 0; outcome == REGEX_FOUND && i < count; i++) {
        str group = {0};
        bool took_part = regex_group(m->backtracker, i + 1, &group);
        m->positions[2 * i] = !took_part  ? NO_POSITION
                              : text.size ? (uint32_t)(group.data - text.data)
                                          : 0;
        m->positions[2 * i + 1] = m->positions[2 * i] + (uint32_t)group.size;
    }
    *out = (tagged_positions){m->slots, m->positions};
    return outcome;
}

regex_outcome grok_match(grok_matcher *m, const str *texts, size_t line_count,
                         tagged_positions *out)
{
    verdict quick = grok_match_quickly(m, texts, line_count, out);
    if (UNLIKELY(quick == VERDICT_UNSURE)) return grok_match_plainly(m, *texts, out);
    return quick == VERDICT_FOUND ? REGEX_FOUND : REGEX_NOT_FOUND;
}

int grok_find_fault(grok_matcher *m, str text, size_t *reached_at)
{
    return automaton_explain(automaton_for(m, PURPOSE_EXPLAIN), text, reached_at);
}
