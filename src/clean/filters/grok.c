/* The grok decoder and the grok filter. */
#include "clean/grok/grok.h"

#include "clean/filters/extractor.h"

static void *decoder_init(setup *s)
{
    return grok_load(s, (grok_options){"grok_entry", "grok_patterns", "grok_patterns_file"});
}

static weir_outcome decode(const void *state, void *local, const char *text, size_t size, record *r)
{
    (void)text, (void)size;
    weir_outcome outcome = grok_stage(state, local, r, &r->input);
    if (UNLIKELY(outcome == WEIR_RECORD_DROPPED))
        return grok_fail_unmatched(state, local, r, &r->input);
    if (LIKELY(outcome == WEIR_RECORD_OK)) record_replace(r);
    return outcome;
}

const weir_plugin GROK_DECODER = {
    BUILT_IN("grok", "grok_entry", "grok_patterns", "grok_patterns_file", "keep_empty_captures"),
    decoder_init, .decode = decode, .local_bytes = sizeof(grok_local)};

typedef struct grokking {
    extractor extractor;
    const grok *grok;
    bool must_match;
} grokking;

static void *filter_init(setup *s)
{
    grokking made = {
        extractor_load(s), grok_load(s, (grok_options){"entry", "patterns", "patterns_file"}),
        setup_choice(s, setup_optional(s, "on_no_match", CONFIG_SCALAR), PARAMS("keep", "fail"))};
    made.must_match |= made.extractor.discards_existing;
    return arena_copy(s->arena, &made, sizeof made);
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    const grokking *how = state;
    str text;
    weir_outcome outcome;
    if (!extractor_text(&how->extractor, r, &text, &outcome)) return outcome;
    outcome = grok_stage(how->grok, local, r, SUBJECT_OF(text));
    if (outcome == WEIR_RECORD_DROPPED)
        return how->must_match ? grok_fail_unmatched(how->grok, local, r, SUBJECT_OF(text))
                               : WEIR_RECORD_OK;
    return outcome == WEIR_RECORD_OK ? extractor_merge(&how->extractor, r) : outcome;
}

const weir_plugin GROK_FILTER = {BUILT_IN("grok", EXTRACTOR_PARAMS, "entry", "patterns",
                                          "patterns_file", "keep_empty_captures", "on_no_match"),
                                 filter_init, .filter = filter, .local_bytes = sizeof(grok_local)};
