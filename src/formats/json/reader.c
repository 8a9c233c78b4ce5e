/* Reads typed values from JSON in one pass, with no tree between the text and the columns. */
#include "formats/json/reader.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/base64.h"
#include "data/decimal.h"
#include "data/json_rewrite.h"
#include "data/text_parse.h"
#include "formats/json/target.h"

/* ---- Targets and their columns ---- */

static target target_new(arena *a, const type *t, const char *path, int depth)
{
    target made = {.shortcut = shortcut_for(t), .depth = depth, .column.type = t, .path = path};
    made.last_date = FIRST_DATE_MEMO;
    if (t->kind == TYPE_ROW) made.keys = json_keys_new(a, t);
    made.parts = ARENA_ARRAY(a, target, t->field_count);
    for (int i = 0; i < t->field_count; i++) {
        const char *part_path = t->kind != TYPE_ROW ? arena_printf(a, "%s[]", path)
                                : depth == 0        ? t->fields[i].name
                                             : arena_printf(a, "%s.%s", path, t->fields[i].name);
        made.parts[i] = target_new(a, t->fields[i].type, part_path, depth + 1);
    }
    return made;
}

/* Values point to `part_columns`, which stays in place while the columns in it move. */
void json_grow_parts(arena *a, target *to, uint32_t capacity)
{
    for (int i = 0; i < to->column.type->field_count; i++) {
        if (to->parts[i].shortcut == SHORTCUT_UNWANTED) continue;
        column old = to->parts[i].column, grown = column_new(a, old.type, capacity);
        size_t width = type_width(old.type), added = capacity - to->used;
        grown.nulls = ARENA_ARRAY(a, bool, capacity);
        if (to->used) {
            memcpy(grown.values, old.values, to->used * width);
            memcpy(grown.nulls, old.nulls, to->used);
        }
        memset((char *)grown.values + to->used * width, 0, added * width);
        memset(grown.nulls + to->used, true, added);
        to->part_columns[i] = to->parts[i].column = grown;
    }
    to->capacity = capacity;
}

static void begin_parts(arena *a, target *to)
{
    const type *t = to->column.type;
    to->used = to->capacity = 0;
    to->part_columns = ARENA_ARRAY(a, column, t->field_count);
    for (int i = 0; i < t->field_count; i++) {
        to->part_columns[i] = (column){.type = t->fields[i].type};
        if (to->parts[i].shortcut != SHORTCUT_UNWANTED && t->fields[i].type->field_count)
            begin_parts(a, &to->parts[i]);
    }
}

/* ---- Scalars ---- */

static void complain(json_reader *r, const target *to, const char *cause)
{
    r->complaint = arena_printf(r->arena, "field %s: %s", to->path, cause);
}

/* As in Flink, an INT or a BIGINT takes the whole part of any number. */
static bool truncate_number(const type *t, str text, value *out)
{
    enum { SCALE = 18 };
    int128 unscaled, one = decimal_power_of_ten(SCALE);
    if (!text_parse_decimal(text, DECIMAL_MAX_PRECISION, SCALE, &unscaled)) return false;
    if (t->kind < TYPE_INT && unscaled % one) return false;
    *out = (value){.as_int = (int64_t)(unscaled / one)};
    return unscaled / one >= type_min(t) && unscaled / one <= type_max(t);
}

static bool decode_bytes(arena *a, str text, value *out)
{
    char *bytes = arena_bytes(a, text.size), *end = base64_decode(bytes, text);
    *out = (value){.as_text = {bytes, end ? (size_t)(end - bytes) : 0}};
    return end != NULL;
}

static value convert(json_reader *r, const target *to, str text, bool is_string)
{
    const type *t = to->column.type;
    value v;
    if (type_is_text(t)) return (value){.as_text = text};
    if (is_string) text = str_trim(text);
    if (t->kind == TYPE_BYTES ? is_string && decode_bytes(r->arena, text, &v)
                              : text_parse_value(t, text, r->options.local_zone, &v))
        return v;
    if (!is_string && type_is_integer(t) && truncate_number(t, text, &v)) return v;
    if (!r->complaint)
        complain(r, to,
                 t->kind == TYPE_BYTES ? "BYTES are written as a string in Base64"
                                       : text_parse_failure(r->arena, t, text));
    return NULL_VALUE;
}

