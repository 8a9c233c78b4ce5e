/* The binder's errors and limits. */
#include "sql/binder.h"

#include <stdarg.h>
#include <stdio.h>

void *binder_report(binder *b, place at, weir_error *err)
{
    if (b->gave_up) return NULL;
    err->line = at.line;
    err->column = at.column;
    diagnostics_add(b->found, err);
    b->gave_up = b->found->count >= SQL_MAX_PROBLEMS;
    return NULL;
}

void *binder_refuse(binder *b, place at, const char *format, ...)
{
    weir_error err = {.code = WEIR_INVALID};
    va_list args;
    va_start(args, format);
    vsnprintf(err.message, sizeof err.message, format, args);
    va_end(args);
    return binder_report(b, at, &err);
}

void *binder_refuse_name(binder *b, place at, const suggestion *nearest, const char *format, ...)
{
    weir_error err = {.code = WEIR_INVALID};
    va_list args;
    va_start(args, format);
    vsnprintf(err.message, sizeof err.message, format, args);
    va_end(args);
    suggestion_append(nearest, &err);
    return binder_report(b, at, &err);
}

static void give_up(binder *b, const char *excess, int limit, const char *unit)
{
    binder_refuse(b, b->statement_at,
                  "with its views written out, this statement %s more than %d %s", excess, limit,
                  unit);
    b->gave_up = true;
}

void binder_give_up_on_depth(binder *b)
{
    give_up(b, "is nested", SQL_MAX_NESTING, "deep");
}

bool binder_count_terms(binder *b, int64_t count)
{
    b->term_count += count;
    if (b->term_count > SQL_MAX_TERMS) give_up(b, "has", SQL_MAX_TERMS, "terms");
    return !b->gave_up;
}

static bool count_fields(binder *b, place at, const type *t, int depth)
{
    if (depth > SQL_MAX_NESTING) {
        binder_refuse(b, at, "the type of this is nested more than %d deep", SQL_MAX_NESTING);
        b->gave_up = true;
    }
    for (int i = 0; i < t->field_count; i++)
        if (!binder_count_terms(b, 1) || !count_fields(b, at, t->fields[i].type, depth + 1)) break;
    return !b->gave_up;
}

/* Types share their parts, so a small query can make one that is huge when it is walked. */
bool binder_count_type(binder *b, place at, const type *t)
{
    return count_fields(b, at, t, 1);
}

bool binder_widen(binder *b, const type **common, const type *t, place at, const char *where)
{
    const type *wider = *common ? type_common(b->arena, *common, t) : t;
    if (!wider) {
        binder_refuse(b, at, "this is %s, but earlier in the %s this column is %s",
                      type_name(b->arena, t), where, type_name(b->arena, *common));
        return false;
    }
    *common = wider;
    return binder_count_type(b, at, wider);
}

bool binder_descend(binder *b)
{
    if (++b->query_count > SQL_MAX_QUERIES) give_up(b, "has", SQL_MAX_QUERIES, "queries and joins");
    if (b->depth == SQL_MAX_NESTING) binder_give_up_on_depth(b);
    b->depth += !b->gave_up;
    return !b->gave_up;
}

const char *binder_batch_advice(const binder *b)
{
    if (!b->unbounded_table) return "or set 'execution.runtime-mode' to 'batch'";
    return arena_printf(b->arena, "since '%s' is unbounded", b->unbounded_table);
}
