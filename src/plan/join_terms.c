/* Sorts the parts of a join's condition into keys, guards and the rest. */
#include <limits.h>

#include "plan/join.h"

int join_sides_read(const expr *e, int left_width)
{
    return (expr_reads_any(e, (column_range){0, left_width}) ? READS_LEFT : 0) |
           (expr_reads_any(e, (column_range){left_width, INT_MAX}) ? READS_RIGHT : 0);
}

/* Equal maps may list their entries in any order, and a number inside a value is not tidied. */
static bool is_stored_one_way(const type *t)
{
    for (int i = 0; i < t->field_count; i++)
        if (t->fields[i].type->storage == STORAGE_FLOAT || !is_stored_one_way(t->fields[i].type))
            return false;
    return type_has_order(t);
}

const expr *join_equality_in(const expr *part)
{
    if (expr_calls(part, "=")) return part;
    if (!expr_calls(part, "NOT")) return NULL;
    const expr *denied = part->args[0];
    return expr_calls(denied, "IS DISTINCT FROM") || expr_calls(denied, "<>") ? denied : NULL;
}

bool join_is_key(const expr *part, int left_width)
{
    const expr *equality = join_equality_in(part);
    if (!equality || !expr_is_deterministic(part)) return false;
    int first = join_sides_read(equality->args[0], left_width);
    int second = join_sides_read(equality->args[1], left_width);
    return first && second && (first ^ second) == READS_BOTH &&
           is_stored_one_way(equality->args[0]->type);
}

/* Returns whether the key says all that the part does. Two DECIMALs that no one type holds are
 * hashed as the coarser one, and then compared. */
static bool add_key(arena *a, join_terms *terms, const expr *part, int left_width)
{
    const expr *equality = join_equality_in(part);
    bool is_reversed = join_sides_read(equality->args[0], left_width) == READS_RIGHT;
    join_key key = {{equality->args[is_reversed],
                     expr_shift_columns(a, equality->args[!is_reversed], -left_width)},
                    .nulls_match = expr_calls(equality, "IS DISTINCT FROM")};
    int scale_difference = key.sides[RIGHT]->type->scale - key.sides[LEFT]->type->scale;
    if (scale_difference) {
        int finer = scale_difference > 0;
        weir_error never;
        expr_cast(&(expr_env){.arena = a}, key.sides[finer], key.sides[!finer]->type, CAST_TRY,
                  &key.sides[finer], &never);
    }
    ARENA_PUSH(a, terms->keys, terms->key_count, key);
    return !scale_difference;
}

/* The place of the last key that can fail, or -1. */
static int last_failing_key(expr_list parts, int left_width)
{
    for (int i = parts.count - 1; i >= 0; i--)
        if (join_is_key(parts.items[i], left_width) && expr_can_fail(parts.items[i])) return i;
    return -1;
}

join_terms join_split(arena *a, expr_list parts, int left_width)
{
    join_terms terms = {0};
    expr_list guards[SIDE_COUNT] = {0}, rest = {0};
    int last_protected = last_failing_key(parts, left_width);
    for (int i = 0; i < parts.count; i++) {
        const expr *part = parts.items[i];
        if (join_is_key(part, left_width) && add_key(a, &terms, part, left_width)) continue;
        int sides = join_sides_read(part, left_width);
        /* A guard sees rows that have no partner, so a part that can fail waits for a pair; unless
         * it may be there to protect a key that follows it. */
        bool may_guard = i < last_protected ? expr_is_deterministic(part) : expr_is_safe(part);
        if (sides == READS_BOTH || !may_guard) {
            expr_list_add(a, &rest, part);
            continue;
        }
        if (sides != READS_RIGHT) expr_list_add(a, &guards[LEFT], part);
        if (sides != READS_LEFT)
            expr_list_add(a, &guards[RIGHT], expr_shift_columns(a, part, -left_width));
    }
    for (int side = LEFT; side < SIDE_COUNT; side++)
        terms.guards[side] = condition_join(a, "AND", guards[side]);
    terms.rest = condition_join(a, "AND", rest);
    return terms;
}
