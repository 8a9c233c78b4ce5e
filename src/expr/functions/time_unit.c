/* The table of units, and storing moments. */
#include "expr/functions/time_unit.h"

const time_unit TIME_UNITS[] = {
    {UNIT_MILLENNIUM, "MILLENNIUM", .months = 12000},
    {UNIT_CENTURY, "CENTURY", .months = 1200},
    {UNIT_DECADE, "DECADE", .months = 120},
    {UNIT_YEAR, "YEAR", .months = 12},
    {UNIT_QUARTER, "QUARTER", .months = 3},
    {UNIT_MONTH, "MONTH", .months = 1},
    {UNIT_WEEK, "WEEK", .nanos = MS_PER_DAY * NANOS_PER_MS * 7},
    {UNIT_DAY, "DAY", .nanos = MS_PER_DAY * NANOS_PER_MS},
    {UNIT_HOUR, "HOUR", .nanos = MS_PER_HOUR * NANOS_PER_MS},
    {UNIT_MINUTE, "MINUTE", .nanos = MS_PER_MINUTE * NANOS_PER_MS},
    {UNIT_SECOND, "SECOND", .nanos = MS_PER_SECOND * NANOS_PER_MS},
    {UNIT_MILLISECOND, "MILLISECOND", .nanos = NANOS_PER_MS},
    {UNIT_MICROSECOND, "MICROSECOND", .nanos = 1000},
    {UNIT_NANOSECOND, "NANOSECOND", .nanos = 1},
    {UNIT_DOW, .name = "DOW"},
    {UNIT_DOY, .name = "DOY"},
    {UNIT_ISODOW, .name = "ISODOW"},
    {UNIT_ISOYEAR, .name = "ISOYEAR"},
    {UNIT_EPOCH, .name = "EPOCH"},
};

const time_unit *time_unit_find(str name)
{
    const str prefix = STR("SQL_TSI_");
    if (name.size > prefix.size && str_equal_nocase(str_slice(name, 0, prefix.size), prefix))
        name = str_slice(name, prefix.size, name.size);
    if (name.size && (name.data[name.size - 1] | 0x20) == 's') name.size--;
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (str_equal_nocase(name, str_of(TIME_UNITS[i].name))) return &TIME_UNITS[i];
    return NULL;
}

static weir_status read_unit(const call_site *site, int index, unit_kind last, time_unit *out,
                             weir_error *err)
{
    value given;
    const time_unit *unit =
        call_site_literal(site, index, &given) ? time_unit_find(given.as_text) : NULL;
    if (!unit) return call_site_refuse(site, "a unit of time, such as DAY", err);
    if (unit->kind > last)
        return refuse(err, NO_PLACE, "%s has no unit %s", site->function->name, unit->name);
    *out = *unit;
    return WEIR_OK;
}

weir_status call_site_prepare_unit(call_site *site, int unit_index, unit_kind last, int time_index,
                                   bool or_interval, weir_error *err)
{
    unit_call *prepared = ARENA_NEW(site->env->arena, unit_call, 1);
    TRY(read_unit(site, unit_index, last, &prepared->unit, err));
    if (site->args[time_index]->type->kind == TYPE_NULL)
        TRY(call_site_cast(site, time_index, type_simple(TYPE_TIMESTAMP), err));
    const type *t = site->args[time_index]->type;
    bool is_interval = t->kind == TYPE_INTERVAL_MONTHS || t->kind == TYPE_INTERVAL_MS;
    if (!type_is_point_in_time(t) && !(or_interval && is_interval))
        return refuse(err, NO_PLACE, "%s takes a date, time or timestamp, not %s; CAST it first",
                      site->function->name, type_name(site->env->arena, t));
    if (t->kind == TYPE_TIMESTAMP_LTZ) prepared->zone = site->env->local_zone;
    site->prepared = prepared;
    return WEIR_OK;
}

void call_fail_out_of_range(call *c, uint32_t row)
{
    call_fail_row(c, row, "the result of %s is outside the years 0000 to 9999",
                  c->expr->function->name);
}

void call_store_moment(call *c, const column *out, uint32_t row, moment m)
{
    const type *t = out->type;
    if (t->kind != TYPE_TIME && UNLIKELY(!calendar_holds(m.ms))) {
        call_fail_out_of_range(c, row);
        m = (moment){0};
    }
    if (t->kind == TYPE_TIME)
        out->ints[row] = floor_mod(m.ms, MS_PER_DAY);
    else if (t->kind == TYPE_DATE)
        out->ints[row] = floor_div(m.ms, MS_PER_DAY);
    else if (t->precision == 3)
        out->ints[row] = m.ms;
    else
        column_set(out, row, value_from_moment(t, m));
}
