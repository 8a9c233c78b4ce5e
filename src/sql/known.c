/* Finds the expressions whose values are at hand: keys, calls and subqueries. */
#include "sql/binder.h"

/* ---- By form ---- */

static bool same_call(const relation *names, const ast_expr *x, const ast_expr *y)
{
    if (x->filter && y->filter ? !same_form(names, x->filter, y->filter) : x->filter != y->filter)
        return false;
    return strcasecmp(x->name, y->name) == 0 && x->user == y->user && x->distinct == y->distinct &&
           x->ignores_nulls == y->ignores_nulls && x->over == y->over;
}

static bool is_reference(const ast_expr *e)
{
    return e->kind == AST_NAME || e->kind == AST_POSITION || e->kind == AST_FIELD;
}

bool same_form(const relation *names, const ast_expr *x, const ast_expr *y)
{
    if (x == y) return true;
    if (is_reference(x) && is_reference(y)) {
        if (strcmp(x->name, y->name) != 0) return false;
        int index = find_column(names, x);
        if (index != find_column(names, y)) return false;
        if (index != NO_COLUMN) return true;
    }
    if (x->kind != y->kind || x->args.count != y->args.count) return false;
    switch (x->kind) {
    case AST_LITERAL: return expr_equal(x->literal, y->literal);
    case AST_INVALID:
    case AST_SUBQUERY: return false;
    case AST_CAST:
        if (x->cast_mode != y->cast_mode || !type_equal(x->type, y->type)) return false;
        break;
    case AST_CALL:
        if (!same_call(names, x, y)) return false;
        break;
    default: break;
    }
    for (int i = 0; i < x->args.count; i++)
        if (!same_form(names, x->args.items[i], y->args.items[i])) return false;
    return true;
}

static uint64_t hash_form(const relation *names, const ast_expr *e)
{
    if (e->kind == AST_LITERAL) return expr_hash(e->literal);
    if (e->kind == AST_INVALID || e->kind == AST_SUBQUERY) return (uintptr_t)e;
    int column = is_reference(e) ? find_column(names, e) : NO_COLUMN;
    if (column != NO_COLUMN) return (uint64_t)column;
    uint64_t hash = e->kind == AST_CAST ? (uint64_t)e->type->precision : (uintptr_t)e->over;
    if (e->name) hash = hash_mix(hash, hash_name(str_of(e->name)));
    if (e->filter) hash = hash_mix(hash, hash_form(names, e->filter));
    for (int i = 0; i < e->args.count; i++)
        hash = hash_mix(hash, hash_form(names, e->args.items[i]));
    return hash;
}

const known_expr *known_by_form(const known_exprs *known, const relation *names, const ast_expr *e)
{
    if (!known->count) return NULL;
    FOR_EACH_HASHED (i, &known->index, hash_form(names, e))
        if (same_form(names, known->items[i].source, e)) return &known->items[i];
    return NULL;
}

void known_add_form(binder *b, known_exprs *known, const relation *names, known_expr added)
{
    if (known_by_form(known, names, added.source)) return;
    ARENA_PUSH(b->arena, known->items, known->count, added);
    hash_index_add(b->arena, &known->index, hash_form(names, added.source));
}

/* ---- By identity ---- */

const known_expr *known_by_identity(const known_exprs *known, const ast_expr *e)
{
    FOR_EACH_HASHED (i, &known->index, (uintptr_t)e)
        if (known->items[i].source == e) return &known->items[i];
    return NULL;
}

bool known_add_identity(binder *b, known_exprs *known, known_expr added)
{
    if (known_by_identity(known, added.source)) return false;
    ARENA_PUSH(b->arena, known->items, known->count, added);
    hash_index_add(b->arena, &known->index, (uintptr_t)added.source);
    return true;
}

const known_subquery *known_subquery_of(const scope *s, const ast_expr *e)
{
    const known_subquery *known = s->subqueries;
    while (known && known->source != e) known = known->earlier;
    return known;
}
