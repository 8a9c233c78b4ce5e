/* Moving, subtracting and rounding dates, times and timestamps. As in Flink, a TIMESTAMP_LTZ moves
 * in UTC, so that a day is always 24 hours, and is rounded in the session's zone. */
#include "expr/functions/time_unit.h"

/* Enough to leave the calendar from anywhere in it. */
#define MONTHS_BEYOND_RANGE INT64_C(200000)
#define MS_BEYOND_RANGE (2 * (LATEST_MS - EARLIEST_MS))

static int64_t clamp(int128 number, int64_t limit)
{
    return (int64_t)MAX(MIN(number, limit), -limit);
}

static moment add_months(moment m, int128 months)
{
    int64_t days = floor_div(m.ms, MS_PER_DAY);
    m.ms += (calendar_add_months(days, clamp(months, MONTHS_BEYOND_RANGE)) - days) * MS_PER_DAY;
    return m;
}

/* A TIME ignores months, and a DATE what is less than a day. */
static void store_moved(call *c, const column *out, uint32_t row, moment m, int128 months,
                        int128 nanos)
{
    type_kind kind = out->type->kind;
    if (months && kind != TYPE_TIME) m = add_months(m, months);
    if (kind == TYPE_TIME) nanos %= MS_PER_DAY * NANOS_PER_MS;
    if (kind == TYPE_DATE) nanos -= nanos % (MS_PER_DAY * NANOS_PER_MS);
    if (nanos) {
        nanos += m.nanos;
        int128 ms = nanos / NANOS_PER_MS - (nanos % NANOS_PER_MS < 0);
        m = (moment){m.ms + clamp(ms, MS_BEYOND_RANGE), (int32_t)(nanos - ms * NANOS_PER_MS)};
    }
    call_store_moment(c, out, row, m);
}

/* ---- + and - ---- */

static int sign_of(const call *c)
{
    return c->expr->function->name[0] == '-' ? -1 : 1;
}

static void move(call *c, const column *args, selection rows, column *out)
{
    bool by_months = args[1].type->kind == TYPE_INTERVAL_MONTHS;
    FOR_EACH_ROW (row, rows) {
        int128 amount = (int128)args[1].ints[row] * sign_of(c);
        store_moved(c, out, row, moment_at(&args[0], row), by_months ? amount : 0,
                    by_months ? 0 : amount * NANOS_PER_MS);
    }
}

/* The watermark of nearly every job, so it is one addition and one comparison for each row. */
static void move_by_literal_ms(call *c, const column *args, selection rows, column *out)
{
    int64_t amount = clamp(c->expr->args[1]->literal.as_int, MS_BEYOND_RANGE) * sign_of(c);
    const int64_t *times = args[0].ints;
    int64_t *moved = out->ints;
    FOR_EACH_ROW (row, rows) {
        int64_t ms = moved[row] = (int64_t)((uint64_t)times[row] + (uint64_t)amount);
        if (UNLIKELY(!calendar_holds(ms))) call_store_moment(c, out, row, (moment){ms, 0});
    }
}

/* Widens the type so that a result keeps a fraction of so many digits. */
static const type *with_digits(const type *t, int digits)
{
    return t->kind == TYPE_DATE || t->precision >= digits ? t : type_temporal(t->kind, digits);
}

static weir_status resolve_move(call_site *site, weir_error *err)
{
    static const kernel BY_LITERAL_MS = {.per_batch = move_by_literal_ms};
    if (site->function->signature[0] == 'v') {
        const expr *interval = site->args[0];
        site->args[0] = site->args[1];
        site->args[1] = interval;
    }
    const type *t = site->type = site->args[0]->type;
    if (!type_is_point_in_time(t))
        return call_site_refuse(site, "an INTERVAL with a date, time or timestamp", err);
    if (site->args[1]->type->kind != TYPE_INTERVAL_MS) return WEIR_OK;
    value amount;
    bool is_literal = call_site_literal(site, 1, &amount);
    if (!is_literal || amount.as_int % MS_PER_SECOND) site->type = with_digits(t, 3);
    if (is_literal && type_is_timestamp(t) && t->storage == STORAGE_INT)
        site->kernel = &BY_LITERAL_MS;
    return WEIR_OK;
}

static void timestamp_add(call *c, const column *args, selection rows, column *out)
{
    const time_unit *unit = &((const unit_call *)c->expr->prepared)->unit;
    FOR_EACH_ROW (row, rows) {
        int128 count = args[1].ints[row];
        store_moved(c, out, row, moment_at(&args[2], row), count * unit->months,
                    count * unit->nanos);
    }
}

