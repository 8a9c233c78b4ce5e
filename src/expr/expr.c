/* Makes the leaves of expressions, and compares, searches and copies their trees. */
#include "base/hash_index.h"
#include "expr/function.h"
#include "expr/value_set.h"

const expr *expr_column(arena *a, int index, const type *t)
{
    return arena_copy(a, &(expr){.kind = EXPR_COLUMN, .type = t, .column = index}, sizeof(expr));
}

const expr *expr_literal(arena *a, const type *t, value v)
{
    expr literal = {.kind = EXPR_LITERAL, .type = t, .literal = v.is_null ? NULL_VALUE : v};
    return arena_copy(a, &literal, sizeof literal);
}

const expr *expr_inner_call(arena *a, const function *f, const type *t, const expr *first,
                            const expr *second)
{
    const expr *args[] = {first, second};
    expr made = {.kind = EXPR_CALL,
                 .type = t,
                 .function = f,
                 .kernel = f->kernel,
                 .args = arena_copy(a, args, sizeof args),
                 .arg_count = 2};
    return arena_copy(a, &made, sizeof made);
}

static bool literal_equal(const type *t, value a, value b)
{
    /* 0.0 and -0.0 are equal, but cannot stand for each other. */
    if (t->storage == STORAGE_FLOAT) return a.is_null == b.is_null && a.as_int == b.as_int;
    return value_compare(t, a, b) == 0;
}

bool expr_equal(const expr *a, const expr *b)
{
    if (a == b) return true;
    if (a->kind != b->kind || !type_equal(a->type, b->type)) return false;
    if (a->kind == EXPR_COLUMN) return a->column == b->column;
    if (a->kind == EXPR_LITERAL) return literal_equal(a->type, a->literal, b->literal);
    if (a->function != b->function || a->arg_count != b->arg_count) return false;
    for (int i = 0; i < a->arg_count; i++)
        if (!expr_equal(a->args[i], b->args[i])) return false;
    return true;
}

uint64_t expr_hash(const expr *e)
{
    if (!e) return 0;
    uint64_t hash = hash_mix(hash_mix(e->kind, e->type->kind), (uint64_t)e->type->precision);
    if (e->kind == EXPR_COLUMN) return hash_mix(hash, (uint64_t)e->column);
    if (e->kind == EXPR_LITERAL) return hash_mix(hash, value_hash(e->type, e->literal));
    hash = hash_mix(hash, (uintptr_t)e->function);
    for (int i = 0; i < e->arg_count; i++) hash = hash_mix(hash, expr_hash(e->args[i]));
    return hash;
}

bool expr_is_deterministic(const expr *e)
{
    if (e->kind != EXPR_CALL) return true;
    for (int i = 0; i < e->arg_count; i++)
        if (!expr_is_deterministic(e->args[i])) return false;
    return !e->function->is_volatile;
}

void expr_mark_columns(const expr *e, bool *used)
{
    if (e->kind == EXPR_COLUMN) used[e->column] = true;
    for (int i = 0; i < e->arg_count; i++) expr_mark_columns(e->args[i], used);
}

/* Types and literals stay as they are, so the kernel and what it prepared still hold. */
const expr *expr_rewrite(arena *a, const expr *e, expr_replacer *replace, const void *context)
{
    const expr *replacement = replace(a, e, context);
    if (replacement) return replacement;
    if (e->arg_count == 0) return e;
    expr *copy = arena_copy(a, e, sizeof *e);
    copy->args = ARENA_ARRAY(a, const expr *, e->arg_count);
    for (int i = 0; i < e->arg_count; i++)
        copy->args[i] = expr_rewrite(a, e->args[i], replace, context);
    return copy;
}

static const expr *substituted(arena *a, const expr *e, const void *replacements)
{
    (void)a;
    return e->kind == EXPR_COLUMN ? ((const expr *const *)replacements)[e->column] : NULL;
}

const expr *expr_substitute(arena *a, const expr *e, const expr *const *replacements)
{
    return expr_rewrite(a, e, substituted, replacements);
}

bool expr_calls(const expr *e, const char *function)
{
    return e->kind == EXPR_CALL && strcmp(e->function->name, function) == 0;
}

int expr_count_terms(const expr *e, int limit)
{
    int count = 1;
    for (int i = 0; i < e->arg_count && count <= limit; i++)
        count += expr_count_terms(e->args[i], limit - count);
    return count;
}
