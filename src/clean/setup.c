/* Reads parameters, and says what is wrong with them. */
#include "clean/setup.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/suggest.h"
#include "data/text_parse.h"
#include "glue/utf8.h"

static void report(setup *s, weir_status code, place at, const char *format, va_list args)
{
    weir_error err;
    char message[sizeof err.message];
    vsnprintf(message, sizeof message, format, args);
    error_set(&err, code, at, "%s%s%s", s->stage ? s->stage : "", s->stage ? ": " : "", message);
    diagnostics_add(s->found, &err);
}

void setup_refuse(setup *s, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(s, WEIR_INVALID, at, format, args);
    va_end(args);
}

void setup_warn(setup *s, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(s, WEIR_OK, at, format, args);
    va_end(args);
}

void weir_setup_refuse(weir_setup *s, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(s, WEIR_INVALID, s->at, format, args);
    va_end(args);
}

void setup_refuse_unknown(setup *s, const config_node *node, const char *what,
                          const char *const *known)
{
    suggestion nearest = {.wanted = node->text.data};
    for (int i = 0; known[i]; i++) suggestion_offer(&nearest, known[i]);
    weir_error err;
    error_set(&err, WEIR_INVALID, node->at, "unknown %s '%s'", what, node->text.data);
    suggestion_append(&nearest, &err);
    for (int i = 0; !nearest.best && known[i]; i++)
        error_append(&err, "%s%s", i ? ", " : "; there are ", known[i]);
    setup_refuse(s, node->at, "%s", err.message);
}

void setup_check_keys(setup *s, const config_node *map, const char *const *known,
                      const char *const *more)
{
    FOR_EACH_ITEM (item, map)
        if (config_index_in(known, item->key->text) < 0 &&
            config_index_in(more, item->key->text) < 0)
            setup_refuse_unknown(s, item->key, map == s->params && s->stage ? "parameter" : "key",
                                 known);
}

static bool has_kind(setup *s, const config_node *node, config_kind kind)
{
    static const char *const NAMES[] = {"text", "a list", "a map"};
    if (node->kind == kind) return true;
    setup_refuse(s, node->at, "%s must be %s, not %s%s", node->key ? node->key->text.data : "this",
                 NAMES[kind], NAMES[node->kind],
                 kind == CONFIG_SCALAR ? "; put it in quotes"
                 : kind == CONFIG_LIST ? "; write one as [a, b]"
                                       : "");
    return false;
}

bool setup_is_scalar(setup *s, const config_node *node)
{
    return has_kind(s, node, CONFIG_SCALAR);
}

static const config_node *find(setup *s, const char *name, config_kind kind, bool is_required)
{
    const config_node *node = config_find(s->params, name);
    if (node && kind != CONFIG_SCALAR && config_is_null(node)) node = NULL;
    if (!node && is_required) setup_refuse(s, s->at, "'%s' is missing", name);
    return node;
}

const config_node *setup_optional(setup *s, const char *name, config_kind kind)
{
    const config_node *node = find(s, name, kind, false);
    return node && has_kind(s, node, kind) ? node : NULL;
}

const config_node *setup_required(setup *s, const char *name, config_kind kind)
{
    return find(s, name, kind, true) ? setup_optional(s, name, kind) : NULL;
}

const config_node *setup_map(setup *s, const char *name)
{
    const config_node *map = setup_required(s, name, CONFIG_MAP);
    return map ? map : &CONFIG_EMPTY_MAP;
}

static const config_node *texts_in(setup *s, const config_node *node, bool may_be_one)
{
    config_node *list = ARENA_NEW(s->arena, config_node, 1);
    *list = (config_node){CONFIG_LIST, node ? node->at : s->at, .items = list};
    if (node && node->kind == CONFIG_SCALAR && may_be_one) {
        ARENA_PUSH(s->arena, list->items, list->count, *node);
    } else if (node && has_kind(s, node, CONFIG_LIST)) {
        FOR_EACH_ITEM (item, node)
            if (setup_is_scalar(s, item)) ARENA_PUSH(s->arena, list->items, list->count, *item);
    }
    return list;
}

const config_node *setup_texts(setup *s, const char *name, bool is_required)
{
    return texts_in(s, find(s, name, CONFIG_LIST, is_required), false);
}

