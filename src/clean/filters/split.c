/* The split filter cuts text such as a=1,b=2 into pairs. */
#include "base/utf8.h"
#include "clean/filters/extractor.h"

typedef struct separator {
    str literal;
    const regex *regex; /* or NULL */
} separator;

typedef struct splitting {
    extractor extractor;
    separator delimiter, assigner;
} splitting;

static separator load_separator(setup *s, const char *name)
{
    const config_node *node = setup_required(s, name, CONFIG_SCALAR);
    if (!node) return (separator){0};
    bool is_plain = strcspn(node->text.data, "\\^$.|?*+()[]{}") == node->text.size;
    if (node->text.size && (is_plain || utf8_length(node->text) == 1))
        return (separator){node->text, NULL};
    const regex *re = setup_regex(s, node);
    if (re && regex_may_match_empty(re))
        setup_refuse(s, node->at,
                     "the %s can match empty text; write \\ before | or * to mean the character",
                     name);
    return (separator){.regex = re};
}

static void *init(setup *s)
{
    splitting made = {extractor_load(s), load_separator(s, "delimiter"),
                      load_separator(s, "assigner")};
    return arena_copy(s->arena, &made, sizeof made);
}

/* chunk_find, inlined for the usual separator of one byte. */
ALWAYS_INLINE size_t find_literal(str text, str literal, size_t from)
{
    if (UNLIKELY(literal.size > 1)) return chunk_find(text, literal, from);
    for (size_t at = from; at < text.size; at += CHUNK_BYTES) {
        chunk bytes = chunk_load(text.data + at, text.size - at);
        unsigned found = chunk_mask(bytes == (signed char)literal.data[0], text.size - at);
        if (found) return at + (size_t)__builtin_ctz(found);
    }
    return SIZE_MAX;
}

/* Finds the first separator from `from` on, which is 0 or the end of the last that `*m` found. */
ALWAYS_INLINE regex_outcome find(const separator *sep, record *r, regex_matcher **m, str text,
                                 size_t from, str *out)
{
    if (LIKELY(!sep->regex)) {
        size_t at = find_literal(text, sep->literal, from);
        if (at == SIZE_MAX) return REGEX_NOT_FOUND;
        *out = (str){text.data + at, sep->literal.size};
        return REGEX_FOUND;
    }
    if (!*m) *m = regex_matcher_new(r->owner);
    regex_outcome outcome = from ? regex_find_next(*m) : regex_find(*m, sep->regex, text);
    if (outcome == REGEX_FOUND) *out = regex_match(*m);
    return outcome;
}

typedef struct matchers {
    regex_matcher *delimiter, *assigner;
} matchers;

static weir_outcome stage_pair(const splitting *how, matchers *own, record *r, str piece)
{
    str cut = {0};
    regex_outcome found = find(&how->assigner, r, &own->assigner, piece, 0, &cut);
    if (found == REGEX_GAVE_UP) return record_fail_work_limit(r);
    if (found == REGEX_NOT_FOUND)
        return weir_record_fail(r, "in %s, the piece %s has no assigner",
                                key_name(&r->keys, how->extractor.field).data,
                                json_describe(&r->scratch, json_of_string(piece)));
    size_t name_size = (size_t)(cut.data - piece.data);
    weir_key previous = r->staged ? r->fields[r->count + r->staged - 1].key : how->extractor.field;
    weir_key key = key_after(&r->keys, previous, !r->staged, (str){piece.data, name_size});
    record_stage(r, key, json_of_string(str_slice(piece, name_size + cut.size, piece.size)));
    return WEIR_RECORD_OK;
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    const splitting *how = state;
    matchers *own = local;
    str text;
    weir_outcome outcome;
    if (!extractor_text(&how->extractor, r, &text, &outcome)) return outcome;
    for (size_t at = 0; at < text.size;) {
        str cut = {text.data + text.size, 0};
        if (find(&how->delimiter, r, &own->delimiter, text, at, &cut) == REGEX_GAVE_UP)
            return record_fail_work_limit(r);
        str piece = str_slice(text, at, (size_t)(cut.data - text.data));
        if (piece.size && stage_pair(how, own, r, piece) != WEIR_RECORD_OK)
            return WEIR_RECORD_FAILED;
        at += piece.size + cut.size;
    }
    return extractor_merge(&how->extractor, r);
}

const weir_plugin SPLIT_FILTER = {BUILT_IN("split", EXTRACTOR_PARAMS, "delimiter", "assigner"),
                                  init, .filter = filter, .local_bytes = sizeof(matchers)};
