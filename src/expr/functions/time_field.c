/* The fields of a time, the clock and the watermark. */
#include "expr/functions/text_result.h"
#include "expr/functions/time_unit.h"

ALWAYS_INLINE int64_t field_of(unit_kind unit, moment wall)
{
    int64_t days = floor_div(wall.ms, MS_PER_DAY), ms = wall.ms - days * MS_PER_DAY;
    switch (unit) {
    case UNIT_MILLENNIUM: return (calendar_date(days).year + 999) / 1000;
    case UNIT_CENTURY: return (calendar_date(days).year + 99) / 100;
    case UNIT_DECADE: return calendar_date(days).year / 10;
    case UNIT_YEAR: return calendar_date(days).year;
    case UNIT_QUARTER: return (calendar_date(days).month + 2) / 3;
    case UNIT_MONTH: return calendar_date(days).month;
    case UNIT_WEEK: return calendar_iso_week(days).week;
    case UNIT_DAY: return calendar_date(days).day;
    case UNIT_HOUR: return ms / MS_PER_HOUR;
    case UNIT_MINUTE: return ms / MS_PER_MINUTE % 60;
    case UNIT_SECOND: return ms / MS_PER_SECOND % 60;
    case UNIT_MILLISECOND: return ms % 1000;
    case UNIT_MICROSECOND: return ms % 1000 * 1000 + wall.nanos / 1000;
    case UNIT_NANOSECOND: return ms % 1000 * NANOS_PER_MS + wall.nanos;
    case UNIT_DOW: return calendar_weekday(days) % 7 + 1;
    case UNIT_DOY: return calendar_day_of_year(days);
    case UNIT_ISODOW: return calendar_weekday(days);
    case UNIT_ISOYEAR: return calendar_iso_week(days).year;
    default: return floor_div(wall.ms, MS_PER_SECOND);
    }
}

static void extract(call *c, const column *args, selection rows, column *out)
{
    unit_call how = *(const unit_call *)c->expr->prepared;
    column times = args[1];
    int64_t *fields = out->ints;
    FOR_EACH_ROW (row, rows) {
        moment m = moment_at(&times, row);
        if (how.zone) m.ms = zone_to_local(how.zone, m.ms);
        fields[row] = field_of(how.unit.kind, m);
    }
}

/* Each field has the sign of the interval. */
static value extract_from_interval(call *c, const value *args)
{
    const time_unit *unit = &((const unit_call *)c->expr->prepared)->unit;
    int64_t amount = args[1].as_int;
    if (unit->kind == UNIT_EPOCH) return int_value(amount / MS_PER_SECOND);
    if (unit->kind == UNIT_DAY) return int_value(amount / MS_PER_DAY);
    if (unit->kind == UNIT_MONTH) return int_value(amount % 12);
    if (unit->kind == UNIT_QUARTER) return int_value((amount % 12 - 1) / 3 + 1);
    if (unit->months) return int_value(amount / unit->months);
    int64_t ms = amount % MS_PER_DAY, sign = ms < 0 ? -1 : 1;
    return int_value(sign * field_of(unit->kind, (moment){sign * ms, 0}));
}

static bool has_field(type_kind kind, unit_kind unit)
{
    bool is_of_clock = unit >= UNIT_HOUR && unit <= UNIT_NANOSECOND;
    switch (kind) {
    case TYPE_TIME: return is_of_clock;
    case TYPE_INTERVAL_MONTHS: return unit <= UNIT_MONTH;
    case TYPE_INTERVAL_MS: return is_of_clock || unit == UNIT_DAY || unit == UNIT_EPOCH;
    default: return true;
    }
}

static weir_status resolve_extract(call_site *site, weir_error *err)
{
    static const kernel FROM_INTERVAL = {.per_row = extract_from_interval};
    TRY(call_site_prepare_unit(site, 0, UNIT_EPOCH, 1, true, err));
    const time_unit *unit = &((const unit_call *)site->prepared)->unit;
    const type *t = site->args[1]->type;
    if (!has_field(t->kind, unit->kind))
        return refuse(err, NO_PLACE, "%s has no %s", type_name(site->env->arena, t), unit->name);
    if (!type_is_point_in_time(t)) site->kernel = &FROM_INTERVAL;
    return WEIR_OK;
}

