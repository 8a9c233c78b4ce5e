/* Fields form a tree, in which [a][b] is a child of a. They come out in the order of their first
 * captures. */
#include "clean/grok/fields.h"

#define NO_PARENT (-1)

typedef struct grok_field {
    weir_key key;
    int parent;
    int capture_count;         /* 0 for an object */
    const grok_capture *typed; /* its last capture that has a type, or NULL */
} grok_field;

struct grok_fields {
    const grok_capture *captures;
    int *owners; /* the field of each capture */
    int capture_count;
    grok_field *fields;
    int field_count;
    bool keeps_empty;
    bool is_plain; /* capture i is all of field i */
};

/* ---- Planning ---- */

static int find_field(setup *s, grok_fields *plan, int parent, str name)
{
    weir_key key = key_of(s->keys, name);
    for (int i = 0; i < plan->field_count; i++)
        if (plan->fields[i].key == key && plan->fields[i].parent == parent) return i;
    ARENA_PUSH(s->arena, plan->fields, plan->field_count, (grok_field){key, parent, 0, NULL});
    return plan->field_count - 1;
}

/* Takes a, [a], [a][b] and a[b]. Returns NO_PARENT if the brackets are otherwise. */
static int find_path(setup *s, grok_fields *plan, const char *path)
{
    int field = NO_PARENT;
    for (int depth = 0; *path; depth++) {
        bool is_bracketed = *path == '[';
        str name = {path + is_bracketed, strcspn(path + is_bracketed, "[]")};
        if (!name.size || (is_bracketed ? name.data[name.size] != ']' : depth > 0) || depth > 100)
            return NO_PARENT;
        field = find_field(s, plan, field, name);
        path = name.data + name.size + is_bracketed;
    }
    return field;
}

const grok_fields *grok_fields_plan(setup *s, place at, const grok_tree *tree, bool keeps_empty)
{
    grok_fields *plan = ARENA_NEW(s->arena, grok_fields, 1);
    *plan =
        (grok_fields){tree->captures, ARENA_ARRAY(s->arena, int, tree->capture_count),
                      tree->capture_count, .keeps_empty = keeps_empty, .is_plain = !keeps_empty};
    for (int i = 0; i < tree->capture_count; i++) {
        const char *name = arena_cstring(s->arena, tree->captures[i].name);
        int owner = plan->owners[i] = find_path(s, plan, name);
        plan->is_plain &= owner == i;
        if (owner == NO_PARENT) {
            setup_refuse(s, at, "the field %s has stray brackets; a nested one is written [a][b]",
                         name);
            continue;
        }
        plan->fields[owner].capture_count++;
        if (tree->captures[i].is_typed) plan->fields[owner].typed = &tree->captures[i];
    }
    for (int i = 0; i < plan->field_count; i++) {
        int parent = plan->fields[i].parent;
        if (parent != NO_PARENT && plan->fields[parent].capture_count)
            setup_refuse(s, at, "%s is both a value and the parent of %s",
                         key_name(s->keys, plan->fields[parent].key).data,
                         key_name(s->keys, plan->fields[i].key).data);
    }
    return plan;
}

/* ---- Staging ---- */

typedef struct found_field {
    bool is_listed;
    uint32_t count;
    weir_json first, *values;
} found_field;

typedef struct gathering {
    const grok_fields *plan;
    record *record;
    found_field *found; /* by field */
    int *order, count;
} gathering;

static void list_field(gathering *g, int field)
{
    for (; field != NO_PARENT && !g->found[field].is_listed;
         field = g->plan->fields[field].parent) {
        g->found[field].is_listed = true;
        g->order[g->count++] = field;
    }
}

static void add_value(gathering *g, int field, weir_json v)
{
    found_field *found = &g->found[field];
    list_field(g, field);
    if (!found->count++) {
        found->first = v;
        return;
    }
    if (!found->values) {
        found->values =
            ARENA_ARRAY(&g->record->scratch, weir_json, g->plan->fields[field].capture_count);
        found->values[0] = found->first;
    }
    found->values[found->count - 1] = v;
}

static void stage_children(const gathering *g, int parent)
{
    record *r = g->record;
    for (const int *index = g->order; index < g->order + g->count; index++) {
        const grok_field *field = &g->plan->fields[*index];
        const found_field *found = &g->found[*index];
        if (field->parent != parent) continue;
        weir_json v = found->values  ? json_of_array(found->values, found->count)
                      : found->count ? found->first
                                     : JSON_NULL;
        if (!field->capture_count) {
            uint32_t from = r->staged;
            stage_children(g, *index);
            v = record_take_object(r, from);
        }
        record_stage(r, field->key, v);
    }
}

static weir_outcome stage_any(const grok_fields *plan, record *r, str text, tagged_positions tags)
{
    gathering g = {plan, r, ARENA_NEW(&r->scratch, found_field, plan->field_count),
                   ARENA_ARRAY(&r->scratch, int, plan->field_count), 0};
    for (int i = 0; i < plan->capture_count; i++) {
        uint32_t start = tags.positions[tags.slots[2 * i]],
                 end = tags.positions[tags.slots[2 * i + 1]];
        const grok_capture *capture = &plan->captures[i];
        int field = plan->owners[i];
        if (plan->keeps_empty) list_field(&g, field);
        if (start == NO_POSITION || (start == end && !plan->keeps_empty)) continue;
        weir_json v = capture->is_typed && start == end
                          ? JSON_NULL
                          : json_of_string(str_slice(text, start, end));
        if (capture->is_typed && start != end &&
            conversion_apply(capture->to, r, plan->fields[field].key, &v) != WEIR_RECORD_OK)
            return WEIR_RECORD_FAILED;
        add_value(&g, field, v);
    }
    stage_children(&g, NO_PARENT);
    return WEIR_RECORD_OK;
}

weir_outcome grok_fields_stage(const grok_fields *plan, record *r, str text, tagged_positions tags)
{
    if (!plan->is_plain || !plan->capture_count) return stage_any(plan, r, text, tags);
    weir_member *next = record_stage_room(r, (uint32_t)plan->capture_count), *first = next;
    const uint16_t *slots = tags.slots;
    for (const grok_field *field = plan->fields, *last = field + plan->capture_count; field != last;
         field++, slots += 2) {
        uint32_t start = tags.positions[slots[0]], size = tags.positions[slots[1]] - start;
        if (!size) continue;
        next->key = field->key;
        next->value.kind = WEIR_JSON_STRING;
        next->value.size = size;
        next->value.text = text.data + start;
        if (UNLIKELY(field->typed) &&
            conversion_apply(field->typed->to, r, field->key, &next->value) != WEIR_RECORD_OK)
            return WEIR_RECORD_FAILED;
        next++;
    }
    r->staged += (uint32_t)(next - first);
    return WEIR_RECORD_OK;
}