const config_node *setup_one_or_more(setup *s, const char *name, bool is_required)
{
    const config_node *node = find(s, name, CONFIG_LIST, is_required);
    if (node && node->kind == CONFIG_LIST && !node->count && is_required)
        setup_refuse(s, node->at, "%s is an empty list", name);
    return texts_in(s, node, true);
}

bool setup_bool(setup *s, const char *name, bool fallback)
{
    static const char *const SPELLINGS[] = {"false", "true", "no", "yes", "off", "on"};
    const config_node *node = setup_optional(s, name, CONFIG_SCALAR);
    if (!node) return fallback;
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (str_equal_nocase(node->text, str_of(SPELLINGS[i]))) return i % 2;
    setup_refuse(s, node->at, "%s must be true or false", name);
    return fallback;
}

int64_t setup_integer(setup *s, const char *name, int64_t least, int64_t most, int64_t fallback)
{
    const config_node *node = setup_optional(s, name, CONFIG_SCALAR);
    int64_t number;
    if (!node) return fallback;
    if (text_parse_int(node->text, &number) && number >= least && number <= most) return number;
    setup_refuse(s, node->at, "%s must be a whole number from %lld to %lld", name, (long long)least,
                 (long long)most);
    return fallback;
}

int setup_choice(setup *s, const config_node *node, const char *const *choices)
{
    if (!node || !setup_is_scalar(s, node)) return 0;
    int index = config_index_in(choices, node->text);
    if (index < 0) setup_refuse_unknown(s, node, "value", choices);
    return MAX(index, 0);
}

weir_key setup_field(setup *s, const char *name)
{
    const config_node *node = setup_required(s, name, CONFIG_SCALAR);
    return key_of(s->keys, node ? node->text : STR(""));
}

weir_key setup_new_field(setup *s)
{
    const config_node *camel = config_find(s->params, "newField");
    if (camel && config_find(s->params, "new_field"))
        setup_refuse(s, camel->key->at, "give new_field or newField, not both");
    return setup_field(s, camel ? "newField" : "new_field");
}

key_list setup_fields(setup *s, const char *name)
{
    const config_node *names = setup_texts(s, name, true);
    key_list list = {ARENA_ARRAY(s->arena, weir_key, names->count), 0};
    FOR_EACH_ITEM (item, names) list.keys[list.count++] = key_of(s->keys, item->text);
    return list;
}

key_set setup_key_set(setup *s, key_list keys)
{
    key_set set = {ARENA_NEW(s->arena, bool, s->keys->count), s->keys->count};
    for (int i = 0; i < keys.count; i++) set.holds[keys.keys[i]] = true;
    return set;
}

const regex *setup_regex(setup *s, const config_node *node)
{
    const regex *compiled = NULL;
    weir_error err;
    if (node && regex_compile(s->arena, node->text, REGEX_JAVA, &compiled, &err) != WEIR_OK)
        setup_refuse(s, node->at, "the regex does not compile: %s", err.message);
    return compiled;
}

static const char *existing_path(setup *s, const char *path)
{
    if (s->folder && path[0] != '/') {
        const char *beside = arena_printf(s->arena, "%s/%s", s->folder, path);
        if (access(beside, F_OK) == 0) return beside;
    }
    return access(path, F_OK) == 0 ? path : NULL;
}

const char *setup_path(setup *s, const config_node *node)
{
    const char *path = existing_path(s, node->text.data);
    if (path) return path;
    char *turned = arena_cstring(s->arena, node->text);
    for (char *at = turned; (at = strchr(at, '\\'));) *at = '/';
    path = existing_path(s, turned);
    if (!path)
        setup_refuse(s, node->at, "there is no file %s beside the config or in the working folder",
                     node->text.data);
    return path;
}

bool setup_read_file(setup *s, const config_node *node, str *out)
{
    const char *path = setup_path(s, node);
    weir_error err;
    if (!path) return false;
    if (config_read_file(s->arena, path, out, &err) != WEIR_OK)
        setup_refuse(s, node->at, "%s", err.message);
    else if (!glue_utf8_valid(out->data, out->size))
        setup_refuse(s, node->at, "%s is not UTF-8", path);
    else
        return true;
    return false;
}

void *setup_only_fields(setup *s)
{
    key_list fields = setup_fields(s, "fields");
    return arena_copy(s->arena, &fields, sizeof fields);
}
