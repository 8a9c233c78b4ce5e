/* Units of time, and one view of the values that they apply to: as moments on a timeline. */
#pragma once

#include "expr/function.h"

typedef enum unit_kind {
    UNIT_MILLENNIUM,
    UNIT_CENTURY,
    UNIT_DECADE,
    UNIT_YEAR,
    UNIT_QUARTER,
    UNIT_MONTH,
    UNIT_WEEK,
    UNIT_DAY,
    UNIT_HOUR,
    UNIT_MINUTE,
    UNIT_SECOND,
    UNIT_MILLISECOND,
    UNIT_MICROSECOND,
    UNIT_NANOSECOND,
    /* These have no length, and are only for EXTRACT. */
    UNIT_DOW,
    UNIT_DOY,
    UNIT_ISODOW,
    UNIT_ISOYEAR,
    UNIT_EPOCH,
} unit_kind;

/* Its length is in `months` or in `nanos`. */
typedef struct time_unit {
    unit_kind kind;
    const char *name;
    int64_t months, nanos;
} time_unit;

/* By kind. */
extern const time_unit TIME_UNITS[];

/* In any letter case, in the plural, or after SQL_TSI_. NULL if it is none. */
const time_unit *time_unit_find(str name);

/* The `prepared` of a call with a unit. */
typedef struct unit_call {
    time_unit unit;
    const zone *zone; /* NULL unless the time is a TIMESTAMP_LTZ */
} unit_call;

/* Reads the unit from argument `unit_index`, refusing those after `last`, and checks that argument
 * `time_index` is a date, time or timestamp, or an interval if `or_interval`. */
weir_status call_site_prepare_unit(call_site *site, int unit_index, unit_kind last, int time_index,
                                   bool or_interval, weir_error *err);

/* A DATE is its midnight, and a TIME is on 1970-01-01. */
static inline moment moment_at(const column *times, uint32_t row)
{
    if (times->type->storage == STORAGE_WIDE)
        return value_to_moment(times->type, column_get(times, row));
    return (moment){times->ints[row] * (times->type->kind == TYPE_DATE ? MS_PER_DAY : 1), 0};
}

static inline int128 moment_to_nanos(moment m)
{
    return (int128)m.ms * NANOS_PER_MS + m.nanos;
}

void call_fail_out_of_range(call *c, uint32_t row);

/* Cuts the moment to the column's type. A TIME goes round the clock; anything else fails the row
 * outside the years 0000 to 9999. */
void call_store_moment(call *c, const column *out, uint32_t row, moment m);
