/* A filter plugin: hides all but the last digits of a field.
 *
 *   cc -shared -fPIC -I ../../include -o mask.so mask.c */
#include <weir_plugin.h>

typedef struct mask {
    weir_key field;
    int64_t shown;
} mask;

static void *init(weir_setup *setup)
{
    weir_json shown = weir_json_number(weir_setup_param(setup, "show"));
    if (shown.kind != WEIR_JSON_INTEGER)
        weir_setup_refuse(setup, "show must be a number of digits");
    mask *m = weir_setup_alloc(setup, sizeof *m);
    *m = (mask){weir_setup_key(setup, weir_setup_text(setup, "field", NULL)), shown.integer};
    return m;
}

static weir_outcome filter(const void *state, void *local, weir_record *record)
{
    (void)local;
    const mask *m = state;
    weir_json value = weir_record_get(record, m->field);
    if (value.kind == WEIR_JSON_MISSING) return WEIR_RECORD_OK;
    if (value.kind != WEIR_JSON_STRING) return weir_record_fail(record, "the field is not text");

    char *masked = weir_record_alloc(record, value.size);
    int64_t digits = 0;
    for (uint32_t i = value.size; i-- > 0;) {
        masked[i] = value.text[i];
        if (masked[i] >= '0' && masked[i] <= '9' && ++digits > m->shown) masked[i] = '*';
    }
    value.text = masked;
    return weir_record_set(record, m->field, value);
}

static const weir_plugin MASK = {
    .version = WEIR_PLUGIN_VERSION,
    .name = "mask",
    .params = (const char *const[]){"field", "show", NULL},
    .init = init,
    .filter = filter,
};

const weir_plugin *const weir_plugins[] = {&MASK, NULL};
