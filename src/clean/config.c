/* Builds the tree from libyaml's document. JSON goes through our own parser, since libyaml refuses
 * some of it, such as the surrogate pairs that Python writes. */
#include "clean/config.h"

#include <stdlib.h>
#include <yaml.h>

#include "base/charset.h"
#include "base/file.h"
#include "base/utf8.h"
#include "data/json_tree.h"
#include "glue/utf8.h"

#define MAX_DEPTH 100
#define MAX_NODES 1000000 /* a few aliases can stand for billions */
#define NO_BREAK_SPACE "\xc2\xa0"

const config_node CONFIG_EMPTY_MAP = {CONFIG_MAP, .items = (config_node *)&CONFIG_EMPTY_MAP};

typedef struct loader {
    arena *arena;
    diagnostics *found;
    str text;
    int node_count;
    bool is_too_large;

    yaml_parser_t parser;
    yaml_document_t document, next_document;

    buffer json_nodes;
    const char *json_line;
    size_t counted_to; /* the offset that `counted` is the place of */
    place counted;
} loader;

static void release(void *object)
{
    loader *l = object;
    yaml_document_delete(&l->document);
    yaml_document_delete(&l->next_document);
    yaml_parser_delete(&l->parser);
    buffer_deinit(&l->json_nodes);
}

/* Offsets must come in rising order. */
static place place_of(loader *l, size_t offset)
{
    for (; l->counted_to < offset; l->counted_to++) {
        char byte = l->text.data[l->counted_to];
        if (byte == '\n') l->counted = (place){l->counted.line + 1, 0};
        l->counted.column += !utf8_is_continuation(byte);
    }
    return l->counted;
}

static config_node scalar(loader *l, place at, str text, bool is_plain)
{
    return (config_node){CONFIG_SCALAR,
                         at,
                         {arena_cstring(l->arena, text), text.size},
                         is_plain,
                         .items = ARENA_NEW(l->arena, config_node, 0)};
}

static bool has_room(loader *l, int depth, place at)
{
    if (!l->is_too_large && (depth > MAX_DEPTH || ++l->node_count > MAX_NODES)) {
        diagnostics_refuse(l->found, at, "the config nests over %d deep or has over %d values",
                           MAX_DEPTH, MAX_NODES);
        l->is_too_large = true;
    }
    return !l->is_too_large;
}

static int compare_keys(const void *a, const void *b)
{
    const config_node *const *x = a, *const *y = b;
    int order = str_compare((*x)->key->text, (*y)->key->text);
    return order ? order : (*x > *y) - (*x < *y);
}

/* The first `own_count` items were written in the map, and the rest merged into it. A key that was
 * written twice is an error; a merged one gives way to any before it. */
static void settle_keys(loader *l, config_node *map, int own_count)
{
    config_node **sorted = ARENA_ARRAY(l->arena, config_node *, map->count);
    for (int i = 0; i < map->count; i++) sorted[i] = &map->items[i];
    qsort(sorted, (size_t)map->count, sizeof *sorted, compare_keys);
    for (int i = map->count - 1; i > 0; i--) {
        const config_node *key = sorted[i]->key, *earlier = sorted[i - 1]->key;
        if (!str_equal(key->text, earlier->text)) continue;
        if (sorted[i] < map->items + own_count)
            diagnostics_refuse(l->found, key->at, "duplicate key '%s'; it is also on line %d",
                               key->text.data, earlier->at.line);
        sorted[i]->key = NULL;
    }
    int kept = 0;
    for (int i = 0; i < map->count; i++)
        if (map->items[i].key) map->items[kept++] = map->items[i];
    map->count = kept;
}

static void add_item(loader *l, config_node *parent, const config_node *key, config_node item)
{
    item.key = key ? arena_copy(l->arena, key, sizeof *key) : NULL;
    ARENA_PUSH(l->arena, parent->items, parent->count, item);
}

/* ---- JSON ---- */

