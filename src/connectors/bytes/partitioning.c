/* Names are escaped as Hive and Flink escape them. */
#include "connectors/bytes/partitioning.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "data/text_parse.h"
#include "data/text_write.h"

/* These leave room in PATH_MAX for the table's own folder. */
#define MOST_KEYS 16
#define MOST_FOLDER_BYTES 2048

#define ESCAPE_BYTES 3
#define MOST_DAY_DIGITS 5

static const bool IS_ESCAPED[UCHAR_MAX + 1] = {
    [0 ... ' ' - 1] = true, ['"'] = true, ['#'] = true, ['%'] = true, ['\''] = true, ['*'] = true,
    ['/'] = true,           [':'] = true, ['='] = true, ['?'] = true, ['['] = true,  ['\\'] = true,
    [']'] = true,           ['^'] = true, ['{'] = true, ['}'] = true, [0x7f] = true,
};

static char *escape(char *out, str text)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = text.data[i];
        if (LIKELY(!IS_ESCAPED[c])) {
            *out++ = (char)c;
            continue;
        }
        *out++ = '%';
        *out++ = "0123456789ABCDEF"[c >> 4];
        *out++ = "0123456789ABCDEF"[c & 15];
    }
    return out;
}

static size_t escaped_size(str text)
{
    size_t size = text.size;
    for (size_t i = 0; i < text.size; i++)
        if (IS_ESCAPED[(unsigned char)text.data[i]]) size += ESCAPE_BYTES - 1;
    return size;
}

static str unescape(arena *a, str text)
{
    char *start = arena_bytes(a, text.size), *out = start;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        if (*at == '%' && end - at >= ESCAPE_BYTES && isxdigit((unsigned char)at[1]) &&
            isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += ESCAPE_BYTES;
        } else {
            *out++ = *at++;
        }
    }
    return (str){start, (size_t)(out - start)};
}

static const field *key_field(const partitioning *p, int key)
{
    return &p->table->row->fields[p->table->partition_columns[key]];
}

const partitioning *partitioning_plan(const connector_request *request, const char *null_name)
{
    arena *a = request->arena;
    const table_def *table = connector_without_metadata(a, request->table);
    if (!table->partition_count) return NULL;
    partitioning p = {table, null_name, ARENA_ARRAY(a, str, table->partition_count),
                      ARENA_NEW(a, int, table->row->field_count)};
    if (table->partition_count > MOST_KEYS)
        diagnostics_refuse(request->found, table->at, "'%s' is partitioned by more than %d columns",
                           table->name, MOST_KEYS);
    for (int key = 0; key < table->partition_count; key++) {
        const field *f = key_field(&p, key);
        if (f->type->kind == TYPE_BYTES || f->type->kind > TYPE_TIMESTAMP_LTZ)
            diagnostics_refuse(request->found, table->at,
                               "the partition column '%s' is %s, which cannot name a folder",
                               f->name, type_name(a, f->type));
        char *start = arena_bytes(a, ESCAPE_BYTES * strlen(f->name) + 1);
        char *end = escape(start, str_of(f->name));
        *end++ = '=';
        p.prefixes[key] = (str){start, (size_t)(end - start)};
        if (p.prefixes[key].size + MAX(escaped_size(str_of(null_name)), TEXT_MAX_SCALAR_BYTES) >=
            MIN(NAME_MAX, MOST_FOLDER_BYTES / (size_t)table->partition_count))
            diagnostics_refuse(request->found, table->at,
                               "'%s' or 'partition.default-name' is too long for a folder's name",
                               f->name);
        p.stored_at[table->partition_columns[key]] = -1;
    }
    for (int i = 0, stored = 0; i < table->row->field_count; i++)
        if (!p.stored_at[i]) p.stored_at[i] = stored++;
    return arena_copy(a, &p, sizeof p);
}

/* ---- Writing ---- */

static void write_escaped(buffer *out, str text)
{
    buffer_commit(out, escape(buffer_reserve(out, ESCAPE_BYTES * text.size), text));
}

