/* Loads the expressions, and tries them in order. */
#include "clean/grok/grok.h"

#include "clean/grok/fields.h"
#include "clean/grok/matcher.h"

typedef struct entry {
    grok_pattern pattern;
    const grok_fields *fields;
    const char *no_match; /* how the message for that begins */
} entry;

struct grok {
    entry *entries;
    int count;
};

static void warn_of_empty_alternative(setup *s, place at, const grok_node *root)
{
    root = grok_unwrap(root);
    for (int i = 0; root->kind == GROK_CHOICE && i < root->count; i++)
        if (grok_is_optional(root->children[i]))
            setup_warn(s, at,
                       "one side of a | can match empty text, so every text matches; write \\| for "
                       "the character");
}

grok *grok_load(setup *s, grok_options names)
{
    grok_library library = grok_library_load(s, names.files, names.patterns);
    const config_node *sources = setup_one_or_more(s, names.entry, true);
    bool keeps_empty = setup_bool(s, "keep_empty_captures", false);
    grok *g = ARENA_NEW(s->arena, grok, 1);
    g->entries = ARENA_NEW(s->arena, entry, sources->count);
    FOR_EACH_ITEM (item, sources) {
        entry *e = &g->entries[g->count++];
        bool is_name = grok_name_size(item->text) == item->text.size;
        str source =
            is_name ? str_of(arena_printf(s->arena, "%%{%s}", item->text.data)) : item->text;
        weir_error err;
        if (!item->text.size) {
            setup_refuse(s, item->at, "%s is empty", names.entry);
        } else if (grok_pattern_compile(s->arena, &library, source, item->at, &e->pattern, &err) !=
                   WEIR_OK) {
            setup_refuse(s, (place){err.line, err.column}, "%s", err.message);
        } else {
            warn_of_empty_alternative(s, item->at, e->pattern.tree.root);
            e->fields = grok_fields_plan(s, item->at, &e->pattern.tree, keeps_empty);
        }
        const char *name =
            is_name ? item->text.data : arena_printf(s->arena, "pattern %d", g->count);
        e->no_match = sources->count == 1
                          ? "no match"
                          : arena_printf(s->arena, "no match; the closest is %s", name);
    }
    return g;
}

static grok_matcher *matchers_of(const grok *g, grok_local *own, record *r)
{
    if (UNLIKELY(!own->matchers)) {
        own->matchers = ARENA_ARRAY(r->owner, grok_matcher, g->count);
        for (int i = 0; i < g->count; i++)
            own->matchers[i] = (grok_matcher){&g->entries[i].pattern, .owner = r->owner};
    }
    return own->matchers;
}

weir_outcome grok_stage(const grok *g, grok_local *own, record *r, const subject *in)
{
    grok_matcher *matchers = matchers_of(g, own, r);
    for (int i = 0; i < g->count; i++) {
        tagged_positions tags;
        regex_outcome outcome = grok_match(&matchers[i], in, &tags);
        if (LIKELY(outcome == REGEX_FOUND))
            return grok_fields_stage(g->entries[i].fields, r, *in->texts, tags);
        if (outcome == REGEX_GAVE_UP) return record_fail_work_limit(r);
    }
    return WEIR_RECORD_DROPPED;
}

regex_outcome grok_test(const grok *g, grok_local *own, record *r, str text)
{
    grok_matcher *matchers = matchers_of(g, own, r);
    regex_outcome outcome = REGEX_NOT_FOUND;
    for (int i = 0; i < g->count && outcome == REGEX_NOT_FOUND; i++)
        outcome = grok_match(&matchers[i], SUBJECT_OF(text), &(tagged_positions){0});
    return outcome;
}

weir_outcome grok_fail_unmatched(const grok *g, grok_local *own, record *r, const subject *in)
{
    const entry *closest = g->entries;
    int part = 0;
    size_t furthest = 0;
    for (int i = 0; i < g->count; i++) {
        size_t reached_at;
        int found = grok_find_fault(&own->matchers[i], in, &reached_at);
        if (!found || (part && reached_at <= furthest)) continue;
        closest = &g->entries[i];
        part = found;
        furthest = reached_at;
    }
    r->text.size = 0;
    buffer_append_str(&r->text, part ? str_of(closest->no_match) : STR("no match"));
    if (part) {
        buffer_append_str(&r->text, STR(": "));
        grok_write_fault(&closest->pattern.parts, part, *in->texts, furthest, &r->text);
    }
    r->failure = (str){arena_cstring(&r->scratch, buffer_str(&r->text)), r->text.size};
    return WEIR_RECORD_FAILED;
}