static config_node from_json(loader *l, const json_node *node, int depth)
{
    place at = place_of(l, (size_t)(node->start - l->json_line));
    config_node made = scalar(l, at, json_node_text(l->arena, node), *node->start != '"');
    if (!has_room(l, depth, at) || !json_opens(*node->start)) return made;
    made.kind = *node->start == '{' ? CONFIG_MAP : CONFIG_LIST;
    for (const json_node *item = node + 1; item < json_after(node); item = json_after(item)) {
        config_node key = {0};
        if (item->key_start)
            key = scalar(l, place_of(l, (size_t)(item->key_start - l->json_line)),
                         json_node_key(l->arena, item), false);
        add_item(l, &made, item->key_start ? &key : NULL, from_json(l, item, depth + 1));
    }
    if (made.kind == CONFIG_MAP) settle_keys(l, &made, made.count);
    return made;
}

/* ---- YAML ---- */

static place place_of_mark(yaml_mark_t mark)
{
    return (place){(int)mark.line + 1, (int)mark.column + 1};
}

static str text_from(const loader *l, yaml_mark_t mark)
{
    return str_slice(l->text, utf8_head_size(l->text, mark.index), l->text.size);
}

/* libyaml gives that tag to every scalar, so only the text can tell whether it was written. */
static bool has_str_tag(const loader *l, const yaml_node_t *node)
{
    size_t span = node->end_mark.index - node->start_mark.index;
    if (span < node->data.scalar.length + strlen("!!str")) return false;
    return str_starts_with(text_from(l, node->start_mark), STR("!!str"));
}

static config_node from_yaml(loader *l, int id, int depth);

static void merge_into(loader *l, config_node *map, const config_node *source, bool may_be_list)
{
    if (source->kind == CONFIG_MAP) {
        FOR_EACH_ITEM (item, source) add_item(l, map, item->key, *item);
    } else if (source->kind == CONFIG_LIST && may_be_list) {
        FOR_EACH_ITEM (item, source) merge_into(l, map, item, false);
    } else {
        diagnostics_refuse(l->found, source->at, "<< takes a map, or a list of maps");
    }
}

static void fill_map(loader *l, config_node *map, const yaml_node_t *node, int depth)
{
    config_node merged = {0};
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        config_node key = from_yaml(l, pair->key, depth), item = from_yaml(l, pair->value, depth);
        if (l->is_too_large) return;
        if (key.kind != CONFIG_SCALAR)
            diagnostics_refuse(l->found, key.at, "a key must be text; put it in quotes");
        else if (key.is_plain && str_equal(key.text, STR("<<")))
            add_item(l, &merged, NULL, item);
        else
            add_item(l, map, &key, item);
    }
    int own_count = map->count;
    for (int i = 0; i < merged.count; i++) merge_into(l, map, &merged.items[i], true);
    settle_keys(l, map, own_count);
}