static void write_value(const partitioning *p, const column *c, uint32_t row, buffer *out)
{
    bool is_text = type_is_text(c->type);
    if (column_is_null(c, row) || (is_text && !c->texts[row].size)) {
        write_escaped(out, str_of(p->null_name));
    } else if (is_text) {
        write_escaped(out, c->texts[row]);
    } else {
        char text[TEXT_MAX_SCALAR_BYTES];
        size_t start = out->size;
        text_write_printed_cell(out, c, row);
        if (c->type->kind < TYPE_TIME) return; /* the others have colons */
        size_t size = MIN(out->size - start, sizeof text);
        out->size = start;
        write_escaped(out, (str){memcpy(text, out->data + start, size), size});
    }
}

void partitioning_write(const partitioning *p, const column *columns, uint32_t row, buffer *out)
{
    for (int key = 0; key < p->table->partition_count; key++) {
        buffer_append_str(out, p->prefixes[key]);
        write_value(p, &columns[p->table->partition_columns[key]], row, out);
        buffer_append_char(out, '/');
    }
}

const char *partitioning_check(const partitioning *p, const column *columns, uint32_t row)
{
    size_t total = 0;
    for (int key = 0; key < p->table->partition_count; key++) {
        const column *c = &columns[p->table->partition_columns[key]];
        size_t size = p->prefixes[key].size;
        bool has_text = type_is_text(c->type) && !column_is_null(c, row);
        size += has_text ? escaped_size(c->texts[row]) : TEXT_MAX_SCALAR_BYTES;
        total += size + 1;
        if (size > NAME_MAX || total > MOST_FOLDER_BYTES)
            return "a partition value is too long for the name of a folder";
    }
    return NULL;
}

/* ---- Reading ---- */

bool partitioning_find(const partitioning *p, arena *a, const char *path, int key, str *out)
{
    str prefix = p->prefixes[key], found = {0};
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        str name = {path, (size_t)(slash - path)};
        if (str_starts_with(name, prefix)) found = str_slice(name, prefix.size, name.size);
    }
    if (found.data) *out = unescape(a, found);
    return found.data;
}

/* Flink names a DATE's folder by its days from 1970. */
static bool parse_key(const partitioning *p, const type *t, str text, value *out)
{
    *out = (value){0};
    if (t->kind == TYPE_DATE && text.size <= MOST_DAY_DIGITS && text_parse_int(text, &out->as_int))
        return true;
    return text_parse_value(t, text, p->table->local_zone, out);
}

weir_status partitioning_read(const partitioning *p, arena *a, const char *path, const value **out,
                              weir_error *err)
{
    value *keys = ARENA_ARRAY(a, value, p->table->partition_count);
    *out = keys;
    for (int key = 0; key < p->table->partition_count; key++) {
        const field *f = key_field(p, key);
        str text;
        if (!partitioning_find(p, a, path, key, &text))
            return fail(err, WEIR_BAD_DATA,
                        "%s is in no folder called %.*sVALUE, so it has no '%s'", path,
                        STR_ARG(p->prefixes[key]), f->name);
        keys[key] = NULL_VALUE;
        if (str_equal(text, str_of(p->null_name))) continue;
        if (type_is_text(f->type)) text = utf8_repair(a, text);
        if (!parse_key(p, f->type, text, &keys[key]))
            return fail(err, WEIR_BAD_DATA, "%s: for the partition column '%s', %s", path, f->name,
                        text_parse_failure(a, f->type, text));
    }
    return WEIR_OK;
}

void partitioning_widen(const partitioning *p, arena *a, const value *keys, const bool *wanted,
                        decoded *batches, size_t count)
{
    const table_def *table = p->table;
    int width = table->row->field_count;
    uint32_t most_rows = 0;
    for (const decoded *d = batches; d < batches + count; d++)
        most_rows = MAX(most_rows, d->batch.size);
    column *shared = ARENA_NEW(a, column, width);
    for (int key = 0; key < table->partition_count; key++) {
        int index = table->partition_columns[key];
        const type *t = table->row->fields[index].type;
        shared[index] =
            wanted[index] ? column_repeat(a, t, keys[key], most_rows) : (column){.type = t};
    }
    for (decoded *d = batches; d < batches + count; d++) {
        column *columns = ARENA_ARRAY(a, column, width);
        for (int i = 0; i < width; i++)
            columns[i] = p->stored_at[i] < 0 ? shared[i] : d->batch.columns[p->stored_at[i]];
        d->batch.columns = columns;
        d->batch.column_count = width;
    }
}
