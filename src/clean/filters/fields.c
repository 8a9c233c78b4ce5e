/* The filters that choose and name fields: rename, remove, keep, underline and add. */
#include "clean/setup.h"

/* ---- rename ---- */

typedef struct renaming {
    key_list from, to;
} renaming;

static void *rename_init(setup *s)
{
    const config_node *fields = setup_map(s, "fields");
    renaming *made = ARENA_NEW(s->arena, renaming, 1);
    FOR_EACH_ITEM (item, fields) {
        if (!setup_is_scalar(s, item)) continue;
        if (item->is_plain && !item->text.size)
            setup_refuse(s, item->key->at, "'%s' has no new name", item->key->text.data);
        ARENA_PUSH(s->arena, made->from.keys, made->from.count, key_of(s->keys, item->key->text));
        ARENA_PUSH(s->arena, made->to.keys, made->to.count, key_of(s->keys, item->text));
    }
    return made;
}

/* Every source leaves before any arrives, so that names can be swapped. */
static weir_outcome rename_filter(const void *state, void *local, record *r)
{
    (void)local;
    const renaming *names = state;
    int count = names->from.count;
    weir_member **moved = ARENA_ARRAY(&r->scratch, weir_member *, count);
    for (int i = 0; i < count; i++) {
        moved[i] = record_find(r, names->from.keys[i]);
        if (moved[i]) moved[i]->key = NO_KEY;
    }
    for (int i = 0; i < count; i++)
        if (moved[i]) record_rename(r, (uint32_t)(moved[i] - r->fields), names->to.keys[i]);
    return WEIR_RECORD_OK;
}

const weir_plugin RENAME_FILTER = {BUILT_IN("rename", "fields"), rename_init,
                                   .filter = rename_filter};

/* ---- remove and keep ---- */

static weir_outcome remove_filter(const void *state, void *local, record *r)
{
    (void)local;
    const key_list *fields = state;
    for (int i = 0; i < fields->count; i++) record_remove(r, fields->keys[i]);
    return WEIR_RECORD_OK;
}

const weir_plugin REMOVE_FILTER = {BUILT_IN("remove", "fields"), setup_only_fields,
                                   .filter = remove_filter};

static void *keep_init(setup *s)
{
    key_set kept = setup_key_set(s, setup_fields(s, "fields"));
    return arena_copy(s->arena, &kept, sizeof kept);
}

static weir_outcome keep_filter(const void *state, void *local, record *r)
{
    (void)local;
    const key_set kept = *(const key_set *)state;
    uint32_t gaps = 0;
    for (weir_member *m = r->fields, *end = m + r->count; m < end; m++) {
        if (key_set_has(kept, m->key)) continue;
        m->key = NO_KEY;
        gaps++;
    }
    r->gaps = gaps;
    return WEIR_RECORD_OK;
}

const weir_plugin KEEP_FILTER = {BUILT_IN("keep", "fields"), keep_init, .filter = keep_filter};

/* ---- underline ---- */

typedef struct underlining {
    key_set fields;
    bool takes_all;
} underlining;

static void *underline_init(setup *s)
{
    underlining *made = ARENA_NEW(s->arena, underlining, 1);
    made->fields = setup_key_set(s, setup_fields(s, "fields"));
    made->takes_all = key_set_has(made->fields, key_of(s->keys, STR("*")));
    return made;
}

static weir_key find_underlined(record *r, weir_key key)
{
    str name = key_name(&r->keys, key);
    char *start = arena_bytes(&r->scratch, 2 * name.size), *end = start;
    for (size_t i = 0; i < name.size; i++) {
        bool is_capital = name.data[i] >= 'A' && name.data[i] <= 'Z';
        if (is_capital && i) *end++ = '_';
        *end++ = (char)(is_capital ? name.data[i] | 0x20 : name.data[i]);
    }
    weir_key underlined = key_of(&r->keys, (str){start, (size_t)(end - start)});
    return r->keys.entries[key].underlined = underlined;
}

static weir_outcome underline_filter(const void *state, void *local, record *r)
{
    (void)local;
    const underlining u = *(const underlining *)state;
    weir_member *fields = r->fields;
    for (uint32_t slot = 0, count = r->count; slot < count; slot++) {
        weir_key key = fields[slot].key, underlined = r->keys.entries[key].underlined;
        if (underlined == key || !(u.takes_all || key_set_has(u.fields, key))) continue;
        if (UNLIKELY(!underlined)) underlined = find_underlined(r, key);
        if (underlined != key) record_rename(r, slot, underlined);
    }
    return WEIR_RECORD_OK;
}

const weir_plugin UNDERLINE_FILTER = {BUILT_IN("underline", "fields"), underline_init,
                                      .filter = underline_filter};

/* ---- add ---- */

typedef struct addition {
    weir_json fields;
    bool preserves_existing;
} addition;

static void *add_init(setup *s)
{
    addition made = {setup_value(s, setup_map(s, "fields")),
                     setup_bool(s, "preserve_existing", false)};
    return arena_copy(s->arena, &made, sizeof made);
}

static weir_outcome add_filter(const void *state, void *local, record *r)
{
    (void)local;
    const addition *added = state;
    for (const weir_member *m = added->fields.members, *end = m + added->fields.size; m < end; m++)
        if (!added->preserves_existing || !record_find(r, m->key)) record_set(r, m->key, m->value);
    return WEIR_RECORD_OK;
}

const weir_plugin ADD_FILTER = {BUILT_IN("add", "fields", "preserve_existing"), add_init,
                                .filter = add_filter};
