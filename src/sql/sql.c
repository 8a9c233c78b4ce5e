#include "sql/sql.h"

#include "sql/session.h"

static bool comes_before(const weir_error *x, const weir_error *y)
{
    return x->line != y->line ? x->line < y->line : x->column < y->column;
}

/* Stable, so that problems at one place stay in the order in which they were found. */
static void sort_by_place(diagnostics *found)
{
    for (int i = 1; i < found->count; i++) {
        weir_error moved = found->items[i];
        int to = i;
        for (; to > 0 && comes_before(&moved, &found->items[to - 1]); to--)
            found->items[to] = found->items[to - 1];
        found->items[to] = moved;
    }
}

sql_script sql_plan_script(arena *a, str text, option_list overrides, diagnostics *found)
{
    return sql_plan_test(a, text, overrides, NULL, found);
}

sql_script sql_plan_test(arena *a, str text, option_list overrides, const struct stand_ins *files,
                         diagnostics *found)
{
    session s;
    session_init(&s, a, overrides, files, found);
    session_take_script(&s, text);
    sql_script script = found->error_count ? (sql_script){0} : session_schedule(&s);
    sort_by_place(found);
    if (found->count >= SQL_MAX_PROBLEMS)
        diagnostics_refuse(found, NO_PLACE, "stopped after %d problems", SQL_MAX_PROBLEMS);
    return script;
}
