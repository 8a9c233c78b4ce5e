#include "cli/testing/rows.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/charset.h"
#include "data/json_tree.h"
#include "data/text_parse.h"
#include "data/text_write.h"
#include "formats/lines.h"

/* Sums in another order differ in their last digits. */
#define DOUBLE_DIGITS 12
#define FLOAT_DIGITS 6

/* ---- What a value means ---- */

/* As its digits, with no zeros at either end, and a power of ten. */
static str number_meaning(arena *a, str text)
{
    char *digits = arena_cstring(a, text), *end = digits;
    long long power = 0;
    bool is_fraction = false;
    size_t at = *text.data == '-';
    for (; at < text.size && tolower(text.data[at]) != 'e'; at++) {
        power -= is_fraction;
        if (text.data[at] == '.')
            is_fraction = true;
        else if (end > digits || text.data[at] != '0')
            *end++ = text.data[at];
    }
    if (end == digits) return STR("0");
    for (; end[-1] == '0'; end--) power++;
    if (at < text.size)
        power += MAX(MIN(strtoll(text.data + at + 1, NULL, 10), INT32_MAX), INT32_MIN);
    return str_of(arena_printf(a, "%.*s%.*se%lld", *text.data == '-', "-", (int)(end - digits),
                               digits, power));
}

static str quoted(arena *a, buffer *scratch, str text)
{
    scratch->size = 0;
    text_write_json_string(scratch, text);
    return arena_str(a, buffer_str(scratch));
}

static int compare_cells(const void *left, const void *right)
{
    return str_compare(((const test_cell *)left)->name, ((const test_cell *)right)->name);
}

/* Joins `name:meaning`, or `name:written`, of each. */
static str join_cells(arena *a, const test_cell *cells, int count, bool as_written)
{
    size_t size = 2;
    for (int i = 0; i < count; i++)
        size += cells[i].name.size + MAX(cells[i].meaning.size, cells[i].written.size) + 2;
    char *start = arena_bytes(a, size), *end = start;
    *end++ = '{';
    for (int i = 0; i < count; i++) {
        str text = as_written ? cells[i].written : cells[i].meaning;
        if (i) *end++ = ',';
        end = mempcpy(end, cells[i].name.data, cells[i].name.size);
        *end++ = ':';
        end = mempcpy(end, text.data, text.size);
    }
    *end++ = '}';
    arena_trim(a, end);
    return (str){start, (size_t)(end - start)};
}

static str meaning_of(arena *a, buffer *scratch, const json_node *node);

/* The elements of an array all have one name. */
static int read_cells(arena *a, buffer *scratch, const json_node *parent, test_cell **out)
{
    int count = 0;
    for (const json_node *node = parent + 1; node < json_after(parent); node = json_after(node))
        count++;
    test_cell *cell = *out = ARENA_ARRAY(a, test_cell, count);
    for (const json_node *node = parent + 1; node < json_after(parent); node = json_after(node)) {
        const char *end = json_skip_value(node->start, 0, &(json_fault){0});
        *cell++ =
            (test_cell){node->key_start ? quoted(a, scratch, json_node_key(a, node)) : STR(""),
                        {node->start, (size_t)(end - node->start)},
                        meaning_of(a, scratch, node)};
    }
    return count;
}

static str meaning_of(arena *a, buffer *scratch, const json_node *node)
{
    char first = *node->start;
    if (first == '"') return quoted(a, scratch, json_node_text(a, node));
    if (first == '-' || is_digit(first)) return number_meaning(a, json_node_text(a, node));
    if (!json_opens(first)) return (str){node->start, node->size};
    test_cell *cells;
    int count = read_cells(a, scratch, node, &cells);
    if (first == '{') qsort(cells, (size_t)count, sizeof *cells, compare_cells);
    return first == '{' || count ? join_cells(a, cells, count, false) : STR("[]");
}

/* ---- Reading ---- */

const test_cell *row_find(const test_row *row, str name)
{
    for (int i = 0; i < row->cell_count; i++)
        if (str_equal(row->cells[i].name, name)) return &row->cells[i];
    return NULL;
}

static void round_floats(arena *a, buffer *scratch, const type *row_type, test_rows rows)
{
    for (const field *f = row_type->fields; f < row_type->fields + row_type->field_count; f++) {
        if (f->type->kind != TYPE_DOUBLE && f->type->kind != TYPE_FLOAT) continue;
        int digits = f->type->kind == TYPE_FLOAT ? FLOAT_DIGITS : DOUBLE_DIGITS;
        str name = quoted(a, scratch, str_of(f->name));
        for (int i = 0; i < rows.count; i++) {
            test_cell *cell = (test_cell *)row_find(&rows.items[i], name);
            double number;
            if (cell && text_parse_double(cell->written, &number))
                cell->meaning = number_meaning(a, str_of(arena_printf(a, "%.*g", digits, number)));
        }
    }
}