static const char *read_scalar(json_reader *r, const target *to, const char *at, value *out)
{
    bool has_escapes = false, is_string = *at == '"';
    const char *end = is_string ? json_skip_string(at, &has_escapes) : json_skip_scalar(at);
    if (!end || *at == 'n') return end;
    str text = {at + is_string, (size_t)(end - at) - 2 * is_string};
    *out = convert(r, to, has_escapes ? json_unescape(r->arena, text) : text, is_string);
    return end;
}

/* ---- Objects and arrays ---- */

static const char *read_any(json_reader *r, target *to, const char *at, uint32_t row);

ALWAYS_INLINE const char *skip(const target *to, const char *at)
{
    json_fault ignored;
    return json_opens(*at) ? json_skip_value(at, to->depth, &ignored) : json_skip_scalar(at);
}

ALWAYS_INLINE const char *read_value(json_reader *r, target *to, const char *at, uint32_t row)
{
    if (to->shortcut == SHORTCUT_UNWANTED) return skip(to, at);
    const char *end = shortcut_read(to->shortcut, &to->column, &to->last_date, at, row);
    return end ? end : read_any(r, to, at, row);
}

static void check_missing_fields(json_reader *r, const target *object, uint64_t stamp)
{
    for (int i = 0; i < object->column.type->field_count && !r->complaint; i++)
        if (object->parts[i].last_stamp != stamp)
            complain(r, &object->parts[i], "it is missing, and json.fail-on-missing-field is set");
}

const char *json_read_members(json_reader *r, const target *object, json_key *key, const char *at,
                              uint32_t row)
{
    target *parts = object->parts, unknown = {.depth = object->depth + 1};
    uint64_t stamp = r->object_count;
    for (bool closed = false; at && !closed;) {
        if (UNLIKELY(!(at = json_keys_take(object->keys, &key, at)))) return NULL;
        at = json_skip_space(at);
        if (key->field == NO_FIELD) {
            at = skip(&unknown, at);
        } else {
            parts[key->field].last_stamp = stamp;
            at = read_value(r, &parts[key->field], at, row);
        }
        at = after_item(at, '}', &closed);
    }
    return at;
}

static const char *read_fields(json_reader *r, const target *object, const char *at, uint32_t row)
{
    uint64_t stamp = ++r->object_count;
    bool closed;
    at = after_opener(at, '}', &closed);
    if (!closed) at = json_read_members(r, object, &object->keys->start, at, row);
    if (r->options.fails_on_missing_field) check_missing_fields(r, object, stamp);
    return at;
}

static const char *read_elements(json_reader *r, target *array, const char *at)
{
    bool closed;
    for (at = after_opener(at, ']', &closed); at && !closed;)
        at = after_item(read_value(r, array->parts, at, add_part_row(r, array)), ']', &closed);
    return at;
}

static str key_bytes(const column *keys, uint32_t row)
{
    if (keys->type->storage == STORAGE_TEXT) return keys->texts[row];
    size_t width = type_width(keys->type);
    return (str){(const char *)keys->values + row * width, width};
}

/* Of the entries from `first` on, merges those with equal keys: the last value wins. */
static void merge_equal_keys(json_reader *r, target *map, uint32_t first)
{
    const column *keys = &map->parts[0].column, *values = &map->parts[1].column;
    size_t slot_count = 4;
    while (slot_count < 2 * (size_t)(map->used - first)) slot_count *= 2;
    r->scratch.size = 0;
    uint32_t *slots = buffer_extend(&r->scratch, slot_count * sizeof *slots), kept = first;
    memset(slots, 0xff, slot_count * sizeof *slots);

    for (uint32_t entry = first; entry < map->used; entry++) {
        if (keys->nulls[entry]) continue;
        str key = key_bytes(keys, entry);
        size_t i = XXH3_64bits(key.data, key.size) & (slot_count - 1);
        while (slots[i] != UINT32_MAX && !str_equal(key_bytes(keys, slots[i]), key))
            i = (i + 1) & (slot_count - 1);
        if (slots[i] == UINT32_MAX) slots[i] = kept++;
        if (slots[i] == entry) continue;
        column_set(keys, slots[i], column_get(keys, entry));
        column_set(values, slots[i], column_get(values, entry));
    }
    map->used = kept;
}

