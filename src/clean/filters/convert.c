/* The convert filter changes the types of fields. */
#include "clean/conversion.h"
#include "clean/setup.h"

/* The state is an array of these, which ends in NO_KEY. */
typedef struct target {
    weir_key field;
    conversion to;
} target;

static void *init(setup *s)
{
    const config_node *fields = setup_map(s, "fields");
    target *targets = ARENA_NEW(s->arena, target, fields->count + 1), *next = targets;
    FOR_EACH_ITEM (item, fields) {
        bool is_integer = str_equal(item->text, STR("integer")); /* as Logstash spells it */
        conversion to =
            is_integer ? TO_INTEGER : conversion_at(setup_choice(s, item, CONVERSION_NAMES));
        *next++ = (target){key_of(s->keys, item->key->text), to};
    }
    return targets;
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    (void)local;
    for (const target *t = state; t->field; t++) {
        weir_member *m = record_find(r, t->field);
        if (m && !json_is_absent(m->value) &&
            conversion_apply(t->to, r, t->field, &m->value) != WEIR_RECORD_OK)
            return WEIR_RECORD_FAILED;
    }
    return WEIR_RECORD_OK;
}

const weir_plugin CONVERT_FILTER = {BUILT_IN("convert", "fields"), init, .filter = filter};
