/* Splits selections and merges columns. */
#include "expr/rows.h"

static uint32_t keep_where(selection rows, const bool *flags, bool wanted, uint32_t *kept)
{
    RETURN_KEPT(rows, kept, row, flags[row] == wanted);
}

selection rows_where(arena *a, selection rows, const bool *flags, bool wanted)
{
    uint32_t *kept = ARENA_ARRAY(a, uint32_t, rows.count);
    return (selection){kept, keep_where(rows, flags, wanted, kept)};
}

selection rows_without(arena *a, selection rows, selection part)
{
    if (part.count == 0) return rows;
    if (part.count == rows.count) return (selection){rows.rows, 0};
    bool *in_part = ARENA_NEW(a, bool, rows.rows[rows.count - 1] + 1);
    FOR_EACH_ROW (row, part) in_part[row] = true;
    return rows_where(a, rows, in_part, false);
}

bool rows_may_be_null(const column *c, selection rows)
{
    if (!c->nulls || rows.count == 0) return false;
    uint32_t first = rows.rows[0], last = rows.rows[rows.count - 1];
    return memchr(c->nulls + first, true, last - first + 1) != NULL;
}

selection rows_not_null(arena *a, selection rows, const column *columns, int count)
{
    for (int i = 0; i < count; i++)
        if (rows_may_be_null(&columns[i], rows))
            rows = rows_where(a, rows, columns[i].nulls, false);
    return rows;
}

ALWAYS_INLINE void copy(char *restrict into, const char *restrict from, size_t width,
                        selection rows)
{
    if (rows.count && rows.rows[rows.count - 1] == rows.count - 1) {
        memcpy(into, from, rows.count * width);
        return;
    }
    UNROLLED FOR_EACH_ROW (row, rows) memcpy(into + row * width, from + row * width, width);
}

void rows_copy(arena *a, column *into, uint32_t size, const column *from, selection rows)
{
    switch (type_width(into->type)) {
    case 1: copy(into->values, from->values, 1, rows); break;
    case 8: copy(into->values, from->values, 8, rows); break;
    default: copy(into->values, from->values, 16, rows); break;
    }
    if (!rows_may_be_null(from, rows)) {
        if (into->nulls)
            FOR_EACH_ROW (row, rows) into->nulls[row] = false;
        return;
    }
    if (!into->nulls) into->nulls = ARENA_NEW(a, bool, size);
    copy((char *)into->nulls, (const char *)from->nulls, 1, rows);
}
