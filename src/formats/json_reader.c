/* Reads typed values from JSON in one pass, with no tree between the text and the columns.
 *
 * Each place in the type has a `target`, which fills one column. Slots start out NULL and zero, so
 * a missing field costs nothing. Every `read` returns the end of the value, or NULL if the text is
 * malformed; a value that is well-formed but does not suit its type is a complaint instead. */
#include "formats/json_reader.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/base64.h"
#include "base/chunk.h"
#include "data/batch.h"
#include "data/decimal.h"
#include "data/json_rewrite.h"
#include "data/text_parse.h"
#include "formats/json_keys.h"
#include "formats/json_shortcuts.h"

typedef struct target {
    shortcut shortcut;
    int depth; /* how many objects and arrays are around it */
    column column;
    const char *path; /* for messages */
    date_memo last_date;
    uint64_t last_stamp; /* of the object in which it was last seen */

    /* For a nested type: a target for each part, and the columns that its values point to. */
    struct target *parts;
    column *part_columns;
    uint32_t used, capacity; /* rows of those columns */
    json_keys *keys;         /* for a ROW */
} target;

struct json_reader {
    target root;
    json_read_options options;
    arena *arena; /* of the columns */
    const char *complaint;
    uint64_t object_count;
    arena own;
    buffer nodes, scratch;
};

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
static void grow_parts(arena *a, target *to, uint32_t capacity)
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

