/* A logical type that is unknown, or on the wrong kind, is passed over, as Avro's rules say. */
#include "formats/avro/schema.h"

#include "data/text_parse.h"

#define MOST_DECIMAL_SCALE 76

static const char *const KIND_NAMES[] = {"null",   "boolean", "int",    "long",   "float",
                                         "double", "bytes",   "string", "record", "enum",
                                         "fixed",  "array",   "map",    "union"};

static const struct {
    const char *name;
    avro_kind kind;
    avro_meaning meaning;
    int digits;
} LOGICAL_TYPES[] = {
    {"decimal", AVRO_BYTES, AVRO_DECIMAL, 0},
    {"decimal", AVRO_FIXED, AVRO_DECIMAL, 0},
    {"date", AVRO_INT, AVRO_DATE, 0},
    {"time-millis", AVRO_INT, AVRO_TIME, 3},
    {"time-micros", AVRO_LONG, AVRO_TIME, 6},
    {"timestamp-millis", AVRO_LONG, AVRO_TIMESTAMP, 3},
    {"timestamp-micros", AVRO_LONG, AVRO_TIMESTAMP, 6},
    {"timestamp-nanos", AVRO_LONG, AVRO_TIMESTAMP, 9},
    {"local-timestamp-millis", AVRO_LONG, AVRO_TIMESTAMP, 3},
    {"local-timestamp-micros", AVRO_LONG, AVRO_TIMESTAMP, 6},
    {"local-timestamp-nanos", AVRO_LONG, AVRO_TIMESTAMP, 9},
};

const char *avro_kind_name(avro_kind kind)
{
    return KIND_NAMES[kind];
}

bool avro_fits(const avro_schema *s, const type *t)
{
    bool is_whole = s->kind == AVRO_INT || s->kind == AVRO_LONG,
         is_plain = s->meaning == AVRO_PLAIN;
    bool has_bytes = s->kind == AVRO_BYTES || s->kind == AVRO_STRING || s->kind == AVRO_FIXED;
    switch (t->kind) {
    case TYPE_BOOLEAN: return s->kind == AVRO_BOOLEAN;
    case TYPE_DECIMAL: return s->meaning == AVRO_DECIMAL;
    case TYPE_FLOAT: return (is_whole && is_plain) || s->kind == AVRO_FLOAT;
    case TYPE_DOUBLE:
        return (is_whole && is_plain) || s->kind == AVRO_FLOAT || s->kind == AVRO_DOUBLE;
    case TYPE_CHAR:
    case TYPE_STRING: return (has_bytes && is_plain) || s->kind == AVRO_ENUM;
    case TYPE_BYTES: return has_bytes;
    case TYPE_DATE: return s->meaning == AVRO_DATE || (s->kind == AVRO_INT && is_plain);
    case TYPE_TIME: return s->meaning == AVRO_TIME || (s->kind == AVRO_INT && is_plain);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return s->meaning == AVRO_TIMESTAMP || (s->kind == AVRO_LONG && is_plain);
    case TYPE_ARRAY: return s->kind == AVRO_ARRAY;
    case TYPE_MAP:
    case TYPE_MULTISET: return s->kind == AVRO_MAP && type_is_text(t->fields[0].type);
    case TYPE_ROW: return s->kind == AVRO_RECORD;
    default: return type_is_integer(t) && is_whole;
    }
}

/* ---- JSON ---- */

weir_status avro_json_read(arena *a, str text, const json_node **out, weir_error *err)
{
    buffer *nodes = buffer_new_in(a);
    json_fault fault;
    const char *line = json_line_copy(a, text);
    if (!json_parse_line(line, nodes, &fault))
        return fail(err, WEIR_BAD_DATA, "%s", json_fault_message(a, line, fault));
    *out = BUFFER_ITEMS(nodes, json_node);
    return WEIR_OK;
}

str avro_json_text(arena *a, const json_node *object, const char *key)
{
    const json_node *member = json_node_member(a, object, key);
    return member && !json_opens(*member->start) && !json_node_is_null(member)
               ? json_node_text(a, member)
               : STR("");
}

static int64_t number_in(arena *a, const json_node *object, const char *key)
{
    int64_t number;
    return text_parse_int(avro_json_text(a, object, key), &number) ? number : 0;
}

/* ---- Reading ---- */

typedef struct reading {
    arena *arena;
    avro_names *known;
    weir_error *err;
} reading;

static weir_status read_schema(const reading *r, const json_node *node, str space,
                               const avro_schema **out);

static const char *full_name_of(arena *a, str name, str space)
{
    bool is_full = !space.size || (name.size && memchr(name.data, '.', name.size));
    return is_full ? arena_cstring(a, name)
                   : arena_printf(a, "%.*s.%.*s", STR_ARG(space), STR_ARG(name));
}

