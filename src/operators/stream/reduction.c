/* Fields are added and compared as SQL's values are. */
#include "operators/stream/reduction.h"

#include "data/decimal.h"
#include "operators/aggregate/aggregator.h"
#include "operators/stream/keyed.h"

static const layout *without_null(const layout *l)
{
    return l->kind == WEIR_KIND_NULLABLE ? l->element : l;
}

static int64_t load_integer(const void *at, size_t size)
{
    switch (size) {
    case 1: return *(const int8_t *)at;
    case 2: return *(const int16_t *)at;
    case 4: return *(const int32_t *)at;
    default: return *(const int64_t *)at;
    }
}

static double load_real(const void *at, size_t size)
{
    return size == sizeof(float) ? *(const float *)at : *(const double *)at;
}

static int128 load_wide(const void *at, size_t size)
{
    return size == sizeof(int128) ? *(const int128 *)at : load_integer(at, size);
}

ALWAYS_INLINE bool is_null(const layout *field, const char *at)
{
    const layout *l = without_null(field);
    if (l != field && *(const bool *)(at + l->size)) return true;
    return l->points_elsewhere && !*(const char *const *)at;
}

static int compare(const layout *l, const void *x, const void *y)
{
    const size_t size = l->size;
    if (l->type->storage == STORAGE_TEXT) return str_compare(record_text(l, x), record_text(l, y));
    if (l->type->storage == STORAGE_FLOAT)
        return value_compare(l->type, (value){.as_float = load_real(x, size)},
                             (value){.as_float = load_real(y, size)});
    int128 a = load_wide(x, size), b = load_wide(y, size);
    return (a > b) - (a < b);
}

/* False if the sum does not fit. */
static bool add_to(const layout *l, void *sum, const void *added)
{
    const type *t = l->type;
    if (t->storage == STORAGE_FLOAT) {
        if (l->size == sizeof(float))
            *(float *)sum += *(const float *)added;
        else
            *(double *)sum += *(const double *)added;
        return true;
    }
    if (t->storage == STORAGE_WIDE) {
        int128 wide;
        if (!decimal_add(load_wide(sum, l->size), t->scale, load_wide(added, l->size), t->scale,
                         t->precision, t->scale, &wide))
            return false;
        memcpy(sum, &wide, l->size);
        return true;
    }
    int64_t x = load_integer(sum, l->size), y = load_integer(added, l->size);
    switch (l->size) {
    case 1: return !__builtin_add_overflow(x, y, (int8_t *)sum);
    case 2: return !__builtin_add_overflow(x, y, (int16_t *)sum);
    case 4: return !__builtin_add_overflow(x, y, (int32_t *)sum);
    default: return !__builtin_add_overflow(x, y, (int64_t *)sum);
    }
}

static void fail_sum(const reduction *r, stream_call *c)
{
    const layout *l = c->node->key;
    arena *a = c->base.arena;
    column *keys = ARENA_ARRAY(a, column, l->member_count);
    records_to_columns(l, weir_current_key(&c->base), 1, a, keys, &(const char **){NULL});
    aggregate_call sum = {AGGREGATE_SUM, arena_printf(a, "the sum of '%s'", r->field.name),
                          .is_of_field = true, .type = r->field.layout->type};
    weir_error err;
    aggregate_fail(&sum, NO_PLACE, l->row->fields, keys, l->member_count, a, &err);
    weir_fail_job(&c->base, "%s", err.message);
}

void reduction_apply(const reduction *r, stream_call *c, void *total, const void *record)
{
    if (r->kind == REDUCE_BY_FUNCTION) {
        r->function(&c->base, total, record);
        return;
    }
    const layout *l = r->field.layout;
    char *own = (char *)total + r->field.offset;
    const char *other = (const char *)record + r->field.offset;
    if (is_null(l, other)) return;
    if (!is_null(l, own)) {
        if (r->kind == REDUCE_SUM) {
            if (UNLIKELY(!add_to(without_null(l), own, other))) fail_sum(r, c);
            return;
        }
        int order = compare(without_null(l), other, own);
        if (r->kind == REDUCE_MIN || r->kind == REDUCE_MIN_BY ? order >= 0 : order <= 0) return;
    }
    if (r->kind >= REDUCE_MIN_BY)
        memcpy(total, record, r->record_bytes);
    else
        memcpy(own, other, l->size);
}