/* YEAR(x) is EXTRACT(YEAR FROM x), and so on. */
static weir_status resolve_shorthand(call_site *site, weir_error *err)
{
    const char *name = site->function->name;
    str unit = strcmp(name, "DAYOFMONTH") == 0  ? STR("DAY")
               : strcmp(name, "DAYOFWEEK") == 0 ? STR("DOW")
               : strcmp(name, "DAYOFYEAR") == 0 ? STR("DOY")
                                                : str_of(name);
    const expr *args[] = {
        expr_literal(site->env->arena, type_simple(TYPE_STRING), text_value(unit)), site->args[0]};
    return expr_call(site->env, "EXTRACT", args, 2, &site->replacement, err);
}

static void read_clock(call *c, const column *args, selection rows, column *out)
{
    (void)args;
    int64_t now = c->ev->now_ms;
    if (out->type->kind != TYPE_TIMESTAMP_LTZ) now = zone_to_local(c->expr->prepared, now);
    if (out->type->kind == TYPE_DATE) now = floor_div(now, MS_PER_DAY);
    if (out->type->kind == TYPE_TIME) now = floor_mod(now, MS_PER_DAY) / 1000 * 1000;
    FOR_EACH_ROW (row, rows) out->ints[row] = now;
}

static weir_status resolve_clock(call_site *site, weir_error *err)
{
    (void)err;
    if (type_is_timestamp(site->type)) site->type = type_temporal(site->type->kind, 3);
    site->prepared = site->env->local_zone;
    return WEIR_OK;
}

static value read_clock_in_seconds(call *c, const value *args)
{
    (void)args;
    return int_value(floor_div(c->ev->now_ms, MS_PER_SECOND));
}

static column read_watermark(call *c, const batch *input, selection rows)
{
    column out = column_new_nullable(c->arena, c->expr->type, input->size);
    FOR_EACH_ROW (row, rows) {
        int64_t ms = c->ev->watermark_of(input, row);
        column_set(&out, row, ms < EARLIEST_MS ? NULL_VALUE : int_value(MIN(ms, LATEST_MS)));
    }
    return out;
}

static weir_status resolve_watermark(call_site *site, weir_error *err)
{
    (void)err;
    site->type = type_temporal(site->args[0]->type->kind, 3);
    return WEIR_OK;
}

#define CLOCK PER_BATCH(read_clock), resolve_clock, .is_volatile = true

const function TIME_FIELD_FUNCTIONS[] = {
    {"EXTRACT", "sx", TYPE_BIGINT, PER_BATCH(extract), resolve_extract},
    {"YEAR", "x", .resolve = resolve_shorthand},
    {"QUARTER", "x", .resolve = resolve_shorthand},
    {"MONTH", "x", .resolve = resolve_shorthand},
    {"WEEK", "x", .resolve = resolve_shorthand},
    {"DAYOFYEAR", "x", .resolve = resolve_shorthand},
    {"DAYOFMONTH", "x", .resolve = resolve_shorthand},
    {"DAYOFWEEK", "x", .resolve = resolve_shorthand},
    {"HOUR", "x", .resolve = resolve_shorthand},
    {"MINUTE", "x", .resolve = resolve_shorthand},
    {"SECOND", "x", .resolve = resolve_shorthand},
    {"NOW", "", TYPE_TIMESTAMP_LTZ, CLOCK},
    {"PROCTIME", "", TYPE_TIMESTAMP_LTZ, CLOCK},
    {"CURRENT_TIMESTAMP", "", TYPE_TIMESTAMP_LTZ, CLOCK},
    {"CURRENT_ROW_TIMESTAMP", "", TYPE_TIMESTAMP_LTZ, CLOCK},
    {"LOCALTIMESTAMP", "", TYPE_TIMESTAMP, CLOCK},
    {"CURRENT_DATE", "", TYPE_DATE, CLOCK},
    {"CURRENT_TIME", "", TYPE_TIME, CLOCK},
    {"LOCALTIME", "", TYPE_TIME, CLOCK},
    {"CURRENT_WATERMARK", "t", WITH_KERNEL(.lazy = read_watermark), resolve_watermark,
     .is_volatile = true},
    {"UNIX_TIMESTAMP", "", TYPE_BIGINT, PER_ROW(read_clock_in_seconds), .is_volatile = true},
    {0},
};
