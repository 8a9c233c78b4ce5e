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

static bool is_rare_character(const char_set *set)
{
    for (const char *rare = "[]{}()<>\"'|=#@;!?*~^$&%`\\\t"; *rare && !set->wide; rare++)
        if (set->ascii == (uint128)1 << *rare) return true;
    return false;
}

/* What any match of the node ends with, from a rare character on; or NULL. A search for that skips
 * most of a text, where one for a word or a number must look at every byte. */
static grok_node *tail_of(arena *a, grok_node *node)
{
    if (node->kind == GROK_SET) return is_rare_character(&node->set) ? node : NULL;
    if (node->kind == GROK_GROUP || node->kind == GROK_ATOMIC) return tail_of(a, node->children[0]);
    if (node->kind != GROK_SEQUENCE && node->kind != GROK_CHOICE) return NULL;
    grok_node *made = ARENA_NEW(a, grok_node, 1);
    made->kind = node->kind;
    for (int i = 0; i < node->count; i++) {
        grok_node *next = node->kind == GROK_SEQUENCE && made->count
                              ? node->children[i]
                              : tail_of(a, node->children[i]);
        if (!next && node->kind == GROK_CHOICE) return NULL;
        if (next) ARENA_PUSH(a, made->children, made->count, next);
    }
    return made->count ? made : NULL;
}

weir_status grok_pattern_compile(arena *a, const grok_library *library, str source, place at,
                                 grok_pattern *out, weir_error *err)
{
    TRY(grok_parse(a, library, source, at, &out->tree, err));
    if (out->tree.capture_count > MAX_CAPTURES)
        return refuse(err, at, "the pattern has over %d captures", MAX_CAPTURES);
    out->parts = grok_find_parts(a, &out->tree);
    out->tail = (grok_tree){.root = tail_of(a, out->tree.root)};
    out->may_run_away = may_run_away(out->tree.root);
    weir_error cause;
    if (grok_compile_regex(a, &out->tree, &out->regex, &cause) != WEIR_OK)
        return refuse(err, at, "the pattern does not compile: %s", cause.message);
    return WEIR_OK;
}

static automaton *automaton_for(const grok_matcher *m, const grok_tree *tree,
                                program_purpose purpose)
{
    program *p = program_compile(m->owner, tree, purpose);
    if (p) p->part_ranks = m->pattern->parts.ranks;
    return automaton_new(m->owner, p);
}

static verdict search(grok_matcher *m, const subject *in, size_t *earliest)
{
    if (m->pattern->tail.root) {
        if (!m->tail_search) m->tail_search = automaton_for(m, &m->pattern->tail, PURPOSE_SEARCH);
        if (automaton_search(m->tail_search, in, earliest) == VERDICT_NONE) return VERDICT_NONE;
    }
    if (!m->search) m->search = automaton_for(m, &m->pattern->tree, PURPOSE_SEARCH);
    return automaton_search(m->search, in, earliest);
}

static verdict match_further_on(grok_matcher *m, const subject *in, verdict at_start,
                                tagged_positions *out)
{
    str text = *in->texts;
    size_t start;
    if (m->pattern->may_run_away) return VERDICT_UNSURE;
    verdict anywhere = search(m, in, &start);
    if (anywhere != VERDICT_FOUND) return anywhere;
    if (at_start == VERDICT_UNSURE) return at_start;
    for (size_t read = 0; read <= MOST_PASSES * text.size;
         start += utf8_char_size(text.data[start])) {
        size_t end = start;
        verdict here = automaton_capture_at(m->capture, text, &end, out);
        if (here != VERDICT_NONE || start == text.size) return here;
        read += end - start;
    }
    return VERDICT_UNSURE;
}

verdict grok_match_quickly(grok_matcher *m, const subject *in, tagged_positions *out)
{
    if (UNLIKELY(!m->capture)) m->capture = automaton_for(m, &m->pattern->tree, PURPOSE_CAPTURE);
    verdict at_start = automaton_capture(m->capture, in, out);
    return LIKELY(at_start == VERDICT_FOUND) ? at_start : match_further_on(m, in, at_start, out);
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

regex_outcome grok_match(grok_matcher *m, const subject *in, tagged_positions *out)
{
    verdict quick = grok_match_quickly(m, in, out);
    if (UNLIKELY(quick == VERDICT_UNSURE)) return grok_match_plainly(m, *in->texts, out);
    return quick == VERDICT_FOUND ? REGEX_FOUND : REGEX_NOT_FOUND;
}

int grok_find_fault(grok_matcher *m, const subject *in, size_t *reached_at)
{
    if (!m->explain) m->explain = automaton_for(m, &m->pattern->tree, PURPOSE_EXPLAIN);
    return automaton_explain(m->explain, in, reached_at);
}
