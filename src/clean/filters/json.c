/* The json decoder and the json filter. */
#include "clean/filters/extractor.h"
#include "clean/record_json.h"

static weir_outcome decode(const void *state, void *local, const char *text, size_t size, record *r)
{
    (void)state, (void)local;
    weir_outcome outcome = record_stage_json(r, NO_KEY, (str){text, size}, r->input.line_count);
    if (LIKELY(outcome == WEIR_RECORD_OK)) record_replace(r);
    return outcome;
}

const weir_plugin JSON_DECODER = {BUILT_IN("json", "type"), .decode = decode};

static void *init(setup *s)
{
    extractor made = extractor_load(s);
    return arena_copy(s->arena, &made, sizeof made);
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    (void)local;
    const extractor *e = state;
    weir_json v = record_get(r, e->field);
    if (v.kind == WEIR_JSON_OBJECT) {
        for (uint32_t i = 0; i < v.size; i++) record_stage(r, v.members[i].key, v.members[i].value);
        return extractor_merge(e, r);
    }
    str text;
    weir_outcome outcome;
    if (!extractor_text(e, r, &text, &outcome)) return outcome;
    if (record_stage_json(r, e->field, text, false) == WEIR_RECORD_OK) return extractor_merge(e, r);
    return weir_record_fail(r, "in %s, %s", key_name(&r->keys, e->field).data, r->failure.data);
}

const weir_plugin JSON_FILTER = {BUILT_IN("json", EXTRACTOR_PARAMS), init, .filter = filter};
