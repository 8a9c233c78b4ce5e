/* A row that is missing is paired with the extra row that is most like it, and the two are shown as
 * one that has changed. */
#include "cli/testing/difference.h"

#include "base/utf8.h"
#include "cli/figures.h"

#define MOST_ROWS_SHOWN 10
#define MOST_CHARACTERS_SHOWN 300

static const str ANY = {"\"<any>\"", 7};

static void mask_column(arena *a, test_rows rows, str name)
{
    for (test_row *row = rows.items; row < rows.items + rows.count; row++) {
        test_cell *cell = (test_cell *)row_find(row, name);
        if (!cell) continue;
        cell->written = cell->meaning = ANY;
        row_rewrite(a, row);
    }
}

void difference_mask(arena *a, test_rows expected, test_rows actual)
{
    test_row masked = {0};
    for (const test_row *row = expected.items; row < expected.items + expected.count; row++)
        for (const test_cell *cell = row->cells; cell < row->cells + row->cell_count; cell++)
            if (str_equal(cell->meaning, ANY) && !row_find(&masked, cell->name))
                ARENA_PUSH(a, masked.cells, masked.cell_count, *cell);
    for (int i = 0; i < masked.cell_count; i++) {
        mask_column(a, expected, masked.cells[i].name);
        mask_column(a, actual, masked.cells[i].name);
    }
}

/* ---- Finding ---- */

static test_rows sorted_copy(arena *a, test_rows rows)
{
    test_rows copy = {0};
    for (int i = 0; i < rows.count; i++) ARENA_PUSH(a, copy.items, copy.count, rows.items[i]);
    rows_sort(copy);
    return copy;
}

/* The rows of `x` that `y` lacks, in their own order. */
static test_rows subtract(arena *a, test_rows x, test_rows y)
{
    test_rows left = sorted_copy(a, x), right = sorted_copy(a, y);
    int count = 0;
    for (int i = 0, k = 0; i < left.count; i++) {
        test_row row = left.items[i];
        while (k < right.count && str_compare(right.items[k].identity, row.identity) < 0) k++;
        if (k < right.count && str_equal(right.items[k].identity, row.identity)) {
            k++;
            continue;
        }
        row.identity = STR("");
        left.items[count++] = row;
    }
    left.count = count;
    rows_sort(left);
    return left;
}

static bool agrees(const test_cell *cell, const test_row *other)
{
    const test_cell *its = row_find(other, cell->name);
    return its && str_equal(its->meaning, cell->meaning);
}

/* 0 unless half of the cells agree. The first one, which tends to be a key, counts for more. */
static int likeness(const test_row *wanted, const test_row *found)
{
    int count = 0;
    for (int i = 0; i < wanted->cell_count; i++) count += agrees(&wanted->cells[i], found);
    if (!count || 2 * count < wanted->cell_count) return 0;
    return 2 * count + agrees(wanted->cells, found);
}

/* Removes from `extra` the row that is most like `wanted`, unless it is more like another. */
static bool take_partner(const test_row *wanted, test_rows rivals, test_rows *extra, test_row *out)
{
    int best = 0, at = 0;
    for (int i = 0; i < extra->count; i++) {
        int score = likeness(wanted, &extra->items[i]);
        if (score > best) best = score, at = i;
    }
    for (int i = 0; best && i < rivals.count; i++)
        if (likeness(&rivals.items[i], &extra->items[at]) > best) return false;
    if (!best) return false;
    *out = extra->items[at];
    memmove(extra->items + at, extra->items + at + 1, sizeof *out * (size_t)(--extra->count - at));
    return true;
}

/* ---- Showing ---- */

static const char *shortened(arena *a, str text)
{
    text = utf8_repair(a, text);
    size_t size = utf8_head_size(text, MOST_CHARACTERS_SHOWN);
    return arena_printf(a, "%.*s%s", (int)size, text.data, size < text.size ? "..." : "");
}

static void show_cell(buffer *out, arena *a, str name, const test_cell *is, const test_cell *was)
{
    buffer_printf(
        out, "%20s%s is %s, not %s\n", "", shortened(a, str_slice(name, 1, name.size - 1)),
        is ? shortened(a, is->written) : "absent", was ? shortened(a, was->written) : "absent");
}

static void show_changed(buffer *out, arena *a, const test_row *wanted, const test_row *found)
{
    for (const test_cell *cell = found->cells; cell < found->cells + found->cell_count; cell++)
        if (!agrees(cell, wanted))
            show_cell(out, a, cell->name, cell, row_find(wanted, cell->name));
    for (const test_cell *cell = wanted->cells; cell < wanted->cells + wanted->cell_count; cell++)
        if (!row_find(found, cell->name)) show_cell(out, a, cell->name, NULL, cell);
}

static void show_row(buffer *out, arena *a, const char *verdict, int line, const test_row *row)
{
    const char *label = line ? arena_printf(a, "line %d %s", line, verdict) : verdict;
    buffer_printf(out, "    %-15s %s\n", label, shortened(a, row->text));
}

static void show_differences(buffer *out, arena *a, test_rows missing, test_rows extra)
{
    for (int i = 0; i < MIN(missing.count, MOST_ROWS_SHOWN); i++) {
        const test_row *wanted = &missing.items[i];
        test_rows later = {missing.items + i + 1, missing.count - i - 1};
        test_row found;
        bool is_changed = take_partner(wanted, later, &extra, &found);
        show_row(out, a, is_changed ? "is now" : "missing", wanted->line,
                 is_changed ? &found : wanted);
        if (is_changed) show_changed(out, a, wanted, &found);
    }
    /* Once some are left out, an extra row may be the partner of one of those. */
    int shown = missing.count > MOST_ROWS_SHOWN ? 0 : MIN(extra.count, MOST_ROWS_SHOWN);
    for (int i = 0; i < shown; i++) show_row(out, a, "extra", 0, &extra.items[i]);
    if (missing.count > MOST_ROWS_SHOWN)
        buffer_printf(out, "    and %d more that are missing or changed\n",
                      missing.count - MOST_ROWS_SHOWN);
    else if (shown < extra.count)
        buffer_printf(out, "    and %d more\n", extra.count - shown);
}

bool difference_describe(buffer *out, arena *a, const char *path, test_rows expected,
                         test_rows actual, bool is_ordered)
{
    rows_identify(a, expected);
    rows_identify(a, actual);
    test_rows missing = subtract(a, expected, actual), extra = subtract(a, actual, expected);
    if (missing.count || extra.count) {
        if (path)
            buffer_printf(out, "  %s has %d row%s; the job gave %d, with %d in common\n", path,
                          expected.count, plural(expected.count), actual.count,
                          expected.count - missing.count);
        show_differences(out, a, missing, extra);
        return true;
    }
    for (int i = 0; is_ordered && i < expected.count; i++) {
        if (str_equal(expected.items[i].identity, actual.items[i].identity)) continue;
        buffer_printf(out, "  %s has the same rows, but ORDER BY gave another order\n", path);
        show_row(out, a, "is now", expected.items[i].line, &actual.items[i]);
        return true;
    }
    return false;
}
