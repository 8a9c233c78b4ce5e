/* Reads pattern files. Nothing in a definition is looked at until an expression uses it. */
#include "clean/grok/library.h"

#include <ctype.h>

#include "base/suggest.h"

extern const str EMBEDDED_PATTERNS_TXT;

size_t grok_name_size(str text)
{
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || text.data[size] == '_'))
        size++;
    return size;
}

/* `text` is terminated. */
static void add_lines(grok_library *library, arena *a, const char *text, place at)
{
    while (*text) {
        str name = {text + strspn(text, " \t\r\n"), 0};
        name.size = strcspn(name.data, " \t\r\n");
        str source = {name.data + name.size + strspn(name.data + name.size, " \t"), 0};
        source.size = strcspn(source.data, "\r\n");
        text = source.data + source.size;
        if (name.size && name.data[0] != '#')
            ARENA_PUSH(a, library->definitions, library->count,
                       (grok_definition){name, source, at});
    }
}

grok_library grok_library_load(setup *s, const char *files_param, const char *map_param)
{
    grok_library library = {0};
    add_lines(&library, s->arena, EMBEDDED_PATTERNS_TXT.data, NO_PLACE);
    const config_node *files =
        files_param ? setup_one_or_more(s, files_param, false) : &CONFIG_EMPTY_MAP;
    str text;
    FOR_EACH_ITEM (file, files)
        if (setup_read_file(s, file, &text)) add_lines(&library, s->arena, text.data, file->at);
    const config_node *map = setup_optional(s, map_param, CONFIG_MAP);
    if (!map) return library;
    FOR_EACH_ITEM (item, map)
        if (setup_is_scalar(s, item))
            ARENA_PUSH(s->arena, library.definitions, library.count,
                       (grok_definition){item->key->text, item->text, item->at});
    return library;
}

const grok_definition *grok_library_find(const grok_library *library, arena *a, str name,
                                         weir_error *err)
{
    for (int i = library->count - 1; i >= 0; i--)
        if (str_equal(library->definitions[i].name, name)) return &library->definitions[i];
    suggestion nearest = {.wanted = arena_cstring(a, name)};
    for (int i = 0; i < library->count; i++)
        suggestion_offer(&nearest, arena_cstring(a, library->definitions[i].name));
    error_set(err, WEIR_INVALID, NO_PLACE, "no pattern is named %s", nearest.wanted);
    suggestion_append(&nearest, err);
    return NULL;
}
