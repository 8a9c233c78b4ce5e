#include "expr/event_time.h"

#include <inttypes.h>

#include "expr/function.h"

static const expr *make_call(arena *a, const function *f, const type *gives, const expr *time,
                             int64_t constant)
{
    return expr_inner_call(a, f, gives, time,
                           expr_literal(a, type_simple(TYPE_BIGINT), (value){.as_int = constant}));
}

static int64_t constant_of(const call *c)
{
    return c->expr->args[1]->literal.as_int;
}

static void to_milliseconds(call *c, const column *args, selection rows, column *out)
{
    const column time = args[0];
    int64_t unit_ms = constant_of(c), *ms = out->ints;
    bool is_wide = time.type->storage == STORAGE_WIDE;
    FOR_EACH_ROW (row, rows) {
        int64_t count = UNLIKELY(is_wide) ? value_to_moment(time.type, column_get(&time, row)).ms
                                          : time.ints[row];
        if (UNLIKELY(__builtin_mul_overflow(count, unit_ms, &ms[row])))
            call_fail_row(c, row, "its event time, %" PRId64 ", overflows in milliseconds", count);
        if (UNLIKELY(column_is_null(&time, row))) call_fail_row(c, row, "its event time is NULL");
    }
    out->nulls = NULL;
}

const expr *expr_event_time(arena *a, const expr *time, int64_t unit_ms)
{
    static const kernel KERNEL = {.per_batch = to_milliseconds, .sees_nulls = true};
    static const function FUNCTION = {.name = "$MILLISECONDS", .kernel = &KERNEL};
    return make_call(a, &FUNCTION, type_simple(TYPE_BIGINT), time, unit_ms);
}

static void to_timestamp(call *c, const column *args, selection rows, column *out)
{
    FOR_EACH_ROW (row, rows) {
        int64_t ms = out->ints[row] = args[0].ints[row];
        if (ms >= EARLIEST_MS && ms <= LATEST_MS) continue;
        out->ints[row] = 0;
        call_fail_row(c, row, "its timestamp, %" PRId64 ", is not in the years 0 to 9999", ms);
    }
}

const expr *expr_event_timestamp(arena *a, const expr *ms, type_kind kind)
{
    static const kernel KERNEL = {.per_batch = to_timestamp};
    static const function FUNCTION = {.name = "$TIMESTAMP", .kernel = &KERNEL};
    return make_call(a, &FUNCTION, type_temporal(kind, 3), ms, 3);
}

static void to_watermark(call *c, const column *args, selection rows, column *out)
{
    int64_t bound_ms = constant_of(c);
    FOR_EACH_ROW (row, rows) out->ints[row] = watermark_behind(args[0].ints[row], bound_ms);
}

const expr *expr_watermark_behind(arena *a, const expr *ms, int64_t bound_ms)
{
    static const kernel KERNEL = {.per_batch = to_watermark};
    static const function FUNCTION = {.name = "$BEHIND", .kernel = &KERNEL};
    return make_call(a, &FUNCTION, type_simple(TYPE_BIGINT), ms, bound_ms);
}
