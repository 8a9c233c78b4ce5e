#include "expr/list.h"

void expr_set_append(arena *a, expr_set *set, const expr *e)
{
    expr_list_add(a, &set->list, e);
    hash_index_add(a, &set->index, expr_hash(e));
}

expr_set expr_set_of(arena *a, expr_list list)
{
    expr_set set = {0};
    for (int i = 0; i < list.count; i++) expr_set_append(a, &set, list.items[i]);
    return set;
}

int expr_set_find(const expr_set *set, const expr *e)
{
    int first = -1;
    FOR_EACH_HASHED (i, &set->index, expr_hash(e))
        if (set->list.items[i] && expr_equal(set->list.items[i], e)) first = i;
    return first;
}

int expr_set_add(arena *a, expr_set *set, const expr *e)
{
    int found = expr_set_find(set, e);
    if (found >= 0) return found;
    expr_set_append(a, set, e);
    return set->list.count - 1;
}
