/* A decoder plugin: cuts a line into named columns.
 *
 *   cc -shared -fPIC -I ../../include -o columns.so columns.c */
#include <string.h>

#include <weir_plugin.h>

typedef struct columns {
    char separator;
    size_t count;
    weir_key *keys;
} columns;

static void *init(weir_setup *setup)
{
    const char *separator = weir_setup_text(setup, "separator", "\t");
    if (strlen(separator) != 1) weir_setup_refuse(setup, "separator must be one ASCII character");

    weir_json names = weir_setup_param(setup, "names");
    if (names.kind != WEIR_JSON_ARRAY) {
        weir_setup_refuse(setup, "names must be a list");
        return NULL;
    }
    columns *c = weir_setup_alloc(setup, sizeof *c);
    *c = (columns){*separator, names.size, weir_setup_alloc(setup, names.size * sizeof(weir_key))};
    for (size_t i = 0; i < c->count; i++) {
        if (names.items[i].kind == WEIR_JSON_STRING)
            c->keys[i] = weir_setup_key(setup, names.items[i].text);
        else
            weir_setup_refuse(setup, "each name must be text");
    }
    return c;
}

static weir_outcome decode(const void *state, void *local, const char *text, size_t size_bytes,
                           weir_record *record)
{
    (void)local;
    const columns *c = state;
    const char *end = text + size_bytes;
    for (size_t i = 0; i < c->count; i++) {
        const char *cut = memchr(text, c->separator, (size_t)(end - text));
        if ((cut == NULL) != (i + 1 == c->count))
            return weir_record_fail(record, "the line does not have %zu columns", c->count);
        weir_json value = {WEIR_JSON_STRING, (uint32_t)((cut ? cut : end) - text), {.text = text}};
        if (weir_record_set(record, c->keys[i], value) != WEIR_RECORD_OK) return WEIR_RECORD_FAILED;
        if (cut) text = cut + 1;
    }
    return WEIR_RECORD_OK;
}

static const weir_plugin COLUMNS = {
    .version = WEIR_PLUGIN_VERSION,
    .name = "columns",
    .params = (const char *const[]){"names", "separator", NULL},
    .init = init,
    .decode = decode,
};

const weir_plugin *const weir_plugins[] = {&COLUMNS, NULL};
