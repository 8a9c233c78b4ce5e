/* The filters that rewrite text: trim, case and replaceall. */
#include "base/utf8.h"
#include "clean/setup.h"

/* ---- trim ---- */

static weir_outcome trim_filter(const void *state, void *local, record *r)
{
    (void)local;
    const key_list *fields = state;
    for (int i = 0; i < fields->count; i++) {
        weir_member *m = record_find(r, fields->keys[i]);
        if (m && m->value.kind == WEIR_JSON_STRING)
            m->value = json_of_string(str_trim(json_str(m->value)));
    }
    return WEIR_RECORD_OK;
}

const weir_plugin TRIM_FILTER = {BUILT_IN("trim", "fields"), setup_only_fields,
                                 .filter = trim_filter};

/* ---- case ---- */

typedef struct casing {
    key_list fields;
    str (*change)(arena *a, str text);
} casing;

static void *case_init(setup *s)
{
    bool is_upper =
        setup_choice(s, setup_required(s, "to", CONFIG_SCALAR), PARAMS("lower", "upper"));
    casing made = {setup_fields(s, "fields"), is_upper ? utf8_upper : utf8_lower};
    return arena_copy(s->arena, &made, sizeof made);
}

static weir_outcome case_filter(const void *state, void *local, record *r)
{
    (void)local;
    const casing *c = state;
    for (int i = 0; i < c->fields.count; i++) {
        weir_member *m = record_find(r, c->fields.keys[i]);
        if (m && m->value.kind == WEIR_JSON_STRING)
            m->value = json_of_string(c->change(&r->scratch, json_str(m->value)));
    }
    return WEIR_RECORD_OK;
}

const weir_plugin CASE_FILTER = {BUILT_IN("case", "fields", "to"), case_init,
                                 .filter = case_filter};

/* ---- replaceall ---- */

typedef struct replacing {
    weir_key field;
    const regex *regex;
    const regex_replacement *replacement;
} replacing;

static void *replaceall_init(setup *s)
{
    replacing *made = ARENA_NEW(s->arena, replacing, 1);
    made->field = setup_field(s, "field");
    made->regex = setup_regex(s, setup_required(s, "regex", CONFIG_SCALAR));
    const config_node *repl = setup_required(s, "repl", CONFIG_SCALAR);
    weir_error err;
    if (made->regex && repl &&
        regex_replacement_compile(s->arena, made->regex, repl->text, &made->replacement, &err) !=
            WEIR_OK)
        setup_refuse(s, repl->at, "in repl, %s", err.message);
    return made;
}

static weir_outcome replaceall_filter(const void *state, void *local, record *r)
{
    (void)local;
    const replacing *how = state;
    str text;
    weir_outcome outcome;
    if (!record_text(r, how->field, &text, &outcome)) return outcome;
    r->text.size = 0;
    if (!regex_replace_all(record_matcher(r), how->regex, text, how->replacement,
                           JSON_MAX_TEXT_BYTES, &r->text))
        return r->text.size > JSON_MAX_TEXT_BYTES ? record_fail_too_long(r)
                                                  : record_fail_work_limit(r);
    record_set(r, how->field, json_of_string(arena_str(&r->scratch, buffer_str(&r->text))));
    return WEIR_RECORD_OK;
}

const weir_plugin REPLACEALL_FILTER = {BUILT_IN("replaceall", "field", "regex", "repl"),
                                       replaceall_init, .filter = replaceall_filter};
