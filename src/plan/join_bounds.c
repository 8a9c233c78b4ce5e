/* Finds how far apart in time a join's condition lets two rows be. */
#include "expr/function.h"
#include "expr/functions/time_unit.h"
#include "plan/join.h"

/* More than the calendar spans. */
#define FARTHEST_MS (2 * (LATEST_MS - EARLIEST_MS))

/* plus - minus + ms, where the first two are timestamp columns, or NULL. */
typedef struct time_sum {
    const expr *plus, *minus;
    int128 ms;
} time_sum;

static bool add_term(time_sum *sum, const expr *e, int sign);

static bool add_count_of_units(time_sum *sum, const expr *call, int sign)
{
    const time_unit *unit = &((const unit_call *)call->prepared)->unit;
    const expr *count = call->args[1];
    if (count->kind != EXPR_LITERAL || count->literal.is_null || unit->months ||
        unit->nanos % NANOS_PER_MS)
        return false;
    sum->ms += (int128)count->literal.as_int * (unit->nanos / NANOS_PER_MS) * sign;
    return add_term(sum, call->args[2], sign);
}

/* False if the expression is not such a sum. */
static bool add_term(time_sum *sum, const expr *e, int sign)
{
    const type *t = e->type;
    if (t->kind == TYPE_INTERVAL_MS && e->kind == EXPR_LITERAL) {
        sum->ms += (int128)e->literal.as_int * sign;
        return !e->literal.is_null;
    }
    if (t->storage != STORAGE_INT || (!type_is_timestamp(t) && t->kind != TYPE_INTERVAL_MS))
        return false;
    if (e->kind == EXPR_COLUMN) {
        const expr **place = sign > 0 ? &sum->plus : &sum->minus;
        bool fits = !*place && type_is_timestamp(t);
        *place = e;
        return fits;
    }
    if (expr_calls(e, "CAST"))
        return e->args[0]->type->kind == t->kind && e->args[0]->type->precision <= t->precision &&
               add_term(sum, e->args[0], sign);
    if (expr_calls(e, "TIMESTAMPADD")) return add_count_of_units(sum, e, sign);
    return e->arg_count == 2 && (expr_calls(e, "+") || expr_calls(e, "-")) &&
           add_term(sum, e->args[0], sign) &&
           add_term(sum, e->args[1], expr_calls(e, "+") ? sign : -sign);
}

/* The column `later` is from `least_ms` to `most_ms` after the column `earlier`, which has the
 * lower number. */
typedef struct distance {
    const expr *earlier, *later;
    int64_t least_ms, most_ms;
} distance;

static bool read_distance(const expr *part, distance *out)
{
    /* What the left operand less the right one may be. */
    static const struct {
        const char *name, *opposite;
        int64_t least, most;
    } COMPARISONS[] = {{"=", "<>", 0, 0},
                       {"<", ">=", -INT64_MAX, -1},
                       {"<=", ">", -INT64_MAX, 0},
                       {">", "<=", 1, INT64_MAX},
                       {">=", "<", 0, INT64_MAX}};
    bool is_negated = expr_calls(part, "NOT");
    const expr *call = is_negated ? part->args[0] : part;
    for (size_t i = 0; i < COUNT_OF(COMPARISONS); i++) {
        if (!expr_calls(call, is_negated ? COMPARISONS[i].opposite : COMPARISONS[i].name)) continue;
        time_sum sum = {0};
        if (!add_term(&sum, call->args[0], 1) || !add_term(&sum, call->args[1], -1) || !sum.plus ||
            !sum.minus || sum.ms > FARTHEST_MS || sum.ms < -FARTHEST_MS)
            return false;
        int64_t least = COMPARISONS[i].least, most = COMPARISONS[i].most;
        if (least != -INT64_MAX) least -= (int64_t)sum.ms;
        if (most != INT64_MAX) most -= (int64_t)sum.ms;
        *out = sum.plus->column > sum.minus->column
                   ? (distance){sum.minus, sum.plus, least, most}
                   : (distance){sum.plus, sum.minus, -most, -least};
        return true;
    }
    return false;
}

bool join_compares_times(const expr *part)
{
    return read_distance(part, &(distance){0});
}

/* What some parts say of each pair of columns, in the order in which they first speak of it. */
typedef struct distances {
    distance *items;
    int count;
    hash_index by_columns;
} distances;

static bool same_columns(const distance *x, const distance *y)
{
    return x->earlier->column == y->earlier->column && x->later->column == y->later->column;
}

static void narrow(arena *a, distances *known, distance d)
{
    uint64_t hash = hash_mix((uint64_t)d.earlier->column, (uint64_t)d.later->column);
    FOR_EACH_HASHED (i, &known->by_columns, hash) {
        distance *whole = &known->items[i];
        if (!same_columns(whole, &d)) continue;
        whole->least_ms = MAX(whole->least_ms, d.least_ms);
        whole->most_ms = MIN(whole->most_ms, d.most_ms);
        return;
    }
    ARENA_PUSH(a, known->items, known->count, d);
    hash_index_add(a, &known->by_columns, hash);
}

static expr_list parts_on_other_columns(arena *a, expr_list parts, const distance *taken)
{
    expr_list others = {0};
    distance d;
    for (int i = 0; i < parts.count; i++)
        if (!read_distance(parts.items[i], &d) || !same_columns(&d, taken))
            expr_list_add(a, &others, parts.items[i]);
    return others;
}

join_bounds join_take_bounds(arena *a, expr_list *parts, int left_width, const bool *eligible)
{
    distances known = {0};
    for (int i = 0; i < parts->count; i++) {
        distance d;
        if (!read_distance(parts->items[i], &d)) continue;
        int left = d.earlier->column, right = d.later->column;
        if (left >= left_width || right < left_width) continue;
        if (!eligible || (eligible[left] && eligible[right])) narrow(a, &known, d);
    }
    for (int i = 0; i < known.count; i++) {
        distance d = known.items[i];
        if (d.least_ms == -INT64_MAX || d.most_ms == INT64_MAX) continue;
        *parts = parts_on_other_columns(a, *parts, &d);
        return (join_bounds){
            {d.earlier, expr_shift_columns(a, d.later, -left_width)}, d.least_ms, d.most_ms};
    }
    return (join_bounds){0};
}