static weir_status resolve_add(call_site *site, weir_error *err)
{
    if (type_is_text(site->args[2]->type))
        TRY(call_site_cast(site, 2, type_simple(TYPE_TIMESTAMP), err));
    TRY(call_site_prepare_unit(site, 0, UNIT_NANOSECOND, 2, false, err));
    unit_kind unit = ((const unit_call *)site->prepared)->unit.kind;
    const type *t = site->args[2]->type;
    if (t->kind == TYPE_DATE && unit > UNIT_DAY) t = type_simple(TYPE_TIMESTAMP);
    int digits = unit > UNIT_SECOND ? 3 * (int)(unit - UNIT_SECOND) : 0;
    site->type = with_digits(t, t->kind == TYPE_TIME ? MIN(digits, 3) : digits);
    return WEIR_OK;
}

/* ---- Differences ---- */

static int64_t months_between(moment from, moment to)
{
    if (moment_to_nanos(to) < moment_to_nanos(from)) return -months_between(to, from);
    civil_date first = calendar_date(floor_div(from.ms, MS_PER_DAY));
    civil_date last = calendar_date(floor_div(to.ms, MS_PER_DAY));
    int64_t months = (last.year - first.year) * 12 + last.month - first.month;
    return months - (moment_to_nanos(add_months(from, months)) > moment_to_nanos(to));
}

static int128 units_between(const time_unit *unit, moment from, moment to)
{
    if (unit->months) return months_between(from, to) / unit->months;
    if (unit->nanos >= NANOS_PER_MS && from.nanos == to.nanos)
        return (to.ms - from.ms) / (unit->nanos / NANOS_PER_MS);
    return (moment_to_nanos(to) - moment_to_nanos(from)) / unit->nanos;
}

static void timestamp_diff(call *c, const column *args, selection rows, column *out)
{
    const time_unit *unit = &((const unit_call *)c->expr->prepared)->unit;
    int64_t least = type_min(out->type), most = type_max(out->type);
    FOR_EACH_ROW (row, rows) {
        int128 count = units_between(unit, moment_at(&args[1], row), moment_at(&args[2], row));
        bool fits = count >= least && count <= most;
        out->ints[row] = fits ? (int64_t)count : 0;
        if (!fits)
            call_fail_row(c, row, "the result of TIMESTAMPDIFF overflows %s; use a larger unit",
                          type_name(c->arena, out->type));
    }
}

/* Puts two arguments on one timeline: if either is an instant, the other becomes one. */
static weir_status align_timelines(call_site *site, int first, weir_error *err)
{
    for (int i = 0; i < 2; i++) {
        const type *t = site->args[first + i]->type, *other = site->args[first + 1 - i]->type;
        if (!type_is_point_in_time(t) || (t->kind == TYPE_TIME) != (other->kind == TYPE_TIME))
            return call_site_refuse(site, "two dates or timestamps, or two times", err);
        if (other->kind == TYPE_TIMESTAMP_LTZ && t->kind != other->kind)
            TRY(call_site_cast(site, first + i,
                               type_temporal(other->kind, t->kind == TYPE_DATE ? 0 : t->precision),
                               err));
    }
    return WEIR_OK;
}

static weir_status resolve_diff(call_site *site, weir_error *err)
{
    for (int i = 1; i <= 2; i++)
        if (type_is_text(site->args[i]->type) || site->args[i]->type->kind == TYPE_NULL)
            TRY(call_site_cast(site, i, type_simple(TYPE_TIMESTAMP), err));
    TRY(call_site_prepare_unit(site, 0, UNIT_NANOSECOND, 1, false, err));
    if (((const unit_call *)site->prepared)->unit.kind == UNIT_NANOSECOND)
        site->type = type_simple(TYPE_BIGINT);
    return align_timelines(site, 1, err);
}

static void subtract(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows)
        out->ints[row] = moment_at(&args[0], row).ms - moment_at(&args[1], row).ms;
}

static weir_status resolve_subtract(call_site *site, weir_error *err)
{
    return align_timelines(site, 0, err);
}

static void subtract_in_months(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows)
        out->ints[row] = months_between(moment_at(&args[1], row), moment_at(&args[0], row));
}

/* The third argument gives only its type. */
static weir_status resolve_difference(call_site *site, weir_error *err)
{
    static const kernel IN_MONTHS = {.per_batch = subtract_in_months};
    site->type = site->args[--site->arg_count]->type;
    if (site->type->kind == TYPE_INTERVAL_MONTHS) site->kernel = &IN_MONTHS;
    return align_timelines(site, 0, err);
}