static const char *read_entries(json_reader *r, target *map, const char *at)
{
    uint32_t first = map->used;
    bool closed;
    for (at = after_opener(at, '}', &closed); at && !closed;) {
        uint32_t entry = add_part_row(r, map);
        if (*at != '"' || !(at = read_value(r, &map->parts[0], at, entry))) return NULL;
        if (*(at = json_skip_space(at)) != ':') return NULL;
        at =
            after_item(read_value(r, &map->parts[1], json_skip_space(at + 1), entry), '}', &closed);
    }
    if (at) merge_equal_keys(r, map, first);
    return at;
}

/* A text column takes an object or array as its JSON. */
static const char *read_as_json_text(json_reader *r, const target *to, const char *at, value *out)
{
    json_fault ignored;
    if (!(at = json_parse_value(at, to->depth, &r->nodes, &ignored))) return NULL;
    r->scratch.size = 0;
    json_rewriter writer = {&r->scratch, r->arena, JSON_NUMBERS_AS_DOUBLES, false};
    json_rewrite(&writer, BUFFER_ITEMS(&r->nodes, json_node));
    *out = (value){.as_text = arena_str(r->arena, buffer_str(&r->scratch))};
    return at;
}

static const char *read_container(json_reader *r, target *to, const char *at, value *out)
{
    const type *t = to->column.type;
    if (type_is_text(t)) return read_as_json_text(r, to, at, out);
    if (t->storage != STORAGE_NESTED || (*at == '[') != (t->kind == TYPE_ARRAY)) {
        if (!r->complaint)
            complain(r, to,
                     arena_printf(r->arena, "a JSON %s cannot be read as %s",
                                  *at == '[' ? "array" : "object", type_name(r->arena, t)));
        return skip(to, at);
    }
    uint32_t first = to->used;
    at = t->kind == TYPE_ROW     ? read_fields(r, to, at, add_part_row(r, to))
         : t->kind == TYPE_ARRAY ? read_elements(r, to, at)
                                 : read_entries(r, to, at);
    *out = (value){.as_nested = {to->part_columns, first, to->used - first}};
    return at;
}

static const char *read_any(json_reader *r, target *to, const char *at, uint32_t row)
{
    value v = NULL_VALUE;
    at = json_opens(*at) ? read_container(r, to, at, &v) : read_scalar(r, to, at, &v);
    column_set(&to->column, row, v);
    return at;
}

const char *json_read_value(json_reader *r, target *to, const char *at, uint32_t row)
{
    return read_value(r, to, at, row);
}

/* ---- The reader ---- */

json_reader *json_reader_new(arena *a, const type *row, json_read_options options)
{
    json_reader *reader = ARENA_NEW(a, json_reader, 1);
    reader->options = options;
    arena_adopt(a, &reader->own);
    buffer_init_in(&reader->nodes, a);
    buffer_init_in(&reader->scratch, a);
    reader->root = target_new(&reader->own, row, "", 0);
    return reader;
}

void json_reader_begin(json_reader *reader, arena *a, const bool *wanted, uint32_t capacity)
{
    target *root = &reader->root;
    for (int i = 0; i < root->column.type->field_count; i++)
        root->parts[i].shortcut =
            wanted[i] ? shortcut_for(root->parts[i].column.type) : SHORTCUT_UNWANTED;
    reader->arena = a;
    begin_parts(a, root);
    json_grow_parts(a, root, capacity);
}

const char *json_reader_read(json_reader *reader, const char *at, uint32_t row,
                             const char **complaint)
{
    reader->complaint = NULL;
    at = read_fields(reader, &reader->root, at, row);
    *complaint = reader->complaint;
    return at;
}

column *json_reader_finish(json_reader *reader, uint32_t size)
{
    column *columns = reader->root.part_columns;
    for (int i = 0; i < reader->root.column.type->field_count; i++)
        column_shed_nulls(&columns[i], size);
    return columns;
}
