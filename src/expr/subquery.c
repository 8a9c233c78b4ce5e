/* Both are calls of functions that no script can name. */
#include "expr/subquery.h"

#include <inttypes.h>

#include "expr/function.h"

static value outer_value(call *c, const value *args)
{
    (void)args;
    c->ev->failure_ends_job = true;
    return call_fail(c, "the ON of this kind of join cannot read a column of an outer query");
}

static const function OUTER = {.name = "$OUTER", PER_ROW(outer_value)};

const expr *expr_outer_column(arena *a, int query, int column, const type *t)
{
    const type *number = type_simple(TYPE_INT);
    return expr_inner_call(a, &OUTER, t, expr_literal(a, number, (value){.as_int = query}),
                           expr_literal(a, number, (value){.as_int = column}));
}

int expr_outer_column_number(const expr *e, int query)
{
    bool is_one = e->function == &OUTER && e->args[0]->literal.as_int == query;
    return is_one ? (int)e->args[1]->literal.as_int : -1;
}

bool expr_mark_outer_columns(const expr *e, int query, bool *read)
{
    if (!e) return false;
    int number = expr_outer_column_number(e, query);
    bool reads_any = number >= 0;
    if (reads_any && read) read[number] = true;
    for (int i = 0; i < e->arg_count; i++)
        reads_any |= expr_mark_outer_columns(e->args[i], query, read);
    return reads_any;
}

static value single_value(call *c, const value *args)
{
    if (args[0].is_null || args[0].as_int <= 1) return args[1];
    c->ev->failure_ends_job = true;
    return call_fail(c,
                     "a scalar subquery gives %" PRId64
                     " rows, where one at most is allowed; aggregate them, or add LIMIT 1",
                     args[0].as_int);
}

const expr *expr_single_value(arena *a, const expr *row_count, const expr *only)
{
    static const kernel KERNEL = {.per_row = single_value, .sees_nulls = true};
    static const function SINGLE = {.name = "$SINGLE", .kernel = &KERNEL};
    return expr_inner_call(a, &SINGLE, only->type, row_count, only);
}