static weir_status find_named(const reading *r, str name, str space, const avro_schema **out)
{
    const char *full_name = full_name_of(r->arena, name, space);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < r->known->count; i++)
            if (str_equal(str_of((*out = r->known->items[i])->full_name),
                          pass ? name : str_of(full_name)))
                return WEIR_OK;
    return fail(r->err, WEIR_BAD_DATA, "it uses the unknown type '%.*s'", STR_ARG(name));
}

static weir_status add_part(const reading *r, avro_schema *s, avro_part part, const json_node *of,
                            str space)
{
    if (s->kind != AVRO_ENUM) TRY(read_schema(r, of, space, &part.schema));
    if (s->kind == AVRO_UNION && part.schema->kind == AVRO_UNION)
        return fail(r->err, WEIR_BAD_DATA, "it has a union in a union");
    ARENA_PUSH(r->arena, s->parts, s->part_count, part);
    return WEIR_OK;
}

static weir_status read_list(const reading *r, avro_schema *s, const json_node *list, str space)
{
    arena *a = r->arena;
    if (!list || *list->start != '[')
        return fail(r->err, WEIR_BAD_DATA, "'%s' has no list of fields or symbols", s->full_name);
    for (const json_node *item = list + 1; item < json_after(list); item = json_after(item)) {
        avro_part part = {avro_json_text(a, item, "name"), NULL,
                          json_node_member(a, item, "default"),
                          json_node_member(a, item, "aliases")};
        if (s->kind == AVRO_ENUM && *item->start == '"') part.name = json_node_text(a, item);
        TRY(add_part(r, s, part, s->kind == AVRO_RECORD ? json_node_member(a, item, "type") : item,
                     space));
    }
    return WEIR_OK;
}

static weir_status read_named(const reading *r, avro_schema *s, const json_node *node, str space)
{
    arena *a = r->arena;
    if (json_node_member(a, node, "namespace")) space = avro_json_text(a, node, "namespace");
    s->full_name = full_name_of(a, avro_json_text(a, node, "name"), space);
    ARENA_PUSH(a, r->known->items, r->known->count, s);
    const char *dot = strrchr(s->full_name, '.');
    space = (str){s->full_name, dot ? (size_t)(dot - s->full_name) : 0};
    s->size = (size_t)MAX(number_in(a, node, "size"), 0);
    return s->kind == AVRO_FIXED
               ? WEIR_OK
               : read_list(r, s,
                           json_node_member(a, node, s->kind == AVRO_ENUM ? "symbols" : "fields"),
                           space);
}

static void read_meaning(arena *a, avro_schema *s, const json_node *node)
{
    for (size_t i = 0; i < COUNT_OF(LOGICAL_TYPES); i++) {
        if (LOGICAL_TYPES[i].kind != s->kind ||
            !str_equal(avro_json_text(a, node, "logicalType"), str_of(LOGICAL_TYPES[i].name)))
            continue;
        int64_t scale = LOGICAL_TYPES[i].meaning == AVRO_DECIMAL ? number_in(a, node, "scale")
                                                                 : LOGICAL_TYPES[i].digits;
        if (scale < 0 || scale > MOST_DECIMAL_SCALE) return;
        s->meaning = LOGICAL_TYPES[i].meaning;
        s->scale = (int)scale;
    }
}

static weir_status read_schema(const reading *r, const json_node *node, str space,
                               const avro_schema **out)
{
    arena *a = r->arena;
    avro_schema *s = ARENA_NEW(a, avro_schema, 1);
    *out = s;
    if (node && *node->start == '[') {
        s->kind = AVRO_UNION;
        return read_list(r, s, node, space);
    }
    const json_node *named = node && *node->start == '{' ? json_node_member(a, node, "type") : node;
    if (named && named != node && json_opens(*named->start))
        return read_schema(r, named, space, out);
    if (!named || *named->start != '"') return fail(r->err, WEIR_BAD_DATA, "a type is missing");
    str name = json_node_text(a, named);
    avro_kind last = named == node ? AVRO_STRING : AVRO_MAP;
    while (s->kind <= last && !str_equal(name, str_of(KIND_NAMES[s->kind]))) s->kind++;
    if (s->kind > last) return find_named(r, name, space, out);
    read_meaning(a, s, node);
    if (s->kind >= AVRO_ARRAY)
        return add_part(r, s, (avro_part){0},
                        json_node_member(a, node, s->kind == AVRO_MAP ? "values" : "items"), space);
    return s->kind >= AVRO_RECORD ? read_named(r, s, node, space) : WEIR_OK;
}

weir_status avro_schema_read(arena *a, str json, avro_names *known, const avro_schema **out,
                             weir_error *err)
{
    const json_node *root;
    TRY(avro_json_read(a, json, &root, err));
    return read_schema(&(reading){a, known, err}, root, STR(""), out);
}