/* Both ends count, and either may come first. */
static weir_status resolve_overlaps(call_site *site, weir_error *err)
{
    const expr_env *env = site->env;
    const expr *starts[2], *ends[2], *tests[2];
    for (int i = 0; i < 2; i++) {
        const expr *period[] = {site->args[2 * i], site->args[2 * i + 1]};
        type_kind kind = period[1]->type->kind;
        if (kind == TYPE_INTERVAL_MONTHS || kind == TYPE_INTERVAL_MS)
            TRY(expr_call(env, "+", period, 2, &period[1], err));
        if (!type_is_point_in_time(period[0]->type))
            return call_site_refuse(site, "two periods of dates, times or timestamps", err);
        const expr *ordered;
        TRY(expr_call(env, "<=", period, 2, &ordered, err));
        TRY(expr_call(env, "CASE", (const expr *[]){ordered, period[0], period[1]}, 3, &starts[i],
                      err));
        TRY(expr_call(env, "CASE", (const expr *[]){ordered, period[1], period[0]}, 3, &ends[i],
                      err));
    }
    for (int i = 0; i < 2; i++)
        TRY(expr_call(env, ">=", (const expr *[]){ends[i], starts[1 - i]}, 2, &tests[i], err));
    return expr_call(env, "AND", tests, 2, &site->replacement, err);
}

/* ---- FLOOR and CEIL ---- */

/* Weeks start on Sunday, and centuries and millennia with their year 1. */
static int64_t round_wall_time(const time_unit *unit, moment m, bool up)
{
    /* Rounding up is finding the boundary after the moment just before. */
    int64_t ms = m.ms - (up && !m.nanos);
    if (unit->nanos) {
        int64_t length = unit->nanos / NANOS_PER_MS;
        int64_t origin = unit->kind == UNIT_WEEK ? 3 * MS_PER_DAY : 0;
        return ms - floor_mod(ms - origin, length) + up * length;
    }
    civil_date date = calendar_date(floor_div(ms, MS_PER_DAY));
    int64_t month = date.year * 12 + date.month - 1, origin = unit->kind <= UNIT_CENTURY ? 12 : 0;
    month += up * unit->months - floor_mod(month - origin, unit->months);
    date = (civil_date){(int)floor_div(month, 12), (int)floor_mod(month, 12) + 1, 1};
    return calendar_days(date) * MS_PER_DAY;
}

static void round_time(call *c, const column *args, selection rows, column *out)
{
    const unit_call *how = c->expr->prepared;
    bool up = c->expr->function->name[0] == 'C';
    FOR_EACH_ROW (row, rows) {
        moment m = moment_at(&args[0], row);
        int64_t offset = how->zone ? zone_to_local(how->zone, m.ms) - m.ms : 0;
        int64_t wall = round_wall_time(&how->unit, (moment){m.ms + offset, m.nanos}, up);
        /* A day may begin under another offset; an hour that is repeated must keep its own. */
        bool by_days = how->zone && how->unit.kind <= UNIT_DAY;
        call_store_moment(c, out, row,
                          (moment){by_days ? zone_to_instant(how->zone, wall) : wall - offset, 0});
    }
}

static weir_status resolve_round(call_site *site, weir_error *err)
{
    TRY(call_site_prepare_unit(site, 1, UNIT_MILLISECOND, 0, false, err));
    site->type = site->args[0]->type;
    return WEIR_OK;
}

const function TIME_ARITHMETIC_FUNCTIONS[] = {
    {"+", "xv", PER_BATCH(move), resolve_move},
    {"+", "vx", PER_BATCH(move), resolve_move},
    {"-", "xv", PER_BATCH(move), resolve_move},
    {"-", "tt", TYPE_INTERVAL_MS, PER_BATCH(subtract), resolve_subtract},
    {"-", "dd", TYPE_INTERVAL_MS, PER_BATCH(subtract), resolve_subtract},
    {"$DIFFERENCE", "xxv", PER_BATCH(subtract), resolve_difference},
    {"TIMESTAMPADD", "six", PER_BATCH(timestamp_add), resolve_add},
    {"TIMESTAMPDIFF", "sxx", TYPE_INT, PER_BATCH(timestamp_diff), resolve_diff},
    {"OVERLAPS", "xxxx", .resolve = resolve_overlaps},
    {"FLOOR", "xs", PER_BATCH(round_time), resolve_round},
    {"CEIL", "xs", PER_BATCH(round_time), resolve_round},
    {"CEILING", "xs", PER_BATCH(round_time), resolve_round},
    {0},
};