static inline uint32_t add_part_row(json_reader *r, target *to)
{
    if (UNLIKELY(to->used == to->capacity)) {
        if (to->capacity > UINT32_MAX / 2) memory_exhausted();
        grow_parts(r->arena, to, MAX(to->capacity * 2, 16));
    }
    return to->used++;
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

/* After an item: returns the start of the next, or sets `*closed` and returns the end. */
ALWAYS_INLINE const char *after_item(const char *at, char closer, bool *closed)
{
    if (UNLIKELY(!at)) return NULL;
    if (*at != ',' && *(at = json_skip_space(at)) != ',') {
        *closed = true;
        return *at == closer ? at + 1 : NULL;
    }
    return json_skip_space(at + 1);
}

ALWAYS_INLINE const char *after_opener(const char *at, char closer, bool *closed)
{
    at = json_skip_space(at + 1);
    *closed = *at == closer;
    return at + *closed;
}

static void check_missing_fields(json_reader *r, const target *object, uint64_t stamp)
{
    for (int i = 0; i < object->column.type->field_count && !r->complaint; i++)
        if (object->parts[i].last_stamp != stamp)
            complain(r, &object->parts[i], "it is missing, and json.fail-on-missing-field is set");
}

/* The rest of an object, from the key at `at`, which follows `key`. */
static const char *read_members(json_reader *r, const target *object, json_key *key, const char *at,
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
    if (!closed) at = read_members(r, object, &object->keys->start, at, row);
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

/* ---- Many objects at once ----
 *
 * Within an object each value must be found before the next can be, which leaves the processor
 * waiting. So objects that have the same keys in the same order are swept a member at a time. One
 * that departs from the others is finished alone. */

#define LEAST_SWEPT_OBJECTS 4

typedef struct sweep {
    json_reader *reader;
    const target *object;
    uint32_t first_row;
    const char **places; /* by object: its start, then the end of each value, then its end */
    json_key *last_key;  /* of the member that the open objects have just passed */
    uint32_t open_count, open[JSON_SWEEP_OBJECTS];
} sweep;

/* All that stands between one value and the next, such as `, "name": `. */
typedef struct joint {
    str text;
    chunk head, tail; /* its first and last bytes */
    unsigned head_bits;
} joint;

static void sweep_objects(json_reader *r, const target *object, const char **places, uint32_t count,
                          uint32_t first_row);

static joint joint_of(str text)
{
    const char *tail = text.data + MAX(text.size, CHUNK_BYTES) - CHUNK_BYTES;
    return (joint){text, *(const chunk *)text.data, *(const chunk *)tail,
                   (1U << MIN(text.size, CHUNK_BYTES)) - 1};
}

ALWAYS_INLINE bool joint_is_at(const joint *j, const char *at)
{
    const size_t size = j->text.size;
    if (UNLIKELY(~chunk_mask(*(const chunk *)at == j->head, CHUNK_BYTES) & j->head_bits))
        return false;
    if (LIKELY(size <= CHUNK_BYTES)) return true;
    if (UNLIKELY(size > 2 * CHUNK_BYTES)) return strncmp(at, j->text.data, size) == 0;
    return !chunk_mask(*(const chunk *)(at + size - CHUNK_BYTES) != j->tail, CHUNK_BYTES);
}

/* There is room for one complaint, so an object that has one is given up as a malformed one is. */
static const char *unless_complaint(json_reader *r, const char *end)
{
    if (r->complaint) end = NULL;
    r->complaint = NULL;
    return end;
}

/* Returns the next key of an open object, or sets `*closed` and returns its end. */
ALWAYS_INLINE const char *next_key(const sweep *s, const char *at, bool *closed)
{
    *closed = false;
    return s->last_key == &s->object->keys->start ? after_opener(at, '}', closed)
                                                  : after_item(at, '}', closed);
}

static void finish_alone(const sweep *s, uint32_t i)
{
    bool closed;
    const char *at = next_key(s, s->places[i], &closed);
    if (!closed) at = read_members(s->reader, s->object, s->last_key, at, s->first_row + i);
    s->places[i] = unless_complaint(s->reader, at);
}

static const char *read_unusual(const sweep *s, target *to, const char *at, uint32_t i)
{
    at = read_value(s->reader, to, json_skip_space(at), s->first_row + i);
    return unless_complaint(s->reader, at);
}

ALWAYS_INLINE void sweep_values(sweep *s, joint before, target *to, shortcut way)
{
    const column into = to->column;
    const char **places = s->places;
    date_memo last_date = to->last_date;
    uint32_t *kept = s->open;
    for (const uint32_t *next = s->open, *past = next + s->open_count; next < past; next++) {
        const uint32_t i = *next;
        if (UNLIKELY(!joint_is_at(&before, places[i]))) {
            finish_alone(s, i);
            continue;
        }
        const char *at = places[i] + before.text.size;
        const char *end = shortcut_read(way, &into, &last_date, at, s->first_row + i);
        if (UNLIKELY(!end)) end = read_unusual(s, to, at, i);
        places[i] = end;
        if (LIKELY(end)) *kept++ = i;
    }
    to->last_date = last_date;
    s->open_count = (uint32_t)(kept - s->open);
}

/* The values of a ROW are objects too, and get a sweep of their own. */
static void sweep_rows(sweep *s, joint before, target *to)
{
    const char *inner[JSON_SWEEP_OBJECTS];
    uint32_t owners[JSON_SWEEP_OBJECTS], count = 0, *kept = s->open;
    for (const uint32_t *next = s->open, *past = next + s->open_count; next < past; next++) {
        const uint32_t i = *next;
        const char *at = s->places[i] + before.text.size;
        if (!joint_is_at(&before, s->places[i])) {
            finish_alone(s, i);
        } else if (*at == '{') {
            inner[count] = at;
            owners[count++] = i;
        } else if ((s->places[i] = read_unusual(s, to, at, i))) {
            *kept++ = i;
        }
    }
    uint32_t first_row = to->used;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t row = s->first_row + owners[n];
        to->column.nesteds[row] = (nested){to->part_columns, add_part_row(s->reader, to), 1};
        to->column.nulls[row] = false;
    }
    sweep_objects(s->reader, to, inner, count, first_row);
    for (uint32_t n = 0; n < count; n++)
        if ((s->places[owners[n]] = inner[n])) *kept++ = owners[n];
    s->open_count = (uint32_t)(kept - s->open);
}

/* Each loop is a function of its own, to have the registers. */
#define DEFINE_SWEEP(name, way)                                                    \
    __attribute__((noinline)) static void name(sweep *s, joint before, target *to) \
    {                                                                              \
        sweep_values(s, before, to, way);                                          \
    }
DEFINE_SWEEP(sweep_unwanted, SHORTCUT_UNWANTED)
DEFINE_SWEEP(sweep_texts, SHORTCUT_TEXT)
DEFINE_SWEEP(sweep_timestamps, SHORTCUT_TIMESTAMP)
DEFINE_SWEEP(sweep_integers, SHORTCUT_INTEGER)
DEFINE_SWEEP(sweep_doubles, SHORTCUT_DOUBLE)
DEFINE_SWEEP(sweep_booleans, SHORTCUT_BOOLEAN)
DEFINE_SWEEP(sweep_others, SHORTCUT_NONE)

/* The first open object says which member comes next. Returns false if it has no more. */
static bool sweep_member(sweep *s)
{
    static void (*const SWEEPS[])(sweep *, joint, target *) = {
        [SHORTCUT_UNWANTED] = sweep_unwanted,    [SHORTCUT_TEXT] = sweep_texts,
        [SHORTCUT_TIMESTAMP] = sweep_timestamps, [SHORTCUT_INTEGER] = sweep_integers,
        [SHORTCUT_DOUBLE] = sweep_doubles,       [SHORTCUT_BOOLEAN] = sweep_booleans,
        [SHORTCUT_NONE] = sweep_others};
    bool closed;
    json_key *key = s->last_key;
    const char *start = s->places[s->open[0]], *at = next_key(s, start, &closed);
    if (!at || closed || !(at = json_keys_take(s->object->keys, &key, at))) return false;
    joint before = joint_of((str){start, (size_t)(json_skip_space(at) - start)});

    target unknown = {.shortcut = SHORTCUT_UNWANTED, .depth = s->object->depth + 1};
    target *to = key->field == NO_FIELD ? &unknown : &s->object->parts[key->field];
    bool is_row = to->shortcut == SHORTCUT_NONE && to->keys;
    (is_row ? sweep_rows : SWEEPS[to->shortcut])(s, before, to);
    s->last_key = key;
    return true;
}

static void sweep_objects(json_reader *r, const target *object, const char **places, uint32_t count,
                          uint32_t first_row)
{
    sweep s = {r, object, first_row, places, &object->keys->start, .open_count = count};
    memcpy(s.open, selection_all(count).rows, count * sizeof *s.open);
    while (s.open_count >= LEAST_SWEPT_OBJECTS && sweep_member(&s)) continue;
    for (uint32_t n = 0; n < s.open_count; n++) {
        if (LIKELY(*places[s.open[n]] == '}'))
            places[s.open[n]]++;
        else
            finish_alone(&s, s.open[n]);
    }
}

/* ---- The reader ---- */

static void release(void *object)
{
    json_reader *reader = object;
    arena_deinit(&reader->own);
    buffer_deinit(&reader->nodes);
    buffer_deinit(&reader->scratch);
}

json_reader *json_reader_new(arena *a, const type *row, json_read_options options)
{
    json_reader *reader = ARENA_NEW(a, json_reader, 1);
    reader->options = options;
    reader->own.budget = reader->nodes.budget = reader->scratch.budget = a->budget;
    arena_defer(a, release, reader);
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
    grow_parts(a, root, capacity);
}

const char *json_reader_read(json_reader *reader, const char *at, uint32_t row,
                             const char **complaint)
{
    reader->complaint = NULL;
    at = read_fields(reader, &reader->root, at, row);
    *complaint = reader->complaint;
    return at;
}

void json_reader_sweep(json_reader *reader, const char **places, uint32_t count, uint32_t first_row)
{
    reader->complaint = NULL;
    if (!reader->options.fails_on_missing_field) {
        sweep_objects(reader, &reader->root, places, count, first_row);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        places[i] =
            unless_complaint(reader, read_fields(reader, &reader->root, places[i], first_row + i));
}

column *json_reader_finish(json_reader *reader, uint32_t size)
{
    column *columns = reader->root.part_columns;
    for (int i = 0; i < reader->root.column.type->field_count; i++)
        if (columns[i].nulls && !memchr(columns[i].nulls, true, size)) columns[i].nulls = NULL;
    return columns;
}