static config_node from_yaml(loader *l, int id, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(&l->document, id);
    config_node made = scalar(l, place_of_mark(node->start_mark), STR(""), true);
    if (!has_room(l, depth, made.at)) return made;
    if (node->type == YAML_SCALAR_NODE) {
        str text = {(const char *)node->data.scalar.value, node->data.scalar.length};
        return scalar(l, made.at, text,
                      node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !has_str_tag(l, node));
    }
    made.kind = node->type == YAML_MAPPING_NODE ? CONFIG_MAP : CONFIG_LIST;
    if (made.kind == CONFIG_MAP) {
        fill_map(l, &made, node, depth + 1);
        return made;
    }
    for (yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        add_item(l, &made, NULL, from_yaml(l, *item, depth + 1));
    return made;
}

/* What users most often mean by the text at a syntax error. */
static const char *advice(const loader *l, str rest)
{
    const char *problem = l->parser.problem;
    char next = rest.size ? rest.data[0] : '\0';
    if (next == '\t' || strstr(problem, " tab "))
        return "; a tab is the cause: YAML is indented with spaces";
    if (strstr(problem, "escape")) return "; put a pattern in single quotes, where \\ is plain";
    if (str_starts_with(rest, STR("```"))) return "; remove the fence of Markdown";
    if (memmem(l->text.data, l->text.size, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        return "; the config has a no-break space, as pasted text may, which is no space to YAML";
    if (next && strchr("%@`", next)) return "; put the value in single quotes";
    return "";
}

static void refuse_yaml(loader *l)
{
    const yaml_parser_t *p = &l->parser;
    if (p->error == YAML_MEMORY_ERROR) memory_exhausted();
    if (p->error == YAML_READER_ERROR) {
        diagnostics_refuse(l->found, place_of(l, MIN(p->problem_offset, l->text.size)),
                           "bad YAML: %s%s", p->problem,
                           strstr(p->problem, "UTF-8") ? "; save the config as UTF-8" : "");
        return;
    }
    str rest = text_from(l, p->problem_mark);
    diagnostics_refuse(l->found, place_of_mark(p->problem_mark), "bad YAML: %s%s%s%s", p->problem,
                       p->context ? " " : "", p->context ? p->context : "", advice(l, rest));
}

static void restart_parser(loader *l)
{
    yaml_parser_delete(&l->parser);
    if (!yaml_parser_initialize(&l->parser)) memory_exhausted();
    yaml_parser_set_encoding(&l->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&l->parser, (const unsigned char *)l->text.data, l->text.size);
}

/* libyaml's time grows with the square of the depth, and a value takes it hundreds of bytes, so
 * both are checked before it loads. */
static bool is_loadable(loader *l)
{
    restart_parser(l);
    yaml_event_t event;
    for (int depth = 0; yaml_parser_parse(&l->parser, &event) && event.type != YAML_NO_EVENT;) {
        place at = place_of_mark(event.start_mark);
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        bool is_value = event.type == YAML_SCALAR_EVENT || event.type == YAML_SEQUENCE_END_EVENT ||
                        event.type == YAML_MAPPING_END_EVENT;
        yaml_event_delete(&event);
        if ((is_value || depth > MAX_DEPTH + 1) && !has_room(l, depth - 1, at)) return false;
    }
    l->node_count = 0;
    return true;
}

static config_node load_yaml(loader *l)
{
    if (!is_loadable(l)) return (config_node){0};
    restart_parser(l);
    if (!yaml_parser_load(&l->parser, &l->document) ||
        !yaml_parser_load(&l->parser, &l->next_document))
        refuse_yaml(l);
    else if (!yaml_document_get_root_node(&l->document))
        diagnostics_refuse(l->found, (place){1, 1}, "the config is empty");
    else if (l->next_document.nodes.top - l->next_document.nodes.start > 1)
        diagnostics_refuse(l->found, place_of_mark(l->next_document.start_mark),
                           "the config must be one YAML document");
    else
        return from_yaml(l, 1, 0);
    return (config_node){0};
}

const config_node *config_parse(arena *a, str text, diagnostics *found)
{
    text = without_utf8_mark(text);
    if (!text.size) text = STR("");
    loader *l = ARENA_NEW(a, loader, 1);
    *l = (loader){a, found, text, .json_nodes.budget = a->budget, .counted = {1, 1}};
    arena_defer(a, release, l);
    l->json_line = json_line_copy(a, text);

    int errors_before = found->error_count;
    bool is_json = glue_utf8_valid(text.data, text.size) &&
                   json_parse_line(l->json_line, &l->json_nodes, &(json_fault){0});
    config_node root =
        is_json ? from_json(l, BUFFER_ITEMS(&l->json_nodes, json_node), 0) : load_yaml(l);
    return found->error_count == errors_before ? arena_copy(a, &root, sizeof root) : NULL;
}

weir_status config_read_file(arena *a, const char *path, str *out, weir_error *err)
{
    buffer *text = buffer_new_in(a);
    TRY(file_load(path, CONFIG_MAX_BYTES, text, err));
    *buffer_reserve(text, 1) = '\0';
    *out = without_utf8_mark(buffer_str(text));
    return WEIR_OK;
}

int config_index_in(const char *const *names, str name)
{
    for (int i = 0; names && names[i]; i++)
        if (str_equal(str_of(names[i]), name)) return i;
    return -1;
}

bool config_is_null(const config_node *node)
{
    static const char *const SPELLINGS[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->kind == CONFIG_SCALAR && node->is_plain &&
           config_index_in(SPELLINGS, node->text) >= 0;
}

const config_node *config_find(const config_node *map, const char *key)
{
    if (!map || map->kind != CONFIG_MAP) return NULL;
    FOR_EACH_ITEM (item, map)
        if (str_equal(item->key->text, str_of(key))) return item;
    return NULL;
}