weir_status rows_parse(arena *a, str text, const table_def *table, test_rows *out, weir_error *err)
{
    buffer *nodes = buffer_new_in(a), *scratch = buffer_new_in(a);
    *out = (test_rows){0};
    if (text.size) text = str_slice(text, byte_order_mark_of(text).size, text.size);
    for (int number = 1; text.size; number++) {
        size_t size = lines_first_size(text);
        test_row row = {str_trim(str_slice(text, 0, size)), .line = number};
        text = str_slice(text, size, text.size);
        if (!row.text.size) continue;
        const char *line = json_line_copy(a, row.text);
        json_fault fault = {line, "expected an object on each line"};
        if (*line != '{' || !json_parse_line(line, nodes, &fault))
            return refuse(err, ((place){number, (int)(fault.at - line) + 1}), "%s", fault.cause);
        row.cell_count = read_cells(a, scratch, BUFFER_ITEMS(nodes, json_node), &row.cells);
        ARENA_PUSH(a, out->items, out->count, row);
    }
    if (table) round_floats(a, scratch, table->row, *out);
    return WEIR_OK;
}

/* ---- Comparing ---- */

void row_rewrite(arena *a, test_row *row)
{
    row->text = join_cells(a, row->cells, row->cell_count, true);
}

void rows_identify(arena *a, test_rows rows)
{
    for (test_row *row = rows.items; row < rows.items + rows.count; row++) {
        test_cell *sorted = arena_copy(a, row->cells, sizeof *sorted * (size_t)row->cell_count);
        qsort(sorted, (size_t)row->cell_count, sizeof *sorted, compare_cells);
        row->identity = join_cells(a, sorted, row->cell_count, false);
    }
}

static int compare_lines(const void *left, const void *right)
{
    return ((const test_row *)left)->line - ((const test_row *)right)->line;
}

static int compare_identities(const void *left, const void *right)
{
    int order =
        str_compare(((const test_row *)left)->identity, ((const test_row *)right)->identity);
    return order ? order : compare_lines(left, right);
}

void rows_sort(test_rows rows)
{
    if (rows.count) qsort(rows.items, (size_t)rows.count, sizeof *rows.items, compare_identities);
}

static bool follows_its_like(const test_row *kept, int count, const test_row *row)
{
    return count && str_equal(kept[count - 1].identity, row->identity);
}

static test_rows keep_last_of_each_key(arena *a, test_rows rows, const table_def *table)
{
    test_cell *key = ARENA_ARRAY(a, test_cell, table->primary_key_count);
    for (test_row *row = rows.items; row < rows.items + rows.count; row++) {
        for (int i = 0; i < table->primary_key_count; i++)
            key[i] = row->cells[table->primary_key[i]];
        row->identity = join_cells(a, key, table->primary_key_count, true);
    }
    rows_sort(rows);
    int count = 0;
    for (int i = 0; i < rows.count; i++) {
        count -= follows_its_like(rows.items, count, &rows.items[i]);
        rows.items[count++] = rows.items[i];
    }
    return (test_rows){rows.items, count};
}

test_rows rows_fold(arena *a, test_rows changes, const table_def *keyed_like)
{
    for (test_row *row = changes.items; row < changes.items + changes.count; row++) {
        row->is_retraction = row->cells->written.data[1] == '-';
        row->cells++, row->cell_count--;
        row_rewrite(a, row);
        row->identity = row->text;
    }
    rows_sort(changes);
    test_rows left = {changes.items, 0};
    for (const test_row *row = changes.items; row < changes.items + changes.count; row++) {
        if (row->is_retraction)
            left.count -= follows_its_like(left.items, left.count, row);
        else
            left.items[left.count++] = *row;
    }
    if (keyed_like) left = keep_last_of_each_key(a, left, keyed_like);
    if (left.count) qsort(left.items, (size_t)left.count, sizeof *left.items, compare_lines);
    return left;
}

str rows_text(arena *a, test_rows rows)
{
    buffer *out = buffer_new_in(a);
    for (int i = 0; i < rows.count; i++) buffer_printf(out, "%.*s\n", STR_ARG(rows.items[i].text));
    return buffer_str(out);
}
